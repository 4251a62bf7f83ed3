#include "run/answers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "core/memory.hpp"
#include "core/random.hpp"
#include "core/scan.hpp"
#include "core/wording.hpp"
#include "problem/totals.hpp"
#include "run/columns.hpp"
#include "run/limits.hpp"
#include "select/stack/calibration.hpp"

namespace tenfill {
namespace {

/// Whether no value is an answer for this variable, and not a fit gone wrong.
bool may_lack_value(const Summary& summary, std::size_t column) {
  return column < summary.columns.size();
}

/// Keeps the fills of each running total between the readings around them, and from falling.
template <class T>
void keep_rising(std::span<T> filled, const Observations& grid, const Summary& summary) {
  std::vector<std::optional<Restart>> totals(variable_count(grid));
  for (std::size_t v = 0; v < std::min(totals.size(), summary.columns.size()); ++v) {
    if (summary.columns[v].kind == Kind::cumulative) totals[v] = summary.columns[v].restart;
  }
  for_each_climb(grid, totals, [&](const Climb& climb) {
    auto least = static_cast<T>(std::isnan(climb.before) ? -HUGE_VAL : climb.before);
    const auto most = static_cast<T>(std::isnan(climb.after) ? HUGE_VAL : climb.after);
    // Otherwise the meter was set back within the gap.
    for (std::size_t k = 0; least <= most && k < climb.length; ++k) {
      T& value = filled[climb.first + k * climb.step];
      if (!std::isnan(value)) least = value = std::clamp(value, least, most);
    }
  });
}

void warn_of_level(Summary& summary, const FillRules& rules) {
  const std::size_t held = summary.held_out.truth.size();
  if (!rules.level || held == 0 || supports_level(held, *rules.level)) return;
  summary.warnings.push_back(
      fmt::format("{} cannot show a level of {}, so the intervals are extrapolated",
                  counted(held, "held-out cell"), *rules.level));
}

std::uint64_t seed_of_draw(std::uint64_t seed, std::size_t number) {
  return Random(seed, 6, number)();
}

template <class T>
GapCounts fill_typed(Completion& result, const Posterior& posterior, const Observations& grid,
                     const LeftOut& left, const FillRules& rules) {
  const FillLimits limits(rules, grid.axes(), result.summary.columns);
  const auto known = grid.values().span<T>();
  Buffer<T> filled(known.size());
  Buffer<T> lower(rules.level ? known.size() : 0);
  Buffer<T> upper(lower.size());
  GapCounts counts(variable_count(grid));
  std::mutex counting;
  const std::size_t block = std::max(kBlockCells, 8 * counts.left.size());
  run_blocks(known.size(), block, [&](std::size_t first, std::size_t end) {
    for (Buffer<T>* values : {&filled, &lower, &upper}) {
      if (!values->empty()) std::copy(&known[first], known.data() + end, &(*values)[first]);
    }
    std::vector<std::size_t> gaps = gaps_between(known, first, end);
    GapCounts own(counts.filled.size());
    std::erase_if(gaps, [&](std::size_t at) {
      if (left.has(at) && !left.is_absent(at)) ++own.left[at % own.left.size()];
      return left.has(at);
    });
    const Cells cells = Cells::at_offsets(grid.shape(), gaps);
    const auto columns = cells.axis(cells.order() - 1);
    const auto values = gaps.empty() ? std::vector<double>() : posterior.predict(cells);
    const Intervals band =
        rules.level && !gaps.empty() ? posterior.intervals(cells, *rules.level) : Intervals();
    for (std::size_t k = 0; k < gaps.size(); ++k) {
      const std::size_t at = gaps[k];
      const std::size_t v = grid.schema().axis ? columns[k] : 0;
      const bool stays = std::isnan(values[k]) && may_lack_value(result.summary, v);
      ++(stays ? own.left : own.filled)[v];
      if (stays) continue;
      filled[at] = limits.keep<T>(values[k], columns[k]);
      if (!rules.level) continue;
      lower[at] = limits.keep<T>(band.lower[k], columns[k]);
      upper[at] = limits.keep<T>(band.upper[k], columns[k]);
    }
    const std::lock_guard lock(counting);
    counts.add(own);
  });
  for (Buffer<T>* values : {&filled, &lower, &upper}) {
    if (!values->empty()) keep_rising<T>(*values, grid, result.summary);
  }
  run_blocks(lower.size(), kBlockCells, [&](std::size_t first, std::size_t end) {
    for (std::size_t at = first; at < end; ++at) {
      lower[at] = filled[at] < lower[at] ? filled[at] : lower[at];
      upper[at] = filled[at] > upper[at] ? filled[at] : upper[at];
    }
  });
  result.summary.filled = std::reduce(counts.filled.begin(), counts.filled.end());
  result.filled = std::move(filled);
  result.lower = std::move(lower);
  result.upper = std::move(upper);
  return counts;
}

template <class T>
Values drawn_grid(const Posterior& posterior, const Observations& grid, const Values& filled,
                  const Summary& summary, const FillLimits& limits, std::uint64_t seed) {
  std::vector<T> drawn = filled.copy<T>();
  std::vector<std::size_t> gaps;
  for (std::size_t at = 0; at < drawn.size(); ++at) {
    if (std::isnan(grid.values()[at]) && !std::isnan(drawn[at])) gaps.push_back(at);
  }
  const auto values = posterior.draw(Cells::at_offsets(grid.shape(), gaps), seed);
  for (std::size_t k = 0; k < gaps.size(); ++k)
    drawn[gaps[k]] = limits.keep<T>(values.at(k), gaps[k] % grid.shape().back());
  keep_rising<T>(drawn, grid, summary);
  return drawn;
}

}  // namespace

Completion fill_gaps(std::shared_ptr<const Posterior> posterior, Summary summary,
                     const Observations& grid, const LeftOut& left, const FillRules& rules,
                     std::uint64_t seed) {
  Completion result{.filled = grid.values(), .summary = std::move(summary)};
  Summary& told = result.summary;
  const std::size_t wanted = grid.values().size() - grid.count() - left.count;
  told.filled = 0;
  GapCounts counts;
  if (posterior) {
    grid.values().visit([&]<class T>(std::span<const T> /*known*/) {
      counts = fill_typed<T>(result, *posterior, grid, left, rules);
      if (!told.expected) return;
      result.draw = [posterior, grid, seed, filled = result.filled,
                     columns = Summary{.columns = told.columns},
                     limits = FillLimits(rules, grid.axes(), told.columns)](std::size_t number) {
        return drawn_grid<T>(*posterior, grid, filled, columns, limits, seed_of_draw(seed, number));
      };
    });
  } else {
    counts = unfilled_gaps(grid, [&](std::size_t at) { return left.is_absent(at); });
    if (rules.level) result.lower = result.upper = result.filled;
    result.draw = [values = grid.values()](std::size_t /*number*/) { return values; };
  }
  told.shape = grid.shape();
  told.shape[0] -= rules.hidden_rows.size();
  told.left_missing = left.count - left.hidden + wanted - told.filled;
  told.notes.insert(told.notes.end(), left.notes.begin(), left.notes.end());
  if (told.filled < wanted) {
    told.notes.push_back(
        fmt::format("Left missing: {} in a column that the model does not have, or most likely of "
                    "a rare label.",
                    counted(wanted - told.filled, "cell")));
  }
  count_by_column(told, grid, counts);
  warn_of_level(told, rules);
  return result;
}

Completion answer(const Posterior& posterior, Summary summary, const std::vector<Axis>& axes,
                  const Cells& cells, const FillRules& rules) {
  const FillLimits limits(rules, axes, summary.columns);
  Completion result{.summary = std::move(summary)};
  if (cells.size() == 0) return result;
  const auto columns = cells.axis(cells.order() - 1);
  std::vector<double> values = posterior.predict(cells);
  Intervals band = rules.level ? posterior.intervals(cells, *rules.level) : Intervals();
  result.summary.filled = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (std::isnan(values[k]) && !result.summary.columns.empty()) {
      ++result.summary.left_missing;
      continue;
    }
    ++result.summary.filled;
    values[k] = limits.keep<double>(values[k], columns[k]);
    if (!rules.level) continue;
    band.lower[k] = std::min(limits.keep<double>(band.lower[k], columns[k]), values[k]);
    band.upper[k] = std::max(limits.keep<double>(band.upper[k], columns[k]), values[k]);
  }
  result.filled = std::move(values);
  if (rules.level) {
    result.lower = std::move(band.lower);
    result.upper = std::move(band.upper);
  }
  warn_of_level(result.summary, rules);
  return result;
}

void offer_draws(Completion& result, std::shared_ptr<const Posterior> posterior,
                 const std::vector<Axis>& axes, const Cells& cells, const FillRules& rules,
                 std::uint64_t seed) {
  if (!result.summary.expected) return;
  result.draw = [posterior = std::move(posterior), cells, seed,
                 limits = FillLimits(rules, axes, result.summary.columns)](std::size_t number) {
    std::vector<double> values = posterior->draw(cells, seed_of_draw(seed, number));
    if (values.size() != cells.size()) throw InputError("this model cannot draw these cells");
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (!std::isnan(values[k]))
        values[k] = limits.keep<double>(values[k], cells.axis(cells.order() - 1)[k]);
    }
    return Values(std::move(values));
  };
}

}  // namespace tenfill
