add_executable(true_error true_error.cpp)
target_link_libraries(true_error PRIVATE tenfill_io)
