#!/usr/bin/env python3
"""Time whole models on Redpoll and on LiteRT, and print a Markdown table.

One inference is set_tensor, invoke and get_tensor, on seeded inputs. The two take turns in short rounds, so that a
change in the machine's speed hits both, and the ratio is the median over the rounds.
"""

import argparse
import gzip
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter as LiteRtInterpreter

import redpoll

ROUND_SECONDS = 0.06
PAUSE_SECONDS = 0.02  # Long enough for the other engine's workers to stop spinning.


def model_files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        yield from sorted([*path.glob("*.tflite"), *path.glob("*.tflite.gz")]) if path.is_dir() else [path]


def seeded_input(detail: dict[str, Any]) -> np.ndarray[Any, Any]:
    """Unquantised integers are probably indices, so they stay small."""
    random = np.random.default_rng(detail["index"])
    dtype, shape = np.dtype(detail["dtype"]), detail["shape"]
    if dtype.kind == "f":
        return np.asarray(random.uniform(-1, 1, shape), dtype)
    if detail["quantization"][0]:
        return np.asarray(random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape), dtype)
    return np.asarray(random.integers(0, 2, shape), dtype)


def make_inference(engine: Any, content: bytes, threads: int) -> Callable[[], None]:
    interpreter = engine(model_content=content, num_threads=threads)
    interpreter.allocate_tensors()
    inputs = {detail["index"]: seeded_input(detail) for detail in interpreter.get_input_details()}
    outputs = [detail["index"] for detail in interpreter.get_output_details()]

    def infer() -> None:
        for index, value in inputs.items():
            interpreter.set_tensor(index, value)
        interpreter.invoke()
        for index in outputs:
            interpreter.get_tensor(index)

    infer()
    return infer


def median_seconds(infer: Callable[[], None]) -> float:
    time.sleep(PAUSE_SECONDS)
    marks = [time.perf_counter()]
    while len(marks) < 4 or marks[-1] - marks[0] < ROUND_SECONDS:
        infer()
        marks.append(time.perf_counter())
    return float(np.median(np.diff(marks)))


def race(content: bytes, threads: int, rounds: int) -> tuple[float, float]:
    """Redpoll's time in seconds, and how many times as long LiteRT takes."""
    ours, theirs = (make_inference(engine, content, threads) for engine in (redpoll.Interpreter, LiteRtInterpreter))
    pairs = [(median_seconds(ours), median_seconds(theirs)) for _ in range(rounds)]
    return statistics.median(own for own, _ in pairs), statistics.median(peer / own for own, peer in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help=".tflite files, or folders of them")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()

    def print_row(*cells: str) -> None:
        print("| " + " | ".join(cells) + " |", flush=True)

    print(f"Redpoll {redpoll.__version__} on its {redpoll.cpu_tier()} tier\n")
    print_row("Model", *(f"ms, {threads} thread{'s' * (threads > 1)} | × LiteRT" for threads in args.threads))  # noqa: RUF001
    print("|---|" + "--:|--:|" * len(args.threads))
    ratios = []
    for path in model_files(args.models):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        results = [race(content, threads, args.rounds) for threads in args.threads]
        ratios.append([ratio for _, ratio in results])
        print_row(path.name.split(".")[0], *(f"{seconds * 1e3:.3g} | {ratio:.2f}" for seconds, ratio in results))
    if not ratios:
        parser.error("no model was found")
    means = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
    print_row("Geometric mean", *(f" | {mean:.2f}" for mean in means))


if __name__ == "__main__":
    main()
