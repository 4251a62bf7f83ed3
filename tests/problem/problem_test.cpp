#include "problem/problem.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "problem/made_table.hpp"
#include "problem/wild.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Row = std::vector<double>;

std::vector<Kind> found_kinds(const Observations& table) {
  std::vector<std::string> warnings;
  return kinds_of(table, warnings);
}

std::vector<std::size_t> wild_places(const Observations& data) {
  return find_wild(data, tallies_of(data)).places;
}

TEST(Kinds, ComeFromTheValuesWhateverTheNames) {
  const auto table = made_table(std::vector<Variable>(6), 400, false,
                                [](std::size_t, double trait, Random& random) {
                                  const double third = trait < -0.4 ? 0 : trait < 0.4 ? 1 : 2;
                                  return Row{trait,
                                             std::round(40 + 9 * random.normal()),
                                             std::clamp(std::round(3 + trait), 1.0, 5.0),
                                             third == 0   ? 70
                                             : third == 1 ? 15
                                                          : 33.0,
                                             random.uniform() < 0.3 ? 1.0 : 0.0,
                                             third == 0   ? 2
                                             : third == 1 ? 3
                                                          : 1.0};
                                });
  EXPECT_THAT(found_kinds(table), ElementsAre(Kind::number, Kind::count, Kind::ordinal,
                                              Kind::category, Kind::category, Kind::category));
}

TEST(Kinds, InTimeIncludeBearingsAndRunningTotals) {
  double total = 0;
  const auto table = made_table(std::vector<Variable>(3), 400, true,
                                [&](std::size_t t, double trait, Random& random) {
                                  const double swing = std::sin(static_cast<double>(t) / 9);
                                  return Row{std::fmod(360 + 40 * swing + 5 * trait, 360),
                                             total += random.uniform(), 180 + 175 * swing};
                                });
  EXPECT_THAT(found_kinds(table), ElementsAre(Kind::circular, Kind::cumulative, Kind::number));
}

TEST(Kinds, ThatTheValuesContradictAreRefused) {
  for (const Kind kind : {Kind::count, Kind::category, Kind::cumulative, Kind::circular}) {
    const auto table = made_table({{"x", kind}}, 100, true, [](std::size_t, double trait, Random&) {
      return Row{300 * trait};
    });
    EXPECT_THAT([&] { (void)pose(table, {}); },
                testing::ThrowsMessage<InputError>(HasSubstr("--kind x=number")));
  }
}

TEST(Wild, ValuesAreThoseThatNothingAroundThemShares) {
  const auto table = made_table(
      std::vector<Variable>(3), 500, false, [](std::size_t row, double trait, Random& random) {
        const double storm = row == 40 ? 60 : 0;
        return Row{row == 9 ? 700 : 70 + 5 * trait, storm + random.normal(),
                   row % 20 == 0 && row != 40 ? -999 : storm + random.normal()};
      });
  const auto places = wild_places(table);
  EXPECT_EQ(places.size(), 1 + 24);
  EXPECT_THAT(places, testing::Contains(9 * 3));
  EXPECT_THAT(places, testing::Not(testing::Contains(40 * 3 + 1)));
}

TEST(Wild, ValuesAreNotFoundInHeavyTailsOrAtAFloor) {
  const auto table = made_table(std::vector<Variable>(4), 3000, false,
                                [](std::size_t, double trait, Random& random) {
                                  return Row{std::exp(2 * trait), 1 / (1 - random.uniform()),
                                             random.uniform() < 0.2 ? 0 : 1500 + 100 * trait,
                                             random.uniform() < 0.9 ? 0 : random.gamma(0.5)};
                                });
  EXPECT_THAT(wild_places(table), IsEmpty());
}

TEST(Wild, StretchesAndSpikesAreFoundInASeries) {
  const auto table =
      made_table(std::vector<Variable>(1), 1000, true, [](std::size_t t, double trait, Random&) {
        const double value = 10 * std::sin(static_cast<double>(t) / 50) + 0.1 * trait;
        return Row{t >= 300 && t < 360 ? 1.25 : t == 78 ? -5 : value};
      });
  const auto places = wild_places(table);
  ASSERT_EQ(places.size(), 60);
  EXPECT_EQ(places[0], 78);
  EXPECT_EQ(places[1], 301);
}

TEST(Encoder, GivesEveryKindBackFromItsChannels) {
  const std::vector<Variable> variables{
      {"n"}, {"c", Kind::category, {"a", "b", "c"}}, {"i", Kind::id}, {"d", Kind::circular}};
  const auto table =
      made_table(variables, 60, false, [](std::size_t row, double trait, Random& random) {
        return Row{trait, static_cast<double>(row % 3), static_cast<double>(500 + row % 7),
                   360 * random.uniform()};
      });
  const PosedProblem problem = pose(table, {});
  EXPECT_EQ(problem.data.shape(), (Shape{60, 6}));
  EXPECT_EQ(problem.data.axes()[0].covariates.size(), 1);
  const Cells cells({{4, 5, 6, 7}, {0, 1, 2, 3}});
  std::vector<double> channels;
  for (const std::size_t at : problem.encoder.channels_of(cells).offsets(problem.data.shape()))
    channels.push_back(problem.data.values()[at]);
  EXPECT_THAT(Encoder(problem.encoder.state()).decode(cells, channels),
              ElementsAre(table.values()[16], 2, testing::IsNan(),
                          testing::DoubleNear(table.values()[31], 1e-9)));
}

TEST(Pose, TakesRowsSortedWithTheirGapsLastForRecords) {
  for (const bool gaps_last : {true, false}) {
    const auto table = made_table(
        std::vector<Variable>(2), 200, false, [&](std::size_t row, double trait, Random&) {
          return Row{
              (gaps_last ? row >= 170 : row % 7 == 3) ? kNaN : 0.5 + static_cast<double>(row * row),
              trait};
        });
    EXPECT_EQ(pose(table, {.search = true}).data.axes()[0].ordered, !gaps_last);
  }
}

TEST(Censored, CellsLieUnderTheirLimitAndFollowTheOtherColumn) {
  std::vector<double> truth;
  Schema schema{1, std::vector<Variable>(2)};
  const auto table =
      made_table(schema.variables, 400, false, [&](std::size_t row, double trait, Random& random) {
        const double value = std::exp(trait + 0.2 * random.normal());
        if (value < 0.6) schema.censored.push_back({2 * row, -HUGE_VAL, 0.6});
        if (value < 0.6) truth.push_back(value);
        return Row{value < 0.6 ? kNaN : value, std::exp(trait)};
      });
  const CensoredFills fills = pose(table.with_schema(schema), {}).censored;
  double squares = 0;
  double covered = 0;
  for (std::size_t k = 0; k < truth.size(); ++k) {
    EXPECT_LE(fills.quantile(k, 0.999), 0.6);
    squares += std::pow(fills.moments(k).first - truth[k], 2);
    covered += fills.quantile(k, 0.05) <= truth[k] && truth[k] <= fills.quantile(k, 0.95) ? 1 : 0;
  }
  const auto count = static_cast<double>(truth.size());
  EXPECT_LT(std::sqrt(squares / count), 0.08);
  EXPECT_NEAR(covered / count, 0.9, 0.07);
}

}  // namespace
}  // namespace tenfill
