"""Starting models for the fuzzers, with the operators and the fused kernels that no test's model reaches."""

import numpy as np
from flatbuffers import flexbuffers

from graph_builder import Dims, GraphBuilder
from model_builder import ModelBuilder
from seeded_model import SeededModel, options

F, INT, LONG = np.float32, np.int32, np.int64
MATRIX, VECTOR, IMAGE, CUBE = (np.ones(shape, F) for shape in ([3, 3], [3], [4, 4, 4, 4], [2, 4, 4]))
INDICES, PAIRS, WORDS, SPLITS = INT([0, 1, 1]), INT([[1, 1], [0, 2]]), np.array(["a", "b c"]), LONG([0, 2, 3])
BOXES, WAVES = F([[0, 0, 1, 1], [0, 0, 1, 0.9], [2, 2, 3, 3]]), np.ones([2, 4, 4], np.complex64)

# Operators, their inputs and their attributes.
NODES = [
    ("Sign Floor Ceil Round Rsqrt Log Cos Erf Square Inv Rank Softmax LogSoftmax", [MATRIX], {}),
    ("StopGradient CheckNumerics MatrixDiag MatrixDiagPart", [MATRIX], {}),
    ("Pow SquaredDifference Atan2 Div NotEqual LessEqual MulNoNan Xdivy Cross BatchMatMul", [MATRIX] * 2, {}),
    ("ReluGrad SoftplusGrad SqrtGrad RsqrtGrad SoftmaxCrossEntropyWithLogits UpperBound", [MATRIX] * 2, {}),
    ("BitwiseAnd BitwiseXor LeftShift RightShift", [INDICES] * 2, {}),
    ("TruncateDiv", [INDICES, 2], {}),
    ("Any", [np.ones(3, bool), 0], {}),
    ("ArgMax Multinomial", [MATRIX, 1], {}),
    ("Bitcast", [MATRIX], {"type": np.uint8}),
    ("FakeQuantWithMinMaxArgs", [MATRIX], {"min": -1.0, "max": 2.0, "num_bits": 8}),
    ("SegmentSum SegmentMin Gather", [MATRIX, INDICES], {}),
    ("UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMax", [MATRIX, INDICES, 2], {}),
    ("SparseSegmentSum", [MATRIX, INDICES, INDICES], {}),
    ("Bincount", [INDICES, 3, VECTOR], {}),
    ("ConjugateTranspose", [WAVES, INT([0, 2, 1])], {}),
    ("Real Imag ComplexAbs Conj IFFT FFT2D IFFT3D", [WAVES], {}),
    ("RFFT3D", [CUBE, INT([2, 4, 4])], {}),
    ("IRFFT3D", [WAVES, INT([2, 4, 4])], {}),
    ("MatrixSetDiag", [MATRIX, VECTOR], {}),
    ("AudioSpectrogram", [np.ones([64, 2], F)], {"window_size": 12, "stride": 5, "magnitude_squared": True}),
    ("Mfcc", [np.ones([1, 2, 33], F), 16000], {"filterbank_channel_count": 6, "dct_coefficient_count": 4}),
    ("TruncatedNormal", [INT([2, 3])], {"dtype": F}),
    ("PadV2", [MATRIX, PAIRS, 1.0], {}),
    ("MirrorPad", [MATRIX, PAIRS], {"mode": "REFLECT"}),
    ("ReverseV2", [MATRIX, INT([1])], {}),
    ("GatherNd", [MATRIX, PAIRS], {}),
    ("ScatterNd", [PAIRS, F([1, 2]), INT([3, 3])], {}),
    ("SparseToDense", [PAIRS[::-1].copy(), INT([3, 3]), F([1, 2]), 0.0], {}),
    ("TensorScatterUpdate TensorScatterAdd TensorScatterMax TensorScatterMin", [MATRIX, PAIRS, F([1, 2])], {}),
    ("OneHot", [INDICES, 3, 1.0, 0.0], {"axis": 0}),
    ("Concat", [1, MATRIX, MATRIX], {"N": 2}),
    ("Unpack", [MATRIX], {"num": 3, "axis": 1}),
    ("SplitV", [MATRIX, INT([1, -1]), 1], {"num_split": 2}),
    ("ReverseSequence", [MATRIX, INDICES], {"seq_dim": 1, "batch_dim": 0}),
    ("TopK", [MATRIX], {"k": 2}),
    ("UniqueWithCounts", [INDICES], {}),
    ("Bucketize", [MATRIX], {"boundaries": [0.0, 1.0]}),
    ("RaggedTensorToSparse", [SPLITS, VECTOR], {"RAGGED_RANK": 1}),
    ("RaggedGather", [SPLITS, VECTOR, INDICES], {"PARAMS_RAGGED_RANK": 1, "OUTPUT_RAGGED_RANK": 1}),
    ("MaxPool3D", [IMAGE[None]], {"ksize": [1, 2, 2, 2, 1], "strides": [1, 1, 2, 1, 1], "padding": "SAME"}),
    ("FusedBatchNorm", [IMAGE, *[IMAGE[0, 0, 0]] * 4], {"epsilon": 0.1, "is_training": False}),
    ("BatchNormWithGlobalNormalization", [IMAGE, *[IMAGE[0, 0, 0]] * 4], {"variance_epsilon": 0.1}),
    ("ResizeNearestNeighbor", [IMAGE, INT([3, 7])], {"half_pixel_centers": True}),
    ("SpaceToDepth DepthToSpace", [IMAGE], {"block_size": 2}),
    ("SpaceToBatchND BatchToSpaceND", [IMAGE, INT([2, 2]), PAIRS], {}),
    ("BatchToSpace", [IMAGE, PAIRS], {"block_size": 2}),
    ("NonMaxSuppression", [BOXES, VECTOR, 2], {"iou_threshold": 0.5}),
    ("NonMaxSuppressionV4", [BOXES, VECTOR, 3, 0.5, 0.0], {"pad_to_max_output_size": True}),
    ("StringJoin", [WORDS, WORDS], {"separator": "-", "N": 2}),
    ("RegexReplace", [WORDS, np.array("([a-c]+) ?"), np.array(r"\1\1")], {}),
    ("RegexFullMatch", [WORDS, np.array(r"^(?i:a|\w{1,2})\s*.?$")], {}),
    ("StringToHashBucketFast", [np.array(["a" * size for size in (0, 3, 6, 12, 20, 40, 150)])], {"num_buckets": 7}),
]


def graph_of(build):
    """`build` takes a GraphBuilder, and a function that turns arrays of floats into inputs."""
    g = GraphBuilder()

    def fed(value):
        is_fed = isinstance(value, np.ndarray) and value.dtype.kind in "fc"
        return g.placeholder(f"x{len(g.nodes)}", value.dtype, value.shape) if is_fed else value

    build(g, fed)
    return g.finish()


def lists(g, fed):
    shape = INT([3])
    items = g.op("TensorListScatterV2", [fed(MATRIX), INT([2, 0, 1]), shape, 4], element_dtype=F)
    items = g.op("TensorListScatterIntoExistingList", [items, fed(MATRIX), INT([3, 1, 0])], element_dtype=F)
    g.op("TensorListGather", [items, INDICES, shape], element_dtype=F)
    g.op("TensorListConcat", [items], element_dtype=F, element_shape=Dims([3]))
    g.op("TensorListElementShape", [items], shape_type=INT)


def table(g, fed):
    handle = g.op("HashTableV2", key_dtype=object, value_dtype=LONG)
    filled = g.op("LookupTableImportV2", [handle, WORDS, LONG([1, 2])])
    g.op("LookupTableFindV2", [handle, WORDS, LONG(-1), f"^{filled}"], Tout=LONG)
    g.op("LookupTableSizeV2", [handle, f"^{filled}"])


def functional_branch(g, fed):
    negate, absolute = (
        g.function(op.lower(), ["a"], lambda h, a, op=op: [h.op(op, [a], T=F) + ":y:0"]) for op in ("Neg", "Abs")
    )
    g.op("If", [g.placeholder("p", bool, []), fed(VECTOR)], then_branch=negate, else_branch=absolute, Tout=[F])


def attention(g, fed):
    q, k, v = (g.op("Transpose", [fed(np.ones([1, 9, 2, 5], F)), INT([0, 2, 1, 3])]) for _ in range(3))
    scores = g.op("Mul", [g.op("BatchMatMulV2", [q, k], adj_y=True), 0.3])
    mixed = g.op("BatchMatMulV2", [g.op("Softmax", [g.op("Add", [scores, fed(np.ones(9, F))])]), v])
    g.op("Transpose", [mixed, INT([0, 2, 1, 3])])


def convolve(g, x, size, outputs, stride=1):
    weights = np.full([size, size, 8, outputs], 0.1, F)
    return g.op("Conv2D", [x, weights], strides=[1, stride, stride, 1], padding="SAME")


def unread_pixels(g, fed):
    x = fed(np.ones([1, 9, 9, 8], F))
    convolve(g, g.op("Relu", [g.op("Add", [convolve(g, x, 3, 8), convolve(g, x, 1, 8)])]), 1, 4, stride=2)


def movable_convolutions(g, fed):
    x = fed(np.ones([1, 6, 6, 8], F))
    convolve(g, g.op("ResizeBilinear", [x, INT([12, 12])]), 1, 4)
    g.op("AvgPool", [convolve(g, x, 1, 4)], ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="VALID")


def small_products(g, fed):
    g.op("BatchMatMulV2", [fed(np.ones([40, 2, 3], F)), fed(np.ones([40, 3, 2], F))])


def layers(side, channels, *windows):
    """A window with one size is a depthwise convolution's. Tiling makes the weights, so the file stays small."""

    def build(g, fed):
        first = x = fed(np.ones([1, side, side, channels], F))
        for window in windows:
            op, outputs = ("Conv2D", channels) if len(window) == 2 else ("DepthwiseConv2dNative", 1)
            weights = g.op("Tile", [np.full([1, 1, channels, outputs], 0.1, F), INT([window[0], window[-1], 1, 1])])
            x = g.op("Relu6", [g.op(op, [x, weights], strides=[1] * 4, padding="SAME")])
        g.op("Add", [x, first])

    return build


def graphdef_models():
    for names, inputs, attributes in NODES:
        for name in names.split():
            yield graph_of(lambda g, fed: g.op(name, map(fed, inputs), **attributes))  # noqa: B023
    yield from map(graph_of, (lists, table, functional_branch, attention))
    yield from map(graph_of, (unread_pixels, movable_convolutions, small_products))
    yield from (graph_of(layers(16, 16, window)) for window in ([3, 3], [5, 5], [1, 7], [3, 1]))
    yield from (graph_of(layers(side, 16, [1, 1], [3], [1, 1])) for side in (8, 96))


def quantised_layers(kind, side, channels, *windows):
    m = SeededModel(0)
    x = m.input(kind, [1, side, side, channels])
    for window in windows:
        dense = len(window) == 2
        shape = [channels if dense else 1, window[0], window[-1], channels]
        table = options("Conv2D" if dense else "DepthwiseConv2D", strideW=1, strideH=1)
        operands = [x, *m.weights_and_bias(x, shape, 0 if dense else 3)]
        x = m.op("CONV_2D" if dense else "DEPTHWISE_CONV_2D", operands, table, shape=x.shape)
    return m.finish(x).content


def one_operator(name, inputs, output_types, table=None):
    """The first input is fed, and the others are constants."""
    b = ModelBuilder()
    operands = [b.input("x", inputs[0].dtype, inputs[0].shape), *map(b.constant, inputs[1:])]
    table = bytes(flexbuffers.Dumps(table)) if isinstance(table, dict) else table
    return b.finish(b.op(name, operands, [b.tensor("y", dtype, [1]) for dtype in output_types], table))


def tflite_models():
    for kind in ("q8", "qu8"):
        yield quantised_layers(kind, 16, 32, [3, 3])
        yield from (quantised_layers(kind, side, 24, [1, 1], [3], [1, 1]) for side in (8, 160))
    yield quantised_layers("float32", 16, 16, [3, 3])
    yield one_operator("HASHTABLE_LOOKUP", [INDICES, INT([0, 2, 5]), MATRIX], [F, np.uint8])
    yield one_operator("SKIP_GRAM", [WORDS[1:]], [str], options("SkipGram", ngramSize=2, includeAllNgrams=True))
    for sparse_or_dense in (1, 2):
        yield one_operator(
            "LSH_PROJECTION", [MATRIX, INDICES, VECTOR], [INT], options("LSHProjection", type=sparse_or_dense)
        )
    yield one_operator("AudioSpectrogram", [np.ones([64, 2], F)], [F], {"window_size": 12, "stride": 5})
    bands = {"filterbank_channel_count": 6, "dct_coefficient_count": 4}
    limits = {"lower_frequency_limit": 20, "upper_frequency_limit": 4000}
    yield one_operator("Mfcc", [np.ones([1, 2, 33], F), INT(16000)], [F], bands | limits)
