#include <gmock/gmock.h>

#include <cmath>

#include "tenfill/compare.hpp"

namespace tenfill {
namespace {

using ::testing::ElementsAre;

TEST(RankTests, GiveTheKnownAnswersOnThePlftPapersTable) {
  const RankTests tests = rank_tests({{1.4254, 3.7495, 12.0568, 16.0851, 1.3425},
                                      {1.4894, 3.6688, 7.7571, 8.1736, 1.3690},
                                      {1.4967, 3.5788, 8.2104, 5.9547, 1.3882},
                                      {2.8521, 32.2911, 9.1374, 26.0239, 1.4018},
                                      {2.8477, 3.4488, 7.9013, 11.5788, 1.4098},
                                      {2.8479, 3.6714, 7.6039, 7.8237, 1.3889}});
  EXPECT_THAT(tests.mean_ranks, ElementsAre(12. / 6, 20. / 6, 24. / 6, 28. / 6, 6. / 6));
  EXPECT_NEAR(tests.chi_squared, 21.333, 5e-4);
  EXPECT_NEAR(tests.chi_squared_p, 2.719e-4, 5e-8);
  EXPECT_NEAR(tests.f, 40, 1e-9);
  EXPECT_NEAR(tests.critical_difference, 2.490, 5e-4);
  const PairTest& pair = tests.pairs[3];
  EXPECT_EQ(pair.second, 4U);
  EXPECT_EQ(pair.losses, 6U);
  EXPECT_EQ(pair.p, 0.03125);
  EXPECT_EQ(pair.p_holm, 0.3125);
}

TEST(RankTests, FindNothingAmongEquals) {
  const RankTests tests = rank_tests({{1, 1, 1}, {2, 2, 2}});
  EXPECT_THAT(tests.mean_ranks, ElementsAre(2, 2, 2));
  EXPECT_EQ(tests.chi_squared_p, 1);
  EXPECT_EQ(tests.f_p, 1);
  EXPECT_EQ(tests.pairs[0].p, 1);
}

TEST(RankTests, DoNotCallFullAgreementImpossible) {
  EXPECT_DOUBLE_EQ(rank_tests({{1, 2}, {1, 3}, {1, 4}}).f_p, 0.25);
}

TEST(RankTests, RankAFailureLast) {
  const RankTests tests = rank_tests({{kNaN, 1, 2}, {0, 1, 2}});
  EXPECT_THAT(tests.mean_ranks, ElementsAre(2, 1.5, 2.5));
  EXPECT_EQ(tests.pairs[0].wins + tests.pairs[0].losses, 1U);
}

TEST(RankTests, WilcoxonWithTiesCountsEveryChoiceOfSigns) {
  const std::vector<double> gains{1, -1, 2, 2, -3, 4, 5, 5, 0};
  const std::vector<double> ranks{1.5, 1.5, 3.5, 3.5, 5, 6, 7.5, 7.5};
  std::vector<std::vector<double>> errors;
  for (const double gain : gains) errors.push_back({10, 10 + gain});
  double as_extreme = 0;
  for (unsigned signs = 0; signs < 256; ++signs) {
    double sum = 0;
    for (unsigned k = 0; k < 8; ++k) sum += (signs >> k & 1) * ranks[k];
    as_extreme += std::min(sum, 36 - sum) <= 6.5 ? 1 : 0;
  }
  const PairTest pair = rank_tests(errors).pairs[0];
  EXPECT_EQ(pair.statistic, 6.5);
  EXPECT_DOUBLE_EQ(pair.p, as_extreme / 256);
}

TEST(RankTests, WilcoxonsApproximationJoinsTheExactTest) {
  std::vector<std::vector<double>> errors;
  for (int b = 1; b <= 200; ++b) errors.push_back({0, std::sin(b * b) + 0.1});
  const double exact = rank_tests(errors).pairs[0].p;
  errors.push_back({0, 1e-9});
  EXPECT_NEAR(rank_tests(errors).pairs[0].p / exact, 1, 0.1);
}

}  // namespace
}  // namespace tenfill
