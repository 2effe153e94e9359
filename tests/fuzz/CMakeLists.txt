# A project of its own, since it takes clang and sanitizers, and of the library only the grids.
cmake_minimum_required(VERSION 4.4)
project(gridreach_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(root ${PROJECT_SOURCE_DIR}/../..)
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_compile_options(-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link ${sanitizers})
add_link_options(-fsanitize=fuzzer ${sanitizers})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/cli/formats/*.cpp ${root}/cli/support/*.cpp)
add_library(parsers STATIC ${sources} ${root}/src/core/base/buffer.cpp ${root}/src/core/base/grid.cpp
                           ${root}/src/core/base/layout.cpp ${root}/src/core/base/nearest_names.cpp)
target_include_directories(parsers PUBLIC ${root}/include ${root}/src ${root}/cli)
target_compile_definitions(parsers PRIVATE GRIDREACH_MODULES="")

file(GLOB targets CONFIGURE_DEPENDS *.cpp)
foreach(source ${targets})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE parsers)
endforeach()
