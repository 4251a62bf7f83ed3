#include "io/array/layer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "core/memory.hpp"
#include "io/array/walk.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// A mark for each cell of `shape`, on a longer axis whose new steps have `added` or else repeat
/// the last.
template <class Mark>
std::vector<Mark> lengthened_marks(const std::vector<Mark>& marks, const Shape& shape,
                                   std::size_t axis, std::size_t steps, std::optional<Mark> added) {
  const std::size_t step = strides(shape)[axis];
  const std::size_t run = step * shape[axis];
  std::vector<Mark> longer;
  for (std::size_t from = 0; from < marks.size(); from += run) {
    longer.insert(longer.end(), &marks[from], &marks[from] + run);
    for (std::size_t k = 0; k < steps * step; ++k) {
      longer.push_back(added.value_or(marks[from + run - step + k % step]));
    }
  }
  return longer;
}

}  // namespace

ValueRange Layer::range() const {
  const bool whole = array.type.kind != Scalar::real;
  const auto unpack = [&](long double stored) {
    return static_cast<double>(stored) * coding.scale + coding.offset;
  };
  const double one = unpack(whole ? std::max(coding.least, array.type.lowest()) : coding.least);
  const double other = unpack(whole ? std::min(coding.most, array.type.highest()) : coding.most);
  return {std::min(one, other), std::max(one, other), whole && !coding.packed()};
}

bool Layer::answers_to(const std::string& name) const {
  const std::string& own = variable.name;
  return own.empty() || name.empty() || own == name || leaf_name(own) == name;
}

void Layer::add_missing_code(long double code, bool show_stored) {
  if (std::isnan(code)) return;
  const long double step = (code - coding.offset) / coding.scale;
  const long double stored = array.type.kind == Scalar::real ? step : std::rint(step);
  const bool as_typed =
      !coding.packed() || (show_stored && !array.holds(stored) && array.holds(code));
  coding.codes.push_back(as_typed ? code : stored);
}

void Layer::hide(const std::vector<std::uint8_t>& gaps) {
  hidden.resize(gaps.size(), 0);
  for (std::size_t at = 0; at < gaps.size(); ++at) hidden[at] |= gaps[at];
}

void Layer::destine(const std::vector<std::uint8_t>& marks, Fate fate) {
  fates.resize(marks.size(), Fate::fill);
  for (std::size_t at = 0; at < marks.size(); ++at) {
    if (marks[at] != 0) fates[at] = std::max(fates[at], fate);
  }
}

void Layer::extend(std::size_t axis, std::size_t steps) {
  if (steps >= kUnseen) throw InputError(fmt::format("--horizon {} is too long", steps));
  const Shape before = array.shape;
  Shape shape = before;
  shape[axis] += steps;
  array = resized(array, shape, coding.codes.empty() ? NAN : coding.codes.front());
  hidden.resize(cell_count(before), 0);
  hidden = lengthened_marks<std::uint8_t>(hidden, before, axis, steps, 1);
  fates = lengthened_marks<Fate>(fates, before, axis, steps, std::nullopt);
}

StoredArray Layer::filled(const Values& grid) const {
  Buffer<char> bytes(array.size());
  char* end = bytes.data();
  encode(array, coding, hidden, grid,
         [&](std::string_view piece) { end = std::ranges::copy(piece, end).out; });
  StoredArray result = array;
  result.bytes = Bytes::own(std::move(bytes));
  return result;
}

void Layer::check_convertible() const {
  if (array.type.size != 8 || !range().whole) return;
  const Values values = decode(array, coding, hidden);
  Walk walk = Walk::stored(array.shape, array.column_major);
  for (std::size_t from = 0; from < array.bytes.view.size(); from += 8) {
    const double value = values[walk.next()];
    if (!(std::abs(value) >= 0x1p53)) continue;
    const auto bits = load<std::uint64_t>(&array.bytes.view[from], array.swapped);
    const long double exact = array.type.kind == Scalar::integer
                                  ? static_cast<long double>(static_cast<std::int64_t>(bits))
                                  : static_cast<long double>(bits);
    if (exact == value) continue;
    throw InputError(fmt::format("the integer {:.0f} would be rounded in another format", exact));
  }
}

MissingCode::MissingCode(const std::string& word) {
  const std::size_t start = word.rfind('=') + 1;
  if (start > 0) variable = word.substr(0, start - 1);
  char* end = nullptr;
  code = std::strtold(&word[start], &end);
  if (start == word.size() || *end != '\0') {
    throw InputError(fmt::format("--missing {} is not a number, and the file holds numbers", word));
  }
}

bool has_few_values(const Values& values) {
  constexpr std::size_t kMostClasses = 64;
  std::set<double> seen;
  double last = NAN;
  for (std::size_t at = 0; at < values.size() && seen.size() <= kMostClasses; ++at) {
    const double value = values[at];
    if (value != last && !std::isnan(value)) seen.insert(last = value);
  }
  return seen.size() <= kMostClasses;
}

}  // namespace tenfill::io
