import os

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from model_builder import ModelBuilder
from small_models import affine, passthrough, two_signatures

VALUES = np.arange(24, dtype=np.float32).reshape(1, 2, 3, 4) - 5.5
FLOATS = passthrough(np.float32, VALUES.shape)


@pytest.mark.parametrize(
    "saved",
    [
        VALUES,
        VALUES[0],
        np.asfortranarray(VALUES),
        VALUES.astype(">f4"),
        VALUES.astype(np.float16),
        VALUES.astype(np.float64),
        np.asfortranarray(VALUES[0].astype(">f8")),
    ],
    ids=["plain", "no batch", "fortran", "big-endian", "float16", "float64", "all at once"],
)
def test_every_form_gives_the_clean_result(run, saved):
    assert_array_equal(run.array(FLOATS, saved), VALUES, strict=True)


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f2", "f8", "c8", "c16"])
@pytest.mark.parametrize("shape", [(), (3,), (0, 2)])
def test_types_and_shapes_survive(run, dtype, shape):
    value = np.arange(1, 1 + np.prod(shape)).reshape(shape).astype(dtype)
    swapped = value.astype(value.dtype.newbyteorder(">"))
    assert_array_equal(run.array(passthrough(dtype, shape), swapped), value, strict=True)


@pytest.mark.parametrize("dtype", ["<U3", ">U3", "S"])
def test_strings(run, dtype):
    texts = ["a", "\u00e9\u20ac\U0001f426", ""]
    encoded = np.array([text.encode() for text in texts])
    assert_array_equal(run.array(passthrough("S", [3]), encoded if dtype == "S" else np.array(texts, dtype)), encoded)


def test_open_dimensions_follow_the_file(run):
    value = np.ones((7, 4), np.float32)
    assert_array_equal(run.array(affine(), value), value * 4)


def test_integers_narrow_only_when_they_fit(run):
    model = passthrough(np.int32, [2])
    assert_array_equal(run.array(model, np.int64([-(2**31), 2**31 - 1])), np.int32([-(2**31), 2**31 - 1]), strict=True)
    assert "can't be converted exactly" in run.error(model, np.int64([0, 2**31]))


def test_floats_are_quantised_and_reported_dequantised(run):
    model, value = passthrough(np.int8, [4], scale=0.5, zero_point=-10), np.float32([0, 1.1, -3, 1000])
    assert run.array(model, value).tolist() == [-10, -8, -16, 127]
    assert "clamped" in run.messages
    assert run.json(model, value)["outputs"] == [
        {"name": "x", "type": "int8", "shape": [4], "values": [0, 1, -3, 68.5]}
    ]


def test_files_go_to_inputs_in_order(run):
    assert run.arrays(two_signatures(), np.float32([1]), np.float32([10])) == {"t0": [11], "t1": [9]}


@pytest.mark.parametrize(
    ("saved", "got"),
    [
        (VALUES.reshape(1, 4, 3, 2), "float32 [1, 4, 3, 2]"),
        (VALUES.ravel(), "float32 [24]"),
        (VALUES.astype(np.int8), "int8 [1, 2, 3, 4]"),
        (VALUES.astype("S"), "string [1, 2, 3, 4]"),
    ],
)
def test_a_mismatch_names_both_sides(run, saved, got):
    message = run.error(FLOATS, run.file(saved, "in.npy"))
    assert f'input "x" expects float32 [1, 2, 3, 4] but in.npy holds {got}; save' in message


def npy_with_header(header):
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"1,2,3\n", "not a JPEG, PNG, WAV, .npy or .npz"),
        (b"\x93NUMPY", "header"),
        (npy_with_header("{'descr': '<f4', 'shape': (-1,)}"), "header"),
        (npy_with_header("{'descr': '<f4', 'shape': (4,)}"), "truncated"),
        (npy_with_header(f"{{'descr': '<f4', 'shape': ({2**62}, {2**62})}}"), "truncated"),
        (np.array([{}]), "plain numbers"),
        (np.zeros(2, "f4,i4"), "plain numbers"),
        (FLOATS, "is a model"),
        ("absent.npy", "No such file"),
        (".", "directory"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_file(run, content, cause):
    assert cause in run.error(FLOATS, content)


def test_output_names_stay_safe_and_distinct(run):
    builder = ModelBuilder()
    names = ["a/b:0", "a/b:0", "", "../up", "\x1b[2J", "\u00e9"]
    model = builder.finish([builder.input(name, np.int32, []) for name in names])
    saved = run.arrays(model, *(np.array(i, np.int32) for i in range(len(names))))
    assert saved == {"a/b:0": 0, "output_1": 1, "output_2": 2, "output_3": 3, "output_4": 4, "\u00e9": 5}


def test_a_failure_leaves_the_old_output(run):
    run.file(b"old", "out.npz")
    run.error(FLOATS, VALUES.ravel(), "--output", "out.npz")
    assert (run.folder / "out.npz").read_bytes() == b"old"
    assert "can't write absent/out.npz" in run.error(FLOATS, VALUES, "--output", "absent/out.npz")
    assert not list(run.folder.glob(".*"))


def test_output_goes_through_links_and_pipes(run):
    (run.folder / "link").symlink_to(run.file(b"old", "target.npz"))
    run(FLOATS, VALUES, "--output", "link")
    os.mkfifo(run.folder / "pipe")
    with open(os.open(run.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        run(FLOATS, VALUES, "--output", "pipe")
        assert pipe.read() == (run.folder / "target.npz").read_bytes()
