// The entries of the format table for tables and lists, and read_cells.

#include "io/foreign.hpp"
#include "io/format.hpp"
#include "io/naming.hpp"
#include "io/table/coordinates/coordinates.hpp"
#include "io/table/datasets.hpp"
#include "io/table/open.hpp"
#include "io/table/sheet/text_sheet.hpp"
#include "io/table/xlsx/xlsx.hpp"

namespace tenfill::io {
namespace {

std::shared_ptr<table::Sheet> open_sheet(const Path& path, const ReadOptions& options) {
  const std::string extension = extension_of(path);
#ifdef TENFILL_WITH_XLSX
  if (extension == ".xlsx") return table::workbook_sheet(read_file(path), options.sheet);
#endif
  if (const Format* format = find_format(path); format != nullptr && format->typed) {
    throw InputError(
        "cells to ask for and side tables are read from text or .xlsx; save it as CSV");
  }
  refuse_foreign(path);
  return table::delimited_sheet(read_unpacked(path), extension, options);
}

std::unique_ptr<Dataset> read_sheet(const Path& path, const ReadOptions& options) {
  return table::sheet_dataset(open_sheet(path, options), options);
}

void write_as_table(const Export& what, const Path& path) { table::write_table(what.data, path); }

void write_as_listing(const Export& what, const Path& path) {
  table::write_listing({what.data.axes(), what.data.cells(), what.data.values()}, path);
}

Format workbook_format() {
  Format format{.name = "Excel workbook", .extensions = {".xlsx"}, .sheet = true};
#ifdef TENFILL_WITH_XLSX
  format.read = read_sheet;
  format.write = write_as_table;
  format.check = [](const Export& what) {
    const Observations& data = what.data;
    const bool wide = data.storage() == Storage::dense && data.order() == 2;
    table::require_sheet_size(wide ? data.shape()[0] : data.values().size(),
                              wide ? data.shape()[1] : 1);
  };
#endif
  return format;
}

}  // namespace

table::Frame read_side_table(const Path& path, const ReadOptions& options) {
  const ReadOptions own{.encoding = options.encoding};
  return table::side_frame(open_sheet(path, own), own);
}

std::vector<Format> table_formats() {
  return {
      {.name = "delimited text",
       .extensions = {".csv", ".tsv", ".txt", ".dat", ".data"},
       .text = true,
       .gzip = true,
       .sheet = true,
       .read = read_sheet,
       .write = write_as_table},
      workbook_format(),
      {.name = "coordinate list",
       .extensions = {".tns"},
       .text = true,
       .gzip = true,
       .read =
           [](const Path& path, const ReadOptions& options) {
             return table::tns_dataset(read_unpacked(path), options);
           },
       .write = write_as_listing},
      {.name = "Matrix Market",
       .extensions = {".mtx"},
       .text = true,
       .gzip = true,
       .read =
           [](const Path& path, const ReadOptions& options) {
             return table::matrix_market_dataset(read_unpacked(path), options);
           },
       .check = [](const Export& what) { table::require_matrix(what.data.order()); },
       .write = write_as_listing},
  };
}

}  // namespace tenfill::io

namespace tenfill {

std::unique_ptr<CellFile> read_cells(const std::filesystem::path& path,
                                     const std::vector<Axis>& axes, const ReadOptions& options) {
  return io::naming_file(path, [&] {
    if (holds_whole_grid(path)) {
      throw InputError(
          "cells are asked for in a table, a .tns or a Matrix Market file, a row for each");
    }
    const std::string extension = io::extension_of(path);
    if (extension == ".tns") return table::tns_cells(io::read_unpacked(path), axes);
    if (extension == ".mtx") return table::matrix_market_cells(io::read_unpacked(path), axes);
    return table::sheet_cells(io::open_sheet(path, options), axes, options);
  });
}

}  // namespace tenfill
