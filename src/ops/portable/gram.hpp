#pragma once

#include <algorithm>

#include "ops/portable/basics.hpp"

namespace tenfill::portable {

/// How a block sums z·zᵀ over rows z that lie in its shared memory. A lane keeps a tile of 8 × 8
/// sums, and where the tiles are few, several groups of lanes each take some of the rows.
struct GramTiles {
  template <class T>
  struct Sums {
    T at[8][8];
    unsigned left;
    unsigned right;
  };

  constexpr GramTiles(std::size_t length, std::size_t most_lanes)
      : size(static_cast<unsigned>(length)),
        side((size + 7) / 8),
        slices((all() - 1) / static_cast<unsigned>(most_lanes) + 1),
        tiles((all() - 1) / slices + 1),
        groups(static_cast<unsigned>(most_lanes) / tiles) {}

  /// The tiles on and under the diagonal.
  [[nodiscard]] constexpr unsigned all() const { return side * (side + 1) / 2; }
  [[nodiscard]] constexpr unsigned lanes() const { return (groups * tiles + 31) / 32 * 32; }
  /// Between rows. An odd number of quads keeps them out of each other's banks.
  [[nodiscard]] constexpr unsigned stride() const { return 8 * side + 4; }
  /// The numbers that `collect` works in.
  [[nodiscard]] constexpr unsigned scratch() const { return 16 * (lanes() + 1); }

  template <class T>
  TENFILL_PORTABLE void start(Sums<T>& sums, unsigned slice, unsigned lane) const {
    sums = {};
    place(std::min(slice * tiles + lane % tiles, all() - 1), sums.left, sums.right);
  }

  template <class T>
  TENFILL_PORTABLE void add(Sums<T>& sums, unsigned lane, const T* rows, unsigned count) const {
    for (unsigned k = lane < groups * tiles ? lane / tiles : count; k < count; k += groups) {
      // A tile's two quads lie half a row apart, so that neighbouring lanes read neighbours.
      const Quad<T>* z = quads(rows + k * stride());
      const Quad<T> left[2] = {z[sums.left], z[sums.left + side]};
      const Quad<T> right[2] = {z[sums.right], z[sums.right + side]};
      TENFILL_UNROLL
      for (unsigned e = 0; e < 64; ++e)
        sums.at[e / 8][e % 8] += left[e / 32].at[e / 8 % 4] * right[e % 8 / 4].at[e % 4];
    }
  }

  /// Calls use(i, j, sum) once for each j ≤ i of this slice.
  template <class Block, class Own, class T, class Use>
  TENFILL_PORTABLE void collect(Block& block, Own& sums, unsigned slice, T* room,
                                const Use& use) const {
    const unsigned pitch = lanes() + 1;
    TENFILL_UNROLL
    for (unsigned round = 0; round < 4; ++round) {
      block.each([&](unsigned lane) {
        TENFILL_UNROLL
        for (unsigned e = 0; e < 16; ++e)
          room[e * pitch + lane] = sums[lane].at[2 * round + e / 8][e % 8];
      });
      block.each([&](unsigned lane) {
        for (unsigned k = lane; k < 16 * tiles && slice * tiles + k / 16 < all(); k += lanes()) {
          unsigned left = 0;
          unsigned right = 0;
          place(slice * tiles + k / 16, left, right);
          const unsigned i = column(left, 2 * round + k % 16 / 8);
          const unsigned j = column(right, k % 8);
          if (i >= size || j >= size || (left == right && j > i)) continue;
          T sum = 0;
          for (unsigned group = 0; group < groups; ++group)
            sum += room[k % 16 * pitch + group * tiles + k / 16];
          use(i > j ? i : j, i > j ? j : i, sum);
        }
      });
    }
  }

  unsigned size;
  unsigned side;
  /// Too many tiles for one block are cut into slices, with `tiles` in each.
  unsigned slices;
  unsigned tiles;
  unsigned groups;

 private:
  TENFILL_PORTABLE static void place(unsigned tile, unsigned& left, unsigned& right) {
    left = static_cast<unsigned>((sqrtf(static_cast<float>(8 * tile + 2)) - 1) / 2);
    right = tile - left * (left + 1) / 2;
  }
  [[nodiscard]] constexpr unsigned column(unsigned tile, unsigned k) const {
    return 4 * (tile + k / 4 * side) + k % 4;
  }
};

/// For each slice of each of `parts` runs of a grid's fibres, their Gram matrix's lower triangle,
/// summed in the type Sum.
template <class T, class Sum>
struct SumFibres {
  static constexpr unsigned kMostLanes = 288;
  static constexpr unsigned kLeastBlocks = 8 / sizeof(Sum);

  const T* grid;
  double* sums;
  GramTiles gram;
  Divisor inner;
  unsigned fibres;
  unsigned parts;

  /// How many fibres are in the shared memory at once, as a power of two.
  [[nodiscard]] constexpr unsigned stage_bits() const {
    unsigned bits = 3;
    while ((sizeof(Sum) * gram.stride() << bits) <= 20'000) ++bits;
    return bits;
  }
  [[nodiscard]] constexpr unsigned lanes() const { return gram.lanes(); }
  [[nodiscard]] constexpr std::size_t shared_bytes() const {
    return sizeof(Sum) * std::max(gram.stride() << stage_bits(), gram.scratch());
  }

  template <class Block>
  TENFILL_PORTABLE void operator()(Block& block, std::size_t k) const {
    const auto slice = static_cast<unsigned>(k % gram.slices);
    const std::size_t part = k / gram.slices;
    const unsigned bits = stage_bits();
    auto* rows = static_cast<Sum*>(block.shared());
    typename Block::template Own<GramTiles::Sums<Sum>> own;
    block.each([&](unsigned lane) { gram.start(own[lane], slice, lane); });
    for (auto first = static_cast<unsigned>(part << bits); first < fibres; first += parts << bits) {
      const unsigned count = std::min(fibres - first, 1U << bits);
      block.each([&](unsigned lane) { load(lane, first, count, bits, rows); });
      block.each([&](unsigned lane) { gram.add(own[lane], lane, rows, count); });
    }
    gram.collect(block, own, slice, rows, [&](unsigned i, unsigned j, Sum sum) {
      sums[(part * gram.size + i) * gram.size + j] = sum;
    });
  }

  TENFILL_PORTABLE void load(unsigned lane, unsigned first, unsigned count, unsigned bits,
                             Sum* rows) const {
    constexpr unsigned kInFlight = 2;
    const unsigned width = 2 * gram.side;
    for (unsigned item = lane; item < width << bits; item += kInFlight * lanes()) {
      Quad<Sum> loaded[kInFlight] = {};
      unsigned places[kInFlight];
      TENFILL_UNROLL
      for (unsigned turn = 0; turn < kInFlight; ++turn) {
        // Neighbouring lanes read neighbouring cells.
        const unsigned at = item + turn * lanes();
        const unsigned f = inner.value() == 1 ? at / width : at & ((1U << bits) - 1);
        const unsigned quad = inner.value() == 1 ? at - f * width : at >> bits;
        const bool wanted = f < count && quad < width;
        places[turn] = wanted ? f * gram.stride() / 4 + quad : ~0U;
        const unsigned cell =
            first + f + (inner.into(first + f) * (gram.size - 1) + 4 * quad) * inner.value();
        TENFILL_UNROLL
        for (unsigned e = 0; e < 4; ++e) {
          if (wanted && 4 * quad + e < gram.size)
            loaded[turn].at[e] = grid[cell + e * inner.value()];
        }
      }
      TENFILL_UNROLL
      for (unsigned turn = 0; turn < kInFlight; ++turn) {
        if (places[turn] != ~0U) quads(rows)[places[turn]] = loaded[turn];
      }
    }
  }
};

/// For each entry of a symmetric matrix, the sum of the parts' lower triangles.
struct SumTriangles {
  double* to;
  const double* parts;
  std::size_t count;
  std::size_t size;
  TENFILL_PORTABLE void operator()(std::size_t k) const {
    const std::size_t at = k / size > k % size ? k : k % size * size + k / size;
    constexpr unsigned kInFlight = 16;
    double sum = 0;
    for (std::size_t first = 0; first < count; first += kInFlight) {
      double loaded[kInFlight];
      TENFILL_UNROLL
      for (unsigned e = 0; e < kInFlight; ++e)
        loaded[e] = first + e < count ? parts[(first + e) * size * size + at] : 0;
      TENFILL_UNROLL
      for (const double part : loaded) sum += part;
    }
    to[k] = sum;
  }
};

}  // namespace tenfill::portable
