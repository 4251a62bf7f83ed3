#include "harness.hpp"
#include "io/table/datasets.hpp"
#include "io/table/sheet/text_sheet.hpp"

void tenfill::fuzz::test(std::string_view input) {
  const std::vector<Axis> axes = {
      {.size = 2, .name = "user", .labels = {"7", "ann"}},
      {.size = 3},
      {.size = 2, .name = "when", .labels = {"2024-01", "2024-03"}, .time = true, .bin = "month"}};
  const auto cells =
      table::sheet_cells(table::delimited_sheet(file_of(input), ".csv", {}), axes, {});
  for (std::size_t n = 0; n < axes.size(); ++n) {
    for (const Index index : cells->cells().axis(n))
      require(index < axes[n].size || index == kUnseen);
  }
  use(*cells, "out.csv");
}
