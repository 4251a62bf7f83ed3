#pragma once

// The formulas on cells, grids and series.

#include "kernels/field/five_bands.hpp"
#include "ops/portable/basics.hpp"

namespace tenfill::portable {

struct Fill {
  float* to;
  float value;
  TENFILL_PORTABLE void operator()(std::size_t k) const { to[k] = value; }
};

struct Combine {
  float* to;
  float keep;
  float scale;
  const float* more;
  TENFILL_PORTABLE void operator()(std::size_t k) const { to[k] = keep * to[k] + scale * more[k]; }
};

struct Multiply {
  float* to;
  const float* a;
  const float* b;
  TENFILL_PORTABLE void operator()(std::size_t k) const { to[k] = a[k] * b[k]; }
};

struct AddProduct {
  float* to;
  const float* a;
  const float* b;
  TENFILL_PORTABLE void operator()(std::size_t k) const { to[k] += a[k] * b[k]; }
};

struct Reciprocal {
  float* to;
  const float* from;
  float shift;
  TENFILL_PORTABLE void operator()(std::size_t k) const { to[k] = 1 / (from[k] + shift); }
};

struct AddQuotient {
  float* to;
  const float* a;
  const float* b;
  float shift;
  float scale;
  TENFILL_PORTABLE void operator()(std::size_t k) const { to[k] += scale * a[k] / (b[k] + shift); }
};

struct Divide {
  float* to;
  const float* by;
  float shift;
  bool squared;
  TENFILL_PORTABLE void operator()(std::size_t k) const {
    to[k] /= by[k] * (squared ? by[k] : 1) + shift;
  }
};

struct SquareRoot {
  float* to;
  const float* from;
  TENFILL_PORTABLE void operator()(std::size_t k) const { to[k] = sqrtf(from[k]); }
};

struct Gather {
  float* to;
  const float* from;
  const std::uint32_t* at;
  TENFILL_PORTABLE void operator()(std::size_t k) const { to[k] = from[at[k]]; }
};

struct Scatter {
  float* to;
  const float* from;
  const std::uint32_t* at;
  TENFILL_PORTABLE void operator()(std::size_t k) const { to[at[k]] = from[k]; }
};

/// Random bits that a key and a counter name: two keyed rounds of MurmurHash3's finaliser. Unlike
/// Philox it needs no wide product, so it runs in vectors.
TENFILL_PORTABLE inline std::uint32_t random_bits(std::uint64_t key, std::uint32_t counter) {
  const auto mixed = [](std::uint32_t bits) {
    bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
    bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
    return bits ^ (bits >> 16);
  };
  return mixed(mixed(counter + static_cast<std::uint32_t>(key)) ^
               static_cast<std::uint32_t>(key >> 32));
}

/// Adds noise of these variances: ±1 times the deviation, or with `kGaussian` a normal number.
template <bool kGaussian>
struct AddNoise {
  float* to;
  const float* variances;
  std::uint64_t key;
  TENFILL_PORTABLE void operator()(std::size_t k) const {
    const auto uniform = [k](std::uint64_t stream) {
      const auto bits = static_cast<int>(random_bits(stream, static_cast<std::uint32_t>(k)) >> 9);
      return (static_cast<float>(bits) + 0.5F) * 0x1p-23F;
    };
    const float deviation = sqrtf(variances[k]);
    if constexpr (kGaussian) {
      to[k] += deviation * sqrtf(-2 * logf(uniform(key))) * cosf(6.2831853F * uniform(~key));
    } else {
      to[k] += uniform(key) < 0.5F ? -deviation : deviation;
    }
  }
};

// The rest find their place in a grid by division, which suits a GPU. The host has tuned twins.

struct ScaleRowsAndColumns {
  float* to;
  const float* rows;
  const float* columns;
  std::size_t width;
  TENFILL_PORTABLE void operator()(std::size_t k) const {
    to[k] *= rows[k / width] * columns[k % width];
  }
};

/// A cell's differences from its neighbours along an axis, whose cells lie `inner` apart.
struct AddDifferences {
  float* to;
  const float* from;
  float weight;
  std::size_t length;
  std::size_t inner;
  TENFILL_PORTABLE void operator()(std::size_t k) const {
    const std::size_t i = k / inner % length;
    const float before = i > 0 ? from[k] - from[k - inner] : 0;
    const float after = i + 1 < length ? from[k] - from[k + inner] : 0;
    to[k] += weight * (before + after);
  }
};

/// For each fine cell. `length` is that of the fine axis.
struct Refine {
  float* fine;
  const float* coarse;
  std::size_t length;
  std::size_t inner;
  TENFILL_PORTABLE void operator()(std::size_t k) const {
    const std::size_t half = (length + 1) / 2;
    const std::size_t i = k / inner % length;
    const std::size_t j = i / 2;
    const std::size_t beside = i % 2 == 1 ? (j + 1 < half ? j + 1 : j) : (j > 0 ? j - 1 : j);
    const float* fibre = coarse + k / inner / length * half * inner + k % inner;
    fine[k] = 0.75F * fibre[j * inner] + 0.25F * fibre[beside * inner];
  }
};

/// The transpose of Refine, for each coarse cell.
struct Coarsen {
  float* coarse;
  const float* fine;
  std::size_t length;
  std::size_t inner;
  TENFILL_PORTABLE void operator()(std::size_t k) const {
    const std::size_t half = (length + 1) / 2;
    const std::size_t i = 2 * (k / inner % half);
    const float* fibre = fine + k / inner / half * length * inner + k % inner;
    float sum = 0.75F * fibre[i * inner] + 0.25F * fibre[(i > 0 ? i - 1 : i) * inner];
    if (i + 1 < length) {
      sum +=
          0.75F * fibre[(i + 1) * inner] + 0.25F * fibre[(i + 2 < length ? i + 2 : i + 1) * inner];
    }
    coarse[k] = sum;
  }
};

/// ShiftedProduct::apply, for each output and each of `steps` steps from `first`.
struct ShiftedSum {
  float* out;
  const float* in;
  const float* scales;
  const std::size_t* inputs;
  const std::size_t* outputs;
  const float* weights;
  std::size_t input_count;
  std::size_t output_count;
  std::size_t first;
  std::size_t steps;
  bool adds;
  TENFILL_PORTABLE void operator()(std::size_t k) const {
    const std::size_t i = k / steps;
    const std::size_t t = first + k % steps;
    float sum = 0;
    for (std::size_t j = 0; j < input_count; ++j)
      sum += weights[j * output_count + i] * in[inputs[j] + t];
    if (scales != nullptr) sum *= scales[outputs[i] + t];
    out[outputs[i] + t] = adds ? out[outputs[i] + t] + sum : sum;
  }
};

/// For each piece of a factored matrix of five bands, which no band joins to another.
struct SolveBands {
  float* out;
  const float* in;
  const BandRow<float>* rows;
  const std::size_t* cuts;
  [[nodiscard]] constexpr BandSolve<float> piece(std::size_t k) const {
    return {{rows + cuts[k], cuts[k + 1] - cuts[k]}, in + cuts[k], out + cuts[k]};
  }
  TENFILL_PORTABLE void operator()(std::size_t k) const {
    BandSolve<float> solve = piece(k);
    for (std::size_t row = 0; row < solve.rows.size(); ++row) solve.down(row);
    solve.near = solve.far = 0;
    for (std::size_t row = solve.rows.size(); row-- > 0;) solve.up(row);
  }
};

}  // namespace tenfill::portable
