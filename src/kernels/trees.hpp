#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tenfill/model.hpp"

namespace tenfill {

/// One column of numbers for each feature. NaN is a value below all others.
using Features = std::vector<std::vector<float>>;

void append_rows(Features& features, const Features& more);

struct TreeOptions {
  enum class Loss {
    squared,
    /// For targets of 0 or more: the trees sum to the logarithm of the target's mean.
    gamma,
  };

  Loss loss = Loss::squared;
  int trees = 100;
  int depth = 4;
  double rate = 0.1;
  /// The share of the features that each question chooses among.
  double features = 0.5;
  /// Rows of no effect added to every leaf.
  double ridge = 20;
  std::uint64_t seed = 0;
};

/// Gradient-boosted oblivious trees: all nodes of a level ask the same question, so a tree is a few
/// comparisons and one look-up. With no trees, the sum is 0.
class Trees {
 public:
  Trees() = default;

  /// `weights` of 0 leave rows out.
  Trees(const Features& features, std::span<const float> target, std::span<const float> weights,
        const TreeOptions& options);

  /// Throws InputError where the state is damaged or asks for a feature past `features`.
  Trees(const ModelState& state, std::size_t features);

  [[nodiscard]] std::vector<float> sum(const Features& features) const;

  /// Adds `share` of another's sum to this one's. Their depths must agree.
  void add(const Trees& other, double share);

  [[nodiscard]] bool empty() const { return leaves_.empty(); }
  [[nodiscard]] ModelState state() const;

 private:
  std::size_t depth_ = 1;
  /// For each tree and level.
  std::vector<Index> asked_;
  std::vector<float> thresholds_;
  /// 2^depth for each tree.
  std::vector<float> leaves_;
};

}  // namespace tenfill
