#include "kernels/nearest.hpp"

#include <algorithm>
#include <bit>

#include "kernels/scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nearest.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {

using Level = NearestRows::Level;

/// Each of the nearest has its distance in the high half, and its row in the low one.
void scan_runs(const Level* runs, std::size_t rows, std::span<const NearestRows::Cost> costs,
               const Level* query, std::vector<std::uint64_t>& nearest, std::size_t count) {
  const hn::CappedTag<Level, NearestRows::kRun / 4> d;
  const std::size_t lanes = hn::Lanes(d);
  std::vector<std::size_t> known;
  for (std::size_t c = 0; c < costs.size(); ++c) {
    if (query[c] != NearestRows::kGap) known.push_back(c);
  }
  Level bar = INT16_MAX;
  for (std::size_t first = 0; first < rows; first += 4 * lanes) {
    const Level* run = runs + first / NearestRows::kRun * NearestRows::kRun * costs.size() +
                       first % NearestRows::kRun;
    hn::Vec<decltype(d)> sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    for (const std::size_t c : known) {
      const auto own = hn::Set(d, query[c]);
      const auto cap = hn::Set(d, costs[c].cap);
      const auto gap = hn::Set(d, costs[c].gap);
      unrolled<4>([&](auto v) HWY_ATTR {
        const auto other = hn::Load(d, run + c * NearestRows::kRun + v * lanes);
        const auto cost = hn::Min(hn::Abs(hn::Sub(other, own)), cap);
        sums[v] = hn::Add(sums[v], hn::IfThenElse(hn::Lt(other, hn::Zero(d)), gap, cost));
      });
    }
    unrolled<4>([&](auto v) HWY_ATTR {
      const auto nearer = hn::Lt(sums[v], hn::Set(d, bar));
      if (hn::AllFalse(d, nearer)) return;
      HWY_ALIGN Level distances[NearestRows::kRun / 4];
      std::uint8_t bytes[8] = {};
      hn::Store(sums[v], d, distances);
      hn::StoreMaskBits(d, nearer, bytes);
      std::uint32_t bits =
          bytes[0] | bytes[1] << 8 | bytes[2] << 16 | std::uint32_t{bytes[3]} << 24;
      for (; bits != 0; bits &= bits - 1) {
        const std::size_t lane = std::countr_zero(bits);
        const std::size_t row = first + v * lanes + lane;
        if (row < rows) nearest.push_back(static_cast<std::uint64_t>(distances[lane]) << 32 | row);
      }
    });
    if (nearest.size() < 3 * count) continue;
    std::ranges::nth_element(nearest, nearest.begin() + static_cast<std::ptrdiff_t>(count - 1));
    nearest.resize(count);
    bar = static_cast<Level>(nearest.back() >> 32);
  }
}

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill {

HWY_EXPORT(scan_runs);

NearestRows::NearestRows(std::span<const Level> levels, std::vector<Cost> costs)
    : costs_(std::move(costs)),
      rows_(levels.size() / costs_.size()),
      runs_(round_up(rows_, kRun) * costs_.size(), kGap) {
  for (std::size_t row = 0; row < rows_; ++row) {
    for (std::size_t c = 0; c < costs_.size(); ++c) {
      runs_[(row / kRun * costs_.size() + c) * kRun + row % kRun] = levels[row * costs_.size() + c];
    }
  }
}

std::vector<std::uint32_t> NearestRows::find(const Level* query, std::size_t count) const {
  std::vector<std::uint64_t> nearest;
  nearest.reserve(3 * count + kRun);
  HWY_DYNAMIC_DISPATCH(scan_runs)(runs_.data(), rows_, costs_, query, nearest, count);
  std::ranges::sort(nearest);
  nearest.resize(std::min(count, nearest.size()));
  return {nearest.begin(), nearest.end()};
}

}  // namespace tenfill
#endif
