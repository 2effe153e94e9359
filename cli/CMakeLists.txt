find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# The build tree has the layout of an installation, so modules are found the same way in both.
set(module_dir lib/gridreach)
file(RELATIVE_PATH modules_from_command /prefix/${CMAKE_INSTALL_BINDIR} /prefix/${module_dir})
if(BUILD_SHARED_LIBS)
  set(CMAKE_INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR} $ORIGIN/../../${CMAKE_INSTALL_LIBDIR})
endif()
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed LINKER:--exclude-libs,ALL)

# What the command and its modules share. Each gets its own copy, so modules keep away from the
# parts that hold state: they print nothing and start no outputs.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.cpp formats/*.cpp modules/api/*.cpp)
add_library(gridreach_formats STATIC ${sources})
target_include_directories(gridreach_formats PUBLIC .)
target_link_libraries(gridreach_formats PUBLIC gridreach::gridreach Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(
  support/module.cpp PROPERTIES COMPILE_DEFINITIONS GRIDREACH_MODULES="${modules_from_command}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS app/*.cpp commands/*.cpp render/*.cpp)
add_executable(gridreach_command ${sources})
set_target_properties(
  gridreach_command PROPERTIES OUTPUT_NAME gridreach
                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
target_link_libraries(gridreach_command PRIVATE gridreach_formats nlohmann_json::nlohmann_json)
# Loading libstdc++ would double the start-up time. libgcc stays shared: exceptions cross over from
# the modules, and that takes a single unwinder. Sanitizers bring the shared library in anyway.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize" AND NOT BUILD_SHARED_LIBS)
  target_link_options(gridreach_command PRIVATE -static-libstdc++)
endif()
install(TARGETS gridreach_command)

# The command prints its own man page and completions.
function(install_printed name destination)
  add_custom_command(TARGET gridreach_command POST_BUILD COMMAND gridreach_command ${ARGN} > ${name})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${destination})
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  install_printed(gridreach.1 ${CMAKE_INSTALL_MANDIR}/man1 --man)
  install_printed(gridreach ${CMAKE_INSTALL_DATADIR}/bash-completion/completions --completion bash)
  install_printed(_gridreach ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions --completion zsh)
  install_printed(gridreach.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d --completion fish)
endif()

# Each directory in modules/ calls this, then links its heavy library to `gridreach_<name>`.
function(gridreach_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(gridreach_${name} MODULE ${sources})
  set_target_properties(
    gridreach_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                                 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${module_dir})
  target_link_libraries(gridreach_${name} PRIVATE gridreach_formats)
  install(TARGETS gridreach_${name} LIBRARY DESTINATION ${module_dir})
endfunction()

file(GLOB modules CONFIGURE_DEPENDS modules/*/CMakeLists.txt)
foreach(module ${modules})
  cmake_path(GET module PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
