"""Wrong attributes and wrong values give an error that names the node, and never a crash."""

import contextlib
import os

import numpy as np
import pytest
from registry import CASES
from test_against_litert import build

import redpoll
from seeded_model import SeededModel, options

DAMAGES = int(os.environ.get("REDPOLL_DAMAGES", "4"))


def image(m, channels=3):
    return m.input("float32", [1, 5, 5, channels])


def matrix(m, kind="float32"):
    return m.input(kind, [3, 4])


def floats(m, *shape):
    return m.constant("float32", shape)


def conv(m, x, **fields):
    table = options("Conv2D", **({"strideW": 1, "strideH": 1} | fields))
    return m.op("CONV_2D", [x, floats(m, 2, 3, 3, 3), floats(m, 2)], table)


def rnn(m, batch):
    state = m.declare("float32", [1, 2], variable=True)
    return m.op("RNN", [m.input("float32", [batch, 4]), floats(m, 2, 4), floats(m, 2, 2), floats(m, 2), state])


MISTAKES = {
    "stride 0": lambda m: conv(m, image(m), strideW=0),
    "dilation -1": lambda m: conv(m, image(m), dilationHFactor=-1),
    "4 channels": lambda m: conv(m, image(m, 4)),
    "must have 4 dimensions": lambda m: conv(m, matrix(m)),
    "size 0": lambda m: m.op("MAX_POOL_2D", [image(m)], options("Pool2D", strideW=1, strideH=1)),
    "can't be broadcast": lambda m: m.op("ADD", [matrix(m), floats(m, 3)]),
    "mixes float32 and int32": lambda m: m.op("MUL", [matrix(m), matrix(m, "int32")]),
    "can't have 1 inputs": lambda m: m.op("SUB", [matrix(m)]),
    "declared as int32": lambda m: m.op("TRANSPOSE", [matrix(m), m.fixed([1, 0])], kind="int32"),
    "division by zero": lambda m: m.op("DIV", [matrix(m, "int32"), m.fed(0)]),
    "can't be reshaped to": lambda m: m.op("RESHAPE", [matrix(m), m.fed([5, -1])]),
    "axis 2 is out of range": lambda m: m.op("SUM", [matrix(m), m.fed([2])]),
    "not an order": lambda m: m.op("TRANSPOSE", [matrix(m), m.fed([1, 1])]),
    "can't be padded": lambda m: m.op("PAD", [matrix(m), m.fed([[0, -1], [0, 0]])]),
    "can't be mirrored": lambda m: m.op("MIRROR_PAD", [matrix(m), m.fed([[3, 0], [0, 0]])]),
    "index 3 is out of range": lambda m: m.op("GATHER", [matrix(m), m.fed([3])]),
    "index -1 is out of range": lambda m: m.op("SCATTER_ND", [m.fed([[-1]]), m.fed([7]), m.fixed([4])]),
    "starts at 2": lambda m: m.op("SLICE", [matrix(m), m.fed([2, 0]), m.fixed([2, 4])]),
    "none may be 0": lambda m: m.op("STRIDED_SLICE", [matrix(m), m.fixed([0]), m.fixed([2]), m.fed([0])]),
    "can't be split": lambda m: m.ops("SPLIT", [m.fixed(0), matrix(m)], None, ["float32"] * 2),
    "block size 2": lambda m: m.op("SPACE_TO_DEPTH", [image(m)], options("SpaceToDepth", blockSize=2)),
    "past the limit": lambda m: m.op("FILL", [m.fed([2**30, 2**30]), m.fixed(1)]),
    "steps of 0": lambda m: m.op("RANGE", [m.fixed(0), m.fixed(5), m.fed(0)]),
    "doesn't have 5 elements": lambda m: m.ops("TOPK_V2", [matrix(m), m.fed(5)], None, ["float32", "int32"]),
    "over lengths": lambda m: m.op("RFFT2D", [matrix(m), m.fed([2, 0])], kind="complex64"),
    "keep the batch size": lambda m: rnn(m, 2),
}


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize("cause", MISTAKES)
def test_the_error_names_the_node_and_the_cause(cause, backend):
    model = SeededModel(0)
    model.finish(MISTAKES[cause](model))
    with pytest.raises((ValueError, RuntimeError), match=rf'node 0 \([A-Z_0-9]+, output "t\d+"\): .*{cause}'):
        model.on_redpoll(backend)


def test_a_run_with_a_bad_index_leaves_the_interpreter_usable():
    model = SeededModel(0)
    model.finish(model.op("GATHER", [model.fixed([10, 20]), model.fed([0])]))
    interpreter = redpoll.Interpreter(model_content=model.content)
    model.feeds[0][0] = np.int32([2])
    with pytest.raises(RuntimeError, match="index 2"):
        model.run(interpreter)
    model.feeds[0][0] = np.int32([1])
    assert [y.tolist() for y in model.run(interpreter)] == [[20], [10]]


def test_a_newer_version_of_an_operator_is_refused():
    model = SeededModel(0)
    output = model.op("ABS", [matrix(model)])
    model.builder.model.operatorCodes[0].version = 99
    with pytest.raises(ValueError, match=r"ABS.*version 99"):
        model.finish(output).on_redpoll()


def odd_number(m):
    return m.pick(0, 0, 1, 1, -1, -1, 2, 3, 4, 7, 11, -2, -9, 2**31 - 1, -(2**31))


def changed(m, numbers, odd):
    numbers = [int(x) for x in (numbers if numbers is not None else [])]
    place = m.between(0, len(numbers))
    numbers[place : place + m.pick(0, 1, 1)] = m.pick([], [odd], [odd], [odd])
    return numbers


def damage_options(m, operator):
    table = operator.builtinOptions or operator.builtinOptions2
    if operator.customOptions:
        operator.customOptions[m.between(0, len(operator.customOptions) - 1)] = m.between(0, 255)
    elif table and vars(table):
        field = m.pick(*vars(table))
        listed = isinstance(getattr(table, field), list)
        setattr(table, field, changed(m, getattr(table, field), odd_number(m)) if listed else odd_number(m))


def damage(m):
    """Changes one thing in the model that FlatBuffers' verifier can't notice."""
    graph = m.builder.model.subgraphs[0]
    operator, tensor = m.pick(*graph.operators), m.pick(*graph.tensors)
    part = m.pick("shape", "shape", "type", "operands", "options", "options", "value", "value")
    if part == "shape":
        tensor.shape = changed(m, tensor.shape, m.between(0, 4))
    elif part == "type":
        tensor.type = m.between(0, 22)
    elif part == "operands":
        side = m.pick("inputs", "inputs", "outputs")
        setattr(operator, side, changed(m, getattr(operator, side), m.between(-1, len(graph.tensors) - 1)))
    elif part == "options":
        damage_options(m, operator)
    elif (buffer := m.builder.model.buffers[tensor.buffer]).data is not None and len(buffer.data) >= 4:
        buffer.data = buffer.data.copy()
        buffer.data[: len(buffer.data) // 4 * 4].view(np.int32)[m.between(0, len(buffer.data) // 4 - 1)] = odd_number(m)


def is_small(interpreter):
    return all(np.prod(d["shape"], dtype=float) < 1e6 for d in interpreter.get_tensor_details())


def run_damaged(case, seed):
    """Whether the model ran. Inputs are their old values, repeated or cut to fit."""
    model = build(case, seed)
    for _ in range(model.between(1, 2)):
        damage(model)
    try:
        content = model.builder.finish()
    except (TypeError, OverflowError):  # The field can't hold that number.
        return False
    with contextlib.suppress(ValueError, RuntimeError, MemoryError):
        interpreter = redpoll.Interpreter(model_content=content, backend=model.pick("reference", "cpu"))
        interpreter.allocate_tensors()
        for detail, feed in zip(interpreter.get_input_details(), model.feeds, strict=True):
            interpreter.set_tensor(detail["index"], np.resize(feed[0], detail["shape"]).astype(detail["dtype"]))
        if is_small(interpreter):
            interpreter.invoke()
            return True
    return False


@pytest.mark.filterwarnings("ignore")
def test_damaged_operators_run_or_are_refused():
    ran = [run_damaged(case, seed) for case in CASES for seed in range(DAMAGES)]
    assert 0.1 < np.mean(ran) < 0.9, "the damage should be neither always fatal nor always harmless"
