#pragma once

#include <string>
#include <vector>

#include "io/array/stored.hpp"
#include "io/format.hpp"

namespace tenfill::io {

/// What a format found in a file.
struct ArrayContent {
  StoredArray array{};
  Coding coding{};
  /// Empty where the file says nothing of its axes.
  std::vector<Axis> axes{};
  /// The array's name in the file, if it has one.
  std::string name{};
  /// The kind of file: "NumPy array".
  std::string kind{};
  /// Further lines for Dataset::describe.
  std::vector<std::string> details{};
  std::vector<std::string> warnings{};
  std::optional<Picture> picture{};
  /// Whether the usual tools show packed numbers as they are stored, as ncdump does.
  bool shows_stored = false;
  /// Cells that the file marks as gaps by other means than their numbers; see Hidden.
  std::vector<std::uint8_t> hidden{};
};

/// All that array and image formats share: missing codes, masks, types and the way back.
class ArrayDataset : public Dataset {
 public:
  ArrayDataset(ArrayContent content, const ReadOptions& options);

  [[nodiscard]] const Observations& observations() const override { return observations_; }
  [[nodiscard]] std::vector<std::string> describe() const override;
  [[nodiscard]] std::vector<std::string> warnings() const override { return content_.warnings; }
  [[nodiscard]] ValueRange range() const override;
  [[nodiscard]] std::optional<Picture> picture() const override { return content_.picture; }

  [[nodiscard]] const std::string& name() const { return content_.name; }

  /// Throws InputError where an observed integer would change on its way through a double.
  void check_convertible() const;

 protected:
  [[nodiscard]] const StoredArray& array() const { return content_.array; }

  /// The stored bytes with the gaps taken from `grid`: piece by piece, or as one array.
  void put_filled(const Values& grid, const Put& put) const;
  [[nodiscard]] StoredArray filled(const Values& grid) const;

 private:
  ArrayContent content_;
  Observations observations_;
};

/// An array whose bytes lie within those of its file. All before and after them is copied.
class EmbeddedDataset final : public ArrayDataset {
 public:
  EmbeddedDataset(Bytes file, ArrayContent content, const ReadOptions& options)
      : ArrayDataset(std::move(content), options), file_(std::move(file)) {}

  void write(const Values& grid, const Path& path) const override;

 private:
  Bytes file_;
};

/// For each cell, 1 where `grid` has a value and `known` has none.
[[nodiscard]] std::vector<std::uint8_t> fill_flags(const Values& known, const Values& grid);

/// A name that every format takes for a variable or an axis: letters, digits and underscores.
[[nodiscard]] std::string plain_name(std::string_view name);

/// The array that a format without limits on its types writes: floats, or bytes for flags.
[[nodiscard]] StoredArray exported_array(const Export& what, bool column_major = false);

}  // namespace tenfill::io
