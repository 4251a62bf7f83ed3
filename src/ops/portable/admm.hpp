#pragma once

#include "ops/portable/basics.hpp"

namespace tenfill::portable {

/// Cellwise::take_away for every term and Cellwise::admm_update, in one pass that also finishes
/// the thinnest products. Each of `blocks` blocks leaves their three sums.
template <class T, unsigned kMostTerms>
struct AdmmUpdate {
  static constexpr unsigned kMostLanes = 256;
  static constexpr unsigned kLeastBlocks = kMostTerms * sizeof(T) <= 16 ? 5 : 3;

  struct Term {
    T* z;
    /// The shrunk grid is this one times the transpose of `basis`, which has `rank` rows, along the
    /// term's axis. With no basis it is this grid itself.
    const T* projected;
    const T* basis;
    unsigned rank;
    Divisor inner;
    Divisor length;

    [[nodiscard]] TENFILL_PORTABLE T shrunk(unsigned cell) const {
      if (basis == nullptr) return rank > 0 ? projected[cell] : 0;
      const unsigned row = inner.into(cell);
      const unsigned slab = length.into(row);
      const T* from = projected + (cell + (slab * rank - row) * inner.value());
      const T* weight = basis + (row - slab * length.value());
      T sum = 0;
      for (unsigned r = 0; r < rank; ++r)
        sum += weight[r * length.value()] * from[r * inner.value()];
      return sum;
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
      for (auto cell = static_cast<unsigned>(k) * kMostLanes + lane; cell < cells;
           cell += blocks * kMostLanes)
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

  TENFILL_PORTABLE void update(unsigned cell, T& absorbed, T& moved, T& multipliers) const {
    T left[kMostTerms];
    TENFILL_UNROLL
    for (unsigned n = 0; n < kMostTerms; ++n) left[n] = n < count ? terms[n].z[cell] : 0;
    const T before = x[cell];
    const bool observed = known[cell] != 0;
    T sum = 0;
    TENFILL_UNROLL
    for (unsigned n = 0; n < kMostTerms; ++n) {
      if (n >= count) continue;
      const T shrunk = terms[n].shrunk(cell);
      absorbed += (shrunk - before) * (shrunk - before);
      sum += left[n] -= shrunk;
    }
    const T fall = observed ? 0 : sum * (1 / static_cast<T>(count));
    x[cell] = before - fall;
    moved += fall * fall;
    TENFILL_UNROLL
    for (unsigned n = 0; n < kMostTerms; ++n) {
      if (n >= count) continue;
      const T multiplier = left[n] - fall;
      terms[n].z[cell] = multiplier * fade + (before - fall);
      multipliers += multiplier * multiplier;
    }
  }
};

}  // namespace tenfill::portable
