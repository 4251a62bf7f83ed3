#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/array/stored.hpp"
#include "tenfill/files.hpp"

namespace tenfill::io {

/// One array of a file, with what its numbers mean.
struct Layer {
  StoredArray array{};
  Coding coding{};
  /// Its name is the array's in the file, if it has one.
  Variable variable{};
  /// Cells that the file marks as gaps by other means than their numbers; see Hidden.
  std::vector<std::uint8_t> hidden{};
  /// In row-major order. Empty means that all gaps are to be filled.
  std::vector<Fate> fates{};
  /// Whether it is a driver that nobody asked for, which is kept only if it can inform a gap.
  bool spare = false;

  [[nodiscard]] ValueRange range() const;

  /// By its path or the last part of that. An empty name, here or there, matches any.
  [[nodiscard]] bool answers_to(const std::string& name) const;

  /// Adds a code of --missing. In packed data a code is a value, and so the nearest stored number;
  /// where only the code itself is stored and the usual tools `show_stored` numbers, it is that.
  void add_missing_code(long double code, bool show_stored);

  /// Adds to `hidden`.
  void hide(const std::vector<std::uint8_t>& gaps);
  /// Gives the marked cells this fate, unless they have a later one of the enumeration.
  void destine(const std::vector<std::uint8_t>& marks, Fate fate);

  /// Adds gaps at the end of an axis. They have the fates of the last step.
  void extend(std::size_t axis, std::size_t steps);

  /// The stored numbers, with the gaps taken from a row-major grid.
  [[nodiscard]] StoredArray filled(const Values& grid) const;

  /// Throws InputError where an observed integer would change on its way through a double.
  void check_convertible() const;
};

/// A value of --missing: a code, for the variable of that name or for all.
struct MissingCode {
  /// Throws InputError unless it is a number.
  explicit MissingCode(const std::string& word);

  std::string variable;
  long double code = 0;
};

/// Whether the numbers are few enough to be classes rather than measurements.
[[nodiscard]] bool has_few_values(const Values& values);

/// The last part of a variable's path.
[[nodiscard]] inline std::string leaf_name(std::string_view name) {
  return std::string(name.substr(name.rfind('/') + 1));
}

}  // namespace tenfill::io
