#include <gtest/gtest.h>

#include <cmath>

#include "core/parallel.hpp"
#include "kernels/every_target.hpp"
#include "kernels/forest.hpp"
#include "kernels/tree_nodes.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

Features random_features(std::size_t count, std::size_t rows, std::uint64_t seed) {
  Random random(seed);
  Features features;
  while (features.size() < count) features.push_back(random_numbers<float>(random, rows));
  return features;
}

std::vector<float> saddle(const Features& features) {
  std::vector<float> target;
  for (std::size_t k = 0; k < features[0].size(); ++k) {
    target.push_back(1000 + 12 * features[0][k] * features.back()[k] + features[1][k]);
  }
  return target;
}

double distance(const std::vector<float>& a, const std::vector<float>& b) {
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += std::pow(a[k] - b[k], 2);
  return std::sqrt(sum / static_cast<double>(a.size()));
}

TEST(ForestKernel, LearnsASaddleAndKnowsItsErrorOutOfBag) {
  const Features seen = random_features(19, 3000, 1);
  const Features fresh = random_features(19, 700, 2);
  on_every_target([&] {
    OwnRows own;
    const ForestRegressor forest(BinnedFeatures(seen), saddle(seen),
                                 {.trees = 40, .features = 1, .rows = 0.7}, own);
    const double error = distance(forest.predict(forest.binned(fresh)), saddle(fresh));
    EXPECT_LT(error, 0.6);
    EXPECT_NEAR(distance(own.out_of_bag, saddle(seen)), error, 0.25 * error);
  });
}

TEST(ForestKernel, LeavesHoldTheMeansOfTheirRows) {
  Random random(3);
  BinnedRows rows(500, 21);
  for (std::size_t k = 0; k < rows.rows; ++k) {
    for (std::size_t f = 0; f < rows.features; ++f) rows.row(k)[f] = random.below(256);
  }
  const auto target = random_numbers<float>(random, rows.rows);
  on_every_target([&] {
    const Forest forest(rows, target, 0, {.trees = 1, .leaf = 5});
    const auto nodes = forest.state().index("nodes");
    std::map<std::size_t, std::vector<std::size_t>> members;
    for (std::size_t k = 0; k < rows.rows; ++k) {
      std::size_t at = 0;
      while (tree::threshold(nodes[at]) != tree::kLeaf) {
        const tree::Node node = nodes[at];
        at += tree::reach(node) + (rows.row(k)[tree::feature(node)] > tree::threshold(node));
      }
      members[at].push_back(k);
    }
    const auto predicted = forest.predict(rows);
    EXPECT_GT(members.size(), 50);
    for (const auto& [leaf, own] : members) {
      EXPECT_GE(own.size(), 5);
      double mean = 0;
      for (const std::size_t k : own) mean += target[k] / static_cast<double>(own.size());
      for (const std::size_t k : own) EXPECT_NEAR(predicted[2 * k], mean, 1e-4);
    }
  });
}

TEST(ForestKernel, GivesTheProbabilitiesOfClasses) {
  Random random(4);
  BinnedRows rows(4000, 2);
  std::vector<float> classes;
  for (std::size_t k = 0; k < rows.rows; ++k) {
    rows.row(k)[1] = k % 2;
    classes.push_back(k % 2 == 0 ? 63 : random.uniform() < 0.3 ? 1 : 2);
  }
  on_every_target([&] {
    const auto shares = Forest(rows, classes, 64, {.trees = 100}).predict(rows);
    EXPECT_NEAR(shares[63], 1, 1e-4);
    EXPECT_NEAR(shares[64 + 1], 0.3, 0.05);
    EXPECT_NEAR(shares[64 + 2], 0.7, 0.05);
  });
}

TEST(ForestKernel, IsTheSameOnAnyThreadsAndFromItsState) {
  const Features given = random_features(4, 300, 5);
  const BinnedFeatures features(given);
  OwnRows own;
  auto target = saddle(given);
  target[7] = NAN;
  const auto grown = [&](int threads) {
    const ThreadScope scope(threads);
    return ForestRegressor(features, target, {.trees = 9, .rows = 0.8, .run = 10}, own);
  };
  ModelState state = grown(3).state();
  EXPECT_EQ(ForestRegressor(state, 4).predict(features), grown(1).predict(features));
  // No tree saw the row without a target.
  std::vector<float> spreads;
  EXPECT_NEAR(grown(1).predict(features, &spreads)[7], own.out_of_bag[7], 1e-5);
  EXPECT_NEAR(spreads[7], own.spreads[7], 1e-4);
  state.indices["nodes"].resize(state.indices["nodes"].size() - 1);
  EXPECT_THROW(ForestRegressor(state, 4), InputError);
}

}  // namespace
}  // namespace tenfill
