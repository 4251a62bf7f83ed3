#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <set>

#include "methods/common/grid_model.hpp"
#include "run/grids.hpp"
#include "run/repeats.hpp"
#include "tenfill/top.hpp"

namespace tenfill::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsNan;

TEST(Complete, CountsEveryCellOnceAndKeepsTheObservedOnes) {
  const auto table = make_grid(
      {40, 5}, rough, [](auto p) { return p[1] == 2; }, 0.3);
  const Completion result = complete(table, kMean);
  EXPECT_EQ(result.summary.shape, table.shape());
  EXPECT_EQ(result.summary.left_missing, 40U);
  EXPECT_EQ(result.summary.observed + result.summary.filled, 160U);
  for (std::size_t at = 0; at < 200; ++at) {
    EXPECT_EQ(std::isnan(result.filled[at]), at % 5 == 2);
    EXPECT_TRUE(std::isnan(table.values()[at]) || result.filled[at] == table.values()[at]);
  }
}

TEST(Complete, AnEmptyColumnChangesNoOtherFill) {
  const auto gaps = [](const Place& p) { return p[1] == 6 || lot(p[0], p[1], 1) < 0.3; };
  const Request request{.method = "tnn", .validate = true};
  const Completion narrow = complete(make_grid({40, 6}, wavy, gaps), request);
  const Completion wide = complete(make_grid({40, 7}, wavy, gaps), request);
  for (std::size_t at = 0; at < 240; ++at) EXPECT_EQ(wide.filled[at + at / 6], narrow.filled[at]);
}

TEST(Complete, NeedsNoFitWithoutGapsButStillChecksTheSettings) {
  const auto whole = make_grid({4, 4}, rough, nowhere);
  const Completion result = complete(whole, kMean, {.level = 0.9});
  EXPECT_EQ(result.model, nullptr);
  EXPECT_EQ(result.lower.copy<double>(), whole.values().copy<double>());
  EXPECT_THROW((void)complete(whole, {.method = "mean", .settings = {{"rank", 2.0}}}), InputError);
}

TEST(Complete, BoundsHoldFillsInTheirPrecisionAndSpareObservations) {
  const float gap = std::nanf("");
  const auto table = Observations::dense(Shape{3, 2}, std::vector{5.F, 5.F, gap, gap, 5.F, 5.F});
  const Completion result = complete(table, kMean, {.bounds = {{.most = 4}, {0, 0.1, "1"}}});
  EXPECT_THAT(result.filled.copy<float>(), ElementsAre(5, 5, 4, std::nextafter(0.1F, 0.F), 5, 5));
  EXPECT_THROW((void)complete(table, kMean, {.bounds = {{2, 1}}}), InputError);
  EXPECT_THROW((void)complete(table, kMean, {.bounds = {{0, 1, "x"}}}), InputError);
}

TEST(Complete, AListThatSpellsOutItsGridKeepsADeadSensorMissing) {
  const auto list = Observations::list(Shape{3, 2}, Cells({{0, 1}, {0, 0}}), std::vector{1.0, 3.0});
  const Cells gaps({{2, 0, 1, 2}, {0, 1, 1, 1}});
  auto axes = with_time(list, 0).axes();
  axes[1].labels = {"alive", "dead"};
  const Completion result = complete_gaps(list.with_axes(axes), gaps, kMean);
  EXPECT_THAT(result.filled.copy<double>(), ElementsAre(2, IsNan(), IsNan(), IsNan()));
  EXPECT_EQ(result.summary.left_missing, 3U);
}

TEST(Predict, CountsUnseenIdsAndRefusesWhatIsNoNumber) {
  const GridModel model({2, 2}, std::vector{1.0, 3.0, 5.0, HUGE_VAL});
  const auto axes = plain_axes({2, 2});
  const Completion result = predict(model, axes, Cells({{0, 0}, {1, kUnseen}}));
  EXPECT_THAT(result.filled.copy<double>(), ElementsAre(3, 2));
  EXPECT_EQ(result.summary.unseen, 1U);
  EXPECT_THROW((void)predict(model, axes, Cells({{1}, {1}}), {.bounds = {{0, 9}}}), FitError);
  EXPECT_THROW((void)predict(model, axes, Cells({{2}, {0}})), InputError);
}

TEST(Repeats, AreCountedAsASetCountsThem) {
  EXPECT_TRUE(rc::check([](const std::vector<std::tuple<std::uint8_t, bool, std::uint8_t>>& rows) {
    Cells::Columns columns(3);
    std::set<std::vector<Index>> distinct;
    for (const auto& [a, b, c] : rows) {
      const std::vector<Index> cell{a % 8U, b ? 1U : 0U, c % 4U};
      for (std::size_t n = 0; n < 3; ++n) columns[n].push_back(cell[n]);
      distinct.insert(cell);
    }
    const auto list =
        Observations::list(Shape{8, 2, 4}, Cells(columns), std::vector<double>(rows.size(), 1));
    RC_ASSERT(count_repeats(list) == rows.size() - distinct.size());
  }));
}

TEST(Top, RanksAtTheLatestTimeWhatWasSeenAtNoTime) {
  const std::vector<Axis> axes{
      {1, "user", {"ann"}}, {3, "film", {"a", "b", "c"}}, {.size = 2, .time = true}};
  const GridModel model({1, 3, 2}, std::vector{9.0, 1.0, 0.0, 2.0, 8.0, 8.0});
  const Cells seen({{0}, {2}, {0}});
  EXPECT_EQ(to_csv(top(model, axes, seen, {{{"user", "ann"}}}), "stars"), "film,stars\nb,2\na,1\n");
  EXPECT_EQ(top(model, axes, seen, {{{"user", "ann"}}, "", 1, true}).items[0].id, "c");
  EXPECT_EQ(top(model, axes, seen, {{{"user", "bob"}}}).warnings.size(), 1U);
  EXPECT_THROW((void)top(model, axes, seen, {{{"who", "ann"}}}), InputError);
}

}  // namespace
}  // namespace tenfill::testing
