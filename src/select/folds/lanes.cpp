#include "select/folds/lanes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/wide.hpp"

namespace tenfill {

Lanes::Lanes(const Observations& grid, std::span<const std::uint8_t> unwanted)
    : grid_(grid), unwanted_(unwanted), width_(grid.values().size() / grid.shape()[0]) {
  const auto& channels = grid.schema().variables;
  for (std::size_t c = 0; c < width_; ++c) {
    if (grid.schema().axis && channels[c % channels.size()].part > 0) {
      ++lanes_.back().width;
    } else {
      lanes_.push_back({c});
    }
  }
  find_runs();
}

bool Lanes::missing(std::size_t lane, std::size_t step) const {
  return std::isnan(grid_.values()[offset(lane, step)]);
}

bool Lanes::known(std::size_t lane, std::size_t step) const {
  return !missing(lane, step) && !idle(lane, step);
}

void Lanes::find_runs() {
  constexpr std::size_t kMostRuns = 400'000;
  const bool ordered = grid_.axes()[0].ordered == true;
  // Where a lane's present run began, and whether any of it is to be filled.
  std::vector<std::pair<std::size_t, bool>> open(lanes_.size(), {0, false});
  std::size_t seen = 0;
  std::size_t stride = 1;
  const auto close = [&](std::size_t l, std::size_t end) {
    const Run run{l, open[l].first, end - open[l].first};
    lanes_[l].longest = std::max(lanes_[l].longest, run.length);
    if ((seen++ & (stride - 1)) == 0) runs_.push_back(run);
    if (runs_.size() < kMostRuns) return;
    for (std::size_t k = 0; 2 * k < kMostRuns; ++k) runs_[k] = runs_[2 * k];
    runs_.resize(kMostRuns / 2);
    stride *= 2;
  };
  grid_.values().visit([&](auto values) {
    for (std::size_t t = 0; t < steps(); ++t) {
      for (std::size_t l = 0; l < lanes_.size(); ++l) {
        Lane& lane = lanes_[l];
        const std::size_t at = t * width_ + lane.first;
        const bool gap = std::isnan(values[at]);
        if (open[l].second && !(gap && ordered)) close(l, t);
        if (!gap || !ordered) open[l] = {gap ? t : t + 1, false};
        if (!unwanted_.empty() && unwanted_[at] != 0) continue;
        open[l].second |= gap;
        if (gap) continue;
        if (lane.observed++ == 0) lane.begin = t;
        lane.end = t + 1;
      }
    }
  });
  for (std::size_t l = 0; l < lanes_.size(); ++l) {
    if (open[l].second) close(l, steps());
  }
}

double Lanes::together(std::size_t lane, std::size_t other) {
  constexpr std::size_t kSample = 8192;
  std::vector<float>& row = together_[lane];
  row.resize(lanes_.size(), -1);
  if (row[other] >= 0) return row[other];
  const std::size_t rows = std::min(steps(), kSample);
  for (const std::size_t l : {lane, other}) {
    Bits& bits = bits_[l];
    if (!bits.missing.empty()) continue;
    bits.missing.assign((rows + 63) / 64, 0);
    bits.in_use = bits.missing;
    for (std::size_t k = 0; k < rows; ++k) {
      const std::size_t step = rows == steps() ? k : k * steps() / rows;
      bits.missing[k / 64] |= std::uint64_t{missing(l, step)} << k % 64;
      bits.in_use[k / 64] |= std::uint64_t{!idle(l, step)} << k % 64;
    }
  }
  const auto& [first, in_use] = bits_[lane];
  const auto& second = bits_[other].missing;
  int all = 0;
  int own = 0;
  int others = 0;
  int both = 0;
  widely([&, first = first.data(), in_use = in_use.data()] {
    for (std::size_t k = 0; k < second.size(); ++k) {
      all += std::popcount(in_use[k]);
      own += std::popcount(in_use[k] & first[k]);
      others += std::popcount(in_use[k] & second[k]);
      both += std::popcount(in_use[k] & first[k] & second[k]);
    }
  });
  const double share = others / std::max<double>(all, 1);
  const double excess = both - own * share;
  const bool clear = excess > 1 + 3.5 * std::sqrt(own * share * (1 - share));
  return row[other] = clear ? static_cast<float>(excess / (own * (1 - share))) : 0;
}

}  // namespace tenfill
