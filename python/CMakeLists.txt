# The extension module. In a wheel the command goes with it; in a plain build the package is put
# together in python/ of the build folder, where the tests find it.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir COMMAND_ERROR_IS_FATAL ANY
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

tenfill_sources(sources src)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS NB_DOMAIN tenfill ${sources})
target_link_libraries(_native PRIVATE tenfill_io tenfill_report)
# Other modules in the process may hold other versions of fmt, Highway or Boost.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY tenfill)

if(SKBUILD)
  install(TARGETS _native DESTINATION tenfill)
  install(TARGETS tenfill DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tenfill/*.py)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tenfill)
  foreach(module ${modules})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module}
         SYMBOLIC)
  endforeach()
endif()
