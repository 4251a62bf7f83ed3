#include "harness.hpp"
#include "io/formats/npy.hpp"

void tenfill::fuzz::test(std::string_view input) {
  (void)io::decode(io::parse_npy(file_of(input)));
}
