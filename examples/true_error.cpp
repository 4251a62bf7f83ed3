// Prints the error of a fill over the gaps, where the truth is known.
//   true_error GAPS FILLED TRUTH

#include <cmath>
#include <cstdio>
#include <exception>

#include "tenfill/files.hpp"

namespace {

tenfill::Values grid_of(const char* path) {
  return tenfill::read_dataset(path)->observations().to(tenfill::Storage::dense).values();
}

int print_error(const tenfill::Values& gaps, const tenfill::Values& filled,
                const tenfill::Values& truth) {
  if (filled.size() != gaps.size() || truth.size() != gaps.size()) {
    std::fputs("the three files differ in size\n", stderr);
    return 2;
  }
  double count = 0;
  double squares = 0;
  double absolutes = 0;
  double true_squares = 0;
  for (std::size_t at = 0; at < gaps.size(); ++at) {
    if (!std::isnan(gaps[at])) continue;
    const double error = filled[at] - truth[at];
    count += 1;
    squares += error * error;
    absolutes += std::abs(error);
    true_squares += truth[at] * truth[at];
  }
  std::printf("True error over the %.0f gaps: RMSE %.3g, MAE %.3g (%.2g%% of the true values).\n",
              count, std::sqrt(squares / count), absolutes / count,
              100 * std::sqrt(squares / true_squares));
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 4) return print_error(grid_of(argv[1]), grid_of(argv[2]), grid_of(argv[3]));
  std::fputs("usage: true_error GAPS FILLED TRUTH\n", stderr);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
