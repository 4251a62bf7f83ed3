#include <gtest/gtest.h>

#include <numeric>

#include "core/parallel.hpp"
#include "methods/common/offer.hpp"
#include "planted_table.hpp"

namespace tenfill {
namespace {

/// Four numbers that are bent functions of a trait, and five levels that cut it.
std::vector<double> bent_row(Random& random) {
  const double t = 4 * random.uniform() - 2;
  std::vector<double> row{t, t * t, std::sin(2 * t), std::abs(t + 1)};
  for (double& cell : row) cell += 0.1 * random.normal();
  for (int level = 0; level < 5; ++level) row.push_back(std::floor((t + 2) * 1.25) == level);
  return row;
}

PlantedTable bent_table(std::size_t rows, std::uint64_t seed) {
  return {rows, bent_row, 0.2, seed, {-1, -1, -1, -1, 0, 1, 2, 3, 4}};
}

struct Learner {
  std::string method;
  Settings settings;
  /// The most that it may miss on the bent table, where the mean misses 0.8.
  double error;
};

class RecordMethods : public testing::TestWithParam<Learner> {
 protected:
  static std::unique_ptr<Model> fit(const Observations& data, const Model* resume = nullptr,
                                    double share = 1) {
    return find_base_method(GetParam().method)
        ->fit(data, GetParam().settings, {.monitor = unwatched, .resume = resume, .share = share});
  }
};

INSTANTIATE_TEST_SUITE_P(Each, RecordMethods,
                         testing::Values(Learner{"forest", {}, 0.22}, Learner{"network", {}, 0.18},
                                         Learner{"mixture", {{"clusters", whole(16)}}, 0.17},
                                         Learner{"mixture", {{"clusters", whole(1)}}, 0.33},
                                         Learner{"mixture", {{"neighbours", true}}, 0.18},
                                         Learner{"mixture", {{"factors", whole(4)}}, 0.4}));

TEST_P(RecordMethods, FillNumbersAndProbabilitiesAndKnowTheirError) {
  const PlantedTable table = bent_table(1200, 1);
  const auto model = fit(table.data);
  const Values fill = model->grid();
  EXPECT_LT(table.error(fill), GetParam().error);
  for (const std::size_t at : table.gaps(4)) {
    double sum = 0;
    for (std::size_t level = 0; level < 5; ++level) sum += std::abs(fill[at + level]);
    EXPECT_NEAR(sum, 1, 1e-6);
  }
  const auto spreads = model->spread(Cells::at_offsets(table.data.shape(), table.gaps(1)));
  const double stated =
      std::sqrt(std::inner_product(spreads.begin(), spreads.end(), spreads.begin(), 0.0) /
                static_cast<double>(spreads.size()));
  EXPECT_NEAR(std::log(stated / table.error(fill, 1)), 0, 0.5);
}

TEST_P(RecordMethods, FillNewRowsNearlyAsARefitDoesAndTheSameWhenRestored) {
  const PlantedTable fresh = bent_table(3000, 2);
  const auto model = fit(bent_table(3000, 1).data);
  const Values fill = model->condition(fresh.data, {unwatched})->grid();
  EXPECT_LT(fresh.error(fill), 1.1 * fresh.error(fit(fresh.data)->grid()));
  const auto restored = restore_base_model(without_fills(*model));
  EXPECT_EQ(restored->condition(fresh.data, {unwatched})->grid().copy<double>(),
            fill.copy<double>());
  EXPECT_THROW(
      (void)model->condition(Observations::dense({1, 2}, std::vector{1.0, kNaN}), {unwatched}),
      InputError);
}

TEST_P(RecordMethods, GoOnFromAShortFit) {
  const PlantedTable table = bent_table(1200, 3);
  const auto begun = fit(table.data, nullptr, 0.3);
  EXPECT_LT(table.error(fit(table.data, begun.get(), 0.7)->grid()),
            1.06 * table.error(fit(table.data)->grid()));
}

TEST_P(RecordMethods, HaveNoUnitsAndNoThreads) {
  const PlantedTable table = bent_table(900, 4);
  auto scaled = table.data.values().copy<double>();
  for (std::size_t at = 0; at < scaled.size(); at += table.width) scaled[at] *= 0x1p200;
  const ThreadScope one(1);
  auto expected = fit(table.data)->grid().copy<double>();
  for (std::size_t at = 0; at < scaled.size(); at += table.width) expected[at] *= 0x1p200;
  const ThreadScope three(3);
  EXPECT_EQ(fit(table.data.with_values(scaled))->grid().copy<double>(), expected);
}

TEST_P(RecordMethods, TakeTheSmallestAndEmptiestTables) {
  const std::vector<std::pair<Shape, std::vector<double>>> tables{
      {{1, 2}, {3, kNaN}},
      {{3, 1}, {1, kNaN, 2}},
      {{3, 3}, {1, kNaN, 5, 2, kNaN, 5, kNaN, kNaN, kNaN}},
      {{2, 2, 2}, {1, 2, kNaN, 4, 5, kNaN, 7, 1e30}}};
  for (const auto& [shape, cells] : tables) {
    const auto model = fit(Observations::dense(shape, cells));
    const auto fill = restore_base_model(without_fills(*model))->fill_rows(cells);
    for (std::size_t at = 0; at < cells.size(); ++at) {
      EXPECT_TRUE(std::isfinite(fill[at]) && std::isfinite(model->grid()[at]));
      EXPECT_TRUE(std::isnan(cells[at]) || model->grid()[at] == cells[at]);
    }
  }
}

/// Calls `use` with each state that has one array or index cut short.
void damage(ModelState& part, const std::function<void()>& use) {
  for (auto& entry : part.arrays) {
    if (entry.second.empty()) continue;
    const Values whole = std::exchange(entry.second, std::vector<float>(entry.second.size() - 1));
    use();
    entry.second = whole;
  }
  for (ModelState& inner : part.parts) damage(inner, use);
}

TEST_P(RecordMethods, RefuseDamagedStates) {
  ModelState state = without_fills(*fit(bent_table(100, 5).data));
  damage(state, [&] { EXPECT_THROW((void)restore_base_model(state), InputError); });
  state.indices["blocks"][0] += 4;
  EXPECT_THROW((void)restore_base_model(state), InputError);
}

TEST_P(RecordMethods, LearnFromGroupsAndCovariates) {
  constexpr std::size_t kRows = 1800;
  std::vector<double> subjects;
  std::vector<double> doses;
  const auto visit = [&](Random& random) {
    subjects.push_back(static_cast<double>(random.below(300)));
    doses.push_back(random.normal());
    const double own = Random(7, static_cast<std::uint64_t>(subjects.back())).normal();
    return std::vector{own + 0.3 * random.normal(), doses.back() + 0.3 * random.normal(),
                       random.normal()};
  };
  const PlantedTable table(kRows, visit, 0.2, 6);
  auto axes = table.data.axes();
  subjects[0] = doses[1] = kNaN;
  axes[0].covariates = {{"subject", Covariate::Role::label, subjects},
                        {"dose", Covariate::Role::number, doses}};
  const auto model = fit(table.data.with_axes(axes));
  EXPECT_LT(table.error(model->grid(), 0), 0.45);
  EXPECT_LT(table.error(model->grid(), 1), 0.42);

  std::vector<Axis> one = plain_axes({2, 3});
  one[0].covariates = {{"subject", Covariate::Role::label, std::vector{12.0, 5000.0}}};
  const Observations visits = Observations::dense(one, std::vector(6, kNaN));
  const Values fill =
      restore_base_model(without_fills(*model))->condition(visits, {unwatched})->grid();
  EXPECT_NEAR(fill[0], Random(7, 12).normal(), 0.5);
  EXPECT_NEAR(fill[3], 0, 0.5);
}

}  // namespace
}  // namespace tenfill
