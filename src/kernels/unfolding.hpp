#pragma once

#include <algorithm>

#include "kernels/axis_product.hpp"
#include "kernels/lookahead.hpp"
#include "kernels/product.hpp"

namespace tenfill {

/// A grid seen from one axis: `outer` slabs, each a row-major matrix of `length` × `inner` whose
/// columns are the fibres.
struct Unfolding {
  std::size_t outer;
  std::size_t length;
  std::size_t inner;

  [[nodiscard]] static Unfolding of(const Shape& shape, std::size_t axis) {
    const std::size_t inner = strides(shape)[axis];
    std::size_t outer = 1;
    for (std::size_t n = 0; n < axis; ++n) outer *= shape[n];
    return {outer, shape[axis], inner};
  }
  [[nodiscard]] Shape shape() const { return {outer, length, inner}; }
  [[nodiscard]] std::size_t slab() const { return length * inner; }
  [[nodiscard]] std::size_t cells() const { return outer * slab(); }
  [[nodiscard]] std::size_t fibres() const { return outer * inner; }
};

/// Consecutive fibres that make a box: whole slabs, or some columns of one.
struct Panel {
  std::size_t first_slab;
  std::size_t slabs;
  std::size_t first_column;
  std::size_t columns;

  /// Where it starts in a grid whose axis has this length.
  [[nodiscard]] std::size_t offset(std::size_t length, std::size_t inner) const {
    return first_slab * length * inner + first_column;
  }
};

/// Cuts `count` fibres from `first` into panels of at most `most` fibres.
template <class Use>
void for_each_panel(std::size_t inner, std::size_t first, std::size_t count, std::size_t most,
                    const Use& use) {
  for (const std::size_t end = first + count; first < end;) {
    const std::size_t column = first % inner;
    const std::size_t room = std::min(most, end - first);
    const Panel panel = column == 0 && room >= inner
                            ? Panel{first / inner, room / inner, 0, inner}
                            : Panel{first / inner, 1, column, std::min(room, inner - column)};
    use(panel);
    first += panel.slabs * panel.columns;
  }
}

/// The slabs of a panel, each with rows `stride` apart and `stride` · length from the next.
template <class T>
struct Slabs {
  T* data;
  std::size_t stride;
};

// These run on the calling thread.

/// out = in ×ₙ matrix + keep · out, over one panel. Fastest for a column-major matrix.
template <class T>
void panel_product(const Panel& panel, const Strided<T>& matrix, Slabs<const T> in, Slabs<T> out,
                   T keep);

/// What to add to a Gram matrix.
template <class T>
struct GramJob {
  Unfolding unfolding;
  const T* grid;
  std::size_t first_fibre;
  std::size_t fibres;
  /// Only the lower triangle is of use afterwards.
  MatrixView<double> gram;
  Summing summing;
  /// The band of its rows to add to.
  std::size_t first_row = 0;
  std::size_t end_row = unfolding.length;
  /// What the caller will need next, or null.
  Lookahead* ahead = nullptr;
};

void add_gram(const GramJob<float>& job);
void add_gram(const GramJob<double>& job);

/// Copies the lower triangle to the upper one.
template <class T>
void mirror_lower(MatrixView<T> matrix) {
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    for (std::size_t j = 0; j < i; ++j) matrix(j, i) = matrix(i, j);
  }
}

}  // namespace tenfill
