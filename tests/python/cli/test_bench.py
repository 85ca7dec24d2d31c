"""What `redpoll bench` reports. How fast anything is belongs to bench/."""

import itertools
import json
import os

import numpy as np
import pytest

from graph_builder import GraphBuilder
from paths import DEMO_MODEL, DEMO_PICTURE
from small_models import affine, overflowing, overflowing_graphdef, passthrough
from test_gpu import needs

MODELS = pytest.mark.parametrize("model", [overflowing(), overflowing_graphdef()], ids=["tflite", "graphdef"])


@MODELS
def test_timing(bench, model):
    report = bench.json(model, "--runs", "20")
    timing = report["timing"]
    assert timing["runs"] == 20
    assert 0 < timing["min_ms"] <= timing["median_ms"] <= timing["p90_ms"] <= timing["p99_ms"]
    assert min(timing["load_ms"], timing["first_run_ms"]) > 0
    assert report["peak_memory_bytes"] > 1e6
    assert (report["engine"]["backend"], report["engine"]["threads"]) == ("cpu", 1)
    text = bench(model, "--seconds", "0.01")
    assert all(word in text for word in (report["engine"]["device"], "first run", "p99", "peak memory"))


@MODELS
def test_profile(bench, model):
    steps = bench.json(model, "--runs", "5", "--profile")["steps"]
    assert [len(step["types"]) for step in steps] == [1, 2, 1, 1]
    for step in steps:
        assert (step["multiply_adds"], step["calls"]) == (16 * 1024, 1)
        assert step["gflops"] == pytest.approx(2e-6 * step["multiply_adds"] / step["ms"], rel=1e-5)
        assert step["gb_per_s"] == pytest.approx(1e-6 * step["bytes"] / step["ms"], rel=1e-5)
    assert steps[0]["kernel"] in bench(model, "--runs", "5", "--profile")


def test_steps_add_up_to_the_latency(bench):
    """Both are medians of runs that take turns, so a busy machine moves them alike."""
    reports = [bench.json(DEMO_MODEL, DEMO_PICTURE, "--runs", "300", "--profile") for _ in range(5)]
    shares = [sum(step["ms"] for step in report["steps"]) / report["timing"]["median_ms"] for report in reports]
    assert np.median(shares) == pytest.approx(1, rel=0.1)


def test_trace_and_page(bench):
    data = bench.page(overflowing(), "--runs", "3", "--trace", "trace.json")
    assert [step["operators"] for step in data["bench"]["steps"]] == [[0], [1, 2], [3], [4]]
    assert len(data["model"]["graphs"][0]) == 5
    events = json.loads((bench.folder / "trace.json").read_text())["traceEvents"]
    slices = [event for event in events if event["ph"] == "X"]
    assert [event["args"]["operators"] for event in slices] == ["0", "1-2", "3", "4"]
    assert slices[1]["name"] == "FULLY_CONNECTED + MUL"
    assert all(a["ts"] < a["ts"] + a["dur"] <= b["ts"] for a, b in itertools.pairwise(slices))


def test_compare_tries_the_thread_counts(bench):
    comparison = bench.json(DEMO_MODEL, "--compare", "--backend", "cpu", "--runs", "3")["comparison"]
    flags = [candidate["flags"] for candidate in comparison["candidates"]]
    assert flags[:2] == ["--backend reference", "--threads 1"]
    assert comparison["candidates"][-1]["engine"]["threads"] <= len(os.sched_getaffinity(0))
    assert comparison["recommended"] in flags[1:]
    assert "Recommended: --threads" in bench(DEMO_MODEL, "--compare", "--backend", "cpu", "--runs", "3")


@MODELS
def test_compare_recommends_no_wrong_result(bench, model):
    needs("gles")
    report = bench.json(model, "--compare", "--backend", "gles", "--device", "0", "--runs", "2", "--profile")
    comparison = report["comparison"]
    assert [(c["engine"]["precision"], c["agrees"]) for c in comparison["candidates"][1:]] == [
        ("fp32", True),
        ("fp16", False),
    ]
    assert comparison["recommended"] == "--backend gles --device 0 --precision fp32"
    assert {step["backend"] for step in report["steps"]} == {"gles"}


@pytest.mark.parametrize("dtype", [np.float16, np.float64, np.complex64, np.int64, np.uint16, bool, object])
def test_any_type_of_input_is_made_up(bench, dtype):
    assert bench.json(passthrough(dtype, [3, 2]), "--runs", "1")["timing"]["runs"] == 1


def test_shapes(bench):
    (step,) = bench.json(affine([-1, -1]), "--shape", "7,5", "--runs", "1", "--profile")["steps"]
    assert "[7, 5]" in step["shapes"]
    bench(affine([-1, -1]), "--runs", "1")
    assert "taken as [1, 1]; --shape" in bench.messages
    assert "too large" in bench.error(affine([-1, -1]), "--shape", "30000,30000")


@pytest.mark.parametrize(
    "flags",
    [
        ["--runs", "0"],
        ["--seconds", "nan"],
        ["--runs", "1", "--seconds", "1"],
        [DEMO_PICTURE, DEMO_PICTURE],
    ],
)
def test_wrong_usage(bench, flags):
    bench.error(DEMO_MODEL, *flags, status=2)


def test_a_model_that_refuses_made_up_values(bench, verify):
    g = GraphBuilder()
    g.op("StringToNumber", [g.placeholder("text", object, [1])], out_type=np.float32)
    assert "made up" in bench.error(g.finish())
    assert "made up" in verify.error(g.finish())
    assert "made up" not in bench.error(g.finish(), "seven")
    assert bench.json(g.finish(), "7", "--runs", "1")["timing"]["runs"] == 1
