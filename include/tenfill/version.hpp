#pragma once

#include <string>

namespace tenfill {

/// Such as "0.1.0".
[[nodiscard]] std::string version();

/// The vector instructions that the kernels use on this processor, such as "AVX2".
[[nodiscard]] std::string instruction_set();

/// The BLAS library and its kernel, such as "OpenBLAS 0.3.21 (Haswell kernel)".
[[nodiscard]] std::string blas_kernel();

}  // namespace tenfill
