# One test program for each folder of C++ tests.
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM tests REPLACE "/[^/]+$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  string(REPLACE / _ name ${folder})
  tenfill_sources(sources ${folder})
  add_executable(test_${name} ${sources})
  # Optimising the tests themselves takes longer than it saves.
  target_compile_options(test_${name} PRIVATE $<$<CONFIG:Release>:-Og>)
  target_include_directories(test_${name} PRIVATE .)
  target_link_libraries(test_${name} PRIVATE tenfill_numeric $<TARGET_NAME_IF_EXISTS:tenfill_io>
                                             Eigen3::Eigen GTest::gmock_main rapidcheck)
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endforeach()
# Beside the CUDA plug-in, which it opens under scripts/check-cuda.
set_target_properties(test_ops PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
