#pragma once

#include <functional>

#include "tenfill/model.hpp"

// Running totals along the first axis of a grid, and their new starts.
namespace tenfill {

/// Two readings of one series that follow each other, perhaps across a gap.
struct Move {
  std::size_t from_step = 0;
  std::size_t to_step = 0;
  double from = 0;
  double to = 0;
};

/// The calendar by which a series starts again, if that explains each of its falls.
[[nodiscard]] std::optional<Restart> find_restart(const Axis& time, std::span<const Move> moves);

/// For each step, whether a total starts again there.
[[nodiscard]] std::vector<bool> restart_steps(const Axis& time, const Restart& restart);

[[nodiscard]] Values stored_restart(const Restart& restart);
/// Never, where there is no such array. Throws InputError where it is damaged.
[[nodiscard]] Restart restart_in(const ModelState& state, std::string_view name);

/// Gaps of a running total in a row, with no new start after the first.
struct Climb {
  /// The offset of the first gap, and what lies between offsets.
  std::size_t first = 0;
  std::size_t step = 0;
  std::size_t length = 0;
  /// What the total starts from, and the reading that follows. NaN where there is none.
  double before = 0;
  double after = 0;
};

/// Calls `use` for all gaps of each variable that has a value in `totals`.
void for_each_climb(const Observations& grid, std::span<const std::optional<Restart>> totals,
                    const std::function<void(const Climb&)>& use);

}  // namespace tenfill
