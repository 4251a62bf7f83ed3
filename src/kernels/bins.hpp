#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/memory.hpp"

namespace tenfill {

/// Cuts the values of one feature into at most 256 bins, half by rank and half by size.
class Bins {
 public:
  static constexpr std::size_t kEdges = 255;

  /// From a sample of the column.
  explicit Bins(std::span<const float> column);
  /// From kEdges numbers that `edges` gave.
  explicit Bins(const float* edges);

  /// The number of edges below the value, so NaN is in bin 0.
  [[nodiscard]] std::uint8_t operator()(float value) const {
    std::size_t bin = 0;
    for (std::size_t step = 128; step > 0; step /= 2) {
      bin += step * static_cast<std::size_t>(value > edges_[bin + step - 1]);
    }
    return static_cast<std::uint8_t>(bin);
  }

  [[nodiscard]] std::span<const float> edges() const { return edges_; }

 private:
  std::array<float, kEdges> edges_{};
};

[[nodiscard]] std::vector<float> edges_of(std::span<const Bins> bins);
[[nodiscard]] std::vector<Bins> bins_from(std::span<const float> edges);

/// A byte for each feature of each row. Rows are padded with zeros to whole vectors.
struct BinnedRows {
  BinnedRows(std::size_t row_count, std::size_t feature_count)
      : rows(row_count),
        features(feature_count),
        stride((feature_count + 15) / 16 * 16),
        bytes(rows * stride, 0) {}

  [[nodiscard]] std::uint8_t* row(std::size_t at) { return bytes.data() + at * stride; }
  [[nodiscard]] const std::uint8_t* row(std::size_t at) const { return bytes.data() + at * stride; }

  std::size_t rows;
  std::size_t features;
  std::size_t stride;
  Buffer<std::uint8_t> bytes;
};

}  // namespace tenfill
