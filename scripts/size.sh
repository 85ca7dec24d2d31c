#!/usr/bin/env bash
# Prints the size of the stripped libredpoll.so in several builds, and fails if one is over its limit.
# scripts/size.sh [BUILD...] takes only those. The builds for one model need the models beside the checkout.
set -euo pipefail
cd "$(dirname "$0")/.."
cases=$PWD/../shared/cases
mobilenet=$cases/models/mobilenet_v2_224_uint8.tflite.gz
recurrent=$cases/scenarios/graphdef/dynamic_rnn_lstm.pb

wanted=("$@")
rows="" status=0
measure() {
  local name=$1 limit_kb=$2 gpu=$3 model=${4-} processor=${5-}
  [[ ${#wanted[@]} == 0 || " ${wanted[*]} " == *" $name "* ]] || return 0
  if [[ $model && ! -f $model ]]; then
    echo "Skipping $name: there is no $model" >&2
    return
  fi
  local folder=build/size-$name
  cmake -S . -B "$folder" -G Ninja -DREDPOLL_{CLI,COMPAT}=OFF -DREDPOLL_CCACHE=ON "-DREDPOLL_GPU=$gpu" \
    "-DREDPOLL_MODELS=$model" "-DREDPOLL_SELECTOR=${REDPOLL_COMMAND:-$PWD/build/release/bin/redpoll}" \
    ${processor:+"-DCMAKE_TOOLCHAIN_FILE=$PWD/cmake/toolchains/$processor.cmake"} >/dev/null
  cmake --build "$folder" --target redpoll redpoll_python >&2
  "$(sed -n 's/^CMAKE_STRIP:FILEPATH=//p' "$folder/CMakeCache.txt")" -o "$folder/stripped.so" "$folder/lib/libredpoll.so"
  local bytes verdict=""
  bytes=$(stat -c %s "$folder/stripped.so")
  ((bytes <= limit_kb * 1000)) || verdict=" OVER" status=1
  rows+=$(printf '\n%-20s %6d %6d%s' "$name" $(((bytes + 999) / 1000)) "$limit_kb" "$verdict")
}

measure full 3000 ON
measure cpu 2000 OFF
measure mobilenet 300 OFF "$mobilenet"
measure mobilenet-armv7 300 OFF "$mobilenet" armv7
measure dynamic_rnn 400 OFF "$recurrent"
printf '%-20s %6s %6s%s\n' build kB limit "$rows"
exit $status
