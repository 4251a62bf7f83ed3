#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/grid/stacking.hpp"

namespace tenfill::table {

/// What tells a table's rows apart: their times, and their stations or subjects.
struct RowKeys {
  /// `unsure` marks the rows whose keys may be wrong, or is empty. Throws InputError.
  [[nodiscard]] static RowKeys find(const Frame& frame, const std::vector<Wish>& wishes,
                                    const ReadOptions& options, const std::vector<bool>& unsure);

  std::optional<RowTimes> times{};
  std::optional<Stack> stack{};
  /// For each row, whether a key of it is blank and was inferred. Empty where none is.
  std::vector<bool> inferred{};
  /// The rows with a blank key that nothing settles. They are to be set aside.
  std::vector<std::size_t> unplaced{};
  std::vector<std::string> warnings{};
};

}  // namespace tenfill::table
