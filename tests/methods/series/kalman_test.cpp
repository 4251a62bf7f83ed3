#include <gtest/gtest.h>

#include <numbers>

#include "methods/series/made.hpp"

namespace tenfill {
namespace {

/// A sharp cycle of this length, and weather with a deviation of 1.
Made cyclic(Axis time, double cycle) {
  std::vector<double> values = wandering(time.size, 0.9, Random(3));
  for (std::size_t t = 0; t < values.size(); ++t) {
    const double wave = std::sin(2 * std::numbers::pi * static_cast<double>(t) / cycle);
    values[t] += 50 + 10 * std::max(wave, 0.0);
  }
  return {{std::move(time)}, std::move(values)};
}

bool in_long_gaps(std::size_t t) { return t % 200 >= 140; }

TEST(Kalman, LongGapsGetTheCycleAndAnHonestSpread) {
  const Made made = cyclic(hourly(4000), 24).hide(in_long_gaps);
  const auto model = fitted("kalman", made);
  EXPECT_LT(made.error(*model), 1.05);
  EXPECT_NEAR(root_mean_square(model->spread(made.gaps())) / made.error(*model), 1, 0.15);
}

TEST(Kalman, APeriodThatIsNotWholeIsMeasured) {
  const Made made =
      cyclic({.size = 6000, .ordered = true, .periods = {25}}, 24.84).hide(in_long_gaps);
  EXPECT_LT(made.error(*fitted("kalman", made)), 1.2);
}

TEST(Kalman, ASavedModelFillsLaterStepsWithOrWithoutAClock) {
  for (const Axis& time : {hourly(3000), Axis{.size = 3000}}) {
    const Made made = cyclic(time, 24).hide(in_long_gaps);
    const Made later = made.steps(2011, 3000);
    const auto model = reopened(*fitted("kalman", made.steps(0, 2011)));
    EXPECT_LT(later.error(*model->condition(later.data(), unwatched())),
              1.05 * later.error(*fitted("kalman", later)));
  }
}

TEST(Kalman, TotalsOfDrawsCoverTheTrueTotals) {
  const Made made = cyclic(hourly(20000), 24).hide(in_long_gaps);
  const auto posterior = fitted("kalman", made)->condition(made.data(), unwatched());
  const Cells gaps = made.gaps();
  const auto mean = posterior->predict(gaps);
  const auto draw = posterior->draw(gaps, 1);
  std::vector<double> drawn(gaps.size() / 60, 0);
  std::vector<double> real = drawn;
  for (std::size_t k = 0; k < gaps.size(); ++k) {
    drawn[k / 60] += draw[k] - mean[k];
    real[k / 60] += made.truth[gaps.axis(0)[k]] - mean[k];
  }
  EXPECT_NEAR(root_mean_square(drawn) / root_mean_square(real), 1, 0.25);
}

TEST(Kalman, OtherShapesAndDamagedStatesAreRefused) {
  const auto model = fitted("kalman", cyclic(hourly(200), 24).hide(in_long_gaps));
  const auto wider = Observations::dense(Shape{2, 2}, std::vector{1.0, 2.0, 3.0, kNaN});
  EXPECT_THROW((void)model->condition(wider, unwatched()), InputError);
  for (const char* name : {"cycles", "weights", "processes", "units"}) {
    ModelState state = model->state();
    state.arrays[name] = std::vector{-1.0, 0.0};
    EXPECT_THROW((void)restore_model(state), InputError) << name;
  }
}

}  // namespace
}  // namespace tenfill
