#include "ops/grids.hpp"

#include <algorithm>

#include "core/mask.hpp"
#include "kernels/field/stencils.hpp"
#include "ops/portable/launch.hpp"

namespace tenfill::ops {
namespace {

Matrix<float> row_of_ones(std::size_t length) {
  Matrix<float> ones(1, length);
  std::ranges::fill(ones.all(), 1.0F);
  return ones;
}

template <class Sum, class T>
Buffer<double> gram_on_device(const AroundAxis& around, const Array<T>& grid) {
  // About as many blocks as a large card runs at once. The cuts do not follow the card.
  constexpr std::size_t kBlocks = 264;
  using Kernel = portable::SumFibres<T, Sum>;
  const std::size_t size = around.length * around.length;
  Kernel kernel{grid.address(),
                nullptr,
                {around.length, Kernel::kMostLanes},
                portable::Divisor(around.inner),
                static_cast<unsigned>(around.outer * around.inner),
                0};
  kernel.parts = static_cast<unsigned>(
      std::min(kBlocks / kernel.gram.slices,
               divide_up(kernel.fibres, std::size_t{2} << kernel.stage_bits())));
  Array<double> parts(grid.device(), kernel.parts * size);
  kernel.sums = parts.address();
  grid.device()->run(kernel, std::size_t{kernel.parts} * kernel.gram.slices);
  Array<double> gram(grid.device(), size);
  grid.device()->run(
      portable::SumTriangles{gram.address(), parts.address(), kernel.parts, around.length}, size);
  return gram.fetch();
}

}  // namespace

template <class T>
void mode_product(const Shape& shape, std::size_t axis, const Matrix<T>& matrix, const Array<T>& in,
                  Array<T>& out) {
  const Backend* device = in.device();
  if (device == nullptr)
    return axis_product<T>(shape, axis, matrix.view(), in.address(), out.address());
  const auto [outer, length, inner] = AroundAxis(shape, axis);
  const auto factor = Array<T>::of(device, matrix.all());
  if (inner == 1) {
    return device->multiply(BatchedProduct<T>{out.address(),
                                              {in.address(), length},
                                              {factor.address(), length, 0, true},
                                              outer,
                                              matrix.rows(),
                                              length});
  }
  device->multiply(BatchedProduct<T>{out.address(),
                                     {factor.address(), length},
                                     {in.address(), inner, length * inner},
                                     matrix.rows(),
                                     inner,
                                     length,
                                     outer});
}

void multiply_along(Shape& shape, std::size_t axis, const Matrix<float>& matrix, Floats& grid) {
  Floats result(grid.device(), grid.size() / shape[axis] * matrix.rows());
  mode_product(shape, axis, matrix, grid, result);
  shape[axis] = matrix.rows();
  grid = std::move(result);
}

Basis::Basis(Matrix<float> vectors)
    : forward_(std::move(vectors)), backward_(forward_.transposed()) {}

Basis Basis::cosines(std::size_t size) {
  constexpr std::size_t kShortestFast = 64;
  Basis basis(cosine_basis(size).to<float>());
  if (size >= kShortestFast) basis.fast_.emplace(size);
  return basis;
}

void Basis::transform(Towards towards, const Shape& shape, std::size_t axis, const Floats& in,
                      Floats& out, Floats& spare) const {
  if (!works_in_place(in)) {
    mode_product(shape, axis, towards == Towards::cells ? backward_ : forward_, in, spare);
    return std::swap(spare, out);
  }
  const Unfolding grid = Unfolding::of(shape, axis);
  if (towards == Towards::cells) return fast_->backward(grid, in.address(), out.address());
  fast_->forward(grid, in.address(), out.address());
}

template <class T>
Matrix<double> mode_gram(const Shape& shape, std::size_t axis, const Array<T>& grid,
                         Summing summing) {
  const AroundAxis around(shape, axis);
  Matrix<double> gram(around.length, around.length);
  if (grid.device() == nullptr) {
    axis_gram(shape, axis, grid.address(), gram.view(), summing);
  } else {
    std::ranges::copy(summing == Summing::quick ? gram_on_device<T>(around, grid)
                                                : gram_on_device<double>(around, grid),
                      gram.all().begin());
  }
  return gram;
}

template void mode_product(const Shape&, std::size_t, const Matrix<float>&, const Floats&, Floats&);
template void mode_product(const Shape&, std::size_t, const Matrix<double>&, const Array<double>&,
                           Array<double>&);
template Matrix<double> mode_gram(const Shape&, std::size_t, const Floats&, Summing);
template Matrix<double> mode_gram(const Shape&, std::size_t, const Array<double>&, Summing);

std::vector<double> slice_sums(const Shape& shape, std::size_t axis, const Floats& grid) {
  const auto [outer, length, inner] = AroundAxis(shape, axis);
  Shape left{outer, length, inner};
  // The longer side first, which leaves least in between.
  const std::size_t first = outer > inner ? 0 : 2;
  Floats sums(grid.device(), grid.size() / left[first]);
  mode_product(left, first, row_of_ones(left[first]), grid, sums);
  left[first] = 1;
  multiply_along(left, 2 - first, row_of_ones(left[2 - first]), sums);
  return sums.read([](const Field& each) { return std::vector<double>(each.begin(), each.end()); });
}

void scale_by_axes(Floats& grid, const std::vector<std::vector<double>>& factors) {
  // The later axes make rows that are long enough for vectors, and the earlier ones scale each row.
  std::vector<std::vector<double>> early;
  std::vector<std::vector<double>> late;
  std::size_t rest = grid.size();
  for (const std::vector<double>& axis : factors) {
    rest /= axis.size();
    (rest >= 64 ? early : late).push_back(axis);
  }
  const Floats rows(grid.device(), outer_product(early));
  const Floats columns(grid.device(), outer_product(late));
  if (grid.device() != nullptr) {
    return grid.device()->run(portable::ScaleRowsAndColumns{grid.address(), rows.address(),
                                                            columns.address(), columns.size()},
                              grid.size());
  }
  share_loop(rows.size(), grid.size() > 100000, [&](std::size_t i) {
    widely([cells = grid.address() + i * columns.size(), factor = rows.address()[i],
            along = std::span(columns.address(), columns.size())] {
      for (std::size_t k = 0; k < along.size(); ++k) cells[k] *= factor * along[k];
    });
  });
}

void laplacian(const Shape& shape, std::span<const double> weights, const Floats& in, Floats& out) {
  if (in.device() == nullptr)
    return tenfill::laplacian(shape, weights, in.address(), out.address());
  fill(out, 0);
  for (std::size_t n = 0; n < shape.size(); ++n) {
    if (weights[n] == 0) continue;
    in.device()->run(
        portable::AddDifferences{out.address(), in.address(), static_cast<float>(weights[n]),
                                 shape[n], AroundAxis(shape, n).inner},
        in.size());
  }
}

void refine_along(const Shape& shape, std::size_t axis, const Floats& coarse, Floats& fine) {
  if (fine.device() == nullptr)
    return tenfill::refine_along(shape, axis, coarse.address(), fine.address());
  fine.device()->run(portable::Refine{fine.address(), coarse.address(), shape[axis],
                                      AroundAxis(shape, axis).inner},
                     fine.size());
}

void coarsen_along(const Shape& shape, std::size_t axis, const Floats& fine, Floats& coarse) {
  if (fine.device() == nullptr)
    return tenfill::coarsen_along(shape, axis, fine.address(), coarse.address());
  fine.device()->run(portable::Coarsen{coarse.address(), fine.address(), shape[axis],
                                       AroundAxis(shape, axis).inner},
                     coarse.size());
}

}  // namespace tenfill::ops
