#include "io/formats/formats.hpp"
#include "io/formats/h5_file.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// Changes a copy of the file, so that everything else in it stays as it is.
class Hdf5Dataset final : public CfDataset {
 public:
  Hdf5Dataset(const H5Contents& contents, const ReadOptions& options, Bytes original)
      : CfDataset({"HDF5 file", contents.variables,
                   [&](const FileVariable& variable) { return contents.read(variable); }},
                  options),
        original_(std::move(original)) {}

  void check_write() const override {
    CfDataset::check_write();
    refuse_horizon();
  }

  void write(const Values& grid, const Path& path) const override {
    const std::vector<Rewrite> changes = rewrites(grid);
    write_changed_copy(*this, original_, path, changes, [&] {
      H5File file(path, H5File::Mode::update);
      for (const Rewrite& change : changes) {
        change.like.empty() ? file.overwrite(change.name, change.array)
                            : file.add(change.name, change.array, true);
        for (const auto& [name, value] : change.attributes) {
          file.set_attribute(change.name, name, value);
        }
      }
      file.close();
    });
  }

 private:
  Bytes original_;
};

std::unique_ptr<Dataset> read_hdf5(const Path& path, const ReadOptions& options) {
  Bytes original = read_file(path);
  if (!is_hdf5(original.view)) throw InputError("it is not an HDF5 file: it lacks the signature");
  const H5Contents contents(path, asked_arrays(options));
  // A flag variable that HDF5 adds would lack NetCDF's dimensions.
  const Format* netcdf = format_named("netcdf");
  if (netcdf->read != nullptr && contents.claims_netcdf && contents.keeps_creation_order) {
    return netcdf->read(path, options);
  }
  return std::make_unique<Hdf5Dataset>(contents, options, std::move(original));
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
