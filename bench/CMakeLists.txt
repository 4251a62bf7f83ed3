# One program for each NAME_bench.cpp.
find_package(benchmark REQUIRED)

file(GLOB benches CONFIGURE_DEPENDS *_bench.cpp)
foreach(source ${benches})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tenfill_numeric $<TARGET_NAME_IF_EXISTS:tenfill_io>
                                        benchmark::benchmark_main)
endforeach()
# Beside the CUDA plug-in.
set_target_properties(device_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
