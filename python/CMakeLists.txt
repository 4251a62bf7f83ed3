# The extension module. For a wheel see cmake/Wheel.cmake; in a plain build the package is put
# together in python/ of the build folder, where the tests find it.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir COMMAND_ERROR_IS_FATAL ANY
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

tenfill_sources(sources src)
# With the part of nanobind that depends on the version in a package of its own, one wheel serves
# every Python from 3.10.
if(SKBUILD)
  set(stable_abi BACKEND_MODULE nanobind_backend)
endif()
nanobind_add_module(_native NB_SUPPRESS_WARNINGS NB_DOMAIN tenfill ${stable_abi} ${sources})
target_link_libraries(_native PRIVATE tenfill_io tenfill_report)
# Other modules in the process may hold other versions of fmt, Highway or Boost.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY tenfill)

if(NOT SKBUILD)
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tenfill/*.py)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tenfill)
  foreach(module ${modules})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module}
         SYMBOLIC)
  endforeach()
endif()
