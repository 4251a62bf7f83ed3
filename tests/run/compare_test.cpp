#include "tenfill/compare.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "run/compare/hiding.hpp"
#include "run/grids.hpp"

namespace tenfill::testing {
namespace {

using Pattern = Hiding::Pattern;

const Observations& full_cube() {
  static const auto cube = make_grid({10, 60, 8}, rough, nowhere);
  return cube;
}

/// The number of hidden cells in each box of these lengths that has any.
std::vector<std::size_t> hidden_by_box(const Split& split, const Shape& box) {
  std::map<Shape, std::size_t> counts;
  for (std::size_t k = 0; k < split.cells.size(); ++k) {
    Shape place;
    for (std::size_t n = 0; n < box.size(); ++n) place.push_back(split.cells.axis(n)[k] / box[n]);
    ++counts[place];
  }
  std::vector<std::size_t> sizes;
  for (const auto& [place, count] : counts) sizes.push_back(count);
  return sizes;
}

TEST(Hiding, TakesTheShareInWholeUnitsFromGridsAndListsAlike) {
  const std::vector<std::pair<Hiding, Shape>> cases{{{Pattern::random, 0.25}, {1, 1, 1}},
                                                    {{Pattern::fibres, 0.25}, {1, 1, 8}},
                                                    {{Pattern::fibres, 0.25, 1}, {1, 60, 1}},
                                                    {{Pattern::blocks, 0.25}, {1, 6, 1}},
                                                    {{Pattern::latest, 0.25, 1}, {10, 1, 8}}};
  for (const auto& [hiding, box] : cases) {
    const Split split = hide_cells(full_cube(), hiding, 1);
    EXPECT_EQ(split.truth.size(), 1200U);
    EXPECT_EQ(split.train.count(), 3600U);
    for (const std::size_t size : hidden_by_box(split, box)) EXPECT_EQ(size, cell_count(box));
    EXPECT_EQ(hide_cells(full_cube().to(Storage::list), hiding, 1).truth, split.truth);
    EXPECT_EQ(hide_cells(full_cube(), hiding, 2).truth == split.truth,
              hiding.pattern == Pattern::latest);
  }
}

TEST(Hiding, LatestFollowsTheTimeAxis) {
  const Split split = hide_cells(with_time(full_cube(), 2), {Pattern::latest, 0.25}, 0);
  EXPECT_EQ(std::ranges::min(split.cells.axis(2)), 6U);
}

TEST(Hiding, NeverPartsTheRepeatsOfACell) {
  const Cells cells({{0, 1, 2, 3, 0, 1, 2, 3}});
  const auto list = Observations::list(Shape{4}, cells, std::vector<double>(8, 1));
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    for (const auto size : hidden_by_box(hide_cells(list, {}, seed), {1})) EXPECT_EQ(size, 2U);
  }
}

TEST(Hiding, RefusesToHideAllOrNothing) {
  EXPECT_THROW((void)hide_cells(make_grid({9}, rough, nowhere), {Pattern::fibres}, 0), InputError);
  EXPECT_THROW((void)hide_cells(full_cube(), {Pattern::random, 1}, 0), InputError);
}

TEST(Compare, ScoresGivenTestCellsByHand) {
  const Problem problem{
      .input = "two",
      .data = Observations::dense(Shape{5}, std::vector{1.0, 3.0, kNaN, kNaN, kNaN}),
      .test_cells = Cells({{2, 3, kUnseen}}),
      .test_values = {4, 1, 0}};
  const Comparison comparison = compare({problem}, {{"m", "mean"}});
  const Entry& entry = comparison.problems[0].entries[0];
  ASSERT_EQ(entry.runs.size(), 1U);
  EXPECT_DOUBLE_EQ(entry.mean.rmse, std::sqrt(3.0));
  EXPECT_DOUBLE_EQ(entry.mean.mae, 5.0 / 3);
  EXPECT_DOUBLE_EQ(entry.mean.mape, 75);
  EXPECT_FALSE(comparison.tests);
}

TEST(Compare, GoesOnWhenAMethodFailsOnOneInput) {
  const auto huge = Observations::list(
      Shape(3, 1'000'000), Cells(Cells::Columns(3, {0, 1, 2, 3, 4})), std::vector<double>(5, 1));
  const Problem small{"small", make_grid({8, 8}, wavy, nowhere)};
  const Comparison comparison = compare({{"huge", huge}, small}, {{"t", "tnn"}, {"m", "mean"}});
  EXPECT_NE(comparison.problems[0].entries[0].failure.find("memory"), std::string::npos);
  EXPECT_EQ(comparison.problems[1].entries[0].runs.size(), 3U);
  EXPECT_EQ(comparison.warnings.size(), 1U);
  EXPECT_EQ(comparison.tests->blocks, 6U);
  EXPECT_THROW((void)compare({{"huge", huge}}, {{"t", "tnn"}}), FitError);
}

}  // namespace
}  // namespace tenfill::testing
