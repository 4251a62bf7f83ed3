#pragma once

#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenfill/observations.hpp"

namespace tenfill {

/// What a file cannot say of itself.
struct ReadOptions {
  /// Values that mean missing, as typed: "0", "-999"; or for one column, "age=99".
  std::vector<std::string> missing{};
  /// Which array, in a file with several; or several to fill together, with commas between.
  std::string variable{};
  /// A file of the same shape in which anything but 0 (white, in an image) marks a gap.
  std::filesystem::path mask{};
  /// A long table's axis columns; a time column may be binned, as in "timestamp:month".
  std::vector<std::string> index{};
  /// A long table's value column, or several with commas between.
  std::string value{};
  /// The columns of a wide table to use, and those to pass through untouched.
  std::vector<std::string> columns{};
  std::vector<std::string> skip_columns{};
  std::string sheet{};
  /// An iconv name; empty means UTF-8.
  std::string encoding{};
  /// Settles dates such as 01/02/2024.
  std::optional<bool> day_first{};
  /// The decimal mark, where a table leaves it open (1,234).
  std::optional<char> decimal{};
  /// Whether a table's first row names its columns, where the table leaves that open.
  std::optional<bool> header{};
  /// Also write the rows of timestamps that the table skips.
  bool complete_time = false;
  /// Reads only the rows of a list that start in this part of its bytes; join_axes unites the axes.
  std::size_t part = 0;
  std::size_t parts = 1;
  /// Allows JPEG output, which cannot keep observed pixels exactly.
  bool lossy = false;
  /// Makes a negative value an error that names its place. Holds the method that asks for that.
  std::string non_negative_for{};
  /// Overrules what a column or variable is found to be.
  std::map<std::string, Kind> kinds{};
  /// The column or columns of a table that hold its time, and their strptime format.
  std::vector<std::string> time{};
  std::string time_format{};
  /// Columns or variables that inform the others and are not filled.
  std::vector<std::string> drivers{};
  /// For an axis, a table whose first column holds its ids and whose others describe them.
  std::map<std::string, std::filesystem::path> side{};
  /// A file of the data's shape, or of one time step's, in which anything but 0 marks a cell to
  /// leave alone.
  std::filesystem::path leave{};
  /// How many steps to add after the last.
  std::size_t horizon = 0;
  /// The variables of the model that is to fill the table. A column that has the name of one is
  /// read as that variable, however few its rows.
  std::vector<Variable> known{};
};

/// The values that a file can hold: a pixel type's range, a variable's valid_range.
struct ValueRange {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  /// Whether fills are rounded to whole numbers when they are written in kind.
  bool whole = false;
};

/// How to show data as an image. Any other axis counts frames.
struct Picture {
  std::size_t row_axis = 0;
  std::size_t column_axis = 1;
  /// Red, green and blue, where the image has colour.
  std::optional<std::size_t> channel_axis{};
  /// The value of full brightness; black is 0. Unset where the file does not say.
  std::optional<double> white{};
};

/// A list of cells that a file asks for, which can be written again with their values.
class CellFile {
 public:
  virtual ~CellFile() = default;

  /// In the file's order. An id that the fitted data did not have is kUnseen.
  [[nodiscard]] virtual const Cells& cells() const = 0;

  /// The number of rows with an id or a time bin that the fitted data did not have.
  [[nodiscard]] virtual std::size_t unseen() const { return 0; }

  /// Writes the same rows with one of `values` each; NaN leaves a row empty.
  virtual void write(const Values& values, const std::filesystem::path& path) const = 0;
};

/// What a file held, and what it looked like, so that results go back in kind.
class Dataset {
 public:
  virtual ~Dataset() = default;

  [[nodiscard]] virtual const Observations& observations() const = 0;

  /// How the file was understood, in a few plain lines.
  [[nodiscard]] virtual std::vector<std::string> describe() const = 0;

  /// What the user should know before a fit, such as what the output will not keep.
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }

  [[nodiscard]] virtual ValueRange range() const { return {}; }

  /// Set where the file is an image, a stack of images or a scanned volume.
  [[nodiscard]] virtual std::optional<Picture> picture() const { return std::nullopt; }

  /// For a list: its rows without a value. Writing them gives the whole file, filled in place.
  [[nodiscard]] virtual const CellFile* gaps() const { return nullptr; }

  /// Indices along axis 0 that the file has no row for (timestamps that a table skips): the fit
  /// sees them, and the output does not.
  [[nodiscard]] virtual std::vector<std::size_t> hidden_rows() const { return {}; }

  /// Writes the file again, in its own format, with the gaps taken from a whole grid. NaN stays
  /// missing. A list gains a row for every cell that it did not have. Users call write_filled.
  virtual void write(const Values& grid, const std::filesystem::path& path) const = 0;

  /// Writes a file like its own with 1 where `grid` fills a gap and 0 in the other cells. False if
  /// it cannot. Users call the free function write_flags.
  virtual bool write_flags(const Values& /*grid*/, const std::filesystem::path& /*path*/) const {
    return false;
  }

  /// Throws InputError where `write` could not keep the observed cells. Users call check_output.
  virtual void check_write() const {}

  /// What a grid becomes in a format of arrays, where that is not the grid itself: a table's rows
  /// by its columns of numbers.
  [[nodiscard]] virtual std::optional<Observations> as_array(const Values& /*grid*/) const {
    return std::nullopt;
  }

  /// Replaces the observations by the same ones with more knowledge of them.
  void amend(Observations known) { const_cast<Observations&>(observations()) = std::move(known); }

  /// The file, the name of its format and ReadOptions::lossy; read_dataset sets them.
  std::filesystem::path source;
  std::string format;
  bool lossy = false;
};

/// Reads a file in the format that its extension names; "-" is a table on standard input.
/// Throws InputError, naming the file, the place and the cause.
[[nodiscard]] std::unique_ptr<Dataset> read_dataset(const std::filesystem::path& path,
                                                    const ReadOptions& options = {});

/// Reads the cells that a file asks for, finding its ids among the labels of `axes`.
[[nodiscard]] std::unique_ptr<CellFile> read_cells(const std::filesystem::path& path,
                                                   const std::vector<Axis>& axes,
                                                   const ReadOptions& options = {});

/// The axis that reading a whole list would give, from that axis of each part. new_index[p][i] is
/// where index i of part p goes.
[[nodiscard]] Axis join_axes(std::span<const Axis> shares,
                             std::vector<std::vector<Index>>& new_index);

/// Files that appear together or not at all. Each is written beside its target and renamed by
/// commit; without a commit nothing is left and earlier files stay whole.
class Outputs {
 public:
  Outputs() = default;
  ~Outputs();
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  /// A new empty file to write in the place of `target`, with its extension. "-" stays "-".
  [[nodiscard]] std::filesystem::path stage(const std::filesystem::path& target);

  /// A new empty folder whose files go into the folder `target`, which is made if need be.
  [[nodiscard]] std::filesystem::path stage_folder(const std::filesystem::path& target);

  /// Stages a file with these bytes; "-" is standard output.
  void write(const std::filesystem::path& target, std::string_view bytes);

  void commit();

 private:
  struct Staged {
    std::filesystem::path draft;
    std::filesystem::path target;
  };
  std::vector<Staged> staged_;
};

/// Throws InputError unless a file, or files in a folder, can be written there. Leaves no trace.
void check_writable(const std::filesystem::path& path);
void check_writable_folder(const std::filesystem::path& path);

/// To be called before a fit. These throw InputError where `path` cannot be written, names no
/// format, or names one that cannot hold the data with its observed cells unchanged.
void check_output(const Dataset& dataset, const std::filesystem::path& path);
void check_flags_output(const Dataset& dataset, const std::filesystem::path& path);

/// Whether the format that `path` names holds every cell of a grid, as arrays and images do.
[[nodiscard]] bool holds_whole_grid(const std::filesystem::path& path);

/// Writes a dataset with its gaps taken from `grid`, which may also be a grid of bounds: in kind
/// where `path` names the dataset's own format, and converted otherwise. "-" is a table on
/// standard output.
void write_filled(const Dataset& dataset, const Values& grid, const std::filesystem::path& path,
                  Outputs& outputs);

/// Writes a list with one of `values` for each of its Dataset::gaps, in kind or converted.
void write_gaps(const Dataset& dataset, const Values& values, const std::filesystem::path& path,
                Outputs& outputs);

/// Writes a value for each cell that was asked for: a table gets the file's rows again, and an
/// array format a vector in their order.
void write_cells(const CellFile& cells, const Values& values, const std::filesystem::path& path,
                 Outputs& outputs);

/// Writes 1 (white, in an image) where `grid` fills a gap of the dataset, and 0 elsewhere.
void write_flags(const Dataset& dataset, const Values& grid, const std::filesystem::path& path,
                 Outputs& outputs);

/// Writes a grid or list that came from no file, in the format that `path` names.
void write_observations(const Observations& data, const std::filesystem::path& path,
                        Outputs& outputs);

}  // namespace tenfill
