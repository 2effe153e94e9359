# shellcheck shell=bash
# Installs what a task needs and the machine lacks, and builds. Sourced from the project's root.

# What the dev preset builds with.
build_packages=(
  ca-certificates ccache g++ ninja-build pkg-config python3-dev python3-venv
  libgdal-dev libhwy-dev libisal-dev libnifti2-dev libteem-dev libtiff-dev libvips-dev
  nlohmann-json3-dev libgtest-dev librapidcheck-dev fonts-dejavu-core
)

# The build trees and the wheel use the same flags, so each file is compiled once.
export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER:-ccache}
export CCACHE_DIR=${CCACHE_DIR:-$PWD/build/ccache} CCACHE_DEPEND=1

print_heading() { printf '\n== %s\n' "$*" >&2; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
    -o Dpkg::Use-Pty=0 --yes --no-install-recommends "$@"
}

has_debian_package() {
  [[ $(dpkg-query -Wf '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

install_debian() {
  local package missing=()
  for package in "$@"; do
    has_debian_package "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  print_heading "Installing ${missing[*]}"
  apt_get update
  apt_get install "${missing[@]}" >/dev/null
}

# Installs a dependency group of pyproject.toml into .venv, once for each state of that file.
install_python() {
  local stamp
  stamp=.venv/has-$1-$(cksum <pyproject.toml | cut -d' ' -f1)
  [[ -e $stamp ]] && return
  print_heading "Installing the Python packages for $1 into .venv"
  [[ -x .venv/bin/pip ]] || /usr/bin/python3 -m venv .venv
  .venv/bin/python -m pip install --quiet 'pip>=25.1'
  .venv/bin/python -m pip install --quiet --group "$1"
  touch "$stamp"
}

# install_build_tools [DEBIAN_PACKAGE...]
install_build_tools() {
  install_debian "${build_packages[@]}" "$@"
  # Debian's CMake is too old, so a machine without a newer one gets PyPI's.
  echo 'cmake_minimum_required(VERSION 4.4)' | cmake -P /dev/stdin 2>/dev/null && return
  install_python cmake
  PATH=$PWD/.venv/bin:$PATH
}

# install_dependencies GROUP [DEBIAN_PACKAGE...]
install_dependencies() {
  install_build_tools "${@:2}"
  install_python "$1"
}

configure() { cmake --preset "$1" --log-level=WARNING >/dev/null; }

# build PRESET
build() {
  print_heading "Building in build/$1"
  configure "$1"
  cmake --build --preset "$1" --parallel "$(nproc)"
}

# test_library PRESET
test_library() {
  build "$1"
  ctest --test-dir "build/$1" --output-on-failure --no-tests=error --parallel "$(nproc)"
}

# make_wheel DIRECTORY: the one way in which a wheel is built, for the tests and for users.
make_wheel() {
  print_heading "Building the wheel"
  rm -rf build/wheel/dist
  .venv/bin/python -m pip wheel --quiet --no-deps --no-build-isolation \
    --config-settings build-dir=build/wheel --wheel-dir build/wheel/dist .
  PATH=$PWD/.venv/bin:$PATH auditwheel repair --wheel-dir "$1" build/wheel/dist/*.whl
}

# make_deb DIRECTORY
make_deb() {
  build release
  (cd build/release && cpack -D CPACK_OUTPUT_FILE_PREFIX="$1" >/dev/null)
}
