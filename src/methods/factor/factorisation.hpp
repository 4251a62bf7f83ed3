#pragma once

#include <bit>
#include <limits>

#include "kernels/sparse/factor_matrix.hpp"
#include "kernels/sparse/sorted_cells.hpp"
#include "tenfill/model.hpp"

namespace tenfill::factor {

using sparse::FactorMatrix;
using sparse::Scale;

/// Σᵣ Πₙ Aₙ[iₙ, r] over some of the axes. With one axis it is a bias, with all of them plain CP.
struct Term {
  /// A bit for each axis.
  unsigned axes = 0;
  std::size_t rank = 0;

  [[nodiscard]] bool has(std::size_t axis) const { return (axes >> axis & 1U) != 0; }
  [[nodiscard]] std::size_t order() const { return static_cast<std::size_t>(std::popcount(axes)); }
  [[nodiscard]] std::size_t first_axis() const {
    return static_cast<std::size_t>(std::countr_zero(axes));
  }
};

[[nodiscard]] Term cp_term(std::size_t order, std::size_t rank);
/// `terms`, then a bias for each axis.
[[nodiscard]] std::vector<Term> with_biases(std::vector<Term> terms, std::size_t order);

/// A number for each pair of indices of two axes, row-major.
struct PairTable {
  std::size_t row_axis = 0;
  std::size_t column_axis = 0;
  std::vector<float> values{};
};

/// The range that predictions are kept to.
struct Bounds {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

/// The form of every factor model: clamp(offset + unit · (Σ terms + Σ tables)).
///
/// Each axis has one matrix, which holds its columns of all terms side by side. The matrix has one
/// more row than the axis has indices, for kUnseen.
class Factorisation : public Predictor {
 public:
  /// All zeros. Throws InputError where they would not fit in memory.
  Factorisation(Shape shape, std::vector<Term> terms, Scale scale, Bounds bounds);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::size_t order() const { return shape_.size(); }
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] const Scale& scale() const { return scale_; }
  [[nodiscard]] const Bounds& bounds() const { return bounds_; }

  /// Where a term's columns begin in an axis's matrix.
  [[nodiscard]] std::size_t first_column(std::size_t term, std::size_t axis) const;
  /// A term's columns for one of its axes.
  [[nodiscard]] MatrixView<float> block(std::size_t term, std::size_t axis);
  [[nodiscard]] MatrixView<const float> block(std::size_t term, std::size_t axis) const;

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;

  std::vector<FactorMatrix> matrices;
  std::vector<PairTable> tables;

 private:
  Shape shape_;
  std::vector<Term> terms_;
  Scale scale_;
  Bounds bounds_;
};

/// Starts a model from another of the same shape, as far as their terms agree. False, with nothing
/// copied, where the shapes or the kinds of term differ.
bool copy_terms(const Factorisation& from, Factorisation& to);

/// The columns that these terms give an axis.
[[nodiscard]] std::size_t columns_of(std::span<const Term> terms, std::size_t axis);

}  // namespace tenfill::factor
