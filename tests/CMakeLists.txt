# One test program for each folder of C++ tests.
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB tests CONFIGURE_DEPENDS */*_test.cpp)
list(TRANSFORM tests REPLACE ".*/([^/]+)/[^/]+$" "\\1" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  tenfill_sources(sources ${folder})
  add_executable(test_${folder} ${sources})
  target_include_directories(test_${folder} PRIVATE .)
  target_link_libraries(test_${folder} PRIVATE tenfill_numeric $<TARGET_NAME_IF_EXISTS:tenfill_io>
                                               GTest::gmock_main rapidcheck)
  add_test(NAME ${folder} COMMAND test_${folder} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endforeach()
# Beside the CUDA plug-in, which it opens under scripts/check-cuda.
set_target_properties(test_ops PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
