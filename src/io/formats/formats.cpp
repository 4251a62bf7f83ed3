#include "io/formats/formats.hpp"

namespace tenfill::io {

std::vector<Format> array_formats() {
  std::vector<Format> formats;
  const auto row = [&](std::string_view name, std::vector<std::string> extensions) -> Format& {
    return formats.emplace_back(
        Format{.name = std::string(name), .extensions = std::move(extensions), .grid = true});
  };
  define_npy(row("npy", {".npy"}));
  define_frames(row(kFramesFormat, {}));
  // A discarded branch needs no definition, so a format's file may be left out of the build.
  if constexpr (Format& npz = row("npz", {".npz"}); TENFILL_HAS_NPZ) define_npz(npz);
  if constexpr (Format& mat = row("mat", {".mat"}); TENFILL_HAS_MAT) define_mat(mat);
  if constexpr (Format& nc = row("netcdf", {".nc", ".nc4", ".cdf"}); TENFILL_HAS_NETCDF) {
    define_netcdf(nc);
  }
  if constexpr (Format& h5 = row("hdf5", {".h5", ".hdf5", ".he5", ".hdf"}); TENFILL_HAS_HDF5) {
    define_hdf5(h5);
  }
  if constexpr (Format& png = row("png", {".png"}); TENFILL_HAS_PNG) define_png(png);
  if constexpr (Format& jpg = row("jpeg", {".jpg", ".jpeg"}); TENFILL_HAS_JPEG) define_jpeg(jpg);
  if constexpr (Format& bmp = row("bmp", {".bmp"}); TENFILL_HAS_BMP) define_bmp(bmp);
  if constexpr (Format& tif = row("tiff", {".tif", ".tiff"}); TENFILL_HAS_TIFF) define_tiff(tif);
  if constexpr (Format& nii = row("nifti", {".nii"}); TENFILL_HAS_NIFTI) define_nifti(nii);
  return formats;
}

}  // namespace tenfill::io
