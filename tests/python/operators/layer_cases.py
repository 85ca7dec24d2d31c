"""Convolutions, products, pooling, resizing and detection."""

import numpy as np
from flatbuffers import flexbuffers
from registry import HYBRID_SHARE, REAL, case

from model_builder import fill
from seeded_model import Type, options, schema

REFERENCE = "BUILTIN_REF"


def image(m, kind, channels=None):
    return m.input(
        kind.replace("hybrid", "float32"), [m.between(1, 2), *m.between(5, 13, 2), channels or m.between(1, 19)]
    )


def sliding(m):
    return {
        "padding": m.between(0, 1),
        "strideW": m.between(1, 3),
        "strideH": m.between(1, 3),
        "fusedActivationFunction": m.between(0, 3),
    }


def dilations(m):
    return {"dilationWFactor": m.between(1, 2), "dilationHFactor": m.between(1, 2)}


@case("CONV_2D DEPTHWISE_CONV_2D", REAL, kernels=REFERENCE)
@case("CONV_2D DEPTHWISE_CONV_2D", "hybrid", HYBRID_SHARE)
def convolution(m, name, kind):
    groups = m.pick(1, 1, 2) if kind in ("float32", "q8") else 1
    x = image(m, kind, groups * m.between(1, 11))
    taps, channels, fields = m.between(1, 3, 2), x.shape[3], sliding(m) | dilations(m)
    if name == "CONV_2D":
        shape, axis, table = [groups * m.between(2, 19), *taps, channels // groups], 0, options("Conv2D", **fields)
    else:
        multiplier = m.between(2 if channels == 1 else 1, 3)
        table = options("DepthwiseConv2D", depthMultiplier=multiplier, **fields)
        shape, axis = [1, *taps, channels * multiplier], 3
    return m.op(name, [x, *m.weights_and_bias(x, shape, axis, hybrid=kind == "hybrid")], table)


def size_before(m, fields, size, taps, stride):
    """A size from which the forward convolution gives `size`."""
    return (size - 1) * stride + (taps if fields["padding"] else 1) + m.between(0, stride - 1)


@case("TRANSPOSE_CONV", REAL, kernels=REFERENCE)
@case("TRANSPOSE_CONV", "hybrid", HYBRID_SHARE)
def transposed(m, name, kind):
    x, fields = image(m, kind), sliding(m)
    weights, bias = m.weights_and_bias(x, [m.between(2, 9), *m.between(1, 4, 2), x.shape[3]], hybrid=kind == "hybrid")
    sizes = [size_before(m, fields, x.shape[i], weights.shape[i], fields["stride" + "_HW"[i]]) for i in (1, 2)]
    shape = m.parameter([x.shape[0], *sizes, weights.shape[0]])
    return m.op(name, [shape, weights, x, bias], options("TransposeConv", **fields), x.type)


@case("CONV_3D CONV_3D_TRANSPOSE", "float32", kernels=REFERENCE)
def volume(m, name, kind):
    x = m.input(kind, [m.between(1, 2), *m.between(5, 7, 3), m.between(1, 4)])
    fields = sliding(m) | dilations(m) | {"strideD": m.between(1, 3), "dilationDFactor": m.between(1, 2)}
    taps, outputs, table = m.between(1, 3, 3), m.between(1, 5), options("Conv3D", **fields)
    bias = m.constant(kind, [outputs])
    if name == "CONV_3D":
        return m.op(name, [x, m.constant(kind, [*taps, x.shape[4], outputs]), bias], table)
    spans = [(size - 1) * fields[f"dilation{axis}Factor"] + 1 for size, axis in zip(taps, "DHW", strict=True)]
    sizes = [size_before(m, fields, x.shape[i + 1], spans[i], fields["stride" + "DHW"[i]]) for i in range(3)]
    weights = m.constant(kind, [*taps, outputs, x.shape[4]])
    return m.op(name, [m.fixed([x.shape[0], *sizes, outputs]), weights, x, bias], table, kind)


@case("FULLY_CONNECTED", REAL)
@case("FULLY_CONNECTED", "hybrid", HYBRID_SHARE)
def dense(m, name, kind):
    x = m.input(kind.replace("hybrid", "float32"), [*m.shape(1, 3), m.between(1, 70)])
    weights, bias = m.weights_and_bias(x, [m.between(1, 40), x.shape[-1]], hybrid=kind == "hybrid", by_channel=m.flag())
    fields = {"fusedActivationFunction": m.between(0, 3), "keepNumDims": m.flag(), "asymmetricQuantizeInputs": m.flag()}
    return m.op(name, [x, weights, m.pick(bias, None)], options("FullyConnected", **fields))


@case("FULLY_CONNECTED", "INT4 INT2")
def packed(m, name, kind):
    bits, rows, depth = int(kind[-1]), m.between(1, 9), 4 * m.between(1, 9)
    stored = m.rng.integers(0, 256, rows * depth * bits // 8, np.uint8).tobytes()
    weights = m.declare(kind, [rows, depth], scale=m.rng.uniform(0.02, 0.04, rows), data=stored)
    return m.op(name, [m.input("q8", [m.between(1, 5), depth]), weights, None], options("FullyConnected"))


@case("FULLY_CONNECTED", "INT4", HYBRID_SHARE)
def blockwise(m, name, kind):
    rows, blocks, size = m.between(4, 40), m.between(1, 3), m.pick(32, 32, 64)
    scales = m.fixed(m.rng.uniform(0.01, 0.04, [rows, blocks]), "float16")
    weights = m.declare(kind, [rows, blocks * size], data=m.rng.bytes(rows * blocks * size // 2))
    m.builder.graph.tensors[weights.index].quantization = fill(
        schema.QuantizationParametersT(),
        detailsType=schema.QuantizationDetails.BlockwiseQuantization,
        details=fill(schema.BlockwiseQuantizationT(), scales=scales.index, zeroPoints=-1, blockSize=size),
    )
    x = m.input("float32", [2, m.between(1, 5), blocks * size])
    bias = m.pick(None, m.fixed(m.rng.uniform(-1, 1, rows), "float32"))
    return m.op(name, [x, weights, bias], options("FullyConnected", keepNumDims=m.pick(False, True)))


@case("FULLY_CONNECTED", "qu8")
def shuffled(m, name, kind):
    x = m.input(Type("uint8", 1 / 64, 128), [m.pick(1, 4), 16 * m.between(1, 3)])
    weights, bias = m.weights_and_bias(x, [4 * m.between(1, 3), x.shape[1]])
    m.builder.graph.tensors[weights.index].quantization.zeroPoint = [128]
    table = options("FullyConnected", weightsFormat=1)
    return m.ops(name, [x, weights, bias], table, [Type("int16", 2.0**-11), x.type], [(), x.shape])[0]


@case("DENSIFY", "float32 float16 int8")
def sparse(m, name, kind):
    """Rows of blocks of 1 x `width`, of which about half are stored."""
    rows, blocks, width = m.between(1, 6, 3)
    stored = m.rng.random([rows, blocks]) < 0.5
    stored[0, 0] = True
    values = m.values(Type(kind), [stored.sum(), width])
    weights = m.declare(kind, [rows, blocks * width], data=values.tobytes())
    compressed = fill(
        schema.DimensionMetadataT(),
        format=schema.DimensionType.SPARSE_CSR,
        arraySegmentsType=schema.SparseIndexVector.Int32Vector,
        arraySegments=fill(schema.Int32VectorT(), values=[0, *np.cumsum(stored.sum(1)).tolist()]),
        arrayIndicesType=schema.SparseIndexVector.Uint8Vector,
        arrayIndices=fill(schema.Uint8VectorT(), values=np.nonzero(stored)[1].tolist()),
    )
    outer, inner = (fill(schema.DimensionMetadataT(), denseSize=size) for size in (rows, width))
    m.builder.graph.tensors[weights.index].sparsity = fill(
        schema.SparsityParametersT(), traversalOrder=[0, 1, 2], blockMap=[1], dimMetadata=[outer, compressed, inner]
    )
    return m.op(name, [weights])


@case("FULLY_CONNECTED CONV_2D", "float32")
def half_weights(m, name, kind):
    x = image(m, kind)
    shape = [m.between(1, 9), *([2, 3] if name == "CONV_2D" else []), x.shape[3]]
    weights, bias = (m.op("DEQUANTIZE", [m.constant("float16", s)], kind=kind, shape=s) for s in (shape, shape[:1]))
    return m.op(
        name, [x, weights, bias], options("Conv2D", **sliding(m)) if name == "CONV_2D" else options("FullyConnected")
    )


@case("BATCH_MATMUL", "float32 q8 q16")
def product(m, name, kind):
    batch, (rows, depth, columns), flips = m.shape(0, 3, 3), m.between(1, 18, 3), (m.flag(), m.flag())
    left, right = (
        [m.pick(size, 1) for size in batch] + (sizes[::-1] if flip else sizes)
        for sizes, flip in zip(([rows, depth], [depth, columns]), flips, strict=True)
    )
    inputs = [m.input(kind, left), m.pick(m.input, m.constant)(kind, right)]
    return m.op(name, inputs, options("BatchMatMul", adjX=flips[0], adjY=flips[1]), m.type(kind).holding(8))


@case("AVERAGE_POOL_2D MAX_POOL_2D", REAL)
@case("L2_POOL_2D", "float32")
def pooling(m, name, kind):
    table = options("Pool2D", filterWidth=m.between(1, 4), filterHeight=m.between(1, 4), **sliding(m))
    return m.op(name, [image(m, kind)], table)


@case("RESIZE_BILINEAR", "float32 qu8 q16", kernels=REFERENCE)
@case("RESIZE_NEAREST_NEIGHBOR", REAL, kernels=REFERENCE)
def resize(m, name, kind):
    table = options(name.title().replace("_", ""), **{m.pick("alignCorners", "halfPixelCenters"): m.flag()})
    return m.op(name, [image(m, kind), m.parameter(m.between(1, 30, 2))], table)


@case("LOCAL_RESPONSE_NORMALIZATION", "float32")
def local_response(m, name, kind):
    table = options(
        "LocalResponseNormalization", radius=m.between(0, 7), bias=1.5, alpha=0.3, beta=m.pick(0.5, 0.75, 1)
    )
    return m.op(name, [image(m, kind)], table)


@case("NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5", "float32")
def suppression(m, name, kind):
    count, soft = m.between(1, 60), name.endswith("5")
    limits = [m.pick(0.2, 0.6), m.pick(-1, 0.3)] + ([m.pick(0, 0.5)] if soft else [])
    inputs = [m.input(kind, [count, 4]), m.input(kind, [count], 0, 1), m.parameter(m.between(1, 20))]
    return m.ops(name, inputs + [m.parameter(x, kind) for x in limits], None, ["int32"] + [kind] * soft + ["int32"])


@case("TFLite_Detection_PostProcess", "float32 qu8")
def detection(m, name, kind):
    """Enough boxes pass to fill every row, since LiteRT leaves the others unwritten."""
    anchors, classes, by_class = m.between(80, 300), m.between(3, 40), m.flag()
    fields = {
        "max_detections": m.between(1, 10),
        "max_classes_per_detection": 1 if by_class or kind == "qu8" else m.between(1, 3),
        "num_classes": classes,
        "use_regular_nms": by_class,
        "detections_per_class": m.between(4, 9),
        "nms_score_threshold": 0.3,
        "nms_iou_threshold": m.pick(0.3, 0.6),
    } | {"y_scale": 10.0, "x_scale": 9.0, "h_scale": 5.0, "w_scale": 4.0}
    inputs = [m.input(kind, [1, anchors, 4]), m.input(kind, [1, anchors, classes + m.between(0, 1)], -2, 1)]
    return m.ops(name, [*inputs, m.constant(kind, [anchors, 4], 0.05, 1)], flexbuffers.Dumps(fields), ["float32"] * 4)
