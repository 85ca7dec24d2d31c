#!/usr/bin/env bash
# build_aar.sh CLASSES.jar OUT.aar ABI=LIBRARIES... packs the classes, and each ABI's folder of native libraries.
set -euo pipefail
classes=$1 out=$2
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT

cp "$classes" "$stage/classes.jar"
cp "$(dirname "$0")"/android/* "$stage"
touch "$stage/R.txt"
for pair in "${@:3}"; do
  mkdir -p "$stage/jni/${pair%%=*}"
  for library in "${pair#*=}"/lib{redpoll,tensorflowlite_jni,tensorflowlite_gpu_jni}.so; do
    for alignment in $(readelf --program-headers --wide "$library" | awk '$1 == "LOAD" { print $NF }'); do
      ((alignment >= 16384)) && continue
      echo "$library is not aligned for 16 KB pages; build it with an android preset" >&2
      exit 1
    done
    cp "$library" "$stage/jni/${pair%%=*}"
  done
done
jar --create --no-manifest --file "$out" -C "$stage" .
