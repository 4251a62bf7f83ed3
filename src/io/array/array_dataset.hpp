#pragma once

#include <limits>
#include <string>
#include <vector>

#include "io/array/layer.hpp"
#include "io/format.hpp"

namespace tenfill::io {

/// What a format found in a file.
struct ArrayContent {
  /// Of one shape. Several are stacked along a new last axis of the grid.
  std::vector<Layer> layers{Layer{}};
  /// Those of one layer's grid. Empty where the file says nothing of them.
  std::vector<Axis> axes{};
  /// Where the file's cells do not lie as the grid's do, each one's offset in the grid, or
  /// kNowhere.
  std::vector<std::size_t> places{};
  /// The kind of file: "NumPy array".
  std::string kind{};
  /// Further lines for Dataset::describe.
  std::vector<std::string> details{};
  std::vector<std::string> warnings{};
  /// Where no array was named, a list of the file's other arrays of data.
  std::string others{};
  std::optional<Picture> picture{};
  /// Whether the usual tools show packed numbers as they are stored, as ncdump does.
  bool shows_stored = false;
  /// Whether each layer is one quantity, whatever its type; a bare array may be a whole table.
  bool quantities = false;

  static constexpr std::size_t kNowhere = std::numeric_limits<std::size_t>::max();
};

/// The axis that --horizon lengthens: the one of time, or else the first.
[[nodiscard]] std::size_t horizon_axis(const std::vector<Axis>& axes);

/// All that array and image formats share: missing codes, masks, types and the way back.
class ArrayDataset : public Dataset {
 public:
  ArrayDataset(ArrayContent content, const ReadOptions& options);

  [[nodiscard]] const Observations& observations() const override { return observations_; }
  [[nodiscard]] std::vector<std::string> describe() const override;
  [[nodiscard]] std::vector<std::string> warnings() const override { return content_.warnings; }
  [[nodiscard]] ValueRange range() const override;
  [[nodiscard]] std::optional<Picture> picture() const override { return content_.picture; }

  [[nodiscard]] const std::vector<Layer>& layers() const { return content_.layers; }
  /// The places of the layers that are no drivers.
  [[nodiscard]] const std::vector<std::size_t>& targets() const { return targets_; }
  /// That of the one target, or empty.
  [[nodiscard]] std::string name() const;

  /// One layer's part of a grid, in the row-major order of its own cells.
  [[nodiscard]] Values layer_grid(const Values& grid, std::size_t layer) const;
  /// A layer's stored numbers, with the gaps taken from a whole grid.
  [[nodiscard]] StoredArray filled(const Values& grid, std::size_t layer = 0) const;

  /// The grid without the drivers, and without the axis of variables if one is left.
  [[nodiscard]] std::optional<Observations> as_array(const Values& grid) const override;

  /// Throws InputError where an observed integer would change on its way through a double.
  void check_convertible() const;

 protected:
  /// The same as `filled`, piece by piece.
  void put_filled(const Values& grid, const Put& put, std::size_t layer = 0) const;

  /// For a format whose arrays cannot grow.
  void refuse_horizon() const;
  [[nodiscard]] std::size_t horizon() const { return horizon_; }

 private:
  void apply_options(const ReadOptions& options);
  void add_horizon();
  [[nodiscard]] std::vector<Values> decode_layers();
  [[nodiscard]] Schema schema_of(const Values& grid) const;

  ArrayContent content_;
  std::size_t horizon_;
  std::vector<std::size_t> targets_;
  Observations observations_;
};

/// Arrays whose bytes lie within those of their file. All around them is copied.
class EmbeddedDataset final : public ArrayDataset {
 public:
  /// Gives all that comes before the numbers of a lengthened array.
  using Header = std::string (*)(const StoredArray&);

  EmbeddedDataset(const Bytes& file, const ArrayContent& content, const ReadOptions& options,
                  Header header = nullptr);

  void write(const Values& grid, const Path& path) const override;

 private:
  /// The layers that are written, in the order of the file, each with the bytes before it.
  std::vector<std::pair<std::size_t, Bytes>> pieces_;
  Bytes after_;
};

/// For each cell, 1 where `grid` has a value and `known` has none.
[[nodiscard]] std::vector<std::uint8_t> fill_flags(const Values& known, const Values& grid);

/// A name that every format takes for a variable or an axis: letters, digits and underscores.
[[nodiscard]] std::string plain_name(std::string_view name);

/// The array that a format without limits on its types writes: floats, or bytes for flags.
[[nodiscard]] StoredArray exported_array(const Export& what, bool column_major = false);

}  // namespace tenfill::io
