#include <gmock/gmock.h>

#include <algorithm>

#include "core/moments.hpp"
#include "kernels/axis_product.hpp"
#include "methods/nuclear/fixtures.hpp"

namespace tenfill {
namespace {

std::size_t rank_along(const Observations& grid, std::size_t axis) {
  const std::size_t n = grid.shape()[axis];
  std::vector<double> gram(n * n);
  std::vector<double> values(n);
  axis_gram(grid.shape(), axis, grid.values().span<double>().data(), {gram.data(), n, n});
  symmetric_eigen<double>({gram.data(), n, n}, values);
  return std::ranges::count_if(values, [&](double value) { return value > 1e-12 * values[0]; });
}

TEST(Synth, TheReferenceTensorHasItsRanksMeanAndShare) {
  const Synthetic made = synthesize({.shape = {10, 12, 9}, .rank = {2, 4, 3}, .observed = 0.25});
  EXPECT_THAT(
      (Shape{rank_along(made.truth, 0), rank_along(made.truth, 1), rank_along(made.truth, 2)}),
      testing::ElementsAre(2, 4, 3));
  EXPECT_NEAR(moments(made.truth.values()).mean, 1, 1e-9);
  EXPECT_EQ(made.given.count(), 270);
}

TEST(Synth, SumsOfOuterProductsHaveTheirRankAndSign) {
  for (const std::string kind : {"cp", "nonnegative", "sensors"}) {
    const Synthetic made =
        synthesize({.kind = kind, .shape = {8, 14, 24}, .rank = {4}, .noise = 1});
    EXPECT_EQ(rank_along(made.truth, 1), 4);
    EXPECT_EQ(moments(made.given.values()).least >= 0, kind != "cp");
  }
}

TEST(Synth, NoiseIsAShareOfTheDeviationAndTheSeedDecidesAll) {
  SynthOptions options{.shape = {30, 30, 30}, .observed = 1, .noise = 0.1};
  const Synthetic made = synthesize(options);
  EXPECT_NEAR(relative_error(made.given.values(), made.truth.values()), 0.1, 0.005);
  EXPECT_EQ(relative_error(synthesize(options).given.values(), made.given.values()), 0);
  options.seed = 1;
  EXPECT_GT(relative_error(synthesize(options).given.values(), made.given.values()), 0.5);
}

TEST(Synth, FibresAndBlocksAreMissingAsAWhole) {
  for (const auto& [gaps, run] : {std::pair{"fibres", 40}, {"blocks", 4}}) {
    const Observations given =
        synthesize({.shape = {10, 10, 40}, .observed = 0.5, .gaps = gaps}).given;
    EXPECT_EQ(given.count(), 2000);
    for (std::size_t at = 0; at < 4000; ++at) {
      ASSERT_EQ(std::isnan(given.values()[at]), std::isnan(given.values()[at / run * run]));
    }
  }
}

TEST(Synth, RatingsAreDistinctCellsWithAFewHeavyRows) {
  const Shape shape = {500, 400};
  const Synthetic made =
      synthesize({.kind = "ratings", .shape = shape, .observed = 0.05, .noise = 0.5});
  EXPECT_EQ(made.given.count(), 10000);
  EXPECT_EQ(made.truth.count(), 1000);
  auto offsets = made.given.cells().offsets(shape);
  for (const std::size_t offset : made.truth.cells().offsets(shape)) offsets.push_back(offset);
  std::ranges::sort(offsets);
  EXPECT_EQ(std::ranges::adjacent_find(offsets), offsets.end());
  EXPECT_GT(std::ranges::count(made.given.cells().axis(0), 0), 8 * 20);
  EXPECT_GE(moments(made.given.values()).least, 1);
  EXPECT_LE(moments(made.given.values()).most, 5);
}

TEST(Synth, RefusesWhatMakesNoSense) {
  for (const SynthOptions& options : {SynthOptions{.kind = "other"},
                                      {.kind = "sensors", .shape = {5, 5}},
                                      {.shape = {4, 0}},
                                      {.shape = {100000, 100000, 100000}},
                                      {.rank = {0}},
                                      {.rank = {51}},
                                      {.rank = {2, 2}},
                                      {.observed = 0},
                                      {.observed = kNaN},
                                      {.noise = -1},
                                      {.gaps = "other"}}) {
    EXPECT_THROW(std::ignore = synthesize(options), InputError);
  }
}

}  // namespace
}  // namespace tenfill
