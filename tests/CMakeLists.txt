find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# The flood-fill oracle and the random grids, which the tests of several directories use.
set(oracle_sources ${CMAKE_CURRENT_SOURCE_DIR}/regions/oracle.cpp
                   ${CMAKE_CURRENT_SOURCE_DIR}/regions/random_case.cpp)
add_library(test_oracle STATIC ${oracle_sources})
target_include_directories(test_oracle PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_oracle PUBLIC gridreach::gridreach GTest::gtest rapidcheck)

# One test program for each directory of the library, mirroring src/.
foreach(part core regions landscape band vision)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${part}/*.cpp)
  list(REMOVE_ITEM sources ${oracle_sources})
  if(sources)
    add_executable(${part}_tests ${sources})
    target_link_libraries(${part}_tests PRIVATE test_oracle GTest::gtest_main)
    target_compile_definitions(${part}_tests
                               PRIVATE GRIDREACH_SHARED_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
    add_test(NAME ${part} COMMAND ${part}_tests --gtest_brief=1)
    set_tests_properties(${part} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
  endif()
endforeach()

# Also built here, so that it stays in step with the library and the linter knows its flags.
add_executable(islands_example ${PROJECT_SOURCE_DIR}/examples/cmake/islands.cpp)
target_link_libraries(islands_example PRIVATE gridreach::gridreach)
