# The command as a library, so that other programs can call run_command, and as a program.
find_package(CLI11 REQUIRED)
tenfill_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/(main|mpi_plugin)\\.cpp$")
add_library(tenfill_command STATIC ${sources})
# Spelt so that it is no prefix of the build folder, which ccache would take for a path inside it.
target_include_directories(tenfill_command PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(tenfill_command PUBLIC tenfill_numeric tenfill_io
                      PRIVATE tenfill_report CLI11::CLI11 ${CMAKE_DL_LIBS})
target_compile_options(tenfill_command PRIVATE $<$<CONFIG:Release>:-Os>)
# Parsing takes no time to run and long to optimise.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(tenfill main.cpp)
target_link_libraries(tenfill PRIVATE tenfill_command)
set_target_properties(tenfill PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(cluster)
