#!/usr/bin/env bash
# Builds and tests against other libraries than Debian's, taken from conda-forge with micromamba.
# Usage: tools/check_portability.sh strict|aarch64|conda [PYTEST_ARG...]
set -euo pipefail
source tools/setup.sh

# install_conda NAME PACKAGE...: installs the newest versions into build/environments/NAME, once.
install_conda() {
  local prefix=$PWD/build/environments/$1
  [[ -e $prefix/installed ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "This task needs micromamba on PATH, to install packages from conda-forge." >&2
    exit 2
  fi
  print_heading "Installing ${*:2} into $prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "${@:2}" >/dev/null
  touch "$prefix/installed"
}

# Unpacks the test libraries for Arm into the build tree, without installing them.
install_arm_test_libraries() {
  local directory=$PWD/build/environments/aarch64-tests deb
  [[ -d $directory/usr ]] && return
  mkdir -p "$directory/lists/partial"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State::Lists=$directory/lists" -o "Dir::Cache=$directory"
    -o Dir::State::status=/dev/null)
  (cd "$directory" && "${apt[@]}" update && "${apt[@]}" download libgtest-dev librapidcheck-dev)
  for deb in "$directory"/*.deb; do dpkg-deb --extract "$deb" "$directory"; done
}

check_strict() {
  install_dependencies build
  install_conda highway libhwy
  build strict
  # Unoptimized, so only the core's tests run. They call each kernel on each instruction set.
  GRIDREACH_TEST_CASES=20 ctest --test-dir build/strict --output-on-failure --no-tests=error \
    --tests-regex '^core$'
}

check_aarch64() {
  install_build_tools clang-22 lld-22 qemu-user
  install_conda highway libhwy
  install_conda aarch64 sysroot_linux-aarch64 'libstdcxx-devel_linux-aarch64>=16' \
    'libgcc-devel_linux-aarch64>=16'
  install_arm_test_libraries
  # Under qemu-user 7.2 the emulator's own memory grows with each case, to over 20 GB for all.
  GRIDREACH_TEST_CASES=${GRIDREACH_TEST_CASES:-100} test_library aarch64
}

check_conda() {
  install_dependencies test chromium fish gdal-bin libij-java strace time zsh
  install_conda libraries libgdal-core libgdal-hdf5 libgdal-netcdf libtiff libvips \
    expat glib zlib libxml2-devel
  local prefix=$PWD/build/environments/libraries
  build conda
  print_heading "$(micromamba list --prefix "$prefix" | grep -wE 'libgdal-core|libtiff|libvips')"
  # Only the command gets these variables, since the tests' rasterio has its own GDAL and PROJ.
  local wrapper=build/conda/activated/bin/gridreach
  mkdir -p "${wrapper%/*}"
  ln -sfn ../python build/conda/activated/python
  cat >"$wrapper" <<SCRIPT
#!/bin/sh
export PROJ_DATA="$prefix/share/proj" GDAL_DATA="$prefix/share/gdal"
export GDAL_DRIVER_PATH="$prefix/lib/gdalplugins"
exec "$PWD/build/conda/bin/gridreach" "\$@"
SCRIPT
  chmod +x "$wrapper"
  # The excluded test copies the executable, which here is the wrapper.
  GRIDREACH_BUILD=build/conda/activated .venv/bin/python -m pytest --quiet tests/cli \
    -k 'not found_from_a_moved_prefix' "$@"
}

"check_$1" "${@:2}"
