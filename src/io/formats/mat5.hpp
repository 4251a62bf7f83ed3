#pragma once

#include <array>
#include <span>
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

  /// A variable without the numbers of one array in it.
  struct Surround {
    std::size_t variable = 0;
    std::string before{};
    std::string after{};
    /// The size of what lay between the two.
    std::size_t gap = 0;
    /// Where `before` has the tags of the array and of each struct around it.
    std::vector<std::size_t> tags{};
    bool sparse = false;
  };

  /// What surrounds a numeric variable, or the array that `fields` lead to through single structs.
  /// Throws InputError unless its numbers are whole and `cells` in count.
  [[nodiscard]] Surround surround(std::size_t variable, std::size_t cells,
                                  const std::vector<std::size_t>& fields = {}) const;

  /// The same for a real sparse matrix, with its entries' rows, its columns' starts and its values.
  [[nodiscard]] std::pair<Surround, std::array<StoredArray, 3>> surround_sparse(
      std::size_t variable, const std::vector<std::size_t>& fields = {}) const;

  /// Writes the file with other numbers for that array: one part, or a sparse matrix's three.
  void write(const Path& path, const Surround& around, std::span<const StoredArray> parts) const;

 private:
  /// Fills `parts` with the vectors of numbers that follow the array's name.
  [[nodiscard]] Surround cut(std::size_t variable, const std::vector<std::size_t>& fields,
                             std::span<StoredArray> parts) const;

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
