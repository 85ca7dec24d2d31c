#!/usr/bin/env bash
# Prints the CPU's tables of docs/performance.md. Arguments name other .tflite files, or folders of them.
set -euo pipefail
cd "$(dirname "$0")/.."
export PYTHONPATH=build/release/python:tests/python
python=build/venv/bin/python
shared=../shared
networks=build/networks

build/release/bin/bench_kernels --benchmark_counters_tabular
$python bench/sequence_length.py
if (($#)) || [[ ! -d $shared/cases ]]; then
  exec $python bench/models.py "${@:-examples/shapes}"
fi

# Apart from the tests' packages, since TensorFlow holds NumPy back.
if [[ ! -f $networks/complete ]]; then
  echo "Installing TensorFlow into build/tensorflow, and building the networks into $networks"
  python3 -m venv build/tensorflow
  build/tensorflow/bin/pip install --quiet tensorflow-cpu==2.19.1
  PYTHONDONTWRITEBYTECODE=1 build/tensorflow/bin/python $shared/tools/networks.py $networks
  touch $networks/complete
fi
$python bench/models.py $networks
$python bench/models.py $shared/cases/models
$python bench/operators.py build/operators
$python bench/models.py build/operators --threads 1 --no-starts

echo "Installing ONNX Runtime and ncnn into build/venv"
$python -m pip install --quiet onnx onnxruntime
$python -m pip install --quiet --no-deps ncnn
$python bench/cpu_peers.py $networks/{mobilenet_v2,resnet50}_f32.tflite
