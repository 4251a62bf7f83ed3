#include "select/folds/lanes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/parallel.hpp"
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
  constexpr std::size_t kLargeGrid = std::size_t{1} << 22;
  const std::size_t together =
      grid.values().size() > kLargeGrid ? lanes_.size() / 32 + 16 : lanes_.size();
  auto samples = map_blocks(lanes_.size(), together, [&](std::size_t first, std::size_t end) {
    return find_runs(first, end);
  });
  const std::size_t stride = std::ranges::max_element(samples, {}, &Sample::stride)->stride;
  for (Sample& sample : samples) {
    while (sample.stride < stride) sample.halve();
    runs_.insert(runs_.end(), sample.runs.begin(), sample.runs.end());
  }
}

bool Lanes::missing(std::size_t lane, std::size_t step) const {
  return std::isnan(grid_.values()[offset(lane, step)]);
}

std::vector<std::size_t> Lanes::missing_at(std::array<std::size_t, 3> steps) const {
  std::vector<std::size_t> found(lanes_.size());
  std::size_t count = 0;
  grid_.values().visit([&](auto values) {
    // Without a branch, which would mispredict.
    for (std::size_t l = 0; l < lanes_.size(); ++l) {
      int lost = 1;
      for (const std::size_t step : steps) lost &= std::isnan(values[offset(l, step)]) ? 1 : 0;
      found[count] = l;
      count += lost;
    }
  });
  found.resize(count);
  return found;
}

bool Lanes::known(std::size_t lane, std::size_t step) const {
  return !missing(lane, step) && !idle(lane, step);
}

void Lanes::Sample::halve() {
  for (std::size_t k = 0; 2 * k < runs.size(); ++k) runs[k] = runs[2 * k];
  runs.resize((runs.size() + 1) / 2);
  stride *= 2;
}

Lanes::Sample Lanes::find_runs(std::size_t first, std::size_t last) {
  const std::size_t most = std::max<std::size_t>(400'000 * (last - first) / lanes_.size(), 2);
  const bool ordered = grid_.axes()[0].ordered == true;
  // Where a lane's present run began, and whether any of it is to be filled.
  std::vector<std::pair<std::size_t, bool>> open(lanes_.size(), {0, false});
  std::size_t seen = 0;
  Sample sample;
  const auto close = [&](std::size_t l, std::size_t end) {
    const Run run{l, open[l].first, end - open[l].first};
    lanes_[l].longest = std::max(lanes_[l].longest, run.length);
    if ((seen++ & (sample.stride - 1)) == 0) sample.runs.push_back(run);
    if (sample.runs.size() == most) sample.halve();
  };
  grid_.values().visit([&](auto values) {
    for (std::size_t t = 0; t < steps(); ++t) {
      for (std::size_t l = first; l < last; ++l) {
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
  for (std::size_t l = first; l < last; ++l) {
    if (open[l].second) close(l, steps());
  }
  return sample;
}

void Lanes::sample_bits() {
  constexpr std::size_t kSample = 8192;
  const std::size_t rows = std::min(steps(), kSample);
  const std::vector<std::uint64_t> zeros((rows + 63) / 64, 0);
  bits_.assign(lanes_.size(), {zeros, zeros});
  grid_.values().visit([&](auto values) {
    run_blocks(lanes_.size(), kBlockCells / rows + 16, [&](std::size_t first, std::size_t end) {
      for (std::size_t k = 0; k < rows; ++k) {
        const std::size_t step = k * steps() / rows;
        for (std::size_t l = first; l < end; ++l) {
          const bool gap = std::isnan(values[offset(l, step)]);
          const bool used = !idle(l, step);
          bits_[l].missing[k / 64] |= std::uint64_t{gap} << k % 64;
          bits_[l].in_use[k / 64] |= std::uint64_t{used} << k % 64;
          bits_[l].steps += used ? 1 : 0;
          bits_[l].gaps += used && gap ? 1 : 0;
        }
      }
    });
  });
}

double Lanes::together(std::size_t lane, std::size_t other) {
  std::vector<float>& row = together_[lane];
  row.resize(lanes_.size(), -1);
  if (row[other] >= 0) return row[other];
  if (bits_.empty()) sample_bits();
  std::array<int, 2> counts{};
  widely([&counts, &first = bits_[lane].missing, &in_use = bits_[lane].in_use,
          &second = bits_[other].missing] {
    std::array<int, 2> sums{};
    for (std::size_t k = 0; k < second.size(); ++k) {
      sums[0] += std::popcount(in_use[k] & second[k]);
      sums[1] += std::popcount(in_use[k] & first[k] & second[k]);
    }
    counts = sums;
  });
  const auto [others, both] = counts;
  const int all = bits_[lane].steps;
  const int own = bits_[lane].gaps;
  const double share = others / std::max<double>(all, 1);
  const double excess = both - own * share;
  const bool clear = excess > 1 + 3.5 * std::sqrt(own * share * (1 - share));
  return row[other] = clear ? static_cast<float>(excess / (own * (1 - share))) : 0;
}

}  // namespace tenfill
