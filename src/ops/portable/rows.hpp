#pragma once

#define R123_USE_SSE 0
#include <Random123/philox.h>

#include "kernels/sparse/noise_key.hpp"
#include "kernels/sparse/row_limits.hpp"
#include "ops/portable/gram.hpp"
#include "ops/portable/row_segment.hpp"

namespace tenfill::portable {

/// As sparse::TableLookup.
struct RowTable {
  const float* values;
  std::size_t row_step;
  std::size_t slots[2];
  std::size_t steps[2];
};

/// sparse::solve_rows, for each segment. A cell's error stands after the row's own columns of z, so
/// that one Gram matrix also holds the descent and the squared errors.
struct SolveRows {
  static constexpr unsigned kMostLanes = 160;
  static constexpr unsigned kLeastBlocks = 3;
  static constexpr unsigned kMostOthers = 7;

  const RowSegment* segments;
  const std::uint32_t* words;
  unsigned order;
  /// Rows of `width` numbers, a multiple of 4.
  const float* others[kMostOthers]{};
  unsigned width;
  unsigned columns;
  bool weighted;
  const RowTable* tables;
  std::size_t table_count;
  /// Of the own columns and the error.
  GramTiles gram;
  /// For each record: the row, its precisions, its means and its weight.
  const float* given;
  /// For each record: the row, and its two RowErrors.
  float* moved;
  float* slots = nullptr;
  bool draws;
  sparse::NoiseKey noise;
  float overshoot;

  [[nodiscard]] constexpr unsigned size() const { return gram.size - 1; }
  [[nodiscard]] constexpr unsigned pitch() const { return gram.size | 1; }
  /// The matrix, and then the squared errors without weights.
  [[nodiscard]] constexpr unsigned slot_size() const { return gram.size * pitch() + 1; }
  [[nodiscard]] constexpr unsigned lanes() const { return gram.lanes(); }
  [[nodiscard]] constexpr std::size_t shared_bytes() const {
    return sizeof(float) *
           (width + std::max(lanes() * gram.stride(), gram.scratch() + slot_size()));
  }

  template <class Block>
  TENFILL_PORTABLE void operator()(Block& block, std::size_t k) const {
    const RowSegment segment = segments[k];
    auto* own = static_cast<float*>(block.shared());
    float* room = own + width;
    float* matrix = room + gram.scratch();
    const float* record = given + std::size_t{segment.record} * (3 * size() + 1);
    block.each([&](unsigned lane) {
      for (unsigned r = lane; r < width; r += lanes())
        own[r] = r < size() ? record[r] : r < columns ? 1 : 0;
    });
    if (segment.slots == 0) sum_cells(block, segment, own, room, matrix);
    if (segment.slot != RowSegment::kWhole) {
      float* slot = slots + std::size_t{segment.slot} * slot_size();
      block.each([&](unsigned lane) {
        for (unsigned e = lane; e < slot_size(); e += lanes()) {
          if (e % pitch() > e / pitch()) continue;
          float sum = segment.slots == 0 ? matrix[e] : 0;
          for (std::size_t s = 0; s < segment.slots; ++s) sum += slot[s * slot_size() + e];
          (segment.slots == 0 ? slot : matrix)[e] = sum;
        }
      });
      if (segment.slots == 0) return;
    }
    solve(block, segment, record, room, matrix);
  }

  template <class Block>
  TENFILL_PORTABLE void sum_cells(Block& block, const RowSegment& segment, const float* own,
                                  float* room, float* matrix) const {
    typename Block::template Own<GramTiles::Sums<float>> sums;
    typename Block::template Own<float> plain;
    block.each([&](unsigned lane) {
      gram.start(sums[lane], 0, lane);
      plain[lane] = 0;
    });
    for (unsigned first = 0; first < segment.count; first += lanes()) {
      const unsigned count = std::min(segment.count - first, lanes());
      block.each([&](unsigned lane) {
        if (lane >= count) return;
        plain[lane] += load_cell(words + (segment.first + first + lane) * order, segment.row, own,
                                 room + lane * gram.stride());
      });
      block.each([&](unsigned lane) { gram.add(sums[lane], lane, room, count); });
    }
    gram.collect(block, sums, 0, room,
                 [&](unsigned i, unsigned j, float sum) { matrix[i * pitch() + j] = sum; });
    block.each([&](unsigned lane) { room[lane] = plain[lane]; });
    block.each([&](unsigned lane) {
      if (lane > 0) return;
      float sum = 0;
      for (unsigned other = 0; other < lanes() && other < segment.count; ++other)
        sum += room[other];
      matrix[slot_size() - 1] = sum;
    });
  }

  /// Sets z and the error, and gives the squared error without its weight.
  TENFILL_PORTABLE float load_cell(const std::uint32_t* cell, std::size_t row, const float* own,
                                   float* z) const {
    constexpr unsigned kInFlight = 3;
    float fitted = 0;
    float root = 1;
    float value = *reinterpret_cast<const float*>(cell + order - 1);
    for (unsigned first = 0; first < std::max(width / 4, 2 * gram.side); first += kInFlight) {
      Quad<float> product[kInFlight];
      TENFILL_UNROLL
      for (unsigned e = 0; e < 4 * kInFlight; ++e) product[e / 4].at[e % 4] = 1;
      for (unsigned m = 0; m + 1 < order; ++m) {
        const Quad<float>* other = quads(others[m] + std::size_t{cell[m]} * width);
        TENFILL_UNROLL
        for (unsigned turn = 0; turn < kInFlight; ++turn) {
          const Quad<float> factor = other[std::min(first + turn, width / 4 - 1)];
          TENFILL_UNROLL
          for (unsigned e = 0; e < 4; ++e) product[turn].at[e] *= factor.at[e];
        }
      }
      TENFILL_UNROLL
      for (unsigned turn = 0; turn < kInFlight; ++turn) {
        const unsigned quad = first + turn;
        if (quad < 2 * gram.side) quads(z)[quad] = product[turn];
        if (quad >= width / 4) continue;
        const Quad<float> entries = quads(own)[quad];
        TENFILL_UNROLL
        for (unsigned e = 0; e < 4; ++e) {
          fitted += product[turn].at[e] * entries.at[e];
          if (weighted && 4 * quad + e == columns) root = product[turn].at[e];
        }
      }
    }
    for (const RowTable* table = tables; table != tables + table_count; ++table) {
      value -= table->values[row * table->row_step + cell[table->slots[0]] * table->steps[0] +
                             cell[table->slots[1]] * table->steps[1]];
    }
    const float error = z[size()] = value * root - fitted;
    return error * error / (root * root);
  }

  /// The same number as draw_normals gives.
  [[nodiscard]] TENFILL_PORTABLE float normal(std::uint32_t row, std::uint32_t column) const {
    const philox4x32_ctr_t bits = philox4x32_R(
        10, {{row, column / 4 * 4, noise.sweep, noise.stream}},
        {{static_cast<std::uint32_t>(noise.seed), static_cast<std::uint32_t>(noise.seed >> 32)}});
    const auto uniform = [](std::uint32_t word) {
      return (static_cast<float>(word >> 1) + 0.5F) * 0x1p-31F;
    };
    const bool later = column % 4 >= 2;
    const float angle = 6.2831853F * uniform(later ? bits.v[3] : bits.v[1]);
    return sqrtf(fabsf(2 * logf(uniform(later ? bits.v[2] : bits.v[0])))) *
           (column % 2 == 0 ? cosf(angle) : sinf(angle));
  }

  template <class Block>
  TENFILL_PORTABLE void solve(Block& block, const RowSegment& segment, const float* record,
                              float* room, float* matrix) const {
    const unsigned n = size();
    // b lies under A, so that factoring A also solves L·v = b.
    float* v = matrix + n * pitch();
    float* slopes = room;
    float* added = slopes + n;
    float* inverses = added + n;
    float* changes = inverses + n;
    float* steps = changes + n;
    const float per_weight = 1 / record[3 * n];
    const auto for_columns = [&](const auto& step) {
      block.each([&](unsigned lane) {
        for (unsigned j = lane; j < n; j += lanes()) step(j);
      });
    };
    for_columns([&](unsigned j) {
      const float precision = record[n + j] * per_weight;
      const float diagonal = fabsf(matrix[j * pitch() + j]);
      slopes[j] = v[j];
      v[j] += precision * (record[2 * n + j] - record[j]);
      added[j] = diagonal * sparse::kDamping + (precision + sparse::kLeastDiagonal);
      matrix[j * pitch() + j] = diagonal + added[j];
    });
    for (unsigned j = 0; j < n; ++j) {
      block.each([&](unsigned lane) { factor_column(matrix, j, lane, inverses); });
    }
    const float deviation = sqrtf(per_weight * (1 - overshoot * overshoot));
    for_columns([&](unsigned j) {
      v[j] = (1 + overshoot) * v[j] + (draws ? deviation * normal(segment.row, j) : 0);
      changes[j] = v[j] * v[j];
    });
    for (unsigned i = n; i-- > 0;) {
      block.each([&](unsigned lane) {
        const float x = v[i] * inverses[i];
        for (unsigned j = lane; j < i; j += lanes()) v[j] -= x * matrix[i * pitch() + j];
      });
    }
    for_columns([&](unsigned j) {
      const float x = steps[j] = v[j] * inverses[j];
      changes[j] -= x * (x * added[j] + 2 * slopes[j]);
    });
    block.each([&](unsigned lane) {
      if (lane > n) return;
      float change = 0;
      for (unsigned j = 0; j < n; ++j) change += changes[j];
      const bool finite = fabsf(change) < HUGE_VALF;
      float* out = moved + std::size_t{segment.record} * (n + 2);
      for (unsigned j = lane; j < n; j += lanes()) out[j] = record[j] + (finite ? steps[j] : 0);
      if (lane > 0) return;
      out[n] = matrix[slot_size() - 1];
      out[n + 1] = finite ? fmaxf(v[n] + change, v[n] * sparse::kDamping) : v[n];
    });
  }

  /// Column j of Cholesky's L under the diagonal. Each lane finds the pivot for itself, which
  /// spares a wait.
  TENFILL_PORTABLE void factor_column(float* matrix, unsigned j, unsigned lane,
                                      float* inverses) const {
    const float* pivots = matrix + j * pitch();
    for (unsigned i = j + 1 + lane; i <= size(); i += lanes()) {
      float* entries = matrix + i * pitch();
      float pivot = pivots[j];
      float sum = entries[j];
      for (unsigned k = 0; k < j; ++k) {
        pivot -= pivots[k] * pivots[k];
        sum -= pivots[k] * entries[k];
      }
      const float inverse = 1 / sqrtf(pivot > pivots[j] * sparse::kLeastPivot ? pivot : pivots[j]);
      entries[j] = sum * inverse;
      if (i == j + 1) inverses[j] = inverse;
    }
  }
};

}  // namespace tenfill::portable
