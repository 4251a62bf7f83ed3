# Defines tenfill_blas. Debian's alternatives prefer the pthread build of OpenBLAS, whose pool fights
# OpenMP's, so the OpenMP build is named by its folder and pinned by rpath.
find_library(TENFILL_OPENBLAS openblas PATH_SUFFIXES openblas-openmp REQUIRED)
find_path(TENFILL_OPENBLAS_INCLUDE openblas_config.h PATH_SUFFIXES openblas-openmp REQUIRED)
add_library(tenfill_blas INTERFACE IMPORTED)
target_include_directories(tenfill_blas INTERFACE ${TENFILL_OPENBLAS_INCLUDE})
target_link_libraries(tenfill_blas INTERFACE ${TENFILL_OPENBLAS})
