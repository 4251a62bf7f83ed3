#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "io/formats/cf_dataset.hpp"

namespace tenfill::io {

/// Whether the bytes have HDF5's signature, at the start or after a user block.
[[nodiscard]] bool is_hdf5(std::string_view file);

/// Offer::instead of a virtual or external dataset.
inline constexpr std::string_view kStoredElsewhere = "stored in other files";

/// What an HDF5 file holds. It is read under guard.
struct H5Contents {
  /// Each dataset is listed once, under a name that is `asked` for if it has one. Links to other
  /// files are not followed.
  H5Contents(Path file, const std::vector<std::string>& asked);

  [[nodiscard]] StoredArray read(const FileVariable& variable) const;
  /// A group that holds one of the variables, for its attributes.
  [[nodiscard]] FileVariable group(const std::string& name) const;

  Path path;
  std::vector<FileVariable> variables;
  /// Whether NetCDF-C could change the file, and whether it says that it is NetCDF.
  bool keeps_creation_order = false;
  bool claims_netcdf = false;
};

/// Copies a file, and has `change` make the changes in the copy, under guard.
void write_changed_copy(const Dataset& dataset, const Bytes& original, const Path& copy,
                        const std::vector<Rewrite>& changes, const std::function<void()>& change);

/// An open HDF5 file. Failures throw InputError in one opened to read, and runtime_error otherwise.
class H5File {
 public:
  enum class Mode { read, update, create };

  H5File(const Path& path, Mode mode);
  ~H5File();
  H5File(const H5File&) = delete;
  H5File& operator=(const H5File&) = delete;

  [[nodiscard]] std::int64_t id() const { return file_; }

  /// Gives a dataset new numbers of the type that it has, and grows it to their shape.
  void overwrite(const std::string& name, const StoredArray& array);
  void grow(const std::string& name, const Shape& shape);
  void add(const std::string& name, const StoredArray& array, bool compress);
  void remove(const std::string& name);
  void set_attribute(const std::string& dataset, const std::string& name, const Attribute& value);

  /// Must be called after a change: the last bytes are written, and may fail, only here.
  void close();

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  std::int64_t file_ = -1;
};

}  // namespace tenfill::io
