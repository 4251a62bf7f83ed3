#pragma once

#include <functional>

#include "io/array/choose.hpp"

namespace tenfill::io {

/// The entries that a MATLAB sparse matrix lists. Positions count from 0.
struct SparseEntries {
  /// Vectors of the entries' rows, of where each column starts, and of the values.
  using Compressed = std::array<StoredArray, 3>;

  /// Throws InputError where the parts do not fit each other.
  [[nodiscard]] static SparseEntries of(const Compressed& parts);
  /// The entries must be sorted by column.
  [[nodiscard]] Compressed compressed(std::size_t width, Scalar positions) const;

  std::vector<double> rows{};
  std::vector<double> columns{};
  std::vector<double> values{};
};

/// It is read alone, and without being named only where the file has no full array.
[[nodiscard]] Offer sparse_offer(const std::string& name, Shape shape);

/// How one version of the format takes a sparse matrix back.
struct SparseWriter {
  std::function<void(const Dataset&, const SparseEntries&, const Path&)> write;
  /// Throws InputError where the file cannot hold so many entries. Null where it can hold all.
  void (*check)(double entries) = nullptr;
};

/// The one layer of `content` as a grid, whose unlisted cells are missing. Where entries hold NaN,
/// only those are filled, as in Matrix Market. Throws InputError for an entry outside the shape.
[[nodiscard]] std::unique_ptr<Dataset> sparse_dataset(ArrayContent content,
                                                      const SparseEntries& entries,
                                                      const ReadOptions& options,
                                                      SparseWriter writer);

}  // namespace tenfill::io
