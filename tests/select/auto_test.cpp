#include <gmock/gmock.h>

#include <cmath>

#include "core/random.hpp"
#include "kernels/every_target.hpp"
#include "select/race/race.hpp"
#include "select/race/selection.hpp"
#include "select/stack/blend.hpp"
#include "select/stack/run_levels.hpp"
#include "tenfill/complete.hpp"

namespace tenfill {
namespace {

/// Three related columns in different units, a fifth of the cells missing.
std::vector<double> small_table(std::size_t rows, std::uint64_t seed) {
  Random random(seed);
  std::vector<double> table;
  for (std::size_t row = 0; row < rows; ++row) {
    const double size = random.normal();
    for (const double unit : {1.0, 1000.0, 0.01}) {
      table.push_back(random.uniform() < 0.2 ? kNaN : unit * (5 + size + 0.1 * random.normal()));
    }
  }
  return table;
}

TEST(Blend, GivesEachKindToTheFitThatIsRightThere) {
  Random random(1);
  Features predictions(2);
  std::vector<float> truth;
  std::vector<Index> kinds;
  std::vector<std::size_t> gaps;
  for (Index k = 0; k < 3000; ++k) {
    truth.push_back(static_cast<float>(random.normal()));
    kinds.push_back(k % 2);
    gaps.push_back(k / 2);
    predictions[k % 2].push_back(truth[k]);
    predictions[1 - k % 2].push_back(static_cast<float>(random.normal()));
  }
  const Blend blend = fit_blend({predictions, truth, kinds, {2, 1}, gaps});
  EXPECT_THAT(blend.weights.weights,
              testing::Pointwise(testing::DoubleNear(0.02), std::vector<double>{1, 0, 0, 1}));
}

Observations with_columns(std::vector<double> table) {
  const std::vector<Axis> axes{{.size = table.size() / 3, .ordered = false},
                               {.size = 3, .ordered = false}};
  return Observations::dense(axes, std::move(table)).with_schema({1, std::vector<Variable>(3)});
}

TEST(Selection, KeepsACostlyFitOnlyWhereItsGainPaysForItAndItsParent) {
  const Policy policy(Profile(with_columns(small_table(100, 1))), Effort::normal);
  const auto kept = [&](double work, double parents_work, double gain) {
    const std::vector<Applicant> applicants{
        {1e6, {}, true}, {1e9, {}, false}, {parents_work, {}, false}, {work, 2, false}};
    const SubsetError error = [&](const std::vector<std::size_t>& members) {
      if (std::ranges::count(members, 3) > 0) return 1 - gain;
      return std::ranges::count(members, 1) > 0 ? 1.0 : 3.0;
    };
    return worth_their_work(applicants, error, policy);
  };
  EXPECT_THAT(kept(1e9, 1e6, 0.01), testing::ElementsAre(true, false, true, true));
  EXPECT_THAT(kept(1e11, 1e6, 0.01), testing::ElementsAre(true, true, false, false));
  EXPECT_THAT(kept(1e9, 1e11, 0.01), testing::ElementsAre(true, true, false, false));
  EXPECT_THAT(kept(1e11, 1e6, 0.3), testing::ElementsAre(true, false, true, true));
}

TEST(LongRuns, GiveTheirMeansAnotherSizeAndKeepThatOfEachCell) {
  constexpr std::size_t kRun = 20;
  Random random(1);
  std::vector<std::size_t> offsets;
  std::vector<double> noise;
  for (std::size_t at = 0; at < 600 * kRun; ++at) {
    if (at / kRun % 2 == 0) continue;
    offsets.push_back(at);
    noise.push_back(random.normal());
  }
  const auto series = Observations::dense(Shape{600 * kRun}, std::vector<double>(600 * kRun, 1));
  const std::vector<double> spreads(noise.size(), 1);
  const LongRuns runs(Cells::at_offsets(series.shape(), offsets), spreads, series, Units(series));
  const LongRuns::Level before = runs.levels(noise)[0];
  EXPECT_EQ(before.runs, 300);
  EXPECT_NEAR(before.square, 1.0 / kRun, 0.01);
  runs.relevel(std::vector{before.square}, std::vector{0.5}, noise);
  EXPECT_NEAR(runs.levels(noise)[0].square, 0.5, 1e-9);
  EXPECT_NEAR(moments(noise).rms, 1, 0.02);
}

TEST(Race, GoesOnWithoutACandidateThatFails) {
  const auto data = with_columns(small_table(100, 1));
  Monitor unwatched;
  const FitContext context{.monitor = unwatched};
  const Units units(data);
  // The standard form has negative values, which nmf refuses.
  Race race(data, units, {{&find_method("nmf"), {"nmf"}}, {&find_method("mixture"), {"mixture"}}},
            Policy(Profile(data), Effort::normal), Race::Noted::surroundings, context);
  race.qualify(false);
  EXPECT_EQ(race.entries()[0].standing, Race::Standing::failed);
  EXPECT_THAT(race.entries()[0].fault, testing::HasSubstr("negative"));
  EXPECT_THAT(race.running(), testing::ElementsAre(1));
}

TEST(Race, KeepsHeldOutCellsFromTheFitsThatTheyJudge) {
  Monitor unwatched;
  const FitContext context{.monitor = unwatched};
  const auto first_fold = [&](const std::vector<double>& table, std::vector<std::size_t>& held) {
    const auto data = with_columns(table);
    const Units units(data);
    Race race(data, units,
              {{&find_method("tnn"), {"tnn"}},
               {&find_method("kron"), {.name = "kron", .stage = 1, .resumes = true}}},
              Policy(Profile(data), Effort::quick), Race::Noted::surroundings, context);
    race.qualify(true);
    race.finish();
    const auto& predicted = race.entries()[1].predictions[0].values;
    held = Cells(race.held_cells().cells).offsets(data.shape());
    held.resize(predicted.size());
    return predicted;
  };
  std::vector<double> table = small_table(100, 2);
  std::vector<std::size_t> held;
  const auto before = first_fold(table, held);
  for (const std::size_t at : held) table[at] *= 50;
  EXPECT_EQ(first_fold(table, held), before);
}

TEST(Auto, FindsNothingInNoiseAndTheColumnsOfATableWithEveryInstructionSet) {
  std::uint64_t seed = 0;
  on_every_target([&] {
    for (const Shape& shape : {Shape{12, 10, 8}, Shape{150, 4}, Shape{500}}) {
      Random random(++seed);
      std::vector<double> noise(cell_count(shape));
      for (double& cell : noise) cell = random.uniform() < 0.3 ? kNaN : 5 + random.normal();
      EXPECT_THAT(
          complete(Observations::dense(shape, noise), {.effort = Effort::quick}).summary.warnings,
          testing::Contains(testing::HasSubstr("only the mean")));
    }
    const Summary table = complete(Observations::dense({150, 3}, small_table(150, 5))).summary;
    EXPECT_THAT(table.warnings, testing::IsEmpty());
    EXPECT_LT(table.expected->rmse, 450);
  });
}

TEST(Auto, ModelsPredictTheSameOnceRestored) {
  const auto grid = Observations::dense({120, 3}, small_table(120, 3));
  const Observations sparse = Observations::list({1000, 3000}, grid.to(Storage::list).cells(),
                                                 grid.to(Storage::list).values());
  Cells::Columns asked{{kUnseen, 119}, {0, kUnseen}};
  for (Index at = 0; at < 30; ++at) {
    if (!std::isnan(grid.values()[at])) continue;
    asked[0].push_back(at / 3);
    asked[1].push_back(at % 3);
  }
  const Cells cells(asked);
  for (const Observations& data : {grid, sparse}) {
    const auto model = fit(data, {.effort = Effort::quick});
    const auto restored = restore_model(model->state());
    EXPECT_EQ(restored->predict(cells), model->predict(cells));
    EXPECT_EQ(restored->intervals(cells, 0.8).upper, model->intervals(cells, 0.8).upper);
  }
}

TEST(Auto, FillsNewRowsWithoutAnotherFit) {
  const auto model =
      fit(Observations::dense({200, 3}, small_table(200, 4)), {.effort = Effort::quick});
  const std::vector<double> rows{6, kNaN, kNaN, kNaN, 4000, 0.04};
  const auto filled = model->fill_rows(rows);
  EXPECT_EQ(filled[0], 6);
  EXPECT_NEAR(filled[1], 6000, 150);
  EXPECT_NEAR(filled[2], 0.06, 0.0015);
  EXPECT_NEAR(filled[3], 4, 0.15);
  EXPECT_EQ(restore_model(model->state())->fill_rows(rows), filled);
}

}  // namespace
}  // namespace tenfill
