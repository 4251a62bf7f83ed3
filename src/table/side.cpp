#include "table/side.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "core/wording.hpp"
#include "table/ids.hpp"
#include "table/levels.hpp"
#include "table/names.hpp"
#include "table/stamp.hpp"
#include "table/time/time_format.hpp"
#include "table/typing.hpp"
#include "tenfill/complete.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

using Purpose = Covariate::Role;

template <class ValueOf>
void add_covariate(Axis& axis, std::string name, Purpose purpose, std::span<const std::size_t> rows,
                   ValueOf value_of) {
  std::vector<double> values;
  values.reserve(rows.size());
  for (const std::size_t row : rows) values.push_back(row == kNoRow ? NAN : value_of(row));
  if (std::ranges::all_of(values, [](double value) { return std::isnan(value); })) return;
  std::erase_if(axis.covariates, [&](const Covariate& one) { return one.name == name; });
  axis.covariates.push_back({std::move(name), purpose, std::move(values)});
}

Purpose purpose_of_numbers(const Frame& frame, std::size_t column) {
  const std::string& name = frame.columns[column].name;
  const auto [least, most] = frame.range(column);
  if (named_as_latitude(name) && least >= -90 && most <= 90) return Purpose::latitude;
  if (named_as_longitude(name) && least >= -180 && most <= 360) return Purpose::longitude;
  return is_among(name, "x|y|easting|northing") ? Purpose::position : Purpose::number;
}

/// A covariate for each of the commonest tags that recur.
void add_tags(const std::string& name, const Levels& levels, std::span<const std::size_t> rows,
              Axis& axis) {
  constexpr std::size_t kMostTags = 100;
  std::map<std::string_view, std::vector<Index>> holders;
  for (Index level = 0; level < levels.size(); ++level) {
    for (std::string_view rest = levels.labels[level]; !rest.empty();) {
      const std::string_view tag = rest.substr(0, rest.find('|'));
      if (!trimmed(tag).empty()) holders[trimmed(tag)].push_back(level);
      rest.remove_prefix(std::min(rest.size(), tag.size() + 1));
    }
  }
  std::vector<std::pair<std::size_t, std::string_view>> tags;
  for (const auto& [tag, held] : holders) {
    std::size_t count = 0;
    for (const Index level : held) count += levels.counts[level];
    if (count > 1) tags.emplace_back(count, tag);
  }
  std::ranges::sort(tags, std::greater());
  tags.resize(std::min(tags.size(), kMostTags));
  for (const auto& [count, tag] : tags) {
    const std::vector<Index>& held = holders[tag];
    add_covariate(
        axis, fmt::format("{}={}", name, tag), Purpose::number, rows, [&](std::size_t row) {
          const Index level = levels.codes[row];
          return level == kUnseen ? NAN : std::ranges::binary_search(held, level) ? 1.0 : 0.0;
        });
  }
}

/// One spelling for ids that people would take for the same: 001001 and 1001, "Gent" and "gent".
std::string lenient_id(const std::string& id, bool time) {
  if (const auto moment = time ? moment_of_label(id) : std::nullopt)
    return std::to_string(moment->utc());
  const std::string plain = folded(canonical_id(trimmed(id)));
  return all_digits(plain) ? plain.substr(std::min(plain.find_first_not_of('0'), plain.size() - 1))
                           : plain;
}

/// For each index of the axis, the row that has its id.
std::vector<std::size_t> match_rows(const Axis& axis, const std::vector<std::string>& ids) {
  std::map<std::string, std::size_t> exact;
  std::map<std::string, std::size_t> lenient;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    exact.emplace(ids[row], row);
    const auto [known, fresh] = lenient.emplace(lenient_id(ids[row], axis.time), row);
    if (!fresh) known->second = kNoRow;
  }
  std::vector<std::size_t> rows(axis.size, kNoRow);
  for (std::size_t index = 0; index < axis.size; ++index) {
    const std::string label = index_label(axis, index);
    if (const auto same = exact.find(canonical_id(label)); same != exact.end()) {
      rows[index] = same->second;
    } else if (const auto like = lenient.find(lenient_id(label, axis.time));
               like != lenient.end()) {
      rows[index] = like->second;
    }
  }
  return rows;
}

std::vector<std::string> ids_in(const Frame& side, std::size_t column) {
  std::vector<std::string> ids;
  IdTable seen;
  for (std::size_t row = 0; row < side.rows; ++row) {
    ids.push_back(canonical_id(cell_label(side.columns[column], row)));
    if (ids.back().empty()) side.fail(row, column, "the id is missing");
    if (const Index first = seen.add(ids.back()); first != row) {
      side.fail(row, column,
                fmt::format("the id {} is repeated from {}", shown(ids.back()), side.where(first)));
    }
  }
  return ids;
}

/// Records have their ids as a variable, and each row gets what is known of its id.
std::optional<std::size_t> id_variable(const Observations& data, const std::string& name) {
  const auto& variables = data.schema().variables;
  const auto found = std::ranges::find_if(variables, [&](const Variable& variable) {
    return !variable.levels.empty() && folded(variable.name) == folded(name);
  });
  if (found == variables.end() || data.storage() != Storage::dense || data.order() != 2)
    return std::nullopt;
  return found - variables.begin();
}

}  // namespace

void add_covariates(const Frame& frame, std::size_t column, std::span<const std::size_t> rows,
                    Axis& axis) {
  const FrameColumn& source = frame.columns[column];
  const std::string name = frame.name(column);
  const bool coded = says_id(name) || source.style.digits > 2;
  if (source.content == Content::number && !coded) {
    return add_covariate(axis, name, purpose_of_numbers(frame, column), rows, [&](std::size_t row) {
      return std::isinf(source.numbers[row]) ? NAN : source.numbers[row];
    });
  }
  if (source.content == Content::date) {
    const std::vector<Moment> times =
        TimeFormat::find(frame, column, std::nullopt, true)->read(frame);
    return add_covariate(axis, name, Purpose::number, rows, [&](std::size_t row) {
      return times[row].local == kNoTime ? NAN : static_cast<double>(times[row].utc()) / kDay;
    });
  }
  const Levels levels = levels_of(source, frame.rows);
  const auto lists = std::ranges::count_if(
      levels.labels, [](const std::string& label) { return label.find('|') != label.npos; });
  if (10 * lists > std::ssize(levels.labels)) return add_tags(name, levels, rows, axis);
  if (levels.size() < 2 || levels.mostly_unique() || levels.size() == rows.size()) return;
  add_covariate(axis, name, Purpose::label, rows, [&](std::size_t row) {
    return levels.codes[row] == kUnseen ? NAN : static_cast<double>(levels.codes[row]);
  });
}

Observations with_side(const Observations& data, const std::string& axis_name, Frame side) {
  // The row numbers that pandas and R write first are no ids.
  const bool numbered = side.columns.size() > 2 && side.columns[0].name.empty() && side.has_names();
  std::size_t key = 0;
  if (numbered && !side.columns[0].index && folded(side.columns[1].name) == folded(axis_name))
    key = 1;
  if (side.columns.size() < 2)
    throw InputError("it needs a column of ids, and one or more that describe them");
  std::vector<Wish> wishes(side.columns.size());
  wishes[key].list_index = true;
  (void)type_columns(side, wishes, {});

  std::vector<Axis> axes = data.axes();
  const bool is_axis = std::ranges::count(axes, axis_name, &Axis::name) > 0;
  const std::size_t column = is_axis ? SIZE_MAX : id_variable(data, axis_name).value_or(SIZE_MAX);
  const bool variable = column != SIZE_MAX;
  Axis& axis = axes[variable ? 0 : find_axis(axes, axis_name)];
  Axis of_levels;
  if (variable) of_levels.labels = data.schema().variables[column].levels;
  of_levels.size = of_levels.labels.size();
  const Axis& named = variable ? of_levels : axis;
  std::vector<std::string> ids = ids_in(side, key);
  std::vector<std::size_t> rows = match_rows(named, ids);
  const auto unmatched = [&] { return std::ranges::count(rows, kNoRow) == std::ssize(rows); };
  if (unmatched() && numbered && key == 0) rows = match_rows(named, ids = ids_in(side, key = 1));
  if (unmatched()) {
    throw InputError(fmt::format("none of its ids, such as {}, is one of {}, such as {}",
                                 shown(ids[0]), shown(axis_name), shown(index_label(named, 0))));
  }
  if (variable) {
    const std::vector<std::size_t> of_level = std::exchange(rows, std::vector(axis.size, kNoRow));
    for (std::size_t row = 0; row < axis.size; ++row) {
      const double level = data.values()[row * data.shape()[1] + column];
      if (!std::isnan(level)) rows[row] = of_level[static_cast<std::size_t>(level)];
    }
  }
  const bool grows = data.storage() == Storage::list && !axis.time && !axis.labels.empty() &&
                     data.schema().axis != static_cast<std::size_t>(&axis - axes.data());
  std::vector<bool> used(side.rows, !grows);
  for (const std::size_t row : rows) {
    if (row != kNoRow) used[row] = true;
  }
  for (std::size_t row = 0; row < side.rows; ++row) {
    if (used[row]) continue;
    rows.push_back(row);
    axis.labels.push_back(ids[row]);
  }
  axis.size = rows.size();
  for (Covariate& earlier : axis.covariates) {
    std::vector<double> values = earlier.values.copy<double>();
    values.resize(axis.size, NAN);
    earlier.values = std::move(values);
  }
  for (std::size_t column = key + 1; column < side.columns.size(); ++column)
    add_covariates(side, column, rows, axis);
  if (!grows) return data.with_axes(std::move(axes));
  Schema schema = data.schema();
  schema.censored.clear();  // Their offsets were into the smaller grid.
  return Observations::list(std::move(axes), data.cells(), data.values())
      .with_schema(std::move(schema));
}

}  // namespace tenfill::table
