"""The C interface and the C++ classes over it."""

import ctypes
import gzip
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import small_models
from paths import BUILD, ROOT, SHARED
from redpoll import Interpreter, _library


def test_the_compiled_tests(run):
    assert "PASSED" in run(BUILD / "bin/compat_tests", "--gtest_brief=1")


def test_gl_buffers_from_c(run):
    assert run(BUILD / "bin/gl_binding", "odd_channels.tflite").startswith("PASS")


@pytest.mark.parametrize(
    ("compiler", "source", "shape"),
    [(["cc", "-std=c99"], "classify.c", "circle"), (["c++", "-std=c++14"], "classify.cc", "square")],
    ids=["c", "c++"],
)
def test_an_example_builds_against_the_installation(run, tmp_path, compiler, source, shape):
    run("cmake", "--install", BUILD / "src", "--prefix", tmp_path)
    run("cmake", "--install", BUILD / "compat", "--prefix", tmp_path)
    flags = ["-Wall", "-Wextra", "-Werror", f"-I{tmp_path}/include", f"-L{tmp_path}/lib", f"-Wl,-rpath,{tmp_path}/lib"]
    libraries = ["-ltensorflowlite_c", "-ltensorflowlite_gpu_delegate"]
    run(*compiler, *flags, ROOT / "examples/tflite" / source, *libraries, "-o", tmp_path / "classify")
    assert run(tmp_path / "classify", "shapes.tflite") == f"{shape}\n"


def api(name, result, *arguments, library="c"):
    return ctypes.CFUNCTYPE(result, *arguments)((name, ctypes.CDLL(BUILD / f"lib/libtensorflowlite_{library}.so")))


def recorded_detector():
    path = SHARED / "cases/models/ssd_mobilenet_v1_coco_uint8.tflite.gz"
    if not path.exists():
        pytest.skip("no recorded cases beside the checkout")
    case = np.load(path.with_name("ssd_mobilenet_v1_coco_uint8.npz"))
    return gzip.decompress(path.read_bytes()), case["run0_in0"], [case[f"run0_out{i}"] for i in range(3)]


def small_detector():
    content, scores = small_models.detector(), np.float32([[[0, 0.9, 0, 0], [0, 0, 0, 0.7]]])
    python = Interpreter(model_content=content, backend="reference")
    python.allocate_tensors()
    python.set_tensor(0, scores)
    python.invoke()
    return content, scores, [python.get_tensor(output["index"]) for output in python.get_output_details()[:3]]


@pytest.mark.parametrize("case", [small_detector, recorded_detector])
def test_a_detector_takes_xnnpack_twice_and_then_the_gpu(case, monkeypatch):
    monkeypatch.setenv("REDPOLL_GPU", "vulkan")
    content, pixels, (boxes, classes, scores) = case()
    confident = scores[0] > 0.55
    assert confident.any()
    apply = api("TfLiteInterpreterModifyGraphWithDelegate", c_int, c_void_p, c_void_p)
    tensor = {s: api(f"TfLiteInterpreterGet{s}Tensor", c_void_p, c_void_p, c_int) for s in ("Input", "Output")}
    copy = {s: api(f"TfLiteTensorCopy{s}Buffer", c_int, c_void_p, c_void_p, c_size_t) for s in ("From", "To")}

    def check(backend):
        assert copy["From"](tensor["Input"](interpreter, 0), pixels.ctypes.data, pixels.nbytes) == 0
        assert api("TfLiteInterpreterInvoke", c_int, c_void_p)(interpreter) == 0
        found = [np.empty_like(expected) for expected in (boxes, classes, scores)]
        for position, array in enumerate(found):
            assert copy["To"](tensor["Output"](interpreter, position), array.ctypes.data, array.nbytes) == 0
        assert_allclose(found[0][0, confident], boxes[0, confident], atol=0.04)
        assert_array_equal(found[1][0, confident], classes[0, confident])
        assert_allclose(found[2][0, confident], scores[0, confident], atol=0.06)
        runner, used = api("redpoll_tflite_runner", c_void_p, c_void_p)(interpreter), c_char_p()
        option = ctypes.CFUNCTYPE(c_int, c_void_p, c_char_p, POINTER(c_char_p))(("redpoll_runner_option", _library.lib))
        assert (option(runner, b"backend", used), used.value) == (0, backend)

    model = api("TfLiteModelCreate", c_void_p, c_char_p, c_size_t)(content, len(content))
    interpreter = api("TfLiteInterpreterCreate", c_void_p, c_void_p, c_void_p)(model, None)
    xnnpack = api("TfLiteXNNPackDelegateCreate", c_void_p, c_void_p)(None)
    gpu = api("TfLiteGpuDelegateV2Create", c_void_p, c_void_p, library="gpu_delegate")(None)
    assert [apply(interpreter, xnnpack), apply(interpreter, xnnpack)] == [0, 0]
    check(b"cpu")
    assert apply(interpreter, gpu) == 0
    check(b"vulkan")
    api("TfLiteInterpreterDelete", None, c_void_p)(interpreter)
    api("TfLiteModelDelete", None, c_void_p)(model)
    api("TfLiteXNNPackDelegateDelete", None, c_void_p)(xnnpack)
    api("TfLiteGpuDelegateV2Delete", None, c_void_p, library="gpu_delegate")(gpu)
