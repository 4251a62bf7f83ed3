#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace tenfill::table {

static_assert(std::endian::native == std::endian::little);

/// Reads a field such as -12.345, of up to eight characters after its sign, within one word and
/// with no branch on its length. The eight bytes up to its end must be readable. The result is
/// parse_plain's, since the digits and the power of ten are exact and are divided once.
inline bool parse_short(std::string_view field, char mark, double& value) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  static constexpr double kScales[2][8] = {{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7},
                                           {-1, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7}};
  if (field.empty()) return false;
  const bool negative = field[0] == '-';
  const std::size_t size = field.size() - (negative ? 1 : 0);
  if (size - 1 >= 8 || field.back() == mark) return false;
  std::uint64_t word = 0;
  std::memcpy(&word, field.data() + field.size() - sizeof word, sizeof word);
  // Digits become their values, and what lies before the field zeros.
  word = (word ^ (kOnes * '0')) & (~std::uint64_t{0} << (64 - 8 * size));
  const std::uint64_t apart = word ^ (kOnes * static_cast<unsigned char>(mark ^ '0'));
  const std::uint64_t marks = (apart - kOnes) & ~apart & (kOnes << 7);
  // The bytes up to the first mark move one place on, over it.
  const std::uint64_t moved = marks == 0 ? 0 : marks ^ (marks - 1);
  word = (word & ~moved) | ((word << 8) & moved);
  if (((word | (word + kOnes * 6)) & (kOnes * 0xF0)) != 0) return false;
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  const auto digits = static_cast<std::uint32_t>(word * 10'000 + (word >> 32));
  value = digits / kScales[negative ? 1 : 0][std::countl_zero(moved) / 8 % 8];
  return true;
}

}  // namespace tenfill::table
