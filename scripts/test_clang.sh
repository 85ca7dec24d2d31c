#!/usr/bin/env bash
# The nearest check of Android without its NDK: Clang with libc++ linked statically, and the Arm kernels through Clang.
set -euo pipefail
cd "$(dirname "$0")/.."

[[ -f build/clang/build.ninja ]] || cmake --preset clang
cmake --build --preset clang
ctest --preset clang

# There is no libc++ for Arm to link here, so these are only compiled.
for target in aarch64-linux-gnu armv7a-linux-gnueabihf; do
  folder=build/clang-${target%%-*}
  [[ -f $folder/build.ninja ]] || cmake --preset clang -B "$folder" -DCMAKE_SYSTEM_NAME=Linux \
    -DCMAKE_SYSTEM_PROCESSOR="${target%%-*}" -DCMAKE_{C,CXX}_COMPILER_TARGET=$target \
    -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DREDPOLL_{CLI,COMPAT,GPU,TESTS}=OFF -DREDPOLL_ISAS= >/dev/null
  ninja -C "$folder" -t targets all | sed -n '/portable/d; s,^\(.*/tiers/.*\.o\):.*,\1,p' | xargs ninja -C "$folder"
done
