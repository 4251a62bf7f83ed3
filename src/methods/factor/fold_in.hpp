#pragma once

#include "kernels/owned_matrix.hpp"
#include "methods/factor/factorisation.hpp"

namespace tenfill::factor {

/// A cell's variance, in the model's unit, is Πₙ noise[n][iₙ] + Σₙ doubt[n][iₙ]: the noise, and
/// what is not known of its rows. Each vector ends with the entry for kUnseen.
struct Variances {
  std::vector<std::vector<float>> noise;
  std::vector<std::vector<float>> doubt;
};

/// What a fit leaves for folding rows of the first axis in, besides its factors.
struct RowHabits {
  /// Of each fitted row: how many cells it had.
  std::vector<float> counts;
  /// The variance of a cell around a penalised fit, which has no Variances.
  double noise = 1;
};

/// Fits rows of the first axis to new cells, with all other axes held. The prior of a new row is
/// the spread of the fitted ones; that of a fitted row is what its cells had made of that.
class FoldIn {
 public:
  /// Keeps references to all three.
  FoldIn(const Factorisation& model, const Variances& variances, const RowHabits& habits);

  /// A model of the list's shape. The first `fitted` rows are the fitted ones.
  [[nodiscard]] std::pair<Factorisation, Variances> operator()(const Observations& list,
                                                               std::size_t fitted) const;

 private:
  struct Evidence;

  [[nodiscard]] Evidence evidence_of(const Cells& cells, std::span<const std::size_t> picked) const;
  [[nodiscard]] Matrix<double> prior_precision(std::size_t row) const;
  /// Moves the row that has the picked cells. `misses` are their errors so far.
  void fit_row(const Cells& cells, std::span<const std::size_t> picked, std::vector<double> misses,
               bool fitted, Factorisation& parts, Variances& spreads) const;

  const Factorisation& model_;
  const Variances& variances_;
  const RowHabits& habits_;
  /// The principal axes of the rows, one a row, each as long as its standard deviation.
  Matrix<double> axes_;
  /// What one typical cell adds to the precision along those axes.
  Matrix<double> typical_;
  /// The variance of an entry of each table.
  std::vector<double> table_variances_;
};

}  // namespace tenfill::factor
