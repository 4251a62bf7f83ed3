// The solves of kron and var against dense Gaussians, and their fits when resumed and saved.
#include <gtest/gtest.h>

#include <numbers>

#include "core/parallel.hpp"
#include "methods/gaussian/kron_field.hpp"
#include "methods/gaussian/var_field.hpp"
#include "methods/series/made.hpp"

namespace tenfill {
namespace {

/// Checks the mean and the variance of draws against those of a dense precision over the grid.
void expect_dense_conditional(GaussianModel& gaussian, GapGrid& grid,
                              const Matrix<double>& precision) {
  const Buffer<Index> places = grid.gaps().fetch();
  const std::vector<std::size_t> gaps(places.begin(), places.end());
  Matrix<double> covariance = precision.pick(gaps, gaps);
  ASSERT_TRUE(invert_positive(covariance.view()));
  const Field known = grid.with(ops::constant(nullptr, gaps.size(), 0)).fetch();
  std::vector<double> pulls(gaps.size());
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    pulls[i] = -std::inner_product(known.begin(), known.end(), &precision(gaps[i], 0), 0.0);
  }

  constexpr int kDraws = 2000;
  const Monitor monitor;
  const GapSolver solver(gaussian, grid, monitor);
  Floats solved = ops::constant(nullptr, gaps.size(), 0);
  solver.solve(solved, nullptr, 200, 0);
  const Field mean = solved.fetch();
  std::vector<double> variances(gaps.size(), 0);
  for (int k = 0; k < kDraws; ++k) {
    Floats draw = solved;
    Random force(k);
    solver.solve(draw, &force, 200, 0.01);
    for (std::size_t i = 0; i < gaps.size(); ++i)
      variances[i] += std::pow(draw.on_host()[i] - mean[i], 2) / kDraws;
  }
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    EXPECT_NEAR(mean[i], std::inner_product(pulls.begin(), pulls.end(), &covariance(i, 0), 0.0),
                2e-3);
    EXPECT_NEAR(variances[i] / covariance(i, i), 1, 0.13);
  }
}

/// Rows of sensors that share some weather.
Field related_rows(std::size_t sensors, std::size_t steps) {
  const auto shared = wandering(steps, 0.8, Random(1));
  Field rows;
  for (std::size_t s = 0; s < sensors; ++s) {
    const auto own = wandering(steps, 0.5, Random(2, s));
    for (std::size_t t = 0; t < steps; ++t)
      rows.push_back(static_cast<float>(0.8 * shared[t] + 0.6 * own[t]));
  }
  return rows;
}

TEST(Var, ConditionsAsTheDenseGaussianOfItsBlocks) {
  constexpr std::size_t kSteps = 60;
  const Field rows = related_rows(5, kSteps);
  Field given = rows;
  for (std::size_t at = 0; at < given.size(); ++at) {
    if (at % 11 == 0 || at % kSteps > 56) given[at] = NAN;
  }
  VarField field(nullptr, {{1, 2, 4}, sensor_blocks(rows, 5, 3)}, given, rows, {.tails = 0});
  field.learn(field.grid().values(), 0);
  ASSERT_EQ(field.process().blocks[1].neighbours.size(), 3);

  const std::size_t size = field.grid().values().size();
  const std::size_t first = field.grid().gaps().on_host()[0] + 4;
  Matrix<double> whitening(5 * kSteps, size);
  for (const SensorBlock& block : field.process().blocks) {
    const auto inputs = field.process().inputs(block);
    for (std::size_t k = 0; k < block.members.size() * kSteps; ++k) {
      for (std::size_t j = 0; j < inputs.size(); ++j) {
        whitening(block.members[k / kSteps] * kSteps + k % kSteps,
                  inputs[j].sensor * (size / 5) + first + k % kSteps - inputs[j].lag) =
            block.filter(k / kSteps, j);
      }
    }
  }
  Matrix<double> precision = product(whitening, Transpose::yes, whitening, Transpose::no);
  for (const Index at : field.grid().gaps().on_host())
    precision(at, at) += at % (size / 5) < first ? 1 : 0;
  expect_dense_conditional(field, field.grid(), precision);
}

TEST(Kron, ConditionsAsTheDenseGaussianOfItsBases) {
  const Field rows = related_rows(4, 24);
  Field marks(rows.size(), 0);
  for (std::size_t at = 0; at < marks.size(); at += 5) marks[at] = 1;
  GapGrid grid(nullptr, rows, marked_cells(marks));
  KronField field(
      grid, {{4, AxisBasis::Kind::learned, 0.3, true}, {24, AxisBasis::Kind::stationary, 0, false}},
      {});
  field.learn(grid.values(), 1);

  Matrix<double> whitening(96, 96);
  for (std::size_t k = 0; k < 96; ++k) {
    for (std::size_t at = 0; at < 96; ++at) {
      whitening(k, at) = std::sqrt(field.precisions().on_host()[k]) *
                         field.axes()[0].basis().vectors()(k / 24, at / 24) *
                         field.axes()[1].basis().vectors()(k % 24, at % 24);
    }
  }
  expect_dense_conditional(field, grid,
                           product(whitening, Transpose::yes, whitening, Transpose::no));
}

/// Time by sensors, with a daily cycle and outages.
Made sensor_table(std::size_t sensors, std::size_t steps, bool with_clock = true) {
  const Field rows = related_rows(sensors, steps);
  std::vector<double> values;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const std::size_t t = at / sensors;
    const double angle = std::numbers::pi * static_cast<double>(t + at % sensors) / 12;
    values.push_back(10 + 3 * std::sin(angle) + rows[at % sensors * steps + t]);
  }
  Made made{{with_clock ? hourly(steps) : Axis{.size = steps}, {.size = sensors, .ordered = false}},
            values};
  return made.hide(
      [&](std::size_t at) { return Random(at % sensors, at / sensors / 8).uniform() < 0.15; });
}

TEST(Var, ManySensorsAndLongSeriesNearTheNoiseOfEachSensor) {
  // What a sensor does not share with the others has a deviation of 0.6, and all of it 1.
  for (const Made& made : {sensor_table(100, 600), sensor_table(50, 17000)}) {
    EXPECT_LT(made.error(*fitted("var", made)), 0.68);
  }
}

TEST(Var, OutagesLeaveNoMarkOnTheMeanCyclesOfAFewDays) {
  constexpr std::size_t kSteps = std::size_t{8} * 24;
  const auto level = wandering(kSteps, 0.95, Random(3));
  std::vector<double> values;
  for (std::size_t at = 0; at < 3 * kSteps; ++at) {
    const std::size_t hour = at / 3 + 5 * (at % 3);
    const double angle = std::numbers::pi * static_cast<double>(hour) / 12;
    values.push_back(std::sin(angle) + 5 * level[at / 3] + 0.1 * Random(4, at).normal());
  }
  Made made{{hourly(kSteps), {.size = 3, .ordered = false}}, values};
  made.hide([](std::size_t at) { return at / 3 / 6 % 7 == 2 * (at % 3); });
  EXPECT_LT(made.error(*fitted("var", made)), 0.5);
}

TEST(Var, ADuplicatedSensorFillsItsTwin) {
  Made made = sensor_table(2, 3000);
  for (std::size_t at = 0; at < made.truth.size(); at += 2) {
    made.given[at] = made.truth[at] = made.truth[at + 1];
  }
  EXPECT_LT(made.error(*fitted("var", made)), 0.1);
}

TEST(Var, ASavedModelFillsForecastsAndDrawsLaterSteps) {
  for (const bool with_clock : {true, false}) {
    const Made made = sensor_table(20, 1500, with_clock);
    const auto model = reopened(*fitted("var", made.steps(0, 1007)));
    Made later = made.steps(1007, 1500);
    const auto posterior = model->condition(later.data(), unwatched());
    EXPECT_LT(later.error(*posterior), 1.05 * made.error(*fitted("var", made)));
    auto apart = posterior->draw(later.gaps(), 1);
    const auto mean = posterior->predict(later.gaps());
    for (std::size_t k = 0; k < apart.size(); ++k) apart[k] -= mean[k];
    EXPECT_NEAR(root_mean_square(apart) / later.error(*posterior), 1, 0.15);

    later.given = later.truth;
    later.hide([](std::size_t at) { return at / 20 >= 300; });
    EXPECT_LT(later.error(*model->condition(later.data(), unwatched())), 1.15);

    ModelState damaged = model->state();
    damaged.parts[0].indices["members"][0] = 20;
    EXPECT_THROW((void)restore_model(damaged), InputError);
  }
}

TEST(SweptModels, GoOnFromAFitToFewerCells) {
  const Made made = sensor_table(8, 1000);
  const Made fewer = Made(made).hide([](std::size_t at) { return at % 13 == 0; });
  for (const char* name : {"var", "kron"}) {
    const auto whole = fitted(name, made);
    const auto earlier = fitted(name, fewer);
    FitContext context = unwatched();
    context.resume = earlier.get();
    context.share = 0.25;
    const auto resumed = find_method(name).fit(made.data(), {}, context);
    EXPECT_EQ(4 * resumed->summary.iterations, whole->summary.iterations);
    EXPECT_LT(made.error(*resumed), 1.02 * made.error(*whole)) << name;
  }
}

TEST(SeriesMethods, GiveTheSameBytesWithAnyThreads) {
  const Made table = sensor_table(20, 1200);
  Made cube = sensor_table(48, 2400);
  cube.axes = {
      {.size = 100, .ordered = true}, {.size = 24, .ordered = true}, {.size = 48, .ordered = true}};
  const Made small = cube.steps(0, 16);
  const Settings few{{"iterations", "2"}};
  for (const auto& [name, made, settings] :
       std::vector<std::tuple<std::string, const Made*, Settings>>{
           {"kalman", &table, {}},
           {"drivers", &table, {{"trees", "2"}}},
           {"var", &table, few},
           {"kron", &cube, few},
           {"smooth", &table, few},
           {"smooth", &cube, few},
           {"patch", &small, few},
           {"tnn", &cube, {{"iterations", "30"}}},
           {"halrtc", &cube, {{"iterations", "30"}}}}) {
    std::vector<std::vector<double>> fills;
    for (const int threads : {1, 2, 7}) {
      const ThreadScope scope(threads);
      fills.push_back(fitted(name, *made, settings)->grid().copy<double>());
    }
    EXPECT_TRUE(fills[0] == fills[1] && fills[0] == fills[2]) << name;
  }
}

}  // namespace
}  // namespace tenfill
