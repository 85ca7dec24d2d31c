#!/usr/bin/env bash
# Runs the fuzzers, from models that the tests build with build/release. A finding is left in build/fuzzing.
#
#   scripts/fuzz.sh                a short pass of each, from build/sanitize; it tries the same inputs every time
#   scripts/fuzz.sh NAME SECONDS   builds the preset `fuzz`, goes on from that fuzzer's last run, and prints its coverage
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
export UBSAN_OPTIONS=print_stacktrace=1
mkdir -p build/fuzzing

fuzz() {
  local preset=$1 name=$2
  shift 2
  "$root/build/$preset/bin/fuzz" --target="$name" -max_len=16384 -timeout=120 \
    -rss_limit_mb=2048 "$@" >"$name.log" 2>&1 || {
    grep -v COVERED "$name.log" | tail -n 100
    return 1
  }
  echo "$name: $(grep '^Done' "$name.log")"
}

if (($# == 0)) || [[ ! -d build/fuzzing/seeds ]]; then
  rm -rf build/fuzzing/seeds
  build/venv/bin/python tests/python/fuzz_corpus.py build/fuzzing/seeds
fi

if (($# == 0)); then
  cd build/fuzzing
  # This build reports no coverage, so neither timing nor the processor steers the choice of inputs.
  for folder in seeds/*; do
    find "$folder" -type f | LC_ALL=C sort | paste -s -d , | tr -d '\n' >seeds.txt
    fuzz sanitize "${folder#seeds/}" -seed=1 -runs=2000 -keep_seed=1 -entropic=0 -detect_leaks=0 -seed_inputs=@seeds.txt
  done
  exit
fi

[[ -f build/fuzz/build.ninja ]] || cmake --preset fuzz
cmake --build --preset fuzz
cd build/fuzzing
mkdir -p "found/$1"
fuzz fuzz "$1" -max_total_time="$2" -print_coverage=1 "found/$1" "seeds/$1"
# By functions, since many edges lead only to a sanitizer's report.
sed -nE 's#^(UN)?COVERED_FUNC: hits: ([0-9]+) .*/((src|cli)/[a-z/]+)/[a-z0-9_]+\.[ch]+:.*#\3 \2#p' "$1.log" |
  awk '{ hit[$1] += $2 > 0; all[$1]++ } END { for (f in all) printf "%-24s %d of %d functions\n", f, hit[f], all[f] }' | sort
