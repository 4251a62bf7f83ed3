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
  /// Arrays with the same text here lie on the same dimensions. Empty where that is not known.
  std::string grid{};
  /// Whether it is data only beside others on its dimensions, as a map of classes is.
  bool follower = false;
};

/// Whether it is filled only when it is asked for by name.
[[nodiscard]] inline bool is_aside(const Offer& offer) {
  return offer.auxiliary || offer.array.type.kind == Scalar::boolean;
}

/// The names in ReadOptions::variable and ReadOptions::drivers.
[[nodiscard]] std::vector<std::string> asked_arrays(const ReadOptions& options);

/// The places of the arrays to read, each of which gets a layer in `content`, without its bytes.
/// They are those that the options name, or else the file's plain data: its largest array with
/// those on the same dimensions, where every other has fewer axes or at most a tenth of its cells.
/// Throws InputError, listing the arrays, where there is none.
std::vector<std::size_t> choose_arrays(const std::vector<Offer>& offers, const ReadOptions& options,
                                       ArrayContent& content);

}  // namespace tenfill::io
