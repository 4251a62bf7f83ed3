#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes.hpp"
#include "tenfill/files.hpp"

namespace tenfill::io {

using Path = std::filesystem::path;

/// Data on its way into a format that it did not come from.
struct Export {
  /// What to write: a grid, in which NaN stays missing, or a list.
  Observations data;
  /// The part of `data` that was observed, and so must be written exactly.
  Observations known;
  /// The file that it was read from, or null.
  const Dataset* from = nullptr;
  /// The array's name, for formats that give it one.
  std::string name = "data";
  /// Whether `data` is all 0 and 1, marking what was filled.
  bool flags = false;
};

class ImageFile;
struct ImageNotes;
struct Raster;

/// One row of the table of formats.
struct Format {
  std::string name;
  /// In lower case, with the dot.
  std::vector<std::string> extensions;
  /// Text, which may go to standard output.
  bool text = false;
  /// Whether ".gz" may follow the extension.
  bool gzip = false;
  /// Whether it holds every cell of a grid and cannot hold a list.
  bool grid = false;
  /// Rows and columns with a header. Between two such formats, Dataset::write converts.
  bool sheet = false;
  /// Columns with types. It is written only from its own kind, and Dataset::write makes a sheet of
  /// it.
  bool typed = false;
  std::unique_ptr<Dataset> (*read)(const Path& path, const ReadOptions& options) = nullptr;
  /// Throws InputError where the data does not fit the format. Null where all data does.
  void (*check)(const Export& what) = nullptr;
  /// Writes data that has passed `check`.
  void (*write)(const Export& what, const Path& path) = nullptr;
  /// For image formats, whose files may also be the frames of a folder.
  std::unique_ptr<ImageFile> (*open_image)(const Bytes& file) = nullptr;
  /// For those that new frames are written in.
  void (*write_frame)(const Raster& raster, const ImageNotes& notes, const Path& path) = nullptr;
};

/// A dataset's grid as a format of arrays gets it, without the rows that its file does not have.
[[nodiscard]] Observations whole_grid(const Dataset& dataset, const Values& grid);

/// The formats of tables and lists. The first also takes "-" and files of unknown extensions.
[[nodiscard]] std::vector<Format> table_formats();

/// The format that the extension names, or null; a name that ends in "/" is a folder of frames.
/// Throws InputError for a format that the build leaves out.
[[nodiscard]] const Format* find_format(const Path& path);

/// The format of this name, or null.
[[nodiscard]] const Format* format_named(std::string_view name);

/// The extension in lower case, without any ".gz" after it: ".csv" for "a.CSV.gz".
[[nodiscard]] std::string extension_of(const Path& path);

/// Whether the name ends in ".gz".
[[nodiscard]] bool names_gzip(const Path& path);

/// Every extension that this build knows, for messages.
[[nodiscard]] std::string known_extensions();

/// Whether the flags of a long table are one for each of its rows, and so need no grid.
[[nodiscard]] bool flags_by_row(const Dataset& dataset, const std::filesystem::path& path);
/// Writes those, given a value or NaN for each of Dataset::gaps.
void write_row_flags(const Dataset& dataset, const Values& values,
                     const std::filesystem::path& path, Outputs& outputs);

}  // namespace tenfill::io
