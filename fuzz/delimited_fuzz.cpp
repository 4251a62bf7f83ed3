#include <cstdio>

#include "harness.hpp"
#include "io/table/datasets.hpp"
#include "io/table/sheet/text_sheet.hpp"

void tenfill::fuzz::test(std::string_view input) {
  const ReadOptions options = options_for(input);
  const auto dataset =
      table::sheet_dataset(table::delimited_sheet(file_of(input), ".csv", options), options);
  use(*dataset, input.size() % 5 == 0 ? "out.tsv" : "out.csv");
  if (dataset->gaps() != nullptr || options.complete_time || dataset->observations().order() > 2)
    return;
  // With nothing filled, a wide table comes back byte for byte.
  std::remove("out.csv");
  dataset->write(dataset->observations().values(), "out.csv");
  require(io::read_file("out.csv").view == input);
}
