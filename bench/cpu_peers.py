#!/usr/bin/env python3
"""Time float image classifiers beside ONNX Runtime and ncnn, as models.py does beside LiteRT, and print a table.

Each peer gets its input with channels first, uncharged, and must give Redpoll's result.
"""

import argparse
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import to_ncnn
import to_onnx
from models import make_inference, print_row, race, seeded_input

import redpoll

Inference = Callable[[], Any]


def onnx_runtime(model: Path, planes: Any, threads: int) -> Inference:
    library = importlib.import_module("onnxruntime")
    library.disable_telemetry_events()
    options = library.SessionOptions()
    options.intra_op_num_threads = threads
    # Otherwise its workers spin through the other engine's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = library.InferenceSession(to_onnx.convert(model), options, providers=["CPUExecutionProvider"])
    return lambda: session.run(None, {"input": planes})[0]


def ncnn(model: Path, planes: Any, threads: int) -> Inference:
    library = importlib.import_module("ncnn")
    net = library.Net()
    net.opt.num_threads = threads
    net.opt.use_bf16_storage = net.opt.use_fp16_packed = net.opt.use_fp16_storage = False
    source, result = to_ncnn.load(net, model)

    def infer() -> Any:
        extractor = net.create_extractor()
        extractor.input(source, library.Mat(planes[0]))
        return np.array(extractor.extract(result)[1])

    return infer


PEERS = {"ONNX Runtime": onnx_runtime, "ncnn": ncnn}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()

    print_row("Model", "Threads", "ms", *(f"\N{MULTIPLICATION SIGN} {name}" for name in PEERS))
    print("|---|" + "--:|" * (2 + len(PEERS)))
    for model in args.models:
        pixels = seeded_input(redpoll.Interpreter(model_path=str(model)).get_input_details()[0])
        planes = np.ascontiguousarray(pixels.transpose(0, 3, 1, 2))
        for threads in args.threads:
            ours = make_inference(redpoll.Interpreter, model, threads)
            wanted = ours().ravel()
            results = []
            for name, make in PEERS.items():
                theirs = make(model, planes, threads)
                if np.abs(theirs().ravel() - wanted).max() > 1e-3 * np.abs(wanted).max():
                    raise SystemExit(f"{name} gives another result for {model.name}")
                results.append(race(ours, theirs, args.rounds))
            print_row(model.stem, str(threads), f"{results[0][0] * 1e3:.3g}", *(f"{ratio:.2f}" for _, ratio in results))


if __name__ == "__main__":
    main()
