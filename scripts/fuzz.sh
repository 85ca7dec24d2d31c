#!/usr/bin/env bash
# Runs the fuzzers of build/sanitize. A finding is left in build/fuzz.
#
#   scripts/fuzz.sh                a short seeded pass of each
#   scripts/fuzz.sh NAME SECONDS   one of them for that long, going on from its last run; then prints its coverage
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
mkdir -p build/fuzz
cd build/fuzz
export UBSAN_OPTIONS=print_stacktrace=1

fuzz() {
  local name=$1
  shift
  "$root/build/sanitize/bin/fuzz" --target="$name" -max_len=16384 -timeout=60 -rss_limit_mb=2048 "$@" "seeds/$name" \
    >"$name.log" 2>&1 || {
    grep -v COVERED "$name.log" | tail -n 100
    return 1
  }
  echo "$name: $(grep '^Done' "$name.log")"
}

if (($# == 0)) || [[ ! -d seeds ]]; then
  rm -rf seeds
  "$root/build/venv/bin/python" "$root/tests/python/fuzz_corpus.py" seeds
fi

if (($# == 0)); then
  for folder in seeds/*; do
    fuzz "${folder#seeds/}" -seed=1 -runs=4000 "$(mktemp -d pass-XXXXXX)"
  done
  rm -r pass-*
  exit
fi

mkdir -p "found/$1"
fuzz "$1" -max_total_time="$2" -print_coverage=1 "found/$1"
# By functions, since many edges lead only to a sanitizer's report.
sed -nE 's#^(UN)?COVERED_FUNC: hits: ([0-9]+) .*/((src|cli)/[a-z/]+)/[a-z0-9_]+\.[ch]+:.*#\3 \2#p' "$1.log" |
  awk '{ hit[$1] += $2 > 0; all[$1]++ } END { for (f in all) printf "%-24s %d of %d functions\n", f, hit[f], all[f] }' | sort
