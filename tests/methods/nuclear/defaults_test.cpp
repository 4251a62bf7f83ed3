#include <gmock/gmock.h>

#include "core/moments.hpp"
#include "core/random.hpp"
#include "methods/nuclear/fixtures.hpp"

namespace tenfill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Synthetic small_cube(Precision precision = Precision::float64, double noise = 0) {
  return synthesize({.shape = {20, 24, 18},
                     .rank = {2},
                     .observed = 0.4,
                     .noise = noise,
                     .precision = precision});
}

class NuclearMethod : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(All, NuclearMethod, testing::Values("halrtc", "silrtc", "falrtc", "tnn"));

TEST_P(NuclearMethod, RecoversLowRankAtAnyScale) {
  for (const auto& [precision, scale] : {std::pair{Precision::float64, 1e-200},
                                         {Precision::float64, 1e200},
                                         {Precision::float32, 1e-25},
                                         {Precision::float32, 1e25}}) {
    const Synthetic cube = small_cube(precision);
    const auto given =
        changed(cube.given, [by = scale](double value, std::size_t) { return value * by; });
    const auto model = fitted(GetParam(), given);
    EXPECT_TRUE(model->summary.converged);
    EXPECT_EQ(model->grid().precision(), precision);
    EXPECT_LT(relative_error(model->grid(), cube.truth.values(), scale),
              GetParam() == "halrtc" ? 1e-6 : 1e-3);
    for (std::size_t at = 0; at < given.values().size(); ++at) {
      ASSERT_TRUE(std::isnan(given.values()[at]) || given.values()[at] == model->grid()[at]);
    }
  }
}

TEST_P(NuclearMethod, ConvergesOnNoisyDataWithoutUnits) {
  const Synthetic cube = small_cube(Precision::float64, 0.2);
  const auto model = fitted(GetParam(), cube.given);
  EXPECT_TRUE(model->summary.converged);
  EXPECT_LT(relative_error(model->grid(), cube.truth.values()), 0.25);
  const auto larger = changed(cube.given, [](double value, std::size_t) { return value * 1e6; });
  EXPECT_LT(relative_error(fitted(GetParam(), larger)->grid(), model->grid(), 1e6), 1e-7);
  EXPECT_TRUE(fitted(GetParam(), small_cube(Precision::float32, 0.2).given)->summary.converged);
}

TEST_P(NuclearMethod, SeesPastALargeOffset) {
  const Synthetic cube = small_cube();
  const double offset = 60 * moments(cube.truth.values()).deviation;
  const auto model = fitted(
      GetParam(), changed(cube.given, [&](double value, std::size_t) { return value + offset; }));
  const auto back =
      changed(cube.truth, [&](double, std::size_t at) { return model->grid()[at] - offset; });
  EXPECT_TRUE(model->summary.converged);
  EXPECT_LT(relative_error(back.values(), cube.truth.values()), 0.03);
}

TEST_P(NuclearMethod, FollowsASubspaceAlongLongAxes) {
  const Synthetic matrix = synthesize({.kind = "cp", .shape = {230, 170}, .observed = 0.5});
  const Settings settings = GetParam() == "tnn" ? Settings{{"theta", 0.02}} : Settings{};
  EXPECT_LT(
      relative_error(fitted(GetParam(), matrix.given, settings)->grid(), matrix.truth.values()),
      1e-3);
}

TEST_P(NuclearMethod, SaysWhenItRunsOutOfIterations) {
  const auto model = fitted(GetParam(), small_cube().given, {{"iterations", "3"}});
  EXPECT_FALSE(model->summary.converged);
  EXPECT_EQ(model->summary.iterations, 3);
  EXPECT_THAT(model->summary.warnings, ElementsAre(HasSubstr("had not converged")));
}

TEST_P(NuclearMethod, TakesWholeConstantAndSingleRowData) {
  const auto fill = [&](const Shape& shape, std::vector<double> values) {
    const auto model = fitted(GetParam(), Observations::dense(shape, std::move(values)));
    EXPECT_TRUE(model->summary.converged);
    return model->grid().copy<double>();
  };
  EXPECT_THAT(fill({2, 2}, {1, 2, 3, 5}), ElementsAre(1, 2, 3, 5));
  EXPECT_THAT(fill({2, 2}, {0.1, kNaN, 0.1, 0.1}), testing::Each(0.1));
  EXPECT_THAT(fill({2, 2}, {0, kNaN, 0, 0}), testing::Each(0));
  EXPECT_THAT(fill({1}, {4}), ElementsAre(4));
  for (const Shape& row : {Shape{3}, {1, 3}, {3, 1, 1}}) {
    EXPECT_THAT(fill(row, {1, kNaN, 5}), ElementsAre(1, testing::DoubleEq(3), 5));
  }
}

TEST_P(NuclearMethod, FillsAnEmptySliceFromItsNeighboursOrTheMean) {
  const std::vector<double> values = {1, 2, kNaN, kNaN, 3, 6, 11, 22};
  auto axes = plain_axes({4, 2});
  const auto unordered = fitted(GetParam(), Observations::dense(axes, values));
  EXPECT_NEAR(unordered->grid()[3], 10, 1e-5);
  EXPECT_THAT(unordered->summary.warnings, ElementsAre(HasSubstr("1 of the 4 indices of axis 0")));
  const std::vector<double> ramp = {1, 2, 3, 4, kNaN, 6, 7, 8, 9, 10, 11};
  EXPECT_NEAR(fitted(GetParam(), Observations::dense(Shape{11}, ramp))->grid()[4], 5, 1e-9);
  axes[0].ordered = true;
  EXPECT_NEAR(fitted(GetParam(), Observations::dense(axes, values))->grid()[3], 4, 1e-5);
}

TEST_P(NuclearMethod, GivesAFiniteFillForAnySmallShape) {
  Random random(7);
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Shape shape(1 + random.below(kMaxOrder));
    for (std::size_t& length : shape) length = 1 + random.below(shape.size() < 4 ? 9 : 3);
    const Observations given =
        synthesize({.kind = "cp",
                    .shape = shape,
                    .observed = 0.05 + 0.9 * random.uniform(),
                    .noise = 0.1,
                    .precision = seed % 2 == 0 ? Precision::float32 : Precision::float64,
                    .seed = seed})
            .given;
    const auto model = fitted(GetParam(), given);
    EXPECT_TRUE(model->summary.converged) << testing::PrintToString(shape) << seed;
    EXPECT_LT(moments(model->grid()).rms, 10 * moments(given.values()).rms) << seed;
    EXPECT_EQ(moments(model->grid()).count, cell_count(shape));
  }
}

TEST_P(NuclearMethod, RefusesWeightsThatDoNotFit) {
  EXPECT_THROW(fitted(GetParam(), small_cube().given, {{"weights", "1,1"}}), InputError);
  EXPECT_THROW(fitted(GetParam(), small_cube().given, {{"weights", "0,0,0"}}), InputError);
}

TEST_P(NuclearMethod, BeginsAtAGivenStart) {
  const Synthetic cube = small_cube();
  const auto error_from = [&](const Values& start) {
    return relative_error(fitted(GetParam(), cube.given, {{"iterations", "1"}}, start)->grid(),
                          cube.truth.values());
  };
  EXPECT_LT(error_from(cube.truth.values()), 0.7 * error_from({}));
}

TEST(Halrtc, MeetsTheReferenceExperimentOnEveryDraw) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    for (const SynthOptions& options :
         {SynthOptions{.shape = {50, 50, 50}, .rank = {10}, .observed = 0.3, .seed = seed},
          {.shape = {20, 20, 20, 20}, .rank = {2}, .observed = 0.2, .seed = seed}}) {
      const Synthetic draw = synthesize(options);
      EXPECT_LT(relative_error(fitted("halrtc", draw.given)->grid(), draw.truth.values()), 1e-6);
    }
  }
}

TEST(Halrtc, FinishesExactlyWhereTheFirstRanksAreTooHigh) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Synthetic draw = synthesize(
        {.kind = "cp", .shape = {100, 120}, .rank = {5}, .observed = 0.35, .seed = seed});
    EXPECT_LT(relative_error(fitted("halrtc", draw.given)->grid(), draw.truth.values()), 1e-6)
        << seed;
  }
}

TEST(Halrtc, DoesNotMistakeFaintNoiseForExactLowRank) {
  const auto model = fitted("halrtc", small_cube(Precision::float64, 1e-3).given);
  EXPECT_TRUE(model->summary.converged);
  EXPECT_THAT(model->summary.stopped, HasSubstr("the change fell"));
}

TEST(Halrtc, DoesNotConvergeWhereTooSmallARhoShrinksAllAway) {
  const Synthetic cube = small_cube();
  Settings settings = {{"rho", 1e-9 / moments(cube.given.values()).rms}, {"iterations", "20"}};
  EXPECT_THROW(fitted("halrtc", cube.given, settings), FitError);
  settings["tolerance"] = 0.0;
  const auto model = fitted("halrtc", cube.given, settings);
  EXPECT_FALSE(model->summary.converged);
  EXPECT_GT(model->summary.history.back().change, 0.1);
}

TEST(Halrtc, DoesNotConvergeWhereAGrowingRhoFreezesTheFill) {
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    const Synthetic cube = small_cube(precision);
    const Settings settings = {
        {"rho", 1 / moments(cube.given.values()).rms}, {"rho_growth", 1.3}, {"iterations", "200"}};
    const auto model = fitted("halrtc", cube.given, settings);
    EXPECT_GT(relative_error(model->grid(), cube.truth.values()), 0.1);
    EXPECT_FALSE(model->summary.converged);
  }
}

TEST(Halrtc, DoesNotConvergeWhereGrowthAloneFreezesTheFill) {
  const auto model =
      fitted("halrtc", small_cube().given, {{"rho_growth", 5.0}, {"iterations", "60"}});
  EXPECT_FALSE(model->summary.converged);
}

TEST(Tnn, DoesNotConvergeWhereTooHighARhoFreezesTheFill) {
  const Synthetic cube = small_cube();
  const auto model = fitted("tnn", cube.given, {{"rho", 1e4 / moments(cube.given.values()).rms}});
  EXPECT_GT(relative_error(model->grid(), cube.truth.values()), 0.1);
  EXPECT_FALSE(model->summary.converged);
}

TEST(Silrtc, NeitherTooHighNorTooLowAThresholdPassesForAFill) {
  const Synthetic cube = small_cube();
  const double unit = moments(cube.given.values()).rms;
  EXPECT_THROW(fitted("silrtc", cube.given, {{"threshold", 1e4 * unit}}), FitError);
  EXPECT_FALSE(fitted("silrtc", cube.given, {{"threshold", 1e-9 * unit}, {"iterations", "20"}})
                   ->summary.converged);
}

}  // namespace
}  // namespace tenfill
