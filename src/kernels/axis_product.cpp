#include "kernels/axis_product.hpp"

#include <cmath>

#include "kernels/scratch.hpp"
#include "kernels/unfolding.hpp"

namespace tenfill {
namespace {

/// For slabs only a few fibres wide, such as a pixel's colours, which would leave most lanes idle:
/// each fibre becomes a row.
template <class T>
void narrow_panel_product(const Panel& panel, const Strided<T>& matrix, Slabs<const T> in,
                          Slabs<T> out, T keep) {
  thread_local Buffer<T> buffer;
  const std::size_t width = panel.columns;
  const std::size_t piece = even_piece(panel.slabs, 384 / width);
  T* given = room_in(buffer, piece * width * (matrix.cols + matrix.rows));
  T* result = given + piece * width * matrix.cols;
  for (std::size_t first = 0; first < panel.slabs; first += piece) {
    const std::size_t slabs = std::min(piece, panel.slabs - first);
    for (std::size_t s = 0; s < slabs; ++s) {
      const T* from = in.data + (first + s) * matrix.cols * in.stride;
      copy_matrix(Strided<T>(from, width, matrix.cols, 1, in.stride),
                  given + s * width * matrix.cols, matrix.cols);
    }
    compute(Product<T>{{given, slabs * width, matrix.cols, matrix.cols, 1},
                       matrix.turned(),
                       {result, slabs * width, matrix.rows}});
    for (std::size_t f = 0; f < slabs * width; ++f) {
      T* to = out.data + (first + f / width) * matrix.rows * out.stride + f % width;
      const T* from = result + f * matrix.rows;
      for (std::size_t i = 0; i < matrix.rows; ++i) {
        to[i * out.stride] = keep == 0 ? from[i] : from[i] + keep * to[i * out.stride];
      }
    }
  }
}

}  // namespace

template <class T>
void panel_product(const Panel& panel, const Strided<T>& matrix, Slabs<const T> in, Slabs<T> out,
                   T keep) {
  if (in.stride == 1 && out.stride == 1) {
    return compute(Product<T>{{in.data, panel.slabs, matrix.cols, matrix.cols, 1},
                              matrix.turned(),
                              {out.data, panel.slabs, matrix.rows},
                              1,
                              keep});
  }
  if (panel.columns * sizeof(T) < 32 && matrix.rows > 8 * panel.columns && panel.slabs > 8) {
    return narrow_panel_product(panel, matrix, in, out, keep);
  }
  for (std::size_t s = 0; s < panel.slabs; ++s) {
    compute(Product<T>{
        matrix,
        {in.data + s * matrix.cols * in.stride, matrix.cols, panel.columns, in.stride, 1},
        {out.data + s * matrix.rows * out.stride, matrix.rows, panel.columns, out.stride},
        1,
        keep});
  }
}

template <class T>
void axis_product(const Shape& shape, std::size_t axis, ConstMatrix<T> matrix, const T* in, T* out,
                  double keep) {
  const Unfolding unfolding = Unfolding::of(shape, axis);
  const std::size_t inner = unfolding.inner;
  if (unfolding.outer == 1) {
    return multiply<T>(matrix, Transpose::no, {in, matrix.cols, inner}, Transpose::no,
                       {out, matrix.rows, inner}, 1, keep);
  }
  const std::size_t threads = threads_for(1.0 * unfolding.cells() * matrix.rows);
  share_range(unfolding.fibres(), threads, [&](std::size_t, std::size_t first, std::size_t count) {
    for_each_panel(inner, first, count, count, [&](const Panel& panel) {
      panel_product<T>(panel, matrix, {in + panel.offset(matrix.cols, inner), inner},
                       {out + panel.offset(matrix.rows, inner), inner}, static_cast<T>(keep));
    });
  });
}

template <class T>
void axis_gram(const Shape& shape, std::size_t axis, const T* grid, MatrixView<double> gram,
               Summing summing) {
  const Unfolding unfolding = Unfolding::of(shape, axis);
  const std::size_t n = unfolding.length;
  const double work = 0.5 * unfolding.cells() * n;
  for (std::size_t i = 0; i < n; ++i) std::fill_n(&gram(i, 0), n, 0.0);
  if (unfolding.fibres() < 64 * n && n > 160) {
    // A copy for each part would rival the grid in size, so each thread takes a band of equal area.
    const std::size_t threads = threads_for(work);
    const auto cut = [&](std::size_t part) {
      return static_cast<std::size_t>(n * std::sqrt(static_cast<double>(part) / threads));
    };
    run_tasks(threads, [&](std::size_t part) {
      add_gram(GramJob<T>{unfolding, grid, 0, unfolding.fibres(), gram, summing, cut(part),
                          cut(part + 1)});
    });
  } else {
    const std::size_t parts = std::min(parts_for(work), 1 + unfolding.fibres() / (8 * n));
    Buffer<double> others((parts - 1) * n * n, 0);
    share_range(
        unfolding.fibres(), parts, [&](std::size_t part, std::size_t first, std::size_t count) {
          const auto own = part == 0 ? gram : MatrixView<double>{&others[(part - 1) * n * n], n, n};
          add_gram(GramJob<T>{unfolding, grid, first, count, own, summing});
        });
    for (std::size_t row = 0; row < (parts - 1) * n; ++row) {
      for (std::size_t j = 0; j < n; ++j) gram(row % n, j) += others[row * n + j];
    }
  }
  mirror_lower(gram);
}

template <class T>
void axis_cross(const Shape& shape, std::size_t axis, const T* a, const T* b, MatrixView<T> out) {
  const auto [outer, length, inner] = Unfolding::of(shape, axis);
  if (inner == 1) {
    return multiply<T>({a, outer, out.rows}, Transpose::yes, {b, outer, out.cols}, Transpose::no,
                       out);
  }
  for (std::size_t slab = 0; slab < outer; ++slab) {
    multiply<T>({a + slab * out.rows * inner, out.rows, inner}, Transpose::no,
                {b + slab * out.cols * inner, out.cols, inner}, Transpose::yes, out, 1,
                slab == 0 ? 0 : 1);
  }
}

#define TENFILL_INSTANTIATE(T)                                                                 \
  template void panel_product(const Panel&, const Strided<T>&, Slabs<const T>, Slabs<T>, T);   \
  template void axis_product(const Shape&, std::size_t, ConstMatrix<T>, const T*, T*, double); \
  template void axis_cross(const Shape&, std::size_t, const T*, const T*, MatrixView<T>);      \
  template void axis_gram(const Shape&, std::size_t, const T*, MatrixView<double>, Summing);
TENFILL_INSTANTIATE(float)
TENFILL_INSTANTIATE(double)

}  // namespace tenfill
