#include "select/tune.hpp"

#include <gmock/gmock.h>

#include "methods/factor/planted.hpp"
#include "select/folds/sample.hpp"

namespace tenfill::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Tune : public ::testing::Test {
 protected:
  Tuning tuned(const std::string& method, const Settings& given) {
    return tune(*find_base_method(method), split, given, {monitor});
  }

  static Split split_of(const Observations& data) {
    std::vector<std::size_t> places;
    for (std::size_t k = 3; k < data.count(); k += 8) places.push_back(k);
    return split_at(data, places);
  }

  Monitor monitor;
  Planted problem = planted({150, 120}, 4, 0.2, 0.2);
  Split split = split_of(problem.train);
};

TEST_F(Tune, IsWithinThreePercentOfAFullGrid) {
  // Against noisy values, as a user would measure it.
  const auto error = [&](const Settings& settings) {
    return std::hypot(problem.rmse(*fit_with("nmf", problem.train, settings)), 0.2);
  };
  double best = 1e9;
  for (const std::int64_t rank : {1, 2, 4, 8, 16}) {
    for (const double lambda : {0.3, 1.0, 2.0, 4.0, 10.0})
      best = std::min(best, error({{"rank", rank}, {"lambda", lambda}}));
  }
  const Tuning tuning = tuned("nmf", {});
  EXPECT_LT(error(tuning.settings), 1.03 * best);
  const Summary& summary = tuning.model->summary;
  EXPECT_EQ(std::ranges::count(summary.candidates, "chosen", &Candidate::outcome), 1);
  EXPECT_LT(summary.candidates.size(), 40);
  EXPECT_THAT(summary.warnings, IsEmpty());
  for (const Step& step : summary.history)
    EXPECT_GT(step.cost * step.train_rmse * step.validation_rmse, 0);
}

TEST_F(Tune, ReportsThatGivenSettingsOverfitAndLeavesThemAlone) {
  // The penalty is in the data's units: at this scale lambda=1 is light.
  std::vector<double> values = problem.train.values().copy<double>();
  for (double& value : values) value *= 30;
  split = split_of(problem.train.with_values(std::move(values)));
  for (const char* solver : {"mu", "cd"}) {
    const Settings given =
        lasting(150, {{"rank", std::int64_t{100}}, {"lambda", 1.0}, {"solver", solver}});
    const Tuning tuning = tuned("nmf", given);
    EXPECT_EQ(tuning.settings, given);
    const Summary& summary = tuning.model->summary;
    EXPECT_EQ(summary.history.size(), 150);
    EXPECT_THAT(tuning.overfit,
                ::testing::Optional(
                    AllOf(HasSubstr("overfit"), HasSubstr("rank=100"), HasSubstr("leave out"))));
  }
}

TEST_F(Tune, DoesNotWarnOfSoundSettings) {
  EXPECT_FALSE(tuned("nmf", lasting(50, {{"rank", std::int64_t{3}}, {"lambda", 2.0}})).overfit);
}

TEST_F(Tune, StopsWhereTheValidationErrorWasLeast) {
  const Tuning tuning = tuned("nncp", {{"rank", std::int64_t{40}}, {"lambda", 0.0}});
  const Summary& summary = tuning.model->summary;
  EXPECT_EQ(tuning.settings.at("iterations"), SettingValue(std::int64_t{summary.best_iteration}));
  EXPECT_LT(summary.best_iteration, summary.history.size());
  const double least =
      std::ranges::min(summary.history, {}, &Step::validation_rmse).validation_rmse;
  EXPECT_NEAR(errors_of(tuning.model->predict(split.cells), split.truth).rmse, least, 3e-3 * least);
}

TEST_F(Tune, FindsTheLightPenaltyOfExactData) {
  problem = planted({30, 25, 20}, 2, 0.3);
  split = split_of(problem.train);
  EXPECT_LT(problem.rmse(*fit_with("als", problem.train, tuned("als", {}).settings)), 1e-3);
}

TEST_F(Tune, ALongListIsThinnedByWholeRows) {
  const Observations data = planted({4000, 50}, 1, 0.5).train;
  EXPECT_EQ(search_sample(data, {}, {monitor}).count(), data.count());
  const Observations sample = search_sample(data, lasting(10), {monitor});
  EXPECT_LT(sample.count(), data.count() / 2);
  const Index row = sample.cells().axis(0).front();
  EXPECT_EQ(std::ranges::count(sample.cells().axis(0), row),
            std::ranges::count(data.cells().axis(0), row));
}

}  // namespace
}  // namespace tenfill::testing
