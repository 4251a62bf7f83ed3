#include "io/array/stored.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "io/array/cell_coder.hpp"
#include "io/array/walk.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// Cells handled at a time, after which a mapped file's pages are given back.
constexpr std::size_t kPieceCells = 1 << 19;

/// float32 holds every integer of 16 bits, but not always their unpacked values.
bool fits_float32(Scalar type, const Coding& coding) {
  return !coding.packed() && (type.size <= 2 || type == kFloat32);
}

/// Calls use(a piece's bytes, the number of its first cell).
template <class Use>
void for_each_piece(const StoredArray& array, Use&& use) {
  const std::size_t step = kPieceCells * array.type.size;
  for (std::size_t from = 0; from < array.bytes.view.size(); from += step) {
    const Bytes piece = array.bytes.part(from, step);
    use(piece.view, from / array.type.size);
    piece.release();
  }
}

/// Calls use(where it lies in the piece, its row-major offset) for each cell, on all threads.
template <class T, class Use>
void for_each_stored(const StoredArray& array, std::string_view piece, std::size_t before,
                     const Use& use) {
  const Walk whole = Walk::stored(array.shape, array.column_major);
  run_blocks(piece.size() / sizeof(T), kBlockCells / 2, [&](std::size_t first, std::size_t end) {
    Walk walk = whole.from(before + first);
    for (std::size_t k = first; k < end; ++k) use(k * sizeof(T), walk.next());
  });
}

template <class T, class Real>
Values decode_cells(const StoredArray& array, const Coding& coding, Hidden hidden) {
  const std::size_t count = cell_count(array.shape);
  require_memory(static_cast<double>(count) * sizeof(Real),
                 fmt::format("an array of {} cells", fmt::join(array.shape, " x ")));
  const CellCoder<T> coder(array.type, coding);
  Buffer<Real> grid(count);
  for_each_piece(array, [&](std::string_view piece, std::size_t before) {
    for_each_stored<T>(array, piece, before, [&](std::size_t from, std::size_t at) {
      const T stored = load<T>(&piece[from], array.swapped);
      const bool gap = coder.missing(stored) || (!hidden.empty() && hidden[at] != 0);
      grid[at] = static_cast<Real>(gap ? std::nan("") : coder.value(stored));
    });
  });
  return grid;
}

template <class T>
void encode_cells(const StoredArray& array, const Coding& coding, Hidden hidden, const Values& grid,
                  const Put& put) {
  const CellCoder<T> coder(array.type, coding);
  std::string written;
  for_each_piece(array, [&](std::string_view piece, std::size_t before) {
    written.resize(piece.size());
    for_each_stored<T>(array, piece, before, [&](std::size_t from, std::size_t at) {
      std::copy_n(&piece[from], sizeof(T), &written[from]);
      const T stored = load<T>(&piece[from], array.swapped);
      if (!coder.missing(stored) && (hidden.empty() || hidden[at] == 0)) return;
      const double fill = grid[at];
      store(std::isnan(fill) ? coder.left_missing(stored) : coder.nearest(fill), &written[from],
            array.swapped);
    });
    put(written);
  });
}

template <class Real>
Values shared_cells(const Bytes& bytes) {
  const auto* first = reinterpret_cast<const Real*>(bytes.view.data());
  return Values(std::span(first, bytes.view.size() / sizeof(Real)), bytes.owner);
}

}  // namespace

std::size_t StoredArray::size() const {
  if (!type.supported()) throw InputError("tenfill does not take numbers of this type");
  if (shape.empty() || shape.size() > kMaxOrder) {
    throw InputError(
        fmt::format("the array has {} axes; tenfill takes 1 to {}", shape.size(), kMaxOrder));
  }
  if (std::ranges::min(shape) == 0) {
    throw InputError(fmt::format("axis {} is empty: the array's shape is {}",
                                 std::ranges::find(shape, 0) - shape.begin(),
                                 fmt::join(shape, " x ")));
  }
  if (cell_count(shape) > SIZE_MAX / sizeof(double)) {
    throw InputError(fmt::format("the header promises {} cells, which no file or memory holds",
                                 fmt::join(shape, " x ")));
  }
  return cell_count(shape) * type.size;
}

void StoredArray::require_room() const {
  const auto stored = static_cast<double>(size());
  const double grid = static_cast<double>(cell_count(shape)) * (fits_float32(type, {}) ? 4 : 8);
  require_memory(stored + grid, fmt::format("an array of {} cells", fmt::join(shape, " x ")));
}

void StoredArray::take(const Bytes& rest) {
  if (rest.view.size() < size()) {
    throw InputError(fmt::format(
        "the file is truncated: its header promises {} cells of {} ({} bytes), and {} bytes follow",
        fmt::join(shape, " x "), type.name(), size(), rest.view.size()));
  }
  bytes = rest.part(0, size());
}

bool StoredArray::holds(long double number) const {
  return visit_scalar(type, [&]<class T>(T) {
    const CellCoder<T> coder(type, {.codes = {number}});
    for (std::size_t from = 0; from < bytes.view.size(); from += sizeof(T)) {
      if (coder.is_code(load<T>(&bytes.view[from], swapped))) return true;
    }
    return false;
  });
}

Values decode(const StoredArray& array, const Coding& coding, Hidden hidden) {
  const bool as_stored = !array.swapped && !array.column_major && hidden.empty() &&
                         coding.codes.empty() && !coding.packed() && std::isinf(coding.least) &&
                         std::isinf(coding.most);
  const auto address = reinterpret_cast<std::uintptr_t>(array.bytes.view.data());
  if (as_stored && address % array.type.size == 0) {
    if (array.type == kFloat32) return shared_cells<float>(array.bytes);
    if (array.type == kFloat64) return shared_cells<double>(array.bytes);
  }
  return visit_scalar(array.type, [&]<class T>(T) {
    if constexpr (sizeof(T) <= 2 || std::is_same_v<T, float>) {
      if (fits_float32(array.type, coding)) return decode_cells<T, float>(array, coding, hidden);
    }
    return decode_cells<T, double>(array, coding, hidden);
  });
}

void encode(const StoredArray& array, const Coding& coding, Hidden hidden, const Values& grid,
            const Put& put) {
  visit_scalar(array.type, [&]<class T>(T) { encode_cells<T>(array, coding, hidden, grid, put); });
}

StoredArray resized(const StoredArray& array, const Shape& shape, long double padding) {
  if (shape == array.shape) return array;
  StoredArray wider = array;
  wider.shape = shape;
  wider.require_room();
  Buffer<char> bytes(wider.size());
  visit_scalar(array.type, [&]<class T>(T zero) {
    const T number = CellCoder<T>(array.type, {.codes = {padding}}).missing_code().value_or(zero);
    for (std::size_t to = 0; to < bytes.size(); to += sizeof(T)) {
      store(number, &bytes[to], array.swapped);
    }
  });
  Shape from = array.shape;
  Shape into = shape;
  if (array.column_major) {
    std::ranges::reverse(from);
    std::ranges::reverse(into);
  }
  Walk walk(from, strides(into));
  const std::size_t size = array.type.size;
  for (std::size_t at = 0; at < array.bytes.view.size(); at += size) {
    std::copy_n(&array.bytes.view[at], size, &bytes[walk.next() * size]);
  }
  wider.bytes = Bytes::own(std::move(bytes));
  return wider;
}

StoredArray stored_grid(const Shape& shape, const Values& grid) {
  return grid.visit([&](auto numbers) {
    const std::string_view view(reinterpret_cast<const char*>(numbers.data()),
                                numbers.size_bytes());
    return StoredArray{.type = {Scalar::real, sizeof numbers[0]},
                       .shape = shape,
                       .bytes = {view, std::make_shared<const Values>(grid)}};
  });
}

StoredArray stored_as(Scalar type, const Shape& shape, const Values& grid, bool column_major) {
  StoredArray array{type, shape, column_major};
  Buffer<char> bytes(array.size());
  visit_scalar(type, [&]<class T>(T zero) {
    const CellCoder<T> coder(type, {});
    Walk walk = Walk::stored(shape, column_major);
    for (std::size_t to = 0; to < bytes.size(); to += sizeof(T)) {
      const double value = grid[walk.next()];
      store(std::isnan(value) ? coder.left_missing(zero) : coder.nearest(value), &bytes[to]);
    }
  });
  array.bytes = Bytes::own(std::move(bytes));
  return array;
}

}  // namespace tenfill::io
