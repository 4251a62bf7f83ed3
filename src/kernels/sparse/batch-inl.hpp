// Small symmetric systems, solved kLine at a time with one in each vector lane. A single one this
// small would leave the vector unit waiting on each pivot. Included once for each instruction set.
#if defined(TENFILL_SPARSE_BATCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENFILL_SPARSE_BATCH_INL
#undef TENFILL_SPARSE_BATCH_INL
#else
#define TENFILL_SPARSE_BATCH_INL
#endif

#include "kernels/sparse/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::sparse::HWY_NAMESPACE {

/// The systems A·x = b. Entry j of a vector lies at [j · kLine + lane].
class Batch {
 public:
  explicit Batch(std::size_t size)
      : size_(size),
        lower_(start(size + kBlock), 0.0F),
        inverse_(size * kLine, 0.0F),
        x_(size * kLine, 0.0F) {}

  /// Row i of A, up to its diagonal.
  [[nodiscard]] float* row(std::size_t i) { return &lower_[start(i)]; }
  /// b lies under A, so that factoring A also solves L·v = b.
  [[nodiscard]] float* b() { return row(size_); }
  [[nodiscard]] const float* x() const { return x_.data(); }

  /// Solves for the kLanes systems from `lane` on, adding L⁻ᵀ·noise if there is any. Gives xᵀ·A·x.
  Floats solve(std::size_t lane, const float* noise) {
    for (std::size_t j = 0; j < size_; ++j) factor_column(j, lane);
    float* v = b() + lane;
    Floats curvature = hn::Zero(kTag);
    for (std::size_t j = 0; j < size_; ++j) {
      Floats entry = at(v, j);
      if (noise != nullptr) entry = hn::Add(entry, at(noise + lane, j));
      curvature = hn::MulAdd(entry, entry, curvature);
      put(entry, v, j);
    }
    for (std::size_t i = size_; i-- > 0;) {
      const Floats x = hn::Mul(at(v, i), at(&inverse_[lane], i));
      put(x, &x_[lane], i);
      const float* factors = row(i) + lane;
      for (std::size_t j = i; j-- > 0;) put(hn::NegMulAdd(x, at(factors, j), at(v, j)), v, j);
    }
    return curvature;
  }

  /// Lowers ½·xᵀ·A·x − bᵀ·x from x = 0 by coordinate descent, keeping x ≥ −start. Gives xᵀ·A·x.
  Floats descend(std::size_t lane, const float* start, std::size_t passes) {
    float* slope = &inverse_[lane];
    float* x = &x_[lane];
    for (std::size_t j = 0; j < size_; ++j) {
      put(at(b() + lane, j), slope, j);
      put(hn::Zero(kTag), x, j);
    }
    for (std::size_t pass = 0; pass < passes; ++pass) {
      for (std::size_t j = 0; j < size_; ++j) {
        const float* left = row(j) + lane;
        const Floats free = hn::Add(at(x, j), hn::Div(at(slope, j), at(left, j)));
        const Floats moved = hn::Max(free, hn::Neg(at(start + lane, j)));
        const Floats step = hn::Sub(moved, at(x, j));
        put(moved, x, j);
        for (std::size_t i = j; i < size_; ++i) {
          put(hn::NegMulAdd(step, at(row(i) + lane, j), at(slope, i)), slope, i);
        }
        for (std::size_t i = 0; i < j; ++i) {
          put(hn::NegMulAdd(step, at(left, i), at(slope, i)), slope, i);
        }
      }
    }
    Floats curvature = hn::Zero(kTag);
    for (std::size_t j = 0; j < size_; ++j) {
      curvature = hn::MulAdd(at(x, j), hn::Sub(at(b() + lane, j), at(slope, j)), curvature);
    }
    return curvature;
  }

  static Floats at(const float* line, std::size_t j) { return hn::Load(kTag, line + j * kLine); }
  static void put(Floats entry, float* line, std::size_t j) {
    hn::Store(entry, kTag, line + j * kLine);
  }

 private:
  static constexpr std::size_t kBlock = 6;

  static constexpr std::size_t start(std::size_t i) { return i * (i + 1) / 2 * kLine; }

  /// Column j of Cholesky's L, kBlock rows at a time. The rows past b are zeros.
  void factor_column(std::size_t j, std::size_t lane) {
    constexpr float kLeastPivot = 1e-6F;
    const float* pivot_row = row(j) + lane;
    const Floats diagonal = at(pivot_row, j);
    Floats inverse = hn::Zero(kTag);
    for (std::size_t i = j; i <= size_; i += kBlock) {
      std::array<float*, kBlock> rows;
      Floats sums[kBlock];
      for (std::size_t s = 0; s < kBlock; ++s) {
        rows[s] = row(i + s) + lane;
        sums[s] = at(rows[s], j);
      }
      for (std::size_t k = 0; k < j; ++k) {
        const Floats factor = at(pivot_row, k);
        for (std::size_t s = 0; s < kBlock; ++s) {
          sums[s] = hn::NegMulAdd(factor, at(rows[s], k), sums[s]);
        }
      }
      if (i == j) {
        // A pivot lost to rounding is replaced by a large one, which holds that direction still.
        const auto sound = hn::Gt(sums[0], hn::Mul(diagonal, hn::Set(kTag, kLeastPivot)));
        inverse = hn::Div(hn::Set(kTag, 1.0F), hn::Sqrt(hn::IfThenElse(sound, sums[0], diagonal)));
        put(inverse, &inverse_[lane], j);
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
