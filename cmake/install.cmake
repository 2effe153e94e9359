# The library for find_package and pkg-config, and the .deb. The command installs itself.
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gridreach)
install(TARGETS gridreach EXPORT gridreach-targets FILE_SET HEADERS)
install(
  EXPORT gridreach-targets
  NAMESPACE gridreach::
  DESTINATION ${config_dir})
write_basic_package_version_file(gridreach-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/gridreach-config.cmake ${PROJECT_BINARY_DIR}/gridreach-config-version.cmake
        DESTINATION ${config_dir})
file(RELATIVE_PATH prefix_from_pkgconfig /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
configure_file(cmake/gridreach.pc.in gridreach.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gridreach.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(
  FILES LICENSE
  TYPE DOC
  RENAME copyright)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The gridreach project")
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Images with text need a font, which no shared library depends on for certain.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS fonts-dejavu-core)
  set(CPACK_PACKAGE_DESCRIPTION
      "Counts, labels and measures regions, finds the narrowest altitude band\n\
that joins a set of stops, and checks images for color-blind readers.")
  include(CPack)
endif()
