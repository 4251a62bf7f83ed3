#include "io/foreign.hpp"

#include <fmt/format.h>

#include <string_view>

#include "io/format.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

using namespace std::string_view_literals;

struct Foreign {
  std::string_view name;
  /// Each followed by a space.
  std::string_view extensions;
  /// What such a file starts with; empty where that says nothing.
  std::string_view signature;
  /// Empty for a format that tenfill reads under its first extension.
  std::string_view way_out;
};

constexpr std::string_view kUnpack = "unpack it first, or pack it with gzip";
constexpr std::string_view kSaveAgain = "save it as .xlsx without a password, or as CSV";
constexpr std::string_view kExport = "export the table as CSV";
constexpr std::string_view kToNetcdf = "convert it to NetCDF";
constexpr std::string_view kToPng = "convert it to PNG or TIFF";

constexpr Foreign kForeign[] = {
    {"an old or protected Excel workbook", ".xls ", "\xD0\xCF\x11\xE0", kSaveAgain},
    {"an Excel workbook with macros or in binary form", ".xlsm .xlsb ", "", kSaveAgain},
    {"an OpenDocument spreadsheet", ".ods .fods ", "", kSaveAgain},
    {"a Numbers spreadsheet", ".numbers ", "", kSaveAgain},
    {"Zstandard data", ".zst .zstd ", "\x28\xB5\x2F\xFD", kUnpack},
    {"xz data", ".xz ",
     "\xFD"
     "7zXZ",
     kUnpack},
    {"bzip2 data", ".bz2 ", "BZh91AY&SY", kUnpack},
    {"LZ4 data", ".lz4 ", "\x04\x22\x4D\x18", kUnpack},
    {"a 7-Zip archive", ".7z ", "7z\xBC\xAF", kUnpack},
    {"a RAR archive", ".rar ", "Rar!\x1A", kUnpack},
    {"a tar archive", ".tar .tgz ", "", kUnpack},
    {"a zip archive", ".zip ", "PK\x03\x04",
     "unpack it first or, if it is a workbook, give it the extension .xlsx"},
    {"R data", ".rds .rda .rdata ", "RDX3\n", "write it from R with write.csv"},
    {"a Python pickle", ".pkl .pickle .joblib ", "", "fill it with tenfill's Python package"},
    {"JSON", ".json .jsonl .ndjson .geojson ", "", kExport},
    {"an SQLite database", ".sqlite .sqlite3 ", "SQLite format 3\0"sv, kExport},
    {"a DuckDB database", ".duckdb ", "", kExport},
    {"an Access database", ".mdb .accdb ", "", kExport},
    {"a dBASE table", ".dbf ", "", kExport},
    {"an ORC table", ".orc ", "", kExport},
    {"an Avro table", ".avro ", "Obj\x01", kExport},
    {"GRIB data", ".grib .grb .grib2 .grb2 ", "", kToNetcdf},
    {"HDF4 data", ".h4 .hdf4 ", "\x0E\x03\x13\x01", kToNetcdf},
    {"FITS data", ".fits ", "SIMPLE  =", "convert it to .npy"},
    {"a DICOM image", ".dcm ", "", "convert it to NIfTI"},
    {"a GIF image", ".gif ", "GIF89a", kToPng},
    {"a WebP, HEIF, AVIF or JPEG 2000 image", ".webp .heic .heif .avif .jp2 ", "", kToPng},
    {"a PDF document", ".pdf ", "%PDF-", kExport},
    {"a Parquet table", ".parquet ", "PAR1\x15", ""},
    {"a Feather table", ".feather ", "ARROW1\0"sv, ""},
    {"a Stata file", ".dta ", "<stata_dta>", ""},
    {"an SPSS file", ".sav ", "$FL2@(#)", ""},
    {"a NumPy array", ".npy ", "\x93NUMPY", ""},
    {"HDF5 or NetCDF-4 data", ".h5 ", "\x89HDF\r\n", ""},
    {"NetCDF data", ".nc ", "CDF\x01", ""},
    {"NetCDF data", ".nc ", "CDF\x02", ""},
    {"a MATLAB file", ".mat ", "MATLAB 5.0 MAT-file", ""},
    {"a PNG image", ".png ", "\x89PNG", ""},
    {"a JPEG image", ".jpg ", "\xFF\xD8\xFF", ""},
    {"a TIFF image", ".tif ", "II*\0"sv, ""},
    {"a TIFF image", ".tif ", "MM\0*"sv, ""},
};

[[noreturn]] void refuse_as(const Foreign& format) {
  if (format.way_out.empty()) {
    throw InputError(fmt::format("it is {}; give it the extension {}", format.name,
                                 format.extensions.substr(0, format.extensions.find(' '))));
  }
  throw InputError(
      fmt::format("it is {}, which tenfill does not read; {}", format.name, format.way_out));
}

}  // namespace

void refuse_foreign(const std::filesystem::path& path) {
  std::error_code unreadable;
  // A pipe can be read only once.
  if (path == "-" || !std::filesystem::is_regular_file(path, unreadable)) return;
  // The extension comes first, since many formats are zip archives.
  const std::string extension = extension_of(path) + ' ';
  for (const Foreign& format : kForeign) {
    if (extension != " " && format.extensions.find(extension) != std::string_view::npos)
      refuse_as(format);
  }
  const Bytes file = read_file(path);
  for (const Foreign& format : kForeign) {
    if (!format.signature.empty() && file.view.starts_with(format.signature)) refuse_as(format);
  }
}

}  // namespace tenfill::io
