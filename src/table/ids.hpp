#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/memory.hpp"
#include "table/time/time_grid.hpp"
#include "table/words.hpp"
#include "tenfill/observations.hpp"

namespace tenfill::table {

/// Numbers distinct texts in the order in which they are met.
class IdTable {
 public:
  /// The number of `text`, which is size() - 1 if it is new.
  Index add(std::string_view text) {
    const std::size_t small = small_number(text);
    return small < by_number_.size() && by_number_[small] != kUnseen ? by_number_[small]
                                                                     : add_by_hash(text, small);
  }
  /// kUnseen for a text that was never added.
  [[nodiscard]] Index find(std::string_view text) const { return slots_[slot_of(text)].index; }
  /// Starts to fetch what add will need, since a large table does not fit the cache.
  void prefetch(std::string_view text) const;
  [[nodiscard]] std::size_t size() const { return texts_.size(); }
  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

 private:
  /// A short text itself, so that finding it touches no other memory, or a long one's hash.
  struct Slot {
    std::uint64_t low = 0;
    std::uint32_t high = 0;
    Index index = kUnseen;
  };
  [[nodiscard]] static Slot key_of(std::string_view text);
  [[nodiscard]] std::size_t home_of(Slot key) const;

  /// The value of up to eight digits without a leading zero; SIZE_MAX for other text.
  static std::size_t small_number(std::string_view text) {
    if (text.empty() || text.size() > 8 || (text[0] == '0' && text.size() > 1)) return SIZE_MAX;
    std::size_t number = 0;
    for (const char digit : text) {
      if (!is_digit(digit)) return SIZE_MAX;
      number = 10 * number + (digit - '0');
    }
    return number;
  }
  Index add_by_hash(std::string_view text, std::size_t small);
  [[nodiscard]] std::size_t slot_of(std::string_view text) const;

  std::vector<std::string> texts_;
  /// Open addressing; the size is a power of two.
  Buffer<Slot> slots_ = Buffer<Slot>(16);
  /// A shortcut for ids that are small numbers, as most are. It grows with the count of ids, not
  /// with their size.
  std::vector<Index> by_number_;
};

/// One spelling for each id: composed accents, and 12 for 12.0 or 1.2e+01.
[[nodiscard]] std::string canonical_id(std::string_view text);

/// The columns of a wide table. Names that are all dates, in order, make it a time axis.
[[nodiscard]] Axis column_axis(std::vector<std::string> names);

/// An axis, and where each of the things that it was made from went.
struct MadeAxis {
  Axis axis;
  std::vector<Index> places{};
};

/// Ids in numerical order if all are numbers, and otherwise as they came. Repeats are merged.
[[nodiscard]] MadeAxis axis_of_ids(std::span<const std::string> ids);

/// For ids that count from 1: every number up to the largest, unless nearly all would be unused.
[[nodiscard]] MadeAxis axis_of_positions(std::span<const std::string> ids,
                                         std::size_t declared = 0);

/// Times in order. Repeats are merged. With a `bin`, they are the starts of bins.
[[nodiscard]] MadeAxis axis_of_times(std::span<const Moment> times, const std::string& bin,
                                     Holes holes);

}  // namespace tenfill::table
