#include <gmock/gmock.h>

#include "methods/factor/planted.hpp"
#include "select/folds/sample.hpp"
#include "select/validated_fit.hpp"

namespace tenfill::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class NamedMethod : public ::testing::Test {
 protected:
  std::unique_ptr<Model> tuned(const std::string& method, const Settings& given) {
    return validated_fit(*find_base_method(method), problem.train, given, {monitor}, true);
  }

  Monitor monitor;
  Planted problem = planted({150, 120}, 4, 0.2, 0.2);
};

TEST_F(NamedMethod, IsWithinThreePercentOfAFullGrid) {
  // Against noisy values, as a user would measure it.
  const auto error = [&](const Settings& settings) {
    return std::hypot(problem.rmse(*fit_with("nmf", problem.train, settings)), 0.2);
  };
  double best = 1e9;
  for (const std::int64_t rank : {1, 2, 4, 8, 16}) {
    for (const double lambda : {0.3, 1.0, 2.0, 4.0, 10.0})
      best = std::min(best, error({{"rank", rank}, {"lambda", lambda}}));
  }
  const auto model = tuned("nmf", {});
  EXPECT_LT(std::hypot(problem.rmse(*model), 0.2), 1.03 * best);
  const Summary& summary = model->summary;
  EXPECT_EQ(std::ranges::count(summary.candidates, "chosen", &Candidate::outcome), 1);
  EXPECT_LT(summary.candidates.size(), 40);
  EXPECT_THAT(summary.warnings, IsEmpty());
  for (const Step& step : summary.history)
    EXPECT_GT(step.cost * step.train_rmse * step.validation_rmse, 0);
}

TEST_F(NamedMethod, ReportsThatGivenSettingsOverfitAndLeavesThemAlone) {
  // The penalty is in the data's units: at this scale lambda=1 is light.
  std::vector<double> values = problem.train.values().copy<double>();
  for (double& value : values) value *= 30;
  problem.train = problem.train.with_values(std::move(values));
  for (const char* solver : {"mu", "cd"}) {
    const Settings given =
        lasting(150, {{"rank", std::int64_t{100}}, {"lambda", 1.0}, {"solver", solver}});
    const Summary summary = tuned("nmf", given)->summary;
    for (const auto& [key, value] : given) EXPECT_EQ(summary.settings.at(key), value);
    EXPECT_EQ(summary.history.size(), 150);
    EXPECT_THAT(summary.warnings, Contains(AllOf(HasSubstr("overfit"), HasSubstr("rank=100"),
                                                 HasSubstr("leave out"))));
  }
}

TEST_F(NamedMethod, DoesNotWarnOfSoundSettings) {
  const auto model = tuned("nmf", lasting(50, {{"rank", std::int64_t{3}}, {"lambda", 2.0}}));
  EXPECT_THAT(model->summary.warnings, IsEmpty());
}

TEST_F(NamedMethod, StopsWhereTheValidationErrorWasLeast) {
  const Summary summary = tuned("nncp", {{"rank", std::int64_t{40}}, {"lambda", 0.0}})->summary;
  EXPECT_EQ(summary.settings.at("iterations"), SettingValue(std::int64_t{summary.best_iteration}));
  EXPECT_LT(summary.best_iteration, summary.history.size());
  const double least =
      std::ranges::min(summary.history, {}, &Step::validation_rmse).validation_rmse;
  EXPECT_NEAR(errors_of(summary.held_out.predicted, summary.held_out.truth).rmse, least,
              3e-3 * least);
}

TEST_F(NamedMethod, FindsTheLightPenaltyOfExactData) {
  problem = planted({30, 25, 20}, 2, 0.3);
  EXPECT_LT(problem.rmse(*tuned("als", {})), 1e-3);
}

TEST_F(NamedMethod, ALongListIsThinnedByWholeRows) {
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
