"""Gathers, scatters and StableHLO's windows."""

import numpy as np
from registry import MOVED, case

from seeded_model import options


def positions(m, shape, count):
    """`count` positions within `shape`, along the last axis."""
    return np.stack([m.rng.integers(0, size, count) for size in shape], axis=-1)


@case("GATHER", MOVED + " bool")
def gather(m, name, kind):
    x = m.input(kind, m.shape())
    axis = m.between(0, len(x.shape) - 1)
    shared = m.between(0, axis)
    picks = m.rng.integers(0, x.shape[axis], [*x.shape[:shared], *m.shape(0, 2)])
    table = options("Gather", axis=axis - m.pick(0, len(x.shape)), batchDims=shared)
    return m.op(name, [x, m.parameter(picks, m.pick("int16", "int32", "int64"))], table)


@case("GATHER_ND", MOVED + " bool str")
def gather_nd(m, name, kind):
    x = m.input(kind, m.shape())
    return m.op(name, [x, m.parameter(positions(m, x.shape[: m.between(1, len(x.shape))], m.shape(1, 2)))])


@case("EMBEDDING_LOOKUP", "float32 q8")
def embedding(m, name, kind):
    rows = m.input("float32", [1])
    table, _ = m.weights_and_bias(rows, m.shape(2, 3, 9), hybrid=kind == "q8", by_channel=m.flag())
    return m.op(name, [m.fed(m.between(0, table.shape[0] - 1, 5)), table], kind="float32")


@case("EMBEDDING_LOOKUP_SPARSE", "float32")
def sparse_embedding(m, name, kind):
    shape, count = m.shape(2, 3), m.between(1, 9)
    places = sorted(positions(m, shape, count).tolist())
    inputs = [m.fed(m.between(0, 6, count)), m.fed(places), m.fixed(shape), m.input(kind, [count], 0.5, 2)]
    table = options("EmbeddingLookupSparse", combiner=m.between(0, 2))
    return m.op(name, [*inputs, m.constant(kind, [7, *m.shape(1, 2)])], table, kind)


@case("ONE_HOT", "float32 int32 int64 bool")
def one_hot(m, name, kind):
    indices = m.input("int32", m.shape(0, 3), -0.3, 1.5)
    inputs = [indices, m.parameter(m.between(1, 6)), m.input(kind, []), m.input(kind, [])]
    return m.op(name, inputs, options("OneHot", axis=m.between(-1, len(indices.shape))), kind)


@case("SCATTER_ND", "float32 int8 int32 int64")
def scatter_nd(m, name, kind):
    shape, count = m.shape(), m.shape(1, 2, 3)
    depth = m.between(1, len(shape))
    inputs = [m.fed(positions(m, shape[:depth], count)), m.input(kind, count + shape[depth:]), m.parameter(shape)]
    return m.op(name, inputs, kind=kind)


@case("SPARSE_TO_DENSE", "float32 int8 int32 int64")
def densify(m, name, kind):
    shape, count = m.shape(), m.between(1, 6)
    inputs = [m.fed(positions(m, shape, count)), m.parameter(shape), m.input(kind, m.pick([], [count]))]
    return m.op(name, [*inputs, m.input(kind, [])], options("SparseToDense"), kind)


@case("SEGMENT_SUM", "float32 int32")
def sorted_segments(m, name, kind):
    x = m.input(kind, m.shape())
    return m.op(name, [x, m.fed(*(np.cumsum([0, *m.between(0, 1, x.shape[0] - 1)]) for _ in range(2)))])


@case("UNSORTED_SEGMENT_SUM UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN", "float32 int32")
def segments(m, name, kind):
    x = m.input(kind, m.shape(1, 3, 4), -1, 1)
    return m.op(name, [x, m.fed(m.rng.integers(-1, 4, x.shape[: m.between(1, len(x.shape))])), m.parameter([5])])


def body(m, operator, kind):
    """Adds the graph of one operator on two scalars, or of none, and returns its index."""
    builder, main = m.builder, m.builder.graph
    index = builder.start_graph()
    a, b = (builder.input(name, kind, []) for name in "ab")
    builder.outputs([builder.op(operator, [a, b], builder.tensor("c", kind, [])) if operator else b])
    builder.graph = main
    return index


@case("STABLEHLO_PAD", "float32 int8 int32")
def interior_pad(m, name, kind):
    x = m.input(kind, m.between(3, 6, m.between(1, 3)))
    low, high, gaps = (m.between(least, 2, len(x.shape)) for least in (-1, -1, 0))
    table = options("StablehloPad", edgePaddingLow=low, edgePaddingHigh=high, interiorPadding=gaps)
    return m.op(name, [x, m.input(kind, [])], table)


@case("REDUCE_WINDOW STABLEHLO_REDUCE_WINDOW", "float32 int32")
def windows(m, name, kind):
    x = m.input(kind, m.between(5, 8, m.between(1, 3)))
    sizes, strides, dilations, spread = (m.between(1, most, len(x.shape)) for most in (3, 3, 2, 2))
    inputs = [x, m.constant(kind, [])]
    if name == "REDUCE_WINDOW":
        inputs += [m.fixed(values, "int64") for values in (sizes, strides, dilations)]
        return m.op(name, inputs, options("ReduceWindow", reduceFunction=m.pick(1, 3, 4)))
    table = options(
        "StablehloReduceWindow",
        windowDimensions=sizes,
        windowStrides=strides,
        windowDilations=dilations,
        baseDilations=spread,
        padding=m.between(0, 2, 2 * len(sizes)),
        bodySubgraphIndex=body(m, m.pick("STABLEHLO_ADD", "STABLEHLO_MAXIMUM"), kind),
    )
    return m.op(name, inputs, table)


@case("STABLEHLO_GATHER STABLEHLO_SCATTER", "float32 int32")
def indexed_windows(m, name, kind):
    x = m.input(kind, m.shape(2, 4))
    rank, count = len(x.shape), m.shape(1, 2, 3)
    started = m.rng.permutation(rank)[: m.between(1, rank)].tolist()
    sizes = [m.pick(1, size, m.between(1, size)) for size in x.shape]
    dropped = [axis for axis in range(rank) if sizes[axis] == 1 and m.flag()]
    window = [size for axis, size in enumerate(sizes) if axis not in dropped]
    window_axes = sorted(m.rng.permutation(len(window) + len(count))[: len(window)].tolist())
    indices = m.fed(positions(m, [x.shape[axis] - sizes[axis] + 1 for axis in started], count))
    shape = list(count)
    for axis, size in zip(window_axes, window, strict=True):
        shape.insert(axis, size)
    if name == "STABLEHLO_GATHER":
        fields = {"offsetDims": window_axes, "collapsedSliceDims": dropped, "startIndexMap": started}
        return m.op(
            name,
            [x, indices],
            options("StablehloGather", indexVectorDim=len(count), sliceSizes=sizes, **fields),
            shape=shape,
        )
    table = options(
        "StablehloScatter",
        updateWindowDims=window_axes,
        insertedWindowDims=dropped,
        scatterDimsToOperandDims=started,
        indexVectorDim=len(count),
        updateComputationSubgraphIndex=body(m, m.pick("STABLEHLO_ADD", "STABLEHLO_MINIMUM"), kind),
    )
    return m.op(name, [x, indices, m.input(kind, shape)], table)
