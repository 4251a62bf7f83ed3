# The shared library, what `cmake --install` installs, and the Debian package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The public headers use the standard library alone, so a program that links this needs no other
# package. A shared library must have a source of its own.
file(CONFIGURE OUTPUT shared.cpp CONTENT "")
add_library(tenfill_shared SHARED ${PROJECT_BINARY_DIR}/shared.cpp)
add_library(tenfill::tenfill ALIAS tenfill_shared)
foreach(part tenfill_report tenfill_io tenfill_numeric)
  target_link_libraries(tenfill_shared PRIVATE ${part})
  set_target_properties(tenfill_shared PROPERTIES LINK_LIBRARY_OVERRIDE_${part} WHOLE_ARCHIVE)
endforeach()
target_compile_features(tenfill_shared PUBLIC cxx_std_20)
target_include_directories(tenfill_shared PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(
  tenfill_shared PROPERTIES OUTPUT_NAME tenfill EXPORT_NAME tenfill VERSION ${PROJECT_VERSION}
                            SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tenfill)
write_basic_package_version_file(tenfill-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS tenfill)
install(TARGETS tenfill_shared EXPORT tenfill)
install(DIRECTORY include/tenfill TYPE INCLUDE)
install(EXPORT tenfill NAMESPACE tenfill:: FILE tenfill-config.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/tenfill-config-version.cmake DESTINATION ${package_folder})

add_custom_command(
  OUTPUT tenfill.1.gz tenfill.bash
  COMMAND tenfill manual > tenfill.1
  COMMAND gzip -9nf tenfill.1
  COMMAND tenfill completion > tenfill.bash
  DEPENDS tenfill
  COMMENT "Writing the manual page and the shell completion")
add_custom_target(tenfill_manual ALL DEPENDS tenfill.1.gz tenfill.bash)
install(FILES ${PROJECT_BINARY_DIR}/tenfill.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/tenfill.bash RENAME tenfill
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES LICENSE RENAME copyright TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tenfill project")
set(CPACK_PACKAGE_DESCRIPTION "The tenfill command, and its C++ library with headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The rpath names this build of OpenBLAS, where shlibdeps would take any.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-openmp)
include(CPack)
