#pragma once

#include <hdf5.h>

#include <string>

#include "io/array/stored.hpp"

namespace tenfill::io {

/// An HDF5 identifier of any kind, closed with its scope. A negative one stands for a failure,
/// which every call that is given it passes on.
class H5Id {
 public:
  explicit H5Id(hid_t id) : id_(id) {}
  ~H5Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  H5Id(const H5Id&) = delete;
  H5Id& operator=(const H5Id&) = delete;

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// Adds the compression that h5py and NetCDF have built in, and HDF5 has not.
void register_h5_filters();

/// The innermost cause of the last failure, in the library's words.
[[nodiscard]] std::string h5_cause();

}  // namespace tenfill::io
