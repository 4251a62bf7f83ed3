#include "select/folds/holdout.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <set>

#include "problem/structure.hpp"
#include "select/folds/sample.hpp"
#include "tenfill/summary.hpp"

namespace tenfill {
namespace {

/// Noise, in which each run of `run` cells is missing with this chance.
Observations with_runs_missing(const Shape& shape, std::size_t run, double chance) {
  Random random(1);
  std::vector<double> grid(cell_count(shape));
  bool missing = false;
  for (std::size_t at = 0; at < grid.size(); ++at) {
    if (at % run == 0) missing = random.uniform() < chance;
    grid[at] = missing ? kNaN : random.normal();
  }
  return Observations::dense(shape, std::move(grid));
}

FitContext like_these(std::span<const std::uint8_t> unwanted = {}) {
  static Monitor unwatched;
  return {.monitor = unwatched, .unwanted = unwanted};
}

TEST(HoldOuts, AreScatteredWhereTheGapsAreAndNeverRepeat) {
  const Observations data = with_runs_missing({30, 20, 10}, 1, 0.7);
  HoldOuts hold_outs(data, like_these());
  EXPECT_FALSE(hold_outs.maker().shaped());
  const Split first = hold_outs.next(180);
  const Split second = hold_outs.next(180);
  EXPECT_EQ(first.train.count(), data.count() - 180);
  const auto offsets = second.cells.offsets(data.shape());
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    EXPECT_TRUE(std::isnan(second.train.values()[offsets[k]]));
    EXPECT_EQ(first.train.values()[offsets[k]], second.truth[k]);
  }
}

TEST(HoldOuts, AreWholeDaysWhereTheGapsAre) {
  const Observations data = with_runs_missing({30, 20, 24}, 24, 0.3);
  const Split split = HoldOuts(data, like_these()).next(1000);
  std::map<std::size_t, int> days;
  for (const std::size_t at : split.cells.offsets(data.shape())) ++days[at / 24];
  EXPECT_EQ(days.size(), 42);
  for (const auto& day : days) EXPECT_EQ(day.second, 24);
}

TEST(HoldOuts, CountTheCloudsOfOneMapAsGapsOfTheirOwn) {
  std::vector<double> maps(std::size_t{60} * 96 * 96, 1);
  for (std::size_t at = 0; at < maps.size(); ++at) {
    if (Random(at / 96 / 12, at % 96 / 12).uniform() < 0.3) maps[at] = kNaN;
  }
  const Split split = HoldOuts(Observations::dense({60, 96, 96}, maps), like_these()).next(5000);
  EXPECT_LT(split.truth.size(), 5300);
  EXPECT_GT(std::ranges::max(split.gaps), 30);
  EXPECT_LT(std::ranges::max(split.gaps), 150);
}

TEST(HoldOuts, CopyOneHoleAmongManyScatteredCells) {
  std::vector<double> image(std::size_t{300} * 300, 1);
  for (std::size_t at = 0; at < image.size(); ++at) {
    const bool hole = at / 300 / 20 == 3 && at % 300 / 20 == 5;
    if (hole || Random(at).uniform() < 0.3) image[at] = kNaN;
  }
  const Split split = HoldOuts(Observations::dense({300, 300}, image), like_these()).next();
  std::map<std::size_t, int> sizes;
  for (const std::size_t gap : split.gaps) ++sizes[gap];
  EXPECT_TRUE(std::ranges::any_of(sizes, [](const auto& gap) { return gap.second > 80; }));
  EXPECT_GT(sizes.size(), split.gaps.size() / 2);
}

TEST(Samples, OfManySensorsKeepThoseThatMoveTogether) {
  constexpr std::size_t kSteps = 600;
  constexpr std::size_t kSensors = 400;
  std::vector<double> grid(kSteps * kSensors);
  for (std::size_t at = 0; at < grid.size(); ++at)
    grid[at] = at % 97 == 0 ? kNaN : Random(at / kSensors, at % 4).normal();
  const auto data = Observations::dense(
      {{.size = kSteps, .ordered = true}, {.size = kSensors, .ordered = false}}, grid);
  const Observations part = grid_part(data, {}, 60'000).grid;
  ASSERT_EQ(part.shape(), (Shape{kSteps, 100}));
  std::set<double> distinct;
  for (std::size_t s = 0; s < 100; ++s) {
    if (!std::isnan(part.values()[s])) distinct.insert(part.values()[s]);
  }
  EXPECT_EQ(distinct.size(), 1);
}

TEST(HoldOuts, IgnoreGapsThatStayMissing) {
  std::vector<double> grid = with_runs_missing({10, 40, 40}, 1, 0.2).values().copy<double>();
  std::vector<std::uint8_t> land(grid.size(), 0);
  for (std::size_t at = 0; at < grid.size(); ++at) {
    if (at % 1600 >= 600) continue;
    land[at] = 1;
    grid[at] = kNaN;
  }
  const auto data = Observations::dense({10, 40, 40}, grid);
  EXPECT_TRUE(HoldOuts(data, like_these()).maker().shaped());
  EXPECT_FALSE(HoldOuts(data, like_these(land)).maker().shaped());
}

/// Three series, of which the first two lose these steps together.
Observations series_without(std::size_t first, std::size_t end) {
  std::vector<double> grid = with_runs_missing({400, 3}, 1, 0).values().copy<double>();
  for (std::size_t t = first; t < end; ++t) grid[3 * t] = grid[3 * t + 1] = kNaN;
  return Observations::dense({{.size = 400, .ordered = true}, {.size = 3}}, grid);
}

TEST(HoldOuts, CopyARunWithTheSeriesThatShareIt) {
  const Split split = HoldOuts(series_without(100, 150), like_these()).next();
  const auto steps = split.cells.axis(0);
  EXPECT_EQ(steps.back() - steps.front(), 49);
  EXPECT_EQ(split.truth.size(), 100);
  EXPECT_EQ(std::ranges::max(split.cells.axis(1)), 1);
}

TEST(HoldOuts, LieAtTheEndWhereTheGapDoesAndHideAllBeyond) {
  HoldOuts hold_outs(series_without(380, 400), like_these());
  EXPECT_EQ(hold_outs.next().cells.axis(0).front(), 360);
  const Split second = hold_outs.next();
  EXPECT_EQ(second.cells.axis(0).front(), 340);
  EXPECT_EQ(second.cells.axis(0).back(), 359);
  EXPECT_EQ(second.train.count(), 400 + 2 * 340);
}

TEST(HoldOuts, SayWhenARunIsTooLongToCopy) {
  for (const std::size_t end : {150, 330}) {
    HoldOuts hold_outs(series_without(100, end), like_these());
    (void)hold_outs.next();
    EXPECT_EQ(hold_outs.maker().unvalidated().size(), end == 150 ? 0 : 1);
  }
}

TEST(Structure, FindsTimeWithItsDayAndWeekAndNothingInNoise) {
  std::vector<double> grid = with_runs_missing({2000, 6}, 1, 0.2).values().copy<double>();
  EXPECT_TRUE(ordered_axes(with_structure(Observations::dense({2000, 6}, grid)).axes()).empty());
  for (std::size_t at = 0; at < grid.size(); ++at) {
    const std::size_t hour = at / 6;
    grid[at] += 4 * std::sin(static_cast<double>(hour) * M_PI / 12) + (hour / 24 % 7 > 4 ? 3 : 0);
  }
  const auto axes = with_structure(Observations::dense({2000, 6}, grid)).axes();
  EXPECT_EQ(ordered_axes(axes), (Shape{0}));
  EXPECT_EQ(axes[0].periods, (Shape{24, 168}));
}

TEST(Structure, FindsOrderInASparseGridOnlyWhereThereIsSome) {
  constexpr std::size_t kLength = 3000;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    for (const double memory : {0.0, 0.999}) {
      Random random(seed);
      std::vector<double> grid(100 * kLength);
      double value = 0;
      for (double& cell : grid) {
        value = memory * value + random.normal();
        cell = random.uniform() < 0.015 ? value : kNaN;
      }
      const auto axes = with_structure(Observations::dense({100, kLength}, grid)).axes();
      EXPECT_EQ(axes[1].ordered, memory > 0) << seed;
    }
  }
}

TEST(Structure, FindsNoPeriodInARandomWalk) {
  Random random(2);
  std::vector<double> walk(6000, 0);
  for (std::size_t t = 1; t < walk.size(); ++t) walk[t] = 0.98 * walk[t - 1] + random.normal();
  const auto axes = with_structure(Observations::dense(Shape{6000}, walk)).axes();
  EXPECT_EQ(axes[0].ordered, true);
  EXPECT_TRUE(axes[0].periods.empty());
}

}  // namespace
}  // namespace tenfill
