find_package(GDAL CONFIG REQUIRED) # 3.5 or later. Asking for a version would pin the minor one.
find_package(TIFF 4.5 REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)

gridreach_module(geo)
target_link_libraries(gridreach_geo PRIVATE GDAL::GDAL TIFF::TIFF ${ISAL_LIBRARY}
                                            nlohmann_json::nlohmann_json)
