#pragma once

#include "ops/portable/basics.hpp"

namespace tenfill::portable {

/// Cellwise::take_away for every term and Cellwise::admm_update, in one pass that also finishes
/// the thinnest products. Each of `blocks` blocks leaves their three sums.
template <class T, unsigned kMostTerms>
struct AdmmUpdate {
  static constexpr unsigned kMostLanes = 256;
  static constexpr unsigned kLeastBlocks = 3;
  /// A lane takes so many cells at once, so that it waits for their loads together.
  static constexpr unsigned kCells = 64 / (kMostTerms * sizeof(T));

  struct Term {
    T* z;
    /// The shrunk grid is this one times the transpose of `basis`, which has `rank` rows, along the
    /// term's axis. With no basis it is this grid itself.
    const T* projected;
    const T* basis;
    unsigned rank;
    Divisor inner;
    Divisor length;

    TENFILL_PORTABLE void shrink(const unsigned (&at)[kCells], T (&shrunk)[kCells]) const {
      unsigned from[kCells];
      unsigned weight[kCells];
      TENFILL_UNROLL
      for (unsigned e = 0; e < kCells; ++e) {
        const unsigned row = inner.into(at[e]);
        const unsigned slab = length.into(row);
        from[e] = at[e] + (slab * rank - row) * inner.value();
        weight[e] = row - slab * length.value();
        shrunk[e] = basis == nullptr && rank > 0 ? projected[at[e]] : 0;
      }
      for (unsigned r = 0; basis != nullptr && r < rank; ++r) {
        TENFILL_UNROLL
        for (unsigned e = 0; e < kCells; ++e)
          shrunk[e] +=
              basis[weight[e] + r * length.value()] * projected[from[e] + r * inner.value()];
      }
    }
  };

  Term terms[kMostTerms];
  unsigned count;
  T* x;
  const std::uint8_t* known;
  unsigned cells;
  T fade;
  unsigned blocks;
  double* sums;

  [[nodiscard]] static constexpr unsigned lanes() { return kMostLanes; }
  [[nodiscard]] static constexpr std::size_t shared_bytes() { return 3 * sizeof(T) * kMostLanes; }

  template <class Block>
  TENFILL_PORTABLE void operator()(Block& block, std::size_t k) const {
    auto* shares = static_cast<T*>(block.shared());
    block.each([&](unsigned lane) {
      T own[3] = {};
      for (auto cell = static_cast<unsigned>(k) * kCells * kMostLanes + lane; cell < cells;
           cell += blocks * kCells * kMostLanes)
        update(cell, own[0], own[1], own[2]);
      TENFILL_UNROLL
      for (unsigned s = 0; s < 3; ++s) shares[3 * lane + s] = own[s];
    });
    block.each([&](unsigned lane) {
      if (lane >= 3) return;
      double sum = 0;
      for (unsigned other = 0; other < kMostLanes; ++other) sum += shares[3 * other + lane];
      sums[3 * k + lane] = sum;
    });
  }

  TENFILL_PORTABLE void update(unsigned first, T& absorbed, T& moved, T& multipliers) const {
    unsigned at[kCells];
    T left[kMostTerms][kCells];
    T before[kCells];
    T share[kCells];
    T sum[kCells] = {};
    const auto exists = [&](unsigned e) { return first + e * kMostLanes < cells; };
    TENFILL_UNROLL
    for (unsigned e = 0; e < kCells; ++e) {
      at[e] = exists(e) ? first + e * kMostLanes : first;
      TENFILL_UNROLL
      for (unsigned n = 0; n < kMostTerms; ++n) left[n][e] = n < count ? terms[n].z[at[e]] : 0;
      before[e] = x[at[e]];
      share[e] = known[at[e]] != 0 ? 0 : 1 / static_cast<T>(count);
    }
    TENFILL_UNROLL
    for (unsigned n = 0; n < kMostTerms; ++n) {
      if (n >= count) continue;
      T shrunk[kCells];
      terms[n].shrink(at, shrunk);
      TENFILL_UNROLL
      for (unsigned e = 0; e < kCells; ++e) {
        absorbed += exists(e) ? (shrunk[e] - before[e]) * (shrunk[e] - before[e]) : 0;
        sum[e] += left[n][e] -= shrunk[e];
      }
    }
    TENFILL_UNROLL
    for (unsigned e = 0; e < kCells; ++e) {
      if (!exists(e)) continue;
      const T fall = share[e] * sum[e];
      x[at[e]] = before[e] - fall;
      moved += fall * fall;
      TENFILL_UNROLL
      for (unsigned n = 0; n < kMostTerms; ++n) {
        if (n >= count) continue;
        const T multiplier = left[n][e] - fall;
        terms[n].z[at[e]] = multiplier * fade + (before[e] - fall);
        multipliers += multiplier * multiplier;
      }
    }
  }
};

}  // namespace tenfill::portable
