# Parquet and Feather are a plug-in on the libraries of PyPI's pyarrow, since Debian has no Arrow.
set(TENFILL_PYARROW "" CACHE PATH "The folder of the package pyarrow; by default, that of Python")
set(pyarrow ${TENFILL_PYARROW})
if(NOT pyarrow AND TENFILL_PYTHON)
  find_package(Python QUIET COMPONENTS Interpreter)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c
            "import importlib.util as u; print(*u.find_spec('pyarrow').submodule_search_locations)"
    OUTPUT_VARIABLE pyarrow OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT EXISTS "${pyarrow}/include")
  message(STATUS "Without pyarrow, Parquet and Feather are left out")
  return()
endif()
file(GLOB libraries CONFIGURE_DEPENDS ${pyarrow}/libarrow.so.* ${pyarrow}/libparquet.so.*)

add_library(tenfill_arrow MODULE arrow_plugin.cpp)
target_include_directories(tenfill_arrow PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(tenfill_arrow SYSTEM PRIVATE ${pyarrow}/include)
target_link_libraries(tenfill_arrow PRIVATE ${libraries})
# The work is done in Arrow's library, and its headers are slow to optimise.
target_compile_options(tenfill_arrow PRIVATE -O1 -fvisibility=hidden -fvisibility-inlines-hidden)
set_target_properties(tenfill_arrow PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      INSTALL_RPATH $ORIGIN/../pyarrow INSTALL_RPATH_USE_LINK_PATH OFF)
if(SKBUILD)
  install(TARGETS tenfill_arrow DESTINATION tenfill)
endif()
