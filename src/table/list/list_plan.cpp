#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/wording.hpp"
#include "table/dittos.hpp"
#include "table/grid/grid_plan.hpp"
#include "table/ids.hpp"
#include "table/levels.hpp"
#include "table/list/list.hpp"
#include "table/partial_plan.hpp"
#include "table/stamp.hpp"
#include "table/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

/// Two ids of an axis that are likely one id typed in two ways, as a warning.
std::optional<std::string> near_twins(const Axis& axis) {
  constexpr std::size_t kMostCompared = 20'000;
  if (axis.time || axis.labels.size() > kMostCompared) return std::nullopt;
  IdTable keys;
  for (std::size_t k = 0; k < axis.labels.size(); ++k) {
    std::string key = all_digits(axis.labels[k]) ? axis.labels[k] : folded(axis.labels[k]);
    if (key.ends_with('.')) key.pop_back();
    const Index first = keys.add(key);
    if (first == k) continue;
    return fmt::format("column {} holds both {} and {}, which count as two ids", shown(axis.name),
                       shown(axis.labels[first]), shown(axis.labels[k]));
  }
  return std::nullopt;
}

/// The rows that lack an id. Where ids are written only as they change, it writes them out.
std::vector<std::size_t> nameless_rows(Frame& frame, const ListPlan& plan) {
  std::vector<std::size_t> rows;
  for (const IndexColumn& index : plan.index) {
    FrameColumn& column = frame.columns[index.column];
    if (index.time) continue;
    std::vector<bool> blank;
    for (const std::string& label : column.labels) blank.push_back(trimmed(label).empty());
    if (std::ranges::count(blank, true) > 0)
      std::ranges::replace_if(
          column.codes, [&](Index code) { return code != kUnseen && blank[code]; }, kUnseen);
    if (frame.count_gaps(index.column) == 0) continue;
    if (is_dittoed(frame, index.column)) carry_down(column, frame.rows);
    for (std::size_t row = 0; row < frame.rows; ++row) {
      if (column.is_gap(row)) rows.push_back(row);
    }
  }
  std::ranges::sort(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return rows;
}

class PlannedList final : public Plan {
 public:
  PlannedList(Frame frame, ListPlan plan, const ReadOptions& options)
      : Plan(frame), frame_(std::move(frame)), plan_(std::move(plan)), values_(plan_.values()) {
    for (const IndexColumn& one : plan_.index) {
      const FrameColumn& column = frame_.columns[one.column];
      index.push_back(frame_.name(one.column) + (one.bin.empty() ? "" : ":" + one.bin));
      examples_.push_back(frame_.rows == 0 ? "" : cell_label(column, frame_.rows - 1));
      if (column.type == FrameColumn::Type::times && !column.labels.empty())
        examples_.back() = column.labels[0];
    }
    for (const std::size_t column : values_)
      value.append(value.empty() ? "" : ",").append(frame_.name(column));
    Listed listed = list_of(frame_, plan_, options);
    if (listed.values.empty() && options.parts == 1)
      throw InputError(fmt::format("nothing is observed: column {} holds no number", shown(value)));
    gaps = listed.gaps;
    gap_rows_ = std::move(listed.gap_rows);
    data = Observations::list(std::move(listed.axes), listed.cells, listed.values);
    data = data.with_schema(schema(options));
    description = {fmt::format("a list of {}, {} without a value: --index {} --value {}",
                               counted(frame_.rows, "row"), with_commas(gaps.size()),
                               fmt::join(index, ","), value)};
    if (data.values().precision() == Precision::float32)
      description.emplace_back("values are held as float32");
    for (const Axis& axis : data.axes()) {
      if (auto twins = plan_.numbered ? std::nullopt : near_twins(axis))
        warnings.push_back(std::move(*twins));
    }
    for (FrameColumn& column : frame_.columns) column.release();
  }

  void apply(const Answer& answer, Patcher& patcher) const override {
    const std::vector<std::size_t> offsets =
        answer.whole_grid ? gaps.offsets(data.shape()) : std::vector<std::size_t>();
    std::vector<Cell> cells;
    for (std::size_t gap = 0, row = 0; row < rows; ++row) {
      cells.clear();
      if (!answer.as_flags && gap == gap_rows_.size()) break;
      if (!answer.as_flags) row = gap_rows_[gap];
      for (std::size_t k = 0; k < values_.size(); ++k) {
        const bool open = gap < gap_rows_.size() && gap_rows_[gap] == row && variable_of(gap) == k;
        const double fill = open ? answer.values[answer.whole_grid ? offsets[gap] : gap] : NAN;
        gap += open ? 1 : 0;
        put(answer, row, k, fill, cells);
      }
      std::ranges::sort(cells, {}, &Cell::column);
      if (!cells.empty()) patcher.change(row, cells);
    }
    if (answer.whole_grid) add_unlisted(answer, offsets, patcher);
  }

 private:
  [[nodiscard]] std::size_t variable_of(std::size_t gap) const {
    return values_.size() == 1 ? 0 : gaps.axis(gaps.order() - 1)[gap];
  }

  /// One column of values is plain numbers, as ratings are, unless the user says more.
  [[nodiscard]] Schema schema(const ReadOptions& options) const {
    const std::vector<Wish> wishes = wishes_of(frame_, options);
    Schema schema;
    for (const std::size_t column : values_) {
      if (values_.size() > 1 || wishes[column].kind)
        schema.variables.push_back({.name = frame_.name(column), .kind = wishes[column].kind});
    }
    if (values_.size() > 1) schema.axis = data.order() - 1;
    if (cell_count(data.shape()) == SIZE_MAX) return schema;
    std::vector<std::size_t> offsets;
    for (std::size_t gap = 0; gap < gap_rows_.size(); ++gap) {
      const std::vector<Censored>& limits = frame_.columns[values_[variable_of(gap)]].censored;
      const auto limit = std::ranges::lower_bound(limits, gap_rows_[gap], {}, &Censored::offset);
      if (limit == limits.end() || limit->offset != gap_rows_[gap]) continue;
      if (offsets.empty()) offsets = gaps.offsets(data.shape());
      schema.censored.push_back({offsets[gap], limit->least, limit->most});
    }
    std::ranges::sort(schema.censored, {}, &Censored::offset);
    return schema;
  }

  void put(const Answer& answer, std::size_t row, std::size_t k, double fill,
           std::vector<Cell>& cells) const {
    const std::size_t column = values_[k];
    if (answer.as_flags) return cells.push_back(flag_cell(column, !std::isnan(fill)));
    if (std::isnan(fill)) return;
    cells.push_back(number_fill(frame_.columns[column], column, row, fill,
                                types[column] == FrameColumn::Type::labels));
  }

  /// The cell of each id of an axis, with times as the last row has them. A bin gives its start.
  [[nodiscard]] std::vector<Cell> spelled_ids(std::size_t n) const {
    const IndexColumn& one = plan_.index[n];
    const bool dated = one.time && (!one.time->plain() || !one.bin.empty());
    const Ticks zone = dated ? one.time->parse(examples_[n]).value_or(Moment{}).offset : 0;
    std::vector<Cell> cells;
    for (const std::string& id : data.axes()[n].labels) {
      if (const auto time = dated ? moment_of_label(id) : std::nullopt) {
        cells.push_back(one.time->spell({one.bin.empty() ? time->utc() + zone : time->local, zone},
                                        examples_[n]));
      } else {
        cells.push_back({.column = one.column, .text = id});
        if (double number = 0; parse_plain(id, '.', number)) cells.back().number = number;
      }
    }
    return cells;
  }

  /// Adds a row for each cell of the grid that the frame does not list.
  void add_unlisted(const Answer& answer, const std::vector<std::size_t>& gap_offsets,
                    Patcher& patcher) const {
    const std::size_t width = values_.size();
    std::vector<bool> listed(answer.values.size() / width);
    for (const std::size_t offset : gap_offsets) listed[offset / width] = true;
    for (const std::size_t offset : data.cells().offsets(data.shape()))
      listed[offset / width] = true;
    std::vector<std::vector<Cell>> ids;
    for (std::size_t n = 0; n < plan_.index.size(); ++n) ids.push_back(spelled_ids(n));
    const Shape steps = strides(data.shape());
    std::vector<Cell> cells;
    for (std::size_t key = 0; key < listed.size(); ++key) {
      if (listed[key]) continue;
      cells.clear();
      for (std::size_t k = 0; k < width; ++k)
        put(answer, kNoRow, k, answer.values[key * width + k], cells);
      if (std::ranges::none_of(cells, &Cell::fill)) continue;
      for (std::size_t n = 0; n < ids.size(); ++n)
        cells.push_back(ids[n][key * width / steps[n] % ids[n].size()]);
      std::ranges::stable_sort(cells, {}, &Cell::column);
      // A time column that gives two axes is written once.
      const auto same = [](const Cell& a, const Cell& b) { return a.column == b.column; };
      cells.erase(std::unique(cells.begin(), cells.end(), same), cells.end());
      patcher.add(rows - 1, false, cells);
    }
  }

  Frame frame_;
  ListPlan plan_;
  std::vector<std::size_t> values_;
  std::vector<std::size_t> gap_rows_;
  /// For each axis, a cell of its column.
  std::vector<std::string> examples_;
};

}  // namespace

std::unique_ptr<Plan> plan_list(Frame frame, ListPlan plan, const ReadOptions& options) {
  const std::vector<std::size_t> nameless =
      plan.lenient ? nameless_rows(frame, plan) : std::vector<std::size_t>();
  return plan_without_rows(std::move(frame), nameless, "lacks an id", [&](Frame named) {
    return std::make_unique<PlannedList>(std::move(named), std::move(plan), options);
  });
}

}  // namespace tenfill::table
