find_package(PkgConfig REQUIRED)
pkg_check_modules(image_libraries REQUIRED IMPORTED_TARGET vips-cpp>=8.12 pangocairo gio-2.0
                  libxml-2.0)

gridreach_module(image)
target_link_libraries(gridreach_image PRIVATE PkgConfig::image_libraries)
