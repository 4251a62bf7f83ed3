#include "table/grid/row_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/memory.hpp"
#include "core/wording.hpp"
#include "table/grid/copies.hpp"
#include "table/grid/file_order.hpp"
#include "table/side.hpp"
#include "table/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

using ColumnUse = Role::Use;

/// With fewer rows, a date tells nothing of a record.
constexpr std::size_t kFewestDatedRecords = 24;

std::string names_of(const Frame& frame, const std::vector<std::size_t>& columns) {
  std::vector<std::string> names;
  for (const std::size_t column : columns) names.push_back(shown(frame.name(column)));
  return fmt::format("column{} {}", columns.size() > 1 ? "s" : "", fmt::join(names, ", "));
}

Holes holes_for(const ReadOptions& options) {
  return options.complete_time ? Holes::all : Holes::bounded;
}

/// Whether a column has one value for each entity, and not the same for all.
bool describes_entities(const FrameColumn& column, const Levels& entities) {
  const auto same = [&](std::size_t a, std::size_t b) {
    if (column.type == FrameColumn::Type::numbers) return column.numbers[a] == column.numbers[b];
    return !column.is_gap(a) &&
           (column.codes[a] == column.codes[b] || cell_label(column, a) == cell_label(column, b));
  };
  bool varies = false;
  for (std::size_t row = 0; row < entities.codes.size(); ++row) {
    if (!same(row, entities.examples[entities.codes[row]])) return false;
    varies = varies || !same(row, 0);
  }
  return varies;
}

/// The first ids or text that nearly every row has name the rows.
Axis record_axis(const Frame& frame, const std::vector<Role>& roles) {
  Axis axis{.size = frame.rows, .name = "row"};
  for (std::size_t k = 0; k < roles.size(); ++k) {
    const bool names = roles[k].use == ColumnUse::passed || roles[k].use == ColumnUse::time;
    if (!names || 4 * frame.count_gaps(k) > frame.rows) continue;
    if (!frame.columns[k].name.empty()) axis.name = frame.columns[k].name;
    axis.labels.reserve(frame.rows);
    for (std::size_t row = 0; row < frame.rows; ++row)
      axis.labels.push_back(cell_label(frame.columns[k], row));
    break;
  }
  return axis;
}

/// Whether the same times come round again and again, as in series that no column tells apart.
bool runs_in_rounds(const std::vector<Moment>& times) {
  const DistinctTimes distinct(times);
  std::vector<std::size_t> counts(distinct.moments.size());
  for (const Index step : distinct.steps) ++counts[step];
  return counts.size() > 1 && 10 * std::ranges::count(counts, counts[0]) > 9 * std::ssize(counts);
}

}  // namespace

RowLayout RowLayout::find(Frame& frame, std::optional<RestoredKeys> restored,
                          const std::vector<Wish>& wishes, const ReadOptions& options) {
  if (restored) {
    const bool stacked = restored->keys.stack.has_value();
    RowLayout layout(restored->frame, wishes, std::move(restored->keys), options);
    if (stacked || layout.axes[0].time) {
      layout.description.push_back(fmt::format("blanks in {} are read from the rows around them",
                                               names_of(frame, restored->columns)));
      frame = std::move(restored->frame);
      return layout;
    }
  }
  return {frame, wishes, RowKeys::find(frame, wishes, options, {}), options};
}

RowLayout::RowLayout(const Frame& frame, const std::vector<Wish>& wishes, RowKeys keys,
                     const ReadOptions& options)
    : times(std::move(keys.times)),
      warnings(std::move(keys.warnings)),
      inferred_(std::move(keys.inferred)) {
  const std::optional<Stack>& stack = keys.stack;
  if (times) {
    times->find_echoes(frame, wishes, options);
    roles = find_roles(frame, wishes, times->columns(true));
  }
  if (times && !times->goes_on() && options.horizon > 0) {
    throw InputError(fmt::format(
        "--horizon cannot tell what follows the labels in {}; write them as dates or numbers",
        names_of(frame, times->columns(false))));
  }
  const bool adds = options.complete_time || options.horizon > 0;
  // New rows for a saved model lie as the fitted ones did.
  const bool known_cube =
      stack && !options.known.empty() && wishes[stack->columns[0]].known == nullptr;
  const bool known_records =
      times && std::ranges::any_of(times->columns(false),
                                   [&](std::size_t k) { return wishes[k].known != nullptr; });
  if (stack && options.mask.empty() && !known_records &&
      (adds || known_cube || stack->steps >= kFewestCubeSteps)) {
    lay_out_cube(frame, *stack, options);
  } else if (stack || !times || known_records || !lay_out_series(frame, options)) {
    lay_out_records(frame, wishes, stack, options);
  }
}

void RowLayout::set_time_axis(const Frame& frame, TimeGrid grid, std::size_t timed,
                              const ReadOptions& options) {
  const std::vector<std::size_t> columns = times->columns(false);
  if (options.complete_time && grid.step.empty() && timed > 1)
    throw InputError("--complete-time needs times that are an even step apart, and these are not");
  Axis& axis = axes.emplace_back(time_axis_of(grid, times->calendar()));
  axis.name = frame.name(columns[0]);
  if (times->plain_label(grid.moments[0])) {
    for (const Moment time : grid.moments) axis.labels.push_back(*times->plain_label(time));
  } else {
    axis.labels = iso_labels(grid);
  }
  const std::size_t own = axis.size - options.horizon;
  std::string line = fmt::format("time is in {}: {} to {}, {}", names_of(frame, columns),
                                 axis.labels.front(), axis.labels[own - 1],
                                 grid.step.empty() ? "unevenly spaced" : "every " + grid.step);
  if (own > timed)
    line += fmt::format(", with {}{} skipped", grid.shortened ? "over " : "", own - timed);
  if (!std::ranges::is_sorted(grid.places)) line += "; rows are sorted for the fit only";
  description.push_back(std::move(line));
  moments_ = std::move(grid.moments);
}

bool RowLayout::lay_out_series(const Frame& frame, const ReadOptions& options) {
  const bool adds = options.complete_time || options.horizon > 0;
  TimeGrid grid = lay_out_times(times->times, Holes::bounded, times->calendar());
  const Originals originals =
      grid.repeats > frame.rows / 50 ? Originals(frame, times->times) : Originals();
  const std::size_t timed = frame.rows - originals.copies();
  if (timed < frame.rows) grid = originals.lay_out(times->times, Holes::bounded, times->calendar());
  if (grid.repeats > timed / 5 + 1 || 3 * timed < frame.rows) return false;
  // Subjects who each come on days of their own are no one series.
  const bool grouped = std::ranges::any_of(roles, [](const Role& role) {
    return role.use == ColumnUse::variable && role.kind == Kind::id;
  });
  if (grouped && !adds &&
      (grid.step.empty() || 2 * grid.moments.size() > 3 * frame.rows || grid.repeats > 1))
    return false;
  if (grid.stray) {
    const std::size_t column = times->columns(false)[0];
    frame.fail(*grid.stray, column,
               fmt::format("this time lies far from all others, which are {} apart; correct it, or "
                           "set the times aside with --skip-columns {}",
                           grid.step, shown(frame.name(column))));
  }
  if (adds)
    grid = originals.lay_out(times->times, holes_for(options), times->calendar(), options.horizon);
  shares_slots = timed < frame.rows;
  if (shares_slots || grid.moments.size() > frame.rows || !std::ranges::is_sorted(grid.places))
    slots = grid.places;
  set_time_axis(frame, std::move(grid), timed, options);
  if (slot_count() > timed) add_rows(frame.rows, options);
  return true;
}

void RowLayout::lay_out_cube(const Frame& frame, const Stack& stack, const ReadOptions& options) {
  const Levels& entities = stack.entities;
  const DistinctTimes distinct(times->times);
  TimeGrid grid =
      lay_out_times(distinct.moments, holes_for(options), times->calendar(), options.horizon);
  if (grid.stray && options.complete_time) {
    throw InputError(
        fmt::format("{} lies far from all other times; correct it, or drop --complete-time",
                    iso_text(distinct.moments[*grid.stray], false)));
  }
  require_memory(
      static_cast<double>(grid.moments.size()) * static_cast<double>(entities.size()) *
          sizeof(std::size_t),
      fmt::format("a grid of {} times by {} series", grid.moments.size(), entities.size()));
  for (std::size_t row = 0; row < frame.rows; ++row)
    slots.push_back(grid.places[distinct.steps[row]] * entities.size() + entities.codes[row]);
  shares_slots = true;
  description.push_back(fmt::format("it stacks {} series, named in {}",
                                    with_commas(entities.size()), names_of(frame, stack.columns)));
  set_time_axis(frame, std::move(grid), distinct.moments.size(), options);
  Axis& axis = axes.emplace_back(Axis{.size = entities.size(),
                                      .name = frame.name(stack.columns[0]),
                                      .labels = entities.labels,
                                      .ordered = false});
  for (const std::size_t column : stack.columns) {
    roles[column] = {ColumnUse::entity};
    if (stack.columns.size() > 1 || named_as_place(frame.columns[column].name))
      add_covariates(frame, column, entities.examples, axis);
  }
  auto variables = std::ranges::count(roles, ColumnUse::variable, &Role::use);
  for (std::size_t k = 0; k < roles.size(); ++k) {
    const bool variable = roles[k].use == ColumnUse::variable;
    const bool known = std::ranges::count(options.known, frame.name(k), &Variable::name) > 0;
    if (!variable || known || variables == 1 || !describes_entities(frame.columns[k], entities))
      continue;
    add_covariates(frame, k, entities.examples, axis);
    roles[k] = {ColumnUse::covariate};
    --variables;
  }
  if (variables == 0) throw InputError("nothing is observed: no column holds values to fill");
  add_rows(frame.rows, options);
}

void RowLayout::lay_out_records(const Frame& frame, const std::vector<Wish>& wishes,
                                const std::optional<Stack>& stack, const ReadOptions& options) {
  const std::vector<std::size_t> own = times ? times->columns(false) : std::vector<std::size_t>();
  if (options.complete_time || (times && options.horizon > 0)) {
    if (!times)
      throw InputError(
          "--complete-time needs a column with one time for each row; name it with --time");
    throw InputError(
        fmt::format("the times in {} recur, and no column tells their rows apart, so no rows can "
                    "be added; name "
                    "the stations' column with --kind COLUMN=id",
                    names_of(frame, own)));
  }
  // Years and months are numbers as good as any, and digits that spell a date are not.
  const bool spelled = times && !times->plain_label({}) && times->has_stamp();
  roles = find_roles(frame, wishes, spelled ? own : std::vector<std::size_t>());
  for (const std::size_t column : stack ? stack->columns : std::vector<std::size_t>())
    roles[column] = {ColumnUse::variable, Kind::id, false,
                     levels_of(frame.columns[column], frame.rows)};
  const auto groups = std::ranges::find_if(roles, [](const Role& role) {
    return role.use == ColumnUse::variable && role.kind == Kind::id;
  });
  const bool telling = groups != roles.end() || (spelled && frame.rows >= kFewestDatedRecords);
  if (times && (options.known.empty() ? telling : wishes[own[0]].known != nullptr)) {
    if (spelled) dating = own[0];
    for (const std::size_t column : spelled ? std::vector{own[0]} : own) {
      if (spelled || frame.columns[column].type == FrameColumn::Type::numbers)
        roles[column] = {ColumnUse::variable, Kind::number, true};
    }
    description.push_back(fmt::format("the rows are records, dated in {}", names_of(frame, own)));
  }
  if (spelled && groups == roles.end() && runs_in_rounds(times->times)) {
    warnings.push_back(
        fmt::format("the times in {} recur, so rows are taken in the file's order; for a long "
                    "table, give --index and --value",
                    names_of(frame, own)));
  }
  Axis& axis = axes.emplace_back(record_axis(frame, roles));
  if (!dating) times.reset();
  if (options.horizon == 0) return;
  require_memory(static_cast<double>(options.horizon) * (sizeof(AddedRow) + sizeof(std::string)),
                 "--horizon");
  axis.ordered = true;
  axis.size += options.horizon;
  if (!axis.labels.empty()) axis.labels.resize(axis.size);
  add_rows(frame.rows, options);
}

void RowLayout::add_rows(std::size_t rows, const ReadOptions& options) {
  const std::size_t width = is_cube() ? axes[1].size : 1;
  const std::size_t steps = axes[0].size - options.horizon;
  const auto is_example = [&](std::size_t row) { return inferred_.empty() || !inferred_[row]; };
  std::vector<std::size_t> own(rows);
  std::vector<std::size_t> row_of(slot_count(), kNoRow);
  std::vector<std::size_t> examples(width, kNoRow);
  for (std::size_t row = 0; row < rows; ++row) {
    own[row] = slot(row);
    row_of[own[row]] = row;
    if (is_example(row)) examples[own[row] % width] = std::min(examples[own[row] % width], row);
  }
  const FileOrder order(own, width);
  const bool backwards = order.backwards();
  const auto add_horizon = [&] {
    for (std::size_t k = 0; k < options.horizon * width; ++k) {
      const std::size_t at = steps * width + order.slot_at(k, options.horizon);
      added.push_back({backwards ? 0 : rows - 1, backwards, at, examples[at % width]});
    }
  };
  if (backwards) add_horizon();
  std::size_t last = kNoRow;
  for (std::size_t k = 0; k < steps * width; ++k) {
    const std::size_t at = order.slot_at(k, steps);
    if (row_of[at] != kNoRow) {
      last = row_of[at];
      if (is_example(last)) examples[at % width] = last;
    } else if (options.complete_time) {
      added.push_back({last == kNoRow ? 0 : last, last == kNoRow, at, examples[at % width]});
    }
  }
  if (!backwards) add_horizon();
  std::ranges::stable_sort(added, {},
                           [](const AddedRow& one) { return std::pair(one.beside, !one.above); });
  present.resize(row_of.size());
  for (std::size_t at = 0; at < row_of.size(); ++at) present[at] = row_of[at] != kNoRow;
  for (const AddedRow& one : added) present[one.slot] = true;
  if (std::ranges::count(present, false) == 0) present.clear();
}

}  // namespace tenfill::table
