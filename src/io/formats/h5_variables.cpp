#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/formats/h5_file.hpp"
#include "io/formats/h5_guard.hpp"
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

void read_h5_attributes(hid_t dataset, FileVariable& variable) {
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
void read_h5_scales(hid_t dataset, const H5Names& names, FileVariable& variable) {
  const std::size_t order = variable.array.shape.size();
  if (variable.auxiliary && order == 1) {
    variable.dimensions[0].name = leaf_name(variable.name);
  }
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
    variable.dimensions[n].name = leaf_name(scale->second);
    variable.dimensions[n].coordinate = scale->second;
  }
}

void read_h5_shape(hid_t dataset, FileVariable& variable) {
  std::array<hsize_t, H5S_MAX_RANK> lengths{};
  std::array<hsize_t, H5S_MAX_RANK> limits{};
  const H5Id space(H5Dget_space(dataset));
  const int order = H5Sget_simple_extent_dims(space, lengths.data(), limits.data());
  // HDF5 would make up the cells that a damaged length adds.
  if (order < 0 || !std::ranges::equal(lengths, limits, std::less_equal())) {
    throw InputError(fmt::format("the shape of {} is damaged", variable.name));
  }
  for (int n = 0; n < order; ++n) {
    variable.array.shape.push_back(lengths.at(n));
    variable.dimensions.push_back({.unlimited = limits.at(n) == H5S_UNLIMITED});
  }
}

struct H5Filter {
  H5Z_filter_t id = 0;
  std::array<char, 32> title{};
};

constexpr std::array<H5Filter, 4> kLossyFilters{{{H5Z_FILTER_SCALEOFFSET, {"scale-offset"}},
                                                 {32013, {"ZFP"}},
                                                 {32017, {"SZ"}},
                                                 {32024, {"SZ3"}}}};

std::vector<H5Filter> h5_filters(hid_t creation) {
  std::vector<H5Filter> filters(std::max(H5Pget_nfilters(creation), 0));
  for (unsigned at = 0; at < filters.size(); ++at) {
    H5Filter& filter = filters[at];
    unsigned flags = 0;
    filter.id = H5Pget_filter2(creation, at, &flags, nullptr, nullptr, filter.title.size() - 1,
                               filter.title.data(), nullptr);
  }
  return filters;
}

FileVariable h5_variable(hid_t dataset, const std::string& name, const H5Names& names) {
  FileVariable variable{{name, h5_layout(H5Id(H5Dget_type(dataset)))}};
  read_h5_shape(dataset, variable);
  read_h5_attributes(dataset, variable);
  variable.auxiliary = variable["CLASS"].text == "DIMENSION_SCALE";
  read_h5_scales(dataset, names, variable);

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
  for (const H5Filter& filter : h5_filters(creation)) {
    const auto* lossy = std::ranges::find(kLossyFilters, filter.id, &H5Filter::id);
    if (lossy == kLossyFilters.end()) continue;
    variable.lossy_because = fmt::format(
        "{} is stored with HDF5's {} filter, which would round its observed cells anew; write "
        "another format, such as .npy",
        name, lossy->title.data());
  }
  return variable;
}

void require_h5_filters(hid_t dataset, const std::string& name) {
  for (const H5Filter& filter : h5_filters(H5Id(H5Dget_create_plist(dataset)))) {
    if (H5Zfilter_avail(filter.id) > 0) continue;
    const std::string_view title = filter.title.data();
    throw InputError(fmt::format(
        "{} is compressed with the filter {} ({}), for which HDF5 has no plugin here; install one, "
        "or save the file with gzip or zstd",
        name, filter.id, title.substr(0, title.find_first_of(";:"))));
  }
}

/// The paths that may lead to a dataset: those that are asked for, and then all hard links.
std::vector<std::string> h5_paths(hid_t file, const std::vector<std::string>& asked,
                                  std::size_t& first_hard) {
  using Links = std::vector<std::pair<std::string, H5L_type_t>>;
  Links links;
  const auto collect = [](hid_t, const char* name, const H5L_info_t* link, void* all) -> herr_t {
    note_progress();
    static_cast<Links*>(all)->emplace_back(name, link->type);
    return 0;
  };
  if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, collect, &links) < 0) {
    throw InputError("the file is damaged: " + h5_cause());
  }
  std::vector<std::string> paths;
  for (const std::string& name : asked) {
    paths.push_back(Path(name).relative_path());
    for (const auto& link : links) {
      if (link.first.ends_with('/' + name)) paths.push_back(link.first);
    }
  }
  first_hard = paths.size();
  for (const auto& [path, type] : links) {
    if (type == H5L_TYPE_HARD) paths.push_back(path);
  }
  return paths;
}

std::vector<FileVariable> h5_variables(hid_t file, const std::vector<std::string>& asked) {
  const H5Id within(H5Pcreate(H5P_LINK_ACCESS));
  const auto refuse = [](const char*, const char*, const char*, const char*, unsigned*, hid_t,
                         void*) -> herr_t { return -1; };
  H5Pset_elink_cb(within, refuse, nullptr);
  std::size_t first_hard = 0;
  const std::vector<std::string> paths = h5_paths(file, asked, first_hard);
  H5Names names;
  std::vector<std::string> datasets;
  for (std::size_t at = 0; at < paths.size(); ++at) {
    note_progress();
    const H5Id object(H5Oopen(file, paths[at].c_str(), within));
    if (object < 0 && at < first_hard) continue;
    if (object < 0) throw InputError(fmt::format("{} cannot be opened: {}", paths[at], h5_cause()));
    hobj_ref_t reference{};
    if (H5Iget_type(object) == H5I_DATASET &&
        H5Rcreate(&reference, object, ".", H5R_OBJECT, -1) >= 0 &&
        names.emplace(reference, paths[at]).second) {
      datasets.push_back(paths[at]);
    }
  }
  std::vector<FileVariable> found;
  for (const std::string& path : datasets) {
    note_progress();
    found.push_back(h5_variable(H5Id(H5Oopen(file, path.c_str(), within)), path, names));
  }
  return found;
}

}  // namespace

H5Contents::H5Contents(Path file, const std::vector<std::string>& asked) : path(std::move(file)) {
  variables = after_trial(0, [&] {
    const H5File opened(path, H5File::Mode::read);
    const H5Id root(H5Gopen2(opened.id(), "/", H5P_DEFAULT));
    unsigned order = 0;
    H5Pget_link_creation_order(H5Id(H5Gget_create_plist(root)), &order);
    keeps_creation_order = (order & H5P_CRT_ORDER_TRACKED) != 0;
    claims_netcdf = H5Aexists(root, "_NCProperties") > 0;
    return h5_variables(opened.id(), asked);
  });
}

FileVariable H5Contents::group(const std::string& name) const {
  return after_trial(0, [&] {
    const H5File file(path, H5File::Mode::read);
    FileVariable found{{name}};
    read_h5_attributes(H5Id(H5Gopen2(file.id(), name.c_str(), H5P_DEFAULT)), found);
    return found;
  });
}

StoredArray H5Contents::read(const FileVariable& variable) const {
  StoredArray array = variable.array;
  if (cell_count(array.shape) == 0) return array;
  array.bytes = read_guarded(array.size(), [&](char* bytes) {
    const H5File file(path, H5File::Mode::read);
    const H5Id dataset(H5Dopen2(file.id(), variable.name.c_str(), H5P_DEFAULT));
    require_h5_filters(dataset, variable.name);
    const H5Id type(H5Dget_type(dataset));
    if (H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes) < 0) {
      throw InputError(fmt::format("{} is damaged: {}", variable.name, h5_cause()));
    }
  });
  return array;
}

}  // namespace tenfill::io
