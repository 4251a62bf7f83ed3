#include "harness.hpp"
#include "io/table/coordinates/coordinates.hpp"

void tenfill::fuzz::test(std::string_view input) {
  if (input.size() % 4 == 0)
    return use(*table::tns_cells(file_of(input), plain_axes({3, 4})), "out.csv");
  use(*table::tns_dataset(file_of(input), {}), "out.tns");
}
