#!/usr/bin/env bash
# build.sh LIBRARIES OUT makes OUT/redpoll.jar, which holds the native libraries of that folder, and for Android
# OUT/redpoll-classes.jar, which holds none.
set -euo pipefail
libraries=$1 out=$2
stage=$out/stage
rm -rf "$stage"
mkdir -p "$stage"

find "$(dirname "$0")/src" -name '*.java' -print0 |
  xargs -0 javac --release 8 -Xlint:all,-options -Werror -d "$stage"
jar --create --file "$out/redpoll-classes.jar" -C "$stage" .

native=$stage/native/$(uname -s)-$(uname -m)
mkdir -p "$native"
cp "$libraries"/lib{redpoll,tensorflowlite_jni,tensorflowlite_gpu_jni}.so "$native"
jar --create --file "$out/redpoll.jar" -C "$stage" .
rm -r "$stage"
