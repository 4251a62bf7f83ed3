#pragma once

#include <string>
#include <vector>

#include "io/array/stored.hpp"
#include "io/format.hpp"

namespace tenfill::io {

/// The framing of a version 5 MAT-file. matio reads the numbers, but takes a damaged file on trust
/// and cannot write every class again; so one variable is exchanged here and the rest is copied.
class Mat5Frames {
 public:
  /// Throws InputError where the variables do not fit the file.
  explicit Mat5Frames(Bytes file);

  [[nodiscard]] std::size_t size() const { return frames_.size(); }

  /// The flags, shape and name of a numeric variable, as they are stored. Throws InputError unless
  /// its numbers are whole and `cells` in count.
  [[nodiscard]] std::string checked_head(std::size_t variable, std::size_t cells) const;

  /// Writes the file with other numbers for one variable.
  void write(const Path& path, std::size_t variable, const std::string& head,
             const StoredArray& array) const;

 private:
  Bytes file_;
  bool swapped_ = false;
  /// Each variable with its tag.
  std::vector<std::string_view> frames_;
};

/// Throws InputError for an array past the 2 GB that version 5 allows.
void require_mat5_room(double bytes);

/// Writes a file of one column-major array.
void write_mat5(const Path& path, const std::string& name, const StoredArray& array);

/// The type of a numeric MATLAB class, by its number in a file or by its name; else kNotNumeric.
[[nodiscard]] Scalar matlab_scalar(int class_number);
[[nodiscard]] Scalar matlab_scalar(std::string_view class_name);

}  // namespace tenfill::io
