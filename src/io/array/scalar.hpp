#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

namespace tenfill::io {

static_assert(std::endian::native == std::endian::little, "files are read on little-endian hosts");

/// The type of the numbers in a file.
struct Scalar {
  /// As NumPy spells them.
  enum Kind : char { boolean = 'b', integer = 'i', natural = 'u', real = 'f' };

  Kind kind = real;
  std::size_t size = 8;

  /// Whether this is one of the types that visit_scalar knows.
  [[nodiscard]] bool supported() const;
  /// "uint8", "float32".
  [[nodiscard]] std::string name() const;
  [[nodiscard]] long double lowest() const;
  [[nodiscard]] long double highest() const;

  friend bool operator==(const Scalar&, const Scalar&) = default;
};

/// Stands for text, records and all else that is not a plain number.
inline constexpr Scalar kNotNumeric{Scalar::real, 0};
inline constexpr Scalar kUint8{Scalar::natural, 1};
inline constexpr Scalar kUint16{Scalar::natural, 2};
inline constexpr Scalar kFloat32{Scalar::real, 4};
inline constexpr Scalar kFloat64{Scalar::real, 8};

/// An IEEE 754 number of 16 bits.
struct Half {
  Half() = default;
  explicit Half(double value);
  operator float() const;

  std::uint16_t bits;
};

/// Calls `use` with a zero of the C++ type that stands for `type`.
template <class Use>
decltype(auto) visit_scalar(Scalar type, Use&& use) {
  if (type.kind == Scalar::real) {
    return type.size == 8 ? use(double{}) : type.size == 4 ? use(float{}) : use(Half{});
  }
  const bool sign = type.kind == Scalar::integer;
  if (type.size == 1) return sign ? use(std::int8_t{}) : use(std::uint8_t{});
  if (type.size == 2) return sign ? use(std::int16_t{}) : use(std::uint16_t{});
  if (type.size == 4) return sign ? use(std::int32_t{}) : use(std::uint32_t{});
  return sign ? use(std::int64_t{}) : use(std::uint64_t{});
}

/// The number at an address of any alignment; `swapped` means big-endian.
template <class T>
[[nodiscard]] T load(const char* from, bool swapped = false) {
  std::array<char, sizeof(T)> bytes;
  std::memcpy(bytes.data(), from, sizeof(T));
  if (swapped) std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

template <class T>
void store(T value, char* into, bool swapped = false) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  if (swapped) std::ranges::reverse(bytes);
  std::memcpy(into, bytes.data(), sizeof(T));
}

}  // namespace tenfill::io
