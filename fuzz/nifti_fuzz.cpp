#include "harness.hpp"
#include "io/formats/nifti.hpp"

void tenfill::fuzz::test(std::string_view input) {
  const io::Layer volume = io::parse_nifti(file_of(input)).layers.front();
  (void)io::decode(volume.array, volume.coding);
}
