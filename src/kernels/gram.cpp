// Gram matrices straight from a grid's layout, a cache-sized run of fibres at a time.
#include "kernels/scratch.hpp"
#include "kernels/unfolding.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gram.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {
namespace {

/// Cache lines fetched ahead for each step of a tile: about what memory can deliver meanwhile.
constexpr std::size_t kLinesAStep = 3;
constexpr std::size_t kSide = kHas32Registers ? 5 : 3;

/// Leaves the sum of the lanes of vector k in element k. Works on 32 vectors.
template <class Sum>
HWY_INLINE void sum_lanes([[maybe_unused]] Sum* vectors) {
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<Sum> d;
#pragma GCC unroll 4
  for (std::size_t count = 16; count * kLanes<Sum> >= 32; count /= 2) {
#pragma GCC unroll 16
    for (std::size_t k = 0; k < count; ++k) {
      const auto low = hn::Load(d, vectors + 2 * k * kLanes<Sum>);
      const auto high = hn::Load(d, vectors + (2 * k + 1) * kLanes<Sum>);
      hn::Store(hn::Add(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low)), d,
                vectors + k * kLanes<Sum>);
    }
  }
#endif
}

/// Adds the dot products of kSide rows from `row` with kSide rows from `col`.
template <class Sum, bool kDiagonal>
HWY_NOINLINE void dot_tile(MatrixView<const Sum> rows, std::size_t row, std::size_t col,
                           MatrixView<double> gram, Lookahead& ahead) {
  const hn::ScalableTag<Sum> d;
  hn::Vec<decltype(d)> sum[kSide * kSide];
#pragma GCC unroll 25
  for (std::size_t k = 0; k < kSide * kSide; ++k) sum[k] = hn::Zero(d);
  const auto wanted = ahead.take(divide_up(rows.cols, kLanes<Sum>) * kLinesAStep * 64);
  for (std::size_t at = 0, fetched = 0; at < rows.cols; at += kLanes<Sum>) {
    if (fetched < wanted.size()) {
      for (std::size_t line = 0; line < kLinesAStep; ++line, fetched += 64)
        __builtin_prefetch(wanted.data() + fetched, 0, 2);
    }
    hn::Vec<decltype(d)> right[kSide];
#pragma GCC unroll 5
    for (std::size_t j = 0; j < kSide; ++j) right[j] = hn::Load(d, &rows(col + j, at));
#pragma GCC unroll 5
    for (std::size_t i = 0; i < kSide; ++i) {
      const auto left = kDiagonal ? right[i] : hn::Load(d, &rows(row + i, at));
#pragma GCC unroll 5
      for (std::size_t j = 0; j < kSide; ++j) {
        if (!kDiagonal || j <= i)
          sum[i * kSide + j] = hn::MulAdd(left, right[j], sum[i * kSide + j]);
      }
    }
  }
  HWY_ALIGN Sum totals[32 * kLanes<Sum>];
#pragma GCC unroll 32
  for (std::size_t k = 0; k < 32; ++k) {
    hn::Store(k < kSide * kSide ? sum[k] : hn::Zero(d), d, totals + k * kLanes<Sum>);
  }
  sum_lanes(totals);
  for (std::size_t i = 0; i < std::min(kSide, gram.rows - row); ++i) {
    for (std::size_t j = 0; j < (kDiagonal ? i + 1 : kSide); ++j) {
      gram(row + i, col + j) += totals[i * kSide + j];
    }
  }
}

/// Copies fibres into the columns of `to`, or with `turned` into its rows.
template <class T, class Sum>
HWY_FLATTEN void gather(const GramJob<T>& job, std::size_t first, std::size_t count, bool turned,
                        Sum* to, std::size_t stride) {
  const auto [outer, length, inner] = job.unfolding;
  if (inner == 1) {
    const Strided<T> fibres(job.grid + first * length, count, length, length, 1);
    return copy_matrix(turned ? fibres : fibres.turned(), to, stride);
  }
  for (std::size_t done = 0; done < count;) {
    const std::size_t column = (first + done) % inner;
    const Strided<T> slab(job.grid + (first + done - column) * length + column, length,
                          std::min(inner - column, count - done), inner, 1);
    if (turned) {
      copy_matrix(slab.turned(), to + done * stride, stride);
    } else if constexpr (std::is_same_v<T, Sum>) {
      // May write a little past the run, where the next run or the padding then goes.
      const hn::ScalableTag<T> d;
      for (std::size_t i = 0; i < length; ++i) {
        const T* from = slab.data + i * inner;
        T* row = to + i * stride + done;
        std::size_t j = 0;
        for (; j + kLanes<T> <= slab.cols; j += kLanes<T>)
          hn::StoreU(hn::LoadU(d, from + j), d, row + j);
        if (j < slab.cols) hn::StoreU(load_first(d, from + j, slab.cols - j), d, row + j);
      }
    } else {
      copy_matrix(slab, to + done, stride);
    }
    done += slab.cols;
  }
}

/// For short fibres that lie side by side: vectors run across the fibres, so nothing is transposed.
template <class T, class Sum>
void by_dot_products(const GramJob<T>& job) {
  thread_local Buffer<Sum> buffer;
  const std::size_t length = job.unfolding.length;
  const std::size_t padded = round_up(length, kSide);
  const std::size_t most = std::min<std::size_t>(192 * 1024 / sizeof(Sum) / padded, 1024);
  const std::size_t piece = round_up(even_piece(job.fibres, most), kLanes<Sum>);
  const std::size_t stride = ((piece / kLanes<Sum> + 1) | 1) * kLanes<Sum>;
  Sum* rows = room_in(buffer, padded * stride);
  std::fill(rows + length * stride, rows + padded * stride, Sum{0});
  for (std::size_t done = 0; done < job.fibres; done += piece) {
    const std::size_t count = std::min(piece, job.fibres - done);
    gather(job, job.first_fibre + done, count, false, rows, stride);
    const hn::ScalableTag<Sum> d;
    for (std::size_t i = 0; i < length; ++i) hn::StoreU(hn::Zero(d), d, rows + i * stride + count);
    Lookahead own;
    const std::size_t next = job.first_fibre + done + count;
    const std::size_t inner = job.unfolding.inner;
    const std::size_t run = std::min({piece, inner - next % inner, job.fibres - done - count});
    own.add(job.grid + next / inner * length * inner + next % inner, length, run * sizeof(T),
            inner * sizeof(T));
    const MatrixView<const Sum> view{rows, padded, count, stride};
    for (std::size_t row = 0; row < length; row += kSide) {
      for (std::size_t col = 0; col < row; col += kSide)
        dot_tile<Sum, false>(view, row, col, job.gram, job.ahead ? *job.ahead : own);
      dot_tile<Sum, true>(view, row, row, job.gram, job.ahead ? *job.ahead : own);
    }
  }
}

/// For contiguous or long fibres: a sum of their outer products.
template <class T, class Sum>
void by_outer_products(const GramJob<T>& job) {
  thread_local Buffer<Sum> buffer;
  thread_local Buffer<Sum> partial;
  const std::size_t length = job.unfolding.length;
  const std::size_t band = job.end_row - job.first_row;
  const std::size_t piece = even_piece(job.fibres, std::is_same_v<Sum, float> ? 512 : 256);
  for (std::size_t done = 0; done < job.fibres; done += piece) {
    const std::size_t first = job.first_fibre + done;
    Strided<Sum> fibres(nullptr, std::min(piece, job.fibres - done), job.end_row, length, 1);
    if constexpr (std::is_same_v<T, Sum>) {
      if (job.unfolding.inner == 1) fibres.data = job.grid + first * length;
    }
    if (fibres.data == nullptr) {
      fibres.row_step = length | 1;
      fibres.data = room_in(buffer, piece * fibres.row_step);
      gather(job, first, fibres.rows, true, buffer.data(), fibres.row_step);
    }
    const auto left = fibres.turned().row_range(job.first_row, band);
    if constexpr (std::is_same_v<Sum, double>) {
      const MatrixView<double> rows{&job.gram(job.first_row, 0), band, job.end_row,
                                    job.gram.stride};
      compute(Product<double>{left, fibres, rows, 1, 1, job.first_row});
    } else {
      const MatrixView<Sum> rows{room_in(partial, band * job.end_row), band, job.end_row};
      compute(Product<Sum>{left, fibres, rows, 1, 0, job.first_row});
      for (std::size_t i = 0; i < band; ++i) {
        double* to = &job.gram(job.first_row + i, 0);
        const Sum* from = &rows(i, 0);
        for (std::size_t j = 0; j <= job.first_row + i; ++j) to[j] += from[j];
      }
    }
  }
}

template <class T, class Sum>
void gram_in(const GramJob<T>& job) {
  const auto [outer, length, inner] = job.unfolding;
  if (job.fibres == 0 || job.first_row == job.end_row) return;
  const bool whole = job.end_row - job.first_row == length;
  if (whole && (inner > 1 ? length <= 160 : length <= 4)) return by_dot_products<T, Sum>(job);
  by_outer_products<T, Sum>(job);
}

}  // namespace

void gram_of_floats(const GramJob<float>& job) {
  job.summing == Summing::exact ? gram_in<float, double>(job) : gram_in<float, float>(job);
}
void gram_of_doubles(const GramJob<double>& job) {
  job.summing == Summing::exact ? gram_in<double, double>(job) : gram_in<double, float>(job);
}

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill {

HWY_EXPORT(gram_of_floats);
HWY_EXPORT(gram_of_doubles);

void add_gram(const GramJob<float>& job) { HWY_DYNAMIC_DISPATCH(gram_of_floats)(job); }
void add_gram(const GramJob<double>& job) { HWY_DYNAMIC_DISPATCH(gram_of_doubles)(job); }

}  // namespace tenfill
#endif
