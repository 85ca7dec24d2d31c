"""Registers operators through the C API."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_void_p

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from model_builder import ModelBuilder
from model_function import load
from redpoll import _handles, _library

FLOAT32, INT32 = 1, 2
FUNCTION = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)


def api(name, result, *arguments):
    return ctypes.CFUNCTYPE(result, *arguments)((f"redpoll_{name}", _library.lib))


add_operator = api("options_add_operator", c_int, c_void_p, c_char_p, FUNCTION, FUNCTION, c_void_p)
input_count, output_count = (api(f"call_{side}_count", c_size_t, c_void_p) for side in ("input", "output"))
input_of, output_of = (api(f"call_{side}", c_void_p, c_void_p, c_size_t) for side in ("input", "output"))
options_of = api("call_options", c_void_p, c_void_p, POINTER(c_size_t))
set_output = api("call_set_output", c_int, c_void_p, c_size_t, c_int, POINTER(c_int64), c_size_t)
fail = api("call_fail", c_int, c_void_p, c_char_p)
data_of, bytes_of = api("tensor_data", c_void_p, c_void_p), api("tensor_byte_size", c_size_t, c_void_p)


def floats(tensor):
    return np.frombuffer((ctypes.c_char * bytes_of(tensor)).from_address(data_of(tensor)), np.float32)


def kept(call):
    """The elements of input 1 that exceed the first byte of the options."""
    options = options_of(call, byref(size := c_size_t()))
    values = floats(input_of(call, 1))
    return values[values > ctypes.string_at(options, size.value)[0]]


def shape_rule(_, call):
    if (input_count(call), output_count(call), input_of(call, 0), input_of(call, 2)) != (2, 1, None, None):
        return fail(call, b"wrong operands")
    if np.isnan(floats(input_of(call, 1))).any():
        return fail(call, b"NaN is not allowed")
    return set_output(call, 0, FLOAT32, byref(c_int64(len(kept(call)))), 1)


def run_function(_, call):
    floats(output_of(call, 0))[:] = kept(call)
    return 0


@pytest.fixture
def register(monkeypatch):
    """Loads a model that negates what the operator gives."""

    def loaded(shape, run):
        functions = FUNCTION(shape), FUNCTION(run)
        make_model = _handles.Model.__init__

        def with_operator(model, source, options):
            assert add_operator(options.handle, b"Above", *functions, None) == 0
            make_model(model, source, options)

        monkeypatch.setattr(_handles.Model, "__init__", with_operator)
        b = ModelBuilder()
        above = b.op("Above", [-1, b.input("x", np.float32, [-1])], b.tensor("above", np.float32, [-1]), b"\x02")
        return load(b.finish([b.op("NEG", [above], b.tensor("y", np.float32, [-1]))]))

    return loaded


def test_shapes_may_follow_the_data_and_a_failure_names_the_node(register):
    run = register(shape_rule, run_function)
    assert_array_equal(run([1, 3, 2, 4])[0], [-3, -4])
    with pytest.raises(RuntimeError, match=r'node 0 \(Above, output "above"\): NaN is not allowed'):
        run([np.nan])
    assert_array_equal(run([5, 6, 7])[0], [-5, -6, -7])


@pytest.mark.parametrize(
    ("shape", "run", "message"),
    [
        (lambda *_: 0, run_function, "left out output 0"),
        (lambda _, call: set_output(call, 0, INT32, None, 0), run_function, "declares output 0 as float32"),
        (lambda _, call: set_output(call, 1, FLOAT32, None, 0), run_function, "output 1 can't be set"),
        (shape_rule, shape_rule, "in the shape rule"),
        (shape_rule, lambda *_: 6, "the custom operator failed"),
    ],
)
def test_mistakes(register, shape, run, message):
    with pytest.raises(RuntimeError, match=message):
        register(shape, run)([3])
