#include "io/table/datasets.hpp"

#include <algorithm>

#include "io/format.hpp"
#include "io/mask.hpp"
#include "io/table/export.hpp"
#include "io/table/row_sink.hpp"
#include "io/table/sheet/sheet_frame.hpp"
#include "io/table/sheet/sheet_patcher.hpp"
#include "table/list/asked.hpp"
#include "table/typing.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

class SheetDataset final : public PlannedDataset {
 public:
  SheetDataset(Table table, std::vector<std::size_t> keys, std::unique_ptr<Plan> plan)
      : PlannedDataset(std::move(plan)), table_(std::move(table)), keys_(std::move(keys)) {}

  [[nodiscard]] std::vector<std::string> describe() const override {
    std::vector<std::string> lines = plan().description;
    lines.insert(lines.begin(), table_.describe());
    return lines;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> all = table_.warnings();
    all.insert(all.end(), plan().warnings.begin(), plan().warnings.end());
    return all;
  }

  bool write_flags(const Values& grid, const std::filesystem::path& path) const override {
    write_answer({.values = grid, .as_flags = true}, path);
    return true;
  }

  void write_answer(const Answer& answer, const std::filesystem::path& path) const override {
    write_patched(table_, keys_, plan(), answer, path);
  }

 private:
  Table table_;
  std::vector<std::size_t> keys_;
};

class AskedCells final : public CellFile {
 public:
  AskedCells(Table table, ListPlan plan, const std::vector<Axis>& axes, const ReadOptions& options)
      : table_(std::move(table)), plan_(std::move(plan)), answers_(*plan_.value) {
    name_ = options.value.empty() || all_digits(options.value) ? "value" : options.value;
    plan_.value.reset();
    asked_ = asked_in(read_list_frame(table_, plan_, {}), plan_, axes);
  }

  [[nodiscard]] const Cells& cells() const override { return asked_.cells; }
  [[nodiscard]] std::size_t unseen() const override { return asked_.unseen; }

  void write(const Values& values, const io::Path& path) const override {
    const std::string extension = io::extension_of(path);
    const bool coordinates = extension == ".tns" || extension == ".mtx";
    const bool like_tns = plan_.numbered && plan_.declared.empty();
    const bool in_kind =
        plan_.numbered ? like_tns && (extension == ".tns" || path == "-") : !coordinates;
    if (!in_kind) return write_listing({asked_.own.axes, asked_.own.gaps, values, name_}, path);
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
  Asked asked_;
};

/// Names the columns of a table without a header that has MovieLens's layout.
void name_rating_columns(Table& table) {
  auto& columns = table.columns;
  if (table.layout.header || columns.size() < 2 || columns.size() > 4) return;
  const auto within = [](const Column& column, double least, double most) {
    return column.kind == Content::number && column.style.least >= least &&
           column.style.most <= most;
  };
  const auto ids = [](const Column& column) { return column.gaps == 0 && column.whole; };
  const bool timed =
      columns.size() > 2 && columns.back().whole && within(columns.back(), 3e8, 4.2e9);
  const bool rated = columns.size() == 4 && (columns[2].numbers == 0 || within(columns[2], 0, 10));
  const bool like = rated && timed && ids(columns[0]) && ids(columns[1]);
  if (!like && table.sheet->separator != kDoubleColon) return;
  columns[0].name = "userId";
  columns[1].name = "movieId";
  if (columns.size() > 2) columns[2].name = "rating";
  if (timed) columns.back().name = "timestamp";
}

std::unique_ptr<Dataset> table_dataset(Table table, ReadOptions options) {
  name_rating_columns(table);
  // A list is known by its first rows, so that a long one is never held as a whole frame.
  const bool given = !options.index.empty() || !options.value.empty();
  if (given || (table.columns.size() > 2 && table.columns.size() <= kMaxOrder + 2)) {
    const Frame sample = typed_sample(read_sample(table), options);
    const auto list = given ? given_list(sample, options) : evident_list(sample, options);
    // Rows further down may lack a label, which records may and a list may not.
    const auto complete = [&](std::size_t column) {
      return table.columns[column].gaps == 0 || sample.rows >= table.columns[column].cells;
    };
    if (list && (given || std::ranges::all_of(list->columns(), complete)))
      return long_dataset(std::move(table), *list, options);
  }
  if (options.parts > 1)
    throw InputError("only a list can be read in parts; name its columns with --index");
  auto plan = plan_frame(read_frame(table), options,
                         [&](const Shape& shape) { return io::read_mask(options.mask, shape); });
  std::vector<std::size_t> keys = key_columns(table);
  return std::make_unique<SheetDataset>(std::move(table), std::move(keys), std::move(plan));
}

Layout layout_with_rows(const Sheet& sheet, const LayoutHints& hints) {
  Layout layout = find_layout(sheet, hints);
  if (layout.begin == layout.end) throw InputError("it has a header and no rows");
  return layout;
}

}  // namespace

Listed read_listed(const Table& table, ListPlan plan, const ReadOptions& options) {
  Frame frame = read_list_frame(table, plan, options);
  (void)type_columns(frame, wishes_of_list(frame, plan, options), options);
  return list_of(frame, plan, options);
}

std::unique_ptr<Dataset> long_dataset(Table table, const ListPlan& plan,
                                      const ReadOptions& options) {
  auto planned = plan_frame(read_list_frame(table, plan, options), plan, options);
  return std::make_unique<SheetDataset>(std::move(table), plan.columns(), std::move(planned));
}

std::unique_ptr<CellFile> asked_cells(Table table, ListPlan plan, const std::vector<Axis>& axes,
                                      const ReadOptions& options) {
  return std::make_unique<AskedCells>(std::move(table), std::move(plan), axes, options);
}

std::unique_ptr<Dataset> sheet_dataset(const std::shared_ptr<const Sheet>& sheet,
                                       const ReadOptions& options) {
  const Layout layout = layout_with_rows(
      *sheet, {MissingCodes(options.missing), options.header, named_columns(options)});
  return with_table(sheet, layout, options,
                    [&](Table table) { return table_dataset(std::move(table), options); });
}

std::unique_ptr<CellFile> sheet_cells(const std::shared_ptr<const Sheet>& sheet,
                                      const std::vector<Axis>& axes, const ReadOptions& options) {
  LayoutHints hints{MissingCodes(), options.header, named_columns(options)};
  if (hints.names.empty()) {
    for (const Axis& axis : axes) hints.names.push_back(axis.name.empty() ? "axis" : axis.name);
  }
  Table table(sheet, find_layout(*sheet, hints), options);
  name_rating_columns(table);
  ListPlan plan =
      plan_asked(typed_sample(read_sample(table), {.decimal = options.decimal}), axes, options);
  return asked_cells(std::move(table), std::move(plan), axes, options);
}

Frame side_frame(const std::shared_ptr<const Sheet>& sheet, const ReadOptions& options) {
  return with_table(sheet, layout_with_rows(*sheet, {}), options,
                    [](const Table& table) { return read_frame(table, 1); });
}

}  // namespace tenfill::table
