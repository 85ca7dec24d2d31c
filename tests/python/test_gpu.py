"""The GPU back end as a user meets it. An API without a device is skipped."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import redpoll
import small_models
from graph_builder import GraphBuilder
from model_builder import ModelBuilder, schema
from model_function import load
from recurrent_models import Lstm
from redpoll import Interpreter

X = np.float32([[1, 2, 3, 4]])


def needs(api):
    problems = [device["problem"] for device in redpoll.devices() if device["api"] == api]
    if problems[0]:
        pytest.skip(problems[0])


@pytest.fixture(params=["vulkan", "opencl", "gles"])
def api(request):
    needs(request.param)
    return request.param


def run(interpreter, *values):
    inputs = interpreter.get_input_details()
    for details, value in zip(inputs, values):
        interpreter.resize_tensor_input(details["index"], value.shape)
    interpreter.allocate_tensors()
    for details, value in zip(inputs, values):
        interpreter.set_tensor(details["index"], value)
    interpreter.invoke()
    return interpreter.get_tensor(interpreter.get_output_details()[0]["index"])


def backends(interpreter):
    return [entry["backend"] for entry in interpreter.get_placement()]


def test_a_result_too_large_for_the_device_and_the_limit_is_refused_before_its_kernel_is_made(api):
    g = GraphBuilder()
    x = g.placeholder("x", np.float32, [1, 2, 2**36, 2])
    g.op("MaxPool", [x], ksize=[1, 2, 2, 1], strides=[1, 1, 1, 1], padding="SAME", T=np.float32)
    with pytest.raises(MemoryError, match="memory_limit_mb"):
        Interpreter(model_content=g.finish(), backend=api, memory_limit_mb=64, deadline_ms=20_000).allocate_tensors()


def through_float64():
    builder = ModelBuilder()
    value = builder.input("x", np.float32, [1, 4])
    for name, dtype in [("NEG", np.float32), ("CAST", np.float64), ("CAST", np.float32), ("ABS", np.float32)]:
        value = builder.op(name, [value], builder.tensor(name.lower(), dtype, [1, 4]))
    return builder.finish([value])


def test_one_submission_copies_only_inputs_and_outputs(api):
    interpreter = Interpreter(model_content=small_models.affine(), backend=api, fallback=False)
    assert_array_equal(run(interpreter, X), (X + 1) * 2)
    assert interpreter.get_placement() == [
        {"index": 0, "op": "ADD", "backend": api, "reason": ""},
        {"index": 1, "op": "MUL", "backend": api, "reason": ""},
    ]
    counters = interpreter.get_counters()
    assert [counters[name] for name in ("submissions", "dispatches", "bytes_to_device", "bytes_to_host")] == [
        1,
        1,
        16,
        16,
    ]


def test_a_started_run_leaves_the_inputs_free(api):
    x = np.tile(X, (4096, 1))  # Large enough for the GPU to read it in place.
    interpreter = Interpreter(model_content=small_models.affine(x.shape), backend=api, fallback=False)
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, x)
    for frame in (1, 2, 3):
        interpreter.start()
        interpreter.set_tensor(0, x * (frame + 1))
        if frame == 2:
            interpreter.wait()
        assert_array_equal(interpreter.get_tensor(4), (x * frame + 1) * 2)


def test_a_profile_has_the_time_of_each_dispatch(api):
    interpreter = Interpreter(model_content=small_models.affine(), backend=api, fallback=False)
    run(interpreter, X)
    (step,) = [step for step in interpreter.profile() if step["kernel"] == "elementwise"]
    assert (step["backend"], step["operator_names"]) == (api, ["ADD", "MUL"])
    assert 0 < step["seconds"] < 60


def test_a_profile_counts_a_step_of_several_dispatches_once():
    needs("vulkan")
    builder = ModelBuilder()
    results = [builder.tensor("values", np.float32, [3]), builder.tensor("positions", np.int32, [3])]
    builder.op("TOPK_V2", [builder.input("x", np.float32, [100]), builder.constant(np.int32(3))], results)
    interpreter = Interpreter(model_content=builder.finish(results), backend="vulkan", fallback=False)
    assert_array_equal(run(interpreter, np.arange(100, dtype=np.float32)), [99, 98, 97])
    steps = [step for step in interpreter.profile() if step["kernel"] != "submission"]
    assert interpreter.get_counters()["dispatches"] > 2 * len(steps)
    assert {step["calls"] for step in steps} == {1}


def test_a_resize_compiles_nothing_unless_speed_is_to_be_sustained(api):
    for usage, compiled in [("fast_single_answer", 1), ("sustained_speed", 2)]:
        interpreter = Interpreter(model_content=small_models.affine(), backend=api, usage=usage)
        x = np.tile(X, (9, 1))
        assert_array_equal(run(interpreter, x), (x + 1) * 2)
        assert interpreter.get_counters()["pipelines_compiled"] == compiled


def test_fallback_warns_once_and_can_be_forbidden(api, capfd):
    interpreter = Interpreter(model_content=through_float64(), backend=api)
    assert_array_equal(run(interpreter, X), X)
    assert_array_equal(run(interpreter, np.tile(X, (2, 1)))[1:], X)
    assert backends(interpreter) == [api, "cpu", "cpu", api]
    assert "float64" in interpreter.get_placement()[1]["reason"]
    assert capfd.readouterr().err.count("redpoll: warning") == 1
    with pytest.raises(ValueError, match=r"(?s)2 operator.*node 1 \(CAST.*node 2 \(CAST"):
        Interpreter(model_content=through_float64(), backend=api, fallback=False)


def test_a_host_step_is_no_fallback(api):
    interpreter = Interpreter(model_content=small_models.detector(), backend=api, fallback=False)
    scores = np.float32([[[0, 0.9, 0, 0], [0, 0, 0, 0.5]]])
    assert_array_equal(run(interpreter, scores), run(Interpreter(model_content=small_models.detector()), scores))
    assert backends(interpreter) == ["host"]


@pytest.mark.parametrize("index", [4, -1, 2**40])
def test_an_index_out_of_range_fails_the_run_only(api, index):
    builder = ModelBuilder()
    operands = [builder.constant(X[0]), builder.input("i", np.int64, [2])]
    y = builder.op("GATHER", operands, builder.tensor("y", np.float32, [2]), schema.GatherOptionsT())
    interpreter = Interpreter(model_content=builder.finish([y]), backend=api, fallback=False)
    with pytest.raises(RuntimeError, match=f"GATHER.*{index}"):
        run(interpreter, np.int64([0, index]))
    assert_array_equal(run(interpreter, np.int64([3, 0])), [4, 1])


def test_options_change_on_a_live_runner_and_state_stays(api):
    interpreter = Interpreter(model_content=small_models.accumulator())
    one, spare = np.float32([[1]]), np.float32([0])
    changes = [{"backend": api}, {"backend": "cpu", "num_threads": 2}, {"backend": api, "fallback": False}]
    for total, change in enumerate(changes, start=1):
        interpreter.set_options(**change)
        assert run(interpreter, one, spare) == total
        assert backends(interpreter) == [change["backend"]]


def test_a_loop_keeps_its_state_on_the_device():
    needs("vulkan")
    lstm = Lstm(features=8, units=16)
    call = load(lstm.keras(), backend="vulkan", fallback=False)
    for steps in (30, 3):
        frames = np.float32(np.random.default_rng(steps).normal(size=(steps, 1, 8)))
        before = call.interpreter.get_counters()
        (outputs,) = call(frames)
        assert_allclose(outputs, lstm.expected(frames), atol=1e-5)
        after = call.interpreter.get_counters()
        # The host reads one int32 before the loop, to count its rounds, and planning the body waits once more.
        assert after["bytes_to_host"] - before["bytes_to_host"] <= outputs.nbytes + 4
        assert after["submissions"] - before["submissions"] <= 3


def test_memory_stays_flat(api):
    """REDPOLL_SEED_FACTOR=10 makes it 10,000 runs and 100 loads."""
    code = f"""
import os, numpy as np
factor = int(os.environ.get("REDPOLL_SEED_FACTOR", 1))
def cycle(loads, runs):
    for _ in range(loads):
        interpreter = redpoll.Interpreter(model_content=small_models.affine(), backend="{api}", fallback=False)
        test_gpu.run(interpreter, test_gpu.X)
    for i in range(runs):
        test_gpu.run(interpreter, np.ones((1 + i * 37 % 41 * 100, 4), np.float32))
    return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE")
before = cycle(3, 200)
print(cycle(10 * factor, 1000 * factor) - before)
"""
    result = in_new_process(code)
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) < 8 << 20


def test_gles_does_without_mapped_buffers():
    needs("gles")
    result = in_new_process(
        "test_gpu.test_a_started_run_leaves_the_inputs_free('gles')", MESA_EXTENSION_OVERRIDE="-GL_EXT_buffer_storage"
    )
    assert result.returncode == 0, result.stderr


def test_a_failed_change_leaves_the_runner_as_it_was(api):
    interpreter = Interpreter(model_content=through_float64())
    before = interpreter.get_options()
    for change in ({"fallback": False}, {"device": 99, "fallback": False}, {"precision": "fp8"}):
        with pytest.raises(ValueError, match=r"can.t run on|no device 99|fp8"):
            interpreter.set_options(backend=api, **change)
        assert interpreter.get_options() == before
        assert_array_equal(run(interpreter, X), X)


@pytest.mark.parametrize(
    ("options", "precision"),
    [
        ({}, "fp32"),
        ({"priorities": ["min_latency"]}, "fp16"),
        ({"priorities": ["min_latency"], "precision": "fp32"}, "fp32"),
    ],
)
def test_precision_follows_the_priorities(options, precision):
    needs("vulkan")
    weights = np.float32(np.full((1, 4), 1 / 3))
    builder = ModelBuilder()
    operands = [builder.input("x", np.float32, [1, 4]), builder.constant(weights)]
    y = builder.op(
        "FULLY_CONNECTED", operands, builder.tensor("y", np.float32, [1, 1]), schema.FullyConnectedOptionsT()
    )
    interpreter = Interpreter(model_content=builder.finish([y]), backend="vulkan", **options)
    assert interpreter.get_options()["precision"] == precision
    assert_allclose(
        run(interpreter, X), X @ weights.astype(np.float16 if precision == "fp16" else np.float32).T, rtol=1e-6
    )


def test_a_repeated_priority_is_refused():
    with pytest.raises(ValueError, match="at most once"):
        Interpreter(model_content=small_models.affine(), priorities=["min_latency", "min_latency"])


def test_the_cache_is_used_and_a_damaged_entry_rebuilt(api, tmp_path):
    def start():
        interpreter = Interpreter(model_content=small_models.affine(), backend=api, cache_dir=tmp_path / "new")
        assert_array_equal(run(interpreter, X), (X + 1) * 2)
        counters = interpreter.get_counters()
        return counters["pipelines_compiled"], counters["pipelines_from_cache"]

    assert start() == (1, 0)
    entries = list((tmp_path / "new").iterdir())
    if not entries:
        pytest.skip("this driver gives out no binaries")
    assert start() == (0, 1)
    entries[0].write_bytes(entries[0].read_bytes()[:-1])
    assert start() == (1, 0)
    assert start() == (0, 1)


def test_a_runner_moves_between_threads(api):
    interpreter = Interpreter(model_content=small_models.affine(), backend=api, fallback=False)
    results = []
    thread = threading.Thread(target=lambda: results.append(run(interpreter, X)))
    thread.start()
    thread.join()
    assert_array_equal(results, [run(interpreter, X)])


def in_new_process(code, **variables):
    prelude = "import redpoll, small_models, test_gpu\n"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | variables
    return subprocess.run([sys.executable, "-c", prelude + code], env=environment, capture_output=True, text=True)


def test_gpu_takes_software_only_when_told():
    needs("vulkan")
    if any(device["kind"] not in ("software", "") for device in redpoll.devices()):
        pytest.skip("this machine has a real GPU")
    code = "print(redpoll.Interpreter(model_content=small_models.affine(), backend='gpu').get_options()['backend'])"
    result = in_new_process(code, REDPOLL_GPU="")
    assert result.stdout == "cpu\n"
    assert "software device" in result.stderr
    assert in_new_process(code, REDPOLL_GPU="vulkan").stdout == "vulkan\n"


def test_the_callers_gl_context_stays_current():
    needs("gles")
    code = """
import ctypes
from ctypes import c_int, c_void_p
egl = ctypes.CDLL("libEGL.so.1")
egl.eglGetPlatformDisplay.restype = egl.eglCreateContext.restype = egl.eglGetCurrentContext.restype = c_void_p
display = c_void_p(egl.eglGetPlatformDisplay(0x31DD, None, None))  # EGL_PLATFORM_SURFACELESS_MESA
assert egl.eglInitialize(display, None, None)
context = egl.eglCreateContext(display, None, None, (c_int * 3)(0x3098, 3, 0x3038))  # Version 3.
assert egl.eglMakeCurrent(display, None, None, c_void_p(context))
interpreter = redpoll.Interpreter(model_content=small_models.affine(), backend="gles", fallback=False)
test_gpu.run(interpreter, test_gpu.X)
del interpreter
assert egl.eglGetCurrentContext() == context
"""
    result = in_new_process(code)
    assert result.returncode == 0, result.stderr
