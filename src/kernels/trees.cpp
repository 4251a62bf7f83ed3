#include "kernels/trees.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "core/wide.hpp"
#include "kernels/scratch.hpp"
#include "kernels/tree_sum.hpp"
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

/// `rows` are in random order.
BinnedFeature binned(const std::vector<float>& column, std::span<const std::size_t> rows) {
  constexpr std::size_t kSample = 600;
  std::vector<float> values(rows.size());
  for (std::size_t k = 0; k < rows.size(); ++k) values[k] = column[rows[k]];
  std::vector<float> sample;
  std::copy_if(values.data(), values.data() + std::min(kSample, values.size()),
               std::back_inserter(sample), [](float value) { return !std::isnan(value); });
  std::ranges::sort(sample);
  BinnedFeature feature{{std::numeric_limits<float>::lowest()}, {}};
  for (std::size_t k = 1; k + 1 < kBins && !sample.empty(); ++k) {
    // Finer towards the ends, where the large errors are.
    const double even = static_cast<double>(k) / (kBins - 1);
    const double share = even * even * (3 - 2 * even);
    const float edge = sample[static_cast<std::size_t>(share * static_cast<double>(sample.size()))];
    if (edge > feature.edges.back()) feature.edges.push_back(edge);
  }
  feature.bins.resize(rows.size());
  std::array<float, kBins> edges;
  edges.fill(HUGE_VALF);
  std::ranges::copy(feature.edges, edges.begin());
  widely([edges, count = rows.size(), from = values.data(), to = feature.bins.data()] {
#pragma omp simd
    for (std::size_t k = 0; k < count; ++k) {
      int bin = 0;
#pragma GCC unroll 32
      for (std::size_t e = 0; e < kBins; ++e) bin += from[k] > edges[e] ? 1 : 0;
      to[k] = static_cast<std::uint8_t>(bin);
    }
  });
  return feature;
}

/// A gradient and its weight, which are added as one vector.
using Pull = float __attribute__((vector_size(8)));
enum PullPart { kGradient, kWeight };

struct Question {
  double gain = -1;
  std::size_t feature = 0;
  std::size_t edge = 0;
};

/// Grows one tree after another on the rows that have weight. Of many rows, each tree chooses its
/// questions on another part, and its leaves on all.
class Grower {
 public:
  Grower(const Features& features, std::span<const float> target, std::span<const float> weights,
         const TreeOptions& options)
      : options_(options), random_(options.seed), features_(features.size()) {
    std::vector<std::size_t> rows;
    double total = 0;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      if (weights[row] > 0) rows.push_back(row);
      total += weights[row];
    }
    random_.shuffle(rows);
    for (const std::size_t row : rows) {
      target_.push_back(target[row]);
      weights_.push_back(
          static_cast<float>(weights[row] * static_cast<double>(rows.size()) / total));
    }
    share_loop(features.size(), rows.size() > 2000,
               [&](std::size_t f) { features_[f] = binned(features[f], rows); });
    sums_.assign(rows.size(), 0);
    pulls_.resize(rows.size());
    part_ = even_piece(rows.size(), kPartRows);
  }

  void grow(std::vector<Index>& asked, std::vector<float>& thresholds, std::vector<float>& leaves) {
    // Caps the step of one wild row, since a Newton step on a logarithm overshoots.
    constexpr float kWildest = 8;
    const bool squared = options_.loss == TreeOptions::Loss::squared;
    for (std::size_t k = 0; k < sums_.size(); ++k) {
      const float miss = squared ? target_[k] - sums_[k] : std::min(target_[k] - 1, kWildest);
      pulls_[k] = Pull{weights_[k] * miss, weights_[k]};
    }
    leaf_.assign(sums_.size(), 0);
    for (int level = 0; level < options_.depth; ++level) {
      first_ = first_ + part_ < sums_.size() ? first_ + part_ : 0;
      const Question best = best_question(std::size_t{1} << level);
      const BinnedFeature& feature = features_[best.feature];
      asked.push_back(static_cast<Index>(best.feature));
      thresholds.push_back(feature.edges[best.edge]);
      std::ranges::transform(leaf_, feature.bins, leaf_.begin(),
                             [edge = static_cast<std::uint8_t>(best.edge)](auto leaf, auto bin) {
                               return static_cast<std::uint8_t>(2 * leaf + (bin > edge ? 1 : 0));
                             });
    }
    std::vector<Pull> totals(std::size_t{1} << options_.depth, Pull{});
    for (std::size_t k = 0; k < leaf_.size(); ++k) totals[leaf_[k]] += pulls_[k];
    std::vector<float> steps;
    for (const Pull& total : totals) {
      leaves.push_back(
          static_cast<float>(options_.rate * total[kGradient] / (total[kWeight] + options_.ridge)));
      steps.push_back(squared ? leaves.back() : std::exp(-leaves.back()));
    }
    // Under the gamma loss, the target itself is divided by what the trees expect.
    for (std::size_t k = 0; squared && k < leaf_.size(); ++k) sums_[k] += steps[leaf_[k]];
    for (std::size_t k = 0; !squared && k < leaf_.size(); ++k) target_[k] *= steps[leaf_[k]];
  }

 private:
  static constexpr std::size_t kPartRows = 5000;
  /// So many features share one pass over the rows.
  static constexpr std::size_t kAtOnce = 4;

  Question best_question(std::size_t nodes) {
    std::vector<std::size_t> order(features_.size());
    std::iota(order.begin(), order.end(), 0);
    random_.shuffle(order);
    const auto wanted =
        static_cast<std::size_t>(std::ceil(options_.features * static_cast<double>(order.size())));
    Question best;
    for (std::size_t first = 0; first < wanted; first += kAtOnce) {
      std::array<std::size_t, kAtOnce> some;
      for (std::size_t j = 0; j < kAtOnce; ++j) some[j] = order[(first + j) % order.size()];
      count_bins(some, nodes);
      for (std::size_t j = 0; j < std::min(kAtOnce, wanted - first); ++j) {
        const auto gains = gains_of(&histograms_[j * kBins], nodes);
        for (std::size_t edge = 0; edge < features_[some[j]].edges.size(); ++edge) {
          if (gains[edge] > best.gain) best = {gains[edge], some[j], edge};
        }
      }
    }
    return best;
  }

  /// For each node, a histogram of each of the features.
  void count_bins(const std::array<std::size_t, kAtOnce>& some, std::size_t nodes) {
    histograms_.assign(nodes * kAtOnce * kBins, Pull{});
    const std::uint8_t* bins[kAtOnce];
    for (std::size_t j = 0; j < kAtOnce; ++j) bins[j] = features_[some[j]].bins.data();
    Pull* const histograms = histograms_.data();
    const Pull* const pulls = pulls_.data();
    const std::uint8_t* const leaf = leaf_.data();
    for (std::size_t k = first_, end = std::min(first_ + part_, leaf_.size()); k < end; ++k) {
      const Pull pull = pulls[k];
      Pull* node = histograms + leaf[k] * kAtOnce * kBins;
#pragma GCC unroll 4
      for (std::size_t j = 0; j < kAtOnce; ++j) node[j * kBins + bins[j][k]] += pull;
    }
  }

  std::array<float, kBins> gains_of(Pull* below, std::size_t nodes) const {
    const auto ridge = static_cast<float>(options_.ridge);
    std::array<float, kBins> gains{};
    for (std::size_t node = 0; node < nodes; ++node, below += kAtOnce * kBins) {
      std::partial_sum(below, below + kBins, below);
      const Pull all = below[kBins - 1];
      for (std::size_t bin = 0; bin < kBins; ++bin) {
        const Pull sides = {below[bin][kGradient], all[kGradient] - below[bin][kGradient]};
        const Pull weights = {below[bin][kWeight], all[kWeight] - below[bin][kWeight]};
        const Pull both = sides * sides / (weights + ridge);
        gains[bin] += both[0] + both[1];
      }
    }
    return gains;
  }

  const TreeOptions& options_;
  Random random_;
  std::vector<BinnedFeature> features_;
  std::vector<float> target_;
  std::vector<float> weights_;
  std::vector<float> sums_;
  std::vector<Pull> pulls_;
  std::vector<Pull> histograms_;
  std::vector<std::uint8_t> leaf_;
  /// The rows that choose the present question.
  std::size_t first_ = 0;
  std::size_t part_ = 0;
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
  for (int tree = 0; tree < options.trees && !features.empty(); ++tree)
    grower.grow(asked_, thresholds_, leaves_);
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
  std::vector<float> sums(features.front().size());
  std::vector<const float*> columns;
  for (const Index feature : asked_) columns.push_back(features[feature].data());
  sum_leaves({depth_, columns, thresholds_.data(), leaves_.data()}, sums);
  return sums;
}

}  // namespace tenfill
