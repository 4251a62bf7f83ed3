#pragma once

#include <functional>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "io/array/scalar.hpp"
#include "io/bytes.hpp"
#include "tenfill/cells.hpp"
#include "tenfill/values.hpp"

namespace tenfill::io {

/// An array as a file holds it.
struct StoredArray {
  Scalar type{};
  Shape shape{};
  /// Whether the first axis varies fastest.
  bool column_major = false;
  /// Whether numbers are big-endian.
  bool swapped = false;
  Bytes bytes{};

  /// The bytes that the type and shape call for. Throws InputError where tenfill does not take the
  /// type or shape, or where the count overflows.
  [[nodiscard]] std::size_t size() const;

  /// Throws InputError unless there is memory for the bytes and for the grid that they make.
  void require_room() const;

  /// Takes the array's bytes from the start of `rest`. Throws InputError where there are too few.
  void take(const Bytes& rest);

  /// Whether any cell is stored as this number.
  [[nodiscard]] bool holds(long double number) const;
};

/// What stored numbers mean. A long double holds every 64-bit integer exactly.
struct Coding {
  /// Stored numbers that mean missing, besides NaN.
  std::vector<long double> codes{};
  /// Stored numbers outside these mean missing too.
  long double least = -std::numeric_limits<long double>::infinity();
  long double most = std::numeric_limits<long double>::infinity();
  /// A cell's value is its stored number × scale + offset.
  double scale = 1;
  double offset = 0;

  [[nodiscard]] bool packed() const { return scale != 1 || offset != 0; }

  friend bool operator==(const Coding&, const Coding&) = default;
};

/// For each cell in row-major order, whether it is missing whatever it holds. May be empty.
using Hidden = std::span<const std::uint8_t>;

/// Takes the bytes of a file, piece by piece.
using Put = std::function<void(std::string_view)>;

/// The row-major grid of values, with NaN for missing cells. Shares the bytes where it can.
[[nodiscard]] Values decode(const StoredArray& array, const Coding& coding = {},
                            Hidden hidden = {});

/// The array's bytes again, with its missing cells taken from `grid`. A fill becomes the nearest
/// stored number that does not mean missing; where `grid` is NaN the cell stays missing.
void encode(const StoredArray& array, const Coding& coding, Hidden hidden, const Values& grid,
            const Put& put);

/// The array in a shape that is nowhere shorter. Its new cells hold `padding`, or 0 where an
/// integer would have to be NaN.
[[nodiscard]] StoredArray resized(const StoredArray& array, const Shape& shape,
                                  long double padding);

/// A grid as a row-major array of its own precision, sharing its numbers.
[[nodiscard]] StoredArray stored_grid(const Shape& shape, const Values& grid);

/// A grid as an array of another type or order, rounded and clamped. NaN becomes 0 in integers.
[[nodiscard]] StoredArray stored_as(Scalar type, const Shape& shape, const Values& grid,
                                    bool column_major = false);

}  // namespace tenfill::io
