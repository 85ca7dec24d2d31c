"""One LSTM over [time, 1, features], in the two forms in which TensorFlow exports it, and in NumPy."""

import numpy as np

from graph_builder import GraphBuilder
from model_builder import ModelBuilder, fill, schema

F, I = np.float32, np.int32  # noqa: E741


class Lstm:
    def __init__(self, features, units, steps=-1):
        random = np.random.default_rng(1)
        self.features, self.units, self.steps = features, units, steps
        self.kernel = F(random.normal(size=(features + units, 4 * units)) / np.sqrt(features + units))
        self.bias = F(random.normal(size=4 * units))

    def expected(self, frames):
        h = c = np.zeros((1, self.units))
        outputs = np.zeros((len(frames), 1, self.units))
        for step, x in enumerate(frames):
            i, f, g, o = np.split(np.hstack([x, h]) @ self.kernel + self.bias, 4, axis=1)
            c = c / (1 + np.exp(-f)) + np.tanh(g) / (1 + np.exp(-i))
            outputs[step] = h = np.tanh(c) / (1 + np.exp(-o))
        return outputs

    def dynamic_rnn(self):
        """A GraphDef, with the frames and tensor arrays of tf.nn.dynamic_rnn."""
        g = GraphBuilder()
        frames = g.placeholder("frames", F, [self.steps, 1, self.features])
        length = g.op("GatherV2", [g.op("Shape", [frames]), 0, 0])
        steps = g.op("Range", [0, length, 1])
        source, target = (g.op("TensorArrayV3", [length], dtype=F) for _ in range(2))
        filled = g.op("TensorArrayScatterV3", [source, steps, frames, f"{source}:1"])

        def body(enter, time, flow, h, c):
            x = g.op("TensorArrayReadV3", [enter(source), time, enter(filled)])
            sums = g.op("MatMul", [g.op("ConcatV2", [x, h, enter(1)]), enter(self.kernel)])
            gates = g.op("Split", [enter(1), g.op("BiasAdd", [sums, enter(self.bias)])], num_split=4)
            i, f, u, o = (g.op("Tanh" if k == 2 else "Sigmoid", [f"{gates}:{k}"]) for k in range(4))
            c = g.op("AddV2", [g.op("Mul", [f, c]), g.op("Mul", [i, u])])
            h = g.op("Mul", [o, g.op("Tanh", [c])])
            return g.op("AddV2", [time, enter(1)]), g.op("TensorArrayWriteV3", [enter(target), time, h, flow]), h, c

        zeros = np.zeros((1, self.units), F)
        last = g.while_loop(
            lambda enter, time, *_: g.op("Less", [time, enter(length)]), body, [0, f"{target}:1", zeros, zeros]
        )
        g.op("TensorArrayGatherV3", [target, steps, last[1]], "outputs", dtype=F)
        return g.finish()

    def keras(self):
        """A .tflite model, with the WHILE and the sliced lists that the converter makes of a Keras layer."""
        b = ModelBuilder()

        def op(name, inputs, dtype=F, options=None):
            inputs = [x if type(x) is int else b.constant(x) for x in inputs]
            return b.op(name, inputs, b.tensor(name.lower(), dtype, [1]), options)

        def vector(first, rest):
            return op("CONCATENATION", [op("RESHAPE", [first, I([1])], I), I(rest)], I)

        types = [I, I, F, F, F, I, F]
        frames = b.input("frames", F, [self.steps, 1, self.features])
        length = op("GATHER", [op("SHAPE", [frames], I), I(0)], I)
        zero, zeros = b.constant(I(0)), b.constant(np.zeros((1, self.units), F))
        initial = [zero, zero, op("FILL", [vector(length, [1, self.units]), F(0)]), zeros, zeros, length, frames]
        last = [b.tensor("last", dtype, [1]) for dtype in types]
        b.op("WHILE", initial, last, fill(schema.WhileOptionsT(), condSubgraphIndex=1, bodySubgraphIndex=2))
        b.outputs([last[2]])

        b.start_graph()
        count, time, _, _, _, length, _ = (b.input("variable", dtype, [1]) for dtype in types)
        b.outputs([op("LOGICAL_AND", [op("LESS", [count, length], bool), op("LESS", [time, length], bool)], bool)])

        b.start_graph()
        count, time, outputs, h, c, length, frames = (b.input("variable", dtype, [1]) for dtype in types)
        later = op("ADD", [time, I(1)], I)
        recurrent = op("FULLY_CONNECTED", [h, self.kernel[self.features :].T, -1])
        projected = op("FULLY_CONNECTED", [op("GATHER", [frames, time]), self.kernel[: self.features].T, -1])
        sums = op("ADD", [op("ADD", [projected, recurrent]), self.bias])
        gates = [b.tensor("gate", F, [1]) for _ in range(4)]
        b.op("SPLIT", [b.constant(I(1)), sums], gates, fill(schema.SplitOptionsT(), numSplits=4))
        i, f, u, o = (op("TANH" if k == 2 else "LOGISTIC", [gates[k]]) for k in range(4))
        c = op("ADD", [op("MUL", [f, c]), op("MUL", [i, u])])
        h = op("MUL", [o, op("TANH", [c])])
        before = op("SLICE", [outputs, I([0, 0, 0]), vector(time, [-1, -1])])
        after = op("SLICE", [outputs, vector(later, [0, 0]), I([-1, -1, -1])])
        outputs = op("CONCATENATION", [before, op("RESHAPE", [h, I([1, 1, self.units])]), after])
        return b.finish([op("ADD", [count, I(1)], I), later, outputs, h, c, length, frames])
