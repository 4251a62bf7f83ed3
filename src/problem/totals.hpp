#pragma once

#include <cmath>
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

/// Whether `holds` is true of a move of variable `v` within the first `steps` steps.
template <class Test>
bool any_move(const Observations& grid, std::size_t v, std::size_t steps, Test holds) {
  const std::size_t width = grid.values().size() / grid.shape()[0];
  for (std::size_t lane = v; lane < width; lane += grid.schema().variables.size()) {
    Move move{.to = NAN};
    for (std::size_t step = 0; step < std::min(steps, grid.shape()[0]); ++step) {
      const double value = grid.values()[step * width + lane];
      if (std::isnan(value)) continue;
      move = {move.to_step, step, move.to, value};
      if (!std::isnan(move.from) && holds(move)) return true;
    }
  }
  return false;
}

/// The calendar by which a variable starts again, if that explains each of its falls.
[[nodiscard]] std::optional<Restart> find_restart(const Observations& grid, std::size_t v);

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
