// What holds for every list method.
#include <gmock/gmock.h>

#include "core/moments.hpp"
#include "core/parallel.hpp"
#include "methods/factor/planted.hpp"

namespace tenfill::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::Truly;

const auto kAllFinite = Each(Truly([](double x) { return std::isfinite(x); }));

class ListMethod : public ::testing::TestWithParam<std::string> {
 protected:
  [[nodiscard]] std::unique_ptr<Model> fit(const Observations& data, std::uint64_t seed = 0) const {
    return fit_with(GetParam(), data, lasting(30), seed);
  }

  Planted problem = planted({40, 32, 6}, 2, 0.3, 0.05);
};

TEST_P(ListMethod, BeatsTheMean) {
  // nlf sees only two axes.
  if (GetParam() == "nlf") problem = planted({40, 32}, 2, 0.5, 0.05);
  EXPECT_LT(problem.rmse(*fit(problem.train)),
            0.8 * problem.rmse(*fit_with("mean", problem.train)));
}

TEST_P(ListMethod, HasNoUnits) {
  const std::vector<double> plain = fit(problem.train)->predict(problem.cells);
  for (const double factor : {1e-6, 1e6, 1e-100, 1e100}) {
    std::vector<double> values = problem.train.values().copy<double>();
    for (double& value : values) value *= factor;
    auto scaled = fit(problem.train.with_values(std::move(values)))->predict(problem.cells);
    for (double& value : scaled) value /= factor;
    EXPECT_THAT(scaled, Pointwise(DoubleNear(1e-5), plain)) << factor;
  }
}

TEST_P(ListMethod, GivesTheSameBytesOnAnyNumberOfThreads) {
  const Planted large = planted({2500, 30, 4}, 2, 0.1, 0.05);
  const auto on = [&](int threads) {
    const ThreadScope scope(threads);
    return fit_with(GetParam(), large.train, lasting(6))->predict(large.train.cells());
  };
  EXPECT_EQ(on(1), on(3));
}

TEST_P(ListMethod, PredictsTheSameOnceRestoredAndByTheFormula) {
  const auto model = fit(problem.train);
  const std::vector<double> predicted = model->predict(problem.cells);
  const auto restored = restore_base_model(model->state());
  EXPECT_EQ(restored->predict(problem.cells), predicted);
  EXPECT_EQ(restored->spread(problem.cells), model->spread(problem.cells));
  const Factors open = restored->factors();
  for (std::size_t k = 0; k < predicted.size(); k += 7) {
    ASSERT_NEAR(by_formula(open, problem.cells, k), predicted[k], 1e-5);
  }
}

TEST_P(ListMethod, RefusesADamagedState) {
  const ModelState whole = fit(problem.train)->state();
  for (const auto& [name, values] : whole.arrays) {
    std::vector<double> numbers = values.copy<double>();
    ModelState damaged = whole;
    numbers.push_back(1);
    damaged.arrays[name] = numbers;
    EXPECT_THROW((void)restore_base_model(damaged), InputError) << name;
    numbers.assign(values.size(), kNaN);
    damaged.arrays[name] = numbers;
    if (!values.empty()) {
      EXPECT_THROW((void)restore_base_model(damaged), InputError) << name;
    }
  }
  for (const auto& [name, indices] : whole.indices) {
    for (std::size_t k = 0; k < indices.size(); ++k) {
      ModelState damaged = whole;
      damaged.indices[name][k] = 4'000'000'000;
      EXPECT_THROW((void)restore_base_model(damaged), InputError) << name;
    }
  }
}

TEST_P(ListMethod, GivesUnseenAndEmptyRowsTheLevelOfTheOthers) {
  const auto data =
      Observations::list(Shape{45, 32, 6}, problem.train.cells(), problem.train.values());
  const Moments values = moments(data.values());
  const auto model = fit(data);
  const auto predicted =
      model->predict(Cells({{44, kUnseen, kUnseen}, {kUnseen, kUnseen, 3}, {kUnseen, kUnseen, 2}}));
  EXPECT_NEAR(predicted[0], values.mean, 0.6 * values.deviation);
  EXPECT_NEAR(predicted[1], values.mean, 0.6 * values.deviation);
  EXPECT_THAT(predicted, kAllFinite);
}

TEST_P(ListMethod, TakesRowsOfZerosAndConstantDataAndASingleCell) {
  std::vector<double> values = problem.train.values().copy<double>();
  for (std::size_t k = 0; k < values.size(); ++k) values[k] *= problem.train.cells().axis(0)[k] % 2;
  EXPECT_THAT(fit(problem.train.with_values(values))->predict(problem.cells), kAllFinite);
  for (const double constant : {0.0, 7.0}) {
    const auto model = fit(problem.train.with_values(std::vector(values.size(), constant)));
    EXPECT_THAT(model->predict(problem.cells), Each(DoubleNear(constant, 0.02 * constant + 1e-9)));
  }
  const auto single = Observations::list(Shape{3, 3}, Cells({{1}, {1}}), std::vector{2.0});
  EXPECT_THAT(fit(single)->grid().copy<double>(), Each(DoubleNear(2, 0.2)));
}

TEST_P(ListMethod, TakesGridsOfEveryOrder) {
  for (std::size_t order = 1; order <= kMaxOrder; ++order) {
    const Planted each = planted(Shape(order, order < 4 ? 9 : 2), 1, 0.7, 0.01);
    EXPECT_THAT(fit(each.train.to(Storage::dense))->grid().copy<double>(), kAllFinite) << order;
  }
}

INSTANTIATE_TEST_SUITE_P(All, ListMethod,
                         ::testing::Values("als", "bayes", "bias", "bnlft", "nlf", "nmf", "nncp",
                                           "plft", "wspred"),
                         [](const auto& info) { return info.param; });

TEST(ListMethods, AlsAndBayesRecoverExactData) {
  const Planted exact = planted({30, 25, 20}, 3, 0.2);
  EXPECT_LT(exact.rmse(*fit_with("als", exact.train,
                                 lasting(600, {{"rank", std::int64_t{3}}, {"lambda", 0.0}}))),
            1e-4);
  EXPECT_LT(exact.rmse(*fit_with("bayes", exact.train, {{"terms", "cp"}})), 1e-3);
}

TEST(ListMethods, RatingsStayOnTheirScale) {
  const Planted noisy = planted({60, 50}, 3, 0.2, 0.3);
  std::vector<double> stars = noisy.train.values().copy<double>();
  for (double& value : stars) value = std::clamp(std::round(4 * value), 1.0, 5.0);
  for (const char* method : {"als", "bayes", "nncp"}) {
    const Moments fill =
        moments(fit_with(method, noisy.train.with_values(stars), lasting(30))->grid());
    EXPECT_GE(fill.least, 1) << method;
    EXPECT_LE(fill.most, 5) << method;
  }
}

TEST(ListMethods, ADivergingStepIsReportedAndGivesNoNaN) {
  const Planted problem = planted({20, 15, 5}, 2, 0.4, 0.05);
  for (const double eta : {1e3, 1e300}) {
    const auto model = fit_with("plft", problem.train, lasting(20, {{"eta", eta}}));
    EXPECT_THAT(model->predict(problem.cells), kAllFinite);
    EXPECT_FALSE(model->summary.converged);
    EXPECT_THAT(model->summary.warnings, ::testing::Contains(HasSubstr("too long")));
  }
}

TEST(ListMethods, NmfFillsNewRowsEachOnItsOwn) {
  const Planted problem = planted({80, 30}, 2, 0.6, 0.01);
  const auto model = restore_base_model(
      fit_with("nmf", problem.train, {{"rank", std::int64_t{2}}, {"lambda", 50.0}})->state());
  const std::vector<double> rows = problem.train.to(Storage::dense).values().copy<double>();
  const std::vector<double> filled = model->fill_rows(rows);
  const auto offsets = problem.cells.offsets({80, 30});
  for (std::size_t k = 0; k < offsets.size(); ++k)
    EXPECT_NEAR(filled[offsets[k]], problem.truth[k], 0.06);
  EXPECT_EQ(model->fill_rows(std::span(rows).first(30)),
            std::vector(filled.begin(), filled.begin() + 30));
  EXPECT_THAT(model->fill_rows(std::vector(30, kNaN)), Each(::testing::Gt(0)));
  EXPECT_THROW((void)model->fill_rows(std::vector(31, 1.0)), InputError);
  EXPECT_THROW((void)model->fill_rows(std::vector(30, -1.0)), InputError);
}

}  // namespace
}  // namespace tenfill::testing
