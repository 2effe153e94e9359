file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(gridreach ${sources})
add_library(gridreach::gridreach ALIAS gridreach)

find_package(Threads REQUIRED)
target_link_libraries(gridreach PRIVATE Threads::Threads)
target_compile_features(gridreach PUBLIC cxx_std_23)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/gridreach/*.hpp)
target_sources(gridreach PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include
                                FILES ${headers})
target_include_directories(gridreach PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(gridreach PRIVATE GRIDREACH_VERSION="${PROJECT_VERSION}")
if(BUILD_SHARED_LIBS)
  # Before 1.0, each minor version may change the ABI.
  set_target_properties(
    gridreach PROPERTIES VERSION ${PROJECT_VERSION} VISIBILITY_INLINES_HIDDEN ON
                         SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_compile_options(gridreach PRIVATE -fno-semantic-interposition)
else()
  set_target_properties(gridreach PROPERTIES CXX_VISIBILITY_PRESET hidden)
endif()
# Counting bits is at the heart of every job, and x86-64 processors have done it since 2008.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(gridreach PRIVATE -mpopcnt)
endif()

if(GRIDREACH_HIGHWAY)
  find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h)
endif()
if(GRIDREACH_HIGHWAY AND HIGHWAY_INCLUDE_DIR)
  target_include_directories(gridreach SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
  target_compile_definitions(gridreach PRIVATE GRIDREACH_HAVE_HIGHWAY=1)
else()
  if(GRIDREACH_HIGHWAY)
    message(WARNING "Highway's headers were not found, so gridreach will use no SIMD and be slower. "
                    "Install libhwy-dev, or set GRIDREACH_HIGHWAY=OFF.")
  endif()
  target_compile_definitions(gridreach PRIVATE GRIDREACH_HAVE_HIGHWAY=0)
endif()
