#pragma once

#include <string_view>
#include <vector>

#include "io/format.hpp"

namespace tenfill::io {

/// The name of the format of a folder of images, which has no extension.
inline constexpr std::string_view kFramesFormat = "frames";

/// The rows of the table for arrays and images. One that the build leaves out has no functions.
[[nodiscard]] std::vector<Format> array_formats();

/// Each of these is in the file of its name, and sets the functions of its row.
void define_npy(Format& format);
void define_npz(Format& format);
void define_mat(Format& format);
void define_netcdf(Format& format);
void define_hdf5(Format& format);
void define_png(Format& format);
void define_jpeg(Format& format);
void define_bmp(Format& format);
void define_tiff(Format& format);
void define_frames(Format& format);
void define_nifti(Format& format);

}  // namespace tenfill::io
