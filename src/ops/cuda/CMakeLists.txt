# CUDA is a plug-in that is opened only when it is asked for, so that no other run needs it.
option(TENFILL_WITH_CUDA "Build the GPU back end, where nvcc 12 or later is found" ON)
if(TENFILL_WITH_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT TENFILL_WITH_CUDA OR NOT CUDAToolkit_NVCC_EXECUTABLE OR NOT CUDAToolkit_FOUND)
  return()
endif()
set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
# Code for the A100 and the H100, and PTX for later cards.
set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
enable_language(CUDA)
# CMake knows this from 3.25.2 on, and Debian 12 has 3.25.1.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)

add_library(tenfill_cuda MODULE plugin.cu)
target_include_directories(tenfill_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tenfill_cuda PRIVATE CUDA::cublas)
# 1675 is for the pragmas that only GCC knows.
set_target_properties(
  tenfill_cuda
  PROPERTIES COMPILE_OPTIONS "--expt-relaxed-constexpr;--Werror=all-warnings;--diag-suppress=1675"
             CUDA_RUNTIME_LIBRARY Shared
             UNITY_BUILD OFF
             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(SKBUILD)
  # The extra `cuda` puts NVIDIA's libraries there.
  set_target_properties(tenfill_cuda PROPERTIES INSTALL_RPATH $ORIGIN/../nvidia/cu13/lib
                                                INSTALL_RPATH_USE_LINK_PATH OFF)
  install(TARGETS tenfill_cuda DESTINATION tenfill)
else()
  # Not in the Debian package, which would else depend on NVIDIA's libraries.
  install(TARGETS tenfill_cuda DESTINATION lib/tenfill COMPONENT cuda EXCLUDE_FROM_ALL)
endif()
