# Cross-compiles with clang against conda-forge's sysroot and GCC 16 runtime, since Debian has no
# such cross compiler. The tests run under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(target aarch64-conda-linux-gnu)
cmake_path(SET environments NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build/environments)

set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_CXX_COMPILER_TARGET ${target})
set(CMAKE_CXX_COMPILER_EXTERNAL_TOOLCHAIN ${environments}/aarch64)
set(CMAKE_SYSROOT ${environments}/aarch64/${target}/sysroot)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-fuse-ld=lld-22 -static-libstdc++ -static-libgcc -pthread")
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${CMAKE_SYSROOT})
set(GTest_DIR ${environments}/aarch64-tests/usr/lib/aarch64-linux-gnu/cmake/GTest)
list(APPEND CMAKE_PREFIX_PATH ${environments}/aarch64-tests/usr)
