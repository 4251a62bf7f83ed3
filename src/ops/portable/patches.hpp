#pragma once

#include <algorithm>
#include <cstring>

#include "ops/portable/basics.hpp"

namespace tenfill::portable {

/// What the host's patch groups and those of a device have in common.
struct PatchRules {
  /// A member's weight is this, less its distance over the furthest one's.
  static constexpr float kNearest = 1.3F;
  /// A solve ends when its squared residual has shrunk so, or is this share of the group's
  /// variance.
  static constexpr float kSolved = 1.5e-3F;
  static constexpr float kExact = 1e-6F;
  static constexpr int kMostSteps = 30;
};

/// A sum of votes, in fixed point so that the order in which they come changes nothing.
using VoteSum = unsigned long long;
inline constexpr float kVoteUnit = 0x1p-26F;

TENFILL_PORTABLE inline float value_of(float sum) { return sum; }
TENFILL_PORTABLE inline float value_of(VoteSum sum) {
  return static_cast<float>(static_cast<long long>(sum)) * kVoteUnit;
}

/// Whether the gaps of a box have too few votes. One that hardly moved in the last sweep needs
/// none.
template <class Sum, class Offset>
struct NeedsVotes {
  const float* gaps;
  const float* unrest;
  /// For each cell, the weighted votes and the weights.
  const Sum* votes;
  const Offset* cells;
  const float* window;
  unsigned size;

  TENFILL_PORTABLE bool operator()(std::size_t box) const {
    constexpr float kEnough = 0.8F;
    constexpr float kStill = 0.25F;
    float lack = 0;
    float moved = 0;
    float all = 1e-9F;
    for (unsigned c = 0; c < size; ++c) {
      const std::size_t at = box + cells[c];
      const float weight = gaps[at] * window[c];
      const float left = 1 - value_of(votes[2 * at + 1]) / kEnough;
      lack += weight * (left > 0 ? left : 0);
      all += weight;
      moved += weight * unrest[at];
    }
    return moved >= kStill * all && lack / all > 0.3F;
  }
};

/// A box, and the first of those that it is compared with.
struct SearchedBox {
  std::uint32_t box;
  std::uint32_t corner;
};

struct MarkNeedyBoxes {
  std::uint8_t* marks;
  const SearchedBox* boxes;
  NeedsVotes<VoteSum, std::uint32_t> needs;
  TENFILL_PORTABLE void operator()(std::size_t k) const { marks[k] = needs(boxes[k].box) ? 1 : 0; }
};

struct ClearVotes {
  VoteSum* votes;
  TENFILL_PORTABLE void operator()(std::size_t k) const { votes[k] = 0; }
};

struct ReadVotes {
  float* to;
  const VoteSum* from;
  TENFILL_PORTABLE void operator()(std::size_t k) const { to[k] = value_of(from[k]); }
};

/// For each marked box: Patches::most_alike, its PatchGroup, and the votes of its estimates.
struct CastVotes {
  static constexpr unsigned kMostLanes = 384;
  static constexpr unsigned kLeastBlocks = 1;
  /// So many lanes solve one patch, with two quads of it each.
  static constexpr unsigned kTeam = 16;
  static constexpr unsigned kMostCells = 8 * kTeam;
  static constexpr unsigned kMostSolved = kMostLanes / kTeam;

  const SearchedBox* boxes;
  const std::uint8_t* marks;
  const float* grid;
  const float* gaps;
  VoteSum* votes;
  /// A box's cells, and which of them each becomes in the mirror.
  const std::uint32_t* cells;
  const std::uint32_t* mirrored;
  const float* window;
  unsigned size;
  /// From a corner to each box that is searched.
  const std::uint32_t* places;
  unsigned place_count;
  /// No more than the lanes, nor than the places.
  unsigned members;
  unsigned solved;
  /// The whole grid's covariance, as it is to be added for each unit of a group's variance.
  const float* prior;
  float noise;

  using Key = unsigned long long;

  /// A group's place in the shared memory.
  struct Group {
    Key* chosen;
    std::uint32_t* offsets;
    float* mean;
    float* shares;
    float* samples;
    float* covariance;
    float* directions;
  };

  [[nodiscard]] constexpr unsigned half() const { return (size + 7) / 8; }
  [[nodiscard]] constexpr unsigned stride() const { return 8 * half() + 4; }
  [[nodiscard]] static constexpr unsigned lanes() { return kMostLanes; }
  [[nodiscard]] constexpr std::size_t shared_bytes() const {
    const std::size_t search = sizeof(Key) * (2 * place_count + kMostLanes + most_near());
    const std::size_t solve = sizeof(float) * stride() * (members + size + 3 + kMostSolved);
    return sizeof(float) * (6 * kMostLanes + 3 * kMostCells + 32) +
           (search > solve ? search : solve);
  }
  /// Of the lanes' nearest boxes, `members` are under a bound. So at most this many of all are.
  [[nodiscard]] constexpr unsigned most_near() const {
    return members * 2 * ((place_count - 1) / kMostLanes + 1);
  }

  template <class Block>
  TENFILL_PORTABLE void operator()(Block& block, std::size_t k) const {
    if (marks[k] == 0) return;
    Group group{static_cast<Key*>(block.shared())};
    group.offsets = reinterpret_cast<std::uint32_t*>(group.chosen + kMostLanes);
    group.mean = reinterpret_cast<float*>(group.offsets + 2 * kMostCells);
    group.shares = group.mean + kMostCells;
    group.samples = group.shares + 4 * kMostLanes + 32;
    group.covariance = group.samples + members * stride();
    group.directions = group.covariance + (size + 3) * stride();
    choose(block, boxes[k], group);
    const float scale = describe(block, boxes[k].corner, group);
    estimate(block, boxes[k].corner, group, scale);
  }

  [[nodiscard]] TENFILL_PORTABLE static Key key_of(float distance, unsigned number) {
    // Distances that are not negative sort as their bits do.
    std::uint32_t bits = 0;
    memcpy(&bits, &distance, sizeof bits);
    return (Key{bits} << 32 | number) + (Key{1} << 31);
  }
  [[nodiscard]] TENFILL_PORTABLE static float distance_of(Key key) {
    const auto bits = static_cast<std::uint32_t>(key >> 32);
    float distance = 0;
    memcpy(&distance, &bits, sizeof bits);
    return distance;
  }
  [[nodiscard]] TENFILL_PORTABLE std::uint32_t cell_of(const Group& group, std::uint32_t corner,
                                                       unsigned member, unsigned c) const {
    const auto number = static_cast<unsigned>(group.chosen[member]) & 0x7fffffffU;
    return corner + places[number / 2] + group.offsets[number % 2 * kMostCells + c];
  }
  [[nodiscard]] TENFILL_PORTABLE static unsigned rank_of(Key key, const Key* keys, unsigned count) {
    unsigned rank = 0;
    for (unsigned k = 0; k < count; ++k) rank += keys[k] < key ? 1 : 0;
    return rank;
  }

  /// Sets the members' keys in rising order, with the box itself first.
  template <class Block>
  TENFILL_PORTABLE void choose(Block& block, SearchedBox searched, const Group& group) const {
    auto* keys = reinterpret_cast<Key*>(group.samples);
    Key* least = keys + 2 * place_count;
    Key* near = least + kMostLanes;
    Key* bound = group.chosen;
    Key* count = reinterpret_cast<Key*>(group.mean);
    float* patterns = group.shares;
    block.each([&](unsigned lane) {
      if (lane == 0) *count = 0;
      if (lane >= size) return;
      group.offsets[lane] = cells[lane];
      group.offsets[kMostCells + lane] = cells[mirrored[lane]];
      patterns[2 * lane] = grid[searched.box + cells[lane]];
      patterns[2 * lane + 1] = grid[searched.box + cells[mirrored[lane]]];
    });
    block.each([&](unsigned lane) {
      least[lane] = ~Key{0};
      for (unsigned p = lane; p < place_count; p += kMostLanes) {
        const float* box = grid + searched.corner + places[p];
        float as_it_is = 0;
        float turned = 0;
        for (unsigned c = 0; c < size; ++c) {
          const float value = box[group.offsets[c]];
          as_it_is += (patterns[2 * c] - value) * (patterns[2 * c] - value);
          turned += (patterns[2 * c + 1] - value) * (patterns[2 * c + 1] - value);
        }
        keys[2 * p] = box == grid + searched.box ? 2 * p : key_of(as_it_is, 2 * p);
        keys[2 * p + 1] = key_of(turned, 2 * p + 1);
        least[lane] = std::min(least[lane], std::min(keys[2 * p], keys[2 * p + 1]));
      }
    });
    block.each([&](unsigned lane) {
      if (lane < place_count && rank_of(least[lane], least, kMostLanes) + 1 == members)
        *bound = least[lane];
    });
    block.each([&](unsigned lane) {
      for (unsigned k = lane; k < 2 * place_count; k += kMostLanes) {
        if (keys[k] <= *bound) near[Block::add(count, 1)] = keys[k];
      }
    });
    block.each([&](unsigned lane) {
      for (unsigned k = lane; k < *count; k += kMostLanes) {
        const unsigned rank = rank_of(near[k], near, static_cast<unsigned>(*count));
        if (rank < members) group.chosen[rank] = near[k];
      }
    });
  }

  /// Sets the mean, the samples and the widened covariance, and gives a cell's mean variance.
  template <class Block>
  TENFILL_PORTABLE float describe(Block& block, std::uint32_t corner, const Group& group) const {
    const unsigned width = 8 * half();
    float* weights = group.shares;
    float* variances = weights + kMostLanes;
    const float furthest = distance_of(group.chosen[members - 1]) + 1e-20F;
    block.each([&](unsigned lane) {
      if (lane < members)
        weights[lane] = PatchRules::kNearest - distance_of(group.chosen[lane]) / furthest;
      for (unsigned k = lane; k < members * width; k += kMostLanes) {
        const unsigned c = k % width;
        group.samples[k / width * stride() + c] =
            c < size ? grid[cell_of(group, corner, k / width, c)] : 0;
      }
    });
    block.each([&](unsigned c) {
      if (c >= width) return;
      float total = 0;
      float mean = 0;
      for (unsigned k = 0; k < members; ++k) {
        total += weights[k];
        mean += weights[k] * group.samples[k * stride() + c];
      }
      group.mean[c] = mean / total;
      if (c == 0) variances[kMostCells] = total;
    });
    block.each([&](unsigned lane) {
      for (unsigned k = lane / 32; k < members; k += kMostLanes / 32) {
        const float root = sqrtf(weights[k] / variances[kMostCells]);
        for (unsigned c = lane % 32; c < width; c += 32) {
          float& sample = group.samples[k * stride() + c];
          sample = root * (sample - group.mean[c]);
        }
      }
    });
    block.each([&](unsigned lane) {
      for (unsigned tile = lane; tile < (size + 3) / 4 * half(); tile += kMostLanes)
        covariance_tile(group, tile / half(), tile % half());
    });
    block.each([&](unsigned c) {
      if (c < size) variances[c] = group.covariance[c * stride() + c];
    });
    float scale = 0;
    for (unsigned c = 0; c < size; ++c) scale += variances[c];
    scale = scale / static_cast<float>(size) + 1e-9F;
    block.each([&](unsigned lane) {
      for (unsigned i = lane / 32; i < size; i += kMostLanes / 32) {
        for (unsigned j = lane % 32; j < size; j += 32)
          group.covariance[i * stride() + j] +=
              scale * (prior[i * size + j] + (i == j ? noise : 0));
      }
    });
    return scale;
  }

  TENFILL_PORTABLE void covariance_tile(const Group& group, unsigned left, unsigned right) const {
    Quad<float> sums[4][2] = {};
    for (unsigned k = 0; k < members; ++k) {
      const Quad<float>* z = quads(group.samples + k * stride());
      const Quad<float> rows = z[left];
      const Quad<float> columns[2] = {z[right], z[right + half()]};
      TENFILL_UNROLL
      for (unsigned e = 0; e < 32; ++e)
        sums[e / 8][e / 4 % 2].at[e % 4] += rows.at[e / 8] * columns[e / 4 % 2].at[e % 4];
    }
    TENFILL_UNROLL
    for (unsigned e = 0; e < 8; ++e)
      quads(group.covariance + (4 * left + e / 2) * stride())[right + e % 2 * half()] =
          sums[e / 2][e % 2];
  }

  /// A lane's part of one patch's conjugate gradients.
  struct Part {
    float x[8], r[8], d[8], y[8], known[8];
    float square;
  };

  template <class Block>
  TENFILL_PORTABLE void estimate(Block& block, std::uint32_t corner, const Group& group,
                                 float scale) const {
    typename Block::template Own<Part> parts;
    float* alongs = group.shares;
    float* curvatures = alongs + kMostLanes;
    float* nexts = curvatures + kMostLanes;
    float* squares = nexts + kMostLanes;
    // A patch that is solved takes no further part.
    const auto each_part = [&](float least, const auto& step) {
      block.each([&](unsigned lane) {
        if (lane / kTeam < solved && lane % kTeam < half() &&
            (least < 0 || parts[lane].square > least))
          step(parts[lane], lane);
      });
    };
    const auto turn = [&](Part& part, unsigned lane, bool first) {
      const float next = team_sum(nexts, lane);
      TENFILL_UNROLL
      for (unsigned e = 0; e < 8; ++e) {
        part.d[e] = part.r[e] + (first ? 0 : next / part.square * part.d[e]);
        group.directions[lane / kTeam * stride() + column(lane, e)] = part.d[e];
      }
      part.square = next;
      if (lane % kTeam == 0) squares[lane / kTeam] = next;
    };
    const auto left = [&] {
      float sum = 0;
      for (unsigned p = 0; p < solved; ++p) sum += squares[p];
      return sum;
    };
    each_part(-1, [&](Part& part, unsigned lane) {
      float sum = 0;
      TENFILL_UNROLL
      for (unsigned e = 0; e < 8; ++e) {
        const unsigned c = column(lane, e);
        const std::uint32_t at = cell_of(group, corner, lane / kTeam, c < size ? c : 0);
        part.x[e] = group.mean[c];
        part.known[e] = c < size ? 1 - gaps[at] : 0;
        part.r[e] = part.known[e] * (grid[at] - part.x[e]);
        sum += part.r[e] * part.r[e];
      }
      nexts[lane] = sum;
    });
    each_part(-1, [&](Part& part, unsigned lane) { turn(part, lane, true); });
    const float enough = PatchRules::kSolved * left();
    const float exact = PatchRules::kExact * scale;
    for (int step = 0; step < PatchRules::kMostSteps && left() > enough; ++step) {
      each_part(exact, [&](Part& part, unsigned lane) {
        multiply(group, lane, part);
        float along = 0;
        float curvature = 0;
        TENFILL_UNROLL
        for (unsigned e = 0; e < 8; ++e) {
          along += part.d[e] * group.samples[lane / kTeam * stride() + column(lane, e)];
          curvature += part.d[e] * part.y[e];
        }
        alongs[lane] = along;
        curvatures[lane] = curvature;
      });
      each_part(exact, [&](Part& part, unsigned lane) {
        const float along = team_sum(alongs, lane);
        const float curvature = team_sum(curvatures, lane) - along * along;
        const float length = curvature > 0 ? part.square / curvature : 0;
        float sum = 0;
        TENFILL_UNROLL
        for (unsigned e = 0; e < 8; ++e) {
          const float y =
              part.y[e] - along * group.samples[lane / kTeam * stride() + column(lane, e)];
          part.x[e] += length * y;
          part.r[e] -= length * y * part.known[e];
          sum += part.r[e] * part.r[e];
        }
        nexts[lane] = sum;
      });
      each_part(exact, [&](Part& part, unsigned lane) { turn(part, lane, false); });
    }
    each_part(-1, [&](Part& part, unsigned lane) { cast<Block>(group, corner, lane, part); });
  }

  /// The cell of its patch that a lane's number `e` is for.
  [[nodiscard]] constexpr unsigned column(unsigned lane, unsigned e) const {
    return 4 * (lane % kTeam + e / 4 * half()) + e % 4;
  }

  [[nodiscard]] TENFILL_PORTABLE float team_sum(const float* shares, unsigned lane) const {
    float sum = 0;
    for (unsigned k = 0; k < half(); ++k) sum += shares[lane / kTeam * kTeam + k];
    return sum;
  }

  template <class Block>
  TENFILL_PORTABLE void cast(const Group& group, std::uint32_t corner, unsigned lane,
                             const Part& part) const {
    const auto fixed = [](float value) { return static_cast<VoteSum>(llrintf(value / kVoteUnit)); };
    TENFILL_UNROLL
    for (unsigned e = 0; e < 8; ++e) {
      const unsigned c = column(lane, e);
      if (c >= size || part.known[e] > 0) continue;
      VoteSum* sums = votes + 2 * std::size_t{cell_of(group, corner, lane / kTeam, c)};
      Block::add(sums, fixed(window[c] * part.x[e]));
      Block::add(sums + 1, fixed(window[c]));
    }
  }

  /// A lane's part of the covariance times its patch's direction.
  TENFILL_PORTABLE void multiply(const Group& group, unsigned lane, Part& part) const {
    const Quad<float>* direction = quads(group.directions + lane / kTeam * stride());
    TENFILL_UNROLL
    for (unsigned e = 0; e < 8; ++e) part.y[e] = 0;
    for (unsigned k = 0; k < size; k += 4) {
      const Quad<float> entries = direction[k / 4];
      TENFILL_UNROLL
      for (unsigned i = 0; i < 4; ++i) {
        const Quad<float>* row = quads(group.covariance + (k + i) * stride()) + lane % kTeam;
        const Quad<float> columns[2] = {row[0], row[half()]};
        TENFILL_UNROLL
        for (unsigned e = 0; e < 8; ++e) part.y[e] += entries.at[i] * columns[e / 4].at[e % 4];
      }
    }
  }
};

}  // namespace tenfill::portable
