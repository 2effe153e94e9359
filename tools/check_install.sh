#!/usr/bin/env bash
# Installs gridreach by each named method, and uses it from a directory outside the checkout.
set -euo pipefail
source tools/setup.sh

root=$PWD
work_directory=$(mktemp --directory)
trap 'rm -rf "$work_directory"' EXIT

# use_prefix PREFIX
use_prefix() {
  local directory
  directory=$(mktemp --directory --tmpdir="$work_directory")
  .venv/bin/python examples/make_inputs.py "$directory"
  [[ -x $1/bin/gridreach ]]
  (cd "$directory" && PATH=$1/bin:$PATH bash "$root/tests/install/use_command.sh")
  cp -r examples/cmake "$directory/project"
  cmake -S "$directory/project" -B "$directory/build" -G Ninja -DCMAKE_PREFIX_PATH="$1" >/dev/null
  cmake --build "$directory/build" >/dev/null
  [[ $("$directory/build/islands") == "3 islands" ]]
  local flags
  flags=$(PKG_CONFIG_PATH=$(dirname "$(find "$1"/lib* -name gridreach.pc -print -quit)") \
    pkg-config --cflags --libs gridreach)
  xargs c++ -std=c++23 examples/cmake/islands.cpp -o "$directory/islands" <<<"$flags"
  [[ $(LD_LIBRARY_PATH=$1/lib "$directory/islands") == "3 islands" ]]
}

# use_package simd|plain PIP_ARGUMENT...
use_package() {
  /usr/bin/python3 -m venv --clear "$work_directory/venv"
  (cd "$work_directory" && venv/bin/pip install --quiet --no-cache-dir "${@:2}" &&
    venv/bin/python -I "$root/tests/install/use_package.py" "$1")
}

# check_prefix [PRESET]
check_prefix() {
  local preset=${1:-release}
  build "$preset"
  cmake --install "build/$preset" --prefix "$work_directory/original" >/dev/null
  mv "$work_directory/original" "$work_directory/moved $preset"
  use_prefix "$work_directory/moved $preset"
}

check_shared() { check_prefix shared; }

check_deb() {
  if has_debian_package gridreach; then
    echo "This would replace and then remove the gridreach package that is installed." >&2
    return 1
  fi
  make_deb "$work_directory"
  chmod a+rx "$work_directory"
  trap 'apt_get purge gridreach >/dev/null; rm -rf "$work_directory"' EXIT
  apt_get install "$work_directory"/gridreach_*.deb >/dev/null
  use_prefix /usr
}

check_wheel() {
  make_wheel "$work_directory"
  use_package simd "$work_directory"/gridreach-*.whl
}

check_sdist() {
  .venv/bin/python -m build --sdist --outdir "$work_directory" >/dev/null
  use_package simd "$work_directory"/gridreach-*.tar.gz
}

check_git() { use_package simd "git+file://$root"; }

# As on a machine without Highway's headers, then timed against cc3d.
check_plain() {
  use_package plain "git+file://$root" --config-settings=cmake.define.CMAKE_IGNORE_PATH=/usr/include
  install_python bench
  rm -rf build/plain
  mkdir -p build/plain
  cp -r "$work_directory"/venv/lib/python*/site-packages/gridreach build/plain
  GRIDREACH_PACKAGE=build/plain .venv/bin/python -m bench --topic plain_build --all --strict
}

(($#)) || set -- prefix shared deb wheel sdist git plain
install_dependencies package dpkg-dev file git
for method in "$@"; do
  print_heading "Checking the install: $method"
  "check_$method"
done
print_heading "These installs work: $*"
