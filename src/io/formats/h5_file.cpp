#include "io/formats/h5_file.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "io/formats/h5_guard.hpp"
#include "io/formats/h5_id.hpp"
#include "io/naming.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

void h5_written(std::int64_t status) {
  if (status < 0) throw std::runtime_error("the output could not be written: " + h5_cause());
}

hid_t h5_native(Scalar type) {
  if (type.kind == Scalar::real) return type.size == 8 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
  const bool sign = type.kind == Scalar::integer;
  if (type.size == 1) return sign ? H5T_NATIVE_INT8 : H5T_NATIVE_UINT8;
  if (type.size == 2) return sign ? H5T_NATIVE_INT16 : H5T_NATIVE_UINT16;
  if (type.size == 4) return sign ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT32;
  return sign ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
}

H5Id h5_space(const Shape& shape) {
  const std::vector<hsize_t> lengths(shape.begin(), shape.end());
  return H5Id(H5Screate_simple(static_cast<int>(lengths.size()), lengths.data(), nullptr));
}

/// Chunks of whole trailing axes, of about a million cells.
std::vector<hsize_t> h5_chunk(const Shape& shape) {
  std::vector<hsize_t> chunk(shape.size());
  std::size_t room = 1 << 20;
  for (std::size_t n = shape.size(); n-- > 0;) {
    chunk[n] = std::min(shape[n], room);
    room /= chunk[n];
  }
  return chunk;
}

}  // namespace

std::string h5_cause() {
  std::string cause;
  const auto keep_first = [](unsigned /*depth*/, const H5E_error2_t* error, void* kept) -> herr_t {
    auto& text = *static_cast<std::string*>(kept);
    if (text.empty() && error->desc != nullptr) text = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  // A failed system call is reported with a page of detail around these words.
  constexpr std::string_view kSystem = "error message = '";
  if (const std::size_t at = cause.find(kSystem); at != std::string::npos) {
    cause.erase(0, at + kSystem.size());
    cause = cause.substr(0, cause.find('\''));
  }
  if (cause.find("version") != std::string::npos) {
    cause += fmt::format(" (it may be too new for HDF5 {}.{}, as with h5py's libver='latest')",
                         H5_VERS_MAJOR, H5_VERS_MINOR);
  }
  return cause.empty() ? "HDF5 gives no cause" : cause;
}

bool is_hdf5(std::string_view file) {
  for (std::size_t at = 0; at < file.size(); at = std::max<std::size_t>(512, 2 * at)) {
    if (file.substr(at).starts_with("\x89HDF\r\n\x1a\n")) return true;
  }
  return false;
}

H5File::H5File(const Path& path, Mode mode) : lock_(lock_libraries()) {
  if (mode == Mode::create) {
    const H5Id creation(H5Pcreate(H5P_FILE_CREATE));
    H5Pset_obj_track_times(creation, false);
    file_ = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, H5P_DEFAULT);
  } else {
    file_ = H5Fopen(path.c_str(), mode == Mode::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR, H5P_DEFAULT);
  }
  if (mode != Mode::read) h5_written(file_);
  if (file_ < 0) throw InputError("HDF5 cannot open it: " + h5_cause());
}

H5File::~H5File() {
  if (file_ >= 0) H5Fclose(file_);
}

void H5File::close() { h5_written(H5Fclose(std::exchange(file_, -1))); }

void H5File::grow(const std::string& name, const Shape& shape) {
  const H5Id dataset(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
  const hssize_t cells = H5Sget_simple_extent_npoints(H5Id(H5Dget_space(dataset)));
  if (cells == static_cast<hssize_t>(cell_count(shape))) return;
  h5_written(H5Dset_extent(dataset, std::vector<hsize_t>(shape.begin(), shape.end()).data()));
}

void H5File::overwrite(const std::string& name, const StoredArray& array) {
  grow(name, array.shape);
  const H5Id dataset(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
  const H5Id type(H5Dget_type(dataset));
  h5_written(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, array.bytes.view.data()));
  h5_written(H5Dflush(dataset));
}

void H5File::add(const std::string& name, const StoredArray& array, bool compress) {
  const H5Id creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(creation, false);
  if (compress) {
    H5Pset_chunk(creation, static_cast<int>(array.shape.size()), h5_chunk(array.shape).data());
    H5Pset_deflate(creation, 1);
  }
  const H5Id dataset(H5Dcreate2(file_, name.c_str(), h5_native(array.type), h5_space(array.shape),
                                H5P_DEFAULT, creation, H5P_DEFAULT));
  h5_written(dataset);
  overwrite(name, array);
}

void H5File::remove(const std::string& name) {
  h5_written(H5Ldelete(file_, name.c_str(), H5P_DEFAULT));
}

void H5File::set_attribute(const std::string& dataset, const std::string& name,
                           const Attribute& value) {
  const bool text = value.numbers.empty();
  const H5Id type(H5Tcopy(text ? H5T_C_S1 : h5_native(value.type)));
  if (text) {
    H5Tset_size(type, value.text.size());
    H5Tset_strpad(type, H5T_STR_NULLPAD);
  }
  const H5Id space = text ? H5Id(H5Screate(H5S_SCALAR)) : h5_space({value.numbers.size()});
  const H5Id owner(H5Dopen2(file_, dataset.c_str(), H5P_DEFAULT));
  if (H5Aexists(owner, name.c_str()) > 0) h5_written(H5Adelete(owner, name.c_str()));
  const H5Id attribute(H5Acreate2(owner, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  h5_written(attribute);
  h5_written(
      H5Awrite(attribute, type, text ? value.text.data() : value.stored().bytes.view.data()));
}

void write_changed_copy(const Dataset& dataset, const Bytes& original, const Path& copy,
                        const std::vector<Rewrite>& changes, const std::function<void()>& change) {
  write_file(copy, original.view);
  original.release();
  std::size_t bytes = original.view.size();
  for (const Rewrite& one : changes) bytes += one.array.bytes.view.size();
  naming_file(dataset.source, [&] { run_guarded(seconds_for(bytes), change); });
}

}  // namespace tenfill::io
