#include <fmt/format.h>

#include <algorithm>

#include "core/wording.hpp"
#include "io/table/datasets.hpp"
#include "io/table/row_sink.hpp"
#include "table/ids.hpp"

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

class LongTable final : public Dataset {
 public:
  LongTable(Table table, ListPlan plan, const ReadOptions& options)
      : table_(std::move(table)), plan_(std::move(plan)) {
    Listed listed = read_listed(table_, plan_, options);
    if (listed.values.empty() && options.parts == 1) {
      throw InputError(fmt::format("nothing is observed: column {} holds no number",
                                   shown(table_.name(*plan_.value))));
    }
    data_ = Observations::list(std::move(listed.axes), listed.cells, listed.values);
    gaps_ = listed.gaps;
  }

  [[nodiscard]] const Observations& observations() const override { return data_; }
  [[nodiscard]] const CellFile* gaps() const override { return &gap_rows_; }

  [[nodiscard]] std::vector<std::string> describe() const override {
    std::vector<std::string> lines = {table_.describe()};
    std::vector<std::string> names;
    for (const IndexColumn& index : plan_.index) {
      names.push_back(table_.name(index.column) + (index.bin.empty() ? "" : ":" + index.bin));
    }
    lines.push_back(fmt::format("a list of {}, {} without a value: --index {} --value {}",
                                counted(data_.count() + gaps_.size(), "row"),
                                with_commas(gaps_.size()), fmt::join(names, ","),
                                table_.name(*plan_.value)));
    if (data_.values().precision() == Precision::float32)
      lines.emplace_back("values are held as float32");
    return lines;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> all = table_.warnings();
    for (const Axis& axis : data_.axes()) {
      if (auto twins = plan_.numbered ? std::nullopt : near_twins(axis))
        all.push_back(std::move(*twins));
    }
    return all;
  }

  void write(const Values& grid, const std::filesystem::path& path) const override {
    const std::vector<std::size_t> offsets = gaps_.offsets(data_.shape());
    std::vector<double> fills;
    std::vector<bool> listed(grid.size());
    for (const std::size_t offset : offsets) {
      fills.push_back(grid[offset]);
      listed[offset] = true;
    }
    for (const std::size_t offset : data_.cells().offsets(data_.shape())) listed[offset] = true;
    const auto editor = open_editor(table_, path);
    const Row last = fill_gaps(*editor, std::move(fills));
    const std::vector<std::vector<std::string>> ids = spelled_ids(last);
    const Shape steps = strides(data_.shape());
    std::vector<Edit> edits;
    for (std::size_t offset = 0; offset < grid.size(); ++offset) {
      if (listed[offset] || std::isnan(grid[offset])) continue;
      edits = {table_.fill(*plan_.value, grid[offset])};
      for (std::size_t n = 0; n < ids.size(); ++n) {
        edits.push_back({plan_.index[n].column, ids[n][offset / steps[n] % ids[n].size()]});
      }
      std::ranges::stable_sort(edits, {}, &Edit::column);
      // A time column that gives two axes is written once.
      const auto same = [](const Edit& a, const Edit& b) { return a.column == b.column; };
      edits.erase(std::unique(edits.begin(), edits.end(), same), edits.end());
      editor->add(last, edits);
    }
    editor->finish();
  }

 private:
  struct GapRows final : CellFile {
    explicit GapRows(const LongTable& whole) : list(whole) {}
    [[nodiscard]] const Cells& cells() const override { return list.gaps_; }
    void write(const Values& values, const std::filesystem::path& path) const override {
      const auto editor = open_editor(list.table_, path);
      if (!values.empty()) list.fill_gaps(*editor, values);
      editor->finish();
    }
    const LongTable& list;
  };

  /// Returns the last row.
  Row fill_gaps(Editor& editor, const Values& values) const {
    BodyReader body(table_, plan_.columns());
    Row last;
    std::size_t gap = 0;
    for (Row row; body.next(row); std::swap(row, last)) {
      if (!std::isnan(table_.number(row, *plan_.value))) continue;
      const double value = values[gap++];
      if (std::isnan(value)) continue;
      const Edit edit = table_.fill(*plan_.value, value);
      editor.change(row, {&edit, 1});
    }
    return last;
  }

  /// The labels of each axis, with times as `example` has them. A bin is given by its start.
  [[nodiscard]] std::vector<std::vector<std::string>> spelled_ids(const Row& example) const {
    std::vector<std::vector<std::string>> ids;
    for (const IndexColumn& index : plan_.index) {
      ids.push_back(data_.axes()[ids.size()].labels);
      if (!index.time || (index.time->plain() && index.bin.empty())) continue;
      for (std::string& id : ids.back()) {
        const auto moment = moment_of_label(id);
        const Ticks zone =
            index.time->read(table_, example.begin, example.fields[index.column]).offset;
        if (!moment) continue;
        id = index.time->spell(index.bin.empty() ? moment->utc() + zone : moment->local,
                               example.text(index.column));
      }
    }
    return ids;
  }

  Table table_;
  ListPlan plan_;
  Observations data_;
  Cells gaps_;
  GapRows gap_rows_{*this};
};

}  // namespace

std::unique_ptr<Dataset> long_dataset(Table table, ListPlan plan, const ReadOptions& options) {
  return std::make_unique<LongTable>(std::move(table), std::move(plan), options);
}

}  // namespace tenfill::table
