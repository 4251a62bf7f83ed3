#include "table/grid/file_order.hpp"

#include <utility>

#include "table/plan.hpp"

namespace tenfill::table {

FileOrder::FileOrder(std::span<const std::size_t> slots, std::size_t width) : places_(width) {
  std::vector<std::size_t> latest(width, kNoRow);
  std::size_t rows = 0;
  std::size_t switches = 0;
  std::size_t falls = 0;
  std::size_t entity = 0;
  for (const std::size_t slot : slots) {
    if (slot == kNoRow) continue;
    switches += rows++ > 0 && slot % width != entity ? 1 : 0;
    entity = slot % width;
    const std::size_t before = std::exchange(latest[entity], slot);
    if (before == kNoRow) {
      places_[entity] = entities_.size();
      entities_.push_back(entity);
    } else if (slot <= before) {
      ++falls;
    }
  }
  by_entity_ = 2 * switches < rows;
  backwards_ = 4 * falls > 3 * (rows - width);
}

std::size_t FileOrder::slot_at(std::size_t position, std::size_t steps) const {
  const std::size_t width = entities_.size();
  const std::size_t step = by_entity_ ? position % steps : position / width;
  return (backwards_ ? steps - 1 - step : step) * width +
         entities_[by_entity_ ? position / steps : position % width];
}

std::size_t FileOrder::position_of(std::size_t slot, std::size_t steps) const {
  const std::size_t width = entities_.size();
  const std::size_t step = backwards_ ? steps - 1 - slot / width : slot / width;
  const std::size_t place = places_[slot % width];
  return by_entity_ ? place * steps + step : step * width + place;
}

}  // namespace tenfill::table
