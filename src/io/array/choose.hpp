#pragma once

#include <string>
#include <vector>

#include "io/array/array_dataset.hpp"

namespace tenfill::io {

/// One of the arrays in a file that holds several.
struct Offer {
  std::string name;
  /// Without its bytes.
  StoredArray array{};
  /// Coordinates, bounds and flags, which are filled only when asked for by name.
  bool auxiliary = false;
  /// What it is, where its type is kNotNumeric: "a struct".
  std::string instead = "not an array of real numbers";
};

/// The place of the array named `wanted`, or else of the one that is plainly the file's data: every
/// other has fewer axes or at most a tenth of its cells. Throws InputError, listing the arrays,
/// where there is none. Sets the content's name and array, and notes what else the file holds.
std::size_t choose_array(const std::vector<Offer>& offers, const std::string& wanted,
                         ArrayContent& content);

}  // namespace tenfill::io
