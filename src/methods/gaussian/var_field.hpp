#pragma once

#include "kernels/axis_product.hpp"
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
/// equation of their own, and a prior of unit variance. It solves on the device and learns on the
/// host.
class VarField : public GaussianModel {
 public:
  /// `given` has a row for each sensor, with NaN at the gaps, and `start` has a value there.
  VarField(const Backend* device, Autoregression process, const Field& given, const Field& start,
           VarLearning learning);

  /// Sweeps before this one only weigh the steps, and leave the filters as they are.
  void freeze_until(int sweep) { frozen_until_ = sweep; }

  /// Each later sweep up to this one begins by letting `change` alter the rows, which lie
  /// `stride` apart.
  using RowChange = std::function<void(float* rows, std::size_t stride)>;
  void recentre_until(int sweep, RowChange change) {
    recentred_until_ = sweep;
    recentre_ = std::move(change);
  }

  /// `grid` is this one's own.
  void learn(const Floats& grid, int sweep) override;
  void apply_precision(const Floats& in, Floats& out, Random* force) override;
  void precondition(const Floats& in, Floats& out) override { preconditioner_.apply(in, out); }

  /// How many times as large the noise is at the observed cells as at the gaps of this draw.
  [[nodiscard]] float calm_of_gaps(const Floats& draw);

  /// Between rows as the constructor takes them, and the grid.
  [[nodiscard]] Field padded(const Field& rows) const;
  [[nodiscard]] Field unpadded(const Field& grid) const;

  [[nodiscard]] GapGrid& grid() { return grid_; }
  [[nodiscard]] const Autoregression& process() const { return process_; }

  /// Of a force. Random signs serve for learning.
  ops::Noise noise = ops::Noise::signs;

 private:
  using Tiles = std::vector<ops::ShiftedProducts::Stretch>;

  void for_each_sensor(const std::function<void(std::size_t)>& use) const;
  [[nodiscard]] Buffer<Index> gap_cells(const Field& given) const;
  void find_busy_tiles();
  void build_products();
  void weigh_steps(const Field& innovations, std::size_t block, Field& precisions);
  [[nodiscard]] Matrix<double> lagged_gram(const Field& grid, std::size_t block,
                                           Summing summing) const;

  Autoregression process_;
  VarLearning learning_;
  int frozen_until_ = 0;
  int recentred_until_ = 0;
  RowChange recentre_;
  std::size_t sensors_ = 0;
  std::size_t steps_;
  /// Where a row's first step lies, and the distance between rows.
  std::size_t lead_;
  std::size_t stride_;
  GapGrid grid_;
  /// The gaps before the first step.
  Array<Index> lead_cells_;
  /// The tiles of all steps and of those whose noise depends on a gap; and of a row, with a gap.
  Tiles all_tiles_;
  Tiles noisy_tiles_;
  Tiles gap_tiles_;
  /// From the grid to its innovations, and the transpose.
  ops::ShiftedProducts whiten_;
  ops::ShiftedProducts spread_;
  /// Laid out as rows: each block's weights of the steps that it learns from, and the precision of
  /// each sensor's noise.
  Field weights_;
  Floats precisions_;
  Floats innovations_;
  VarPreconditioner preconditioner_;
};

}  // namespace tenfill
