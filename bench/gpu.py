"""Times models on a GPU from NumPy array to NumPy array, with their memory and their error against the CPU.

python bench/gpu.py MODEL... --backend vulkan
"""

import argparse
import statistics
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redpoll import Interpreter

SETTINGS: dict[str, dict[str, Any]] = {
    "default": {},
    **{
        priority: {"priorities": [priority], "usage": "sustained_speed"}
        for priority in ("max_precision", "min_memory_usage", "min_latency")
    },
}


def measure(interpreter: Interpreter, runs: int) -> tuple[float, NDArray[Any]]:
    """The median time in milliseconds, and the first output."""
    interpreter.allocate_tensors()
    random = np.random.default_rng(0)
    inputs = {d["index"]: random.random(d["shape"]).astype(d["dtype"]) for d in interpreter.get_input_details()}
    output = interpreter.get_output_details()[0]["index"]
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        for index, value in inputs.items():
            interpreter.set_tensor(index, value)
        interpreter.invoke()
        result = interpreter.get_tensor(output)
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3, result.astype(np.float64)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--backend", default="gpu")
    parser.add_argument("--runs", type=int, default=200)
    arguments = parser.parse_args()
    for model in arguments.models:
        _, wanted = measure(Interpreter(model), 1)
        for name, options in SETTINGS.items():
            interpreter = Interpreter(model, backend=arguments.backend, fallback=False, **options)
            milliseconds, got = measure(interpreter, arguments.runs)
            counters = interpreter.get_counters()
            print(
                f"{model.stem:22} {interpreter.get_options()['backend']:7} {name:17} {milliseconds:7.3f} ms "
                f"{counters['device_bytes'] / 1e6:6.1f} MB {counters['dispatches'] // arguments.runs:4} dispatches "
                f"error {np.abs(got - wanted).max() / np.abs(wanted).max():.1e}",
                flush=True,
            )


if __name__ == "__main__":
    main()
