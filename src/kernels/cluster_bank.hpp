#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/memory.hpp"
#include "kernels/matrix.hpp"

/// Sixteen Gaussians at once. All have the same gaps in a row, so each takes one lane of a vector
/// through the same steps. Every array here has kLanes numbers for each of its entries.
namespace tenfill::bank {

inline constexpr std::size_t kLanes = 16;

/// The squared distance of x is offset − 2·pull·x + xᵀ·precision·x, and the log of a Gaussian's
/// density is its height less half of that.
struct Gaussians {
  explicit Gaussians(std::size_t columns)
      : precision(columns * columns * kLanes, 0),
        pull(columns * kLanes, 0),
        offset(kLanes, 0),
        height(kLanes, 0) {}

  Buffer<float> precision;
  Buffer<float> pull;
  Buffer<float> offset;
  Buffer<float> height;
};

/// Some rows with gaps.
struct GappedRows {
  /// With 0 in the gaps.
  MatrixView<const float> cells;
  /// The columns of each row's gaps, rising, from starts[row] to starts[row + 1].
  std::vector<std::uint32_t> gaps{};
  std::vector<std::size_t> starts{0};
  /// Where each row's posterior lies: the means of its gaps, and then the lower triangle of their
  /// covariance. The last is the size of all.
  std::vector<std::size_t> slots{0};

  /// Ends a row whose gaps have been added.
  void end_row() {
    const std::size_t count = gaps.size() - starts.back();
    starts.push_back(gaps.size());
    slots.push_back(slots.back() + count * (count + 3) / 2 * kLanes);
  }
  [[nodiscard]] std::span<const std::uint32_t> gaps_of(std::size_t row) const {
    return std::span(gaps).subspan(starts[row], starts[row + 1] - starts[row]);
  }
};

/// Weighted sums of the completed rows, and of their products. The latter are second + secondᵀ.
struct Sums {
  explicit Sums(std::size_t columns)
      : second(columns * columns * kLanes, 0), first(columns * kLanes, 0), count(kLanes, 0) {}

  Buffer<float> second;
  Buffer<float> first;
  Buffer<float> count;
};

/// Writes the rows' posteriors, which must be aligned, and adds the log of the density of their
/// known cells to `logs`.
void read(const Gaussians& gaussians, const GappedRows& rows, float* posteriors,
          MatrixView<float> logs);

void add(const GappedRows& rows, const float* posteriors, MatrixView<const float> shares,
         Sums& sums);

/// Makes each of the first `runs` runs of logs in every row shares that sum to 1, and the rest 0.
/// Returns the sum of the logs of what they summed to.
double to_shares(MatrixView<float> logs, std::size_t run, std::size_t runs);

}  // namespace tenfill::bank
