#!/usr/bin/env python3
"""Measures the figures of docs/reliability.md: load time, memory over time, clones, crowds, and cancelling.

PYTHONPATH=build/release/python:tests/python:examples/shapes build/venv/bin/python bench/resources.py
"""

import argparse
import contextlib
import multiprocessing
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import redpoll
import resource_use
import small_models
from graph_builder import GraphBuilder

NODES = (10_000, 100_000)
WORST_LOAD_RATIO = 15
MOST_GROWTH = 1 << 20
LEAST_THROUGHPUT = 0.7
LATEST_STOP = 0.1


def alone(measure: Callable[[], Any]) -> Any:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measure)


def load_seconds(model: bytes) -> float:
    """Of this thread's own time, up to the first result."""
    start = time.thread_time()
    interpreter = redpoll.Interpreter(model_content=model)
    interpreter.allocate_tensors()
    interpreter.invoke()
    return time.thread_time() - start


def loading(_: argparse.Namespace) -> bool:
    print("| Format | 10,000 nodes | 100,000 nodes | Ratio |\n|---|---|---|---|")
    ratios = []
    formats = {".tflite": lambda nodes: small_models.chain(*["NEG"] * nodes), "GraphDef": small_models.graphdef_chain}
    for name, build in formats.items():
        models = [build(nodes) for nodes in NODES]
        # In turns, so that a change in the machine's speed hits both.
        turns = np.array([[alone(partial(load_seconds, model)) for model in models] for _ in range(7)])
        small, large = np.median(turns, axis=0)
        ratios.append(np.median(turns[:, 1] / turns[:, 0]))
        print(f"| {name} | {small * 1e3:.0f} ms | {large * 1e3:.0f} ms | {ratios[-1]:.1f} |")
    return bool(max(ratios) <= WORST_LOAD_RATIO)


def memory(arguments: argparse.Namespace) -> bool:
    print("| Back end | Runs | Growth | Loads | Growth |\n|---|---|---|---|---|")
    growths = []
    with tempfile.TemporaryDirectory() as folder:
        model, path = small_models.convolutions(), Path(folder, "model.tflite")
        path.write_bytes(model)
        for backend in arguments.backends:
            runs, loads = (100_000, 1_000) if backend == "cpu" else (10_000, 100)
            options = {"backend": backend, "fallback": False}
            growths.append(alone(partial(resource_use.growth_over_runs, model, runs, **options)))
            growths.append(alone(partial(resource_use.growth_over_loads, path, loads, **options)))
            print(f"| {backend} | {runs:,} | {growths[-2] >> 10} KB | {loads:,} | {growths[-1] >> 10} KB |", flush=True)
    return bool(max(growths) <= MOST_GROWTH)


def clones(arguments: argparse.Namespace) -> bool:
    print("| Model | Eight runners | File | One's tensors | Share of file + 8 tensors |\n|---|---|---|---|---|")
    shares = [0.0]
    for path in arguments.models:
        taken, weights, tensors = alone(partial(resource_use.memory_of_clones, path, 8))
        shares.append(taken / (weights + 8 * tensors))
        sizes = " | ".join(f"{size / 2**20:.1f} MB" for size in (taken, weights, tensors))
        print(f"| {path.stem} | {sizes} | {shares[-1]:.3f} |")
    return max(shares) < 1.1


def runs_a_second(path: Path, runners: int, threads: int) -> float:
    first = redpoll.Interpreter(path, num_threads=threads)
    crowd = [first.clone() for _ in range(runners)]
    for runner in crowd:
        runner.allocate_tensors()
        runner.invoke()
    start = time.perf_counter()

    def keep_running(runner: redpoll.Interpreter) -> int:
        runs = 0
        while time.perf_counter() < start + 0.5:
            runner.invoke()
            runs += 1
        return runs

    with ThreadPoolExecutor(runners) as callers:
        return sum(callers.map(keep_running, crowd)) / (time.perf_counter() - start)


def crowds(arguments: argparse.Namespace) -> bool:
    """Throughput when threads outnumber processors, against one plain runner for each processor."""
    cores = len(os.sched_getaffinity(0))
    settings = [(cores, 1), (1, cores), (1, 32 * cores), (8 * cores, 1), (8 * cores, cores)]
    print("| Model | " + " | ".join(f"{r} x {t} threads" for r, t in settings) + " |\n|---" + "|---" * 5 + "|")
    worst = 1.0
    for path in arguments.models:
        rates = np.median([[runs_a_second(path, *setting) for setting in settings] for _ in range(3)], axis=0)
        worst = min(worst, rates[2] / rates[1], *(rates[3:] / rates[0]))
        print(f"| {path.stem} | " + " | ".join(f"{rate / rates[0]:.2f}" for rate in rates) + " |", flush=True)
    return bool(worst >= LEAST_THROUGHPUT)


def long_runs() -> dict[str, bytes]:
    def graph(op: str, shape: list[int], *others: Any, **attributes: Any) -> bytes:
        g = GraphBuilder()
        x = g.placeholder("x", np.float32, shape)
        g.op(op, [x, *(x if other is None else other for other in others)], T=np.float32, **attributes)
        return bytes(g.finish())

    window = {"strides": [1, 1, 1, 1], "padding": "SAME"}
    return {
        "WHILE": small_models.loop_until_zero(),
        "MatMul": graph("MatMul", [4000, 4000], None),
        "Conv2D": graph("Conv2D", [1, 512, 512, 32], np.ones((15, 15, 32, 64), np.float32), **window),
        "MaxPool": graph("MaxPool", [1, 1000, 1000, 8], ksize=[1, 99, 99, 1], **window),
        "AvgPool": graph("AvgPool", [1, 1, 400_000, 8], ksize=[1, 1, 40_000, 1], **window),
        "TopKV2": graph("TopKV2", [10_000_000], 10_000_000),
        "Softmax": graph("Softmax", [1, 30_000_000]),
        "Pow": graph("Pow", [30_000_000], None),
        "MatrixDeterminant": graph("MatrixDeterminant", [3000, 3000]),
    }


def seconds_to_stop(model: bytes, **options: Any) -> float:
    """The longest wait, of several. It is in the running thread's own time, which other processes don't stretch."""
    interpreter = redpoll.Interpreter(model_content=model, **options)
    interpreter.allocate_tensors()
    (given,) = interpreter.get_input_details()
    interpreter.set_tensor(
        given["index"], np.random.default_rng(0).uniform(1, 2, given["shape"]).astype(given["dtype"])
    )
    clock, asked, waits = time.pthread_getcpuclockid(threading.get_ident()), [], [0.0]

    def cancel() -> None:
        asked.append(time.clock_gettime(clock))
        interpreter.cancel()

    for delay in (0.02, 0.05, 0.3):
        timer = threading.Timer(delay, cancel)
        timer.start()
        with contextlib.suppress(RuntimeError):
            interpreter.invoke()
        ended = time.clock_gettime(clock)
        timer.join()
        waits.append(ended - asked[-1])
    return max(waits)


def stopping(_: argparse.Namespace) -> bool:
    print("| Long run | cpu | cpu, 2 threads | reference |\n|---|---|---|---|")
    settings: list[dict[str, Any]] = [{}, {"num_threads": 2}, {"backend": "reference"}]
    latest = 0.0
    for name, model in long_runs().items():
        waits = [seconds_to_stop(model, **options) for options in settings]
        latest = max(latest, *waits)
        print(f"| {name} | " + " | ".join(f"{wait * 1e3:.1f} ms" for wait in waits) + " |", flush=True)
    return latest <= LATEST_STOP


def main() -> None:
    parts = {part.__name__: part for part in (loading, memory, clones, crowds, stopping)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--backends", nargs="+", default=["cpu"], help="for the part `memory`")
    parser.add_argument("--models", nargs="+", type=Path, default=[], help="for the parts `clones` and `crowds`")
    arguments = parser.parse_args()
    missed = [name for name in arguments.parts if not parts[name](arguments)]
    if missed:
        sys.exit(f"missed the targets of: {', '.join(missed)}")


if __name__ == "__main__":
    main()
