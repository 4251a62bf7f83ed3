#include "harness.hpp"
#include "io/table/coordinates/coordinates.hpp"

void tenfill::fuzz::test(std::string_view input) {
  use(*table::matrix_market_dataset(file_of(input), {}), "out.mtx");
  use(*table::matrix_market_cells(file_of(input), plain_axes({3, 4})), "out.mtx");
}
