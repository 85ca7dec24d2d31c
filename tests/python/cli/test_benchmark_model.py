import csv
import re

import numpy as np
import pytest

from model_builder import ModelBuilder
from paths import DEMO_MODEL
from small_models import affine, chain, detector, overflowing, overflowing_graphdef, passthrough, two_signatures
from test_gpu import needs

QUICK = ["--num_runs=5", "--min_secs=0", "--warmup_runs=2", "--warmup_min_secs=0"]
NUMBER = r"[\d.e+-]+"
RUNNING = "Running benchmark for at least {} iterations and at least 0 seconds but terminate if exceeding 150 seconds."
SPREAD = rf"first=\d+ curr=\d+ min=\d+ max=\d+ avg={NUMBER} std=\d+"
COUNT = rf"count={{}} ({SPREAD}|curr=\d+\(all same\)) p5=\d+ median=\d+ p95=\d+"


@pytest.fixture
def tool(benchmark_model):
    def call(model, *flags, status=0):
        return benchmark_model(f"--graph={benchmark_model.file(model)}", *QUICK, *flags, status=status)

    return call


@pytest.mark.parametrize(
    "model", [DEMO_MODEL.read_bytes(), detector(), overflowing_graphdef()], ids=["tflite", "detector", "graphdef"]
)
def test_prints_the_lines_that_scripts_parse(tool, benchmark_model, model):
    lines = tool(model, "--use_xnnpack=true", "--num_threads=2", "--report_peak_memory_footprint=1").splitlines()
    expected = [
        "STARTING!",
        "Loaded model file1",
        "Redpoll .* on cpu .*",
        "Explicitly applied XNNPACK delegate, and the model graph will be completely executed by the delegate.",
        rf"The input model file size \(MB\): {len(model) / 1e6:g}",
        rf"Initialized session in {NUMBER}ms.",
        *(line.format(runs) for runs in (2, 5) for line in (RUNNING, COUNT)),
        rf"Inference timings in us: Init: \d+, First inference: \d+, Warmup \(avg\): {NUMBER}, "
        rf"Inference \(avg\): {NUMBER}",
        rf"Memory footprint delta from the start of the tool \(MB\): init={NUMBER} overall={NUMBER}",
        rf"Overall peak memory footprint \(MB\) via periodic monitoring: {NUMBER}",
    ]
    for line, pattern in zip(lines, expected, strict=True):
        assert re.fullmatch("INFO: " + pattern, line)
    assert benchmark_model.messages == ""


def test_a_phase_lasts_its_time_and_no_longer_than_allowed(tool):
    def counts(*flags):
        return [int(count) for count in re.findall(r"count=(\d+)", tool(affine(), *flags))]

    assert counts("--num_runs=1", "--min_secs=0.2")[1] > 1
    assert counts("--num_runs=1000", "--max_secs=0.05", "--run_delay=0.02")[1] <= 3
    assert counts("--dry_run=true") == [0, 0]


def test_op_profiling(tool):
    text = tool(overflowing(), "--enable_op_profiling=true")
    assert "INFO: Operator-wise Profiling Info for Regular Benchmark Runs:\n" in text
    _, *parts = re.split(r"=+ (.*) =+\n", text)
    assert parts[::2] == ["Run Order", "Top by Computation Time", "Summary by node type"]
    rows = [[cell.strip() for cell in line.split("\t")[1:]] for line in parts[1].strip("\n").splitlines()]
    assert rows[0] == ["[node type]", "[first]", "[avg ms]", "[%]", "[cdf%]", "[mem KB]", "[times called]", "[Name]"]
    assert (rows[2][0], rows[2][7], rows[-1][4]) == ("FULLY_CONNECTED+MUL", "[squared]:2", "100.000%")


def test_names_stay_text_in_csv(tool, benchmark_model):
    builder = ModelBuilder()
    y = builder.op("NEG", [builder.input("x", np.float32, [4])], builder.tensor('=a,"b"\n', np.float32, [4]))
    flags = ["--enable_op_profiling=true", "--op_profiling_output_mode=csv", "--op_profiling_output_file=ops.csv"]
    tool(builder.finish([y]), *flags)
    rows = list(csv.reader((benchmark_model.folder / "ops.csv").read_text().splitlines()))
    assert (rows[3][0], rows[3][7]) == ("NEG", '[=a,"b"\\x0a]:0')


def test_inputs_by_name(tool, benchmark_model):
    values = benchmark_model.file(np.float32([1, 2, 3]).tobytes(), "a:b")
    flags = ["--input_layer=tensor_a,tensor_b", "--input_layer_shape=3:1", "--output_filepath=out"]
    tool(
        two_signatures(),
        *flags,
        "--input_layer_value_range=tensor_b,7,7",
        f"--input_layer_value_files=tensor_a:{values}",
    )
    assert np.fromfile(benchmark_model.folder / "out", np.float32).tolist() == [8, 9, 10, -6, -5, -4]


@pytest.mark.parametrize(
    ("dtype", "flags", "expected"),
    [
        (np.int32, ["--input_layer_value_range=x:0,-1,2"], {-1, 0, 1, 2}),
        (np.float16, ["--input_layer_value_range=x::0,3,3"], {3}),
        (np.int64, [], {0, 1}),
        (np.int8, [], set(range(-128, 128))),
    ],
)
def test_ranges_are_inclusive(tool, benchmark_model, dtype, flags, expected):
    tool(passthrough(dtype, [5000], name="x:0"), *flags, "--output_filepath=out")
    assert set(np.fromfile(benchmark_model.folder / "out", dtype).tolist()) == expected


def test_signatures(tool):
    assert "Signature #1: negate" in tool(two_signatures(), "--list_signatures=true")
    assert "NEG" in tool(two_signatures(), "--signature_to_run_for=negate", "--enable_op_profiling")


def test_gpu(tool):
    needs("gles")
    flags = ["--use_gpu=true", "--gpu_backend=gl"]
    text = tool(overflowing(), *flags)
    assert "GPU delegate, and the model graph will be completely executed" in text
    assert ", fp16" in text
    assert ", fp32" in tool(overflowing(), *flags, "--gpu_precision_loss_allowed=false")


def test_flags_without_effect_get_a_warning(tool, benchmark_model):
    tool(affine(), "--use_xnnpack=false", "--use_nnapi=0", "--max_delegated_partitions=2", "--colour=red")
    assert [line.split(" has no effect")[0] for line in benchmark_model.messages.splitlines()] == [
        "WARN: --use_xnnpack=false",
        "WARN: --max_delegated_partitions=2",
        "WARN: Unconsumed cmdline flags: --colour=red",
    ]


@pytest.mark.parametrize(
    ("model", "flag", "cause"),
    [
        (affine(), "--graph=", "--graph"),
        (affine(), "--num_runs=many", "--num_runs"),
        (affine(), "--use_gpu=maybe", "--use_gpu"),
        (affine(), "--input_layer_shape=1,x", "no shape"),
        (affine(), "--input_layer_value_range=y,0,1", "NAME,LOW,HIGH"),
        (affine(), "--input_layer_value_files=x:file1", "takes 16 bytes"),
        (chain("Mystery"), "--use_xnnpack=true", "Mystery"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_failure(tool, benchmark_model, model, flag, cause):
    tool(model, flag, status=1)
    assert cause in benchmark_model.messages
    assert benchmark_model.messages.endswith("ERROR: Benchmarking failed.\n")


def test_help(benchmark_model):
    assert "Example:\n  benchmark_model --graph=" in benchmark_model("--help")
