#include "harness.hpp"
#include "io/formats/netcdf_classic.hpp"

void tenfill::fuzz::test(std::string_view input) { io::require_whole_classic(input); }
