#include <gtest/gtest.h>

#include "methods/series/made.hpp"

namespace tenfill {
namespace {

/// A level that follows the past of the rain and bends with the warmth, a near copy of it, the rain
/// and the warmth.
Made driven_level(std::size_t steps) {
  const auto rain = wandering(steps, 0.5, Random(1));
  const auto warmth = wandering(steps, 0.95, Random(2));
  Random noise(3);
  std::vector<double> values;
  double store = 0;
  for (std::size_t t = 0; t < steps; ++t) {
    store = 0.9 * store + 0.3 * rain[t];
    const double level = store + std::abs(warmth[t]) + 0.1 * noise.normal();
    values.insert(values.end(), {level, level + 0.02 * noise.normal(), rain[t], warmth[t]});
  }
  return {{hourly(steps), {.size = 4, .ordered = false}}, std::move(values)};
}

bool level_and_copy_are_out(std::size_t at) { return at % 4 < 2 && at / 4 % 500 >= 400; }

TEST(Drivers, AnOutageOfTwoVariablesIsFilledFromTheOthersPasts) {
  const Made made = driven_level(3000).hide(level_and_copy_are_out);
  const auto model = fitted("drivers", made);
  EXPECT_LT(made.error(*model), 0.25 * made.error(*fitted("kalman", made)));
  EXPECT_LT(made.error(*model), 0.6 * made.error(*fitted("drivers", made, {{"trees", "0"}})));
  EXPECT_NEAR(root_mean_square(model->spread(made.gaps())) / made.error(*model), 1, 0.35);
}

TEST(Drivers, ACompanionIsUsedInTheGapsWhereItIsThere) {
  const auto alone = [](std::size_t at) { return at % 4 == 0 && at / 4 % 500 / 100 == 1; };
  const Made made = driven_level(3000).hide(level_and_copy_are_out).hide(alone);
  const Values fill = fitted("drivers", made)->grid();
  std::vector<double> errors;
  for (std::size_t at = 0; at < fill.size(); ++at) {
    if (alone(at)) errors.push_back(fill[at] - made.truth[at]);
  }
  EXPECT_LT(root_mean_square(errors), 0.04);
}

TEST(Drivers, NightsAreExactlyOnTheFloor) {
  const auto clouds = wandering(960, 0.9, Random(4));
  std::vector<double> watts;
  for (std::size_t t = 0; t < clouds.size(); ++t) {
    const double sun = 36 - std::pow(static_cast<double>(t % 24) - 12, 2);
    watts.push_back(sun > 0 ? sun * std::exp(0.4 * clouds[t]) : -2.5);
  }
  const Made made = Made{{hourly(960)}, watts}.hide([](std::size_t t) { return t % 250 > 200; });
  const Values fill = fitted("drivers", made)->grid();
  for (std::size_t t = 0; t < watts.size(); ++t) {
    EXPECT_EQ(std::abs(fill[t] + 2.5) < 1e-4, watts[t] == -2.5) << t;
  }
}

TEST(Drivers, ASavedModelFillsAndDrawsLaterSteps) {
  const Made made = driven_level(4500).hide(level_and_copy_are_out);
  const Made later = made.steps(3000, 4500);
  const auto model = reopened(*fitted("drivers", made.steps(0, 3000)));
  const auto posterior = model->condition(later.data(), unwatched());
  EXPECT_LT(later.error(*posterior), 1.05 * later.error(*fitted("drivers", later)));
  auto apart = posterior->draw(later.gaps(), 1);
  const auto mean = posterior->predict(later.gaps());
  for (std::size_t k = 0; k < apart.size(); ++k) apart[k] -= mean[k];
  EXPECT_NEAR(root_mean_square(apart) / later.error(*posterior), 1, 0.4);

  ModelState damaged = model->state();
  damaged.parts[1].parts[0].indices["sources"] = {9};
  EXPECT_THROW((void)restore_model(damaged), InputError);
}

}  // namespace
}  // namespace tenfill
