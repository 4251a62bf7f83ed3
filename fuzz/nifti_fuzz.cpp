#include "harness.hpp"
#include "io/formats/nifti.hpp"

void tenfill::fuzz::test(std::string_view input) {
  const io::ArrayContent volume = io::parse_nifti(file_of(input));
  (void)io::decode(volume.array, volume.coding);
}
