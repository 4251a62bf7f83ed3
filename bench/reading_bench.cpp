// Prints the least of three times, in seconds, that reading a file takes on all OpenMP threads.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "tenfill/files.hpp"

int main(int count, char** words) {
  if (count != 2) {
    fmt::print(stderr, "usage: reading_bench FILE\n");
    return 2;
  }
  double least = HUGE_VAL;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    const auto dataset = tenfill::read_dataset(words[1]);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    least = std::min(least, taken.count());
  }
  fmt::print("{}\n", least);
}
