import numpy as np
import pytest
from flatbuffers import flexbuffers

from graph_builder import GraphBuilder
from model_builder import ModelBuilder, fill, schema
from paths import DEMO_MODEL, DEMO_PICTURE
from small_models import accumulator, chain, overflowing, overflowing_graphdef, two_signatures
from test_gpu import needs

HALF = ["--backend", "gles", "--precision", "fp16"]
WRONG = 3


def dense(builder, value, name, weights):
    result = builder.tensor(name, np.float32, [16, 32])
    inputs = [value, builder.constant(np.float32(weights)), -1]
    return builder.op("FULLY_CONNECTED", inputs, result, schema.FullyConnectedOptionsT())


@pytest.mark.parametrize(
    "arguments",
    [
        [DEMO_MODEL],
        [DEMO_MODEL, DEMO_PICTURE, DEMO_PICTURE, "--threads", "2"],
        [overflowing_graphdef()],
        [two_signatures(), "--signature", "negate", "--shape", "9,2"],
        [accumulator()],
    ],
    ids=["seeded", "pictures", "graphdef", "signature", "state"],
)
def test_right_results(verify, arguments):
    report = verify.json(*arguments)
    assert (report["right"], report["fault"]) == (True, None)
    assert all(output["difference"] <= report["tolerance"] for output in report["outputs"])
    assert "Right: " in verify(*arguments)


@pytest.mark.parametrize("model", [overflowing(), overflowing_graphdef()], ids=["tflite", "graphdef"])
def test_finds_and_cures_an_overflow(verify, run, model):
    needs("gles")
    report = verify.json(model, *HALF, status=WRONG)
    assert (report["fault"]["kind"], report["fault"]["name"]) == ("overflow", "squared")
    cure = report["cure"]["fp32_operators"]
    assert cure == str(report["fault"]["operator"])
    assert f"--fp32-operators {cure} " in verify(model, *HALF, status=WRONG)
    assert verify.json(model, *HALF, "--fp32-operators", cure, "--seed", "5")["right"]

    x = np.random.default_rng(1).uniform(-1, 1, (16, 32))
    expected = run.array(model, x)
    assert abs(run.array(model, x, *HALF, "--fp32-operators", cure) - expected).max() < 0.01 * abs(expected).max()


def test_finds_and_cures_lost_precision(verify):
    """Operator 1 makes values too small for fp16, and 2 brings them back."""
    needs("gles")
    builder, random = ModelBuilder(), np.random.default_rng(0)
    value = builder.input("x", np.float32, [16, 32])
    for i, scale in enumerate([1, 1e-9, 1e4, 1e4, 1, 1]):
        value = dense(builder, value, f"t{i}", random.uniform(-1, 1, (32, 32)) * scale / 3)
    model = builder.finish([value])
    report = verify.json(model, *HALF, status=WRONG)
    assert (report["fault"]["kind"], report["fault"]["operator"]) == ("precision", 1)
    assert verify.json(model, *HALF, "--fp32-operators", report["cure"]["fp32_operators"])["right"]
    assert not report["cure"]["fp32_operators"].endswith("5")


def test_a_harmless_overflow_is_only_mentioned(verify):
    needs("gles")
    builder = ModelBuilder()
    model = builder.finish([dense(builder, builder.input("x", np.float32, [16, 32]), "y", np.full((32, 32), 6e4))])
    report = verify.json(model, *HALF)  # An output is never stored as halves.
    assert [overflow["operator"] for overflow in report["overflows"]] == [0]


def test_names_the_operator_that_makes_a_nan(verify):
    model, good, bad = chain("NEG", "SQRT", "ABS"), np.float32([-1, -2, -3, -4]), np.float32([-1, 2, -3, -4])
    report = verify.json(model, good, verify.file(bad, "bad.npy"), status=WRONG)
    assert (report["fault"]["kind"], report["fault"]["operator"], report["failing_inputs"]) == ("nan", 1, ["bad.npy"])
    assert 'operator 0 (NEG, output "y0") is given a NaN' in verify(model, good * np.nan, status=WRONG)

    g = GraphBuilder()
    g.op("Neg", [g.op("Log", [g.placeholder("x", np.float32, [64])], "logarithm", T=np.float32)], T=np.float32)
    assert '(Log, output "logarithm") makes a NaN' in verify(g.finish(), status=WRONG)


def test_names_the_first_operator_that_diverges(verify):
    """With no tolerance, the tuned product's other order of summing is a divergence."""
    builder = ModelBuilder()
    negated = builder.op("NEG", [builder.input("x", np.float32, [16, 32])], builder.tensor("n", np.float32, [16, 32]))
    product = dense(builder, negated, "product", np.random.default_rng(0).uniform(-1, 1, (32, 32)))
    model = builder.finish([builder.op("ABS", [product], builder.tensor("y", np.float32, [16, 32]))])
    fault = verify.json(model, "--tolerance", "0", status=WRONG)["fault"]
    assert (fault["kind"], fault["operator"]) == ("divergence", 1)
    assert "from the same inputs" in fault["message"]


def rounding(builder, value, shape):
    """Passes 32 values a row through a matrix whose entries fp16 rounds: 1.0004 to 1, and 1.0006 to 1.001."""
    weights = np.diag(np.resize([1.0004, 1.0006], 32))
    return builder.op(
        "RESHAPE",
        [dense(builder, value, "rounded", weights), builder.constant(np.int32(shape))],
        builder.tensor("shaped", np.float32, shape),
    )


@pytest.mark.parametrize(("ties", "status"), [(2, 0), (100, WRONG)])
def test_a_map_of_choices_may_have_a_few_ties(verify, ties, status):
    needs("gles")
    builder = ModelBuilder()
    scores = rounding(builder, builder.input("x", np.float32, [16, 32]), [256, 2])
    choice = builder.op(
        "ARG_MAX",
        [scores, builder.constant(np.int32(1))],
        builder.tensor("y", np.int32, [256]),
        fill(schema.ArgMaxOptionsT(), outputType=schema.TensorType.INT32),
    )
    x = np.float32([[1.0003, 1]] * ties + [[1, 0]] * (256 - ties)).reshape(16, 32)
    report = verify.json(builder.finish([choice]), x, *HALF, status=status)
    assert report["outputs"][0]["difference"] == ties / 256


def test_detections_may_change_places(verify, run):
    needs("gles")
    builder = ModelBuilder()
    scores = rounding(builder, builder.input("x", np.float32, [16, 32]), [1, 256, 2])
    anchors = np.float32([[i / 256, 0.5, 0.002, 0.2] for i in range(256)])
    inputs = [builder.constant(np.zeros((1, 256, 4), np.float32)), scores, builder.constant(anchors)]
    outputs = [builder.tensor(f"out{i}", np.float32, []) for i in range(4)]
    options = {"max_detections": 2, "max_classes_per_detection": 1, "num_classes": 2}
    options |= {"nms_score_threshold": 0.1, "nms_iou_threshold": 0.5} | {f"{axis}_scale": 1.0 for axis in "yxhw"}
    model = builder.finish(builder.op("TFLite_Detection_PostProcess", inputs, outputs, flexbuffers.Dumps(options)))
    x = np.zeros((256, 2), np.float32)
    x[10, 0], x[200, 1] = 0.5 * 1.0003, 0.5
    x = x.reshape(16, 32)
    assert [run.arrays(model, x, *flags)["out1"].tolist() for flags in ([], HALF)] == [[[0, 1]], [[1, 0]]]
    differences = [output["difference"] for output in verify.json(model, x, *HALF)["outputs"]]
    assert 0 < max(differences) < 0.001


def test_it_never_checks_something_else_in_silence(verify):
    assert "doesn't compute in fp16" in verify.error(DEMO_MODEL, "--precision", "fp16", status=2)
    assert "--tolerance" in verify.error(DEMO_MODEL, "--tolerance", "nan", status=2)


def test_random_numbers_without_a_seed(verify):
    g = GraphBuilder()
    noise = g.op("RandomUniform", [np.int32([64])], "noise", dtype=np.float32, T=np.int32)
    g.op("Add", [g.placeholder("x", np.float32, [64]), noise], T=np.float32)
    assert '"noise") gives other results in each run' in verify.error(g.finish())
