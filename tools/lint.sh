#!/usr/bin/env bash
# Lints the given files, or all of them. Every linter runs, even after one has failed.
set -euo pipefail
source tools/setup.sh

install_dependencies lint clang-format-22 clang-tidy-22 shellcheck

if (($#)); then
  mapfile -t files < <(find "$@" -type f)
else
  mapfile -t files < <(find . -type f -not -path "./build/*" -not -path "*/.*/*" -o -path ./.ci/run)
fi
failed=()

# check NAME PATTERN COMMAND...: pipes the files that match to the command, if there are any.
check() {
  local matches
  matches=$(printf '%s\n' "${files[@]}" | grep -E "$2") || return 0
  print_heading "$1"
  "${@:3}" <<<"$matches" || failed+=("$1")
}

run_on_files() { xargs --delimiter='\n' "$@"; }

run_clang_tidy() {
  configure dev
  # The fuzzers are a project of their own, so they take their flags from a similar file.
  run_on_files --max-args=1 --max-procs="$(nproc)" clang-tidy-22 -p build/dev --quiet \
    --extra-arg="-I$PWD/cli" 2>&1 |
    { grep -vE '^[0-9]+ warnings? generated\.$' || true; }
}

check clang-format '\.[ch]pp$' run_on_files clang-format-22 --dry-run --Werror
check "layer dependencies" '\.[ch]pp$' .venv/bin/python tools/check_layers.py
check "ruff format" '\.pyi?$' run_on_files .venv/bin/ruff format --quiet --diff
check "ruff check" '\.pyi?$' run_on_files .venv/bin/ruff check --quiet
check mypy 'python/gridreach/.*\.pyi?$' .venv/bin/mypy
check shellcheck '(\.sh|(^|/)dev|\.ci/run)$' run_on_files shellcheck --external-sources
check clang-tidy '\.cpp$' run_clang_tidy

if ((${#failed[@]})); then
  print_heading "Failed: ${failed[*]}"
  exit 1
fi
