#pragma once

#include <string>

#include "io/table/sheet/layout.hpp"

namespace tenfill::table {

/// What the surveyed rows show of a column, which says how to read and write its fields.
struct Column {
  /// Empty where the header gives none.
  std::string name{};
  Content kind = Content::missing;
  NumberStyle style{};
  std::size_t numbers = 0;
  std::size_t gaps = 0;
  std::size_t cells = 0;
  /// Whether it holds nothing but numbers and gaps.
  bool plain = true;
  bool whole = true;
  bool quoted = false;
  /// Whether nothing at all is typed in it.
  bool blank = true;
};

}  // namespace tenfill::table
