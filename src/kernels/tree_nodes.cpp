// Grows an extremely randomised tree. Each lane of a vector tries a threshold on its own feature,
// so one pass over a node's rows weighs as many splits as there are lanes.
#include "kernels/tree_nodes.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tree_nodes.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenfill::tree::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> kReal;
constexpr hn::RebindToSigned<decltype(kReal)> kWhole;
constexpr hn::Rebind<std::uint8_t, decltype(kReal)> kByte;
using Reals = hn::Vec<decltype(kReal)>;
using Wholes = hn::Vec<decltype(kWhole)>;

/// A node that is yet to be split or made a leaf.
struct Bud {
  Example* examples;
  /// As many again, for its children's.
  Example* spare;
  std::size_t count;
  float sum;
  float prediction;
};

HWY_INLINE Wholes bins_at(const std::uint8_t* bytes, const Example& example) {
  return hn::PromoteTo(kWhole, hn::LoadU(kByte, bytes + example.offset));
}

/// Thresholds at random within the range of a few of the rows.
HWY_INLINE Wholes thresholds(const std::uint8_t* bytes, const Bud& bud, const float* dice) {
  constexpr std::size_t kLooks = 12;
  Wholes least = bins_at(bytes, bud.examples[0]);
  Wholes most = least;
  for (std::size_t k = 1; k < kLooks; ++k) {
    const Wholes bins = bins_at(bytes, bud.examples[k * bud.count / kLooks]);
    least = hn::Min(least, bins);
    most = hn::Max(most, bins);
  }
  const Reals range = hn::ConvertTo(kReal, hn::Sub(most, least));
  return hn::Add(least, hn::ConvertTo(kWhole, hn::Mul(range, hn::LoadU(kReal, dice))));
}

/// How far each split lowers the squared error; 0 where a side has under `leaf` rows.
template <bool kClasses>
HWY_INLINE Reals gains(const std::uint8_t* bytes, const Bud& bud, Wholes cuts, float leaf) {
  const Reals one = hn::Set(kReal, 1);
  const Reals all = hn::Set(kReal, static_cast<float>(bud.count));
  const auto above = [&](std::size_t k) HWY_ATTR {
    return hn::RebindMask(kReal, hn::Gt(bins_at(bytes, bud.examples[k]), cuts));
  };
  Reals right = hn::Zero(kReal);
  Reals excess = right;
  if constexpr (kClasses) {
    // The sum over classes of (its rows on the right − its share · right)², multiplied out.
    Reals squares = right;
    Reals cross = right;
    float purity = 0;
    for (std::size_t k = 0; k < bud.count;) {
      const std::size_t first = k;
      Reals own = hn::Zero(kReal);
      for (; k < bud.count && bud.examples[k].target == bud.examples[first].target; ++k) {
        own = hn::Add(own, hn::IfThenElseZero(above(k), one));
      }
      const float share = static_cast<float>(k - first) / static_cast<float>(bud.count);
      right = hn::Add(right, own);
      squares = hn::MulAdd(own, own, squares);
      cross = hn::MulAdd(own, hn::Set(kReal, -2 * share), cross);
      purity += share * share;
    }
    excess = hn::MulAdd(hn::MulAdd(right, hn::Set(kReal, purity), cross), right, squares);
  } else {
    for (std::size_t k = 0; k < bud.count; ++k) {
      const auto mask = above(k);
      right = hn::Add(right, hn::IfThenElseZero(mask, one));
      excess = hn::Add(excess, hn::IfThenElseZero(mask, hn::Set(kReal, bud.examples[k].target)));
    }
    excess = hn::NegMulAdd(right, hn::Set(kReal, bud.sum / static_cast<float>(bud.count)), excess);
    excess = hn::Mul(excess, excess);
  }
  const Reals left = hn::Sub(all, right);
  const Reals gain = hn::Div(hn::Max(excess, hn::Set(kReal, 1e-12F)), hn::Mul(left, right));
  return hn::IfThenElseZero(hn::Ge(hn::Min(left, right), hn::Set(kReal, leaf)), gain);
}

/// The feature and threshold of the best of one random split for each feature, or kLeaf.
template <bool kClasses>
HWY_INLINE Node best_split(const Nursery& nursery, const Bud& bud, std::uint64_t roll) {
  const float* places = &nursery.dice[roll % Nursery::kDice];
  const float* picks = &nursery.dice[(roll >> 16) % Nursery::kDice];
  const Reals share = hn::Set(kReal, static_cast<float>(nursery.options.features));
  Wholes best = hn::Zero(kWhole);
  Wholes question = best;
  for (std::size_t f = 0; f < nursery.rows.features; f += hn::Lanes(kReal)) {
    const std::uint8_t* bytes = nursery.rows.bytes.data() + f;
    const Wholes cuts = thresholds(bytes, bud, places + f);
    Reals gain = gains<kClasses>(bytes, bud, cuts, static_cast<float>(nursery.options.leaf));
    // A feature that is not picked serves only where no other can split.
    gain = hn::IfThenElse(hn::Lt(hn::LoadU(kReal, picks + f), share), gain,
                          hn::Mul(gain, hn::Set(kReal, 1e-12F)));
    // Small nodes have many ties, which must not always go to the same feature.
    gain = hn::Mul(
        gain, hn::MulAdd(hn::LoadU(kReal, picks + f), hn::Set(kReal, 1e-3F), hn::Set(kReal, 1)));
    const auto better = hn::Gt(hn::BitCast(kWhole, gain), best);
    const Wholes features = hn::ShiftLeft<8>(hn::Iota(kWhole, static_cast<int>(f)));
    best = hn::IfThenElse(better, hn::BitCast(kWhole, gain), best);
    question = hn::IfThenElse(better, hn::Or(features, cuts), question);
  }
  const Wholes top = hn::MaxOfLanes(kWhole, best);
  if (hn::GetLane(top) == 0) return kLeaf;
  return hn::GetLane(hn::MaxOfLanes(kWhole, hn::IfThenElseZero(hn::Eq(best, top), question)));
}

Node leaf_of(const Bud& bud, bool classes, std::uint64_t roll) {
  if (!classes) return (std::bit_cast<Node>(bud.prediction) + 128) | kLeaf;
  Node leaf = kLeaf;
  for (std::size_t k = 0; k < kVotes; ++k) {
    const std::size_t at = (k * 256 + (roll >> 56)) * bud.count / (kVotes * 256);
    leaf |= static_cast<Node>(bud.examples[at].target) << (8 + 6 * k);
  }
  return leaf;
}

bool pure(const Bud& bud) {
  const float first = bud.examples[0].target;
  return first == bud.examples[bud.count - 1].target &&
         std::all_of(bud.examples, bud.examples + bud.count,
                     [&](const Example& example) { return example.target == first; });
}

/// Deals the examples to two children without a branch. The right child's are in reverse order,
/// which keeps each class together.
HWY_INLINE void divide(const Nursery& nursery, const Bud& bud, Node split, Bud* children) {
  const std::uint8_t* bytes = nursery.rows.bytes.data() + feature(split);
  std::size_t left = 0;
  float right_sum = 0;
  for (std::size_t k = 0; k < bud.count; ++k) {
    const Example example = bud.examples[k];
    const bool right = bytes[example.offset] > threshold(split);
    bud.spare[left] = bud.spare[bud.count - 1 - (k - left)] = example;
    left += static_cast<std::size_t>(!right);
    right_sum += std::bit_cast<float>(std::bit_cast<Node>(example.target) & -Node{right});
  }
  children[0] = {bud.spare, bud.examples, left, bud.sum - right_sum, 0};
  children[1] = {bud.spare + left, bud.examples + left, bud.count - left, right_sum, 0};
  const auto count = static_cast<float>(bud.count);
  const float trust = count / (count + static_cast<float>(nursery.options.shrinkage));
  for (Bud* child : {children, children + 1}) {
    const float mean = child->sum / static_cast<float>(child->count);
    child->prediction = bud.prediction + trust * (mean - bud.sum / count);
  }
}

}  // namespace

std::vector<Node> grow_tree(const Nursery& nursery, std::vector<Example>& examples,
                            Random& random) {
  std::vector<Example> spare(examples.size());
  double sum = 0;
  for (const Example& example : examples) sum += example.target;
  // Breadth first: the next node does not wait for this one's result.
  Buffer<Bud> buds(2 * examples.size() / nursery.options.leaf + 1);
  buds[0] = {examples.data(), spare.data(), examples.size(), static_cast<float>(sum),
             static_cast<float>(sum / static_cast<double>(examples.size()))};
  std::vector<Node> nodes(buds.size());
  std::size_t size = 1;
  std::uint64_t roll = random();
  for (std::size_t place = 0; place < size; ++place) {
    const Bud& bud = buds[place];
    // The top of Knuth's linear generator is random enough to pick among the dice.
    roll = roll * 6364136223846793005U + 1442695040888963407U;
    Node split = kLeaf;
    if (bud.count >= 2 * static_cast<std::size_t>(nursery.options.leaf) && !pure(bud)) {
      split = nursery.classes ? best_split<true>(nursery, bud, roll >> 28)
                              : best_split<false>(nursery, bud, roll >> 28);
    }
    if (split == kLeaf) {
      nodes[place] = leaf_of(bud, nursery.classes, roll);
      continue;
    }
    nodes[place] = split | static_cast<Node>(size - place) << 16;
    divide(nursery, bud, split, &buds[size]);
    size += 2;
  }
  nodes.resize(size);
  return nodes;
}

}  // namespace tenfill::tree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::tree {

HWY_EXPORT(grow_tree);

std::vector<Node> grow(const Nursery& nursery, std::vector<Example> examples, Random& random) {
  return HWY_DYNAMIC_DISPATCH(grow_tree)(nursery, examples, random);
}

}  // namespace tenfill::tree
#endif
