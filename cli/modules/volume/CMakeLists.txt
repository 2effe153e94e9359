find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(NIFTI_LIBRARY nifti2 REQUIRED)
find_library(TEEM_LIBRARY teem REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)

gridreach_module(volume)
target_include_directories(gridreach_volume SYSTEM PRIVATE ${NIFTI_INCLUDE_DIR})
target_link_libraries(gridreach_volume PRIVATE ${NIFTI_LIBRARY} ${TEEM_LIBRARY} ${ISAL_LIBRARY})
