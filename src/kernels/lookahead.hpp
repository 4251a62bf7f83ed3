#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

namespace tenfill {

/// Memory that will soon be needed. A kernel that is busy with arithmetic prefetches it bit by bit,
/// so that the memory bus does not stand idle meanwhile.
class Lookahead {
 public:
  /// Adds `runs` runs of `bytes` each, `stride` bytes apart. Past a few calls, nothing is added.
  void add(const void* first, std::size_t runs, std::size_t bytes, std::size_t stride) {
    if (count_ == areas_.size() || bytes == 0) return;
    areas_[count_++] = {static_cast<const char*>(first), runs, bytes, stride};
  }

  /// The next bytes, at most `most`; none once all are taken.
  std::span<const char> take(std::size_t most) {
    if (area_ == count_) return {};
    const Area& area = areas_[area_];
    const std::span<const char> piece(area.first + run_ * area.stride + taken_,
                                      std::min(most, area.bytes - taken_));
    taken_ += piece.size();
    if (taken_ == area.bytes) {
      taken_ = 0;
      run_ = (run_ + 1) % area.runs;
      area_ += run_ == 0 ? 1 : 0;
    }
    return piece;
  }

 private:
  struct Area {
    const char* first;
    std::size_t runs;
    std::size_t bytes;
    std::size_t stride;
  };

  std::array<Area, 4> areas_{};
  std::size_t count_ = 0;
  std::size_t area_ = 0;
  std::size_t run_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace tenfill
