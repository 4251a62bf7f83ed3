#include <fmt/format.h>
#include <netcdf.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "io/formats/formats.hpp"
#include "io/formats/h5_file.hpp"
#include "io/formats/h5_guard.hpp"
#include "io/formats/netcdf_classic.hpp"
#include "io/formats/netcdf_copy.hpp"
#include "io/formats/netcdf_file.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// HDF5 has a variable that is named like a dimension, and is not its coordinate, under another
/// name.
const FileVariable* dataset_of(const std::vector<FileVariable>& datasets, const std::string& name) {
  const Path other = Path(name).parent_path() / ("_nc4_non_coord_" + leaf_name(name));
  auto found = std::ranges::find(datasets, other.string(), &FileVariable::name);
  if (found == datasets.end()) found = std::ranges::find(datasets, name, &FileVariable::name);
  return found == datasets.end() ? nullptr : &*found;
}

/// Changes a copy of the file, so that everything else in it stays as it is.
class NetcdfDataset final : public CfDataset {
 public:
  /// `datasets` are those of a NetCDF-4 file, whose numbers go through HDF5.
  NetcdfDataset(const VariableFile& file, const ReadOptions& options, Bytes original,
                std::vector<FileVariable> datasets = {})
      : CfDataset(file, options),
        original_(std::move(original)),
        variables_(file.variables),
        datasets_(std::move(datasets)) {}

  void check_write() const override {
    CfDataset::check_write();
    if (horizon() == 0 || growing().unlimited) return;
    if (can_copy(NetcdfFile(source, NetcdfFile::Mode::read))) return;
    throw InputError(fmt::format(
        "--horizon cannot lengthen the fixed dimension {0} in a file with groups, types of its own "
        "or inner unlimited dimensions; write a .npy or .csv file instead, or make {0} unlimited",
        growing().name));
  }

  void write(const Values& grid, const Path& path) const override {
    const std::vector<Rewrite> changes = rewrites(grid);
    write_changed_copy(*this, original_, path, changes, [&] {
      if (horizon() > 0 && !growing().unlimited) {
        copy_lengthened(NetcdfFile(source, NetcdfFile::Mode::read), growing().name, horizon(),
                        path);
      }
      NetcdfFile file(path, NetcdfFile::Mode::update);
      file.define(changes);
      if (datasets_.empty()) {
        for (const Rewrite& change : changes) file.overwrite(change.name, change.array);
      }
      file.close();
      if (!datasets_.empty()) overwrite_datasets(changes, path);
    });
  }

 private:
  void overwrite_datasets(const std::vector<Rewrite>& changes, const Path& path) const {
    H5File file(path, H5File::Mode::update);
    // Readers misplace the cells of a variable that is shorter than its dimension.
    for (const FileVariable& variable : horizon() > 0 ? variables_ : std::vector<FileVariable>()) {
      Shape shape = variable.array.shape;
      for (std::size_t n = 0; n < shape.size(); ++n) {
        const FileVariable::Dimension& own = variable.dimensions[n];
        if (own.name == growing().name && own.coordinate == growing().coordinate) {
          shape[n] += horizon();
        }
      }
      if (shape != variable.array.shape)
        file.grow(dataset_of(datasets_, variable.name)->name, shape);
    }
    for (const Rewrite& change : changes) {
      const FileVariable* dataset = dataset_of(datasets_, change.name);
      file.overwrite(dataset != nullptr ? dataset->name : change.name, change.array);
    }
    file.close();
  }

  Bytes original_;
  std::vector<FileVariable> variables_;
  std::vector<FileVariable> datasets_;
};

std::unique_ptr<Dataset> read_netcdf4(const H5Contents& contents, const ReadOptions& options,
                                      Bytes original) {
  constexpr double kSecondsEach = 0.02;
  const std::vector<FileVariable>& datasets = contents.variables;
  const auto read = [&](const FileVariable& variable) {
    const std::vector<long double>& stated = variable["_FillValue"].numbers;
    return resized(contents.read(*dataset_of(datasets, variable.name)), variable.array.shape,
                   stated.empty() ? variable.unwritten.value_or(0) : stated.front());
  };
  VariableFile file{"NetCDF-4 file", {}, read};
  for (FileVariable& variable :
       after_trial(kSecondsEach * static_cast<double>(datasets.size()),
                   [&] { return NetcdfFile(contents.path, NetcdfFile::Mode::read).variables(); })) {
    const FileVariable* dataset = dataset_of(datasets, variable.name);
    if (dataset == nullptr || dataset->instead == kStoredElsewhere) continue;
    if (!std::ranges::equal(dataset->array.shape, variable.array.shape, std::less_equal())) {
      throw InputError(fmt::format("the shape of {} is damaged", variable.name));
    }
    if (dataset->array.type != variable.array.type) variable.array.type = kNotNumeric;
    variable.lossy_because = dataset->lossy_because;
    file.variables.push_back(std::move(variable));
  }
  return std::make_unique<NetcdfDataset>(file, options, std::move(original), datasets);
}

std::unique_ptr<Dataset> read_netcdf(const Path& path, const ReadOptions& options) {
  Bytes original = read_file(path);
  if (original.view.starts_with("CDF")) {
    require_whole_classic(original.view);
    const NetcdfFile file(path, NetcdfFile::Mode::read);
    const auto read = [&](const FileVariable& variable) { return file.read(variable); };
    return std::make_unique<NetcdfDataset>(VariableFile{"NetCDF-3 file", file.variables(), read},
                                           options, std::move(original));
  }
  if (!is_hdf5(original.view)) {
    throw InputError("it is not a NetCDF file: it starts neither as version 3 nor as 4 does");
  }
  const H5Contents contents(path, {});
  const bool netcdf = contents.claims_netcdf ||
                      std::ranges::count(contents.variables, true, &FileVariable::auxiliary) > 0;
  // NetCDF-C reads plain HDF5 files, but cannot change them without adding dimensions.
  const Format* hdf5 = format_named("hdf5");
  if (!(netcdf && contents.keeps_creation_order) && hdf5->read != nullptr) {
    return hdf5->read(path, options);
  }
  return read_netcdf4(contents, options, std::move(original));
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
