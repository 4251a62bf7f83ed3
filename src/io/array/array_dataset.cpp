#include "io/array/array_dataset.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>
#include <cstdlib>

#include "core/memory.hpp"
#include "io/array/walk.hpp"
#include "io/mask.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// Adds the codes of --missing. In packed data a code is a value, and so the nearest stored number;
/// where only the code itself is stored and users see such numbers, it is that.
void add_missing_codes(const std::vector<std::string>& words, ArrayContent& content) {
  const StoredArray& array = content.array;
  Coding& coding = content.coding;
  for (const std::string& word : words) {
    char* end = nullptr;
    const long double code = std::strtold(word.c_str(), &end);
    if (word.empty() || *end != '\0') {
      throw InputError(
          fmt::format("--missing {} is not a number, and the file holds numbers", word));
    }
    if (std::isnan(code)) continue;
    const long double step = (code - coding.offset) / coding.scale;
    const long double stored = array.type.kind == Scalar::real ? step : std::rint(step);
    const bool as_typed =
        !coding.packed() || (content.shows_stored && !array.holds(stored) && array.holds(code));
    coding.codes.push_back(as_typed ? code : stored);
  }
}

/// These are no error, since one call may read tables and arrays alike.
void warn_of_unused(const ReadOptions& options, ArrayContent& content) {
  const auto unused = [&](bool given, std::string_view flag) {
    if (given)
      content.warnings.push_back(fmt::format("{} does not apply to a {}", flag, content.kind));
  };
  unused(!options.index.empty(), "--index");
  unused(!options.value.empty(), "--value");
  unused(!options.columns.empty(), "--columns");
  unused(!options.skip_columns.empty(), "--skip-columns");
  unused(!options.sheet.empty(), "--sheet");
  unused(!options.variable.empty() && content.name.empty(), "--variable");
}

void refuse_negative_cell(const Observations& data, std::string_view method) {
  for (std::size_t at = 0; at < data.values().size(); ++at) {
    if (!(data.values()[at] < 0)) continue;
    const Cells cell = Cells::at_offsets(data.shape(), {&at, 1});
    std::vector<Index> place;
    for (std::size_t n = 0; n < cell.order(); ++n) place.push_back(cell.axis(n)[0]);
    throw InputError(fmt::format("the value at index ({}) is {:g}, and {} takes no negative values",
                                 fmt::join(place, ", "), data.values()[at], method));
  }
}

}  // namespace

ArrayDataset::ArrayDataset(ArrayContent content, const ReadOptions& options)
    : content_(std::move(content)) {
  warn_of_unused(options, content_);
  const Shape& shape = array().shape;
  add_missing_codes(options.missing, content_);
  if (!options.mask.empty()) {
    std::vector<std::uint8_t> gaps = read_mask(options.mask, shape, content_.picture);
    for (std::size_t at = 0; at < content_.hidden.size(); ++at) gaps[at] |= content_.hidden[at];
    content_.hidden = std::move(gaps);
    content_.details.push_back("gaps are where " + options.mask.string() + " is not 0");
  }
  observations_ = Observations::dense(content_.axes.empty() ? plain_axes(shape) : content_.axes,
                                      decode(array(), content_.coding, content_.hidden));
  if (!options.non_negative_for.empty()) {
    refuse_negative_cell(observations_, options.non_negative_for);
  }
}

std::vector<std::string> ArrayDataset::describe() const {
  const Coding& coding = content_.coding;
  std::vector<std::string> lines{fmt::format(
      "{}{}: {} of {}{}{}", content_.kind, name().empty() ? "" : ", variable " + name(),
      fmt::join(array().shape, " x "), array().type.name(),
      array().column_major ? ", column-major" : "", array().swapped ? ", big-endian" : "")};
  if (!coding.codes.empty()) {
    const std::vector<double> codes(coding.codes.begin(), coding.codes.end());
    lines.push_back(fmt::format("stored as missing: {:g}", fmt::join(codes, ", ")));
  }
  if (std::isfinite(coding.least) || std::isfinite(coding.most)) {
    lines.push_back(fmt::format("valid values: {:g} to {:g}", range().least, range().most));
  }
  if (coding.packed()) {
    lines.push_back(
        fmt::format("packed with scale {:g} and offset {:g}", coding.scale, coding.offset));
  }
  lines.insert(lines.end(), content_.details.begin(), content_.details.end());
  return lines;
}

ValueRange ArrayDataset::range() const {
  const Coding& coding = content_.coding;
  const bool whole = array().type.kind != Scalar::real;
  const auto unpack = [&](long double stored) {
    return static_cast<double>(stored) * coding.scale + coding.offset;
  };
  const double one = unpack(whole ? std::max(coding.least, array().type.lowest()) : coding.least);
  const double other = unpack(whole ? std::min(coding.most, array().type.highest()) : coding.most);
  return {std::min(one, other), std::max(one, other), whole && !coding.packed()};
}

void ArrayDataset::check_convertible() const {
  const StoredArray& stored = array();
  if (stored.type.size != 8 || !range().whole) return;
  Walk walk = Walk::stored(stored.shape, stored.column_major);
  for (std::size_t from = 0; from < stored.bytes.view.size(); from += 8) {
    const double value = observations_.values()[walk.next()];
    if (!(std::abs(value) >= 0x1p53)) continue;
    const auto bits = load<std::uint64_t>(&stored.bytes.view[from], stored.swapped);
    const long double exact = stored.type.kind == Scalar::integer
                                  ? static_cast<long double>(static_cast<std::int64_t>(bits))
                                  : static_cast<long double>(bits);
    if (exact == value) continue;
    throw InputError(fmt::format(
        "{}: the integer {:.0f} would be rounded in another format; write a {} file instead",
        source.string(), exact, extension_of(source)));
  }
}

void ArrayDataset::put_filled(const Values& grid, const Put& put) const {
  encode(array(), content_.coding, content_.hidden, grid, put);
}

StoredArray ArrayDataset::filled(const Values& grid) const {
  Buffer<char> bytes(array().size());
  char* end = bytes.data();
  put_filled(grid, [&](std::string_view piece) { end = std::ranges::copy(piece, end).out; });
  StoredArray result = array();
  result.bytes = Bytes::own(std::move(bytes));
  return result;
}

void EmbeddedDataset::write(const Values& grid, const Path& path) const {
  const std::string_view cells = array().bytes.view;
  Sink sink(path);
  sink.write({file_.view.begin(), cells.begin()});
  put_filled(grid, [&](std::string_view piece) { sink.write(piece); });
  sink.write({cells.end(), file_.view.end()});
  sink.close();
}

std::vector<std::uint8_t> fill_flags(const Values& known, const Values& grid) {
  std::vector<std::uint8_t> flags(known.size());
  for (std::size_t at = 0; at < flags.size(); ++at) {
    flags[at] = std::isnan(known[at]) && !std::isnan(grid[at]) ? 1 : 0;
  }
  return flags;
}

std::string plain_name(std::string_view name) {
  constexpr std::size_t kLongestInMatlab = 63;
  std::string plain(name.substr(name.rfind('/') + 1));
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  if (plain.empty() || std::isalpha(plain.front()) == 0) plain.insert(0, 1, 'x');
  return plain.substr(0, kLongestInMatlab);
}

StoredArray exported_array(const Export& what, bool column_major) {
  StoredArray floats = stored_grid(what.data.shape(), what.data.values());
  if (!what.flags && !column_major) return floats;
  return stored_as(what.flags ? kUint8 : floats.type, floats.shape, what.data.values(),
                   column_major);
}

}  // namespace tenfill::io
