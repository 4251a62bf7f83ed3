#include "io/formats/formats.hpp"
#include "io/formats/h5_file.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// Changes a copy of the file, so that everything else in it stays as it is.
class Hdf5Dataset final : public CfDataset {
 public:
  Hdf5Dataset(const H5File& file, const ReadOptions& options, Bytes original)
      : CfDataset({"HDF5 file", file.variables(),
                   [&](const Variable& variable) { return file.read(variable); }},
                  options),
        original_(std::move(original)),
        lossy_because_(file.lossy_because(name())) {}

  void check_write() const override {
    if (!lossy_because_.empty()) throw InputError(lossy_because_);
  }

  void write(const Values& grid, const Path& path) const override {
    write_file(path, original_.view);
    original_.release();
    H5File file(path, H5File::Mode::update);
    file.overwrite(name(), filled(grid));
    const StoredArray marks = flags(grid);
    if (has_flags()) {
      file.overwrite(flag_name(), marks);
    } else {
      file.add(flag_name(), marks, true);
      file.set_attribute(flag_name(), "long_name", flag_title());
      file.set_attribute(flag_name(), "flag_meanings", kFlagMeanings);
      file.set_attribute(flag_name(), "flag_values",
                         stored_as(marks.type, {2}, std::vector<float>{0, 1}));
    }
    file.close();
  }

 private:
  Bytes original_;
  std::string lossy_because_;
};

std::unique_ptr<Dataset> read_hdf5(const Path& path, const ReadOptions& options) {
  Bytes original = read_file(path);
  if (!is_hdf5(original.view)) throw InputError("it is not an HDF5 file: it lacks the signature");
  const H5File file(path, H5File::Mode::read);
  // A flag variable that HDF5 adds would lack NetCDF's dimensions.
  const Format* netcdf = format_named("netcdf");
  if (netcdf->read != nullptr && file.claims_netcdf() && file.keeps_creation_order()) {
    return netcdf->read(path, options);
  }
  return std::make_unique<Hdf5Dataset>(file, options, std::move(original));
}

void write_hdf5(const Export& what, const Path& path) {
  H5File file(path, H5File::Mode::create);
  file.add(plain_name(what.name), exported_array(what), what.flags);
  file.close();
}

}  // namespace

void define_hdf5(Format& format) {
  format.read = read_hdf5;
  format.write = write_hdf5;
}

}  // namespace tenfill::io
