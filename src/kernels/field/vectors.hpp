#pragma once

#include <span>
#include <vector>

#include "core/memory.hpp"
#include "core/wide.hpp"
#include "kernels/scratch.hpp"

namespace tenfill {

/// A grid of float32 numbers of about unit size.
using Field = Buffer<float>;

/// Runs body(k) for k = 0 … count − 1, vectorised, and threaded where that pays.
template <class Body>
void for_each_cell(std::size_t count, Body body) {
  constexpr std::size_t kWorthAThread = std::size_t{1} << 14;
  // The cuts fall between whole vectors, so that the threads change no rounding.
  constexpr std::size_t kRun = 64;
  const std::size_t worth = count / kWorthAThread;
  share_range(divide_up(count, kRun), worth > 1 ? std::min(worth, free_threads()) : 1,
              [&](std::size_t, std::size_t first, std::size_t runs) {
                widely([&] {
                  // A copy, whose captures no store can change.
                  Body own = body;
                  const std::size_t end = std::min(count, (first + runs) * kRun);
#pragma omp simd
                  for (std::size_t k = first * kRun; k < end; ++k) own(k);
                });
              });
}

[[nodiscard]] double dot(std::span<const float> a, std::span<const float> b);

/// values ∘= factors.
void scale_cells(std::span<float> values, std::span<const float> factors);

/// values += scale · more.
void add_scaled(std::span<float> values, double scale, std::span<const float> more);

/// The grid whose cell (i₁, …, i_N) is Πₙ factors[n][iₙ].
[[nodiscard]] Field outer_product(const std::vector<std::vector<double>>& factors);

}  // namespace tenfill
