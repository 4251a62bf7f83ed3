# What a wheel holds beside the Python module: one shared library for it and the command.
file(CONFIGURE OUTPUT whole.cpp CONTENT "")
add_library(tenfill_whole SHARED ${PROJECT_BINARY_DIR}/whole.cpp)
foreach(part tenfill_command tenfill_report tenfill_io tenfill_numeric)
  target_link_libraries(tenfill_whole PRIVATE ${part})
  set_target_properties(tenfill_whole PROPERTIES LINK_LIBRARY_OVERRIDE_${part} WHOLE_ARCHIVE)
endforeach()
# Its users are compiled as if they linked the parts, so that ccache knows their objects.
foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
  set_property(TARGET tenfill_whole PROPERTY INTERFACE_${property}
               $<TARGET_PROPERTY:tenfill_command,INTERFACE_${property}>)
endforeach()
target_link_libraries(tenfill_whole INTERFACE fmt::fmt OpenMP::OpenMP_CXX)

# Other modules in the process may hold other versions of fmt, Highway or Boost, so only the names
# in tenfill's namespace are exported.
file(CONFIGURE OUTPUT exports.map CONTENT
     "{ global: _ZN7tenfill*; _ZNK7tenfill*; _ZZN7tenfill*; _ZT*N7tenfill*; local: *; };")
target_link_options(tenfill_whole PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map
                                          LINKER:-Bsymbolic-functions)

set_target_properties(tenfill _native PROPERTIES LINK_LIBRARIES tenfill_whole)

set_target_properties(tenfill _native PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS tenfill_whole _native tenfill DESTINATION tenfill)
install(PROGRAMS scripts/wheel-command RENAME tenfill DESTINATION ${SKBUILD_SCRIPTS_DIR})
