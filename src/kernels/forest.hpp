#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/bins.hpp"
#include "kernels/trees.hpp"

namespace tenfill {

struct ForestOptions {
  int trees = 48;
  /// The fewest rows in a leaf.
  int leaf = 2;
  /// The share of the features that each split chooses among.
  double features = 0.5;
  /// The share of the rows that each tree sees, though never over Forest::kMostRows. Under 1, there
  /// are out-of-bag predictions.
  double rows = 1;
  /// Rows are in or out of a tree's bag in runs of this many, for rows that resemble the next.
  std::size_t run = 1;
  /// A split of this many rows moves the prediction half as far as it would.
  double shrinkage = 0;
  std::uint64_t seed = 0;
};

/// What a forest of numbers says of the rows that it was given, with or without a target.
struct OwnRows {
  /// The mean of the trees that did not see the row, or of all where there are none.
  std::vector<float> out_of_bag;
  /// The standard deviation among all trees.
  std::vector<float> spreads;
};

/// Extremely randomised trees (Geurts, Ernst and Wehenkel 2006) on binned features. A tree costs
/// about 40 ns a row for each 16 features to grow, and 15 ns a row to ask.
class Forest {
 public:
  static constexpr std::size_t kMostFeatures = 256;
  static constexpr std::size_t kMostClasses = 64;
  static constexpr std::size_t kMostRows = 30000;

  Forest() = default;

  /// `target` has a number of modest size for each row, or else a class from 0, of `classes`. Rows
  /// whose target is NaN are left out. `own` is for numbers only.
  Forest(const BinnedRows& rows, std::span<const float> target, std::size_t classes,
         const ForestOptions& options, OwnRows* own = nullptr);

  /// Throws InputError where the state is damaged.
  Forest(const ModelState& state, std::size_t features, std::size_t classes);

  /// For each row, the probability of each class; or the trees' mean, and their variance.
  [[nodiscard]] std::vector<float> predict(const BinnedRows& rows) const;
  [[nodiscard]] std::size_t outputs() const { return classes_ > 0 ? classes_ : 2; }

  [[nodiscard]] bool empty() const { return roots_.empty(); }
  [[nodiscard]] ModelState state() const;

 private:
  std::size_t classes_ = 0;
  std::vector<Index> roots_;
  /// As kernels/tree_nodes.hpp lays them out.
  std::vector<Index> nodes_;
};

/// Features as they come, binned once for all the forests that use them.
struct BinnedFeatures {
  explicit BinnedFeatures(const Features& features);
  BinnedFeatures(const Features& features, std::vector<Bins> cuts);

  std::vector<Bins> bins;
  BinnedRows rows;
};

/// A Forest for a target in any unit.
class ForestRegressor {
 public:
  ForestRegressor() = default;

  /// Rows whose target is NaN are left out. With none left, it predicts 0.
  ForestRegressor(const BinnedFeatures& features, std::span<const float> target,
                  const ForestOptions& options, OwnRows& own);

  /// Throws InputError where the state is damaged or is not for this many features.
  ForestRegressor(const ModelState& state, std::size_t features);

  /// Other rows, in the bins of those that it learned from.
  [[nodiscard]] BinnedFeatures binned(const Features& features) const { return {features, bins_}; }
  /// `spreads` gets the standard deviation among the trees.
  [[nodiscard]] std::vector<float> predict(const BinnedFeatures& features,
                                           std::vector<float>* spreads = nullptr) const;

  [[nodiscard]] ModelState state() const;

 private:
  std::vector<Bins> bins_;
  double origin_ = 0;
  double unit_ = 1;
  Forest forest_;
};

}  // namespace tenfill
