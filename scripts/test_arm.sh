#!/usr/bin/env bash
# Cross-builds for Arm, and under QEMU runs the engine's tests and a model on each kind of core.
set -euo pipefail
cd "$(dirname "$0")/.."
models=../shared/cases/models

for preset in armv7 aarch64; do
  [[ -f build/$preset/build.ninja ]] || cmake --preset $preset
  cmake --build --preset $preset --target engine_tests redpoll_cli
done

# Prints the output only if the command fails or the output lacks the text.
expect() {
  local output
  output=$("${@:2}" 2>&1) && [[ $output == *"$1"* ]] && return
  printf '%s\n' "$output" "expected \"$1\" from: ${*:2}" >&2
  return 1
}

check() {
  local cpu=$1 tier=$2 bin=build/aarch64/bin qemu=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
  [[ $cpu != cortex-a7 ]] || bin=build/armv7/bin qemu=(qemu-arm -L /usr/arm-linux-gnueabihf)
  qemu+=(-cpu "$cpu")
  REDPOLL_TEST_SEEDS=${REDPOLL_TEST_SEEDS:-2} expect PASSED "${qemu[@]}" $bin/engine_tests --gtest_brief=1
  expect "$tier" "${qemu[@]}" $bin/redpoll devices
  expect star "${qemu[@]}" $bin/redpoll run examples/shapes/shapes.tflite examples/shapes/star.png --top 1
  if [[ -d $models ]]; then
    expect person "${qemu[@]}" $bin/redpoll run $models/ssd_mobilenet_v1_coco_uint8.tflite* $models/astronaut.jpg \
      --labels $models/coco_labels.txt --top 1
  fi
  echo "== $cpu, on the $tier tier: passed"
}

check max i8mm &
trap 'kill $! 2>/dev/null || true' EXIT
check cortex-a7 neon
check cortex-a53 neon
wait $!
