"""Elementwise operators, conversions and reductions."""

import numpy as np
from flatbuffers import flexbuffers
from registry import REAL, case

from seeded_model import Type, options


def partner(m, shape):
    """A shape that broadcasts with `shape`."""
    return [m.pick(size, size, 1) for size in shape[m.between(0, len(shape)) :]]


@case("ABS RELU RELU6 LEAKY_RELU", REAL.replace(" qu8", ""))
@case("RELU_N1_TO_1 RELU_0_TO_1 HARD_SWISH GELU", "float32 q8 qu8")
@case("NEG SIGN ABS", "int32")
@case("NEG SIGN FLOOR CEIL ROUND SIN COS SQUARE ELU EXP ZEROS_LIKE", "float32")
@case("LOGICAL_NOT", "bool")
def unary(m, name, kind):
    tables = {"LEAKY_RELU": options("LeakyRelu", alpha=0.3), "GELU": options("Gelu", approximate=m.flag())}
    return m.op(name, [m.input(kind, m.shape(0, 5, 9))], tables.get(name), kind)


@case("SQRT RSQRT LOG", "float32 q8")
def positive(m, name, kind):
    return m.op(name, [m.input(kind, m.shape(), 0.3, 2)], kind=kind)


def unit_type(x, signed):
    """What LiteRT demands of a result within [0, 1] or, if `signed`, [-1, 1]."""
    if not x.type.scale or x.type.dtype == "int16":
        return Type(x.type.dtype, x.type.scale and 2.0**-15)
    middle = 128 * (x.type.dtype == "uint8")
    return Type(x.type.dtype, 1 / 128, middle) if signed else Type(x.type.dtype, 1 / 256, middle - 128)


@case("LOGISTIC TANH SOFTMAX", REAL)
@case("L2_NORMALIZATION", "float32 q8 qu8")
@case("LOG_SOFTMAX", "float32")
def squashing(m, name, kind):
    x = m.input(kind, [*m.shape(0, 3), m.between(1, 40)])
    tables = {"SOFTMAX": options("Softmax", beta=m.pick(1.0, 0.5)), "L2_NORMALIZATION": options("L2Norm")}
    return m.op(name, [x], tables.get(name), unit_type(x, name in ("TANH", "L2_NORMALIZATION")))


@case("ADD SUB MUL", REAL + " int32 int64")
def arithmetic(m, name, kind):
    shape = m.shape(0, 5)
    x, y = m.input(kind, partner(m, shape)), m.pick(m.input, m.constant)(kind, partner(m, shape))
    return m.op(name, [x, y], options(name.title(), fusedActivationFunction=m.between(0, 3)), m.type(kind).holding(2))


@case("MUL", "complex64")
@case("MAXIMUM MINIMUM", REAL + " int32 int64")
@case("SQUARED_DIFFERENCE", "float32 int32")
@case("PRELU", "float32 q8 qu8")
@case("LOGICAL_AND LOGICAL_OR", "bool")
@case("BITWISE_XOR", "int8 uint8 int16 int32 uint32")
def binary(m, name, kind):
    x = m.input(kind, m.shape())
    return m.op(name, [x, m.input(x.type, partner(m, x.shape))], options("Mul") if name == "MUL" else None)


@case("DIV FLOOR_DIV FLOOR_MOD", "float32 int32")
def division(m, name, kind):
    x = m.input(kind, m.shape())
    return m.op(name, [x, m.input(kind, partner(m, x.shape), *m.pick((0.3, 1), (-1, -0.3)))], options("Div"))


@case("POW", "float32")
@case("RIGHT_SHIFT", "int8 uint16 int32")
@case("ATAN2", "float32 float64")
@case("STABLEHLO_ADD STABLEHLO_MULTIPLY STABLEHLO_MAXIMUM STABLEHLO_MINIMUM", "float32 int32")
@case("STABLEHLO_AND STABLEHLO_SHIFT_LEFT", "int16 int32")
def same_shape(m, name, kind):
    shape = m.shape()
    return m.op(name, [m.input(kind, shape, 0.1, 2), m.input(kind, shape, 0.1, 1.5)])


@case("ADD_N", "float32 int32")
def many(m, name, kind):
    shape = m.shape()
    return m.op(name, [m.input(kind, shape) for _ in range(m.between(2, 11))])


@case("EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL", "float32 int32 int64 q8")
@case("EQUAL NOT_EQUAL", "bool str")
def comparison(m, name, kind):
    x = m.input(kind, m.shape())
    return m.op(name, [x, m.input(x.type, partner(m, x.shape))], kind="bool")


@case("SELECT SELECT_V2", "float32 q8 int32 int64 bool complex64")
def selection(m, name, kind):
    x = m.input(kind, m.shape())
    test = m.pick(x.shape, x.shape[:1]) if name == "SELECT" else partner(m, x.shape)
    return m.op(name, [m.input("bool", test), x, m.input(x.type, x.shape)], kind=x.type, shape=x.shape)


@case("CAST", "float32 float16 float64 int8 uint8 int16 uint16 int32 uint32 int64 bool complex64")
def cast(m, name, kind):
    return m.op(name, [m.input(kind, m.shape(), 0, 20)], kind=m.pick("float32", "int32", "int64", "uint8", "bool"))


@case("BITCAST", "int8 uint16 int32 float32")
def bitcast(m, name, kind):
    return m.op(name, [m.input(kind, [*m.shape(0, 2), 4 // np.dtype(kind).itemsize])], kind=m.pick("uint32", "int32"))


@case("QUANTIZE DEQUANTIZE", "q8 qu8 q16")
def quantisation(m, name, kind):
    if name == "DEQUANTIZE":
        return m.op(name, [m.input(kind, m.shape())], kind="float32")
    return m.op(name, [m.input(m.pick("float32", kind), m.shape(), -4, 4)], kind=kind)


@case("QUANTIZE", "INT4 UINT4")
def narrow(m, name, kind):
    quantised = m.op(name, [m.input("float32", m.shape())], kind=Type(kind, 0.19, m.between(0, 3)))
    return m.op("DEQUANTIZE", [quantised], kind="float32")


@case("NumericVerify", "q8 qu8")
def verify(m, name, kind):
    x = m.input(kind, m.shape())
    table = flexbuffers.Dumps({"tolerance": 1.0, "log_if_failed": False})
    return m.op(name, [x, m.input("float32", x.shape)], table, "float32")


@case("aeq.hadamard_rotation", "float32")
def rotation(m, name, kind):
    size = 2 ** m.between(1, 7)
    x = m.input(kind, [*m.shape(1, 2), size * m.between(1, 3)])
    fields = {"hadamard_size": size, "random_binary_vector": [1] * size}
    return m.op(name, [x], flexbuffers.Dumps(fields), shape=x.shape)


@case("STABLEHLO_RNG_BIT_GENERATOR", "uint32 int64")
def random_bits(m, name, kind):
    algorithm = m.between(0, 2)
    state = m.fed(m.rng.integers(0, 2**63, 2 if algorithm == 2 else m.between(2, 3)), dtype="uint64")
    table = options("StablehloRngBitGenerator", algorithm=algorithm)
    return m.ops(name, [state], table, ["uint64", kind], [state.shape, m.shape()])


@case("FAKE_QUANT", "float32")
def fake(m, name, kind):
    table = options("FakeQuant", min=m.pick(-1.3, 0.0), max=m.pick(0.9, 1.7), numBits=m.pick(4, 8))
    return m.op(name, [m.input(kind, m.shape())], table)


@case("REAL IMAG COMPLEX_ABS", "complex64 complex128")
def part(m, name, kind):
    return m.op(name, [m.input(kind, m.shape())], kind="float32" if kind == "complex64" else "float64")


@case("RFFT2D", "float32")
def fourier(m, name, kind):
    lengths = m.parameter([m.pick(1, 2, 8), m.pick(2, 4, 32)])
    return m.op(name, [m.input(kind, m.shape(2, 4, 11)), lengths], kind="complex64")


@case("MEAN SUM REDUCE_MAX REDUCE_MIN", "float32 q8 int32 int64")
@case("REDUCE_PROD", "float32")
@case("REDUCE_ANY REDUCE_ALL", "bool")
def reduction(m, name, kind):
    x = m.input(kind, m.shape(1, 5, 4))
    axes = m.parameter(m.between(-len(x.shape), len(x.shape) - 1, m.between(1, 3)))
    return m.op(name, [x, axes], options("Reducer", keepDims=m.flag()), x.type.holding(8 if name == "SUM" else 1))


@case("ARG_MAX ARG_MIN", "float32 q8 qu8 int32")
def position(m, name, kind):
    x = m.input(kind, m.shape())
    axis = m.parameter(m.between(-len(x.shape), len(x.shape) - 1))
    return m.op(name, [x, axis], options("Arg" + name[4:].title(), outputType=2), "int32")


@case("CUMSUM", "float32 int32 int64")
def running(m, name, kind):
    x = m.input(kind, m.shape())
    axis = m.fixed(m.between(-len(x.shape), len(x.shape) - 1))
    return m.op(name, [x, axis], options("Cumsum", exclusive=m.flag(), reverse=m.flag()))


@case("TOPK_V2", "float32 q8 qu8 int32 int64")
def top(m, name, kind):
    x = m.input(kind, [*m.shape(0, 2), m.between(1, 50)])
    return m.ops(name, [x, m.parameter(m.between(1, x.shape[-1]))], None, [x.type, "int32"])


@case("BUCKETIZE", "float32 float64 int32 int64")
def buckets(m, name, kind):
    boundaries = sorted(map(float, m.between(-4, 4, m.between(1, 6))))
    return m.op(name, [m.input(kind, m.shape())], options("Bucketize", boundaries=boundaries), "int32")


@case("UNIQUE", "float32 int8 int32 int64")
def distinct(m, name, kind):
    return m.ops(name, [m.input(kind, [m.between(1, 60)])], options("Unique"), [kind, "int32"])


@case("WHERE", "bool float32 int32 int8")
def nonzero(m, name, kind):
    return m.op(name, [m.input(kind, m.shape(), -0.3, 0.3)], kind="int64")


@case("RANGE", "float32 int32 int64")
def sequence(m, name, kind):
    start, step = m.between(-9, 9), m.pick(1, 3, -2) * (0.3 if kind == "float32" else 1)
    limits = (start, start + step * m.between(0, 9) + np.sign(step), step)
    return m.op(name, [m.parameter(value, kind) for value in limits])
