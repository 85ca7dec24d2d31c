"""What redpoll.Interpreter promises beyond LiteRT's."""

import re
import sys
import threading

import ml_dtypes
import numpy as np
import pytest
from ai_edge_litert import interpreter as litert
from numpy.testing import assert_array_equal

import redpoll
import small_models
from paths import DEMO_MODEL, ROOT


def allocated(content, **options):
    interpreter = redpoll.Interpreter(model_content=content, **options)
    interpreter.allocate_tensors()
    return interpreter


def test_version_is_the_projects():
    assert f"project(redpoll VERSION {redpoll.__version__} " in (ROOT / "CMakeLists.txt").read_text()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"backend": "cpu", "num_threads": 2},
        {"backend": "reference"},
        {"experimental_op_resolver_type": redpoll.OpResolverType.BUILTIN_REF},
        {"experimental_op_resolver_type": litert.OpResolverType.BUILTIN_REF},
    ],
)
def test_back_ends_agree_with_litert_on_the_demo(options):
    rows, columns = np.ogrid[-16:16, -16:16]
    disc = np.where(rows**2 + columns**2 < 100, np.int8(90), np.int8(-90))
    picture = np.ascontiguousarray(np.broadcast_to(disc[None, ..., None], (1, 32, 32, 3)))
    ours, theirs = (
        next(iter(interpreter.get_signature_runner()(picture=picture).values())).astype(int)
        for interpreter in (redpoll.Interpreter(DEMO_MODEL, **options), litert.Interpreter(DEMO_MODEL))
    )
    assert theirs.argmax() == 0
    assert np.abs(ours - theirs).max() <= 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"backend": "abacus"}, "abacus.*cpu.*reference"),
        ({"experimental_delegates": [object()]}, "foreign delegates.*backend"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(ValueError, match=message):
        redpoll.Interpreter(DEMO_MODEL, **options)


@pytest.mark.parametrize(
    ("value", "parts"),
    [
        (np.zeros((1, 4)), ["float32", "float64"]),
        (np.zeros((4, 2), np.float32), ["[1, 4]", "[4, 2]"]),
        (np.array([["a"] * 4]), ["float32", "string"]),
        (None, ["float32", "object"]),
    ],
)
def test_a_wrong_input_is_named_with_what_it_expects_and_got(value, parts):
    with pytest.raises(ValueError, match=".*".join(map(re.escape, ['"x"', *parts]))):
        allocated(small_models.affine()).set_tensor(0, value)


def test_only_inputs_can_be_written():
    interpreter = allocated(small_models.affine())
    with pytest.raises(ValueError, match=r'"one"\) is not an input'):
        interpreter.set_tensor(1, np.float32([5]))
    with pytest.raises(ValueError, match="read-only"):
        interpreter.tensor(1)().fill(5)


def test_an_intermediate_tensor_says_how_to_keep_it():
    interpreter = allocated(small_models.affine())
    interpreter.invoke()
    with pytest.raises(ValueError, match=r'"sum".*experimental_preserve_all_tensors'):
        interpreter.get_tensor(2)


@pytest.mark.parametrize("shape", [[-1, 4], [2**40, 2**40], [1] * 100])
def test_an_impossible_shape_is_refused(shape):
    interpreter = allocated(small_models.affine())
    with pytest.raises(ValueError, match='"x"'):
        interpreter.resize_tensor_input(0, shape)
    interpreter.invoke()


def test_empty_tensors():
    interpreter = allocated(small_models.affine())
    interpreter.resize_tensor_input(0, [0, 4])
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, np.zeros((0, 4), np.float32))
    interpreter.invoke()
    assert interpreter.get_tensor(4).shape == (0, 4)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("INT4", np.int8([-8, 7, -1, 0, 3])),
        ("BFLOAT16", np.array([1.5, -2], ml_dtypes.bfloat16)),
        (np.float32, np.array([1.5, -2], ">f4")),
    ],
)
def test_types_that_need_repacking(dtype, value):
    interpreter = allocated(small_models.passthrough(dtype, value.shape))
    interpreter.set_tensor(0, value)
    interpreter.invoke()
    assert_array_equal(interpreter.get_tensor(0), value)


def test_a_mutable_buffer_is_copied():
    content = bytearray(small_models.affine())
    interpreter = redpoll.Interpreter(model_content=content)
    content[:] = bytes(len(content))
    interpreter.allocate_tensors()
    assert_array_equal(interpreter.get_tensor(1), [1])


def test_other_threads_run_during_invoke_but_cannot_disturb_it():
    interpreter = allocated(small_models.affine([1 << 20]), backend="reference")
    done = threading.Event()

    def work():
        for _ in range(500):
            if not done.is_set():
                interpreter.invoke()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(60)  # So this thread gets the GIL back only if invoke() lets go of it.
    worker = threading.Thread(target=work)
    try:
        worker.start()
        with pytest.raises(RuntimeError, match="running in another thread"):
            interpreter.resize_tensor_input(0, [1])
    finally:
        done.set()
        worker.join()
        sys.setswitchinterval(interval)
