#include "methods/records/row_density.hpp"

#include <algorithm>

namespace tenfill::records {
namespace {

constexpr std::size_t kWidestFullLinear = 64;
constexpr std::size_t kLinearRank = 24;

}  // namespace

std::unique_ptr<LinearDensity> fit_linear(const Coding& coding, const Rows& table,
                                          std::uint64_t seed) {
  const std::size_t columns = table.cols();
  const bool full = columns <= kWidestFullLinear;
  const Rows few = pick_rows(table, row_range(0, std::min(table.rows(), 500 + 8 * columns)));
  auto density = full ? full_gaussian(coding, 1) : factor_gaussian(few, kLinearRank, seed);
  for (int step = 0; step < (full ? 6 : 2); ++step) density->improve(few);
  for (int step = 0; step < 2; ++step) density->improve(table);
  return density;
}

std::unique_ptr<LinearDensity> restore_linear(const Coding& coding, const ModelState& part) {
  return part.kind == "loadings" ? factor_gaussian(coding, part) : full_gaussian(coding, part);
}

double full_gaussian_work(double columns, double gaps) {
  return 20 + 4 * columns + 0.04 * columns * columns + gaps * (20 + gaps * (5 + 0.04 * gaps));
}

double factor_gaussian_work(double columns, double rank) {
  return columns * (4 + 0.012 * rank * rank) + rank * (30 + 3 * rank);
}

double linear_work(double columns, double gaps) {
  return columns <= kWidestFullLinear ? full_gaussian_work(columns, gaps)
                                      : factor_gaussian_work(columns, kLinearRank);
}

std::size_t parts_for(std::size_t rows) { return std::clamp<std::size_t>(rows / 384, 1, 16); }

}  // namespace tenfill::records
