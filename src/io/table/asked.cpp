#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "io/format.hpp"
#include "io/table/datasets.hpp"
#include "io/table/export.hpp"
#include "io/table/row_sink.hpp"
#include "table/ids.hpp"

namespace tenfill::table {
namespace {

bool has_dates(const Axis& axis) {
  if (!axis.time || axis.labels.empty()) return false;
  return (!axis.bin.empty() || axis.labels[0].size() > 4) && moment_of_label(axis.labels[0]);
}

/// Whether tenfill made the name up, so that a file of cells cannot be expected to know it.
bool is_unnamed(const Axis& axis) {
  return axis.name.empty() || axis.name == "row" || axis.name.starts_with("column");
}

std::optional<std::vector<std::size_t>> find_all(const Table& table,
                                                 const std::vector<std::string>& names) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    const auto column = table.find(name);
    if (!column) return std::nullopt;
    columns.push_back(*column);
  }
  return columns;
}

std::vector<std::size_t> id_columns(const Table& table, const std::vector<Axis>& axes,
                                    const ReadOptions& options) {
  std::vector<std::string> given;
  std::vector<std::string> names;
  for (const std::string& index : options.index) given.push_back(IndexName(index).column);
  for (const Axis& axis : axes) names.push_back(axis.name);
  if (!given.empty() && given.size() != axes.size()) {
    throw InputError(fmt::format("--index names {} columns, and the data has {} axes", given.size(),
                                 axes.size()));
  }
  // Positions hold for a file like the fitted one, but not once its value column is dropped.
  const bool by_position = std::ranges::any_of(given, all_digits);
  if (auto columns = find_all(table, by_position || given.empty() ? names : given)) {
    if (table.layout.header || !by_position) return *columns;
  }
  if (auto columns = given.empty() ? std::nullopt : find_all(table, given)) return *columns;
  const std::size_t width = table.columns.size();
  if (table.layout.header &&
      (!named_columns(options).empty() || std::ranges::none_of(axes, is_unnamed))) {
    for (const std::string& name : given.empty() ? names : given)
      (void)table.require(name, "the fit");
  }
  if (width != axes.size() && width != axes.size() + 1) {
    throw InputError(
        fmt::format("it has {} columns; a cell takes one for each of the {} axes, and "
                    "maybe one for a value, or else name them with --index",
                    width, axes.size()));
  }
  std::vector<std::size_t> first(axes.size());
  std::iota(first.begin(), first.end(), 0);
  return first;
}

std::size_t answer_column(const Table& table, const std::vector<std::size_t>& index,
                          const std::string& given) {
  const auto is_free = [&](std::size_t k) { return std::ranges::count(index, k) == 0; };
  for (const std::string& name :
       given.empty() ? std::vector<std::string>{"value", "rating"} : std::vector{given}) {
    if (const auto column = table.find(name); column && is_free(*column)) return *column;
  }
  std::vector<std::size_t> others;
  for (std::size_t k = 0; k < table.columns.size() && (given.empty() || !table.layout.header);
       ++k) {
    const Column& column = table.columns[k];
    const bool numbers = column.kind == Content::number || column.kind == Content::missing;
    if (is_free(k) && numbers && !column.named_as_id() && !column.named_as_time())
      others.push_back(k);
  }
  return others.size() == 1 ? others[0] : table.columns.size();
}

/// Where each of a file's ids lies along a fitted axis, and whether the axis has that very id.
struct Matches {
  std::vector<Index> places;
  std::vector<bool> exact;
};

/// A time that the axis lacks is served by the nearest that it has.
Matches match_times(const Axis& asked, const Axis& fitted) {
  const auto ticks = [](const std::string& label) {
    return moment_of_label(label).value_or(Moment{}).utc();
  };
  std::vector<std::pair<Ticks, Index>> known;
  for (const std::string& label : fitted.labels) known.emplace_back(ticks(label), known.size());
  std::ranges::sort(known);
  Matches matches;
  for (const std::string& label : asked.labels) {
    const Ticks time = ticks(label);
    auto near = std::ranges::lower_bound(known, std::pair{time, Index{0}});
    if (near == known.end() ||
        (near != known.begin() && time - near[-1].first <= near->first - time))
      --near;
    matches.places.push_back(near->second);
    matches.exact.push_back(near->first == time);
  }
  return matches;
}

/// Ids are looked up among the labels. Along an axis whose labels are no numbers, or that has
/// none, they may instead all be positions, which count from `first`.
Matches match_ids(const Axis& asked, const Axis& fitted, std::size_t first) {
  IdTable known;
  std::vector<Index> place_of;
  for (Index k = 0; k < fitted.labels.size(); ++k) {
    if (known.add(canonical_id(fitted.labels[k])) == place_of.size()) place_of.push_back(k);
  }
  const bool positions = std::ranges::none_of(fitted.labels, all_digits) &&
                         std::ranges::all_of(asked.labels, all_digits);
  Matches matches;
  for (const std::string& id : asked.labels) {
    std::size_t number = SIZE_MAX;
    if (positions) std::from_chars(id.data(), id.data() + id.size(), number);
    if (fitted.labels.empty() && !all_digits(id)) {
      throw InputError(
          fmt::format("{} is not an index; along this axis they count from {}", shown(id), first));
    }
    const Index found = known.find(id);
    matches.places.push_back(found != kUnseen               ? place_of[found]
                             : number - first < fitted.size ? static_cast<Index>(number - first)
                                                            : kUnseen);
    matches.exact.push_back(matches.places.back() != kUnseen);
  }
  return matches;
}

class AskedCells final : public CellFile {
 public:
  AskedCells(Table table, ListPlan plan, const std::vector<Axis>& axes, const ReadOptions& options)
      : table_(std::move(table)), plan_(std::move(plan)), answers_(*plan_.value) {
    name_ = options.value.empty() || all_digits(options.value) ? "value" : options.value;
    plan_.value.reset();
    own_ = read_listed(table_, plan_, {});
    Cells::Columns columns(axes.size());
    std::vector<bool> unseen(own_.gaps.size());
    for (std::size_t n = 0; n < axes.size(); ++n) {
      const Matches matches = plan_.index[n].time
                                  ? match_times(own_.axes[n], axes[n])
                                  : match_ids(own_.axes[n], axes[n], plan_.numbered ? 1 : 0);
      columns[n].reserve(unseen.size());
      for (const Index index : own_.gaps.axis(n)) {
        if (!matches.exact[index]) unseen[columns[n].size()] = true;
        columns[n].push_back(matches.places[index]);
      }
    }
    cells_ = Cells(std::move(columns));
    unseen_ = std::ranges::count(unseen, true);
  }

  [[nodiscard]] const Cells& cells() const override { return cells_; }
  [[nodiscard]] std::size_t unseen() const override { return unseen_; }

  void write(const Values& values, const io::Path& path) const override {
    const std::string extension = io::extension_of(path);
    const bool coordinates = extension == ".tns" || extension == ".mtx";
    const bool like_tns = plan_.numbered && plan_.declared.empty();
    const bool in_kind =
        plan_.numbered ? like_tns && (extension == ".tns" || path == "-") : !coordinates;
    if (!in_kind) return write_listing({own_.axes, own_.gaps, values, name_}, path);
    const auto editor = open_editor(table_, path);
    Row row;
    if (answers_ == table_.columns.size() && table_.layout.header) {
      RowReader(*table_.sheet, *table_.layout.header, table_.layout.begin).next(row);
      const Edit name{answers_, name_};
      editor->change(row, {&name, 1});
    }
    BodyReader body(table_, plan_.columns());
    for (std::size_t k = 0; body.next(row); ++k) {
      const Edit answer = table_.prediction(answers_, values[k]);
      editor->change(row, {&answer, 1});
    }
    editor->finish();
  }

 private:
  Table table_;
  ListPlan plan_;
  std::size_t answers_;
  std::string name_;
  /// The rows by the file's own ids.
  Listed own_;
  Cells cells_;
  std::size_t unseen_ = 0;
};

}  // namespace

ListPlan plan_asked(const Table& table, const std::vector<Axis>& axes, const ReadOptions& options) {
  const std::vector<std::size_t> columns = id_columns(table, axes, options);
  ListPlan plan{.value = answer_column(table, columns, options.value)};
  for (std::size_t n = 0; n < axes.size(); ++n) {
    IndexColumn& index = plan.index.emplace_back(IndexColumn{.column = columns[n]});
    if (!has_dates(axes[n])) continue;
    const Column& column = table.columns[columns[n]];
    const bool positions = axes[n].bin.empty() && column.kind == Content::number && column.whole &&
                           column.most < static_cast<double>(axes[n].size);
    if (!positions) index.time = TimeColumn::find(table, columns[n], options.day_first, true);
    index.bin = axes[n].bin;
  }
  return plan;
}

std::unique_ptr<CellFile> asked_cells(Table table, ListPlan plan, const std::vector<Axis>& axes,
                                      const ReadOptions& options) {
  return std::make_unique<AskedCells>(std::move(table), std::move(plan), axes, options);
}

}  // namespace tenfill::table
