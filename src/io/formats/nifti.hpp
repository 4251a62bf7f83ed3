#pragma once

#include "io/array/array_dataset.hpp"

namespace tenfill::io {

/// The volume of an unpacked .nii file of version 1 or 2. Throws InputError.
[[nodiscard]] ArrayContent parse_nifti(const Bytes& file);

}  // namespace tenfill::io
