// Each method's update and cost against its formula, in the data's own units.
#include <gtest/gtest.h>

#include "methods/factor/descent.hpp"
#include "methods/factor/planted.hpp"
#include "methods/factor/positive.hpp"

namespace tenfill::testing {
namespace {

/// Values far from 1, so that a penalty in the wrong unit shows.
Observations rule_data(const Shape& shape) {
  const Observations data = planted(shape, 2, 0.55, 0.05).train;
  std::vector<double> values = data.values().copy<double>();
  for (double& value : values) value *= 5;
  return data.with_values(std::move(values));
}

/// A model in float64 that a test may change.
struct PlainModel {
  PlainModel(const Model& model, Observations cells)
      : open(model.factors()), data(std::move(cells)) {
    open.least = -(open.most = std::numeric_limits<double>::infinity());
  }

  double& entry(std::size_t n, std::size_t i, std::size_t r) {
    return r < open.rank ? open.factors[n][i * open.rank + r] : open.biases[n][i];
  }
  [[nodiscard]] double count(std::size_t n, std::size_t i) const {
    return static_cast<double>(std::ranges::count(data.cells().axis(n), i));
  }
  [[nodiscard]] double fitted(std::size_t k) const { return by_formula(open, data.cells(), k); }

  /// Σ y·z and Σ ŷ·z for an entry; column `rank` is the bias.
  [[nodiscard]] std::pair<double, double> sums(std::size_t n, std::size_t i, std::size_t r) const {
    std::pair<double, double> sums;
    for (std::size_t k = 0; k < data.count(); ++k) {
      if (data.cells().axis(n)[k] != i) continue;
      double z = 1;
      for (std::size_t m = 0; m < data.order() && r < open.rank; ++m) {
        z *= m == n ? 1 : open.factors[m][data.cells().axis(m)[k] * open.rank + r];
      }
      sums.first += data.values()[k] * z;
      sums.second += fitted(k) * z;
    }
    return sums;
  }

  [[nodiscard]] double squares() const {
    double sum = 0;
    for (std::size_t k = 0; k < data.count(); ++k) sum += std::pow(data.values()[k] - fitted(k), 2);
    return sum;
  }

  /// Calls `use` with the axis, row and column of each entry.
  template <class Use>
  void for_entries(std::size_t columns, Use use) const {
    for (std::size_t n = 0; n < data.order(); ++n) {
      for (std::size_t i = 0; i < data.shape()[n]; ++i) {
        for (std::size_t r = 0; r < columns; ++r) use(n, i, r);
      }
    }
  }

  /// Σ count^power · ‖row‖².
  double ridge(double power) {
    double sum = 0;
    for_entries(open.rank, [&](auto n, auto i, auto r) {
      sum += std::pow(count(n, i), power) * std::pow(entry(n, i, r), 2);
    });
    return sum;
  }

  Factors open;
  Observations data;
};

const Settings kThree{{"rank", std::int64_t{3}}};

Settings three_with(Settings more) {
  more.insert(kThree.begin(), kThree.end());
  return more;
}

/// The fifth iteration is a ← a·Σyz / (Σŷz + ridge·c^power·a) from the fourth, an axis at a time.
void expect_multiplicative(const std::string& method, const Shape& shape, const Settings& settings,
                           double ridge, double power, std::optional<double> bias_ridge = {}) {
  const Observations data = rule_data(shape);
  PlainModel plain(*fit_with(method, data, lasting(4, settings)), data);
  PlainModel ours(*fit_with(method, data, lasting(5, settings)), data);
  const std::size_t columns = plain.open.rank + (bias_ridge ? 1 : 0);
  PlainModel before = plain;
  plain.for_entries(columns, [&](auto n, auto i, auto r) {
    if (i == 0 && r == 0) before = plain;
    const auto [observed, fitted] = before.sums(n, i, r);
    const double weight =
        (r < plain.open.rank ? ridge : *bias_ridge) * std::pow(plain.count(n, i), power);
    double& entry = plain.entry(n, i, r);
    entry *= observed / (fitted + weight * entry);
    EXPECT_NEAR(ours.entry(n, i, r), entry, 1e-4 * entry);
  });
}

TEST(Rules, NmfMultiplies) {
  expect_multiplicative("nmf", {14, 12}, three_with({{"lambda", 2.0}, {"solver", "mu"}}), 0.5, 0);
}
TEST(Rules, NlfMultiplies) {
  expect_multiplicative("nlf", {14, 12}, three_with({{"lambda", 0.06}}), 0.06, 1);
}
TEST(Rules, NncpMultiplies) {
  expect_multiplicative("nncp", {8, 7, 6}, three_with({{"lambda", 0.7}}), 0.7, 0);
}
TEST(Rules, BnlftMultiplies) {
  expect_multiplicative("bnlft", {8, 7, 6}, three_with({{"lambda", 0.05}, {"bias_lambda", 0.2}}),
                        0.05, 1, 0.2);
}

TEST(Rules, NlfAveragesOverTime) {
  std::vector<Axis> axes = plain_axes({2, 2, 2});
  axes[0].time = true;
  const Cells cells({{0, 1, 0, 0, 0}, {0, 0, 0, 1, 1}, {0, 0, 1, 0, 1}});
  const auto data = Observations::list(axes, cells, std::vector{1.0, 3.0, 4.0, 3.0, 6.0});
  const auto model = fit_with("nlf", data, lasting(300, {{"lambda", 0.0}}));
  EXPECT_NEAR(model->predict(cells)[0], 2, 1e-3);
  EXPECT_NEAR(model->predict(cells)[1], 2, 1e-3);
}

TEST(Rules, NmfReportsThePublishedCostWhichNeverRises) {
  const Observations data = rule_data({14, 12});
  for (const char* solver : {"mu", "cd"}) {
    const auto model =
        fit_with("nmf", data, lasting(60, three_with({{"lambda", 2.0}, {"solver", solver}})));
    PlainModel plain(*model, data);
    const auto& history = model->summary.history;
    EXPECT_NEAR(history.back().cost, plain.squares() + plain.ridge(0) / 2, 1e-2);
    for (std::size_t k = 1; k < history.size(); ++k)
      EXPECT_LE(history[k].cost, history[k - 1].cost * (1 + 1e-6));
  }
}

TEST(Rules, AlsAndBiasEndWhereTheirCostIsFlat) {
  const Observations data = rule_data({14, 12});
  PlainModel als(
      *fit_with("als", data, lasting(400, three_with({{"lambda", 0.05}, {"extra_cells", 0.0}}))),
      data);
  als.for_entries(4, [&](auto n, auto i, auto r) {
    const auto [observed, fitted] = als.sums(n, i, r);
    EXPECT_NEAR(observed - fitted, r < 3 ? 0.05 * als.count(n, i) * als.entry(n, i, r) : 0, 5e-3);
  });
  PlainModel bias(*fit_with("bias", data, lasting(100, {{"lambda", 3.0}})), data);
  bias.for_entries(1, [&](auto n, auto i, auto r) {
    const auto [observed, fitted] = bias.sums(n, i, r);
    EXPECT_NEAR(observed - fitted, 3 * bias.entry(n, i, r), 1e-3);
  });
}

TEST(Rules, WspredLowersThePublishedCost) {
  const Observations data = rule_data({8, 7, 6});
  const auto model =
      fit_with("wspred", data, lasting(40, three_with({{"lambda", 0.7}, {"average", 0.4}})));
  PlainModel plain(*model, data);
  double cost = plain.squares() + 0.7 * plain.ridge(0);
  const Cells& cells = data.cells();
  for (std::size_t k = 0; k < data.count(); ++k) {
    std::vector<double> pair;
    for (std::size_t j = 0; j < data.count(); ++j) {
      if (cells.axis(0)[j] == cells.axis(0)[k] && cells.axis(1)[j] == cells.axis(1)[k])
        pair.push_back(data.values()[j]);
    }
    cost += 0.4 * std::pow(plain.fitted(k) - moments(pair).mean, 2);
  }
  const auto& history = model->summary.history;
  EXPECT_NEAR(history.back().cost, cost / 2, 1e-4 * cost);
  for (std::size_t k = 1; k < history.size(); ++k) EXPECT_LE(history[k].cost, history[k - 1].cost);
}

TEST(Rules, PlftStepsDownTheFiniteDifferenceGradient) {
  const Observations data = planted({8, 7, 6}, 2, 0.55, 0.05).train;
  const Settings settings = three_with({{"eta", 0.3}, {"gamma", 2e-4}, {"beta", 2.3}});
  PlainModel before(*fit_with("plft", data, lasting(2, settings)), data);
  PlainModel after(*fit_with("plft", data, lasting(3, settings)), data);
  const auto logit = [](double a) { return std::log(a / (1 - a)); };
  before.for_entries(3, [&](auto n, auto i, auto r) {
    const double x = logit(before.entry(n, i, r));
    const auto cost_at = [&](double moved) {
      PlainModel near = before;
      near.entry(n, i, r) = 1 / (1 + std::exp(-moved));
      return (near.squares() + 2e-4 * near.ridge(2.3)) / 2;
    };
    const double gradient = (cost_at(x + 1e-5) - cost_at(x - 1e-5)) / 2e-5;
    EXPECT_NEAR(logit(after.entry(n, i, r)), x - 0.3 * gradient, 1e-5);
  });
}

TEST(Rules, DescentsGradientIsTheFiniteDifferenceOfItsCost) {
  const Observations data = rule_data({8, 7, 6});
  const factor::CellList list(data, moments(data.values()), {});
  factor::Penalised fit(list, {factor::cp_term(3, 3)}, {}, 0);
  factor::start_term(fit, 0, 1, 0.5, 0.7, 2, 1);
  const factor::Descent descent(fit, false);
  for (std::size_t n = 0; n < 3; ++n) {
    for (std::size_t i = 0; i < data.shape()[n]; ++i) {
      float& entry = fit.model.matrices[n].row(i)[i % 3];
      const auto cost_after = [&](float move) {
        entry += move;
        return fit.engine.sum(0, sparse::Sums::none, nullptr) / 2 + fit.penalty.cost();
      };
      // The cost is quadratic in one entry, so a long step is exact.
      const double above = cost_after(0.25F);
      const double below = cost_after(-0.5F);
      entry += 0.25F;
      EXPECT_NEAR(descent.downhill(n).row(i)[i % 3], (below - above) / 0.5, 1e-3);
    }
  }
}

}  // namespace
}  // namespace tenfill::testing
