#!/usr/bin/env bash
# Installs the packages in dist/ on a Debian that has no compiler, and tests them.
# Usage: use_packages.sh [wheel] [deb]
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh

check_wheel() {
  .venv/bin/python -m pip install --quiet dist/gridreach-*.whl
  .venv/bin/python -I tests/install/use_package.py simd
  install_python test
  GRIDREACH_PACKAGE=$(echo .venv/lib/python*/site-packages) .venv/bin/python -m pytest --quiet \
    tests/python
}

check_deb() {
  apt_get install ./dist/gridreach_*.deb >/dev/null
  install_python demo
  .venv/bin/python examples/make_inputs.py build/inputs
  (cd build/inputs && bash ../../tests/install/use_command.sh)
  [[ -e /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf ]]
}

(($#)) || set -- wheel deb
# binutils is for a test that reads the extension's headers.
install_debian binutils python3-venv
/usr/bin/python3 -m venv .venv
for package in "$@"; do
  print_heading "Checking the $package"
  "check_$package"
done
if command -v c++; then
  echo "A compiler was installed, so this does not show that none is needed." >&2
  exit 1
fi
print_heading "These packages work without a compiler: $*"
