#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenfill/files.hpp"

namespace tenfill::io {

using Path = std::filesystem::path;

/// Data on its way into a format that it did not come from.
struct Export {
  /// What to write: a grid, in which NaN stays missing, or a list.
  Observations data;
  /// The part of `data` that was observed, and so must be written exactly.
  Observations known;
  std::optional<Picture> picture{};
  /// The array's name, for formats that give it one.
  std::string name = "data";
  /// Whether `data` is all 0 and 1, marking what was filled.
  bool flags = false;
};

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
  std::unique_ptr<Dataset> (*read)(const Path& path, const ReadOptions& options) = nullptr;
  /// Throws InputError where the data does not fit the format. Null where all data does.
  void (*check)(const Export& what) = nullptr;
  /// Writes data that has passed `check`.
  void (*write)(const Export& what, const Path& path) = nullptr;
};

/// The formats of tables and lists. The first also takes "-" and files of unknown extensions.
[[nodiscard]] std::vector<Format> table_formats();

/// The format that the extension names, or null. Throws InputError for one left out of the build.
[[nodiscard]] const Format* find_format(const Path& path);

/// The format of this name, or null.
[[nodiscard]] const Format* format_named(std::string_view name);

/// The extension in lower case, without any ".gz" after it: ".csv" for "a.CSV.gz".
[[nodiscard]] std::string extension_of(const Path& path);

/// Whether the name ends in ".gz".
[[nodiscard]] bool names_gzip(const Path& path);

/// Every extension that this build knows, for messages.
[[nodiscard]] std::string known_extensions();

}  // namespace tenfill::io
