#include "run/left_out.hpp"

#include <gtest/gtest.h>

#include "problem/problem.hpp"
#include "run/grids.hpp"

namespace tenfill::testing {
namespace {

std::size_t left(const Observations& grid, const FillRules& rules = {}) {
  return find_left_out(grid, rules).count;
}

bool third_column(const Place& p) { return p[1] == 2; }

TEST(LeftOut, ATablesEmptyColumnStaysAndItsEmptyRowIsFilled) {
  const auto gaps = [](const Place& p) { return p[1] == 2 || p[0] == 7; };
  for (const Rule& value : {Rule(rough), Rule(wavy)}) {
    const auto table = make_grid({60, 8}, value, gaps, 0.2);
    EXPECT_EQ(left(table), 60U);
    EXPECT_EQ(left(with_time(table, 0)), 60U);
    EXPECT_EQ(left(table, {.fill_all = true}), 0U);
  }
}

TEST(LeftOut, AnImagesLostColumnIsFilled) {
  EXPECT_EQ(left(make_grid({80, 64}, wavy, third_column)), 0U);
  EXPECT_EQ(left(with_ordered(make_grid({9, 5}, rough, third_column), {"0", "1"})), 0U);
}

TEST(LeftOut, ATableOnItsSideLosesASensorButNoTimeStep) {
  const auto value = [](const Place& p) { return 9 * lot(p[0]) + std::sin(p[1] / 9); };
  EXPECT_EQ(left(make_grid({10, 300}, value, [](auto p) { return p[0] == 4 || p[1] == 50; })),
            300U);
}

TEST(LeftOut, ASingleRowIsASeriesUnlessItsColumnsAreNamed) {
  const auto row = make_grid({1, 4}, rough, third_column);
  EXPECT_EQ(left(row), 0U);
  auto axes = row.axes();
  axes[1].labels = {"a", "b", "c", "d"};
  EXPECT_EQ(left(row.with_axes(axes)), 1U);
}

TEST(LeftOut, ColumnsThatChanceEmptiedAreFilled) {
  EXPECT_EQ(left(make_grid({4, 500}, rough, nowhere, 0.6)), 0U);
}

TEST(LeftOut, LandStaysInAnyAxisOrder) {
  for (std::size_t time = 0; time < 3; ++time) {
    Shape shape{30, 30, 30};
    shape[time] = 12;
    const auto land = [time](Place p) {
      p.erase(p.begin() + static_cast<std::ptrdiff_t>(time));
      return (p[0] < 8 && p[1] < 10) || (p[0] == 20 && p[1] == 20);
    };
    const auto sea = make_grid(shape, wavy, land, 0.2);
    EXPECT_EQ(left(sea), 81U * 12) << time;
    EXPECT_EQ(left(with_time(sea, time)), 81U * 12) << time;
  }
}

TEST(LeftOut, AFitIsSparedTheEdgesThatAreAllLand) {
  const auto land = [](const Place& p) { return p[1] < 2 || p[1] == 9 || p[1] == 19; };
  const auto sea = with_ordered(make_grid({12, 20, 20}, wavy, land, 0.1), {"0", "1", "2"});
  const LeftOut left = find_left_out(with_time(sea, 0), {});
  EXPECT_EQ(pose(sea, {.unwanted = left.cells.marks}).data.shape(), (Shape{12, 17, 20}));
}

TEST(LeftOut, LandAloneStaysOnlyWhereTheFileNamesTime) {
  const auto cube = make_grid({12, 20, 20}, wavy, [](auto p) { return p[1] < 5 && p[2] < 5; });
  EXPECT_EQ(left(with_time(cube, 0)), 25U * 12);
  EXPECT_EQ(left(cube), 0U);
}

TEST(LeftOut, AMapsLostTimeStepIsFilledButNotOverLand) {
  const auto gaps = [](const Place& p) { return p[0] == 3 || (p[1] < 5 && p[2] < 5); };
  const auto sea = make_grid({12, 20, 20}, wavy, gaps, 0.1);
  EXPECT_EQ(left(sea), 25U * 12);
  EXPECT_EQ(left(with_time(sea, 0)), 25U * 12);
}

TEST(LeftOut, FibresThatChanceEmptiedAreNotLand) {
  for (const double scatter : {0.6, 0.9}) {
    const auto cube = make_grid({6, 40, 40}, wavy, nowhere, scatter);
    EXPECT_EQ(left(cube), 0U);
    EXPECT_EQ(left(with_time(cube, 0)), 0U);
  }
}

TEST(LeftOut, LandIsToldFromChanceUnderHeavyScatter) {
  const auto sea = make_grid(
      {6, 40, 40}, wavy, [](auto p) { return p[1] < 10 && p[2] < 20; }, 0.6);
  EXPECT_NEAR(static_cast<double>(left(with_time(sea, 0))) / 6, 200, 8);
}

TEST(LeftOut, LostPixelsSensorDaysAndBlackoutsAreFilled) {
  const auto hole = [](const Place& p) { return p[0] < 9 && p[1] < 9; };
  EXPECT_EQ(left(make_grid({30, 30, 3}, wavy, hole, 0.1)), 0U);
  const auto traffic = [](const Place& p) {
    return lot(p[0]) * lot(p[2]) * (2 + std::sin(p[1] / 5));
  };
  const std::vector<std::function<bool(const Place&)>> patterns{
      [](auto p) { return lot(p[0], p[2], 1) < 0.4; },
      [](auto p) { return lot(p[1] / 6, p[2], 2) < 0.3; },
      [](auto p) { return p[0] < 4 && p[2] < 4; }, [](auto p) { return p[1] == 11; }};
  for (const auto& gaps : patterns)
    EXPECT_EQ(left(make_grid({20, 48, 14}, traffic, gaps, 0.05)), 0U);
}

TEST(LeftOut, BlocksThatLineUpInARoughCubeAreNotLand) {
  const auto blocks = [](const Place& p) { return lot(p[0] / 5, p[1] / 4, p[2] / 4) < 0.6; };
  const auto corner = [](const Place& p) { return p[1] < 4 && p[2] < 4; };
  EXPECT_EQ(left(make_grid({20, 20, 20}, rough, blocks)), 0U);
  EXPECT_EQ(left(make_grid({20, 20, 20}, rough, corner, 0.2)), 16U * 20);
}

TEST(LeftOut, AStackOfUnlikeMapsHasItsLostFrameFilled) {
  const auto value = [](const Place& p) { return 30 * lot(p[0]) + wavy(p); };
  EXPECT_EQ(left(make_grid({12, 20, 20}, value, [](auto p) { return p[0] == 3; })), 0U);
}

TEST(LeftOut, ACubeLosesASensorButNotADay) {
  const auto value = [](const Place& p) {
    return 9 * lot(p[0]) + std::sin(p[1] / 5) + lot(p[2]) / 9;
  };
  const auto cube = make_grid({20, 48, 14}, value, [](auto p) { return p[0] == 3 || p[2] == 5; });
  EXPECT_EQ(left(cube), 48U * 14);
}

TEST(LeftOut, LongRunsStayWhollyMissingAtTheEndsToo) {
  const double n = kNaN;
  const auto series =
      Observations::dense(Shape{12}, std::vector{n, n, n, 1.0, n, n, 2.0, n, 3.0, n, n, n});
  const std::vector<std::uint8_t> wanted{1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1};
  EXPECT_EQ(find_left_out(series, {.max_gap = 2}).cells.marks, wanted);
  EXPECT_EQ(left(series, {.fill_all = true, .max_gap = 0}), 9U);
}

TEST(LeftOut, RunsLieAlongTime) {
  const auto table = make_grid({6, 30}, rough, [](auto p) { return p[0] == 1 && p[1] < 5; });
  EXPECT_EQ(left(table, {.max_gap = 4}), 0U);
  EXPECT_EQ(left(with_time(table, 1), {.max_gap = 4}), 5U);
}

}  // namespace
}  // namespace tenfill::testing
