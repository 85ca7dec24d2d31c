"""Models that several test files share."""

import numpy as np
from flatbuffers import flexbuffers

import tflite_metadata
from graph_builder import GraphBuilder
from model_builder import ModelBuilder, fill, schema


def passthrough(dtype, shape, *, name="x", metadata=None, **quantization):
    """Its output is its input, which shows exactly what reached the model."""
    builder = ModelBuilder()
    if metadata is not None:
        builder.metadata(tflite_metadata.ENTRY_NAME, metadata)
    return builder.finish([builder.input(name, dtype, shape, **quantization)])


def affine(shape=(-1, 4)):
    """y = (x + 1) * 2, in the tensors x 0, one 1, sum 2, two 3 and y 4."""
    builder = ModelBuilder()
    x, one = builder.input("x", np.float32, shape), builder.constant(np.float32([1]), "one")
    total = builder.op("ADD", [x, one], builder.tensor("sum", np.float32, shape), schema.AddOptionsT())
    two = builder.constant(np.float32([2]), "two")
    y = builder.op("MUL", [total, two], builder.tensor("y", np.float32, shape), schema.MulOptionsT())
    return builder.finish([y])


def two_signatures():
    """The signature "arithmetic" gives a + b and a - b, and "negate" gives -x."""
    builder = ModelBuilder()
    b, a = (builder.input(f"tensor_{name}", np.float32, [-1]) for name in "ba")
    total = builder.op("ADD", [a, b], builder.tensor("t0", np.float32, [-1]), schema.AddOptionsT())
    difference = builder.op("SUB", [a, b], builder.tensor("t1", np.float32, [-1]), schema.SubOptionsT())
    builder.outputs([total, difference])
    builder.signature("arithmetic", {"b": b, "a": a}, {"sum": total, "difference": difference})
    builder.start_graph()
    x = builder.input("tensor_x", np.float32, [-1, 2])
    y = builder.op("NEG", [x], builder.tensor("t2", np.float32, [-1, 2]))
    builder.signature("negate", {"x": x}, {"y": y})
    return builder.finish([y])


def chain(*operators):
    """Applies one-input operators in turn."""
    builder = ModelBuilder()
    value = builder.input("x", np.float32, [4])
    for i, name in enumerate(operators):
        value = builder.op(name, [value], builder.tensor(f"y{i}", np.float32, [4]))
    return builder.finish([value])


def detector(order=(0, 1, 2, 3)):
    """Its input scores two boxes for a background and three classes: [1, 2, 4]. `order` permutes its outputs."""
    builder = ModelBuilder()
    scores = builder.input("scores", np.float32, [1, 2, 4])
    offsets = builder.constant(np.zeros((1, 2, 4), np.float32))
    anchors = builder.constant(np.float32([[0.25, 0.375, 0.25, 0.5], [0.75, 0.75, 0.5, 0.25]]))  # y, x, height, width
    options = {"max_detections": 2, "max_classes_per_detection": 1, "num_classes": 3}
    options |= {"nms_score_threshold": 0.1, "nms_iou_threshold": 0.5} | {f"{axis}_scale": 1.0 for axis in "yxhw"}
    outputs = [builder.tensor(f"out{i}", np.float32, []) for i in range(4)]
    builder.op("TFLite_Detection_PostProcess", [offsets, scores, anchors], outputs, flexbuffers.Dumps(options))
    return builder.finish([outputs[i] for i in order])


def loop_until_zero():
    """Takes 2 from its input until that is 0, which an odd one never is."""
    b = ModelBuilder()
    options = fill(schema.WhileOptionsT(), condSubgraphIndex=1, bodySubgraphIndex=2)
    b.outputs([b.op("WHILE", [b.input("n", np.int32, [1])], b.tensor("last", np.int32, [1]), options)])
    b.start_graph()
    b.outputs(
        [b.op("NOT_EQUAL", [b.input("n", np.int32, [1]), b.constant(np.int32([0]))], b.tensor("again", bool, [1]))]
    )
    b.start_graph()
    return b.finish(
        [b.op("SUB", [b.input("n", np.int32, [1]), b.constant(np.int32([2]))], b.tensor("next", np.int32, [1]))]
    )


def accumulator():
    """A recurrent cell whose output is the sum of its inputs so far. Its spare second input can be resized freely."""
    builder = ModelBuilder()
    x, spare = builder.input("x", np.float32, [1, 1]), builder.input("spare", np.float32, [-1])
    one, zero = builder.constant(np.float32([[1]])), builder.constant(np.float32([0]))
    state = builder.tensor("state", np.float32, [1, 1], variable=True)
    y = builder.op("RNN", [x, one, one, zero, state], builder.tensor("y", np.float32, [1, 1]), schema.RNNOptionsT())
    return builder.finish([y, spare])


def overflowing(factor=300.0):
    """Four dense layers with a product midway, operator 2, that grows to `factor` squared. The next layer undoes it."""
    builder, random = ModelBuilder(), np.random.default_rng(0)

    def dense(value, name, scale):
        weights = builder.constant(np.float32(random.uniform(-1, 1, (32, 32)) * scale / 3))
        result = builder.tensor(name, np.float32, [16, 32])
        return builder.op("FULLY_CONNECTED", [value, weights, -1], result, schema.FullyConnectedOptionsT())

    grown = dense(dense(builder.input("x", np.float32, [16, 32]), "first", 1), "grown", factor)
    squared = builder.op("MUL", [grown, grown], builder.tensor("squared", np.float32, [16, 32]), schema.MulOptionsT())
    return builder.finish([dense(dense(squared, "shrunk", 1 / factor), "y", 1)])


def overflowing_graphdef(factor=300.0):
    """As `overflowing`, with the product in the node "squared"."""
    g, random = GraphBuilder(), np.random.default_rng(0)

    def dense(value, name, scale):
        return g.op("MatMul", [value, np.float32(random.uniform(-1, 1, (32, 32)) * scale / 3)], name, T=np.float32)

    grown = dense(dense(g.placeholder("x", np.float32, [16, 32]), "first", 1), "grown", factor)
    dense(dense(g.op("Mul", [grown, grown], "squared", T=np.float32), "shrunk", 1 / factor), "y", 1)
    return g.finish()


def convolutions(channels=8, layers=2):
    """3x3 convolutions of an image of any size."""
    builder, random = ModelBuilder(), np.random.default_rng(0)
    value = builder.input("x", np.float32, [1, -1, -1, channels])
    options = fill(schema.Conv2DOptionsT(), strideH=1, strideW=1)
    for _ in range(layers):
        weights = builder.constant(np.float32(random.normal(size=(channels, 3, 3, channels)) / channels))
        result = builder.tensor("y", np.float32, [1, -1, -1, channels])
        value = builder.op(
            "CONV_2D", [value, weights, builder.constant(np.zeros(channels, np.float32))], result, options
        )
    return builder.finish([value])


def graphdef_chain(nodes):
    """Negates its input that many times."""
    g = GraphBuilder()
    value = g.placeholder("x", np.float32, [4])
    for _ in range(nodes):
        value = g.op("Neg", [value], T=np.float32)
    return g.finish()
