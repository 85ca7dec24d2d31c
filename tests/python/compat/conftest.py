import os
import subprocess

import numpy as np
import pytest

import small_models
from model_builder import ModelBuilder, fill, schema
from paths import BUILD, DEMO_MODEL
from recurrent_models import Lstm

F = np.float32


def scale():
    b = ModelBuilder()
    value = b.input("x", F, [-1])
    for index, (name, options) in enumerate([("NEG", None), ("Scale", b"\3"), ("NEG", None)]):
        value = b.op(name, [value], b.tensor(f"y{index}", F, [-1]), options)
    return b.finish([value])


def strings():
    b = ModelBuilder()
    words = b.input("words", object, [-1])
    return b.finish([b.op("RESHAPE", [words, b.constant(np.int32([-1]))], b.tensor("same", object, [-1]))])


def counting():
    """Its signature, in the second graph, gives the numbers below its input: a size that depends on data."""
    b = ModelBuilder()
    b.outputs([b.input("unused", F, [1])])
    b.start_graph()
    n, zero, one = b.input("n", F, []), b.constant(F(0)), b.constant(F(1))
    numbers = b.op("RANGE", [zero, n, one], b.tensor("numbers", F, [-1]))
    b.signature("count", {"n": n}, {"numbers": numbers})
    return b.finish([numbers])


def odd_channels():
    """Two convolutions, from [1, 6, 7, 3] to [1, 6, 7, 5]."""
    b, random = ModelBuilder(), np.random.default_rng(0)
    options = fill(schema.Conv2DOptionsT(), strideW=1, strideH=1)
    value = b.input("picture", F, [1, 6, 7, 3])
    for before, after in ((3, 6), (6, 5)):
        weights, bias = (b.constant(F(random.uniform(-0.3, 0.3, shape))) for shape in ((after, 3, 3, before), after))
        value = b.op("CONV_2D", [value, weights, bias], b.tensor(f"layer{after}", F, [1, 6, 7, after]), options)
    return b.finish([value])


def every_type():
    """Returns its inputs: a pair of each type that Java has arrays of, and a scalar."""
    b = ModelBuilder()
    types = (np.int32, np.int64, np.int16, np.uint8, bool)
    return b.finish([*(b.input(np.dtype(t).name, t, [2]) for t in types), b.input("scalar", F, [])])


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """The folder in which the tests of every language run."""
    folder = tmp_path_factory.mktemp("models")
    lstm, frames = Lstm(3, 4), F(np.linspace(-1, 1, 15).reshape(5, 1, 3))
    files = {
        "accumulator.tflite": small_models.accumulator(),
        "affine.tflite": small_models.affine(),
        "counting.tflite": counting(),
        "every_type.tflite": every_type(),
        "loop.tflite": small_models.loop_until_zero(),
        "odd_channels.tflite": odd_channels(),
        "picture.tflite": small_models.passthrough(F, [1, 2, 2, 3]),
        "scale.tflite": scale(),
        "shapes.tflite": DEMO_MODEL.read_bytes(),
        "signatures.tflite": small_models.two_signatures(),
        "strings.tflite": strings(),
        "unknown_builtin.tflite": small_models.chain("CALL"),
        "lstm.pb": lstm.dynamic_rnn(),
        "lstm.in": frames.tobytes(),
        "lstm.out": F(lstm.expected(frames)).tobytes(),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="session")
def run(models):
    """Runs a program that must succeed, and returns its output. A software GPU will do."""

    def output_of(*command, **variables):
        environment = os.environ | {"REDPOLL_GPU": "gles", "PYTHONPATH": str(BUILD / "python")}
        environment |= {name: str(value) for name, value in variables.items()}
        result = subprocess.run(command, cwd=models, env=environment, capture_output=True, text=True, timeout=300)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return output_of
