#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "kernels/forest.hpp"

/// A node of a Forest is 32 bits. In a split they are, from the lowest, a threshold (8), a feature
/// (8) and how far on the left child lies (16); the right one follows it. In a leaf the threshold
/// is 255, and the rest is the top of a float, or the classes of four of its rows (6 bits each).
namespace tenfill::tree {

using Node = std::uint32_t;

inline constexpr Node kLeaf = 255;
inline constexpr std::size_t kVotes = 4;

[[nodiscard]] inline Node threshold(Node node) { return node & 255; }
[[nodiscard]] inline Node feature(Node node) { return (node >> 8) & 255; }
[[nodiscard]] inline Node reach(Node node) { return node >> 16; }
[[nodiscard]] inline float value(Node leaf) { return std::bit_cast<float>(leaf & ~kLeaf); }
[[nodiscard]] inline Node vote(Node leaf, std::size_t k) { return (leaf >> (8 + 6 * k)) & 63; }

/// A row that a tree learns from.
struct Example {
  /// Into BinnedRows::bytes.
  std::uint32_t offset;
  float target;
};

/// What the trees of a forest share.
struct Nursery {
  static constexpr std::size_t kDice = 1024;

  const BinnedRows& rows;
  bool classes;
  const ForestOptions& options;
  /// kDice + rows.stride numbers in [0, 1). A split reads a run of them, one for each feature.
  std::span<const float> dice;
};

/// One tree, with its root first. Examples of classes must be sorted by class.
[[nodiscard]] std::vector<Node> grow(const Nursery& nursery, std::vector<Example> examples,
                                     Random& random);

}  // namespace tenfill::tree
