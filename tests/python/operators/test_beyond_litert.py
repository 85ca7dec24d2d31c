"""What LiteRT lacks or gets wrong, beside NumPy."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import redpoll
from model_builder import ModelBuilder
from model_function import load
from seeded_model import SeededModel, options

SAME, VALID = 1, 2

pytestmark = pytest.mark.parametrize("backend", ["reference", "cpu"])


@pytest.mark.parametrize(("padding", "cropped"), [(SAME, slice(1, -1)), (VALID, slice(None))])
def test_transposed_convolution_with_bias(backend, padding, cropped):
    m = SeededModel(0)
    weights, bias = (m.values(m.type("float32"), shape) for shape in ([2, 3, 3, 4], [2]))
    inputs = [m.input("float32", [1, 3, 5, 4]), m.fixed(weights, "float32"), m.fixed(bias, "float32")]
    m.finish(m.op("Convolution2DTransposeBias", inputs, struct.pack("<3i", padding, 2, 2)))
    expected = np.zeros([7, 11, 2]) + bias
    for y, x in np.ndindex(3, 5):
        expected[2 * y : 2 * y + 3, 2 * x : 2 * x + 3] += np.einsum("ohwi,i->hwo", weights, m.feeds[0][0][0, y, x])
    assert_allclose(m.on_redpoll(backend)[0][0], expected[cropped, cropped], atol=1e-5)


def test_unpooling_puts_each_maximum_back(backend):
    m = SeededModel(0)
    window = struct.pack("<6i", SAME, 3, 2, 3, 2, 0) + bytes(16)
    maxima, taps = m.ops("MaxPoolingWithArgmax2D", [m.input("float32", [2, 4, 6, 5])], window, ["float32"] * 2)
    m.finish([maxima, taps, m.op("MaxUnpooling2D", [maxima, taps], window)])
    x = m.feeds[0][0]
    windows = x.reshape(2, 2, 2, 2, 3, 5).transpose(0, 1, 3, 5, 2, 4).reshape(2, 2, 2, 5, 6)
    maxima, taps, unpooled = m.on_redpoll(backend)[:3]
    assert_array_equal(maxima, windows.max(-1))
    assert_array_equal(taps.astype(int), windows.argmax(-1))
    assert_array_equal(unpooled, np.where(x == maxima.repeat(2, 1).repeat(3, 2), x, 0))


def test_an_ellipsis_may_stand_for_no_axis(backend):
    m = SeededModel(0)
    inputs = [m.fed([4, 5, 6]), m.fixed([0, 1]), m.fixed([0, 0]), m.fixed([1, 1])]
    m.finish(m.op("STRIDED_SLICE", inputs, options("StridedSlice", ellipsisMask=1, endMask=2)))
    assert_array_equal(m.on_redpoll(backend)[0], [5, 6])


def test_a_two_way_rnn_with_8_bit_weights_passes_over_its_sequence_once(backend):
    """Time first, LiteRT makes as many passes as there are steps."""
    m = SeededModel(0)
    inputs, halves = [m.input("float32", [4, 1, 3])], []
    for order in (1, -1):
        weights, recurrent = (m.rng.integers(-127, 128, [5, depth]) for depth in (3, 5))
        inputs += [m.fixed(stored, "int8", scale=0.004) for stored in (weights, recurrent)]
        inputs += [m.fixed(np.zeros(5), "float32"), m.declare("float32", [1, 5], variable=True)]
        states = [np.zeros([1, 5])]
        for x in m.feeds[0][0][::order]:
            states.append(np.tanh(0.004 * (x @ weights.T + states[-1] @ recurrent.T)))
        halves.append(states[1:][::order])
    table = options("BidirectionalSequenceRNN", timeMajor=True, mergeOutputs=True, fusedActivationFunction=4)
    m.finish(m.op("BIDIRECTIONAL_SEQUENCE_RNN", inputs + [None] * 3, table))
    assert_allclose(m.on_redpoll(backend)[0], np.concatenate(halves, -1), atol=0.02)


def test_strings_can_be_selected(backend):
    m = SeededModel(0)
    inputs = [m.fed([[True], [False]], dtype="bool"), m.fixed([b"a", b"bc"], "S"), m.fixed(b"d", "S")]
    m.finish(m.op("SELECT_V2", inputs, kind="str"))
    assert m.on_redpoll(backend)[0].tolist() == [[b"a", b"bc"], [b"d", b"d"]]


@pytest.mark.parametrize("rows", [3, 100_000])
def test_a_packed_input_may_pass_straight_through(backend, rows):
    b = ModelBuilder()
    interpreter = redpoll.Interpreter(model_content=b.finish([b.input("x", "INT4", [rows, 101])]), backend=backend)
    interpreter.allocate_tensors()
    interpreter.invoke()  # Once copied a byte for each element.
    assert interpreter.get_output_details()[0]["shape"].tolist() == [rows, 101]


@pytest.mark.parametrize(("dtype", "zero_point"), [(np.int8, -9), (np.int32, -(2**31))])
def test_pooling_with_extreme_quantisation(backend, dtype, zero_point):
    b, details = ModelBuilder(), {"scale": 1e9, "zero_point": zero_point}
    x, y = b.input("x", dtype, [1, 1, 2, 1], **details), b.tensor("y", dtype, [1, 1, 1, 1], **details)
    window = options("Pool2D", padding=1, strideW=1, strideH=1, filterWidth=2, filterHeight=1)
    run = load(b.finish([b.op("MAX_POOL_2D", [x], y, window)]), backend=backend)
    assert run([[[[zero_point + 3], [zero_point + 5]]]]) == [zero_point + 5]


def test_a_bias_may_wrap_while_zero_points_are_folded_into_it(backend):
    b = ModelBuilder()
    x, bias = b.input("x", np.int8, [1, 1, 1, 1], scale=1, zero_point=127), b.input("bias", np.int32, [1], scale=1)
    y = b.tensor("y", np.int8, [1, 1, 1, 1], scale=2**25)
    window = options("DepthwiseConv2D", strideW=1, strideH=1, depthMultiplier=1)
    model = b.finish([b.op("DEPTHWISE_CONV_2D", [x, b.constant(np.int8([[[[-127]]]]), scale=1), bias], y, window)])
    assert load(model, backend=backend)([[[[127]]]], [2**31 - 1000]) == [64]


@pytest.mark.parametrize("zero_point", [2**24 + 1, 2**31 - 1])
def test_a_zero_point_that_no_float_holds(backend, zero_point):
    b = ModelBuilder()
    stored = b.op(
        "QUANTIZE", [b.input("x", "float32", [3])], b.tensor("q", "int32", [3], scale=1, zero_point=zero_point)
    )
    real = b.op("DEQUANTIZE", [stored], b.tensor("y", "float32", [3]))
    results = load(b.finish([stored, real]), backend=backend)([-5, -1, 0])
    assert_array_equal(results, [[zero_point - 5, zero_point - 1, zero_point], [-5, -1, 0]])
