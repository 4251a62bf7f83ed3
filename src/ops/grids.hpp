#pragma once

// Operations along the axes of a grid, whose last axis is the fastest. Inputs and outputs differ.

#include <optional>
#include <span>
#include <vector>

#include "kernels/axis_product.hpp"
#include "kernels/cosine_transform.hpp"
#include "kernels/owned_matrix.hpp"
#include "ops/cells.hpp"

namespace tenfill::ops {

/// out = in ×ₙ matrix. `shape` is that of `in`; along the axis `out` has as many cells as the
/// matrix has rows.
template <class T>
void mode_product(const Shape& shape, std::size_t axis, const Matrix<T>& matrix, const Array<T>& in,
                  Array<T>& out);
/// The same in place, for a matrix of any shape.
void multiply_along(Shape& shape, std::size_t axis, const Matrix<float>& matrix, Floats& grid);

enum class Towards { coefficients, cells };

/// An orthonormal basis of one axis.
class Basis {
 public:
  Basis() = default;
  /// One vector a row.
  explicit Basis(Matrix<float> vectors);
  /// That of cosine_basis, whose products are faster.
  [[nodiscard]] static Basis cosines(std::size_t size);

  [[nodiscard]] const Matrix<float>& vectors() const { return forward_; }
  [[nodiscard]] bool works_in_place(const Floats& grid) const {
    return fast_ && grid.device() == nullptr;
  }
  /// `in` may be `out`. Unless it works in place, `spare` is as large and is swapped with that.
  void transform(Towards towards, const Shape& shape, std::size_t axis, const Floats& in,
                 Floats& out, Floats& spare) const;

 private:
  Matrix<float> forward_;
  Matrix<float> backward_;
  std::optional<CosineTransform> fast_;
};

inline constexpr std::size_t kLongestDeviceGram = 1024;

/// X₍ₙ₎·X₍ₙ₎ᵀ. On a device the axis is at most kLongestDeviceGram long.
template <class T>
[[nodiscard]] Matrix<double> mode_gram(const Shape& shape, std::size_t axis, const Array<T>& grid,
                                       Summing summing);

/// For each index of the axis, the sum of its cells.
[[nodiscard]] std::vector<double> slice_sums(const Shape& shape, std::size_t axis,
                                             const Floats& grid);

/// Multiplies cell (i₁, …, i_N) by Πₙ factors[n][iₙ].
void scale_by_axes(Floats& grid, const std::vector<std::vector<double>>& factors);

/// As their namesakes in kernels/field/stencils.hpp.
void laplacian(const Shape& shape, std::span<const double> weights, const Floats& in, Floats& out);
void refine_along(const Shape& shape, std::size_t axis, const Floats& coarse, Floats& fine);
void coarsen_along(const Shape& shape, std::size_t axis, const Floats& fine, Floats& coarse);

}  // namespace tenfill::ops
