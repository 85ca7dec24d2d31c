"""Random networks on the tuned back end beside the reference, which exercises fusion and the planning of memory.

REDPOLL_GRAPHS sets how many of each kind, and REDPOLL_BESIDE_LITERT=1 compares the reference with LiteRT too.
"""

import os

import numpy as np
import pytest

from seeded_model import SeededModel, options

GRAPHS = int(os.environ.get("REDPOLL_GRAPHS", "40"))
BESIDE_LITERT = os.environ.get("REDPOLL_BESIDE_LITERT") == "1"

# Of an output's range. A rounding that falls the other way is one step, which later layers then spread.
SHARES = {"float32": 0.0, "q8": 0.04, "qu8": 0.04, "q16": 0.002, "hybrid": 0.04}


class Network:
    """Grows by layers, each of which takes images [batch, height, width, channels] and gives one."""

    def __init__(self, seed, kind):
        self.m = m = SeededModel(seed)
        self.hybrid = kind == "hybrid"
        self.kind = "float32" if self.hybrid else kind
        self.images = [m.input(self.kind, [m.between(1, 2), *m.between(3, 18, 2), self.channels()])]
        layers = [getattr(self, name) for name in dir(self) if name.startswith("add_")]
        layers += [self.add_convolution, self.add_depthwise, self.add_arithmetic] * 2
        for _ in range(m.between(2, 9)):
            x = m.pick(self.images[-1], self.images[-1], m.pick(*self.images))
            y = m.pick(*layers)(x)
            if y is not x:
                self.images.append(y)
        read = {index for operator in m.builder.graph.operators for index in operator.inputs}
        m.finish([x for x in self.images if x.index not in read or m.between(0, 7) == 0])

    def channels(self):
        return self.m.pick(1, 3, 8, 16, 32, self.m.between(1, 70))

    def activation(self):
        return {"fusedActivationFunction": self.m.pick(0, 0, 1, 2, 3)}

    def window(self, x, dilates):
        """The size, the options, and the height and width of the result."""
        m = self.m
        taps = m.pick([1, 1], [3, 3], [3, 3], [5, 5], m.between(1, 4, 2))
        strides = m.pick([1, 1], [1, 1], [2, 2], m.between(1, 3, 2))
        dilation = m.pick(1, 1, 2) if dilates else 1
        room = [size - (count - 1) * dilation for size, count in zip(x.shape[1:3], taps, strict=True)]
        valid = min(room) > 0 and m.flag()
        fields = {"padding": int(valid), "strideH": strides[0], "strideW": strides[1]} | self.activation()
        fields |= {"dilationHFactor": dilation, "dilationWFactor": dilation} if dilates else {}
        return (
            taps,
            fields,
            [-(-size // step) for size, step in zip(room if valid else x.shape[1:3], strides, strict=True)],
        )

    def linear(self, x, shape, axis=0):
        return self.m.weights_and_bias(x, shape, axis, hybrid=self.hybrid)

    def add_convolution(self, x):
        (taps, fields, sizes), channels = self.window(x, True), self.channels()
        inputs = [x, *self.linear(x, [channels, *taps, x.shape[3]])]
        return self.m.op("CONV_2D", inputs, options("Conv2D", **fields), self.kind, [x.shape[0], *sizes, channels])

    def add_depthwise(self, x):
        (taps, fields, sizes), multiplier = self.window(x, True), self.m.pick(1, 1, 1, 2)
        channels = x.shape[3] * multiplier
        inputs = [x, *self.linear(x, [1, *taps, channels], 3)]
        table = options("DepthwiseConv2D", depthMultiplier=multiplier, **fields)
        return self.m.op("DEPTHWISE_CONV_2D", inputs, table, self.kind, [x.shape[0], *sizes, channels])

    def add_transposed_convolution(self, x):
        m, stride = self.m, self.m.between(1, 2) if max(x.shape[1:3]) < 12 else 1
        shape = [x.shape[0], x.shape[1] * stride, x.shape[2] * stride, self.channels()]
        weights, bias = self.linear(x, [shape[3], *m.between(1, 4, 2), x.shape[3]])
        table = options("TransposeConv", strideH=stride, strideW=stride)
        return m.op("TRANSPOSE_CONV", [m.fixed(shape), weights, x, bias], table, self.kind, shape)

    def add_dense(self, x):
        channels, table = self.channels(), options("FullyConnected", keepNumDims=True, **self.activation())
        inputs = [x, *self.linear(x, [channels, x.shape[3]])]
        return self.m.op("FULLY_CONNECTED", inputs, table, self.kind, [*x.shape[:3], channels])

    def add_pooling(self, x):
        taps, fields, sizes = self.window(x, False)
        table = options("Pool2D", filterHeight=taps[0], filterWidth=taps[1], **fields)
        return self.m.op(
            self.m.pick("MAX_POOL_2D", "AVERAGE_POOL_2D"), [x], table, shape=[x.shape[0], *sizes, x.shape[3]]
        )

    def add_arithmetic(self, x):
        m, name = self.m, self.m.pick("ADD", "ADD", "SUB", "MUL")
        fitting = [y for y in self.images if all(b in (a, 1) for a, b in zip(x.shape, y.shape, strict=True))]
        y = m.pick(*fitting) if m.flag() else m.constant(self.kind, m.pick([], x.shape[3:], x.shape), -1, 1)
        return m.op(name, m.pick([x, y], [y, x]), options(name.title(), **self.activation()), self.kind, x.shape)

    def add_activation(self, x):
        name = self.m.pick("RELU", "RELU6", "LEAKY_RELU", "RELU" if self.kind == "q16" else "HARD_SWISH")
        table = options("LeakyRelu", alpha=0.2) if name == "LEAKY_RELU" else None
        return self.m.op(name, [x], table, self.kind, x.shape)

    def add_gate(self, x):
        if x.type.scale:
            return x
        gate = self.m.op(
            self.m.pick("LOGISTIC", "TANH", "GELU", "SOFTMAX"), [x], options("Softmax", beta=1.0), shape=x.shape
        )
        return self.m.op("MUL", [x, gate], options("Mul"), shape=x.shape)

    def add_reduction(self, x):
        axes = self.m.pick([1, 2], [1, 2], [3], [1], [0, 2])
        shape = [1 if axis in axes else size for axis, size in enumerate(x.shape)]
        inputs = [x, self.m.fixed(axes)]
        return self.m.op(self.m.pick("MEAN", "REDUCE_MAX"), inputs, options("Reducer", keepDims=True), shape=shape)

    def add_padding(self, x):
        edges = [[0, 0], self.m.between(0, 2, 2), self.m.between(0, 2, 2), [0, self.m.pick(0, 0, 3)]]
        return self.m.op("PAD", [x, self.m.fixed(edges)], shape=(np.sum(edges, 1) + x.shape).tolist())

    def add_concatenation(self, x):
        axis = self.m.pick(3, 3, 1, 0)
        y = self.m.op("RELU", [x], shape=x.shape)
        shape = [size * (2 if i == axis else 1) for i, size in enumerate(x.shape)]
        return self.m.op("CONCATENATION", [x, y], options("Concatenation", axis=axis), shape=shape)

    def add_slice(self, x):
        begins = [self.m.pick(0, self.m.between(0, size // 2)) for size in x.shape]
        sizes = np.subtract(x.shape, begins).tolist()
        return self.m.op("SLICE", [x, self.m.parameter(begins), self.m.fixed(sizes)], shape=sizes)

    def add_transpose(self, x):
        order = self.m.pick([0, 2, 1, 3], [0, 3, 1, 2], [0, 2, 3, 1])
        return self.m.op("TRANSPOSE", [x, self.m.fixed(order)], shape=[x.shape[axis] for axis in order])

    def add_resize(self, x):
        sizes = self.m.between(1, 20, 2)
        name = self.m.pick("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR")
        table = options(name.title().replace("_", ""), halfPixelCenters=self.m.flag())
        return self.m.op(name, [x, self.m.fixed(sizes)], table, shape=[x.shape[0], *sizes, x.shape[3]])


def check(kind, seed):
    model = Network([list(SHARES).index(kind), seed], kind).m
    reference = model.on_redpoll("reference")
    tuned = model.on_redpoll("cpu", num_threads=1)
    model.assert_close(tuned, reference, SHARES[kind])
    model.assert_close(model.on_redpoll("cpu", num_threads=2), tuned, None)
    if BESIDE_LITERT:
        model.assert_close(reference, model.on_litert("BUILTIN_REF"), SHARES[kind])


@pytest.mark.parametrize("kind", SHARES)
def test_the_back_ends_agree(kind):
    for seed in range(GRAPHS):
        print(f"seed {seed}")
        check(kind, seed)
