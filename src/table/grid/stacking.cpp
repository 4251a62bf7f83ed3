#include "table/grid/stacking.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "table/grid/copies.hpp"
#include "table/names.hpp"

namespace tenfill::table {
namespace {

struct Key {
  std::size_t column;
  Levels levels;
  /// Whether it holds text, or its name or the user says that it holds ids.
  bool likely;
};

/// The columns without gaps whose values recur. Unnamed numbers are tried only near the left.
std::vector<Key> find_keys(const Frame& frame, const std::vector<Wish>& wishes,
                           const std::vector<std::size_t>& taken) {
  constexpr std::size_t kMostUnnamed = 4;
  constexpr std::size_t kMostKeys = 12;
  std::vector<Key> keys;
  std::size_t unnamed = 0;
  for (std::size_t k = 0; k < frame.columns.size() && keys.size() < kMostKeys; ++k) {
    const FrameColumn& column = frame.columns[k];
    const Wish& wish = wishes[k];
    const bool text = column.content == Content::word;
    const bool measured = wish.chosen || wish.wants_numbers() || wish.kind == Kind::text;
    if (wish.skipped || measured || std::ranges::count(taken, k) > 0) continue;
    const bool place = column.content == Content::number && named_as_place(column.name);
    const bool likely = text || place || wish.kind == Kind::id || column.index ||
                        column.style.digits > 2 || named_as_id(column.name) ||
                        named_as_group(column.name);
    const bool named = likely || named_as_step(column.name);
    if (!named && unnamed == kMostUnnamed) continue;
    if (text ? frame.count_gaps(k) > 0 : !frame.is_whole(k) && !(place && frame.count_gaps(k) == 0))
      continue;
    unnamed += named ? 0 : 1;
    Levels levels = levels_of(column, frame.rows);
    if (levels.size() > 1 && 3 * levels.size() <= 2 * frame.rows)
      keys.push_back({k, std::move(levels), likely});
  }
  return keys;
}

/// The share of the grid of entities and steps that has a row; 0 if more than a few have several
/// that differ. Copies count as one only under a `likely` key, since measured levels make them by
/// chance. An unsure row is taken to have a place of its own.
double fullness(const Frame& frame, const Levels& entities, bool likely,
                const std::vector<Index>& steps, std::size_t step_count,
                const std::vector<bool>& unsure) {
  const std::size_t rows = steps.size();
  const std::size_t cells = entities.size() * step_count;
  if (cells > 4 * rows || 3 * cells < rows) return 0;
  std::vector<Index> firsts(cells, kUnseen);
  std::size_t sure = 0;
  std::size_t repeats = 0;
  std::size_t clashes = 0;
  for (std::size_t row = 0; row < rows && 50 * clashes <= rows; ++row) {
    if (!unsure.empty() && unsure[row]) continue;
    ++sure;
    Index& first = firsts[steps[row] * entities.size() + entities.codes[row]];
    if (first == kUnseen) {
      first = static_cast<Index>(row);
      continue;
    }
    ++repeats;
    clashes += likely && is_copy(frame, row, first) ? 0 : 1;
  }
  if (50 * clashes > sure || 4 * sure < rows) return 0;
  return static_cast<double>(rows - repeats) / static_cast<double>(cells);
}

/// Whether these keys and the time tell most of a sample of rows apart. It spares a long table the
/// search through all its rows.
bool tell_apart(const Frame& frame, std::span<const Key* const> keys, const DistinctTimes& times,
                std::span<const std::size_t> sample) {
  std::map<std::array<Index, 4>, std::size_t> firsts;
  std::size_t clashes = 0;
  for (const std::size_t row : sample) {
    std::array<Index, 4> place{times.steps[row]};
    for (std::size_t k = 0; k < keys.size(); ++k) place[k + 1] = keys[k]->levels.codes[row];
    const auto [first, fresh] = firsts.emplace(place, row);
    clashes += fresh || is_copy(frame, row, first->second) ? 0 : 1;
  }
  return 10 * clashes <= sample.size() + 20;
}

/// The stack that two or three keys make together.
std::optional<Stack> joint_stack(const Frame& frame, const std::vector<Key>& keys,
                                 const DistinctTimes& times, const std::vector<bool>& unsure) {
  constexpr std::size_t kSampledRows = 1000;
  constexpr std::size_t kMostInThrees = 5;
  const std::size_t steps = times.moments.size();
  std::vector<std::vector<const Key*>> choices;
  std::vector<const Key*> few;
  for (std::size_t a = 0; a < keys.size(); ++a) {
    for (std::size_t b = a + 1; b < keys.size(); ++b) choices.push_back({&keys[a], &keys[b]});
    if (keys[a].likely && few.size() < kMostInThrees && steps >= kFewestCubeSteps)
      few.push_back(&keys[a]);
  }
  for (std::size_t c = 2; c < few.size(); ++c) {
    for (std::size_t b = 1; b < c; ++b) {
      for (std::size_t a = 0; a < b; ++a) choices.push_back({few[a], few[b], few[c]});
    }
  }
  std::vector<std::size_t> sample;
  const std::size_t stride = std::min(frame.rows / kSampledRows + 1, steps);
  for (std::size_t row = 0; row < frame.rows && sample.size() < 4 * kSampledRows; ++row) {
    if (times.steps[row] % stride == 0 && (unsure.empty() || !unsure[row])) sample.push_back(row);
  }
  for (const std::vector<const Key*>& chosen : choices) {
    if (!tell_apart(frame, chosen, times, sample)) continue;
    Stack stack{{}, chosen[0]->levels, steps};
    for (const Key* key : chosen) {
      if (!stack.columns.empty()) stack.entities = joint_levels(stack.entities, key->levels);
      stack.columns.push_back(key->column);
    }
    const bool likely = std::ranges::all_of(chosen, &Key::likely);
    if (2 * stack.entities.size() <= frame.rows &&
        fullness(frame, stack.entities, likely, times.steps, steps, unsure) >= 0.5)
      return stack;
  }
  return std::nullopt;
}

std::optional<Stack> stack_on(const Frame& frame, const std::vector<Key>& keys,
                              const std::vector<Wish>& wishes, const DistinctTimes& times,
                              const std::vector<bool>& unsure) {
  std::optional<Stack> best;
  std::tuple<bool, double, bool> best_score{false, 0, false};
  const std::size_t steps = times.moments.size();
  for (const Key& key : keys) {
    const double full = fullness(frame, key.levels, key.likely, times.steps, steps, unsure);
    const std::tuple score(wishes[key.column].kind == Kind::id, full, key.likely);
    if (full < (key.likely ? 0.25 : 0.5) || score <= best_score) continue;
    best = Stack{{key.column}, key.levels, steps};
    best_score = score;
  }
  return best ? best : joint_stack(frame, keys, times, unsure);
}

/// The times at the nearest multiple of the usual step within an entity.
std::vector<Moment> snapped(std::vector<Moment> times, const Levels& entities) {
  std::vector<std::pair<Index, Ticks>> sorted;
  for (std::size_t row = 0; row < times.size(); ++row)
    sorted.emplace_back(entities.codes[row], times[row].utc());
  std::ranges::sort(sorted);
  std::vector<Ticks> gaps;
  for (std::size_t k = 1; k < sorted.size(); ++k) {
    if (sorted[k].first == sorted[k - 1].first)
      gaps.push_back(sorted[k].second - sorted[k - 1].second);
  }
  std::ranges::nth_element(gaps, gaps.begin() + std::ssize(gaps) / 2);
  Ticks step = gaps[gaps.size() / 2];
  for (const Ticks unit : {kHour, kMinute, kSecond}) {
    const Ticks round = floor_to(step + unit / 2, unit);
    if (std::abs(round - step) < step / 50) step = round;
  }
  if (step <= 0) return times;
  // Steps are cut where the fewest readings fall.
  double sine = 0;
  double cosine = 0;
  const double turn = 2 * M_PI / static_cast<double>(step);
  for (const Moment time : times) {
    sine += std::sin(turn * static_cast<double>(time.local % step));
    cosine += std::cos(turn * static_cast<double>(time.local % step));
  }
  const Ticks phase = std::llround(std::atan2(sine, cosine) / turn);
  for (Moment& time : times) time.local = floor_to(time.local - phase + step / 2, step);
  return times;
}

std::optional<Stack> evident_stack(const Frame& frame, const std::vector<Wish>& wishes,
                                   RowTimes& times, const std::vector<bool>& unsure) {
  constexpr std::size_t kFewestSnapped = 12;
  // A long series in order is spared the sorting.
  const auto step = [&](std::size_t row) {
    return times.times[row].utc() - times.times[row - 1].utc();
  };
  std::size_t even = 0;
  for (std::size_t row = 2; row < frame.rows && step(row) > 0; ++row)
    even += step(row) == step(row - 1) ? 1 : 0;
  if (10 * even > 9 * frame.rows) return std::nullopt;
  const DistinctTimes distinct(times.times);
  const bool recur = 10 * distinct.moments.size() <= 8 * frame.rows;
  std::vector<double> ticks;
  for (const Moment time :
       std::span(distinct.moments).first(std::min<std::size_t>(distinct.moments.size(), 5000)))
    ticks.push_back(static_cast<double>(time.utc()));
  if (!recur && regular_step(ticks)) return std::nullopt;
  const std::vector<Key> keys = find_keys(frame, wishes, times.columns(false));
  if (auto stack = recur ? stack_on(frame, keys, wishes, distinct, unsure) : std::nullopt)
    return stack;
  for (const Key& key : keys) {
    if (!key.likely || !times.calendar() || kFewestSnapped * key.levels.size() > frame.rows)
      continue;
    // Snapping makes the times fewer still.
    if (10 * key.levels.size() * distinct.moments.size() < 9 * frame.rows) continue;
    std::vector<Moment> moved = snapped(times.times, key.levels);
    const DistinctTimes common(moved);
    if (fullness(frame, key.levels, key.likely, common.steps, common.moments.size(), unsure) < 0.7)
      continue;
    times.times = std::move(moved);
    return Stack{{key.column}, key.levels, common.moments.size()};
  }
  return std::nullopt;
}

}  // namespace

DistinctTimes::DistinctTimes(const std::vector<Moment>& times) : moments(times) {
  // A pointer to the member would not be inlined.
  const auto utc = [](Moment time) { return time.utc(); };
  if (!std::ranges::is_sorted(moments, {}, utc)) std::ranges::stable_sort(moments, {}, utc);
  const auto same = [](Moment a, Moment b) { return a.utc() == b.utc(); };
  moments.erase(std::unique(moments.begin(), moments.end(), same), moments.end());
  steps.reserve(times.size());
  std::size_t at = 0;
  for (const Moment time : times) {
    if (at + 1 < moments.size() && same(moments[at + 1], time)) ++at;
    if (!same(moments[at], time))
      at = std::ranges::lower_bound(moments, time.utc(), {}, utc) - moments.begin();
    steps.push_back(static_cast<Index>(at));
  }
}

std::optional<Stack> find_stack(const Frame& frame, const std::vector<Wish>& wishes,
                                RowTimes& times, const std::vector<bool>& unsure) {
  if (auto stack = evident_stack(frame, wishes, times, unsure)) return stack;
  const auto key =
      static_cast<std::size_t>(std::ranges::find_if(wishes, &Wish::names_series) - wishes.begin());
  if (key == wishes.size() || frame.count_gaps(key) > 0) return std::nullopt;
  return Stack{{key}, levels_of(frame.columns[key], frame.rows)};
}

std::optional<std::pair<std::size_t, Stack>> find_panel(const Frame& frame,
                                                        const std::vector<Wish>& wishes,
                                                        const std::vector<bool>& unsure) {
  constexpr std::size_t kFewestUnnamedRows = 24;
  if (!frame.has_names()) return std::nullopt;
  const std::vector<Key> keys = find_keys(frame, wishes, {});
  std::optional<std::pair<std::size_t, Stack>> best;
  std::tuple<bool, bool, bool, std::size_t> best_score{};
  for (const Key& step : keys) {
    const bool named = named_as_step(frame.columns[step.column].name);
    if (frame.columns[step.column].content != Content::number || (step.likely && !named)) continue;
    const auto [least, most] = frame.range(step.column);
    const bool counts = most - least + 1 == static_cast<double>(step.levels.size());
    if (!named && (!counts || frame.rows < kFewestUnnamedRows)) continue;
    for (const Key& entity : keys) {
      if (&entity == &step || named_as_step(frame.columns[entity.column].name)) continue;
      const double full = fullness(frame, entity.levels, entity.likely, step.levels.codes,
                                   step.levels.size(), unsure);
      if (full < (named && entity.likely ? 0.25 : 0.7)) continue;
      const std::tuple score(named, entity.likely, entity.levels.lie_in_runs(),
                             frame.columns.size() - entity.column);
      if (score <= best_score) continue;
      best = {step.column, Stack{{entity.column}, entity.levels, step.levels.size()}};
      best_score = score;
    }
  }
  return best;
}

}  // namespace tenfill::table
