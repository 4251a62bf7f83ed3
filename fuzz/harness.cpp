#include "harness.hpp"

#include <cstdio>

namespace tenfill::fuzz {

ReadOptions options_for(std::string_view input) {
  switch (input.size() % 8) {
    case 1:
      return {.index = {"1", "2"}, .value = "3"};
    case 2:
      return {.index = {"1:week", "2"}, .day_first = false};
    case 3:
      return {.missing = {"0"}, .day_first = true, .complete_time = true};
    case 4:
      return {.day_first = true, .complete_time = true, .horizon = 2};
    case 5:
      return {.kinds = {{"2", Kind::id}}, .time = {"1"}};
    default:
      return {};
  }
}

void use(const Dataset& dataset, const char* output) {
  constexpr std::size_t kMostWritten = 5000;
  (void)dataset.describe();
  (void)dataset.warnings();
  if (dataset.gaps() != nullptr) use(*dataset.gaps(), output);
  const std::size_t cells = cell_count(dataset.observations().shape());
  std::remove(output);  // Some file systems flush a file that is written over.
  if (cells <= kMostWritten) dataset.write(std::vector<double>(cells, 1.0 / 3), output);
}

void use(const CellFile& cells, const char* output) {
  std::remove(output);
  cells.write(std::vector<double>(cells.cells().size(), -1e-7), output);
}

}  // namespace tenfill::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    tenfill::fuzz::test({reinterpret_cast<const char*>(data), size});
  } catch (const tenfill::InputError&) {
    return 0;
  }
  return 0;
}
