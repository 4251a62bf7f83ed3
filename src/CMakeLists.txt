# The numeric library, which knows nothing of files.
tenfill_sources(sources core kernels methods select run)
add_library(tenfill_numeric STATIC ${sources})
target_include_directories(
  tenfill_numeric PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                         $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_link_libraries(tenfill_numeric PUBLIC OpenMP::OpenMP_CXX fmt::fmt hwy::hwy Eigen3::Eigen
                      PRIVATE tenfill_blas)

# Highway compiles a file once for each instruction set, by having it include itself.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS kernels/*.cpp)
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(tenfill_numeric PUBLIC
  $<BUILD_INTERFACE:HWY_DISABLED_TARGETS=\(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL\)>)

file(GLOB methods CONFIGURE_DEPENDS methods/*.cpp)
foreach(method ${methods})
  get_filename_component(name ${method} NAME_WE)
  string(APPEND table "TENFILL_METHOD(${name})\n")
endforeach()
file(CONFIGURE OUTPUT method_table.inc CONTENT "${table}")
set_source_files_properties(methods/common/registry.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR} SKIP_UNITY_BUILD_INCLUSION ON)
