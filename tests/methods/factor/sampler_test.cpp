// Simulation-based calibration (Talts et al., 2018): with the parameters drawn from the prior and
// the data from the model, a true value's rank among posterior draws is uniform.
#include "methods/factor/bayes/sampler.hpp"

#include <gtest/gtest.h>

#include "methods/factor/planted.hpp"

namespace tenfill::factor {
namespace {

constexpr std::size_t kRankDraws = 7;
constexpr GammaPrior kTrueNoise{10, 0.4};

class RankCounts {
 public:
  void add(double truth, const std::vector<double>& draws) {
    ++counts_[static_cast<std::size_t>(
        std::ranges::count_if(draws, [&](double x) { return x < truth; }))];
    ++total_;
  }

  /// Pearson's statistic; with 7 degrees of freedom, one in a thousand is over 24.3.
  [[nodiscard]] double misfit() const {
    const double expected = total_ / (kRankDraws + 1);
    double sum = 0;
    for (const double count : counts_) sum += std::pow(count - expected, 2) / expected;
    return sum;
  }

 private:
  std::array<double, kRankDraws + 1> counts_{};
  double total_ = 0;
};

/// Draws an axis's columns from the priors that the sampler assumes.
void draw_from_prior(FactorMatrix& rows, const Factorisation& model, std::size_t axis, bool chained,
                     Random& random) {
  for (std::size_t t = 0; t < model.terms().size(); ++t) {
    if (!model.terms()[t].has(axis)) continue;
    const double band = kBandPrior.draw(0, 0, random);
    for (std::size_t r = 0; r < model.terms()[t].rank; ++r) {
      const double step = 1 / std::sqrt(kColumnPrior.draw(0, 0, random));
      const double rho = chained ? std::tanh(kWidestAngle * random.uniform()) : 0;
      const double mean = random.normal() * (chained ? 1 : step / std::sqrt(band));
      double off = step * random.normal() / std::sqrt(1 - rho * rho);
      for (std::size_t i = 0; i + 1 < rows.rows(); ++i) {
        rows.row(i)[model.first_column(t, axis) + r] = static_cast<float>(mean + off);
        off = rho * off + step * random.normal();
      }
    }
  }
}

/// The ranks of a hidden cell's mean and of a listed one's, over many simulated fits.
std::pair<double, double> calibration_misfits(bool chained, const GammaPrior& assumed) {
  const Shape shape{8, 6};
  const Observations pattern = testing::planted(shape, 1, 0.7).train;
  const Cells asked(
      {{testing::planted(shape, 1, 0.7).cells.axis(0)[0], pattern.cells().axis(0)[0]},
       {testing::planted(shape, 1, 0.7).cells.axis(1)[0], pattern.cells().axis(1)[0]}});
  const Design design{.choices = {.rank = 1, .scales = false},
                      .axes = {{}, {.chained = chained}},
                      .terms = with_biases({cp_term(2, 1)}, 2),
                      .noise = assumed};
  std::array<RankCounts, 2> ranks;
  for (std::uint64_t seed = 0; seed < 160; ++seed) {
    Random random(seed, 99);
    Factorisation truth(shape, design.terms, {}, {});
    for (std::size_t n = 0; n < 2; ++n)
      draw_from_prior(truth.matrices[n], truth, n, design.axes[n].chained, random);
    std::vector<double> values = truth.predict(pattern.cells());
    const double deviation = 1 / std::sqrt(kTrueNoise.draw(0, 0, random));
    for (double& value : values) value += deviation * random.normal();

    const Observations data = pattern.with_values(values);
    const CellList list(data, {.count = data.count(), .least = -1e30, .most = 1e30}, {});
    constexpr int kBurnIn = 100;
    constexpr int kThin = 10;
    const int sweeps = kBurnIn + kThin * static_cast<int>(kRankDraws);
    Sampler sampler(list, design, sweeps, sweeps - 1, seed);
    std::array<std::vector<double>, 2> draws;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      sampler.advance(sweep);
      if (sweep < kBurnIn || sweep % kThin != 0) continue;
      for (std::size_t k = 0; k < 2; ++k) draws[k].push_back(sampler.current().predict(asked)[k]);
    }
    for (std::size_t k = 0; k < 2; ++k) ranks[k].add(truth.predict(asked)[k], draws[k]);
  }
  return {ranks[0].misfit(), ranks[1].misfit()};
}

TEST(Sampler, IsCalibrated) {
  for (const bool chained : {false, true}) {
    const auto [hidden, listed] = calibration_misfits(chained, kTrueNoise);
    EXPECT_LT(hidden, 24.3) << chained;
    EXPECT_LT(listed, 24.3) << chained;
  }
}

TEST(Sampler, CalibrationShowsAWrongPrior) {
  EXPECT_GT(calibration_misfits(false, {1000, 4}).second, 24.3);
}

TEST(Sampler, MultipliersAreCalibrated) {
  RankCounts ranks;
  for (std::uint32_t seed = 0; seed < 300; ++seed) {
    Random random(seed, 98);
    const double shape = std::pow(kWidestShape, random.uniform());
    std::vector<double> truths;
    std::vector<Scatter> groups;
    for (int group = 0; group < 6; ++group) {
      truths.push_back(random.gamma(shape) / shape);
      groups.push_back({8, static_cast<float>(2 * random.gamma(4) / truths.back())});
    }
    Multipliers multipliers(groups.size());
    std::vector<double> draws;
    for (std::uint32_t sweep = 0; draws.size() < kRankDraws; ++sweep) {
      multipliers.draw(groups, {seed, sweep, 0});
      if (sweep >= 60 && sweep % 10 == 0) draws.push_back(multipliers.values[0]);
    }
    ranks.add(truths[0], draws);
  }
  EXPECT_LT(ranks.misfit(), 24.3);
}

TEST(Sampler, TheAverageIsTheMeanPredictionOfItsDraws) {
  const Shape shape{9, 7, 5};
  const Cells cells = testing::planted(shape, 1, 0.5).cells;
  Factorisation draw(shape, with_biases({cp_term(3, 2), {0b011, 3}}, 3), {}, {});
  constexpr std::size_t kDraws = 480;
  Average average(draw, kDraws, 100);
  std::vector<double> mean(cells.size(), 0);
  for (std::size_t k = 0; k < kDraws; ++k) {
    // A new model for each run, so that the pair term has to be compressed many times.
    for (std::size_t n = 0; n < 3; ++n) scatter(draw.matrices[n].view(), 0, 1, k / 20, n);
    average.add(draw);
    const std::vector<double> own = draw.predict(cells);
    for (std::size_t c = 0; c < mean.size(); ++c) mean[c] += own[c] / kDraws;
  }
  const Factorisation result = average.finish();
  EXPECT_LE(result.terms()[1].rank, 7 + 1);  // The shorter axis, with its row for kUnseen.
  EXPECT_LT(errors_of(result.predict(cells), mean).rmse, 1e-5);
}

TEST(Bayes, SpreadCoversNewValuesAndGrowsWithARowsNoise) {
  const testing::Planted clean = testing::planted({120, 80}, 3, 0.3);
  Random random(4);
  const auto noisy = [&](const Cells& cells, std::vector<double> values) {
    for (std::size_t k = 0; k < values.size(); ++k)
      values[k] += (cells.axis(0)[k] % 2 == 0 ? 0.05 : 0.2) * random.normal();
    return values;
  };
  const auto data =
      clean.train.with_values(noisy(clean.train.cells(), clean.train.values().copy<double>()));
  const auto model =
      testing::fit_with("bayes", data, testing::lasting(150, {{"rank", std::int64_t{6}}}));
  const auto truth = noisy(clean.cells, clean.truth);
  const auto predicted = model->predict(clean.cells);
  const auto spread = model->spread(clean.cells);
  std::array<std::vector<double>, 2> scores;
  for (std::size_t k = 0; k < truth.size(); ++k)
    scores[clean.cells.axis(0)[k] % 2].push_back((truth[k] - predicted[k]) / spread[k]);
  for (const auto& half : scores) EXPECT_NEAR(moments(half).rms, 1, 0.17);
  EXPECT_GT(model->spread(Cells({{kUnseen}, {0}}))[0], 1.5 * model->spread(Cells({{0}, {0}}))[0]);
}

/// Ratings by 150 users of 100 items over 12 steps, with this effect of a user, an item and a step.
testing::Planted listed_effect(double share,
                               const std::function<double(Index, Index, Index)>& effect) {
  testing::Planted made = testing::planted({150, 100, 12}, 1, share);
  Random random(6);
  const auto values_at = [&](const Cells& cells, double noise) {
    std::vector<double> values;
    for (std::size_t k = 0; k < cells.size(); ++k) {
      values.push_back(effect(cells.axis(0)[k], cells.axis(1)[k], cells.axis(2)[k]) +
                       noise * random.normal());
    }
    return values;
  };
  return {made.train.with_values(values_at(made.train.cells(), 0.3)), made.cells,
          values_at(made.cells, 0)};
}

const Settings kSmallBayes = testing::lasting(60, {{"rank", std::int64_t{2}}});

TEST(Bayes, LearnsAnEffectForEachRepeatedPair) {
  const auto problem = listed_effect(
      0.06, [](Index user, Index, Index step) { return Random(user, step).normal(); });
  EXPECT_LT(problem.rmse(*testing::fit_with("bayes", problem.train, kSmallBayes)), 0.25);
}

TEST(Bayes, WalksAcrossATimeStepWithNoCells) {
  const auto problem = listed_effect(0.02, [](Index, Index, Index step) { return step; });
  std::vector<std::size_t> kept;
  std::vector<double> values;
  for (std::size_t k = 0; k < problem.train.count(); ++k) {
    if (problem.train.cells().axis(2)[k] == 9) continue;
    kept.push_back(k);
    values.push_back(problem.train.values()[k]);
  }
  std::vector<Axis> axes = problem.train.axes();
  axes[2].time = true;
  const auto model = testing::fit_with(
      "bayes", Observations::list(axes, problem.train.cells().pick(kept), values), kSmallBayes);
  EXPECT_NEAR(model->predict(Cells({{3}, {4}, {9}}))[0], 9, 1);
}

TEST(Bayes, LearnsFromWhichCellsAreListed) {
  // Two kinds of user pick from two halves of the items, and one kind rates higher.
  Random random(8);
  Cells::Columns columns(2);
  std::vector<double> values;
  std::vector<double> levels;
  for (Index user = 0; user < 600; ++user) {
    const std::size_t kind = random.below(2);
    levels.push_back(static_cast<double>(kind));
    for (int k = 0; k < 12; ++k) {
      columns[0].push_back(user);
      columns[1].push_back(static_cast<Index>(2 * random.below(100) + (k < 8 ? kind : 1 - kind)));
      values.push_back(levels.back() + 2 * random.normal());
    }
  }
  const auto data = Observations::list(Shape{600, 200}, Cells(columns), values);
  const auto error = [&](bool implicit) {
    Settings settings = testing::lasting(150, {{"rank", std::int64_t{1}}, {"implicit", implicit}});
    std::vector<double> truth;
    for (const Index user : columns[0]) truth.push_back(levels[user]);
    return errors_of(testing::fit_with("bayes", data, settings)->predict(data.cells()), truth).rmse;
  };
  EXPECT_LT(error(true), 0.95 * error(false));
}

}  // namespace
}  // namespace tenfill::factor
