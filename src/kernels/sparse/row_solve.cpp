#include "kernels/sparse/row_solve.hpp"

#include <cmath>

#include "kernels/sparse/row_tasks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse/row_solve.cpp"
#include <hwy/foreach_target.h>

#include "kernels/sparse/batch-inl.hpp"
#include "kernels/sparse/normals-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::sparse::HWY_NAMESPACE {

/// Where a Gram matrix is read and written. Both have the same stride.
struct GramSum {
  const float* from;
  float* to;
  std::size_t size;
  float sign;
};

/// One register block of Σ z·zᵀ: kRows rows from `i`, and one vector of columns from `j`.
template <std::size_t kRows>
HWY_INLINE void gram_block(const Tile& tile, std::size_t i, std::size_t j, GramSum gram) {
  const std::size_t width = tile.width();
  Floats sums[kRows];
  for (std::size_t s = 0; s < kRows; ++s) sums[s] = hn::Zero(kTag);
  const float* rows = tile.z() + i;
  const float* columns = tile.z() + j;
  for (std::size_t k = tile.count; k > 0; --k, rows += width, columns += width) {
    // Hides where `rows` points, or GCC keeps an offset for each of them and runs out of registers.
    asm("" : "+r"(rows));
    const Floats z = hn::Load(kTag, columns);
    for (std::size_t s = 0; s < kRows; ++s)
      sums[s] = hn::MulAdd(hn::Set(kTag, rows[s]), z, sums[s]);
  }
  const std::size_t stride = padded(gram.size);
  const Floats sign = hn::Set(kTag, gram.sign);
  for (std::size_t s = 0, at = i * stride + j; s < kRows; ++s, at += stride) {
    hn::Store(hn::MulAdd(sign, sums[s], hn::Load(kTag, gram.from + at)), kTag, gram.to + at);
  }
}

/// to = from + sign · Σ z·zᵀ, on and under the diagonal.
void add_gram(const Tile& tile, GramSum gram) {
  for (std::size_t j = 0; j < gram.size; j += kLanes) {
    std::size_t i = j / 8 * 8;
    if constexpr (kLanes == kLine) {
      for (; i + 12 < gram.size; i += 16) gram_block<16>(tile, i, j, gram);
    }
    for (; i + 4 < gram.size; i += 8) gram_block<8>(tile, i, j, gram);
    if (i < gram.size) gram_block<4>(tile, i, j, gram);
  }
}

/// Solves for each row's *step*, from its present errors. Rounding in the Gram matrix then only
/// slows the way to the answer and does not move it, so float32 fits exact data to seven digits.
class RowSolver {
 public:
  RowSolver(const RowPass& pass, const RowSolve& how, std::span<RowErrors> errors)
      : pass_(pass), how_(how), errors_(errors), size_(pass.own.columns()), tile_(pass) {
    grams_.fill(zeros_.row(0));
    own_.fill(zeros_.row(0));
  }

  void add(std::size_t row) {
    const std::size_t lane = held_++;
    rows_[lane] = static_cast<Index>(row);
    own_[lane] = pass_.own.row(row);
    sum_cells(row, lane);
    weights_[lane] = how_.prior(row, precisions_.row(lane), means_.row(lane));
    if (held_ == kLanes) finish();
  }

  /// Solves the rows added since the last call.
  void finish() {
    if (held_ == 0) return;
    const Floats per_weight = hn::Div(hn::Set(kTag, 1.0F), hn::Load(kTag, weights_.data()));
    set_systems(per_weight);
    alignas(64) std::array<float, kLanes> changes{};
    hn::Store(solve_systems(per_weight), kTag, changes.data());
    for (std::size_t j = 0; j < size_; j += kLanes) {
      Floats steps[kLanes];
      for (std::size_t k = 0; k < kLanes; ++k) steps[k] = at(batch_.x(), j + k);
      transpose(steps);
      for (std::size_t lane = 0; lane < held_; ++lane) {
        if (!std::isfinite(changes[lane])) continue;
        hn::Store(hn::Add(hn::Load(kTag, own_[lane] + j), steps[lane]), kTag, own_[lane] + j);
      }
    }
    for (std::size_t lane = 0; lane < held_; ++lane) {
      float& after = errors_[rows_[lane]].after;
      if (std::isfinite(changes[lane])) after = std::max(after + changes[lane], after * kDamping);
    }
    held_ = 0;
    // Lanes that the next batch leaves unused must not read rows that are finished.
    own_.fill(zeros_.row(0));
  }

 private:
  /// Positive factors are nearly parallel, so one pass of coordinate descent gains little. Many
  /// cost less than the Gram matrix, while the systems fit in the cache.
  [[nodiscard]] std::size_t descent_passes() const { return size_ <= 64 ? 10 : 5; }

  /// Sets the row's errors, and the lane's descent and Gram matrix.
  void sum_cells(std::size_t row, std::size_t lane) {
    const Complement* complement = how_.complement;
    const bool by_gaps = complement && complement->gaps.count(row) < pass_.cells.count(row);
    const float*& gram = grams_[lane] = by_gaps ? complement->whole.row(0) : zeros_.row(0);
    float* const room = gram_room_.row(lane * (zeros_.rows() + 1));
    const auto add_tile = [&]() HWY_ATTR {
      add_gram(tile_, {std::exchange(gram, room), room, size_, by_gaps ? -1.0F : 1.0F});
    };
    float* descent = descents_.row(lane);
    std::fill_n(descent, descents_.stride(), 0.0F);
    double weighted = 0;
    double plain = 0;
    tile_.for_row(pass_.cells, row, [&]() HWY_ATTR {
      weighted += tile_.find_errors(row);
      if (pass_.weighted) plain += tile_.unweighted_squares();
      tile_.add_z(tile_.errors.data(), descent);
      if (!by_gaps) add_tile();
    });
    if (by_gaps) tile_.for_row(complement->gaps, row, add_tile);
    errors_[row] = {static_cast<float>(pass_.weighted ? plain : weighted),
                    static_cast<float>(weighted)};
  }

  /// A = G + P/w and b = descent + P·(mean − row)/w.
  void set_systems(Floats per_weight) {
    for (std::size_t i = 0; i < size_; ++i) {
      const std::size_t offset = i * zeros_.stride();
      to_lanes([&](std::size_t lane) { return grams_[lane] + offset; }, i + 1, batch_.row(i));
    }
    to_lanes([&](std::size_t lane) { return own_[lane]; }, size_, starts_.data());
    to_lanes([&](std::size_t lane) { return descents_.row(lane); }, size_, slopes_.data());
    to_lanes([&](std::size_t lane) { return precisions_.row(lane); }, size_, added_.data());
    to_lanes([&](std::size_t lane) { return means_.row(lane); }, size_, batch_.b());
    for (std::size_t i = 0; i < size_; ++i) {
      const Floats precision = hn::Mul(at(added_.data(), i), per_weight);
      const Floats off = hn::Sub(at(batch_.b(), i), at(starts_.data(), i));
      put(hn::MulAdd(precision, off, at(slopes_.data(), i)), batch_.b(), i);
      const Floats diagonal = hn::Abs(at(batch_.row(i), i));
      const Floats added = hn::MulAdd(diagonal, hn::Set(kTag, kDamping),
                                      hn::Add(precision, hn::Set(kTag, kLeastDiagonal)));
      put(added, added_.data(), i);
      put(hn::Add(diagonal, added), batch_.row(i), i);
    }
  }

  /// Gives the change of each row's squared errors: xᵀ·G·x − 2·xᵀ·descent.
  Floats solve_systems(Floats per_weight) {
    const bool draw = how_.move == RowMove::draw;
    if (draw) draw_normals(how_.noise, rows_, size_, noise_.data());
    const float past = how_.overshoot;
    const Floats share = hn::Set(kTag, draw ? 1 - past * past : 0);
    Floats change = how_.move == RowMove::non_negative
                        ? batch_.descend(starts_.data(), descent_passes())
                        : batch_.solve(noise_.data(), hn::Sqrt(hn::Mul(per_weight, share)),
                                       hn::Set(kTag, 1 + past));
    for (std::size_t i = 0; i < size_; ++i) {
      const Floats x = at(batch_.x(), i);
      const Floats slope = at(slopes_.data(), i);
      change = hn::NegMulAdd(x, hn::MulAdd(x, at(added_.data(), i), hn::Add(slope, slope)), change);
    }
    return change;
  }

  const RowPass& pass_;
  const RowSolve& how_;
  std::span<RowErrors> errors_;
  std::size_t size_;
  Tile tile_;
  FactorMatrix zeros_{padded(size_), size_};

  // The rows that wait to be solved, a lane each.
  std::size_t held_ = 0;
  std::array<Index, kLanes> rows_{};
  std::array<float*, kLanes> own_{};
  std::array<const float*, kLanes> grams_{};
  alignas(64) std::array<float, kLanes> weights_{};
  /// A spare row after each Gram matrix keeps them from sharing cache sets.
  FactorMatrix gram_room_{kLanes * (padded(size_) + 1), size_};
  FactorMatrix descents_{kLanes, size_};
  FactorMatrix precisions_ = descents_;
  FactorMatrix means_ = descents_;

  // The same, side by side.
  Batch batch_{size_};
  Buffer<float> starts_ = Buffer<float>(padded(size_) * kLanes, 0.0F);
  Buffer<float> slopes_ = starts_;
  Buffer<float> added_ = starts_;
  Buffer<float> noise_ = starts_;
};

void solve_row_range(const RowPass& pass, const RowSolve& how, std::span<RowErrors> errors,
                     std::size_t first, std::size_t end) {
  RowSolver solver(pass, how, errors);
  for (std::size_t row = first; row < end; ++row) {
    if (how.parity ? row % 2 == *how.parity : pass.cells.count(row) > 0) solver.add(row);
  }
  solver.finish();
}

}  // namespace tenfill::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::sparse {

HWY_EXPORT(solve_row_range);

void solve_rows(const RowPass& pass, const RowSolve& how, std::span<RowErrors> errors) {
  for_own_rows(pass.cells, 8 + pass.own.columns(), [&](std::size_t first, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(solve_row_range)(pass, how, errors, first, end);
  });
}

}  // namespace tenfill::sparse
#endif
