#include "kernels/forest.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/moments.hpp"
#include "core/parallel.hpp"
#include "kernels/scratch.hpp"
#include "kernels/tree_nodes.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Calls reached(row, leaf) for each tree and each of the rows [first, end), tree by tree. Many
/// walks take their steps in turn, without a branch, so that none waits for memory.
template <class Reached>
void walk_trees(const tree::Node* nodes, std::span<const Index> roots, const BinnedRows& rows,
                std::size_t first, std::size_t end, const Reached& reached) {
  constexpr std::size_t kWalks = 256;
  struct Walk {
    std::uint32_t place;
    std::uint16_t row;
    std::uint16_t slot;
  };
  std::array<Walk, kWalks> walks;
  std::array<tree::Node, kWalks> leaves;
  const std::size_t height = even_piece(end - first, kWalks);
  const std::size_t grove = kWalks / std::max<std::size_t>(height, 1);
  for (std::size_t t = 0; t < roots.size(); t += grove) {
    const auto some = roots.subspan(t, std::min(grove, roots.size() - t));
    for (std::size_t top = first; top < end; top += height) {
      const std::size_t count = std::min(height, end - top);
      std::uint16_t slots = 0;
      for (const Index root : some) {
        for (std::uint16_t k = 0; k < count; ++k, ++slots) walks[slots] = {root, k, slots};
      }
      // Without features a tree is one leaf, whose step still reads a byte.
      static constexpr std::uint8_t kNoBin = 0;
      const std::uint8_t* bytes = rows.stride > 0 ? rows.row(top) : &kNoBin;
      for (std::size_t left = slots; left > 0;) {
        std::size_t kept = 0;
        for (std::size_t k = 0; k < left; ++k) {
          Walk walk = walks[k];
          const tree::Node node = leaves[walk.slot] = nodes[walk.place];
          const tree::Node goes_on = tree::threshold(node) != tree::kLeaf ? 1 : 0;
          const tree::Node bin = bytes[walk.row * rows.stride + (tree::feature(node) & -goes_on)];
          walk.place += tree::reach(node) + (bin > tree::threshold(node) ? 1 : 0);
          walks[kept] = walk;
          kept += goes_on;
        }
        left = kept;
      }
      for (std::size_t slot = 0; slot < slots; slot += count) {
        for (std::size_t k = 0; k < count; ++k) reached(top + k, leaves[slot + k]);
      }
    }
  }
}

/// Marks the rows that a tree sees; at least one.
std::vector<std::uint8_t> bag_of(std::size_t rows, const ForestOptions& options, Random& random) {
  const double share = std::min(options.rows, Forest::kMostRows / static_cast<double>(rows));
  std::vector<std::uint8_t> bag(rows, 1);
  if (share >= 1) return bag;
  const std::size_t run = std::max<std::size_t>(options.run, 1);
  std::size_t taken = 0;
  std::uint64_t bits = 0;
  for (std::size_t row = 0, end = 1 + random.below(run), k = 0; row < rows; end += run, ++k) {
    bits = k % 4 == 0 ? random() : bits >> 16;
    const bool in = static_cast<double>(bits & 0xFFFF) < share * 0x10000;
    for (; row < std::min(end, rows); ++row) {
      // Twice as many nodes as rows must be within a split's reach.
      taken += bag[row] = in && taken < 0x7FFF ? 1 : 0;
    }
  }
  if (taken == 0) bag[random.below(rows)] = 1;
  return bag;
}

std::vector<Bins> bins_for(const Features& features) {
  std::vector<Bins> bins;
  for (const auto& column : features) bins.emplace_back(column);
  return bins;
}

}  // namespace

Forest::Forest(const BinnedRows& rows, std::span<const float> target, std::size_t classes,
               const ForestOptions& options, OwnRows* own)
    : classes_(classes) {
  if (rows.features > kMostFeatures || classes > kMostClasses || rows.bytes.size() > UINT32_MAX) {
    throw FitError("a forest was given too many features, classes or rows");
  }
  std::vector<std::size_t> known;
  for (std::size_t row = 0; row < rows.rows; ++row) {
    if (!std::isnan(target[row])) known.push_back(row);
  }
  if (own != nullptr) own->out_of_bag = own->spreads = std::vector<float>(rows.rows, 0);
  if (known.empty()) return;
  std::vector<float> dice(tree::Nursery::kDice + rows.stride);
  Random thrower(options.seed);
  for (float& die : dice) die = static_cast<float>(thrower() >> 40) * 0x1p-24F;
  const tree::Nursery nursery{rows, classes > 0, options, dice};
  std::vector<std::size_t> order = known;
  if (classes > 0) std::ranges::stable_sort(order, {}, [&](std::size_t k) { return target[k]; });

  std::vector<std::vector<tree::Node>> trees(options.trees);
  std::vector<std::vector<std::uint8_t>> bags(trees.size());
  run_tasks(trees.size(), [&](std::size_t t) {
    Random random(options.seed, t + 1);
    const auto bag = bag_of(known.size(), options, random);
    bags[t].resize(rows.rows);
    for (std::size_t k = 0; k < known.size(); ++k) bags[t][known[k]] = bag[k];
    std::vector<tree::Example> examples(known.size() + 1);
    std::size_t count = 0;
    for (const std::size_t k : order) {
      examples[count] = {static_cast<std::uint32_t>(k * rows.stride), target[k]};
      count += bags[t][k];
    }
    examples.resize(count);
    trees[t] = tree::grow(nursery, std::move(examples), random);
  });
  for (const auto& grown : trees) {
    roots_.push_back(static_cast<Index>(nodes_.size()));
    nodes_.insert(nodes_.end(), grown.begin(), grown.end());
  }
  if (own == nullptr) return;
  share_range(rows.rows, divide_up(rows.rows, 4096), [&](auto, auto first, auto count) {
    struct Sums {
      float all = 0, squares = 0, unseen = 0, votes = 0;
    };
    std::vector<Sums> sums(count);
    for (std::size_t t = 0; t < trees.size(); ++t) {
      walk_trees(nodes_.data(), {&roots_[t], 1}, rows, first, first + count,
                 [&](std::size_t row, tree::Node leaf) {
                   const float value = tree::value(leaf);
                   const auto out = static_cast<float>(1 - bags[t][row]);
                   Sums& sum = sums[row - first];
                   sum = {sum.all + value, sum.squares + value * value, sum.unseen + out * value,
                          sum.votes + out};
                 });
    }
    const auto size = static_cast<float>(trees.size());
    for (std::size_t k = 0; k < count; ++k) {
      const float mean = sums[k].all / size;
      own->out_of_bag[first + k] = sums[k].votes > 0 ? sums[k].unseen / sums[k].votes : mean;
      own->spreads[first + k] = std::sqrt(std::max(sums[k].squares / size - mean * mean, 0.0F));
    }
  });
}

Forest::Forest(const ModelState& state, std::size_t features, std::size_t classes)
    : classes_(classes), roots_(state.index("roots")), nodes_(state.index("nodes")) {
  bool sound = std::ranges::all_of(roots_, [&](Index root) { return root < nodes_.size(); });
  for (std::size_t at = 0; at < nodes_.size(); ++at) {
    const tree::Node node = nodes_[at];
    if (tree::threshold(node) != tree::kLeaf) {
      sound &= tree::feature(node) < features && tree::reach(node) > 0 &&
               at + tree::reach(node) + 1 < nodes_.size();
    } else if (classes == 0) {
      sound &= std::isfinite(tree::value(node));
    } else {
      for (std::size_t k = 0; k < tree::kVotes; ++k) sound &= tree::vote(node, k) < classes;
    }
  }
  if (!sound) throw InputError("the model is damaged: a forest's trees are broken");
}

std::vector<float> Forest::predict(const BinnedRows& rows) const {
  std::vector<float> sums(rows.rows * outputs(), 0);
  if (empty() || rows.rows == 0) return sums;
  const float share = 1 / static_cast<float>(roots_.size());
  share_range(rows.rows, divide_up(rows.rows, 4096), [&](auto, auto first, auto count) {
    if (classes_ > 0) {
      return walk_trees(nodes_.data(), roots_, rows, first, first + count,
                        [&](std::size_t row, tree::Node leaf) {
                          for (std::size_t k = 0; k < tree::kVotes; ++k) {
                            sums[row * classes_ + tree::vote(leaf, k)] += share / tree::kVotes;
                          }
                        });
    }
    walk_trees(nodes_.data(), roots_, rows, first, first + count,
               [&](std::size_t row, tree::Node leaf) {
                 sums[2 * row] += share * tree::value(leaf);
                 sums[2 * row + 1] += share * tree::value(leaf) * tree::value(leaf);
               });
    for (std::size_t row = first; row < first + count; ++row) {
      sums[2 * row + 1] = std::max(sums[2 * row + 1] - sums[2 * row] * sums[2 * row], 0.0F);
    }
  });
  return sums;
}

ModelState Forest::state() const {
  return {.kind = "random-trees", .shape = {1}, .indices = {{"roots", roots_}, {"nodes", nodes_}}};
}

BinnedFeatures::BinnedFeatures(const Features& features)
    : BinnedFeatures(features, bins_for(features)) {}

BinnedFeatures::BinnedFeatures(const Features& features, std::vector<Bins> cuts)
    : bins(std::move(cuts)), rows(features.empty() ? 0 : features[0].size(), bins.size()) {
  share_range(rows.rows, divide_up(rows.rows, 1024), [&](auto, auto first, auto count) {
    for (std::size_t f = 0; f < bins.size(); ++f) {
      for (std::size_t k = first; k < first + count; ++k) rows.row(k)[f] = bins[f](features[f][k]);
    }
  });
}

ForestRegressor::ForestRegressor(const BinnedFeatures& features, std::span<const float> target,
                                 const ForestOptions& options, OwnRows& own)
    : bins_(features.bins) {
  const Moments known = moments(Values(target));
  if (known.count > 0) origin_ = known.mean;
  if (known.deviation > 0) unit_ = known.deviation;
  std::vector<float> standardised(target.begin(), target.end());
  for (float& value : standardised) value = static_cast<float>((value - origin_) / unit_);
  forest_ = Forest(features.rows, standardised, 0, options, &own);
  for (float& mean : own.out_of_bag) mean = static_cast<float>(origin_ + unit_ * mean);
  for (float& spread : own.spreads) spread *= static_cast<float>(unit_);
}

ForestRegressor::ForestRegressor(const ModelState& state, std::size_t features)
    : bins_(bins_from(state.array("edges", features * Bins::kEdges).copy<float>())),
      origin_(state.array("scale", 2)[0]),
      unit_(state.array("scale", 2)[1]),
      forest_(state, features, 0) {}

std::vector<float> ForestRegressor::predict(const BinnedFeatures& features,
                                            std::vector<float>* spreads) const {
  const auto sums = forest_.predict(features.rows);
  std::vector<float> means(features.rows.rows);
  if (spreads != nullptr) spreads->resize(means.size());
  for (std::size_t k = 0; k < means.size(); ++k) {
    means[k] = static_cast<float>(origin_ + unit_ * sums[2 * k]);
    if (spreads != nullptr) (*spreads)[k] = static_cast<float>(unit_ * std::sqrt(sums[2 * k + 1]));
  }
  return means;
}

ModelState ForestRegressor::state() const {
  ModelState state = forest_.state();
  state.arrays["edges"] = edges_of(bins_);
  state.arrays["scale"] = std::vector{origin_, unit_};
  return state;
}

}  // namespace tenfill
