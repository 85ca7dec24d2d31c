"""load_delegate and the import switch."""

import sys

import pytest

import small_models
from paths import BUILD, ROOT
from redpoll import Interpreter, load_delegate

GPU = "libtensorflowlite_gpu_delegate.so"


@pytest.mark.parametrize("library", [GPU, BUILD / "lib/libtensorflowlite_gpu_gl.so"])
def test_a_delegate_carries_its_options(library, monkeypatch, tmp_path):
    monkeypatch.setenv("REDPOLL_GPU", "gles")
    gpu = load_delegate(library, {"inference_priority1": 3, "inference_preference": "1", "serialization_dir": tmp_path})
    options = Interpreter(model_content=small_models.affine(), experimental_delegates=[gpu, gpu]).get_options()
    assert (options["backend"], options["usage"], options["cache_dir"]) == ("gles", "sustained_speed", str(tmp_path))
    assert options["priorities"] == ["min_memory_usage", "max_precision", "min_latency"]
    overruled = Interpreter(model_content=small_models.affine(), experimental_delegates=[gpu], backend="cpu")
    assert overruled.get_options()["backend"] == "cpu"


@pytest.mark.parametrize(
    ("library", "options", "error", "message"),
    [
        ("libabsent.so", None, OSError, "libabsent.so"),
        ("libm.so.6", None, ValueError, "Edge TPU"),
        (GPU, {"speed": 11}, ValueError, "speed=11"),
        (GPU, {"inference_priority2": 1}, ValueError, "a priority is repeated"),
    ],
)
def test_bad_delegates(library, options, error, message):
    with pytest.raises(error, match=message):
        load_delegate(library, options)


def test_the_switch_serves_both_packages_and_leaves_their_other_modules(run):
    script = """
import redpoll; redpoll.replace_tflite()
import tflite_runtime.interpreter as tflite
from ai_edge_litert import interpreter, schema_py_generated
from ai_edge_litert.interpreter import OpResolverType
print(tflite.__name__, interpreter.__name__, OpResolverType.__module__, schema_py_generated.BuiltinOperator.ADD)
"""
    assert run(sys.executable, "-c", script).split() == ["redpoll.interpreter"] * 3 + ["0"]


def test_the_example(run):
    assert run(sys.executable, ROOT / "examples/tflite/switch.py", "shapes.tflite") == "square\n"
