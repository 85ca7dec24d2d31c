#!/usr/bin/env bash
# Runs every linter, and fails at the end if any did. With --format, rewrites the files instead.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
tools=build/venv/bin

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }
cpp_files() { files '*.c' '*.cc' '*.h' '*.hpp' '*.java'; }

if [[ ${1-} == --format ]]; then
  cpp_files | xargs -0 clang-format -i && $tools/ruff check --quiet --fix-only && $tools/ruff format --quiet
  exit
fi

clang_format() { cpp_files | xargs -0 clang-format --dry-run --Werror; }
ruff() { $tools/ruff check && $tools/ruff format --check; }
mypy() { files '*.py' ':!tests' | xargs -0 $tools/mypy; }

# Takes the files from the compilation database, since those for other processors aren't in this build.
clang_tidy() {
  $tools/python -c '
import json, sys
print(*sorted({entry["file"] for entry in json.load(sys.stdin)}), sep="\0", end="")' \
    <build/release/compile_commands.json | grep -zv /_deps/ |
    xargs -0 -n 4 -P "$(getconf _NPROCESSORS_ONLN)" clang-tidy -p build/release --quiet 2>&1 |
    sed '/^[0-9]* warnings\? generated\.$/d'
}

failed=()
for linter in clang_format ruff mypy clang_tidy; do
  echo "== $linter"
  $linter || failed+=("$linter")
done
if ((${#failed[@]})); then
  echo "failed: ${failed[*]}; \`make format\` mends the layout" >&2
  exit 1
fi
