#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "io/formats/cf.hpp"

namespace tenfill::io {

/// To be held during any call into HDF5, NetCDF-C or matio, none of which is thread-safe.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_libraries();

/// Whether the bytes have HDF5's signature, at the start or after a user block.
[[nodiscard]] bool is_hdf5(std::string_view file);

/// Offer::instead of a virtual or external dataset.
inline constexpr std::string_view kStoredElsewhere = "stored in other files";

/// An open HDF5 file. Failures throw InputError in one opened to read, and runtime_error otherwise.
class H5File {
 public:
  enum class Mode { read, update, create };

  H5File(const Path& path, Mode mode);
  ~H5File();
  H5File(const H5File&) = delete;
  H5File& operator=(const H5File&) = delete;

  /// Whether NetCDF-C could change the file, and whether it says that it is NetCDF.
  [[nodiscard]] bool keeps_creation_order() const;
  [[nodiscard]] bool claims_netcdf() const;

  /// Every dataset. Links to other files are not followed.
  [[nodiscard]] std::vector<Variable> variables() const;
  [[nodiscard]] Bytes read(const Variable& variable) const;

  /// Why writing the dataset again would change its other cells, or empty.
  [[nodiscard]] std::string lossy_because(const std::string& name) const;

  /// Gives a dataset new numbers, of the type and count that it has.
  void overwrite(const std::string& name, const StoredArray& array);
  void add(const std::string& name, const StoredArray& array, bool compress);
  void set_attribute(const std::string& dataset, const char* name, std::string_view text);
  void set_attribute(const std::string& dataset, const char* name, const StoredArray& numbers);

  /// Must be called after a change: the last bytes are written, and may fail, only here.
  void close();

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  std::int64_t file_ = -1;
};

}  // namespace tenfill::io
