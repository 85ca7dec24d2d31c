#!/usr/bin/env python3
"""Times an LSTM loop at 1,000 and at 10,000 steps, to show that time grows linearly with a sequence's length.

PYTHONPATH=build/release/python:tests/python build/venv/bin/python bench/sequence_length.py
"""

import argparse
import sys
import time

import numpy as np

import redpoll
from recurrent_models import Lstm

LENGTHS = (1_000, 10_000)
WORST_RATIO = 12


def best_seconds(model: bytes, features: int, repeats: int) -> list[float]:
    """For each length. The lengths take turns, so that a busy machine slows them alike."""
    interpreters = []
    for length in LENGTHS:
        interpreter = redpoll.Interpreter(model_content=model)
        index = interpreter.get_input_details()[0]["index"]
        interpreter.resize_tensor_input(index, [length, 1, features])
        interpreter.allocate_tensors()
        interpreter.set_tensor(index, np.random.default_rng(0).normal(size=(length, 1, features)).astype(np.float32))
        interpreters.append(interpreter)
    best = [float("inf")] * len(LENGTHS)
    for _ in range(repeats):
        for i, interpreter in enumerate(interpreters):
            start = time.thread_time()
            interpreter.invoke()
            best[i] = min(best[i], time.thread_time() - start)
    return best


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--features", type=int, default=32)
    parser.add_argument("--units", type=int, default=64)
    parser.add_argument("--repeats", type=int, default=20)
    args = parser.parse_args()
    lstm = Lstm(args.features, args.units)
    worst = 0.0
    print(f"{'model':24}{'1,000 steps':>14}{'10,000 steps':>14}{'ratio':>8}")
    for name, model in (("dynamic_rnn GraphDef", lstm.dynamic_rnn()), ("Keras LSTM .tflite", lstm.keras())):
        short, long = best_seconds(model, args.features, args.repeats)
        print(f"{name:24}{short * 1e3:11.2f} ms{long * 1e3:11.2f} ms{long / short:8.1f}")
        worst = max(worst, long / short)
    return int(worst > WORST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
