#!/usr/bin/env python3
"""Time whole models on Redpoll and on LiteRT, and print a Markdown table.

One inference is set_tensor, invoke and get_tensor, on seeded inputs. The two take turns in short rounds, so that a
change in the machine's speed hits both, and the ratio is the median over the rounds. Starts are timed in fresh
processes, from loading the file to the first result, along with the growth of peak resident memory.
"""

import argparse
import gzip
import multiprocessing
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter as LiteRtInterpreter

import redpoll

ENGINES = (redpoll.Interpreter, LiteRtInterpreter)
LEAST_KB = 512  # Smaller growth is the allocator's noise.
ROUND_SECONDS = 0.06
PAUSE_SECONDS = 0.02  # Long enough for the other engine's workers to stop spinning.


def model_files(paths: list[Path]) -> Iterator[Path]:
    """Those that are packed come unpacked, and last until the next is asked for."""
    for path in paths:
        for file in sorted([*path.glob("*.tflite"), *path.glob("*.tflite.gz")]) if path.is_dir() else [path]:
            if file.suffix != ".gz":
                yield file
                continue
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, file.stem).write_bytes(gzip.decompress(file.read_bytes()))
                yield Path(folder, file.stem)


def seeded_input(detail: Mapping[str, Any]) -> np.ndarray[Any, Any]:
    """Unquantised integers are probably indices, so they stay small."""
    random = np.random.default_rng(detail["index"])
    dtype, shape = np.dtype(detail["dtype"]), detail["shape"]
    if dtype.kind == "f":
        return np.asarray(random.uniform(-1, 1, shape), dtype)
    if detail["quantization"][0]:
        return np.asarray(random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape), dtype)
    return np.asarray(random.integers(0, 2, shape), dtype)


def make_inference(engine: Any, model: Path, threads: int) -> Callable[[], Any]:
    interpreter = engine(model_path=str(model), num_threads=threads)
    interpreter.allocate_tensors()
    inputs = {detail["index"]: seeded_input(detail) for detail in interpreter.get_input_details()}
    outputs = [detail["index"] for detail in interpreter.get_output_details()]

    def infer() -> Any:
        for index, value in inputs.items():
            interpreter.set_tensor(index, value)
        interpreter.invoke()
        for index in outputs:
            result = interpreter.get_tensor(index)
        return result

    infer()
    return infer


def median_seconds(infer: Callable[[], Any]) -> float:
    time.sleep(PAUSE_SECONDS)
    marks = [time.perf_counter()]
    while len(marks) < 4 or marks[-1] - marks[0] < ROUND_SECONDS:
        infer()
        marks.append(time.perf_counter())
    return float(np.median(np.diff(marks)))


def race(ours: Callable[[], Any], theirs: Callable[[], Any], rounds: int) -> tuple[float, float]:
    """Our time in seconds, and how many times as long the peer takes."""
    pairs = [(median_seconds(ours), median_seconds(theirs)) for _ in range(rounds)]
    return statistics.median(own for own, _ in pairs), statistics.median(peer / own for own, peer in pairs)


def resident_kb(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def start(engine: int, model: Path) -> tuple[float, float]:
    seeded_input({"index": 0, "dtype": np.float32, "shape": [1]})  # Loads NumPy's generators.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, begun = resident_kb("VmRSS"), time.perf_counter()
    make_inference(ENGINES[engine], model, 1)
    return time.perf_counter() - begun, max(resident_kb("VmHWM") - before, LEAST_KB)


def start_ratios(model: Path) -> list[float]:
    """How many times as much time and memory LiteRT takes, each at its best of three."""
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        ours, theirs = np.min([[pool.apply(start, (engine, model)) for engine in (0, 1)] for _ in range(3)], axis=0)
    return list(theirs / ours)


def seconds_at_peak(model: Path, peaks: list[float]) -> float:
    """What the model's multiply-adds would take at the core's peaks for floats and for bytes."""
    interpreter = redpoll.Interpreter(model_path=str(model))
    interpreter.allocate_tensors()
    return sum(
        step["multiply_adds"] / peaks[step["shapes"].startswith(("uint8", "int8")) or "dynamic" in step["kernel"]]
        for step in interpreter.profile()
    )


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help=".tflite files, or folders of them")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--kernels", default="build/release/bin/bench_kernels", help="measures the core's peak")
    parser.add_argument("--no-starts", action="store_true", help="leave out the last two columns")
    args = parser.parse_args()

    peaks = [float(word) for word in subprocess.check_output([args.kernels, "--peak"], text=True).split()]
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    print(f"Redpoll {redpoll.__version__} on the {redpoll.cpu_tier()} tier of {processor}")
    print(f"Peak: {peaks[0] / 1e9:.0f} GMAC/s in float, {peaks[1] / 1e9:.0f} in bytes\n")
    columns = [f"{threads} thread{'s' * (threads > 1)}" for threads in args.threads]
    columns += [] if args.no_starts else ["Start", "Memory"]
    print_row("Model", "ms", "Of peak", *columns)
    print("|---|" + "--:|" * (2 + len(columns)))
    table = []
    for model in model_files(args.models):
        results = [
            race(make_inference(ENGINES[0], model, threads), make_inference(ENGINES[1], model, threads), args.rounds)
            for threads in args.threads
        ]
        table.append([ratio for _, ratio in results] + ([] if args.no_starts else start_ratios(model)))
        seconds = results[0][0]
        share = seconds_at_peak(model, peaks) / seconds / args.threads[0]
        print_row(model.stem, f"{seconds * 1e3:.3g}", f"{share:.0%}", *(f"{ratio:.2f}" for ratio in table[-1]))
    if not table:
        parser.error("no model was found")
    means = (statistics.geometric_mean(column) for column in zip(*table, strict=True))
    print_row("**Geometric mean**", "", "", *(f"**{mean:.2f}**" for mean in means))


if __name__ == "__main__":
    main()
