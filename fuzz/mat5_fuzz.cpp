#include "harness.hpp"
#include "io/formats/mat5.hpp"

void tenfill::fuzz::test(std::string_view input) {
  constexpr std::size_t kCellsOfSeeds = 6;
  const io::Mat5Frames frames(file_of(input));
  for (std::size_t k = 0; k < frames.size(); ++k) {
    (void)frames.surround(k, kCellsOfSeeds, std::vector<std::size_t>(input.size() / 8 % 2));
  }
  for (std::size_t k = 0; k < frames.size(); ++k) (void)frames.surround_sparse(k);
}
