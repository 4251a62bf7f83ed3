#include "io/formats/mat5.hpp"

#include <fmt/format.h>
#include <matio.h>

#include "io/deflate.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

constexpr std::size_t kMatHeader = 128;
constexpr std::size_t kSubsystemAt = 116;
constexpr std::size_t kMatTag = 8;

struct MatlabType {
  std::string_view name;
  int class_number;
  std::uint32_t tag;
  Scalar scalar;
};

constexpr std::array<MatlabType, 11> kMatlabTypes{{
    {"double", MAT_C_DOUBLE, MAT_T_DOUBLE, kFloat64},
    {"single", MAT_C_SINGLE, MAT_T_SINGLE, kFloat32},
    {"int8", MAT_C_INT8, MAT_T_INT8, {Scalar::integer, 1}},
    {"uint8", MAT_C_UINT8, MAT_T_UINT8, kUint8},
    {"int16", MAT_C_INT16, MAT_T_INT16, {Scalar::integer, 2}},
    {"uint16", MAT_C_UINT16, MAT_T_UINT16, kUint16},
    {"int32", MAT_C_INT32, MAT_T_INT32, {Scalar::integer, 4}},
    {"uint32", MAT_C_UINT32, MAT_T_UINT32, {Scalar::natural, 4}},
    {"int64", MAT_C_INT64, MAT_T_INT64, {Scalar::integer, 8}},
    {"uint64", MAT_C_UINT64, MAT_T_UINT64, {Scalar::natural, 8}},
    {"logical", MAT_C_UINT8, MAT_T_UINT8, {Scalar::boolean, 1}},
}};

template <class Key>
MatlabType matlab_type(const Key& key, Key MatlabType::*member) {
  const auto found = std::ranges::find(kMatlabTypes, key, member);
  return found == kMatlabTypes.end() ? MatlabType{"", 0, 0, kNotNumeric} : *found;
}

std::size_t mat_padding(std::size_t size) { return (kMatTag - size % kMatTag) % kMatTag; }

struct MatElement {
  std::uint32_t type = 0;
  std::string_view data;
};

/// Takes the element at the start of `rest` off it.
MatElement next_element(std::string_view& rest, bool swapped) {
  if (rest.size() < kMatTag) throw InputError("the file is truncated within a variable");
  const auto type = load<std::uint32_t>(rest.data(), swapped);
  // Up to four bytes of data share one word with their type and size.
  const bool small = type >> 16 != 0;
  const std::size_t start = small ? 4 : kMatTag;
  const std::size_t size = small ? type >> 16 : load<std::uint32_t>(&rest[4], swapped);
  if (size > rest.size() - start) {
    throw InputError(
        fmt::format("the file is truncated: a variable promises {} bytes, and {} follow", size,
                    rest.size() - start));
  }
  const MatElement element{type & 0xffff, rest.substr(start, size)};
  const std::size_t padding = type == MAT_T_COMPRESSED ? 0 : mat_padding(start + size);
  rest.remove_prefix(std::min(start + size + padding, rest.size()));
  return element;
}

void append_tag(std::string& bytes, std::uint32_t type, std::size_t size, bool swapped) {
  bytes.resize(bytes.size() + kMatTag);
  store(type, &bytes[bytes.size() - kMatTag], swapped);
  store(static_cast<std::uint32_t>(size), &bytes[bytes.size() - 4], swapped);
}

void append_element(std::string& bytes, std::uint32_t type, std::string_view data, bool swapped) {
  append_tag(bytes, type, data.size(), swapped);
  bytes.append(data).append(mat_padding(data.size()), '\0');
}

void append_numbers(std::string& bytes, const StoredArray& array, bool swapped) {
  const std::size_t start = bytes.size() + kMatTag;
  append_element(bytes, matlab_type(array.type, &MatlabType::scalar).tag, array.bytes.view,
                 swapped);
  for (std::size_t at = start, end = start + array.size(); swapped && at < end;
       at += array.type.size) {
    std::reverse(&bytes[at], &bytes[at + array.type.size]);
  }
}

std::string matrix_frame(const Mat5Frames::Surround& around, std::span<const StoredArray> parts,
                         bool swapped) {
  std::size_t size = around.before.size() + around.after.size();
  for (const StoredArray& part : parts) size += part.size() + 2 * kMatTag;
  std::string frame;
  frame.reserve(size);
  frame += around.before;
  for (const StoredArray& part : parts) append_numbers(frame, part, swapped);
  const std::size_t growth = frame.size() - around.before.size() - around.gap;
  for (const std::size_t tag : around.tags) {
    char* length = &frame[tag + 4];
    store(static_cast<std::uint32_t>(load<std::uint32_t>(length, swapped) + growth), length,
          swapped);
  }
  // The second word of a sparse matrix's flags is the room for its entries.
  if (around.sparse) {
    store(static_cast<std::uint32_t>(parts.back().shape[0]),
          &frame[around.tags.back() + 2 * kMatTag + 4], swapped);
  }
  return std::move(frame += around.after);
}

std::string compressed_frame(const std::string& frame, bool swapped) {
  const std::string packed = deflate_bytes(frame);
  std::string tag;
  append_tag(tag, MAT_T_COMPRESSED, packed.size(), swapped);
  return tag + packed;
}

}  // namespace

Scalar matlab_scalar(int class_number) {
  return matlab_type(class_number, &MatlabType::class_number).scalar;
}

Scalar matlab_scalar(std::string_view class_name) {
  return matlab_type(class_name, &MatlabType::name).scalar;
}

Mat5Frames::Mat5Frames(Bytes file) : file_(std::move(file)) {
  const std::string_view mark = file_.view.size() < kMatHeader ? "" : file_.view.substr(124, 4);
  using namespace std::string_view_literals;
  swapped_ = mark == "\1\0MI"sv;
  if (!swapped_ && mark != "\0\1IM"sv) {
    throw InputError(file_.view.starts_with("MATLAB")
                         ? "the file is truncated or damaged within its header"
                         : "it is not a MAT-file; in Octave, use save -v7");
  }
  for (std::string_view rest = file_.view.substr(kMatHeader); !rest.empty();) {
    const char* start = rest.data();
    const std::uint32_t type = next_element(rest, swapped_).type;
    if (type != MAT_T_MATRIX && type != MAT_T_COMPRESSED) {
      throw InputError(fmt::format("the file is damaged: no variable starts at byte {}",
                                   start - file_.view.data()));
    }
    frames_.emplace_back(start, rest.data());
  }
}

Mat5Frames::Surround Mat5Frames::cut(std::size_t variable, const std::vector<std::size_t>& fields,
                                     std::span<StoredArray> parts) const {
  Bytes whole{frames_[variable], file_.owner};
  std::string_view rest = whole.view;
  if (const MatElement frame = next_element(rest, swapped_); frame.type == MAT_T_COMPRESSED) {
    whole = inflate_bytes(frame.data);
  }
  rest = whole.view;
  Surround around{variable};
  const auto enter = [&](std::size_t skipped) {
    around.tags.push_back(rest.data() - whole.view.data());
    const std::string_view inner = next_element(rest, swapped_).data;
    for (rest = inner; skipped > 0; --skipped) next_element(rest, swapped_);
  };
  // Flags, shape and name come first; a struct then has two elements that name its fields.
  for (const std::size_t field : fields) enter(5 + field);
  enter(3);
  around.before.assign(whole.view.data(), rest.data());
  // MATLAB stores numbers in the smallest type that holds them, whatever their class.
  for (StoredArray& part : parts) {
    const MatElement numbers = next_element(rest, swapped_);
    const Scalar type = matlab_type(numbers.type, &MatlabType::tag).scalar;
    const std::size_t count = type.supported() ? numbers.data.size() / type.size : 0;
    part = {.type = type,
            .shape = {count},
            .swapped = swapped_,
            .bytes = {numbers.data.substr(0, count * type.size), whole.owner}};
  }
  around.after.assign(rest.data(), whole.view.end());
  around.gap = whole.view.size() - around.before.size() - around.after.size();
  return around;
}

Mat5Frames::Surround Mat5Frames::surround(std::size_t variable, std::size_t cells,
                                          const std::vector<std::size_t>& fields) const {
  StoredArray numbers;
  Surround around = cut(variable, fields, {&numbers, 1});
  if (numbers.shape[0] != cells) {
    throw InputError(fmt::format("the file is damaged: a variable promises {} cells, and holds {}",
                                 cells, numbers.shape[0]));
  }
  return around;
}

std::pair<Mat5Frames::Surround, std::array<StoredArray, 3>> Mat5Frames::surround_sparse(
    std::size_t variable, const std::vector<std::size_t>& fields) const {
  std::array<StoredArray, 3> parts;
  Surround around = cut(variable, fields, parts);
  around.sparse = true;
  return {std::move(around), std::move(parts)};
}

void Mat5Frames::write(const Path& path, const Surround& around,
                       std::span<const StoredArray> parts) const {
  const std::string_view old = frames_[around.variable];
  std::string frame = matrix_frame(around, parts, swapped_);
  if (load<std::uint32_t>(old.data(), swapped_) == MAT_T_COMPRESSED) {
    frame = compressed_frame(frame, swapped_);
  }
  // The header points to the data of the file's objects, which moves if it comes later.
  const auto from = static_cast<std::size_t>(old.data() - file_.view.data());
  std::string header(file_.view.substr(0, kMatHeader));
  const auto subsystem = load<std::uint64_t>(&header[kSubsystemAt], swapped_);
  if (subsystem > from && subsystem < file_.view.size()) {
    store<std::uint64_t>(subsystem + frame.size() - old.size(), &header[kSubsystemAt], swapped_);
  }
  Sink sink(path);
  sink.write(header);
  sink.write(file_.view.substr(kMatHeader, from - kMatHeader));
  sink.write(frame);
  sink.write(file_.view.substr(from + old.size()));
  sink.close();
}

void require_mat5_room(double bytes) {
  if (bytes < 0x1p31 - 1024) return;
  throw InputError(
      fmt::format("the array takes {:.3g} GB, and a MAT-file of version 5 holds 2; write .h5, "
                  "which MATLAB reads",
                  bytes / 1e9));
}

void write_mat5(const Path& path, const std::string& name, const StoredArray& array) {
  const int class_number = matlab_type(array.type, &MatlabType::scalar).class_number;
  std::vector<std::int32_t> lengths(array.shape.begin(), array.shape.end());
  if (lengths.size() == 1) lengths.push_back(1);
  std::string head;
  append_element(head, MAT_T_UINT32, Bytes::own(std::vector{class_number, 0}).view, false);
  append_element(head, MAT_T_INT32, Bytes::own(std::move(lengths)).view, false);
  append_element(head, MAT_T_INT8, name, false);
  Mat5Frames::Surround around{.tags = {0}};
  append_element(around.before, MAT_T_MATRIX, head, false);

  Sink sink(path);
  sink.write(
      fmt::format("{:116}{}\1IM", "MATLAB 5.0 MAT-file, written by tenfill", std::string(9, '\0')));
  sink.write(matrix_frame(around, {&array, 1}, false));
  sink.close();
}

}  // namespace tenfill::io
