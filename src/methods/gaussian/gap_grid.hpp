#pragma once

#include "kernels/field/conjugate_gradients.hpp"
#include "tenfill/cells.hpp"

namespace tenfill {

/// A grid and the list of its gaps. A solver's vectors hold one number for each gap, so that their
/// memory and their passes follow the gaps and not the grid.
class GapGrid {
 public:
  /// `marks` are above 0 at the gaps.
  GapGrid(Field values, const Field& marks);

  [[nodiscard]] const Field& values() const { return values_; }
  /// By rising offset.
  [[nodiscard]] std::span<const Index> gaps() const { return gaps_; }

  [[nodiscard]] double observed_share() const {
    return 1 - static_cast<double>(gaps_.size()) / static_cast<double>(values_.size());
  }

  /// The gaps' numbers in a whole grid.
  [[nodiscard]] Field gather(const Field& grid) const;
  /// The grid, with these in its gaps from now on.
  const Field& with(const Field& fill);

  /// Maps the grid that has `in` in its gaps and 0 elsewhere, and keeps the result's gaps.
  void map_gaps(const FieldMap& map, const Field& in, Field& out);
  /// The same with the observed values in place of the zeros.
  void map_whole(const FieldMap& map, const Field& in, Field& out);

  /// Frees what the two maps work in.
  void release();

 private:
  void scatter(const Field& fill, Field& grid) const;
  void map_from(const FieldMap& map, const Field& grid, Field& out);

  Field values_;
  Buffer<Index> gaps_;
  Field sparse_;
  Field image_;
};

}  // namespace tenfill
