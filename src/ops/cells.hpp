#pragma once

// Operations on arrays, number by number. An output may be one of the inputs.

#include "ops/array.hpp"
#include "tenfill/cells.hpp"

namespace tenfill::ops {

void fill(Floats& to, float value);
[[nodiscard]] Floats constant(const Backend* device, std::size_t size, float value);

/// to = keep · to + scale · more.
void combine(Floats& to, double keep, double scale, const Floats& more);
/// to = a ∘ b.
void multiply(Floats& to, const Floats& a, const Floats& b);
/// to += a ∘ b.
void add_product(Floats& to, const Floats& a, const Floats& b);
/// to = 1 / (from + shift).
void reciprocal(Floats& to, const Floats& from, double shift);
/// to += scale · a / (b + shift).
void add_quotient(Floats& to, const Floats& a, const Floats& b, double shift, double scale);
/// to /= by + shift, or by² + shift.
void divide(Floats& to, const Floats& by, double shift, bool squared);
void square_root(Floats& to, const Floats& from);

[[nodiscard]] double dot(const Floats& a, const Floats& b);

/// to[k] = from[at[k]].
void gather(Floats& to, const Floats& from, const Array<Index>& at);
[[nodiscard]] Floats gathered(const Floats& from, const Array<Index>& at);
/// to[at[k]] = from[k], where no two places are the same.
void scatter(Floats& to, const Floats& from, const Array<Index>& at);

/// Random signs are quicker than normal numbers, and serve wherever many are summed.
enum class Noise { signs, gaussian };

/// Adds independent noise of mean 0, which the key names on every device alike.
void add_noise(Floats& to, const Floats& variances, Noise noise, std::uint64_t key);

}  // namespace tenfill::ops
