#include "run/land.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "run/axes.hpp"

namespace tenfill {
namespace {

/// The two axes of a map, with any further axes stacking such maps.
struct MapAxes {
  std::size_t down;
  std::size_t across;
};

/// Whether marks lie next to each other along an axis far more often than by chance.
bool clustered_along(const CellMask& marked, std::size_t axis) {
  const auto [outer, length, inner] = AroundAxis(marked.shape, axis);
  double marks = 0;
  double pairs = 0;
  for (std::size_t at = 0; at < marked.marks.size(); ++at) {
    if (marked.marks[at] == 0) continue;
    marks += 1;
    if (at / inner % length + 1 < length) pairs += marked.marks[at + inner];
  }
  const double by_chance = marks * marks / static_cast<double>(marked.marks.size());
  const double excess = pairs - by_chance;
  return pairs >= 2 && excess > 0.4 * (marks - by_chance) && excess > 4 * std::sqrt(by_chance);
}

/// Whether the gaps of the places that are not `empty` are scattered over the map, unlike clouds.
bool scattered_over(const CellMask& observed, const CellMask& empty, std::size_t time,
                    std::size_t axis) {
  const AroundAxis steps(observed.shape, time);
  const AroundAxis along(observed.shape, axis);
  const auto is_empty = [&](std::size_t at) {
    return empty.marks[at / (steps.length * steps.inner) * steps.inner + at % steps.inner] != 0;
  };
  double pairs = 0;
  double known = 0;
  double edges = 0;
  for (std::size_t at = 0; at < observed.marks.size(); ++at) {
    const std::size_t next = at + along.inner;
    if (at / along.inner % along.length + 1 == along.length || is_empty(at) || is_empty(next))
      continue;
    pairs += 1;
    known += observed.marks[at];
    edges += observed.marks[at] ^ observed.marks[next];
  }
  return edges * pairs >= 0.7 * 2 * known * (pairs - known);
}

/// The axes of the map, where the empty fibres along `time` look like regions of one.
std::optional<MapAxes> guess_map(const Observations& grid, const CellMask& observed, CellMask empty,
                                 std::size_t time) {
  // A wholly empty slice is a lost time step or sensor, and would pass for a region.
  const CellMask all_empty = empty;
  for (std::size_t n = 0; n < grid.order(); ++n) {
    const auto counts = marks_by_index(all_empty, n);
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] * counts.size() == empty.marks.size()) set_slice(empty, n, i, 0);
    }
  }
  std::vector<std::size_t> clustered;
  for (std::size_t n = 0; n < grid.order(); ++n) {
    if (empty.shape[n] > 1 && clustered_along(empty, n)) clustered.push_back(n);
  }
  if (clustered.size() < 2) return {};
  const MapAxes map{clustered[clustered.size() - 2], clustered.back()};
  // An outage of some sensors on some days is a region too, but not of two axes that are alike.
  const bool down = likeness_along(grid, map.down).smooth;
  const bool across = likeness_along(grid, map.across).smooth;
  if (down && across) return map;
  // With neither smooth, it takes time in its usual place and no like regions among the other gaps.
  if (down || across || time != 0 || !scattered_over(observed, all_empty, time, map.down))
    return {};
  return map;
}

/// The chance that the gaps of the other places, if scattered, leave a place empty at every time.
double chance_of_empty(const CellMask& observed, std::size_t time, std::size_t other_places) {
  const auto counts = marks_by_index(observed, time);
  // The places that chance did empty are not among the others, hence the fixed point.
  double chance = 0;
  for (int round = 0; round < 30; ++round) {
    const double places = static_cast<double>(other_places) / (1 - chance);
    chance = 1;
    for (const std::size_t count : counts) chance *= 1 - static_cast<double>(count) / places;
  }
  return chance;
}

/// The marks that lie in a wholly marked square of this side.
CellMask in_squares(const CellMask& marked, MapAxes map, std::size_t side) {
  const Shape steps = strides(marked.shape);
  CellMask kept{marked.shape, std::vector<std::uint8_t>(marked.marks.size(), 0)};
  std::vector<std::size_t> square;
  for (std::size_t k = 0; k < side * side; ++k) {
    square.push_back(k / side * steps[map.down] + k % side * steps[map.across]);
  }
  for (std::size_t at = 0; at < marked.marks.size(); ++at) {
    const auto fits = [&](std::size_t n) {
      return at / steps[n] % marked.shape[n] + side <= marked.shape[n];
    };
    if (marked.marks[at] == 0 || !fits(map.down) || !fits(map.across)) continue;
    if (std::ranges::all_of(square, [&](std::size_t k) { return marked.marks[at + k] != 0; })) {
      for (const std::size_t k : square) kept.marks[at + k] = 1;
    }
  }
  return kept;
}

/// Spreads `regions` over the marks that touch them.
void spread_over(CellMask& regions, const CellMask& marked, MapAxes map) {
  const Shape steps = strides(marked.shape);
  std::vector<std::size_t> open;
  const auto reach = [&](std::size_t at) {
    if (marked.marks[at] != 0 && std::exchange(regions.marks[at], 1) == 0) open.push_back(at);
  };
  for (std::size_t at = 0; at < regions.marks.size(); ++at) {
    if (regions.marks[at] != 0) open.push_back(at);
  }
  while (!open.empty()) {
    const std::size_t at = open.back();
    open.pop_back();
    for (const std::size_t n : {map.down, map.across}) {
      const std::size_t index = at / steps[n] % marked.shape[n];
      if (index > 0) reach(at - steps[n]);
      if (index + 1 < marked.shape[n]) reach(at + steps[n]);
    }
  }
}

/// The empty places, without the small specks where chance accounts for those.
Land beyond_chance(CellMask empty, const CellMask& observed, std::size_t time, MapAxes map) {
  const std::size_t others = empty.marks.size() - empty.count();
  const double chance = chance_of_empty(observed, time, others);
  const double expected = chance / (1 - chance) * static_cast<double>(others);
  if (expected < 1 || !scattered_over(observed, empty, time, map.down))
    return {time, std::move(empty)};
  const double cells_too_many_for_chance =
      std::log(0.01 / static_cast<double>(empty.marks.size())) / std::log(chance);
  const double side = std::clamp(std::ceil(std::sqrt(cells_too_many_for_chance)), 2.0, 64.0);
  CellMask regions = in_squares(empty, map, static_cast<std::size_t>(side));
  // Beyond this, the places that chance empties join up across the map.
  if (chance < 0.25) spread_over(regions, empty, map);
  const auto specks = static_cast<double>(empty.count() - regions.count());
  return {time, specks > 4 * expected ? std::move(empty) : std::move(regions)};
}

/// In a single map a lost pixel lacks all its variables, as an island does; but islands are few.
CellMask without_many_specks(CellMask empty, MapAxes map) {
  constexpr std::size_t kPlacesForAnIsland = 50;
  CellMask regions = in_squares(empty, map, 2);
  spread_over(regions, empty, map);
  const std::size_t specks = empty.count() - regions.count();
  return kPlacesForAnIsland * specks > empty.marks.size() - empty.count() ? regions : empty;
}

MapAxes longest_two(const Shape& shape) {
  std::vector<std::size_t> order(shape.size());
  for (std::size_t n = 0; n < order.size(); ++n) order[n] = n;
  std::ranges::stable_sort(order,
                           [&](std::size_t a, std::size_t b) { return shape[a] > shape[b]; });
  return {order[0], order[1]};
}

}  // namespace

std::optional<Land> find_land(const Observations& grid, const CellMask& observed) {
  if (const auto time = time_axis(grid.axes())) {
    // With a day and a time of day, a fibre along one of them is only some of the time.
    if (std::ranges::count(grid.axes(), true, &Axis::time) > 1) return {};
    CellMask empty = unmarked_fibres(observed, *time);
    const MapAxes map = longest_two(empty.shape);
    return beyond_chance(std::move(empty), observed, *time, map);
  }
  const std::size_t gaps = grid.values().size() - grid.count();
  for (std::size_t n = 0; n < grid.order(); ++n) {
    // In a single map, several variables tell land from other gaps as several times would.
    const std::size_t most_colours = n == grid.schema().axis ? 1 : n + 1 == grid.order() ? 4 : 3;
    if (grid.shape()[n] <= most_colours) continue;
    CellMask empty = unmarked_fibres(observed, n);
    const std::size_t cells = empty.count() * grid.shape()[n];
    // Where these are the only gaps, they are what the user came to fill.
    if (cells == 0 || cells == gaps) continue;
    const auto map = guess_map(grid, observed, empty, n);
    if (!map) continue;
    if (n == grid.schema().axis) empty = without_many_specks(std::move(empty), *map);
    return beyond_chance(std::move(empty), observed, n, *map);
  }
  return {};
}

}  // namespace tenfill
