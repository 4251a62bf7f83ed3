#include "kernels/trees.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kBins = 32;
constexpr std::size_t kDeepest = 8;

/// A feature cut at its quantiles. A row's bin is the number of edges below its value.
struct BinnedFeature {
  std::vector<float> edges;
  std::vector<std::uint8_t> bins;
};

BinnedFeature binned(const std::vector<float>& column, std::span<const std::size_t> rows) {
  constexpr std::size_t kSample = 2000;
  std::vector<float> sample;
  for (std::size_t k = 0; k < rows.size(); k += rows.size() / kSample + 1) {
    if (!std::isnan(column[rows[k]])) sample.push_back(column[rows[k]]);
  }
  std::ranges::sort(sample);
  BinnedFeature feature{{std::numeric_limits<float>::lowest()}, {}};
  for (std::size_t k = 1; k + 1 < kBins && !sample.empty(); ++k) {
    // Finer towards the ends, where the large errors are.
    const double even = static_cast<double>(k) / (kBins - 1);
    const double share = even * even * (3 - 2 * even);
    const float edge = sample[static_cast<std::size_t>(share * static_cast<double>(sample.size()))];
    if (edge > feature.edges.back()) feature.edges.push_back(edge);
  }
  for (const std::size_t row : rows) {
    int bin = 0;
    for (const float edge : feature.edges) bin += column[row] > edge ? 1 : 0;
    feature.bins.push_back(static_cast<std::uint8_t>(bin));
  }
  return feature;
}

struct Pull {
  float gradient = 0;
  float weight = 0;

  void add(const Pull& other) {
    gradient += other.gradient;
    weight += other.weight;
  }
};

struct Question {
  double gain = -1;
  std::size_t feature = 0;
  std::size_t edge = 0;
};

/// Grows one tree after another on the rows that have weight.
class Grower {
 public:
  Grower(const Features& features, std::span<const float> target, std::span<const float> weights,
         const TreeOptions& options)
      : options_(options) {
    std::vector<std::size_t> rows;
    double total = 0;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      if (weights[row] > 0) rows.push_back(row);
      total += weights[row];
    }
    for (const std::size_t row : rows) {
      target_.push_back(target[row]);
      pulls_.push_back(
          {0, static_cast<float>(weights[row] * static_cast<double>(rows.size()) / total)});
    }
    for (const auto& column : features) features_.push_back(binned(column, rows));
    sums_.assign(rows.size(), 0);
  }

  void grow(Random& random, std::vector<Index>& asked, std::vector<float>& thresholds,
            std::vector<float>& leaves) {
    // Caps the step of one wild row, since a Newton step on a logarithm overshoots.
    constexpr float kWildest = 8;
    for (std::size_t k = 0; k < sums_.size(); ++k) {
      const float miss = options_.loss == TreeOptions::Loss::squared
                             ? target_[k] - sums_[k]
                             : std::min(target_[k] * std::exp(-sums_[k]) - 1, kWildest);
      pulls_[k].gradient = pulls_[k].weight * miss;
    }
    leaf_.assign(sums_.size(), 0);
    for (int level = 0; level < options_.depth; ++level) {
      const Question best = best_question(random, level);
      const BinnedFeature& feature = features_[best.feature];
      asked.push_back(static_cast<Index>(best.feature));
      thresholds.push_back(feature.edges[best.edge]);
      for (std::size_t k = 0; k < leaf_.size(); ++k) {
        leaf_[k] = static_cast<std::uint8_t>(2 * leaf_[k] + (feature.bins[k] > best.edge ? 1 : 0));
      }
    }
    std::vector<Pull> totals(std::size_t{1} << options_.depth);
    for (std::size_t k = 0; k < leaf_.size(); ++k) totals[leaf_[k]].add(pulls_[k]);
    const std::size_t first = leaves.size();
    for (const Pull& total : totals) {
      leaves.push_back(
          static_cast<float>(options_.rate * total.gradient / (total.weight + options_.ridge)));
    }
    for (std::size_t k = 0; k < leaf_.size(); ++k) sums_[k] += leaves[first + leaf_[k]];
  }

 private:
  Question best_question(Random& random, int level) {
    std::vector<std::size_t> order(features_.size());
    std::iota(order.begin(), order.end(), 0);
    random.shuffle(order);
    order.resize(
        static_cast<std::size_t>(std::ceil(options_.features * static_cast<double>(order.size()))));
    Question best;
    for (const std::size_t f : order) {
      const auto gains = gains_of(features_[f], std::size_t{1} << level);
      for (std::size_t edge = 0; edge < features_[f].edges.size(); ++edge) {
        if (gains[edge] > best.gain) best = {gains[edge], f, edge};
      }
    }
    return best;
  }

  std::array<float, kBins> gains_of(const BinnedFeature& feature, std::size_t nodes) {
    histogram_.assign(nodes * kBins, {});
    for (std::size_t k = 0; k < leaf_.size(); ++k) {
      histogram_[leaf_[k] * kBins + feature.bins[k]].add(pulls_[k]);
    }
    const auto ridge = static_cast<float>(options_.ridge);
    std::array<float, kBins> gains{};
    for (std::size_t node = 0; node < nodes; ++node) {
      Pull* below = &histogram_[node * kBins];
      for (std::size_t bin = 1; bin < kBins; ++bin) below[bin].add(below[bin - 1]);
      const Pull all = below[kBins - 1];
      for (std::size_t bin = 0; bin < kBins; ++bin) {
        const float above = all.gradient - below[bin].gradient;
        gains[bin] += below[bin].gradient * below[bin].gradient / (below[bin].weight + ridge) +
                      above * above / (all.weight - below[bin].weight + ridge);
      }
    }
    return gains;
  }

  const TreeOptions& options_;
  std::vector<BinnedFeature> features_;
  std::vector<float> target_;
  std::vector<float> sums_;
  std::vector<Pull> pulls_;
  std::vector<Pull> histogram_;
  std::vector<std::uint8_t> leaf_;
};

}  // namespace

void append_rows(Features& features, const Features& more) {
  features.resize(more.size());
  for (std::size_t f = 0; f < more.size(); ++f) {
    features[f].insert(features[f].end(), more[f].begin(), more[f].end());
  }
}

Trees::Trees(const Features& features, std::span<const float> target,
             std::span<const float> weights, const TreeOptions& options)
    : depth_(options.depth) {
  Grower grower(features, target, weights, options);
  Random random(options.seed);
  for (int tree = 0; tree < options.trees && !features.empty(); ++tree) {
    grower.grow(random, asked_, thresholds_, leaves_);
  }
}

Trees::Trees(const ModelState& state, std::size_t features)
    : depth_(state.index("depth", 1)[0]),
      asked_(state.index("asked")),
      thresholds_(state.array("thresholds", asked_.size()).copy<float>()) {
  if (depth_ < 1 || depth_ > kDeepest || asked_.size() % depth_ != 0 ||
      std::ranges::any_of(asked_, [&](Index feature) { return feature >= features; })) {
    throw InputError("the model is damaged: its trees do not fit its features");
  }
  leaves_ = state.array("leaves", asked_.size() / depth_ << depth_).copy<float>();
}

ModelState Trees::state() const {
  return {.kind = "trees",
          .shape = {1},
          .arrays = {{"thresholds", thresholds_}, {"leaves", leaves_}},
          .indices = {{"depth", {static_cast<Index>(depth_)}}, {"asked", asked_}}};
}

void Trees::add(const Trees& other, double share) {
  depth_ = other.depth_;
  asked_.insert(asked_.end(), other.asked_.begin(), other.asked_.end());
  thresholds_.insert(thresholds_.end(), other.thresholds_.begin(), other.thresholds_.end());
  for (const float leaf : other.leaves_) leaves_.push_back(static_cast<float>(share * leaf));
}

std::vector<float> Trees::sum(const Features& features) const {
  constexpr std::size_t kBlock = 256;
  std::vector<float> sums(features.front().size(), 0);
  for (std::size_t from = 0; from < sums.size(); from += kBlock) {
    const std::size_t count = std::min(kBlock, sums.size() - from);
    for (std::size_t tree = 0; tree * depth_ < asked_.size(); ++tree) {
      std::array<int, kBlock> leaf{};
      for (std::size_t at = tree * depth_; at < (tree + 1) * depth_; ++at) {
        const float* column = &features[asked_[at]][from];
        const float threshold = thresholds_[at];
        for (std::size_t k = 0; k < count; ++k)
          leaf[k] += leaf[k] + (column[k] > threshold ? 1 : 0);
      }
      const float* values = &leaves_[tree << depth_];
      for (std::size_t k = 0; k < count; ++k) sums[from + k] += values[leaf[k]];
    }
  }
  return sums;
}

}  // namespace tenfill
