#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <type_traits>
#include <vector>

#include "io/array/stored.hpp"

namespace tenfill::io {

/// A Coding applied to single stored numbers of type T.
template <class T>
class CellCoder {
 public:
  CellCoder(Scalar type, const Coding& coding)
      : scale_(coding.scale), offset_(coding.offset), packed_(coding.packed()) {
    const long double lowest = type.lowest();
    const long double highest = type.highest();
    const long double least = kWhole ? std::ceil(coding.least) : coding.least;
    const long double most = kWhole ? std::floor(coding.most) : coding.most;
    least_ = narrow(std::clamp(least, lowest, highest));
    most_ = narrow(std::clamp(most, lowest, highest));
    ranged_ = least > lowest || most < highest;
    for (const long double code : coding.codes) {
      const bool held = kWhole ? code >= lowest && code <= highest && code == std::floor(code)
                               : std::isinf(code) || std::isfinite(float_of(narrow(code)));
      if (held) codes_.push_back(narrow(code));
      // The end of a float's range is often written with a few digits, as -3.40282e+38.
      if (!kWhole && std::abs(std::abs(code) / highest - 1) < (sizeof(T) > 2 ? 1e-3 : 0)) {
        codes_.push_back(narrow(std::copysign(highest, code)));
      }
    }
  }

  [[nodiscard]] bool is_code(T stored) const {
    bool found = false;
    for (const T code : codes_) found |= stored == code;
    return found;
  }

  [[nodiscard]] bool missing(T stored) const {
    bool gap = is_code(stored) || (ranged_ && (stored < least_ || stored > most_));
    if constexpr (!kWhole) gap |= std::isnan(float_of(stored));
    return gap;
  }

  [[nodiscard]] double value(T stored) const {
    return packed_ ? float_of(stored) * scale_ + offset_ : float_of(stored);
  }

  /// The stored number nearest to a value, among those that do not mean missing.
  [[nodiscard]] T nearest(double value) const {
    const double exact = packed_ ? (value - offset_) / scale_ : value;
    T up = exact <= float_of(least_)  ? least_
           : exact >= float_of(most_) ? most_
                                      : static_cast<T>(kWhole ? std::rint(exact) : exact);
    if (!missing(up)) return up;
    T down = up;
    while (missing(up) && up < most_) up = neighbour(up, 1);
    while (missing(down) && down > least_) down = neighbour(down, -1);
    if (missing(up) || missing(down)) return missing(up) ? down : up;
    return float_of(up) - exact <= exact - float_of(down) ? up : down;
  }

  /// What a cell that is left missing holds: its own code, or else any way to say missing.
  [[nodiscard]] T left_missing(T stored) const {
    return missing(stored) ? stored : missing_code().value_or(stored);
  }

  /// A stored number that means missing, which an integer may lack.
  [[nodiscard]] std::optional<T> missing_code() const {
    if (!codes_.empty()) return codes_.front();
    if constexpr (kWhole) return std::nullopt;
    return static_cast<T>(std::nan(""));
  }

 private:
  static constexpr bool kWhole = std::is_integral_v<T>;

  static double float_of(T stored) { return static_cast<double>(stored); }

  static T narrow(long double number) {
    if constexpr (kWhole) return static_cast<T>(number);
    return static_cast<T>(static_cast<double>(number));
  }

  static T neighbour(T stored, int side) {
    if constexpr (kWhole) {
      return static_cast<T>(stored + side);
    } else if constexpr (std::is_same_v<T, Half>) {
      return Half(stored + side * std::max(std::abs(float_of(stored)) / 1024, 0x1p-24));
    } else {
      // Beside 0 lie subnormal numbers, which programs that flush them would read as 0 again.
      if (stored == 0) return side * std::numeric_limits<T>::min();
      return std::nextafter(stored, side * std::numeric_limits<T>::infinity());
    }
  }

  std::vector<T> codes_;
  T least_;
  T most_;
  double scale_;
  double offset_;
  bool packed_;
  bool ranged_;
};

}  // namespace tenfill::io
