cmake_minimum_required(VERSION 4.4)
project(islands CXX)

find_package(gridreach 0.1 REQUIRED)

add_executable(islands islands.cpp)
target_link_libraries(islands PRIVATE gridreach::gridreach)
