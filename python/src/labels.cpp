#include "labels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/table/datasets.hpp"
#include "io/table/wide_rows.hpp"

namespace tenfill::python {
namespace {

/// Rows need a number, or the readers would take those with an empty label for padding.
enum class Filler { no, yes };

std::string field_of(const LabelColumn& column, std::size_t row) {
  if (const auto* times = std::get_if<std::vector<table::Moment>>(&column.cells)) {
    const table::Moment time = (*times)[row];
    return time.local == kNoTime ? "" : table::iso_text(time, true);
  }
  const std::string& text = std::get<std::vector<std::string>>(column.cells)[row];
  return text.empty() || table::all_digits(text) ? text : table::in_quotes(text);
}

/// Columns of one length as CSV. Their names are not in the text.
class ColumnSheet : public table::Sheet {
 public:
  ColumnSheet(std::span<const LabelColumn> columns, Filler filler, bool all_rows)
      : all_rows_(all_rows) {
    const auto rows = std::visit([](const auto& cells) { return cells.size(); }, columns[0].cells);
    for (std::size_t row = 0; row < rows; ++row) {
      starts_.push_back(spelled_.size());
      for (const LabelColumn& column : columns) spelled_.append(field_of(column, row)) += ',';
      if (filler == Filler::yes) spelled_ += "0.5,";
      spelled_.back() = '\n';
    }
    text = spelled_;
  }

  [[nodiscard]] std::string place(std::size_t offset) const override {
    if (!all_rows_) return "the table";
    return fmt::format("row {}", std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1);
  }

 private:
  std::string spelled_;
  std::vector<std::size_t> starts_;
  bool all_rows_;
};

table::Table table_of(std::span<const LabelColumn> columns, Filler filler, bool all_rows = false) {
  auto sheet = std::make_shared<ColumnSheet>(columns, filler, all_rows);
  table::Layout layout{.header = 0, .end = sheet->text.size()};
  for (const LabelColumn& column : columns) layout.names.push_back(column.name);
  if (filler == Filler::yes) layout.names.emplace_back("filler");
  return {std::move(sheet), std::move(layout), ReadOptions{.decimal = '.'}};
}

std::vector<Index> only_axis(const Cells& cells) {
  return {cells.axis(0).begin(), cells.axis(0).end()};
}

}  // namespace

bool may_label_rows(const std::string& name, const std::string& example) {
  const table::Content kind = table::kind_of(example, table::MissingCodes());
  const table::Column column{.name = name};
  return kind == table::Content::date || kind == table::Content::clock ||
         (kind == table::Content::number && (column.named_as_id() || column.named_as_time()));
}

RowAxis row_axis(const std::vector<LabelColumn>& columns, std::optional<bool> day_first) {
  const table::Table spelled = table_of(columns, Filler::yes, true);
  const table::WidePlan plan(spelled, {.day_first = day_first});
  table::WideRows rows(spelled, plan, false);
  table::BodyReader body(spelled, plan.keys);
  for (table::Row row; body.next(row);) rows.add(row);
  RowAxis found{.axis = rows.finish(),
                .hidden = rows.hidden(),
                .measured = {plan.data.begin(), plan.data.end() - 1},
                .warnings = rows.warnings};
  if (rows.moved()) {
    for (std::size_t row = 0; row < rows.count(); ++row) {
      found.places.push_back(static_cast<Index>(rows.place(row)));
    }
  }
  return found;
}

std::optional<LongColumns> long_columns(const std::vector<LabelColumn>& sample,
                                        const ReadOptions& options) {
  // Some rows cannot settle the order of day and month; id_axis sees them all.
  ReadOptions settled = options;
  settled.day_first = true;
  const auto plan = table::plan_list(table_of(sample, Filler::no), settled);
  if (!plan) return std::nullopt;
  LongColumns found{.value = *plan->value};
  for (const table::IndexColumn& index : plan->index) {
    found.index.emplace_back(index.column, index.bin);
  }
  return found;
}

table::MadeAxis id_axis(const LabelColumn& ids, const std::string& bin,
                        std::optional<bool> day_first) {
  const table::Table spelled = table_of({&ids, 1}, Filler::yes);
  const ReadOptions options{.index = {bin.empty() ? ids.name : ids.name + ":" + bin},
                            .day_first = day_first};
  table::Listed listed = table::read_listed(spelled, *table::plan_list(spelled, options), options);
  return {std::move(listed.axes[0]), only_axis(listed.cells)};
}

std::vector<Index> find_ids(const LabelColumn& ids, const Axis& axis,
                            std::optional<bool> day_first) {
  table::Table spelled = table_of({&ids, 1}, Filler::yes);
  const ReadOptions options{.index = {ids.name}, .day_first = day_first};
  table::ListPlan plan = table::plan_asked(spelled, {axis}, options);
  return only_axis(table::asked_cells(std::move(spelled), plan, {axis}, options)->cells());
}

}  // namespace tenfill::python
