#pragma once

#include "kernels/field/vectors.hpp"
#include "ops/conjugate_gradients.hpp"

namespace tenfill {

/// The offsets of the marks that are above 0.
[[nodiscard]] Buffer<Index> marked_cells(const Field& marks);

/// A grid and the list of its gaps. A solver's vectors hold one number for each gap, so that their
/// memory and their passes follow the gaps and not the grid.
class GapGrid {
 public:
  /// `gaps` are rising offsets.
  GapGrid(const Backend* device, Field values, Buffer<Index> gaps)
      : values_(device, std::move(values)), gaps_(device, std::move(gaps)) {}

  [[nodiscard]] const Backend* device() const { return values_.device(); }
  [[nodiscard]] const Floats& values() const { return values_; }
  [[nodiscard]] const Array<Index>& gaps() const { return gaps_; }

  [[nodiscard]] double observed_share() const {
    return 1 - static_cast<double>(gaps_.size()) / static_cast<double>(values_.size());
  }

  /// The gaps' numbers in a whole grid.
  [[nodiscard]] Floats gather(const Floats& grid) const { return ops::gathered(grid, gaps_); }
  [[nodiscard]] Floats gather(Field grid) const { return gather({device(), std::move(grid)}); }
  /// The grid, with these in its gaps from now on.
  const Floats& with(const Floats& fill);
  /// Changes the whole grid, its observed cells too.
  void edit(const std::function<void(Field&)>& change) { values_.edit(change); }

  /// Maps the grid that has `in` in its gaps and 0 elsewhere, and keeps the result's gaps.
  void map_gaps(const LinearMap& map, const Floats& in, Floats& out);
  /// The same with the observed values in place of the zeros.
  void map_whole(const LinearMap& map, const Floats& in, Floats& out);

  /// Has the maps take one grid for their input and output, and gives that. It is the caller's
  /// to use between them.
  [[nodiscard]] Floats& map_in_place();

  /// Frees what the two maps work in.
  void release();

 private:
  void map_from(const LinearMap& map, const Floats& grid, Floats& out);

  Floats values_;
  Array<Index> gaps_;
  Floats sparse_;
  Floats image_;
  bool in_place_ = false;
};

}  // namespace tenfill
