// The row kernels against plain loops in float64, on every instruction set of this processor.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <numeric>

#include "methods/factor/engine.hpp"
#include "methods/factor/planted.hpp"

namespace tenfill::factor {
namespace {

/// A row's normal equations, summed from the model's own predictions.
struct PlainRow {
  std::vector<double> gram, descent, observed;
  double squares = 0;
  double weighted = 0;
};

struct KernelCase {
  Shape shape;
  std::vector<Term> terms;
  double share;
  bool weighted;
};

class Kernels : public ::testing::TestWithParam<KernelCase> {
 protected:
  Kernels() {
    Random random(3);
    for (std::size_t n = 0; n < list.order(); ++n) {
      scatter(start.matrices[n].view(), 0.2, 0.6, 7, n);
      for (float& weight : weights.emplace_back(list.shape()[n])) {
        weight = GetParam().weighted ? static_cast<float>(0.5 + random.uniform()) : 1;
      }
    }
    if (GetParam().weighted) {
      PairTable& table = start.tables.emplace_back(PairTable{2, 0});
      table.values.resize(list.shape()[2] * list.shape()[0]);
      for (float& value : table.values) value = static_cast<float>(random.uniform());
    }
  }
  ~Kernels() override { hwy::SetSupportedTargetsForTest(0); }

  /// Calls `check` with an engine on a fresh model, for each instruction set and axis.
  template <class Check>
  void for_each_pass(Check check) {
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      for (std::size_t axis = 0; axis < list.order(); ++axis) {
        SCOPED_TRACE(std::string(hwy::TargetName(target)) + ", axis " + std::to_string(axis));
        Factorisation model = start;
        Engine engine(list, model);
        if (GetParam().weighted) engine.weigh(weights);
        check(engine, axis);
      }
    }
  }

  std::vector<double> plain_z(const Factorisation& model, std::size_t axis, std::size_t k) const {
    std::vector<double> z;
    for (std::size_t t = 0; t < model.terms().size(); ++t) {
      for (std::size_t r = 0; model.terms()[t].has(axis) && r < model.terms()[t].rank; ++r) {
        z.push_back(1);
        for (std::size_t m = 0; m < list.order(); ++m) {
          if (m != axis && model.terms()[t].has(m))
            z.back() *= model.block(t, m)(data.cells().axis(m)[k], r);
        }
      }
    }
    return z;
  }

  std::vector<PlainRow> plain_rows(const Factorisation& model, std::size_t axis) const {
    const std::size_t size = model.matrices[axis].columns();
    const std::vector<double> zeros(size, 0);
    std::vector<PlainRow> rows(list.shape()[axis],
                               {std::vector<double>(size * size, 0), zeros, zeros});
    const std::vector<double> fitted = model.predict(data.cells());
    for (std::size_t k = 0; k < data.count(); ++k) {
      double weight = 1;
      for (std::size_t m = 0; m < list.order(); ++m)
        weight *= m == axis ? 1 : weights[m][data.cells().axis(m)[k]];
      PlainRow& row = rows[data.cells().axis(axis)[k]];
      const double error = data.values()[k] - fitted[k];
      const std::vector<double> z = plain_z(model, axis, k);
      row.squares += error * error;
      row.weighted += weight * error * error;
      for (std::size_t i = 0; i < size; ++i) {
        row.descent[i] += weight * error * z[i];
        row.observed[i] += weight * data.values()[k] * z[i];
        for (std::size_t j = 0; j < size; ++j) row.gram[i * size + j] += weight * z[i] * z[j];
      }
    }
    return rows;
  }

  /// Precision 2 around 0.1, with cells of weight 3.
  static sparse::RowPrior prior_for(std::size_t size) {
    return [size](std::size_t /*row*/, float* precision, float* mean) {
      std::fill_n(precision, size, 2.0F);
      std::fill_n(mean, size, 0.1F);
      return 3.0F;
    };
  }

  Observations data = testing::planted(GetParam().shape, 2, GetParam().share, 0.1).train;
  CellList list{data, moments(data.values()), {}};
  Factorisation start{list.shape(), GetParam().terms, {}, {}};
  RowWeights weights;
};

void expect_close(double ours, double plain) {
  EXPECT_NEAR(ours, plain, 1e-3 * (1 + std::abs(plain)));
}

TEST_P(Kernels, SumsEqualPlainLoops) {
  for_each_pass([&](Engine& engine, std::size_t axis) {
    const auto plain = plain_rows(start, axis);
    const std::size_t size = start.matrices[axis].columns();
    engine.sum(axis, sparse::Sums::descent, [&](const sparse::RowSums& sums) {
      expect_close(sums.squares, plain[sums.row].weighted);
      for (std::size_t r = 0; r < size; ++r)
        expect_close(sums.descent[r], plain[sums.row].descent[r]);
    });
    engine.sum(axis, sparse::Sums::observed_and_fitted, [&](const sparse::RowSums& sums) {
      for (std::size_t r = 0; r < size; ++r) {
        expect_close(sums.observed[r] - sums.fitted[r], plain[sums.row].descent[r]);
        if (start.tables.empty()) expect_close(sums.observed[r], plain[sums.row].observed[r]);
      }
    });
  });
}

TEST_P(Kernels, RowsSolveTheirNormalEquations) {
  for_each_pass([&](Engine& engine, std::size_t axis) {
    const std::size_t size = start.matrices[axis].columns();
    auto before = plain_rows(start, axis);
    const auto errors = engine.solve(axis, {prior_for(size)});
    const auto after = plain_rows(engine.model(), axis);
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (list.by(axis).count(i) == 0) continue;
      const float* was = start.matrices[axis].row(i);
      std::vector<double>& step = before[i].descent;
      for (std::size_t r = 0; r < size; ++r) {
        before[i].gram[r * size + r] += 2.0 / 3;
        step[r] += 2.0 / 3 * (0.1 - was[r]);
      }
      const MatrixView<double> system{before[i].gram.data(), size, size};
      ASSERT_TRUE(cholesky(system));
      cholesky_solve<double>(system, {step.data(), 1, size});
      for (std::size_t r = 0; r < size; ++r)
        expect_close(engine.model().matrices[axis].row(i)[r], was[r] + step[r]);
      expect_close(errors[i].before, before[i].squares);
      expect_close(errors[i].after, after[i].weighted);
    }
  });
}

TEST_P(Kernels, NonNegativeRowsTakeTenPassesOfCoordinateDescent) {
  for_each_pass([&](Engine& engine, std::size_t axis) {
    const std::size_t size = start.matrices[axis].columns();
    auto plain = plain_rows(start, axis);
    const auto errors = engine.solve(axis, {prior_for(size), sparse::RowMove::non_negative});
    const auto after = plain_rows(engine.model(), axis);
    for (std::size_t i = 0; i < plain.size(); ++i) {
      if (list.by(axis).count(i) == 0) continue;
      std::vector<double> row(start.matrices[axis].row(i), start.matrices[axis].row(i) + size);
      for (std::size_t turn = 0; turn < 10 * size; ++turn) {
        const std::size_t r = turn % size;
        const double slope = 3 * plain[i].descent[r] + 2 * (0.1 - row[r]);
        const double step = std::max(slope / (3 * plain[i].gram[r * size + r] + 2), -row[r]);
        row[r] += step;
        for (std::size_t j = 0; j < size; ++j)
          plain[i].descent[j] -= step * plain[i].gram[r * size + j];
      }
      for (std::size_t r = 0; r < size; ++r)
        expect_close(engine.model().matrices[axis].row(i)[r], row[r]);
      expect_close(errors[i].after, after[i].weighted);
    }
  });
}

// Whitened by the posterior's own Cholesky factor, the draws are independent standard normals.
TEST_P(Kernels, DrawsHaveThePosteriorsMeanAndCovariance) {
  for_each_pass([&](Engine& engine, std::size_t axis) {
    const std::size_t size = start.matrices[axis].columns();
    const FactorMatrix& rows = engine.model().matrices[axis];
    auto plain = plain_rows(start, axis);
    engine.solve(axis, {prior_for(size)});
    const FactorMatrix means = rows;
    std::vector<double> whitened;
    for (std::size_t i = 0; i < plain.size(); ++i) {
      for (std::size_t k = 0; k < size * size; ++k)
        plain[i].gram[k] = 3 * plain[i].gram[k] + (k % (size + 1) == 0 ? 2 : 0);
      ASSERT_TRUE(cholesky(MatrixView<double>{plain[i].gram.data(), size, size}));
    }
    for (std::uint32_t sweep = 0; whitened.size() < 2000; ++sweep) {
      engine.solve(axis, {prior_for(size), sparse::RowMove::draw, {5, sweep, 0}});
      for (std::size_t i = 0; i < plain.size(); ++i) {
        for (std::size_t r = 0; r < size && list.by(axis).count(i) > 0; ++r) {
          double& sum = whitened.emplace_back(0);
          for (std::size_t j = r; j < size; ++j)
            sum += plain[i].gram[j * size + r] * (rows.row(i)[j] - means.row(i)[j]);
        }
      }
    }
    const double neighbours =
        std::inner_product(whitened.begin() + 1, whitened.end(), whitened.begin(), 0.0);
    const Moments drawn = moments(whitened);
    EXPECT_NEAR(drawn.mean, 0, 0.08);
    EXPECT_NEAR(drawn.deviation, 1, 0.06);
    EXPECT_NEAR(neighbours / static_cast<double>(whitened.size()), 0, 0.08);
  });
}

const std::vector<Term> kPairwise = with_biases({cp_term(3, 5), {0b011, 14}, {0b110, 2}}, 3);

INSTANTIATE_TEST_SUITE_P(
    Shapes, Kernels,
    ::testing::Values(KernelCase{{40}, {cp_term(1, 3)}, 0.5, false},
                      KernelCase{{37, 150}, {cp_term(2, 16)}, 0.5, false},
                      KernelCase{{20, 19}, with_biases({cp_term(2, 50)}, 2), 0.1, false},
                      KernelCase{{18, 9, 7}, kPairwise, 0.3, true},
                      // Mostly observed, so Gram matrices come by way of the gaps.
                      KernelCase{{12, 9, 7}, kPairwise, 0.85, true},
                      KernelCase{{6, 5}, {cp_term(2, 2)}, 1, false},
                      KernelCase{
                          {2, 3, 1, 2, 2, 3, 2, 2}, with_biases({cp_term(8, 3)}, 8), 0.5, false}));

TEST(CellList, TakesTheDensePathOnlyForAMostlyObservedGridWithoutRepeats) {
  const auto gaps_of = [](const Observations& data) {
    return CellList(data, moments(data.values()), {}).sorted_gaps().size();
  };
  EXPECT_EQ(gaps_of(testing::planted({9, 8, 7}, 1, 0.9).train), 3);
  EXPECT_EQ(gaps_of(testing::planted({9, 8, 7}, 1, 0.3).train), 0);
  EXPECT_EQ(gaps_of(Observations::list(Shape{2, 2}, Cells({{0, 0, 1, 1}, {0, 1, 1, 1}}),
                                       std::vector{1.0, 2.0, 3.0, 4.0})),
            0);
}

}  // namespace
}  // namespace tenfill::factor
