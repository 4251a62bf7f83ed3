#pragma once

#include <optional>
#include <vector>

#include "table/grid/row_keys.hpp"

namespace tenfill::table {

/// A series or a stack, read in spite of blank times or stations.
struct RestoredKeys {
  /// The table, with its dittoed keys written out.
  Frame frame;
  RowKeys keys;
  /// The key columns that have blanks.
  std::vector<std::size_t> columns;
};

/// A key that is written only where it changes holds for the rows below. A row that merely lacks
/// one goes to the only free place that the rows around it leave. Empty where no key has blanks, or
/// too many rows find no place. Throws InputError.
[[nodiscard]] std::optional<RestoredKeys> restore_keys(const Frame& frame,
                                                       const std::vector<Wish>& wishes,
                                                       const ReadOptions& options);

}  // namespace tenfill::table
