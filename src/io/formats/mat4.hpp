#pragma once

#include "io/array/choose.hpp"

namespace tenfill::io {

/// Whether the bytes start as a MAT-file of version 4, which instruments and simulators still
/// write. It has no signature, only a row of matrices with a header each.
[[nodiscard]] bool is_mat4(std::string_view file);

/// With its bytes.
struct Mat4Matrix : Offer {
  /// A sparse matrix is stored as a table of rows, columns and values, counted from 1. The table's
  /// last row holds the matrix's shape.
  bool sparse = false;
  /// All that comes before the numbers.
  std::string_view header{};

  /// The header and numbers with another column-major table of doubles in its place.
  [[nodiscard]] std::string with_table(std::span<const double> table) const;
};

/// Throws InputError where they do not fit the file.
[[nodiscard]] std::vector<Mat4Matrix> mat4_matrices(Bytes file);

}  // namespace tenfill::io
