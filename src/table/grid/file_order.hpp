#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tenfill::table {

/// The way in which a file runs through a grid of times by entities: station by station or time by
/// time, and forwards or backwards. A slot is time * width + entity.
class FileOrder {
 public:
  /// From each row's slot, or kNoRow. Every entity has a row.
  FileOrder(std::span<const std::size_t> slots, std::size_t width);

  [[nodiscard]] bool backwards() const { return backwards_; }
  /// The slot that the file would meet at this position of a grid of so many steps, and the
  /// reverse.
  [[nodiscard]] std::size_t slot_at(std::size_t position, std::size_t steps) const;
  [[nodiscard]] std::size_t position_of(std::size_t slot, std::size_t steps) const;

 private:
  /// The entities as the file meets them, and each one's place among those.
  std::vector<std::size_t> entities_;
  std::vector<std::size_t> places_;
  bool by_entity_ = false;
  bool backwards_ = false;
};

}  // namespace tenfill::table
