#include "kernels/sparse/row_solve.hpp"

#include <cmath>

#include "kernels/sparse/row_tasks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse/row_solve.cpp"
#include <hwy/foreach_target.h>

#include "kernels/sparse/batch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::sparse::HWY_NAMESPACE {

/// One register block of Σ z·zᵀ: kRows rows from `i`, and one vector of columns from `j`.
template <std::size_t kRows>
HWY_INLINE void gram_block(const Tile& tile, std::size_t i, std::size_t j, float sign,
                           const FactorMatrix& from, FactorMatrix& gram) {
  const std::size_t width = tile.width();
  const std::size_t stride = gram.stride();
  Floats sums[kRows];
  for (std::size_t s = 0; s < kRows; ++s) sums[s] = hn::Zero(kTag);
  const float* z = tile.z();
  for (std::size_t k = tile.count; k > 0; --k, z += width) {
    const Floats columns = hn::Load(kTag, z + j);
    for (std::size_t s = 0; s < kRows; ++s) {
      sums[s] = hn::MulAdd(hn::Set(kTag, z[i + s]), columns, sums[s]);
    }
  }
  const float* in = from.row(i) + j;
  float* out = gram.row(i) + j;
  for (std::size_t s = 0; s < kRows; ++s) {
    const Floats sum = hn::MulAdd(hn::Set(kTag, sign), sums[s], hn::Load(kTag, in + s * stride));
    hn::Store(sum, kTag, out + s * stride);
  }
}

/// gram = from + sign · Σ z·zᵀ, on and under the diagonal.
void add_gram(const Tile& tile, float sign, const FactorMatrix& from, FactorMatrix& gram) {
  const std::size_t size = gram.columns();
  for (std::size_t j = 0; j < size; j += kLanes) {
    std::size_t i = j / 8 * 8;
    if constexpr (kLanes == kLine) {
      for (; i + 12 < size; i += 16) gram_block<16>(tile, i, j, sign, from, gram);
    }
    for (; i + 4 < size; i += 8) gram_block<8>(tile, i, j, sign, from, gram);
    if (i < size) gram_block<4>(tile, i, j, sign, from, gram);
  }
}

/// Solves for each row's *step*, from its present errors. Rounding in the Gram matrix then only
/// slows the way to the answer and does not move it, so float32 fits exact data to seven digits.
class RowSolver {
 public:
  RowSolver(const RowPass& pass, const RowSolve& how, std::span<RowErrors> errors)
      : pass_(pass), how_(how), errors_(errors), size_(pass.own.columns()), tile_(pass) {}

  void add(std::size_t row) {
    const FactorMatrix& gram = sum_cells(row);
    const std::size_t lane = held_++;
    rows_[lane] = static_cast<Index>(row);
    const float per_weight = 1 / how_.prior(row, precision_.data(), mean_.data());
    deviations_[lane] = std::sqrt(per_weight);
    const float* own = pass_.own.row(row);
    float* b = batch_.b() + lane;
    for (std::size_t i = 0; i < size_; ++i) {
      const float* sums = gram.row(i);
      float* entries = batch_.row(i) + lane;
#pragma GCC unroll 4
      for (std::size_t j = 0; j < i; ++j) entries[j * kLine] = sums[j];
      const float precision = precision_[i] * per_weight;
      const float added = precision + kDamping * sums[i] + kLeastDiagonal;
      entries[i * kLine] = sums[i] + added;
      b[i * kLine] = descent_[i] + precision * (mean_[i] - own[i]);
      added_[i * kLine + lane] = added;
      descents_[i * kLine + lane] = descent_[i];
      starts_[i * kLine + lane] = own[i];
    }
    if (held_ == kLine) finish();
  }

  /// Solves the rows added since the last call.
  void finish() {
    if (held_ == 0) return;
    if (how_.move == RowMove::draw) draw_normals(how_.noise, rows_, size_, noise_.data());
    for (std::size_t lane = 0; lane < held_; lane += kLanes) solve_lanes(lane);
    for (std::size_t lane = 0; lane < held_; ++lane) {
      if (!std::isfinite(changes_[lane])) continue;
      float* own = pass_.own.row(rows_[lane]);
      const float* step = batch_.x() + lane;
      for (std::size_t i = 0; i < size_; ++i) own[i] += step[i * kLine];
      float& after = errors_[rows_[lane]].after;
      after = std::max(after + changes_[lane], after * kDamping);
    }
    held_ = 0;
  }

 private:
  static constexpr float kDamping = 4e-6F;
  static constexpr float kLeastDiagonal = 1e-20F;
  static constexpr std::size_t kDescentPasses = 2;

  /// Sets the row's errors and descent_, and gives its Gram matrix.
  const FactorMatrix& sum_cells(std::size_t row) {
    const Complement* complement = how_.complement;
    const bool by_gaps = complement && complement->gaps.count(row) < pass_.cells.count(row);
    const FactorMatrix* gram = by_gaps ? &complement->whole : &zeros_;
    std::ranges::fill(descent_, 0.0F);
    double weighted = 0;
    double plain = 0;
    tile_.for_row(pass_.cells, row, [&]() HWY_ATTR {
      weighted += tile_.find_errors(row);
      if (pass_.weighted) plain += unweighted_squares();
      tile_.add_z(tile_.errors.data(), descent_.data());
      if (!by_gaps) add_gram(tile_, 1, *std::exchange(gram, &gram_), gram_);
    });
    if (by_gaps) {
      tile_.for_row(complement->gaps, row,
                    [&]() HWY_ATTR { add_gram(tile_, -1, *std::exchange(gram, &gram_), gram_); });
    }
    errors_[row] = {static_cast<float>(pass_.weighted ? plain : weighted),
                    static_cast<float>(weighted)};
    return *gram;
  }

  [[nodiscard]] float unweighted_squares() const {
    Floats squares = hn::Zero(kTag);
    for (std::size_t k = 0; k < tile_.count; k += kLanes) {
      const Floats error = hn::IfThenElseZero(
          hn::FirstN(kTag, tile_.count - k),
          hn::Div(hn::Load(kTag, &tile_.errors[k]), hn::Load(kTag, &tile_.roots[k])));
      squares = hn::MulAdd(error, error, squares);
    }
    return hn::GetLane(hn::SumOfLanes(kTag, squares));
  }

  /// Also finds how the squared errors change: by xᵀ·G·x − 2·xᵀ·descent.
  void solve_lanes(std::size_t lane) {
    const bool draw = how_.move == RowMove::draw;
    for (std::size_t i = 0; draw && i < size_; ++i) {
      const Floats noise = Batch::at(&noise_[lane], i);
      Batch::put(hn::Mul(noise, hn::Load(kTag, &deviations_[lane])), &noise_[lane], i);
    }
    Floats change = how_.move == RowMove::non_negative
                        ? batch_.descend(lane, starts_.data(), kDescentPasses)
                        : batch_.solve(lane, draw ? noise_.data() : nullptr);
    for (std::size_t i = 0; i < size_; ++i) {
      const Floats x = Batch::at(batch_.x() + lane, i);
      const Floats descent = Batch::at(&descents_[lane], i);
      const Floats slope = hn::MulAdd(x, Batch::at(&added_[lane], i), hn::Add(descent, descent));
      change = hn::NegMulAdd(x, slope, change);
    }
    hn::Store(change, kTag, &changes_[lane]);
  }

  const RowPass& pass_;
  const RowSolve& how_;
  std::span<RowErrors> errors_;
  std::size_t size_;
  Tile tile_;

  // Of the row in hand.
  FactorMatrix zeros_{padded(size_), size_};
  FactorMatrix gram_ = zeros_;
  Buffer<float> descent_ = Buffer<float>(padded(size_), 0.0F);
  Buffer<float> precision_ = descent_;
  Buffer<float> mean_ = descent_;

  // Of the rows that wait to be solved, side by side.
  Batch batch_{size_};
  std::size_t held_ = 0;
  std::array<Index, kLine> rows_{};
  alignas(64) std::array<float, kLine> deviations_{};
  alignas(64) std::array<float, kLine> changes_{};
  Buffer<float> added_ = Buffer<float>(padded(size_) * kLine, 0.0F);
  Buffer<float> descents_ = added_;
  Buffer<float> starts_ = added_;
  Buffer<float> noise_ = added_;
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
