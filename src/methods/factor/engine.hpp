#pragma once

#include "kernels/sparse/row_solve.hpp"
#include "methods/factor/cell_list.hpp"
#include "ops/device_rows.hpp"

namespace tenfill::factor {

/// For each axis, a weight for each index. A cell's weight is their product.
using RowWeights = std::vector<std::vector<float>>;

/// Runs the row kernels for a model on a list, one axis at a time, and keeps the processes of a
/// cluster in step. A method is a rule for a row, and a loop over these calls.
class Engine {
 public:
  /// Rows are solved on the device, as far as it serves.
  Engine(const CellList& list, Factorisation& model, const Backend* device = nullptr)
      : list_(list), model_(model), device_(device) {}

  [[nodiscard]] const CellList& list() const { return list_; }
  [[nodiscard]] Factorisation& model() const { return model_; }

  /// From now on cells have these weights, which the caller keeps and may change.
  void weigh(const RowWeights& weights) { weights_ = &weights; }

  /// The model as the rows of this axis see it now. Valid until the next call.
  [[nodiscard]] sparse::RowPass pass(std::size_t axis);

  /// Moves the rows of an axis that have cells, and gives their errors. With `chained` all rows
  /// move, the even ones first, so that the prior may look at a row's neighbours.
  std::span<const sparse::RowErrors> solve(std::size_t axis, sparse::RowSolve how,
                                           bool chained = false);

  /// Hands each row of an axis its sums, and gives the sum of all squared errors.
  double sum(std::size_t axis, sparse::Sums wanted,
             const std::function<void(const sparse::RowSums&)>& use);

 private:
  /// Without its `others`.
  [[nodiscard]] sparse::RowPass bare_pass(std::size_t axis);
  [[nodiscard]] ops::DeviceRows::Stager stager(std::size_t other, std::size_t axis,
                                               std::size_t columns) const;
  void solve_on_device(std::size_t axis, const sparse::RowSolve& how);
  [[nodiscard]] FactorMatrix whole_gram(std::size_t axis, const sparse::RowPass& pass) const;

  const CellList& list_;
  Factorisation& model_;
  const Backend* device_;
  std::array<std::optional<ops::DeviceRows>, kMaxOrder> on_device_;
  const RowWeights* weights_ = nullptr;
  std::array<Buffer<float>, kMaxOrder> staged_;
  std::optional<std::vector<SortedCells>> gaps_;
  std::vector<sparse::RowErrors> errors_;
};

/// Sets the rows that have no cells, and the row for kUnseen, to the mean of the others.
void settle_empty_rows(const CellList& list, Factorisation& model);

/// Sets a term's entries on one axis to centre + spread · u, with u uniform in (−1, 1).
void scatter(MatrixView<float> block, double centre, double spread, std::uint64_t seed,
             std::size_t stream);

}  // namespace tenfill::factor
