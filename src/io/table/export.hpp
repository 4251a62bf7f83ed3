#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tenfill/observations.hpp"

namespace tenfill::table {

/// Cells and their values, on their way into a new file.
struct Listing {
  const std::vector<Axis>& axes;
  /// Without an order, every cell of the grid in turn.
  Cells cells;
  /// NaN is missing.
  Values values;
  std::string value_name = "value";
};

/// Writes a row for each cell: .tns, Matrix Market or a long table, as the extension says.
void write_listing(const Listing& listing, const std::filesystem::path& path);

/// Writes a grid of one or two axes as a wide table, and all other data as a listing.
void write_table(const Observations& data, const std::filesystem::path& path);

/// The shortest digits that give the number back in its own precision.
[[nodiscard]] std::string exact_digits(const Values& values, std::size_t at);

/// Writes the entries of .tns or Matrix Market: ids from 1 and a value, for each cell that has one.
void write_coordinates(const Listing& listing, std::string_view preamble,
                       const std::filesystem::path& path);

/// The largest id that write_coordinates gives along an axis.
[[nodiscard]] std::string last_coordinate(const Axis& axis);

}  // namespace tenfill::table
