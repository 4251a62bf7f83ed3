// Small symmetric systems, solved many at a time, with one in each vector lane. A single one this
// small would leave the vector unit waiting on each pivot. Included once for each instruction set.
#if defined(TENFILL_SPARSE_BATCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENFILL_SPARSE_BATCH_INL
#undef TENFILL_SPARSE_BATCH_INL
#else
#define TENFILL_SPARSE_BATCH_INL
#endif

#include "kernels/sparse/row_limits.hpp"
#include "kernels/sparse/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::sparse::HWY_NAMESPACE {

// A row of numbers for each lane is held side by side: entry j of all lanes is one vector.
HWY_INLINE Floats at(const float* entries, std::size_t j) {
  return hn::Load(kTag, entries + j * kLanes);
}
HWY_INLINE void put(Floats entry, float* entries, std::size_t j) {
  hn::Store(entry, kTag, entries + j * kLanes);
}

HWY_INLINE void transpose([[maybe_unused]] Floats (&square)[kLanes]) {
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (std::size_t round = 1; round < kLanes; round *= 2) {
    Floats dealt[kLanes];
    for (std::size_t k = 0; k < kLanes / 2; ++k) {
      dealt[k] = hn::ConcatEven(kTag, square[2 * k + 1], square[2 * k]);
      dealt[k + kLanes / 2] = hn::ConcatOdd(kTag, square[2 * k + 1], square[2 * k]);
    }
    for (std::size_t k = 0; k < kLanes; ++k) square[k] = dealt[k];
  }
#endif
}

/// Puts the rows that `row(lane)` points to side by side. `count` is rounded up to whole vectors.
template <class Row>
HWY_INLINE void to_lanes(Row row, std::size_t count, float* entries) {
  for (std::size_t j = 0; j < count; j += kLanes) {
    Floats square[kLanes];
    for (std::size_t lane = 0; lane < kLanes; ++lane) square[lane] = hn::Load(kTag, row(lane) + j);
    transpose(square);
    for (std::size_t k = 0; k < kLanes; ++k) put(square[k], entries, j + k);
  }
}

/// The systems A·x = b.
class Batch {
 public:
  explicit Batch(std::size_t size)
      : size_(size),
        lower_(start(size + kBlock) + kLanes * kLanes, 0.0F),
        inverse_(padded(size) * kLanes, 0.0F),
        x_(inverse_) {}

  /// Row i of A, up to its diagonal. The rows are packed, so they are set from the first on.
  [[nodiscard]] float* row(std::size_t i) { return &lower_[start(i)]; }
  /// b lies under A, so that factoring A also solves L·v = b.
  [[nodiscard]] float* b() { return row(size_); }
  [[nodiscard]] const float* x() const { return x_.data(); }

  /// x = reach·A⁻¹·b + deviation·L⁻ᵀ·noise. Gives xᵀ·A·x.
  Floats solve(const float* noise, Floats deviation, Floats reach) {
    for (std::size_t j = 0; j < size_; ++j) factor_column(j);
    float* v = b();
    Floats curvature = hn::Zero(kTag);
    for (std::size_t j = 0; j < size_; ++j) {
      const Floats entry = hn::MulAdd(deviation, at(noise, j), hn::Mul(reach, at(v, j)));
      curvature = hn::MulAdd(entry, entry, curvature);
      put(entry, v, j);
    }
    for (std::size_t i = size_; i-- > 0;) {
      const Floats x = hn::Mul(at(v, i), at(inverse_.data(), i));
      put(x, x_.data(), i);
      const float* factors = row(i);
      for (std::size_t j = i; j-- > 0;) put(hn::NegMulAdd(x, at(factors, j), at(v, j)), v, j);
    }
    return curvature;
  }

  /// Lowers ½·xᵀ·A·x − bᵀ·x from x = 0 by coordinate descent, keeping x ≥ −start. Gives xᵀ·A·x.
  Floats descend(const float* start, std::size_t passes) {
    float* x = x_.data();
    // For each j, bⱼ less what the entries after j give. So only rows of A are read.
    float* rest = inverse_.data();
    std::copy_n(b(), size_ * kLanes, rest);
    Floats curvature = hn::Zero(kTag);
    for (std::size_t pass = 0; pass < passes; ++pass) {
      curvature = hn::Zero(kTag);
      for (std::size_t j = 0; j < size_; ++j) {
        const float* entries = row(j);
        const Floats earlier = dot(entries, x, j);
        const Floats free = hn::Div(hn::Sub(at(rest, j), earlier), at(entries, j));
        const Floats moved = hn::Max(free, hn::Neg(at(start, j)));
        put(moved, x, j);
        curvature = hn::MulAdd(moved, hn::MulAdd(moved, at(entries, j), hn::Add(earlier, earlier)),
                               curvature);
        put(at(b(), j), rest, j);
        for (std::size_t i = 0; pass + 1 < passes && i < j; ++i) {
          put(hn::NegMulAdd(moved, at(entries, i), at(rest, i)), rest, i);
        }
      }
    }
    return curvature;
  }

 private:
  static constexpr std::size_t kBlock = 6;

  static constexpr std::size_t start(std::size_t i) { return i * (i + 1) / 2 * kLanes; }

  static Floats dot(const float* a, const float* b, std::size_t count) {
    Floats even = hn::Zero(kTag);
    Floats odd = even;
    for (std::size_t k = 0; k + 1 < count; k += 2) {
      even = hn::MulAdd(at(a, k), at(b, k), even);
      odd = hn::MulAdd(at(a, k + 1), at(b, k + 1), odd);
    }
    if (count % 2 == 1) even = hn::MulAdd(at(a, count - 1), at(b, count - 1), even);
    return hn::Add(even, odd);
  }

  /// Column j of Cholesky's L, kBlock rows at a time. Rows past b are read and not used.
  void factor_column(std::size_t j) {
    const float* pivot_row = row(j);
    const Floats diagonal = at(pivot_row, j);
    Floats inverse = hn::Zero(kTag);
    for (std::size_t i = j; i <= size_; i += kBlock) {
      std::array<float*, kBlock> rows;
      Floats sums[kBlock];
      for (std::size_t s = 0; s < kBlock; ++s) {
        rows[s] = row(i + s);
        sums[s] = at(rows[s], j);
      }
      for (std::size_t k = 0; k < j; ++k) {
        const Floats factor = at(pivot_row, k);
        for (std::size_t s = 0; s < kBlock; ++s) {
          sums[s] = hn::NegMulAdd(factor, at(rows[s], k), sums[s]);
        }
      }
      if (i == j) {
        const auto sound = hn::Gt(sums[0], hn::Mul(diagonal, hn::Set(kTag, kLeastPivot)));
        inverse = hn::Div(hn::Set(kTag, 1.0F), hn::Sqrt(hn::IfThenElse(sound, sums[0], diagonal)));
        put(inverse, inverse_.data(), j);
      }
      for (std::size_t s = 0; s < kBlock; ++s) {
        if (i + s <= size_) put(hn::Mul(sums[s], inverse), rows[s], j);
      }
    }
  }

  std::size_t size_;
  Buffer<float> lower_;
  Buffer<float> inverse_;
  Buffer<float> x_;
};

}  // namespace tenfill::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
