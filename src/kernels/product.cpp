// The matrix product. Its operands are mostly thin or small, where packing both, as BLAS does,
// costs as much as the arithmetic; so a is read where it lies, and b too where that is faster.
#include "kernels/product.hpp"

#include "kernels/scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/product.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {
namespace {

constexpr std::size_t kMostVectors = kHas32Registers ? 4 : 2;

/// The sums of kRows rows of c. It nests, since GCC keeps a large array of vectors in memory.
template <class T, std::size_t kRows, std::size_t kVectors>
struct RowSums {
  using D = hn::ScalableTag<T>;

  const T* a;
  hn::Vec<D> sum[kVectors];
  RowSums<T, kRows - 1, kVectors> below;

  /// Rows past the end repeat the last one, and are not stored.
  HWY_INLINE void start(const Strided<T>& left, std::size_t row) {
    a = left.data + std::min(row, left.rows - 1) * left.row_step;
    unrolled<kVectors>([&](auto v) HWY_ATTR { sum[v] = hn::Zero(D()); });
    if constexpr (kRows > 1) below.start(left, row + 1);
  }

  HWY_INLINE void add(std::size_t at, const hn::Vec<D>* b) {
    const auto factor = hn::Set(D(), a[at]);
    unrolled<kVectors>([&](auto v) HWY_ATTR { sum[v] = hn::MulAdd(factor, b[v], sum[v]); });
    if constexpr (kRows > 1) below.add(at, b);
  }

  HWY_INLINE void store(MatrixView<T> c, std::size_t tail, T scale, T keep) {
    // A call that was not inlined would put all the sums in memory.
    unrolled<kVectors>([&](auto v) HWY_ATTR __attribute__((always_inline)) {
      const D d;
      T* to = c.data + v * kLanes<T>;
      const bool last = v + 1 == kVectors;
      auto value = hn::Mul(sum[v], hn::Set(d, scale));
      if (keep != 0) {
        value =
            hn::MulAdd(hn::Set(d, keep), last ? load_first(d, to, tail) : hn::LoadU(d, to), value);
      }
      last ? store_first(value, d, to, tail) : hn::StoreU(value, d, to);
    });
    if constexpr (kRows > 1) {
      if (c.rows > 1)
        below.store({c.data + c.stride, c.rows - 1, c.cols, c.stride}, tail, scale, keep);
    }
  }
};

template <class T, std::size_t kVectors>
struct RowSums<T, 0, kVectors> {};

/// Computes the rows from `row` and the `width` columns from `col` of c, in registers.
template <class T, std::size_t kRows, std::size_t kVectors>
HWY_NOINLINE HWY_FLATTEN void tile(const Product<T>& p, std::size_t row, std::size_t col,
                                   std::size_t width) {
  const hn::ScalableTag<T> d;
  const std::size_t tail = width - (kVectors - 1) * kLanes<T>;
  RowSums<T, kRows, kVectors> sums;
  sums.start(p.a, row);
  const std::size_t a_step = p.a.col_step;
  const std::size_t b_step = p.b.row_step;
  for (std::size_t k = p.a.cols, at = 0, b_at = col; k > 0; --k, at += a_step, b_at += b_step) {
    hn::Vec<decltype(d)> b[kVectors];
    unrolled<kVectors>([&](auto v) HWY_ATTR {
      const T* from = p.b.data + b_at + v * kLanes<T>;
      b[v] = kMasksAreFree && v + 1 == kVectors ? load_first(d, from, tail) : hn::LoadU(d, from);
    });
    sums.add(at, b);
  }
  sums.store({&p.c(row, col), p.c.rows - row, width, p.c.stride}, tail, p.scale, p.keep);
}

template <class T, std::size_t kRows, std::size_t kVectors = kMostVectors>
HWY_INLINE void tile_of_width(const Product<T>& p, std::size_t row, std::size_t col,
                              std::size_t width) {
  if constexpr (kVectors > 1) {
    if (width <= (kVectors - 1) * kLanes<T>) {
      return tile_of_width<T, kRows, kVectors - 1>(p, row, col, width);
    }
  }
  tile<T, kRows, kVectors>(p, row, col, width);
}

/// `first_col` is where this block lies in the whole product, which Product::diagonal refers to.
template <class T>
void all_tiles(const Product<T>& p, std::size_t first_col) {
  // One vector to a row needs eight rows to hide the latency of the additions.
  const bool narrow = p.c.cols <= kLanes<T>;
  const std::size_t step = narrow ? 8 : 6;
  for (std::size_t row = 0; row < p.c.rows; row += step) {
    const std::size_t rows = std::min(step, p.c.rows - row);
    const std::size_t needed = row + rows + p.diagonal;
    if (needed <= first_col) continue;
    const std::size_t cols = std::min(p.c.cols, round_up(needed - first_col, kLanes<T>));
    for (std::size_t col = 0; col < cols;) {
      // A single vector left over would be slow, so the last two tiles share what remains.
      const bool shares = divide_up(cols - col, kLanes<T>) == kMostVectors + 1;
      const std::size_t width = std::min(cols - col, (kMostVectors - shares) * kLanes<T>);
      if (rows > 6) {
        tile<T, 8, 1>(p, row, col, width);
      } else if (rows > 4) {
        tile_of_width<T, 6>(p, row, col, width);
      } else if (rows > 2) {
        tile_of_width<T, 4>(p, row, col, width);
      } else {
        tile_of_width<T, 2>(p, row, col, width);
      }
      col += width;
    }
  }
}

/// A copy of b with aligned rows, padded with zeros to whole vectors.
template <class T>
Strided<T> packed(const Strided<T>& b) {
  const hn::ScalableTag<T> d;
  thread_local Buffer<T> buffer;
  const std::size_t whole = b.cols / kLanes<T> * kLanes<T>;
  // An odd number of vectors keeps the rows out of each other's cache sets.
  const std::size_t stride = (divide_up(b.cols, kLanes<T>) | 1) * kLanes<T>;
  T* to = room_in(buffer, b.rows * stride);
  for (std::size_t k = 0; k < b.rows; ++k) {
    const T* from = b.data + k * b.row_step;
    T* row = to + k * stride;
    if (b.col_step == 1) {
      for (std::size_t j = 0; j < whole; j += kLanes<T>)
        hn::Store(hn::LoadU(d, from + j), d, row + j);
    }
    if (whole < b.cols) {
      hn::Store(b.col_step == 1 ? load_first(d, from + whole, b.cols - whole) : hn::Zero(d), d,
                row + whole);
    }
  }
  if (b.col_step != 1) copy_matrix(b, to, stride);
  return {to, b.rows, b.cols, stride, 1};
}

template <class T>
bool worth_packing(const Product<T>& p) {
  if (p.b.col_step != 1 || (!kMasksAreFree && p.b.cols % kLanes<T> != 0)) return true;
  // Rows that lie close together, or that are read only a few times, are as fast where they are.
  return p.c.rows > 12 && p.b.rows > 8 && p.b.cols > kLanes<T> && p.b.row_step > 8 * kLanes<T>;
}

template <class T>
void blocked(Product<T> p) {
  // Empty factors may have null pointers, which must not be stepped from.
  if (p.a.cols == 0) p.a.row_step = p.b.col_step = 0;
  constexpr std::size_t kDepth = 256;
  constexpr std::size_t kBlockOfB = 256 * 1024 / sizeof(T);
  const std::size_t depth = even_piece(p.a.cols, kDepth);
  const std::size_t width = round_up(
      even_piece(p.c.cols, kBlockOfB / std::max<std::size_t>(depth, 32)), kMostVectors * kLanes<T>);
  for (std::size_t col = 0; col < p.c.cols; col += width) {
    Product<T> block = p;
    block.c = {p.c.data + col, p.c.rows, std::min(width, p.c.cols - col), p.c.stride};
    std::size_t k = 0;
    do {
      block.a = p.a.col_range(k, std::min(depth, p.a.cols - k));
      block.b = p.b.row_range(k, block.a.cols).col_range(col, block.c.cols);
      if (worth_packing(block)) block.b = packed(block.b);
      all_tiles(block, col);
      block.keep = 1;
      k += depth;
    } while (k < p.a.cols);
  }
}

}  // namespace

void product_of_floats(const Product<float>& p) { blocked(p); }
void product_of_doubles(const Product<double>& p) { blocked(p); }

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill {

HWY_EXPORT(product_of_floats);
HWY_EXPORT(product_of_doubles);

void compute(const Product<float>& product) { HWY_DYNAMIC_DISPATCH(product_of_floats)(product); }
void compute(const Product<double>& product) { HWY_DYNAMIC_DISPATCH(product_of_doubles)(product); }

}  // namespace tenfill
#endif
