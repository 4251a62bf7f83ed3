#include "select/folds/tile_gaps.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "problem/profile.hpp"
#include "select/folds/gap_shape.hpp"
#include "select/folds/holdout.hpp"

namespace tenfill {
namespace {

class TileGaps final : public GapMaker {
 public:
  TileGaps(const Observations& data, std::span<const std::uint8_t> unwanted)
      : data_(data), unwanted_(unwanted), used_(data.values().size(), false) {
    if (data_.storage() == Storage::list) return;
    gaps_ = wanted_gaps(data_, unwanted);
    set_aside_empty_slices();
    // A few holes among scattered cells are most of the error, and must not go unjudged.
    constexpr double kMostScattered = 0.85;
    scattered_ = std::min(unmark_scattered(gaps_, unwanted), kMostScattered);
    GapExtent extent = gap_extent(gaps_, unwanted);
    extent_ = std::move(extent.tile);
    reach_ = std::move(extent.reach);
    for (std::size_t n = 0; n < extent_.size(); ++n) {
      // Whole cycles cut no lost day in two.
      const auto& periods = data_.axes()[n].periods;
      if (!periods.empty() && extent_[n] < data_.shape()[n] && extent_[n] > periods[0])
        extent_[n] -= extent_[n] % periods[0];
    }
    // A variable's gaps are no model for another's, and its channels go together.
    if (data_.schema().axis) extent_.back() = data_.shape().back();
    if (cell_count(extent_) > 1) tiles_ = tiles_with_gaps(gaps_, extent_);
  }

  [[nodiscard]] bool shaped() const override { return !tiles_.empty(); }

  [[nodiscard]] std::size_t usual_count() const override { return held_out_count(data_.count()); }

  [[nodiscard]] std::vector<MadeGap> next_fold(std::size_t count, Random& random) override {
    if (used_count_ + count > data_.count() * 9 / 10) {
      used_.assign(used_.size(), false);
      used_count_ = 0;
    }
    std::vector<MadeGap> fold;
    if (!with_empty_slices_.empty()) {
      const std::size_t axis = with_empty_slices_[folds_++ % with_empty_slices_.size()];
      if (MadeGap gap = take_slice(axis, random); !gap.scored.empty())
        fold.push_back(std::move(gap));
    }
    for (std::size_t held = 0, misses = 0; held < count;) {
      const bool tile =
          shaped() && static_cast<double>(held) < (1 - scattered_) * static_cast<double>(count);
      std::vector<std::size_t> places = tile ? moved_tile(random) : one_cell(random);
      const std::size_t all = places.size();
      std::erase_if(places, [&](std::size_t at) { return used_[at]; });
      const bool too_many = held + places.size() > std::max(2 * count, data_.count() / 4);
      if (places.empty() || 4 * places.size() < 3 * all || too_many) {
        if (++misses < (shaped() ? 300 : 300 + 100 * used_.size() / data_.count())) continue;
        if (2 * held >= count || !shaped()) break;
        // No copy of a real gap finds room, so the rest is scattered.
        tiles_.clear();
        misses = 0;
        continue;
      }
      misses = 0;
      for (MadeGap& gap : independent_parts(places)) {
        if (held >= count) break;
        for (const std::size_t at : gap.scored) used_[at] = true;
        used_count_ += gap.scored.size();
        held += gap.scored.size();
        fold.push_back(std::move(gap));
      }
    }
    return fold;
  }

 private:
  [[nodiscard]] bool can_judge(std::size_t at) const {
    return !std::isnan(data_.values()[at]) && (unwanted_.empty() || unwanted_[at] == 0);
  }

  /// A few empty slices among other gaps, such as a sensor without readings, would seldom be drawn
  /// as tiles, and are harder to fill than the rest.
  void set_aside_empty_slices() {
    const CellMask known = observed_mask(data_);
    for (std::size_t n = 0; n < data_.order(); ++n) {
      if (n == time_axis_of(data_.axes()) || n == data_.schema().axis || data_.shape()[n] < 4)
        continue;
      const auto readings = marks_by_index(known, n);
      const auto gaps = marks_by_index(gaps_, n);
      std::vector<std::size_t> empty;
      std::size_t cells = 0;
      for (std::size_t i = 0; i < gaps.size(); ++i) {
        if (readings[i] > 0 || 2 * gaps[i] * gaps.size() < gaps_.marks.size()) continue;
        empty.push_back(i);
        cells += gaps[i];
      }
      if (empty.empty() || 10 * cells > 9 * gaps_.count()) continue;
      for (const std::size_t i : empty) set_slice(gaps_, n, i, 0);
      with_empty_slices_.push_back(n);
    }
  }

  [[nodiscard]] MadeGap take_slice(std::size_t axis, Random& random) {
    const AroundAxis around(data_.shape(), axis);
    MadeGap gap;
    for (int attempt = 0; attempt < 20 && gap.scored.empty(); ++attempt) {
      const std::size_t index = random.below(around.length);
      for (std::size_t k = 0; k < around.outer * around.inner; ++k) {
        const std::size_t at =
            (k / around.inner * around.length + index) * around.inner + k % around.inner;
        // Cells that an earlier fold took must go too, or the slice would not be empty.
        if (can_judge(at)) gap.scored.push_back(at);
      }
    }
    for (const std::size_t at : gap.scored) used_[at] = true;
    return gap;
  }

  /// With the other channels of its variable.
  [[nodiscard]] std::vector<std::size_t> one_cell(Random& random) const {
    std::size_t at = random.below(used_.size());
    const auto& channels = data_.schema().variables;
    const auto part = [&](std::size_t place) {
      return data_.storage() == Storage::dense && data_.schema().axis
                 ? channels[place % channels.size()].part
                 : 0;
    };
    if (!can_judge(at) || part(at) > 0) return {};
    std::vector<std::size_t> places{at};
    while (part(++at) > 0) places.push_back(at);
    return places;
  }

  [[nodiscard]] std::vector<std::size_t> moved_tile(Random& random) const {
    const Shape& shape = data_.shape();
    const Shape steps = strides(shape);
    const std::size_t tile = tiles_[random.below(tiles_.size())];
    // Each cell of the tile, and where it lands when the tile is moved round the grid.
    std::vector<std::pair<std::size_t, std::size_t>> moves{{0, 0}};
    for (std::size_t n = 0; n < shape.size(); ++n) {
      const std::size_t first = tile / steps[n] % shape[n];
      // Gaps keep their time of day: outages that start together are harder than any others.
      const auto& periods = data_.axes()[n].periods;
      const std::size_t cycle =
          periods.empty() || extent_[n] == 1 || periods[0] > shape[n] ? 1 : periods[0];
      const std::size_t target = random.below(shape[n] / cycle) * cycle + first % cycle;
      const std::size_t shift = extent_[n] == shape[n] ? 0 : target + shape[n] - first;
      decltype(moves) longer;
      for (const auto& [from, to] : moves) {
        for (std::size_t i = first; i < std::min(first + extent_[n], shape[n]); ++i) {
          longer.emplace_back(from + i * steps[n], to + (i + shift) % shape[n] * steps[n]);
        }
      }
      moves = std::move(longer);
    }
    std::vector<std::size_t> places;
    for (const auto& [from, to] : moves) {
      if (gaps_.marks[from] != 0 && can_judge(to)) places.push_back(to);
    }
    return places;
  }

  /// A tile of a map has many clouds, each of which tells something of its own.
  [[nodiscard]] std::vector<MadeGap> independent_parts(std::vector<std::size_t>& places) const {
    const Shape& shape = data_.shape();
    Shape cut;
    for (std::size_t n = 0; n < reach_.size(); ++n) {
      if (reach_[n] > 1 && 2 * reach_[n] <= extent_[n]) cut.push_back(n);
    }
    // Along one axis alone, that would cut runs in two.
    if (cut.size() < 2) cut.clear();
    for (std::size_t n = 0; n < reach_.size(); ++n) {
      if (reach_[n] == 1 && extent_[n] > 1 && n != data_.schema().axis) cut.push_back(n);
    }
    if (cut.empty()) return {{std::move(places)}};
    const Shape steps = strides(shape);
    std::map<std::size_t, MadeGap> by_corner;
    for (const std::size_t at : places) {
      std::size_t corner = 0;
      for (const std::size_t n : cut) corner += at / steps[n] % shape[n] / reach_[n] * steps[n];
      by_corner[corner].scored.push_back(at);
    }
    std::vector<MadeGap> parts;
    for (auto& [corner, gap] : by_corner) parts.push_back(std::move(gap));
    return parts;
  }

  Observations data_;
  std::span<const std::uint8_t> unwanted_;
  CellMask gaps_;
  /// The extent of a tile, and the first cell of each that has a gap.
  Shape extent_;
  std::vector<std::size_t> tiles_;
  Shape reach_;
  std::vector<std::size_t> with_empty_slices_;
  std::size_t folds_ = 0;
  /// The share of a fold that no tile holds.
  double scattered_ = 0;
  std::vector<bool> used_;
  std::size_t used_count_ = 0;
};

}  // namespace

std::unique_ptr<GapMaker> tile_gaps(const Observations& data,
                                    std::span<const std::uint8_t> unwanted) {
  return std::make_unique<TileGaps>(data, unwanted);
}

}  // namespace tenfill
