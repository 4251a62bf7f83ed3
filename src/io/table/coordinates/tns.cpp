#include <fmt/format.h>

#include "io/table/coordinates/coordinates.hpp"
#include "io/table/datasets.hpp"
#include "io/table/sheet/text_sheet.hpp"

namespace tenfill::table {
namespace {

/// The table starts at the first line that is no comment, and has that line's width.
Table tns_table(io::Bytes file, ReadOptions options) {
  const auto sheet = text_sheet(std::move(file), ".tns", options.encoding);
  sheet->separator = kBlanks;
  RowReader rows(*sheet, sheet->start, sheet->text.size());
  Row row;
  do {
    if (!rows.next(row)) throw InputError("it is empty: there are no cells");
  } while (row.filled() == 0 || row.fields[0].find_first_of("#%") == 0);
  options.decimal = options.decimal.value_or('.');
  const Layout layout{.names = std::vector<std::string>(row.fields.size()),
                      .begin = row.begin,
                      .end = sheet->text.size()};
  return {sheet, layout, options};
}

ListPlan tns_plan(std::size_t order) {
  ListPlan plan{.value = order, .numbered = true};
  for (std::size_t n = 0; n < order; ++n) plan.index.push_back({n});
  return plan;
}

}  // namespace

std::unique_ptr<Dataset> tns_dataset(io::Bytes file, const ReadOptions& options) {
  Table table = tns_table(std::move(file), options);
  const std::size_t order = table.columns.size() - 1;
  if (order == 0 || order > kMaxOrder) {
    table.sheet->fail(table.layout.begin,
                      fmt::format("there are {} indices before the value; tenfill takes 1 to {}",
                                  order, kMaxOrder));
  }
  table.exhaustive = true;  // The format fixes what the columns are.
  return long_dataset(std::move(table), tns_plan(order), options);
}

std::unique_ptr<CellFile> tns_cells(io::Bytes file, const std::vector<Axis>& axes) {
  Table table = tns_table(std::move(file), {});
  const std::size_t width = table.columns.size();
  if (width != axes.size() && width != axes.size() + 1) {
    table.sheet->fail(table.layout.begin,
                      fmt::format("there are {} numbers, and a cell of the data has {} indices",
                                  width, axes.size()));
  }
  return asked_cells(std::move(table), tns_plan(axes.size()), axes, {});
}

}  // namespace tenfill::table
