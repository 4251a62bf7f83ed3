#include "io/formats/nifti.hpp"

#include <fmt/format.h>
#include <nifti2_io.h>

#include <cmath>

#include "io/formats/formats.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

constexpr std::size_t kNiftiMostAxes = 7;
/// Four bytes after the header say whether extensions follow.
constexpr std::size_t kNiftiExtender = 4;

constexpr std::array<std::pair<int, Scalar>, 11> kNiftiTypes{{
    {DT_UINT8, kUint8},
    {DT_INT8, {Scalar::integer, 1}},
    {DT_UINT16, kUint16},
    {DT_INT16, {Scalar::integer, 2}},
    {DT_UINT32, {Scalar::natural, 4}},
    {DT_INT32, {Scalar::integer, 4}},
    {DT_UINT64, {Scalar::natural, 8}},
    {DT_INT64, {Scalar::integer, 8}},
    {DT_FLOAT32, kFloat32},
    {DT_FLOAT64, kFloat64},
    {DT_RGB24, kUint8},
}};

template <class Header>
void add_nifti_axes(const Header& header, ArrayContent& content) {
  constexpr std::array kNames{"x", "y", "z", "t", "u", "v", "w"};
  constexpr int kSpaceAndTime = 4;
  if (header.dim[0] < 1 || header.dim[0] > static_cast<int>(kNiftiMostAxes)) {
    throw InputError(fmt::format("the header is damaged: it names {} axes", header.dim[0]));
  }
  const std::size_t first = header.datatype == DT_RGB24 ? 1 : 0;
  if (first == 1) content.axes.push_back({.size = 3, .name = "channel", .ordered = false});
  for (int n = 1; n <= header.dim[0]; ++n) {
    if (header.dim[n] < 0) throw InputError("the header is damaged: an axis has a negative length");
    content.axes.push_back(
        {.size = static_cast<std::size_t>(header.dim[n]), .name = kNames[n - 1]});
    if (n <= kSpaceAndTime) content.axes.back().ordered = true;
  }
  content.layers.front().array.shape = shape_of(content.axes);
  if (header.dim[0] < 2) return;
  content.picture = {.row_axis = first + 1, .column_axis = first};
  if (first == 1) content.picture->channel_axis = 0;
}

template <class Header>
ArrayContent nifti_content(const Bytes& file, int version) {
  if (file.view.size() < sizeof(Header)) throw InputError("the file is truncated in its header");
  auto header = load<Header>(file.view.data());
  ArrayContent content{.kind = fmt::format("NIfTI-{} volume", version)};
  Layer& layer = content.layers.front();
  layer.array = {.column_major = true, .swapped = header.sizeof_hdr != sizeof header};
  if (layer.array.swapped) swap_nifti_header(&header, version);
  if (header.magic[1] != '+') {
    throw InputError("it is the header of a .hdr and .img pair; save the volume as one .nii file");
  }
  const auto type =
      std::ranges::find(kNiftiTypes, int{header.datatype}, &std::pair<int, Scalar>::first);
  if (type == kNiftiTypes.end()) {
    throw InputError(fmt::format("its voxels are {}; tenfill takes integers, floats and RGB",
                                 nifti_datatype_string(header.datatype)));
  }
  layer.array.type = type->second;
  add_nifti_axes(header, content);
  if (std::isnormal(header.scl_slope) && header.datatype != DT_RGB24) {
    layer.coding.scale = header.scl_slope;
    layer.coding.offset = std::isfinite(header.scl_inter) ? header.scl_inter : 0;
  }
  const double start =
      std::fmax(static_cast<double>(header.vox_offset), sizeof header + kNiftiExtender);
  layer.array.take(
      file.part(static_cast<std::size_t>(std::min(start, static_cast<double>(file.view.size())))));
  return content;
}

std::unique_ptr<Dataset> read_nifti(const Path& path, const ReadOptions& options) {
  const Bytes file = read_unpacked(path);
  return std::make_unique<EmbeddedDataset>(file, parse_nifti(file), options);
}

void check_nifti(const Export& what) {
  const Shape& shape = what.data.shape();
  if (shape.size() > kNiftiMostAxes || std::ranges::max(shape) > INT16_MAX) {
    throw InputError(fmt::format("the data is {}, and NIfTI holds {} axes of up to {} cells",
                                 fmt::join(shape, " x "), kNiftiMostAxes, INT16_MAX));
  }
}

void write_nifti(const Export& what, const Path& path) {
  const StoredArray array = exported_array(what, true);
  std::array<std::int64_t, kNiftiMostAxes + 1> lengths{};
  lengths.fill(1);
  lengths[0] = static_cast<std::int64_t>(array.shape.size());
  std::ranges::copy(array.shape, &lengths[1]);
  const int type =
      std::ranges::find(kNiftiTypes, array.type, &std::pair<int, Scalar>::second)->first;
  const std::unique_ptr<nifti_1_header, decltype(&std::free)> header(
      nifti_make_new_n1_header(lengths.data(), type), &std::free);
  if (!header) throw std::bad_alloc();
  std::string start(sizeof *header + kNiftiExtender, '\0');
  header->vox_offset = static_cast<float>(start.size());
  store(*header, start.data());
  Sink sink(path);
  sink.write(start);
  sink.write(array.bytes.view);
  sink.close();
}

}  // namespace

ArrayContent parse_nifti(const Bytes& file) {
  nifti_set_debug_level(0);
  // The library reads the header in place, so it needs an aligned copy.
  nifti_2_header start{};
  const std::size_t size = file.view.copy(reinterpret_cast<char*>(&start), sizeof start);
  if (size < sizeof(nifti_1_header)) throw InputError("it is truncated, or not a NIfTI volume");
  const int version = nifti_header_version(reinterpret_cast<const char*>(&start), size);
  if (version == 1) return nifti_content<nifti_1_header>(file, version);
  if (version == 2) return nifti_content<nifti_2_header>(file, version);
  throw InputError("it is not a NIfTI volume: it does not start as .nii files do");
}

void define_nifti(Format& format) {
  format.gzip = true;
  format.read = read_nifti;
  format.check = check_nifti;
  format.write = write_nifti;
}

}  // namespace tenfill::io
