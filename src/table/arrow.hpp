#pragma once

#include <cstdint>
#include <span>

#include "table/frame.hpp"

// The structs of Arrow's C data interface, whose specification asks that they be declared so.
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

#endif

namespace tenfill::table {

/// A frame from record batches: struct arrays of this schema. It copies what it needs, and releases
/// nothing. A column of a type that tenfill does not read has one empty label, and passes through.
/// Times in a named zone are read in UTC, so Moment::utc is what to write back.
[[nodiscard]] Frame frame_of_arrow(const ArrowSchema& schema, std::span<const ArrowArray> batches);

}  // namespace tenfill::table
