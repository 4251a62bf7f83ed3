#include <fmt/format.h>
#include <netcdf.h>

#include <charconv>
#include <cmath>
#include <set>

#include "io/formats/formats.hpp"
#include "io/formats/h5_file.hpp"
#include "io/formats/netcdf_classic.hpp"
#include "io/formats/netcdf_file.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// Changes a copy of the file, so that everything else in it stays as it is.
class NetcdfDataset final : public CfDataset {
 public:
  NetcdfDataset(const VariableFile& file, const ReadOptions& options, Bytes original)
      : CfDataset(file, options), original_(std::move(original)) {}

  void write(const Values& grid, const Path& path) const override {
    write_file(path, original_.view);
    original_.release();
    NetcdfFile file(path, NetcdfFile::Mode::update);
    if (!has_flags()) define_flags(file);
    file.overwrite(name(), filled(grid));
    file.overwrite(flag_name(), flags(grid));
    file.close();
  }

 private:
  void define_flags(NetcdfFile& file) const {
    const NetcdfFile::Place data = file.place(name());
    const int group = data.group;
    const std::vector<int> dimensions = file.dimension_ids(group, file.variable_id(data));
    int flag = 0;
    file.check(nc_redef(file.id()));
    file.check(nc_def_var(group, file.place(flag_name()).leaf.c_str(), NC_BYTE,
                          static_cast<int>(dimensions.size()), dimensions.data(), &flag));
    if (!file.classic()) file.check(nc_def_var_deflate(group, flag, 0, 1, 1));
    const std::string title = flag_title();
    constexpr std::array<signed char, 2> kFlagValues{0, 1};
    file.check(nc_put_att_text(group, flag, "long_name", title.size(), title.data()));
    file.check(nc_put_att_schar(group, flag, "flag_values", NC_BYTE, 2, kFlagValues.data()));
    file.check(
        nc_put_att_text(group, flag, "flag_meanings", kFlagMeanings.size(), kFlagMeanings.data()));
    file.check(nc_enddef(file.id()));
  }

  Bytes original_;
};

std::unique_ptr<Dataset> read_netcdf(const Path& path, const ReadOptions& options) {
  Bytes original = read_file(path);
  // NetCDF-C does not tell which variables lie in other files, so HDF5 is asked.
  std::set<std::string> elsewhere;
  if (original.view.starts_with("CDF")) {
    require_whole_classic(original.view);
  } else if (is_hdf5(original.view)) {
    const H5File file(path, H5File::Mode::read);
    bool netcdf = file.claims_netcdf();
    for (const Variable& variable : file.variables()) {
      netcdf |= variable["CLASS"].text == "DIMENSION_SCALE";
      if (variable.instead == kStoredElsewhere) elsewhere.insert(variable.name);
    }
    // NetCDF-C reads plain HDF5 files, but cannot change them without adding dimensions.
    const Format* hdf5 = format_named("hdf5");
    if (!(netcdf && file.keeps_creation_order()) && hdf5->read != nullptr)
      return hdf5->read(path, options);
  } else {
    throw InputError("it is not a NetCDF file: it starts neither as version 3 nor as 4 does");
  }
  const NetcdfFile file(path, NetcdfFile::Mode::read);
  VariableFile contents{file.classic() ? "NetCDF-3 file" : "NetCDF-4 file", file.variables(),
                        [&](const Variable& variable) { return file.read(variable); }};
  std::erase_if(contents.variables,
                [&](const Variable& one) { return elsewhere.contains(one.name); });
  return std::make_unique<NetcdfDataset>(contents, options, std::move(original));
}

/// The labels as numbers, where each is one that reads back as it was typed; or else nothing.
std::vector<double> numeric_labels(const std::vector<std::string>& labels) {
  std::vector<double> numbers;
  for (const std::string& label : labels) {
    std::from_chars(label.data(), label.data() + label.size(), numbers.emplace_back());
    if (fmt::format("{}", numbers.back()) != label) return {};
  }
  return numbers;
}

/// Defines an axis's dimension, and writes its labels as the coordinates.
int export_axis(const NetcdfFile& file, const Axis& axis, const std::string& name) {
  int dimension = 0;
  int variable = 0;
  file.check(nc_def_dim(file.id(), name.c_str(), axis.size, &dimension));
  if (axis.labels.empty()) return dimension;
  const std::vector<double> numbers = numeric_labels(axis.labels);
  file.check(nc_def_var(file.id(), name.c_str(), numbers.empty() ? NC_STRING : NC_DOUBLE, 1,
                        &dimension, &variable));
  if (axis.time) file.check(nc_put_att_text(file.id(), variable, "axis", 1, "T"));
  std::vector<const char*> texts;
  for (const std::string& label : axis.labels) texts.push_back(label.c_str());
  file.check(numbers.empty() ? nc_put_var_string(file.id(), variable, texts.data())
                             : nc_put_var_double(file.id(), variable, numbers.data()));
  return dimension;
}

void write_netcdf(const Export& what, const Path& path) {
  NetcdfFile file(path, NetcdfFile::Mode::create);
  const std::string name = plain_name(what.name);
  std::set<std::string> taken{name};
  std::vector<int> dimensions;
  for (const Axis& axis : what.data.axes()) {
    std::string title =
        axis.name.empty() ? fmt::format("dim_{}", dimensions.size()) : plain_name(axis.name);
    while (!taken.insert(title).second) title += '_';
    dimensions.push_back(export_axis(file, axis, title));
  }
  const StoredArray array = exported_array(what);
  const nc_type type = what.flags ? NC_UBYTE : array.type == kFloat32 ? NC_FLOAT : NC_DOUBLE;
  int variable = 0;
  file.check(nc_def_var(file.id(), name.c_str(), type, static_cast<int>(dimensions.size()),
                        dimensions.data(), &variable));
  const double gap = std::nan("");
  if (!what.flags) file.check(nc_put_att_double(file.id(), variable, "_FillValue", type, 1, &gap));
  file.overwrite(name, array);
  file.close();
}

}  // namespace

void define_netcdf(Format& format) {
  format.read = read_netcdf;
  format.write = write_netcdf;
}

}  // namespace tenfill::io
