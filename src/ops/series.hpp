#pragma once

// Operations on rows of time steps.

#include <vector>

#include "kernels/field/five_bands.hpp"
#include "kernels/field/shifted_product.hpp"
#include "ops/array.hpp"

namespace tenfill::ops {

/// Shifted products that are applied in order, so that one may add to the rows of an earlier one.
class ShiftedProducts {
 public:
  /// The steps from `first` up to `end`, which are multiples of ShiftedProduct::kSteps.
  struct Stretch {
    std::size_t first;
    std::size_t end;
  };

  explicit ShiftedProducts(const Backend* device = nullptr) : device_(device) {}

  void add(ShiftedProduct product);

  /// On these stretches, which rise; a device also does the steps between them. Null `scales`
  /// are 1.
  void apply(const Floats& in, Floats& out, const std::vector<Stretch>& stretches,
             const Floats* scales = nullptr) const;

  [[nodiscard]] bool empty() const { return products_.empty(); }

 private:
  struct Placed {
    ShiftedProduct product;
    /// The product's parts, where there is a device.
    Array<std::size_t> inputs{};
    Array<std::size_t> outputs{};
    Floats weights{};
  };

  const Backend* device_;
  std::vector<Placed> products_;
  bool adds_ = false;
};

/// Solves with a matrix of five bands that falls into many pieces which no band joins.
class BandSolver {
 public:
  BandSolver() = default;
  /// `factors` are what factor_bands leaves.
  BandSolver(const Backend* device, Buffer<BandRow<float>> factors);

  void solve(const Floats& in, Floats& out) const;

 private:
  Array<std::size_t> cuts_;
  Array<BandRow<float>> factors_;
};

}  // namespace tenfill::ops
