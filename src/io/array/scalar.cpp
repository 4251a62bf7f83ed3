#include "io/array/scalar.hpp"

#include <cfloat>
#include <cmath>

namespace tenfill::io {
namespace {

constexpr double kHighestHalf = 65504;

}  // namespace

bool Scalar::supported() const {
  if (kind == boolean) return size == 1;
  const bool wide = size == 2 || size == 4 || size == 8;
  return kind == real ? wide : (kind == integer || kind == natural) && (wide || size == 1);
}

std::string Scalar::name() const {
  if (kind == boolean) return "bool";
  return (kind == real ? "float" : kind == integer ? "int" : "uint") + std::to_string(8 * size);
}

long double Scalar::lowest() const {
  if (kind == real) return -highest();
  return kind == integer ? -highest() - 1 : 0;
}

long double Scalar::highest() const {
  if (kind == boolean) return 1;
  if (kind == real) return size == 8 ? DBL_MAX : size == 4 ? FLT_MAX : kHighestHalf;
  return std::ldexp(1.0L, static_cast<int>(8 * size) - (kind == integer ? 1 : 0)) - 1;
}

Half::Half(double value) : bits(std::signbit(value) ? 0x8000 : 0) {
  const double size = std::abs(value);
  if (!(size <= kHighestHalf)) {
    bits |= std::isnan(value) ? 0x7e00 : 0x7c00;
  } else if (size > 0) {
    // A mantissa that rounds up to the next power of two carries into the exponent.
    const int exponent = std::max(std::ilogb(size), -14);
    bits |= ((exponent + 14) << 10) + std::lrint(std::ldexp(size, 10 - exponent));
  }
}

Half::operator float() const {
  const int exponent = (bits >> 10) & 31;
  const int mantissa = bits & 1023;
  float size = mantissa == 0 ? INFINITY : NAN;
  if (exponent < 31) {
    size = std::ldexp(static_cast<float>(exponent == 0 ? mantissa : mantissa + 1024),
                      std::max(exponent, 1) - 25);
  }
  return (bits & 0x8000) != 0 ? -size : size;
}

}  // namespace tenfill::io
