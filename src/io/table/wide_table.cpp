#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/wording.hpp"
#include "io/mask.hpp"
#include "io/table/datasets.hpp"
#include "io/table/row_sink.hpp"
#include "io/table/wide_plan.hpp"
#include "io/table/wide_rows.hpp"
#include "table/ids.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

Axis data_axis(const Table& table, const WidePlan& plan) {
  if (!table.layout.header) return {.size = plan.data.size(), .name = "column"};
  std::vector<std::string> names;
  for (const std::size_t column : plan.data) names.push_back(table.name(column));
  return column_axis(std::move(names));
}

class WideTable final : public Dataset {
 public:
  WideTable(Table table, const ReadOptions& options)
      : table_(std::move(table)),
        plan_(table_, options),
        rows_(table_, plan_, options.complete_time) {
    const std::size_t width = plan_.data.size();
    Buffer<double> grid = read_numbers();
    if (grid.empty()) throw InputError("it has no rows of data");
    Axis rows = rows_.finish();
    if (!options.mask.empty()) {
      const auto mask = io::read_mask(options.mask, {grid.size() / width, width});
      for (std::size_t at = 0; at < grid.size(); ++at) grid[at] = mask[at] != 0 ? NAN : grid[at];
    }
    if (rows_.moved()) grid = in_time_order(grid, rows.size);
    data_ = Observations::dense({std::move(rows), data_axis(table_, plan_)}, std::move(grid));
  }

  [[nodiscard]] const Observations& observations() const override { return data_; }
  [[nodiscard]] std::vector<std::size_t> hidden_rows() const override { return rows_.hidden(); }

  [[nodiscard]] std::vector<std::string> describe() const override {
    std::vector<std::string> lines = {table_.describe()};
    lines.push_back(fmt::format("a wide table of {} and {} of numbers",
                                counted(rows_.count(), "row"),
                                counted(plan_.data.size(), "column")));
    std::vector<std::string> others;
    for (std::size_t k = 0; k < table_.columns.size(); ++k) {
      if (table_.columns[k].cells == table_.columns[k].gaps ||
          std::ranges::binary_search(plan_.data, k))
        continue;
      others.push_back(shown(table_.name(k)));
    }
    if (!others.empty()) lines.push_back("columns that pass through: " + first_few(others, 12));
    if (!rows_.summary.empty()) lines.push_back(rows_.summary);
    return lines;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> all = table_.warnings();
    all.insert(all.end(), plan_.warnings.begin(), plan_.warnings.end());
    all.insert(all.end(), rows_.warnings.begin(), rows_.warnings.end());
    return all;
  }

  void write(const Values& grid, const std::filesystem::path& path) const override {
    rewrite(path, [&](std::size_t at, std::size_t column, std::vector<Edit>& edits) {
      if (is_filled(grid, at)) edits.push_back(table_.fill(column, grid[at]));
    });
  }

  bool write_flags(const Values& grid, const std::filesystem::path& path) const override {
    rewrite(path, [&](std::size_t at, std::size_t column, std::vector<Edit>& edits) {
      edits.push_back({column, is_filled(grid, at) ? "1" : "0", is_filled(grid, at)});
    });
    return true;
  }

 private:
  [[nodiscard]] bool is_filled(const Values& grid, std::size_t at) const {
    return std::isnan(data_.values()[at]) && !std::isnan(grid[at]);
  }

  /// The numbers in the file's order.
  Buffer<double> read_numbers() {
    constexpr std::size_t kPieceBytes = std::size_t{4} << 20;
    if (table_.layout.end - table_.layout.begin > kPieceBytes && usable_threads() > 1) {
      try {
        return read_pieces(kPieceBytes);
      } catch (const InputError&) {
        // A piece may have begun within quotes. Reading in one piece meets the first true fault.
      }
    }
    return read_pieces(table_.layout.end);
  }

  /// Threads read pieces of whole lines, each to its place in the grid.
  Buffer<double> read_pieces(std::size_t bytes) {
    const std::size_t width = plan_.data.size();
    const std::size_t end = table_.layout.end;
    std::vector<std::size_t> starts = {table_.layout.begin};
    while (starts.back() < end)
      starts.push_back(std::min(end, table_.sheet->line_from(starts.back() + bytes)));
    std::vector<WideRows> pieces(starts.size() - 1, rows_);
    std::vector<std::size_t> first_rows(starts.size(), 0);
    run_tasks(pieces.size(), [&](std::size_t k) {
      first_rows[k + 1] = std::min(table_.sheet->count_lines(starts[k], starts[k + 1]),
                                   (starts[k + 1] - starts[k]) / table_.columns.size() + 1);
    });
    std::partial_sum(first_rows.begin(), first_rows.end(), first_rows.begin());
    require_room(first_rows.back());
    Buffer<double> grid(first_rows.back() * width);
    run_tasks(pieces.size(), [&](std::size_t k) {
      double* into = grid.data() + first_rows[k] * width;
      WideRows rows = rows_;
      BodyReader body(table_, plan_.keys, starts[k], starts[k + 1]);
      for (Row row; body.next(row);) {
        if (rows.count() == first_rows[k + 1] - first_rows[k])
          throw InputError("the file changed while it was read");
        rows.add(row);
        for (const std::size_t column : plan_.data) *into++ = table_.number(row, column);
      }
      if (starts[k + 1] < end && body.offset() != starts[k + 1])
        throw InputError("a row lies in two pieces");
      pieces[k].append(rows);
    });
    for (std::size_t k = 0; k < pieces.size(); ++k) {
      if (first_rows[k] != rows_.count()) {
        std::memmove(grid.data() + rows_.count() * width, grid.data() + first_rows[k] * width,
                     pieces[k].count() * width * sizeof(double));
      }
      rows_.append(pieces[k]);
    }
    grid.resize(rows_.count() * width);
    return grid;
  }

  void require_room(std::size_t rows) const {
    require_memory(static_cast<double>(rows * plan_.data.size()) * sizeof(double),
                   fmt::format("a table of {} x {} cells", rows, plan_.data.size()));
  }

  [[nodiscard]] Buffer<double> in_time_order(const Buffer<double>& read, std::size_t size) const {
    const std::size_t width = plan_.data.size();
    require_room(size);
    Buffer<double> grid(size * width, NAN);
    for (std::size_t row = 0; row < rows_.count(); ++row) {
      std::copy_n(&read[row * width], width, &grid[rows_.place(row) * width]);
    }
    return grid;
  }

  /// Writes the table with the edits that `edit_cell` adds for each cell of the grid.
  template <class EditCell>
  void rewrite(const std::filesystem::path& path, EditCell edit_cell) const {
    const auto editor = open_editor(table_, path);
    const auto edits_of = [&](std::size_t place, std::vector<Edit> edits) {
      std::size_t at = place * plan_.data.size();
      for (const std::size_t column : plan_.data) edit_cell(at++, column, edits);
      std::ranges::sort(edits, {}, &Edit::column);
      return edits;
    };
    BodyReader body(table_, plan_.keys);
    Row row;
    for (std::size_t k = 0; body.next(row); ++k) {
      if (const auto edits = edits_of(rows_.place(k), {}); !edits.empty())
        editor->change(row, edits);
      for (const std::size_t place : rows_.added_below(k)) {
        editor->add(row, edits_of(place, rows_.time_cells(place, row)));
      }
    }
    editor->finish();
  }

  Table table_;
  WidePlan plan_;
  WideRows rows_;
  Observations data_;
};

}  // namespace

std::unique_ptr<Dataset> wide_dataset(Table table, const ReadOptions& options) {
  return std::make_unique<WideTable>(std::move(table), options);
}

}  // namespace tenfill::table
