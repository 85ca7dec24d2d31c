"""Builds small GraphDefs for tests and benchmarks, without TensorFlow.

    g = GraphBuilder()
    y = g.op("Relu", [g.placeholder("x", np.float32, [-1])], name="y", T=np.float32)
    content = g.finish()

Tensors are their names, and a number or an array among the inputs becomes a constant.
"""

import itertools
import struct

import numpy as np

TYPE_CODES = {"float32": 1, "float64": 2, "int32": 3, "uint8": 4, "object": 7, "complex64": 8, "int64": 9, "bool": 10}


class Dims(tuple):
    """A shape attribute."""


class Function(str):
    """A function attribute."""


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, float):
        return varint(number << 3 | 5) + struct.pack("<f", value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    value = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(value)) + value


def entry(number, key, value):
    return field(number, field(1, key) + field(2, value))


def shape_proto(dims):
    return b"".join(field(2, field(1, size)) for size in dims)


def attribute(value):
    if isinstance(value, Dims):
        return field(7, shape_proto(value))
    if isinstance(value, Function):
        return field(10, field(1, value))
    if isinstance(value, list):
        return field(1, b"".join(map(attribute, value)))
    if isinstance(value, np.ndarray):
        data = b"".join(field(8, text) for text in value.flat) if value.dtype == object else field(4, value.tobytes())
        return field(8, field(1, TYPE_CODES[value.dtype.name]) + field(2, shape_proto(value.shape)) + data)
    if isinstance(value, (type, np.dtype)):
        return field(6, TYPE_CODES[np.dtype(value).name])
    return field({str: 2, int: 3, float: 4, bool: 5}[type(value)], value)


def node_def(op, inputs=(), name="node", **attributes):
    return (
        field(1, name)
        + field(2, op)
        + b"".join(field(3, source) for source in inputs)
        + b"".join(entry(5, key, attribute(value)) for key, value in attributes.items())
    )


class GraphBuilder:
    def __init__(self):
        self.nodes = []
        self.functions = []
        self.numbers = itertools.count()

    def op(self, op, inputs=(), name=None, **attributes):
        inputs = [source if isinstance(source, str) else self.constant(source) for source in inputs]
        name = name or f"{op}_{next(self.numbers)}"
        self.nodes.append(node_def(op, inputs, name, **attributes))
        return name

    def constant(self, value, after=None):
        """Python's numbers become 32-bit ones. `after` is a control input."""
        array = np.asarray(value)
        if array.dtype.kind in "SU":
            array = array.astype(object)
        elif not isinstance(value, (np.ndarray, np.generic)) and array.dtype.kind in "if":
            array = array.astype(array.dtype.kind + "4")
        return self.op("Const", [f"^{after}"] if after else [], value=array, dtype=array.dtype)

    def placeholder(self, name, dtype, shape):
        return self.op("Placeholder", name=name, dtype=dtype, shape=Dims(shape))

    def cond(self, predicate, then, otherwise):
        """As tf.cond. Each function takes `enter`, which brings a tensor into its branch, and returns one tensor."""
        sides = [
            branch(lambda x, side=side: f"{self.op('Switch', [x, predicate])}:{side}")
            for side, branch in enumerate([otherwise, then])
        ]
        return self.op("Merge", sides)

    def while_loop(self, condition, body, initial):
        """As tf.while_loop. Each function takes `enter`, which brings a tensor into the loop, and the variables."""
        frame = f"while_{next(self.numbers)}"

        def enter(x, is_constant=True):
            return self.op("Enter", [x], frame_name=frame, is_constant=is_constant)

        merges = [
            self.op("Merge", [enter(x, False), f"{frame}/next_{i}"], f"{frame}/{i}") for i, x in enumerate(initial)
        ]
        again = self.op("LoopCond", [condition(enter, *merges)])
        switches = [self.op("Switch", [merge, again]) for merge in merges]
        for i, x in enumerate(body(enter, *(self.op("Identity", [f"{switch}:1"]) for switch in switches))):
            self.op("NextIteration", [x], f"{frame}/next_{i}")
        return [self.op("Exit", [switch]) for switch in switches]

    def function(self, name, arguments, body):
        """`body` takes a builder and the arguments, and returns a list of tensors."""
        inner = GraphBuilder()
        results = {f"result_{i}": tensor for i, tensor in enumerate(body(inner, *arguments))}
        signature = field(1, name) + b"".join(field(2, field(1, argument)) for argument in arguments)
        signature += b"".join(field(3, field(1, result)) for result in results)
        self.functions.append(
            field(1, signature)
            + b"".join(field(3, node) for node in inner.nodes)
            + b"".join(entry(4, key, tensor) for key, tensor in results.items())
        )
        return Function(name)

    def finish(self):
        library = b"".join(field(1, function) for function in self.functions)
        return b"".join(field(1, node) for node in self.nodes) + field(2, library)
