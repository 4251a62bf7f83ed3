#include "io/formats/npy.hpp"

#include <fmt/format.h>

#include <charconv>

#include "io/array/array_dataset.hpp"
#include "io/formats/formats.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

[[noreturn]] void refuse_npy_header(std::string_view key) {
  throw InputError(fmt::format("the .npy header is damaged: it has no valid '{}'", key));
}

void skip_any(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

/// The text of a Python dictionary from the value of `key` on.
std::string_view npy_entry(std::string_view dictionary, std::string_view key) {
  for (const char quote : {'\'', '"'}) {
    const std::size_t at = dictionary.rfind(fmt::format("{0}{1}{0}", quote, key));
    if (at == std::string_view::npos) continue;
    dictionary.remove_prefix(at + key.size() + 2);
    skip_any(dictionary, ": \t\n");
    if (!dictionary.empty()) return dictionary;
  }
  refuse_npy_header(key);
}

Shape npy_shape(std::string_view text) {
  if (!text.starts_with('(')) refuse_npy_header("shape");
  text.remove_prefix(1);
  Shape shape;
  // Python 2 wrote long integers as 3L.
  for (skip_any(text, " "); !text.starts_with(')'); skip_any(text, "L, ")) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), shape.emplace_back());
    if (error != std::errc()) refuse_npy_header("shape");
    text.remove_prefix(end - text.begin());
  }
  return shape;
}

void parse_npy_type(std::string_view text, NpyHeader& header) {
  header.array.type = kNotNumeric;
  header.descr = "records";
  if (text.starts_with('[')) return;
  const std::size_t end = text.find(text.front(), 1);
  if (end > 32) refuse_npy_header("descr");  // npos too
  std::string_view descr = text.substr(1, end - 1);
  header.descr = descr;
  header.array.swapped = descr.starts_with('>');
  skip_any(descr, "<>|=");
  if (descr.size() != 2) return;
  header.array.type = {static_cast<Scalar::Kind>(descr[0]),
                       static_cast<std::size_t>(descr[1] - '0')};
}

std::unique_ptr<Dataset> read_npy(const Path& path, const ReadOptions& options) {
  const Bytes file = read_unpacked(path);
  ArrayContent content;
  content.layers.front().array = parse_npy(file);
  content.kind = "NumPy array";
  return std::make_unique<EmbeddedDataset>(file, content, options, npy_header);
}

void write_npy(const Export& what, const Path& path) {
  const StoredArray array = exported_array(what);
  Sink sink(path);
  sink.write(npy_header(array));
  sink.write(array.bytes.view);
  sink.close();
}

}  // namespace

NpyHeader parse_npy_header(std::string_view file) {
  if (file.empty()) throw InputError("the file is empty");
  if (!file.starts_with(kNpyMagic.substr(0, file.size()))) {
    throw InputError("it is not a NumPy array: it does not start as .npy files do");
  }
  constexpr std::string_view kCutShort = "the file is truncated within its .npy header";
  if (file.size() < 12) throw InputError(std::string(kCutShort));
  const int version = file[6];
  if (version < 1 || version > 3) {
    throw InputError(fmt::format("the .npy version is {}; tenfill knows 1 to 3", version));
  }
  const std::size_t start = version == 1 ? 10 : 12;
  const std::size_t length =
      version == 1 ? load<std::uint16_t>(&file[8]) : load<std::uint32_t>(&file[8]);
  if (file.size() - start < length) throw InputError(std::string(kCutShort));

  const std::string_view dictionary = file.substr(start, length);
  NpyHeader header{.size = start + length};
  parse_npy_type(npy_entry(dictionary, "descr"), header);
  const std::string_view order = npy_entry(dictionary, "fortran_order");
  header.array.column_major = order.starts_with("True");
  if (!header.array.column_major && !order.starts_with("False")) refuse_npy_header("fortran_order");
  header.array.shape = npy_shape(npy_entry(dictionary, "shape"));
  return header;
}

StoredArray parse_npy(const Bytes& file) {
  NpyHeader header = parse_npy_header(file.view);
  if (!header.array.type.supported()) {
    throw InputError(
        fmt::format("the array's type is {}; tenfill takes integers and floats of up to 64 bits",
                    header.descr));
  }
  header.array.take(file.part(header.size));
  return header.array;
}

std::string npy_header(const StoredArray& array) {
  constexpr std::size_t kAlignment = 64;
  const char order = array.type.size == 1 ? '|' : array.swapped ? '>' : '<';
  std::string header =
      fmt::format("{}\1{}..{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': ({}{}), }}",
                  kNpyMagic, '\0', order, static_cast<char>(array.type.kind), array.type.size,
                  array.column_major ? "True" : "False", fmt::join(array.shape, ", "),
                  array.shape.size() == 1 ? "," : "");
  header.append(kAlignment - 1 - header.size() % kAlignment, ' ') += '\n';
  store(static_cast<std::uint16_t>(header.size() - 10), &header[8]);
  return header;
}

void define_npy(Format& format) {
  format.gzip = true;
  format.read = read_npy;
  format.write = write_npy;
}

}  // namespace tenfill::io
