#include "table/grid/placing.hpp"

#include <algorithm>
#include <map>

#include "table/grid/file_order.hpp"
#include "table/time/time_grid.hpp"

namespace tenfill::table {
namespace {

/// A grid of times by entities, and the rows that lie in it.
struct Places {
  [[nodiscard]] bool is_free_for(std::size_t slot, std::size_t row) const {
    return !taken[slot] && (steps[row] == kNoRow || steps[row] == slot / width) &&
           (entities[row] == kNoRow || entities[row] == slot % width);
  }
  void put(std::size_t row, std::size_t slot) {
    slots[row] = slot;
    taken[slot] = true;
  }

  std::size_t width;
  std::vector<bool> taken;
  /// For each row; kNoRow where it is not known.
  std::vector<std::size_t> steps;
  std::vector<std::size_t> entities;
  std::vector<std::size_t> slots;
};

/// Places the rows [first, end) among the file's positions [from, to), where taking the earliest
/// free slots and taking the latest agree.
void place_run(Places& places, const FileOrder& order, std::size_t first, std::size_t end,
               std::size_t from, std::size_t to) {
  constexpr std::size_t kWidestHole = 4096;
  if (to < from || to - from > end - first + kWidestHole) return;
  const std::size_t steps = places.taken.size() / places.width;
  std::vector<std::size_t> earliest;
  for (std::size_t at = from; at < to && first + earliest.size() < end; ++at) {
    if (places.is_free_for(order.slot_at(at, steps), first + earliest.size()))
      earliest.push_back(at);
  }
  if (first + earliest.size() < end) return;
  for (std::size_t at = to, row = end; row > first && at-- > from;) {
    const std::size_t slot = order.slot_at(at, steps);
    if (places.is_free_for(slot, row - 1) && at == earliest[--row - first]) places.put(row, slot);
  }
}

/// In a file that keeps an order, a row lies between its neighbours. Returns whether it keeps one.
bool place_by_order(Places& places) {
  const FileOrder order(places.slots, places.width);
  const std::size_t steps = places.taken.size() / places.width;
  std::vector<std::size_t> rows;
  std::vector<std::size_t> positions;
  std::size_t falls = 0;
  for (std::size_t row = 0; row < places.slots.size(); ++row) {
    if (places.slots[row] == kNoRow) continue;
    const std::size_t position = order.position_of(places.slots[row], steps);
    falls += !rows.empty() && position < positions.back() ? 1 : 0;
    rows.push_back(row);
    positions.push_back(position);
  }
  if (20 * falls > rows.size()) return false;
  rows.push_back(places.slots.size());
  positions.push_back(places.taken.size());
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const std::size_t first = k == 0 ? 0 : rows[k - 1] + 1;
    if (first < rows[k])
      place_run(places, order, first, rows[k], k == 0 ? 0 : positions[k - 1] + 1, positions[k]);
  }
  return true;
}

/// In any order, the one row of a time without an entity is that of the one entity without a row.
void place_by_elimination(Places& places) {
  std::map<std::size_t, std::vector<std::size_t>> waiting;
  for (std::size_t row = 0; row < places.slots.size(); ++row) {
    if (places.slots[row] == kNoRow && places.steps[row] != kNoRow)
      waiting[places.steps[row]].push_back(row);
  }
  for (const auto& [step, rows] : waiting) {
    const auto first = places.taken.begin() + static_cast<std::ptrdiff_t>(step * places.width);
    const auto end = first + static_cast<std::ptrdiff_t>(places.width);
    if (rows.size() == 1 && std::count(first, end, false) == 1)
      places.put(rows[0], std::find(first, end, false) - places.taken.begin());
  }
}

}  // namespace

bool place_rows(RowKeys& keys, const std::vector<bool>& timeless,
                const std::vector<bool>& nameless) {
  std::vector<Moment>& times = keys.times->times;
  const std::size_t rows = times.size();
  std::vector<Moment> known;
  for (std::size_t row = 0; row < rows; ++row) {
    if (!timeless[row]) known.push_back(times[row]);
  }
  const DistinctTimes distinct(known);
  const TimeGrid grid = lay_out_times(distinct.moments, Holes::bounded, keys.times->calendar());
  if (!keys.stack && (grid.step.empty() || 50 * (known.size() - distinct.moments.size()) > rows))
    return false;
  const std::size_t width = keys.stack ? keys.stack->entities.size() : 1;
  const std::vector<std::size_t> unknown(rows, kNoRow);
  Places places{width, std::vector<bool>(grid.moments.size() * width), unknown, unknown, unknown};
  std::vector<std::size_t> examples(width, kNoRow);
  keys.inferred.resize(rows);
  for (std::size_t row = 0, k = 0; row < rows; ++row) {
    if (!timeless[row]) places.steps[row] = grid.places[distinct.steps[k++]];
    if (!nameless[row]) places.entities[row] = keys.stack ? keys.stack->entities.codes[row] : 0;
    keys.inferred[row] = timeless[row] || nameless[row];
    if (keys.inferred[row]) continue;
    places.put(row, places.steps[row] * width + places.entities[row]);
    examples[places.entities[row]] = std::min(examples[places.entities[row]], row);
  }
  if (std::ranges::count(examples, kNoRow) > 0) return false;
  const bool orderly = place_by_order(places);
  place_by_elimination(places);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t slot = places.slots[row];
    if (slot == kNoRow) keys.unplaced.push_back(row);
    if (timeless[row]) times[row] = slot == kNoRow ? known[0] : grid.moments[slot / width];
    if (nameless[row] && slot != kNoRow)
      keys.stack->entities.codes[row] = static_cast<Index>(slot % width);
  }
  if (keys.stack) keys.stack->entities.examples = std::move(examples);
  // Records need no place, and a series in order needs no times.
  if (keys.stack && keys.stack->steps < kFewestCubeSteps) keys.unplaced.clear();
  return keys.unplaced.size() <= (keys.stack || !orderly ? rows / 25 : 0);
}

}  // namespace tenfill::table
