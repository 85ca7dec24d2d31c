"""A file that isn't a model that can run gets a message that says what it is and what to do."""

import gzip
import io
import random
import re
import subprocess
import zipfile

import pytest

import redpoll
import small_models
from model_builder import ModelBuilder
from paths import COMMAND, DEMO_MODEL, DEMO_PICTURE


def zip_of(*names):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in names:
            archive.writestr(name, "{}")
    return content.getvalue()


FILES = {
    "empty": (b"", "empty"),
    "truncated": (DEMO_MODEL.read_bytes()[:30_000], "truncated"),
    "header only": (DEMO_MODEL.read_bytes()[:8], "truncated"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9\n", "git lfs pull"),
    "html": (b"<!DOCTYPE html>\n<html><body>Sign in</body></html>", "HTML"),
    "html after blank lines": (b"\n\n\n<html lang='en'><body>404</body></html>", "HTML"),
    "onnx": (b"\x08\x08\x12\x07pytorch\x1a\x052.1.0:\x0c\n\n\n\x01x\x12\x01y\x22\x02Id", "ONNX"),
    "keras hdf5": (b"\x89HDF\r\n\x1a\n" + bytes(100), "Keras"),
    "keras 3": (zip_of("metadata.json", "config.json", "model.weights.h5"), "Keras"),
    "zip": (zip_of("detect.tflite", "labelmap.txt"), "zip"),
    "noise": (random.Random(1).randbytes(1000), "not a .tflite model"),
}


def refusal_from_path(path):
    with pytest.raises(ValueError, match=re.escape(path.name)) as refusal:
        redpoll.Interpreter(path)
    return str(refusal.value)


def refusal_from_command(path):
    result = subprocess.run([COMMAND, "run", path, DEMO_PICTURE], capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr


@pytest.mark.parametrize("refusal", [refusal_from_path, refusal_from_command])
@pytest.mark.parametrize("kind", FILES)
def test_says_what_the_file_is_and_what_to_do(kind, refusal, tmp_path):
    content, cause = FILES[kind]
    path = tmp_path / "model.tflite"
    path.write_bytes(content)
    message = refusal(path).replace(str(tmp_path), "")
    assert "model.tflite" in message
    assert re.search(cause, message)
    assert re.search(r"; \w", message), "no remedy"


@pytest.mark.parametrize("kind", FILES)
def test_bytes_get_the_same_diagnosis(kind):
    content, cause = FILES[kind]
    with pytest.raises(ValueError, match=cause):
        redpoll.Interpreter(model_content=content)


def test_the_library_leaves_gzip_to_the_user():
    with pytest.raises(ValueError, match="gzip"):
        redpoll.Interpreter(model_content=gzip.compress(DEMO_MODEL.read_bytes()))


@pytest.mark.parametrize("refusal", [refusal_from_path, refusal_from_command])
def test_no_file_there(refusal, tmp_path):
    assert re.search(r"absent\.tflite.*No such file.*; \w", refusal(tmp_path / "absent.tflite"))
    assert re.search(r"(folder|directory).*; \w", refusal(tmp_path))


def test_one_message_lists_every_unsupported_operator(tmp_path):
    path = tmp_path / "model.tflite"
    path.write_bytes(small_models.chain("HomeMade", "NEG", 9999, "FlexNoSuchOp", "HomeMade"))
    with pytest.raises(ValueError, match="HomeMade") as refusal:
        redpoll.Interpreter(path)
    for message in (str(refusal.value), refusal_from_command(path)):
        assert [message.count(name) for name in ("HomeMade", "9999", "NoSuchOp", "NEG")] == [1, 1, 1, 0]


def test_every_truncation_is_refused_or_harmless():
    content = small_models.affine()
    refused = 0
    for size in range(len(content)):
        try:
            interpreter = redpoll.Interpreter(model_content=content[:size])
        except ValueError:
            refused += 1
            continue
        interpreter.allocate_tensors()
        assert interpreter.get_tensor(1) == 1
    assert refused > len(content) - 16  # Only padding may go missing.


@pytest.mark.parametrize(("dtype", "zero_point"), [("int8", 128), ("uint32", 2**31), ("int64", 2), ("uint64", 1)])
def test_a_zero_point_that_arithmetic_could_overflow_on_is_refused(dtype, zero_point):
    b = ModelBuilder()
    x = b.input("x", dtype, [2], scale=0.5, zero_point=zero_point)
    with pytest.raises(ValueError, match=f"zero point {zero_point} is not valid for {dtype}"):
        redpoll.Interpreter(model_content=b.finish([b.op("DEQUANTIZE", [x], b.tensor("y", "float32", [2]))]))
