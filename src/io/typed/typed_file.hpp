#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "io/format.hpp"
#include "io/table/row_sink.hpp"
#include "table/plan.hpp"

namespace tenfill::io {

/// A table whose file states the types of its columns, held in memory with its metadata.
class TypedFile {
 public:
  virtual ~TypedFile() = default;

  [[nodiscard]] virtual table::Frame frame() const = 0;
  /// What it is, in a few words.
  [[nodiscard]] virtual std::string describe() const = 0;
  /// What `save` does not keep.
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }

  /// New values take their columns' types; in one of integers they are rounded.
  [[nodiscard]] virtual std::unique_ptr<TypedFile> changed(const table::Changes& changes) const = 0;

  /// Throws InputError where `save` would fail.
  virtual void check_save() const {}
  /// `extension` is one of its own format's.
  virtual void save(const Path& path, const std::string& extension) const = 0;
  /// Writes one cell into a table of text or a workbook.
  virtual void spell(std::size_t row, std::size_t column, bool fill,
                     table::RowSink& sink) const = 0;
};

/// Parquet, Feather, and the files of Stata, SPSS and SAS.
[[nodiscard]] std::vector<Format> typed_formats();

}  // namespace tenfill::io
