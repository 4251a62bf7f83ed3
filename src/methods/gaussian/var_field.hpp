#pragma once

#include <array>

#include "kernels/axis_product.hpp"
#include "kernels/field/shifted_product.hpp"
#include "methods/gaussian/autoregression.hpp"
#include "methods/gaussian/stochastic_em.hpp"
#include "methods/gaussian/var_preconditioner.hpp"

namespace tenfill {

struct VarLearning {
  std::optional<double> ridge{};
  /// Above 0, the noise of a step is Student's t with this many degrees of freedom, so that wild
  /// steps count for less.
  double tails = 1;
};

/// An autoregression as a Gaussian over some steps of its sensors.
///
/// Its grid has a padded row for each sensor. The steps just before the first are gaps with no
/// equation of their own, and a prior of unit variance.
class VarField : public GaussianModel {
 public:
  /// `given` has a row for each sensor, with NaN at the gaps, and `start` has a value there.
  VarField(Autoregression process, const Field& given, const Field& start, VarLearning learning);

  /// Sweeps before this one only weigh the steps, and leave the filters as they are.
  void freeze_until(int sweep) { frozen_until_ = sweep; }

  void learn(const Field& grid, int sweep) override;
  void apply_precision(const Field& in, Field& out, Random* force) override;
  void precondition(const Field& in, Field& out) override { preconditioner_.apply(in, out); }

  /// How many times as large the noise is at the observed cells as at the gaps of this draw.
  [[nodiscard]] float calm_of_gaps(const Field& draw);

  /// Between rows as the constructor takes them, and the grid.
  [[nodiscard]] Field padded(const Field& rows) const;
  [[nodiscard]] Field unpadded(const Field& grid) const;

  [[nodiscard]] GapGrid& grid() { return grid_; }
  [[nodiscard]] const Autoregression& process() const { return process_; }

  /// Whether a force is Gaussian. Random signs are quicker, and serve for learning.
  bool exact_draws = false;

 private:
  struct BlockProducts {
    ShiftedProduct whiten;
    /// Its transpose, to the members and to the neighbours.
    std::array<ShiftedProduct, 2> spread;
  };

  [[nodiscard]] Field gap_marks(const Field& given) const;
  void find_busy_tiles();
  void build_products();
  /// Sets `noise_`. Weighted, only in the tiles that bear on a gap.
  void whiten(const Field& grid, bool weighted);
  void weigh_steps(std::size_t block);
  [[nodiscard]] Matrix<double> lagged_gram(const Field& grid, std::size_t block,
                                           Summing summing) const;

  Autoregression process_;
  VarLearning learning_;
  int frozen_until_ = 0;
  std::size_t sensors_ = 0;
  std::size_t steps_;
  /// Where a row's first step lies, and the distance between rows.
  std::size_t lead_;
  std::size_t stride_;
  GapGrid grid_;
  /// The tiles of steps whose noise depends on a gap, and the tiles of a row that have one.
  std::vector<std::size_t> noisy_tiles_;
  std::vector<std::size_t> gap_tiles_;
  std::vector<BlockProducts> products_;
  /// For each block, the precision of each step's noise, laid out as a row.
  Field weights_;
  Field noise_;
  VarPreconditioner preconditioner_;
};

}  // namespace tenfill
