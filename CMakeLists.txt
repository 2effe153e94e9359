cmake_minimum_required(VERSION 4.4)
project(
  gridreach
  VERSION 0.1.0
  DESCRIPTION "Connected-component labeling of grids"
  LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "gridreach needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}. Name another compiler in CXX.")
endif()

include(CMakeDependentOption)
include(GNUInstallDirs)

cmake_dependent_option(GRIDREACH_CLI "Build the gridreach command" ON
                       "PROJECT_IS_TOP_LEVEL;NOT SKBUILD" OFF)
cmake_dependent_option(GRIDREACH_PYTHON "Build the Python package" OFF "NOT SKBUILD" ON)
cmake_dependent_option(BUILD_SHARED_LIBS "Build the library shared" OFF "NOT SKBUILD" OFF)
option(GRIDREACH_TESTS "Build the tests" OFF)
option(GRIDREACH_BENCH "Build the benchmark drivers" OFF)
option(GRIDREACH_QUICK_BUILD "Build the command quickly, at some cost in its speed" OFF)
option(GRIDREACH_HIGHWAY "Use Highway's headers if they are found" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

add_subdirectory(src)
if(GRIDREACH_CLI)
  add_subdirectory(cli)
endif()
if(GRIDREACH_CLI AND GRIDREACH_QUICK_BUILD)
  include(cmake/quick_build.cmake)
endif()
if(GRIDREACH_PYTHON)
  add_subdirectory(python)
endif()
if(GRIDREACH_BENCH)
  add_subdirectory(bench)
endif()
if(GRIDREACH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(NOT SKBUILD)
  include(cmake/install.cmake)
endif()
