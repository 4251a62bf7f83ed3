// The fast kernels of the Gaussian methods, each against a plain reference.
#include <gtest/gtest.h>

#include <cmath>

#include "core/random.hpp"
#include "kernels/every_target.hpp"
#include "kernels/field/box_distances.hpp"
#include "kernels/field/five_bands.hpp"
#include "kernels/field/shifted_product.hpp"
#include "kernels/field/stencils.hpp"
#include "kernels/tree_sum.hpp"
#include "kernels/trees.hpp"
#include "methods/gaussian/fold.hpp"

namespace tenfill {
namespace {

const std::vector<Shape> kFieldShapes{{1}, {2}, {9001}, {7, 3}, {5, 1, 6}, {4, 9, 3}, {70, 301}};

Field random_field(std::size_t size, std::uint64_t seed) {
  Field field(size);
  Random(seed).normals(field);
  return field;
}

TEST(FieldKernels, DotEqualsThePlainSum) {
  for (const std::size_t size : {0, 1, 17, 2048, 70001}) {
    const Field a = random_field(size, 1);
    const Field b = random_field(size, 2);
    double plain = 0;
    for (std::size_t k = 0; k < size; ++k) plain += static_cast<double>(a[k]) * b[k];
    EXPECT_NEAR(dot(a, b), plain, 1e-3);
  }
}

TEST(FieldKernels, LaplacianEqualsTheSumOverNeighbours) {
  for (const Shape& shape : kFieldShapes) {
    const std::vector<double> weights{1, 0.5, 0.25};
    const Field in = random_field(cell_count(shape), 3);
    Field out(in.size());
    laplacian(shape, weights, in.data(), out.data());
    const Shape steps = strides(shape);
    for (std::size_t at = 0; at < in.size(); ++at) {
      double plain = 0;
      for (std::size_t n = 0; n < shape.size(); ++n) {
        const std::size_t i = at / steps[n] % shape[n];
        if (i > 0) plain += weights[n] * (in[at] - in[at - steps[n]]);
        if (i + 1 < shape[n]) plain += weights[n] * (in[at] - in[at + steps[n]]);
      }
      ASSERT_NEAR(out[at], plain, 1e-5);
    }
  }
}

TEST(FieldKernels, RefiningIsTheSplineAndCoarseningItsTranspose) {
  for (const Shape& shape : kFieldShapes) {
    for (std::size_t n = 0; n < shape.size(); ++n) {
      const std::size_t half = (shape[n] + 1) / 2;
      const std::size_t step = strides(shape)[n];
      const Field fine = random_field(cell_count(shape), 4);
      const Field coarse = random_field(fine.size() / shape[n] * half, 5);
      Field refined(fine.size());
      Field coarsened(coarse.size());
      refine_along(shape, n, coarse.data(), refined.data());
      coarsen_along(shape, n, fine.data(), coarsened.data());
      EXPECT_NEAR(dot(refined, fine), dot(coarse, coarsened), 1e-3);
      for (std::size_t at = 0; at < fine.size(); ++at) {
        const std::size_t i = at / step % shape[n];
        const std::size_t beside =
            i % 2 == 1 ? std::min(i / 2 + 1, half - 1) : i / 2 - (i > 0 ? 1 : 0);
        const float* fibre = &coarse[at / (step * shape[n]) * half * step + at % step];
        ASSERT_NEAR(refined[at], 0.75 * fibre[i / 2 * step] + 0.25 * fibre[beside * step], 1e-6);
      }
    }
  }
}

TEST(FieldKernels, BoxDistancesEqualThePlainSums) {
  const Field grid = random_field(4000, 6);
  const Field pattern = random_field(4, 7);
  const std::vector<std::size_t> cells{0, 1, 100, 207};
  const std::vector<std::size_t> rows{0, 7, 1001, 3000, 55};
  on_every_target([&] {
    std::vector<float> distances(32 * rows.size());
    box_distances(grid.data(), pattern, cells, rows, 32, distances.data());
    for (std::size_t k = 0; k < distances.size(); ++k) {
      double plain = 0;
      for (std::size_t c = 0; c < 4; ++c)
        plain += std::pow(pattern[c] - grid[rows[k / 32] + k % 32 + cells[c]], 2);
      EXPECT_NEAR(distances[k], plain, 1e-5 * plain);
    }
  });
}

TEST(FieldKernels, ShiftedProductEqualsThePlainSums) {
  const Field in = random_field(3000, 7);
  const Field scales = random_field(151 * 13, 8);
  on_every_target([&] {
    for (const std::size_t rows : {1, 5, 8, 13}) {
      ShiftedProduct product{{3, 700, 41, 2001}, {}, {4, rows}, rows > 5};
      for (std::size_t i = 0; i < rows; ++i) product.outputs.push_back(151 * i);
      Random(rows).normals(product.weights.all());
      Field out(151 * rows, 1.0F);
      product.apply(in.data(), out.data(), 48, 144, scales.data());
      for (std::size_t at = 0; at < out.size(); ++at) {
        const std::size_t t = at % 151;
        const bool inside = t >= 48 && t < 144;
        double plain = product.adds || !inside ? 1 : 0;
        for (std::size_t k = 0; inside && k < 4; ++k) {
          plain += scales[at] * product.weights(k, at / 151) * in[product.inputs[k] + t];
        }
        ASSERT_NEAR(out[at], plain, 1e-5);
      }
    }
  });
}

TEST(FieldKernels, FiveBandsAreSolved) {
  std::vector<BandRow<double>> bands(30, {7, -4, 1});
  for (const std::size_t first : {0, 12})
    bands[first].first = bands[first].second = bands[first + 1].second = 0;
  const Field x = random_field(30, 9);
  Field b(30, 0.0F);
  for (std::size_t k = 0; k < 30; ++k) {
    b[k] += static_cast<float>(bands[k].own) * x[k];
    for (std::size_t back = 1; back <= std::min<std::size_t>(k, 2); ++back) {
      const auto entry = static_cast<float>(back == 1 ? bands[k].first : bands[k].second);
      b[k] += entry * x[k - back];
      b[k - back] += entry * x[k];
    }
  }
  factor_bands<double>(bands);
  solve_bands<double, 2>(
      {{{{bands.data(), 12}, b.data(), b.data()}, {{&bands[12], 18}, &b[12], &b[12]}}});
  for (std::size_t k = 0; k < 30; ++k) EXPECT_NEAR(b[k], x[k], 1e-5);
}

TEST(Folding, FoldsByThePeriodAndUnfoldsToTheSameGrid) {
  const Folding folding(
      {{.size = 2}, {.size = 1000, .ordered = true, .periods = {24}}, {.size = 3}});
  EXPECT_EQ(shape_of(folding.axes()), (Shape{2, 3, 24, 42}));
  const Field grid = random_field(6000, 8);
  EXPECT_EQ(folding.unfold(folding.fold(grid)), grid);
  const Field gaps = folding.fold_gaps(Field(6000, 0.0F));
  EXPECT_EQ(dot(gaps, gaps), 2 * 8 * 3);

  const Folding padded({{.size = 365, .ordered = true}, {.size = 365}}, 0);
  EXPECT_EQ(shape_of(padded.axes()), (Shape{365, 368}));
  const Field map = random_field(std::size_t{365} * 365, 9);
  EXPECT_EQ(padded.unfold(padded.fold(map)), map);
}

TEST(Trees, SumOfLeavesEqualsAPlainWalk) {
  constexpr std::size_t kRows = 53;
  constexpr std::size_t kTrees = 7;
  const Field features = random_field(5 * kRows, 1);
  on_every_target([&] {
    for (const std::size_t depth : {1, 3, 4, 6}) {
      const Field thresholds = random_field(kTrees * depth, 2);
      const Field leaves = random_field(kTrees << depth, 3);
      std::vector<const float*> columns(thresholds.size());
      for (std::size_t k = 0; k < columns.size(); ++k) columns[k] = &features[k * 3 % 5 * kRows];
      Field sums(kRows);
      sum_leaves({depth, columns, thresholds.data(), leaves.data()}, sums);
      for (std::size_t row = 0; row < kRows; ++row) {
        double plain = 0;
        for (std::size_t tree = 0; tree < kTrees; ++tree) {
          std::size_t leaf = tree;
          for (std::size_t k = tree * depth; k < (tree + 1) * depth; ++k)
            leaf = 2 * leaf + (columns[k][row] > thresholds[k] ? 1 : 0);
          plain += leaves[leaf];
        }
        ASSERT_NEAR(sums[row], plain, 1e-5);
      }
    }
  });
}

TEST(Trees, LearnAnInteractionAndSurviveSaving) {
  Features features(3, std::vector<float>(3000));
  for (std::size_t f = 0; f < 3; ++f) Random(f).normals(features[f]);
  std::vector<float> target;
  for (std::size_t k = 0; k < 3000; ++k)
    target.push_back(features[0][k] > 0 && features[2][k] > 0 ? 2 : 0);
  const Trees trees(features, target, std::vector<float>(3000, 1), {.trees = 40, .rate = 0.3});
  const auto sums = trees.sum(features);
  double miss = 0;
  for (std::size_t k = 0; k < 3000; ++k) miss += std::abs(sums[k] - target[k]) / 3000;
  EXPECT_LT(miss, 0.1);
  EXPECT_EQ(Trees(trees.state(), 3).sum(features), sums);
  EXPECT_THROW(Trees(trees.state(), 1), std::invalid_argument);
}

}  // namespace
}  // namespace tenfill
