# Defines tenfill_blas, and TENFILL_BLAS_PREFIX where its symbols have one.
set(TENFILL_SCIPY_OPENBLAS "" CACHE FILEPATH "The library of scipy-openblas32, to link instead")
add_library(tenfill_blas INTERFACE IMPORTED)
if(TENFILL_SCIPY_OPENBLAS)
  set(TENFILL_BLAS_PREFIX scipy_)
  target_link_libraries(tenfill_blas INTERFACE ${TENFILL_SCIPY_OPENBLAS})
else()
  # Debian's alternatives prefer the pthread build of OpenBLAS, whose pool fights OpenMP's, so the
  # OpenMP build is named by its folder and pinned by rpath.
  find_library(TENFILL_OPENBLAS openblas PATH_SUFFIXES openblas-openmp REQUIRED)
  target_link_libraries(tenfill_blas INTERFACE ${TENFILL_OPENBLAS})
endif()
