#include <gtest/gtest.h>

#include <Eigen/Dense>

#include "methods/common/offer.hpp"
#include "planted_table.hpp"

namespace tenfill {
namespace {

const Settings kOneCluster{{"clusters", whole(1)}};

TEST(Mixture, OneClusterIsAsGoodAsLeastSquaresOnThirtyRows) {
  for (const double noise : {0.001, 0.1, 2.0}) {
    double ours = 0;
    double theirs = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      Random random(seed);
      Eigen::Matrix<double, 30, 5> x;
      for (double& cell : x.reshaped()) cell = random.normal();
      x.col(0).setOnes();
      const Eigen::VectorXd line = x.rowwise().sum();
      Eigen::VectorXd y = line;
      std::vector<double> cells;
      for (int row = 0; row < 30; ++row) {
        y[row] += noise * random.normal();
        cells.insert(cells.end(),
                     {row < 6 ? kNaN : y[row], x(row, 1), x(row, 2), x(row, 3), x(row, 4)});
      }
      const Eigen::VectorXd fitted = x * x.bottomRows(24).householderQr().solve(y.tail(24));
      const Values fill =
          fit_with("mixture", Observations::dense({30, 5}, cells), kOneCluster)->grid();
      for (std::size_t row = 0; row < 6; ++row) {
        ours += std::pow(fill[5 * row] - y[row], 2);
        theirs += std::pow(fitted[row] - y[row], 2);
      }
    }
    EXPECT_LT(std::sqrt(ours / theirs), 1.03) << noise;
  }
}

TEST(Mixture, FactorsFillATableWithFewerRowsThanColumns) {
  const auto row = [](Random& random) {
    const std::array traits{random.normal(), random.normal(), random.normal()};
    std::vector<double> cells(1500);
    for (std::size_t c = 0; c < cells.size(); ++c) {
      Random loadings(9, c);
      for (const double trait : traits) cells[c] += trait * loadings.normal();
      cells[c] += 5 + 0.3 * random.normal();
    }
    return cells;
  };
  const PlantedTable table(60, row, 0.3, 1);
  EXPECT_LT(table.error(fit_with("mixture", table.data)->grid()), 0.33);
}

TEST(Mixture, NeighboursFindRepeatedRowsAndLeaveOthersAlone) {
  const auto ratio = [](std::size_t originals) {
    const auto row = [&](Random& random) {
      Random own(8, random.below(originals));
      std::vector<double> cells(10, own.normal());
      for (double& cell : cells) cell += own.normal();
      return cells;
    };
    const PlantedTable table(1000, row, 0.2, 3);
    const Settings near{{"clusters", whole(1)}, {"neighbours", true}};
    return table.error(fit_with("mixture", table.data, near)->grid()) /
           table.error(fit_with("mixture", table.data, kOneCluster)->grid());
  };
  EXPECT_LT(ratio(200), 0.3);
  EXPECT_LT(ratio(1'000'000'000), 1.01);
}

/// Whether Rubin's rules cover the slope of y on x, where x is missing more often for a high y.
std::pair<double, bool> pooled_slope(const Settings& settings, bool binary, std::uint64_t seed) {
  constexpr std::size_t kRows = 200;
  constexpr int kDraws = 10;
  Random random(seed);
  std::vector<double> cells;
  for (std::size_t row = 0; row < kRows; ++row) {
    const double x = binary ? (random.uniform() < 0.4 ? 1 : 0) : random.normal();
    const double y = x + random.normal();
    const bool hidden = random.uniform() < (y > 0.3 ? 0.5 : 0.15);
    cells.insert(cells.end(), {y, hidden ? kNaN : x});
    if (binary) cells.push_back(1 - cells.back());
  }
  const std::size_t width = binary ? 3 : 2;
  Observations data = Observations::dense({kRows, width}, cells);
  if (binary) {
    data =
        data.with_schema({1, {{}, {.kind = Kind::category}, {.kind = Kind::category, .part = 1}}});
  }
  std::vector<std::size_t> offsets;
  for (std::size_t row = 0; row < kRows; ++row) offsets.push_back(row * width + 1);
  const auto model = fit_with("mixture", data, settings);
  Eigen::ArrayXd slopes(kDraws);
  double within = 0;
  for (int k = 0; k < kDraws; ++k) {
    auto drawn = model->draw(Cells::at_offsets(data.shape(), offsets), seed * kDraws + k);
    Eigen::ArrayXd x = Eigen::Map<Eigen::ArrayXd>(drawn.data(), kRows);
    EXPECT_TRUE(!binary || (x == 0 || x == 1).all());
    Eigen::ArrayXd y = Eigen::Map<Eigen::ArrayXXd>(cells.data(), width, kRows).row(0);
    x -= x.mean();
    y -= y.mean();
    slopes[k] = (x * y).sum() / x.square().sum();
    within += (y - slopes[k] * x).square().sum() / (kRows - 2) / x.square().sum() / kDraws;
  }
  const double between = (slopes - slopes.mean()).square().sum() / (kDraws - 1);
  const double error = std::sqrt(within + (1 + 1.0 / kDraws) * between);
  return {slopes.mean(), std::abs(slopes.mean() - 1) < 2.02 * error};
}

TEST(Mixture, DrawsGiveHonestPooledRegressions) {
  constexpr int kTrials = 300;
  for (const Settings& settings :
       {kOneCluster, Settings{{"clusters", whole(2)}}, Settings{{"clusters", whole(16)}}}) {
    for (const bool binary : {false, true}) {
      double mean = 0;
      double covered = 0;
      for (int trial = 0; trial < kTrials; ++trial) {
        const auto [slope, covers] = pooled_slope(settings, binary, trial);
        mean += slope / kTrials;
        covered += covers ? 1.0 / kTrials : 0;
      }

      EXPECT_NEAR(mean, 1, 0.03) << binary;
      EXPECT_NEAR(covered, 0.95, 0.03) << binary;
    }
  }
}

TEST(Mixture, ARestoredModelDrawsAroundItsFills) {
  const auto row = [](Random& random) {
    const double trait = random.normal();
    return std::vector{trait + 0.5 * random.normal(), trait, -trait + random.normal(), trait * 2};
  };
  const PlantedTable table(2000, row, 0.3, 2);
  for (const Settings& settings : {kOneCluster, Settings{}, Settings{{"factors", whole(2)}}}) {
    const auto model =
        restore_base_model(without_fills(*fit_with("mixture", table.data, settings)));
    const auto posterior = model->condition(table.data, {unwatched});
    const Cells gaps = Cells::at_offsets(table.data.shape(), table.gaps(0));
    const auto means = posterior->predict(gaps);
    const auto spreads = posterior->spread(gaps);
    const auto drawn = posterior->draw(gaps, 1);
    double squares = 0;
    for (std::size_t k = 0; k < drawn.size(); ++k)
      squares += std::pow((drawn[k] - means[k]) / spreads[k], 2);
    EXPECT_NEAR(squares / static_cast<double>(means.size()), 1, 0.2);
    EXPECT_EQ(drawn, posterior->draw(gaps, 1));
    EXPECT_NE(drawn, posterior->draw(gaps, 2));
  }
}

}  // namespace
}  // namespace tenfill
