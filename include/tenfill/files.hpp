#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tenfill/observations.hpp"

namespace tenfill {

/// What a file cannot say of itself.
struct ReadOptions {
  /// Values that mean missing, as typed: "0", "-999".
  std::vector<std::string> missing{};
  /// Which array, in a file with several.
  std::string variable{};
  /// A file of the same shape that marks the gaps.
  std::filesystem::path mask{};
  /// A long table's axis columns; a time column may be binned, as in "timestamp:month".
  std::vector<std::string> index{};
  /// A long table's value column.
  std::string value{};
  /// The columns of a wide table to use, and those to pass through untouched.
  std::vector<std::string> columns{};
  std::vector<std::string> skip_columns{};
  std::string sheet{};
  /// An iconv name; empty means UTF-8.
  std::string encoding{};
  /// Settles dates such as 01/02/2024.
  std::optional<bool> day_first{};
  /// Also write the rows of timestamps that the table skips.
  bool complete_time = false;
  /// Makes a negative value an error that names its place. Holds the method that asks for that.
  std::string non_negative_for{};
};

/// A list of cells that a file asks for, which can be written again with their values.
class CellFile {
 public:
  virtual ~CellFile() = default;

  /// In the file's order. An id that the fitted data did not have is kUnseen.
  [[nodiscard]] virtual const Cells& cells() const = 0;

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

  /// For a list: its rows without a value. Writing them gives the whole file, filled in place.
  [[nodiscard]] virtual const CellFile* gaps() const { return nullptr; }

  /// Writes the file again, in its own format, with the gaps taken from a whole grid. NaN stays
  /// missing. A list gains a row for every cell that it did not have. Users call write_filled.
  virtual void write(const Values& grid, const std::filesystem::path& path) const = 0;
};

/// Reads a file in the format that its extension names; "-" is a table on standard input.
/// Throws InputError, naming the file, the place and the cause.
[[nodiscard]] std::unique_ptr<Dataset> read_dataset(const std::filesystem::path& path,
                                                    const ReadOptions& options = {});

/// Reads the cells that a file asks for, finding its ids among the labels of `axes`.
[[nodiscard]] std::unique_ptr<CellFile> read_cells(const std::filesystem::path& path,
                                                   const std::vector<Axis>& axes,
                                                   const ReadOptions& options = {});

}  // namespace tenfill
