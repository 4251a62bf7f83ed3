#include <fmt/format.h>

#include <cmath>
#include <map>

#include "core/memory.hpp"
#include "io/formats/h5_file.hpp"
#include "io/formats/h5_id.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// The type and byte order of plain numbers; h5py's booleans are enumerations of two members.
StoredArray h5_layout(hid_t type) {
  constexpr std::size_t kHalfBias = 15;
  StoredArray array{.type = kNotNumeric, .swapped = H5Tget_order(type) == H5T_ORDER_BE};
  const std::size_t size = H5Tget_size(type);
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_ENUM && H5Tget_nmembers(type) == 2) array.type = {Scalar::boolean, size};
  if (kind == H5T_INTEGER && H5Tget_precision(type) == 8 * size) {
    array.type = {H5Tget_sign(type) == H5T_SGN_NONE ? Scalar::natural : Scalar::integer, size};
  }
  if (kind == H5T_FLOAT && H5Tget_precision(type) == 8 * size &&
      (size != 2 || H5Tget_ebias(type) == kHalfBias)) {
    array.type = {Scalar::real, size};
  }
  return array;
}

Attribute h5_attribute(hid_t attribute) {
  constexpr double kMostBytes = 1 << 16;
  const H5Id type(H5Aget_type(attribute));
  const hssize_t count = H5Sget_simple_extent_npoints(H5Id(H5Aget_space(attribute)));
  const std::size_t size = H5Tget_size(type);
  if (count < 1 || static_cast<double>(count) * static_cast<double>(size) > kMostBytes) return {};
  if (H5Tis_variable_str(type) > 0) {
    char* text = nullptr;
    if (count != 1 || H5Aread(attribute, type, &text) < 0 || text == nullptr) return {};
    const std::unique_ptr<char, decltype(&H5free_memory)> freeing(text, &H5free_memory);
    return {.text = text};
  }
  const StoredArray layout = h5_layout(type);
  if (!layout.type.supported() && H5Tget_class(type) != H5T_STRING) return {};
  std::string bytes(count * size, '\0');
  if (H5Aread(attribute, type, bytes.data()) < 0) return {};
  if (layout.type.supported()) return Attribute::of_numbers(layout.type, bytes, layout.swapped);
  return {.text = bytes.substr(0, bytes.find('\0'))};
}

void read_h5_attributes(hid_t dataset, Variable& variable) {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5A_info_t*, void* all) -> herr_t {
    static_cast<std::vector<std::string>*>(all)->emplace_back(name);
    return 0;
  };
  if (H5Aiterate2(dataset, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &names) < 0) {
    throw InputError(
        fmt::format("the attributes of {} are damaged: {}", variable.name, h5_cause()));
  }
  for (const std::string& name : names) {
    variable.attributes[name] = h5_attribute(H5Id(H5Aopen(dataset, name.c_str(), H5P_DEFAULT)));
  }
}

/// Datasets' names by the reference that points to them.
using H5Names = std::map<hobj_ref_t, std::string>;

/// Names each axis after the first dimension scale that is attached to it.
void read_h5_scales(hid_t dataset, const H5Names& names, Variable& variable) {
  const std::size_t order = variable.array.shape.size();
  variable.dimensions.resize(order);
  if (!variable.attributes.contains("DIMENSION_LIST")) return;
  const H5Id attribute(H5Aopen(dataset, "DIMENSION_LIST", H5P_DEFAULT));
  const H5Id space(H5Aget_space(attribute));
  const H5Id type(H5Tvlen_create(H5T_STD_REF_OBJ));
  std::vector<hvl_t> scales(order);
  if (H5Sget_simple_extent_npoints(space) != static_cast<hssize_t>(order) ||
      H5Aread(attribute, type, scales.data()) < 0) {
    return;
  }
  for (std::size_t n = 0; n < order; ++n) {
    if (scales[n].len == 0) continue;
    const auto scale = names.find(*static_cast<const hobj_ref_t*>(scales[n].p));
    H5free_memory(scales[n].p);
    if (scale == names.end()) continue;
    variable.dimensions[n] = {scale->second.substr(scale->second.rfind('/') + 1), scale->second};
  }
}

Shape h5_shape(hid_t dataset, const std::string& name) {
  std::array<hsize_t, H5S_MAX_RANK> lengths{};
  std::array<hsize_t, H5S_MAX_RANK> limits{};
  const H5Id space(H5Dget_space(dataset));
  const int order = H5Sget_simple_extent_dims(space, lengths.data(), limits.data());
  // HDF5 would make up the cells that a damaged length adds.
  if (order < 0 || !std::ranges::equal(lengths, limits, std::less_equal())) {
    throw InputError(fmt::format("the shape of {} is damaged", name));
  }
  return {lengths.begin(), lengths.begin() + order};
}

Variable h5_variable(hid_t dataset, const std::string& name, const H5Names& names) {
  Variable variable{{name, h5_layout(H5Id(H5Dget_type(dataset)))}};
  variable.array.shape = h5_shape(dataset, name);
  read_h5_attributes(dataset, variable);
  read_h5_scales(dataset, names, variable);
  variable.auxiliary = variable["CLASS"].text == "DIMENSION_SCALE";

  const H5Id creation(H5Dget_create_plist(dataset));
  // Writing to such a dataset in a copy of the file would change the original's other files.
  if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0) {
    variable.array.type = kNotNumeric;
    variable.instead = kStoredElsewhere;
  }
  // Datasets that set no fill value have 0, which is no sign of a gap.
  long double fill = 0;
  if (variable.array.type.supported() &&
      H5Pget_fill_value(creation, H5T_NATIVE_LDOUBLE, &fill) >= 0 && std::abs(fill) > 0) {
    variable.unwritten = fill;
  }
  return variable;
}

void require_h5_filters(hid_t dataset, const std::string& name) {
  const H5Id creation(H5Dget_create_plist(dataset));
  for (int at = 0; at < H5Pget_nfilters(creation); ++at) {
    std::array<char, 32> title{};
    unsigned flags = 0;
    const H5Z_filter_t filter = H5Pget_filter2(creation, at, &flags, nullptr, nullptr,
                                               title.size() - 1, title.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    throw InputError(fmt::format(
        "{} is compressed with the filter {} ({}), for which HDF5 has no plugin here; install one, "
        "or save the file with gzip",
        name, filter, title.data()));
  }
}

}  // namespace

std::vector<Variable> H5File::variables() const {
  std::vector<std::string> paths;
  const auto collect = [](hid_t, const char* name, const H5L_info_t* link, void* all) -> herr_t {
    if (link->type == H5L_TYPE_HARD)
      static_cast<std::vector<std::string>*>(all)->emplace_back(name);
    return 0;
  };
  if (H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, collect, &paths) < 0) {
    throw InputError("the file is damaged: " + h5_cause());
  }
  H5Names names;
  for (const std::string& path : paths) {
    hobj_ref_t reference{};
    if (H5Rcreate(&reference, file_, path.c_str(), H5R_OBJECT, -1) >= 0) {
      names.emplace(reference, path);
    }
  }
  std::vector<Variable> found;
  for (const std::string& path : paths) {
    const H5Id object(H5Oopen(file_, path.c_str(), H5P_DEFAULT));
    if (object < 0) throw InputError(fmt::format("{} cannot be opened: {}", path, h5_cause()));
    if (H5Iget_type(object) == H5I_DATASET) found.push_back(h5_variable(object, path, names));
  }
  return found;
}

Bytes H5File::read(const Variable& variable) const {
  const H5Id dataset(H5Dopen2(file_, variable.name.c_str(), H5P_DEFAULT));
  require_h5_filters(dataset, variable.name);
  // Zeroed, since HDF5 may leave cells that were never written as they are.
  Buffer<char> bytes(variable.array.size(), 0);
  const H5Id type(H5Dget_type(dataset));
  if (H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()) < 0) {
    throw InputError(fmt::format("{} is damaged: {}", variable.name, h5_cause()));
  }
  return Bytes::own(std::move(bytes));
}

}  // namespace tenfill::io
