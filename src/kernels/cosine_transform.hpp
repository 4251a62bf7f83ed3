#pragma once

#include <functional>

#include "kernels/owned_matrix.hpp"
#include "kernels/unfolding.hpp"

namespace tenfill {

/// The orthonormal cosines of DCT-II, one a row.
[[nodiscard]] Matrix<double> cosine_basis(std::size_t size);

/// Products with cosine_basis, for many fibres at once. Reflections of pairs of rows halve the
/// transform while its length is even, and small matrices do the rest.
class CosineTransform {
 public:
  explicit CosineTransform(std::size_t size);

  /// A length at most 2 % over this one that halves down to small matrices.
  [[nodiscard]] static std::size_t quick_length(std::size_t size);

  /// From cells to coefficients, and back. `in` may be `out`.
  void forward(const Unfolding& grid, const float* in, float* out) const;
  void backward(const Unfolding& grid, const float* in, float* out) const;

 private:
  /// Where a number lies in a panel, and whether it is negated there.
  struct Row {
    std::size_t at;
    float sign;
  };
  using Rows = std::vector<Row>;
  /// (x, y) becomes (cosine·x + sine·y, sine·x − cosine·y), which is its own inverse.
  struct Reflection {
    std::size_t x, y;
    float cosine, sine;
  };
  /// A square matrix over the rows from `first`.
  struct Leaf {
    std::size_t first;
    Matrix<float> matrix;
  };

  // Each plans a transform of these rows, and says where it leaves the coefficients.
  Rows second_kind(const Rows& rows);
  Rows fourth_kind(const Rows& rows);
  Rows by_matrix(const Rows& rows, const std::function<double(std::size_t, std::size_t)>& entry);

  [[nodiscard]] static Reflection reflection(Row x, Row y, double angle);
  static void reflect(const std::vector<Reflection>& steps, bool reversed, float* panel);
  void multiply_leaves(Transpose turn, const float* in, float* out) const;

  std::vector<Reflection> before_;
  std::vector<Leaf> leaves_;
  std::vector<Reflection> after_;
  Rows coefficients_;
};

}  // namespace tenfill
