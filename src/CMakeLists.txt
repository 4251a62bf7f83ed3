# The numeric library, which knows nothing of files.
tenfill_sources(sources core kernels ops problem methods select run)
add_library(tenfill_numeric STATIC ${sources})
target_include_directories(
  tenfill_numeric PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                         $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_link_libraries(tenfill_numeric PUBLIC OpenMP::OpenMP_CXX fmt::fmt hwy::hwy
                      PRIVATE tenfill_blas ${CMAKE_DL_LIBS})
# The rest of a sanitizer build is not optimised, but the fits would be too slow; small code is the
# quickest to instrument. These checks of each pointer take a third of the build, and are for code
# that casts the bytes of files; the address sanitizer still checks every access.
target_compile_options(
  tenfill_numeric PRIVATE "$<$<CONFIG:Sanitize>:-Oz;-fno-sanitize=alignment,null,object-size,vptr>")

set_source_files_properties(kernels/blas.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_DEFINITIONS TENFILL_BLAS_PREFIX=${TENFILL_BLAS_PREFIX})
set_source_files_properties(kernels/version.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_DEFINITIONS TENFILL_VERSION="${PROJECT_VERSION}")

# Highway compiles a file once for each instruction set, by having it include itself.
foreach(source ${sources})
  file(STRINGS ${source} includes_itself REGEX "hwy/foreach_target.h")
  if(includes_itself)
    set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endforeach()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(skipped "HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL")
else()
  # The kernels keep vectors in arrays, which needs their size to be known when compiling.
  set(skipped "HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV")
endif()
set(TENFILL_SKIPPED_TARGETS ${skipped} CACHE STRING "Highway's targets to build no kernels for")
target_compile_definitions(tenfill_numeric PUBLIC
  "$<BUILD_INTERFACE:HWY_DISABLED_TARGETS=(${TENFILL_SKIPPED_TARGETS})>")
