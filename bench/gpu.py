"""Times models on a GPU from NumPy array to NumPy array, beside other engines.

    python bench/gpu.py race MODEL... --engines vulkan opencl gles cudnn ncnn litert
    python bench/gpu.py priorities MODEL... --engines vulkan
    python bench/gpu.py start MODEL --engines vulkan --cache-dir FOLDER   # Twice, to see a warm cache.

gpu_peers.py says what each peer needs. Errors are shares of the largest output of the CPU back end.
"""

import argparse
import statistics
import time
from pathlib import Path
from typing import Any

import gpu_peers
import numpy as np
from gpu_peers import Array, Inference

from redpoll import Interpreter

APIS = ("vulkan", "opencl", "gles")
SMALL_MODEL = Path(__file__).parent.parent / "examples/shapes/shapes.tflite"


def inference_of(interpreter: Interpreter) -> Inference:
    interpreter.allocate_tensors()
    source, result = interpreter.get_input_details()[0]["index"], interpreter.get_output_details()[0]["index"]

    def infer(x: Array) -> Array:
        interpreter.set_tensor(source, x)
        interpreter.invoke()
        return interpreter.get_tensor(result)

    return infer


def sample(model: Path) -> tuple[Array, Array]:
    """An input, and the CPU's first output for it."""
    interpreter = Interpreter(model)
    details = interpreter.get_input_details()[0]
    values = np.random.default_rng(0).uniform(-1, 1, details["shape"])
    x = (values if details["dtype"] == np.float32 else 127 * abs(values)).astype(details["dtype"])
    return x, inference_of(interpreter)(x)


def measure(infer: Inference, x: Array, wanted: Array, seconds: float) -> tuple[float, float]:
    """The median milliseconds of the last third of the runs, by when the GPU's clock is up, and the error."""
    infer(x)  # Some drivers finish compiling only now.
    times: list[float] = []
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end or not times:
        result = infer(x)
        times.append(time.perf_counter() - start)
    error = np.abs(result.ravel() - wanted.ravel().astype(np.float64)).max() / np.abs(wanted).max()
    return statistics.median(times[len(times) * 2 // 3 :]) * 1e3, float(error)


def options_of(arguments: argparse.Namespace, api: str) -> dict[str, Any]:
    return {"backend": api, "fallback": False, "usage": arguments.usage, "cache_dir": arguments.cache_dir}


def race(arguments: argparse.Namespace) -> None:
    samples = {model: sample(model) for model in arguments.models}
    for precision in arguments.precisions:
        times: dict[str, list[float]] = {engine: [] for engine in arguments.engines}
        for engine in arguments.engines:
            for model, (x, wanted) in samples.items():
                if engine in APIS:
                    ways = [inference_of(Interpreter(model, precision=precision, **options_of(arguments, engine)))]
                else:
                    ways = gpu_peers.PEERS[engine](model, precision)
                milliseconds, error = min(measure(way, x, wanted, arguments.seconds) for way in ways)
                times[engine].append(milliseconds)
                shown = "its own weights" if engine == "cudnn" else f"error {error:.1e}"
                print(f"{precision} {engine:7} {model.stem:28} {milliseconds:7.3f} ms  {shown}", flush=True)
        for api in (engine for engine in times if engine in APIS):
            for peer in (engine for engine in times if engine not in APIS):
                ratios = [theirs / ours for theirs, ours in zip(times[peer], times[api])]
                print(
                    f"{precision} {api} over {peer}: {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x"
                )


def priorities(arguments: argparse.Namespace) -> None:
    for model in arguments.models:
        x, wanted = sample(model)
        for api in arguments.engines:
            for priority in ("max_precision", "min_memory_usage", "min_latency"):
                interpreter = Interpreter(model, priorities=[priority], **options_of(arguments, api))
                milliseconds, error = measure(inference_of(interpreter), x, wanted, arguments.seconds)
                megabytes = interpreter.get_counters()["device_bytes"] / 1e6
                figures = f"{milliseconds:7.3f} ms {megabytes:6.1f} MB error {error:.1e}"
                print(f"{model.stem:22} {api:7} {priority:17} {figures}")


def start(arguments: argparse.Namespace) -> None:
    """From the load to the first result. A small model goes first, and pays for the driver's own start."""
    for api in arguments.engines:
        for model in (SMALL_MODEL, *arguments.models):
            x, _ = sample(model)
            begun = time.perf_counter()
            options: dict[str, Any] = {"backend": api} if model == SMALL_MODEL else options_of(arguments, api)
            interpreter = Interpreter(model, **options)
            inference_of(interpreter)(x)
            milliseconds = (time.perf_counter() - begun) * 1e3
            compiled = interpreter.get_counters()["pipelines_compiled"]
            print(f"{model.stem:22} {api:7} {milliseconds:8.1f} ms, {compiled} pipelines compiled")
            del interpreter


def main() -> None:
    commands = {"race": race, "priorities": priorities, "start": start}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--engines", nargs="+", default=["vulkan"], choices=[*APIS, *gpu_peers.PEERS])
    parser.add_argument("--precisions", nargs="+", default=["fp32", "fp16"], choices=["fp32", "fp16"])
    parser.add_argument("--usage", default="sustained_speed")
    parser.add_argument("--cache-dir")
    parser.add_argument("--seconds", type=float, default=1.0, help="for each figure")
    arguments = parser.parse_args()
    commands[arguments.command](arguments)


if __name__ == "__main__":
    main()
