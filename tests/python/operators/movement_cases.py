"""Operators that only move elements."""

import numpy as np
from registry import MOVED, case

from seeded_model import options


def any_axis(m, rank):
    return m.between(-rank, rank - 1)


@case("RESHAPE", MOVED + " bool str")
def reshape(m, name, kind):
    x = m.input(kind, m.shape(2, 5))
    shape = [-1, *x.shape[m.between(1, len(x.shape)) :]]
    return m.op(name, [x, m.parameter(shape)]) if m.flag() else m.op(name, [x], options("Reshape", newShape=shape))


@case("SQUEEZE", MOVED)
def squeeze(m, name, kind):
    x = m.input(kind, m.shape(1, 5, 2))
    axes = [axis - m.pick(0, len(x.shape)) for axis, size in enumerate(x.shape) if size == 1 and m.flag()]
    return m.op(name, [x], options("Squeeze", squeezeDims=axes))


@case("EXPAND_DIMS", MOVED)
def expand(m, name, kind):
    x = m.input(kind, m.shape(0))
    return m.op(name, [x, m.parameter(any_axis(m, len(x.shape) + 1))])


@case("SHAPE RANK", "float32 q8")
def measure(m, name, kind):
    return m.op(name, [m.input(kind, m.shape(0))], options("Shape", outType=2), "int32")


@case("BROADCAST_ARGS", "int32 int64")
def common_shape(m, name, kind):
    shape = m.shape()
    return m.op(name, [m.parameter([m.pick(size, 1) for size in part], kind) for part in (shape, shape[-1:])])


@case("CONCATENATION", MOVED + " bool")
def concatenate(m, name, kind):
    shape, type_ = m.shape(), m.type(kind)
    axis = any_axis(m, len(shape))
    parts = []
    for _ in range(m.between(1, 4)):
        shape[axis] = m.between(1, 4)
        parts.append(m.input(kind if kind == "qu8" else type_, list(shape)))
    return m.op(name, parts, options("Concatenation", axis=axis))


@case("PACK", MOVED)
def pack(m, name, kind):
    x = m.input(kind, m.shape(0))
    parts = [x] + [m.input(x.type, x.shape) for _ in range(m.between(0, 3))]
    return m.op(name, parts, options("Pack", valuesCount=len(parts), axis=any_axis(m, len(x.shape) + 1)))


@case("UNPACK SPLIT SPLIT_V", "float32 q8 qu8 int32")
def cut(m, name, kind):
    x = m.input(kind, m.shape())
    axis = any_axis(m, len(x.shape))
    size = x.shape[axis]
    if name == "UNPACK":
        return m.ops(name, [x], options("Unpack", num=size, axis=axis), [x.type] * size)
    if name == "SPLIT":
        count = m.pick(*[n for n in range(1, size + 1) if size % n == 0])
        return m.ops(name, [m.parameter(axis), x], options("Split", numSplits=count), [x.type] * count)
    sizes = m.parameter(m.rng.permutation([m.between(0, size), -1]))
    return m.ops(name, [x, sizes, m.parameter(axis)], options("SplitV", numSplits=2), [x.type] * 2)


@case("PAD PADV2 MIRROR_PAD", MOVED)
def pad(m, name, kind):
    x = m.input(kind, m.shape(1, 5))
    inputs = [x, m.parameter([m.between(0, size - 1, 2) for size in x.shape], m.pick("int32", "int64"))]
    inputs += [m.input(x.type, [])] if name == "PADV2" else []
    return m.op(name, inputs, options("MirrorPad", mode=m.between(0, 1)) if name == "MIRROR_PAD" else None)


@case("SLICE", MOVED + " bool str")
def slice_(m, name, kind):
    x = m.input(kind, m.shape(1, 5))
    sizes = [m.pick(-1, m.between(1, size), m.between(1, size)) for size in x.shape]
    runs = [[m.between(0, whole - abs(size)) for whole, size in zip(x.shape, sizes, strict=True)] for _ in range(2)]
    return m.op(name, [x, m.fed(*runs) if m.flag() else m.fixed(runs[0]), m.parameter(sizes)])


@case("STRIDED_SLICE", MOVED + " bool")
def strided(m, name, kind):
    x = m.input(kind, m.shape())
    count = m.between(1, len(x.shape))
    single = m.between(0, 2**count - 1) & m.between(0, 2**count - 1)
    begins = [any_axis(m, x.shape[i]) if single >> i & 1 else m.between(-7, 7) for i in range(count)]
    steps = [1 if single >> i & 1 else m.pick(1, 1, 2, -1, -3) for i in range(count)]
    masks = {"beginMask": m.between(0, 15), "endMask": m.between(0, 15), "shrinkAxisMask": single}
    inputs = [x, *map(m.parameter, (begins, m.between(-7, 7, count), steps))]
    return m.op(name, inputs, options("StridedSlice", **masks))


@case("STRIDED_SLICE", "float32")
def ellipsis(m, name, kind):
    """x[None, ..., 1:]. LiteRT is wrong where the ellipsis stands for no axis."""
    x = m.input(kind, m.shape(2, 3))
    table = options("StridedSlice", newAxisMask=1, ellipsisMask=2, endMask=4)
    return m.op(name, [x, m.fixed([0, 0, 1]), m.fixed([0, 0, 0]), m.fixed([1, 1, 1])], table)


@case("STRIDED_SLICE SLICE", "float32 q8")
def moving(m, name, kind):
    """x[1:, i], as converters write it in a loop."""
    x = m.input(kind, [m.between(2, 4), m.between(2, 9), m.between(1, 5)])
    step = m.fed(*m.between(0 if name == "SLICE" else -x.shape[1], x.shape[1] - 1, 2))

    def packed(*entries):
        return m.op("PACK", entries, options("Pack", valuesCount=3), shape=[3])

    begin = packed(m.fixed(1), step, m.fixed(0))
    if name == "SLICE":
        return m.op(name, [x, begin, m.fixed([-1, 1, -1])])
    end = packed(m.fixed(0), m.op("ADD", [step, m.fixed(1)], options("Add")), m.fixed(0))
    table = options("StridedSlice", beginMask=4, endMask=5, shrinkAxisMask=2)
    return m.op(name, [x, begin, end, m.fixed([1, 1, 1])], table)


@case("DYNAMIC_UPDATE_SLICE", "float32 q8 int32 int64 bool")
def update(m, name, kind):
    x = m.input(kind, m.shape())
    block = m.input(x.type, [m.between(1, size) for size in x.shape])
    return m.op(name, [x, block, m.fed(*(m.between(-2, 7, len(x.shape)) for _ in range(2)))])


@case("TRANSPOSE", MOVED + " bool")
def transpose(m, name, kind):
    x = m.input(kind, m.shape(1, 6, 5))
    return m.op(name, [x, m.parameter(m.rng.permutation(len(x.shape)))])


@case("TILE BROADCAST_TO", MOVED + " bool")
def repeat(m, name, kind):
    x = m.input(kind, m.shape(1, 4, 3))
    counts = m.between(1, 3, len(x.shape))
    shape = [2] + [count if size == 1 else size for size, count in zip(x.shape, counts, strict=True)]
    return m.op(name, [x, m.parameter(counts if name == "TILE" else shape, m.pick("int32", "int64"))])


@case("FILL", "float32 int8 int32 int64 bool str")
def filled(m, name, kind):
    return m.op(name, [m.parameter(m.shape()), m.input(kind, [])], kind=kind)


@case("REVERSE_V2", MOVED + " bool")
def reverse(m, name, kind):
    x = m.input(kind, m.shape())
    return m.op(name, [x, m.parameter([any_axis(m, len(x.shape))])])


@case("REVERSE_SEQUENCE", "float32 uint8 int32 int64")
def reverse_sequence(m, name, kind):
    x = m.input(kind, m.shape(2))
    sequence, batch = m.rng.permutation(len(x.shape))[:2].tolist()
    lengths = m.fed(m.between(0, x.shape[sequence], x.shape[batch]))
    return m.op(name, [x, lengths], options("ReverseSequence", seqDim=sequence, batchDim=batch))


@case("SPACE_TO_DEPTH DEPTH_TO_SPACE", MOVED)
def depth(m, name, kind):
    block = m.between(1, 3)
    factors = [1, block, block, 1] if name == "SPACE_TO_DEPTH" else [1, 1, 1, block * block]
    x = m.input(kind, np.multiply(m.shape(4, 4, 3), factors).tolist())
    return m.op(name, [x], options(name.title().replace("_", ""), blockSize=block))


@case("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND", MOVED)
def batches(m, name, kind):
    shape = m.shape(3, 4)
    block = m.between(1, 3, len(shape) - 2)
    edges = [[m.between(0, size - 1), 0] for size in block]
    if name == "BATCH_TO_SPACE_ND":
        shape[0] *= int(np.prod(block))
    for axis, size in enumerate(block if name == "SPACE_TO_BATCH_ND" else []):
        edges[axis][1] = -(shape[axis + 1] + edges[axis][0]) % size
    return m.op(name, [m.input(kind, shape), m.parameter(block), m.parameter(edges)])


@case("MATRIX_DIAG MATRIX_SET_DIAG", "float32 int8 int32 int64")
def diagonal(m, name, kind):
    x = m.input(kind, m.shape(2))
    return m.op(name, [x] if name == "MATRIX_DIAG" else [x, m.input(kind, [*x.shape[:-2], min(x.shape[-2:])])])


@case("DILATE", "float32 int8 int32")
def dilate(m, name, kind):
    x = m.input(kind, m.shape())
    return m.op(name, [x, m.parameter(m.between(1, 3, len(x.shape))), m.input(kind, [])])
