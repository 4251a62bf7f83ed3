#include "run/compare/hiding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "run/axes.hpp"

namespace tenfill {
namespace {

std::size_t latest_axis(const Observations& data) {
  const std::size_t axis = run_axis(data.axes());
  const bool known = data.axes()[axis].time || data.axes()[axis].ordered == true;
  return known || data.storage() == Storage::dense ? axis : data.order() - 1;
}

std::vector<std::size_t> block_axes(const Observations& data) {
  std::vector<std::size_t> spatial;
  std::vector<std::size_t> times;
  for (std::size_t n = 0; n < data.order(); ++n) {
    const Axis& axis = data.axes()[n];
    if (axis.time || axis.ordered == true) (axis.time ? times : spatial).push_back(n);
  }
  if (spatial.size() >= 2) return spatial;
  if (!times.empty() || !spatial.empty()) return {times.empty() ? spatial[0] : times[0]};
  return {static_cast<std::size_t>(std::ranges::max_element(data.shape()) - data.shape().begin())};
}

/// The lengths of the boxes that are hidden whole.
Shape hidden_box(const Observations& data, const Hiding& hiding) {
  Shape box(data.order(), 1);
  if (hiding.pattern == Hiding::Pattern::fibres) {
    const std::size_t axis = hiding.axis.value_or(data.order() - 1);
    box[axis] = data.shape()[axis];
  } else if (hiding.pattern == Hiding::Pattern::blocks) {
    for (const std::size_t n : hiding.axis ? std::vector{*hiding.axis} : block_axes(data)) {
      box[n] = std::clamp<std::size_t>(data.shape()[n] / 10, 2, 24);
    }
  }
  return box;
}

/// A number for each cell, the same for cells that go together. The lowest are hidden.
std::vector<std::uint64_t> draw_lots(const Observations& data, const Cells& cells,
                                     const Hiding& hiding, std::uint64_t seed) {
  std::vector<std::uint64_t> lots(cells.size(), 0);
  if (hiding.pattern == Hiding::Pattern::latest) {
    std::ranges::transform(cells.axis(hiding.axis.value_or(latest_axis(data))), lots.begin(),
                           [](Index step) { return kUnseen - step; });
    return lots;
  }
  const Shape box = hidden_box(data, hiding);
  for (std::size_t n = 0; n < data.order(); ++n) {
    const auto column = cells.axis(n);
    for (std::size_t k = 0; k < lots.size(); ++k) {
      lots[k] = lots[k] * (data.shape()[n] | 1) + column[k] / box[n];
    }
  }
  // A stream of its own, so that a method with the same seed holds out other cells.
  constexpr std::uint64_t kStream = 0xC0;
  for (std::uint64_t& lot : lots) lot = Random(seed, kStream, lot)();
  return lots;
}

/// The lot below which the share that is nearest to `fraction` lies, with cells on both sides.
std::optional<std::uint64_t> cut_of(std::vector<std::uint64_t> lots, double fraction) {
  const double wanted = fraction * static_cast<double>(lots.size());
  const auto middle = lots.begin() + static_cast<std::ptrdiff_t>(wanted);
  std::nth_element(lots.begin(), middle, lots.end());
  const std::uint64_t lot = *middle;
  const auto below = std::ranges::count_if(lots, [lot](auto each) { return each < lot; });
  const auto through = below + std::ranges::count(lots, lot);
  if (through == std::ssize(lots)) return below == 0 ? std::nullopt : std::optional(lot);
  return below == 0 || static_cast<double>(below + through) < 2 * wanted ? lot + 1 : lot;
}

/// Labels, ids and drivers have no error in numbers.
bool is_scored(const Observations& data, std::size_t at) {
  const auto& variables = data.schema().variables;
  if (variables.empty() || data.storage() == Storage::list) return true;
  const Variable& variable = variables[at % variables.size()];
  return !variable.driver && variable.levels.empty() && variable.kind != Kind::id &&
         variable.kind != Kind::text;
}

}  // namespace

const std::vector<std::string>& hiding_patterns() {
  static const std::vector<std::string> names{"random", "fibres", "blocks", "latest"};
  return names;
}

Split hide_cells(const Observations& data, const Hiding& hiding, std::uint64_t seed) {
  if (!(hiding.fraction > 0 && hiding.fraction < 1)) {
    throw InputError(
        fmt::format("the share to hide is {}; it must be between 0 and 1", hiding.fraction));
  }
  if (hiding.axis >= data.order())
    throw InputError(fmt::format("there is no axis {}", *hiding.axis));
  if (data.count() == 0) throw InputError("nothing is observed: every cell is missing");
  const auto lots = draw_lots(data, data.to(Storage::list).cells(), hiding, seed);
  const auto cut = cut_of(lots, hiding.fraction);
  if (!cut) {
    throw InputError(fmt::format("the pattern {} would hide all of this data or none",
                                 hiding_patterns()[static_cast<std::size_t>(hiding.pattern)]));
  }
  std::vector<std::size_t> places;
  for (std::size_t at = 0, k = 0; k < lots.size(); ++at) {
    if (!std::isnan(data.values()[at]) && lots[k++] < *cut && is_scored(data, at))
      places.push_back(at);
  }
  return split_at(data, places);
}

}  // namespace tenfill
