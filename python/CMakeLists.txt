find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(
  COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The wheel and the build tree compile the extension alike, and differ only in where it goes.
file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
# nanobind uses the stable ABI from Python 3.12 on.
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${bindings})
target_link_libraries(_core PRIVATE gridreach::gridreach)
foreach(runtime nanobind-static nanobind-static-abi3)
  if(TARGET ${runtime})
    target_compile_options(${runtime} PRIVATE -Wno-shadow)
  endif()
endforeach()
# A private copy of the C++ runtime, so that the wheel loads where the system's is older. libgcc
# gives its arithmetic helpers statically too; the unwinder stays shared, as thread exit needs.
target_link_options(_core PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
target_link_libraries(_core PRIVATE -l:libstdc++.a gcc)
if(GRIDREACH_HIGHWAY AND NOT HIGHWAY_INCLUDE_DIR)
  target_compile_definitions(_core PRIVATE GRIDREACH_HIGHWAY_NOT_FOUND)
endif()

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION gridreach)
  return()
endif()

# Make <build>/python importable: the extension beside links to the sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/gridreach)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB_RECURSE old_links ${package}/*.py)
file(REMOVE ${package}/__init__.py ${old_links})
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/gridreach
     gridreach/*.py)
foreach(module ${modules})
  cmake_path(GET module PARENT_PATH directory)
  file(MAKE_DIRECTORY ${package}/${directory})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gridreach/${module} ${package}/${module} SYMBOLIC)
endforeach()
