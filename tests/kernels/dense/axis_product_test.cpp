#include "kernels/axis_product.hpp"

#include "core/parallel.hpp"
#include "kernels/every_target.hpp"
#include "kernels/unfolding.hpp"

namespace tenfill {
namespace {

template <class T>
class AxisKernels : public testing::Test {};
using GridTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(AxisKernels, GridTypes);

/// Every path: single cells, narrow slabs, several pieces, long fibres, and several threads.
template <class Check>
void on_every_axis(const Check& check) {
  const ThreadScope threads(3);
  on_every_target([&] {
    for (const Shape& shape :
         {Shape{1}, {7, 1, 9}, {21, 33, 3}, {4, 5, 6, 11}, {30, 47, 37}, {2, 170, 45}}) {
      for (std::size_t axis = 0; axis < shape.size(); ++axis) check(shape, axis);
    }
  });
}

std::size_t cell_of(const Unfolding& u, std::size_t length, std::size_t fibre, std::size_t i) {
  return (fibre / u.inner * length + i) * u.inner + fibre % u.inner;
}

TYPED_TEST(AxisKernels, ProductMatchesPlainLoops) {
  using T = TypeParam;
  Random random(4);
  on_every_axis([&](const Shape& shape, std::size_t axis) {
    const Unfolding u = Unfolding::of(shape, axis);
    const std::size_t rows = 26;
    const double keep = static_cast<double>(random.below(2));
    const auto in = random_numbers<T>(random, u.cells());
    const auto matrix = random_numbers<T>(random, rows * u.length);
    const auto before = random_numbers<T>(random, rows * u.fibres());
    auto out = before;
    axis_product<T>(shape, axis, {matrix.data(), rows, u.length}, in.data(), out.data(), keep);
    for (std::size_t f = 0; f < u.fibres(); ++f) {
      for (std::size_t i = f % 5; i < rows; i += 5) {
        double sum = keep * before[cell_of(u, rows, f, i)];
        for (std::size_t k = 0; k < u.length; ++k) {
          sum += matrix[i * u.length + k] * in[cell_of(u, u.length, f, k)];
        }
        ASSERT_NEAR(out[cell_of(u, rows, f, i)], sum, kRounding<T>);
      }
    }
  });
}

TYPED_TEST(AxisKernels, GramMatchesPlainLoops) {
  using T = TypeParam;
  Random random(5);
  on_every_axis([&](const Shape& shape, std::size_t axis) {
    const Unfolding u = Unfolding::of(shape, axis);
    const std::size_t n = u.length;
    const auto grid = random_numbers<T>(random, u.cells());
    std::vector<double> exact(n * n, 7);
    std::vector<double> quick(n * n, 7);
    axis_gram(shape, axis, grid.data(), {exact.data(), n, n});
    axis_gram(shape, axis, grid.data(), {quick.data(), n, n}, Summing::quick);
    std::vector<T> cross(n * n, 7);
    axis_cross<T>(shape, axis, grid.data(), grid.data(), {cross.data(), n, n});
    for (std::size_t at = 0; at < n * n; at += 1 + random.below(6)) {
      double sum = 0;
      for (std::size_t f = 0; f < u.fibres(); ++f) {
        sum += 1.0 * grid[cell_of(u, n, f, at / n)] * grid[cell_of(u, n, f, at % n)];
      }
      ASSERT_NEAR(exact[at], sum, 1e-13 * exact[0]);
      ASSERT_NEAR(cross[at], sum, kRounding<T> * exact[0]);
      ASSERT_NEAR(quick[at], sum, kRounding<float> * exact[0]);
    }
  });
}

}  // namespace
}  // namespace tenfill
