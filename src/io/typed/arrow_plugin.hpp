#pragma once

#include "io/bytes.hpp"
#include "io/typed/typed_file.hpp"
#include "table/arrow.hpp"

namespace tenfill::io {

/// What the plug-in needs of tenfill, whose functions it cannot link to.
struct ArrowHost {
  table::Frame (*frame_of_arrow)(const ArrowSchema&, std::span<const ArrowArray>);
  void (*require_memory)(double, std::string_view);
};

}  // namespace tenfill::io

/// The plug-in's one function, for a Parquet or Feather file. The caller owns the result.
extern "C" [[gnu::visibility("default")]] tenfill::io::TypedFile* tenfill_open_arrow(
    const tenfill::io::Bytes& file, const tenfill::io::ArrowHost& host);
