# One program for each file, which cases run through harness.Driver or harness.Process.
file(GLOB drivers CONFIGURE_DEPENDS drivers/*.cpp)
foreach(driver ${drivers})
  cmake_path(GET driver STEM name)
  add_executable(bench_${name} ${driver})
  target_link_libraries(bench_${name} PRIVATE gridreach::gridreach)
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
