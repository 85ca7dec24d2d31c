import numpy as np
import pytest

import tflite_metadata
from graph_builder import GraphBuilder
from model_builder import ModelBuilder
from paths import DEMO_MODEL
from small_models import affine, chain, overflowing, overflowing_graphdef, passthrough, two_signatures
from test_gpu import needs


def test_tflite(inspect):
    report = inspect.json(DEMO_MODEL)
    (picture,), (scores,) = report["inputs"], report["outputs"]
    assert (picture["name"], picture["type"], picture["declared_shape"]) == ("picture", "int8", [-1, 32, 32, 3])
    assert picture["normalization"] == {"mean": [127.5] * 3, "std": [127.5] * 3}
    assert scores["quantization"] == {"scales": [1 / 256], "zero_points": [-128], "axis": 0}
    assert scores["labels"][3] == "star"
    assert report["operator_counts"] == {"CONV_2D": 5, "FULLY_CONNECTED": 1, "MEAN": 1, "SOFTMAX": 1}
    assert report["graphs"][0][0]["multiply_adds"] == 32 * 32 * 16 * 27
    assert report["arena_bytes"] >= 32 * 32 * 16
    assert (report["format"], report["bytes"], report["problem"]) == ("tflite", DEMO_MODEL.stat().st_size, None)

    text = inspect(DEMO_MODEL, "--operators")
    for expected in ("int8 [-1, 32, 32, 3]", "8 labels: circle", "4.42 M", "serving_default", "int8 [1, 16, 16, 24]"):
        assert expected in text


def test_graphdef(inspect):
    report = inspect.json(overflowing_graphdef())
    assert (report["format"], report["multiply_adds"], report["weight_bytes"]) == ("graphdef", 4 * 16 * 1024, 16384)
    assert [(port["name"], port["shape"]) for port in report["outputs"]] == [("y", [16, 32])]
    (product,) = (op for op in report["graphs"][0] if op["type"] == "Mul")
    assert (product["name"], product["result"]) == ("squared", "float32 [16, 32]")
    assert "frozen GraphDef" in inspect(overflowing_graphdef())


def test_a_shape_that_only_a_run_would_tell(inspect):
    g = GraphBuilder()
    g.op("Where", [g.placeholder("x", bool, [4])], "found", T=bool)
    assert inspect.json(g.finish())["outputs"][0]["shape"] is None
    assert "found  int64\n" in inspect(g.finish())


def test_signatures(inspect):
    listed = inspect.json(two_signatures())["signatures"]
    assert {s["key"]: [port["name"] for port in s["inputs"]] for s in listed} == {
        "arithmetic": ["a", "b"],
        "negate": ["x"],
    }
    report = inspect.json(two_signatures(), "--signature", "negate", "--shape", "x=5,2")
    assert (report["graph"], report["outputs"][0]["shape"]) == (1, [5, 2])


def test_metadata(inspect):
    metadata = tflite_metadata.describe([0], [1], "", name="Birds", sample_rate=22050)
    report = inspect.json(passthrough(np.float32, [8], metadata=metadata))
    assert (report["metadata"], report["inputs"][0]["sample_rate"]) == ({"name": "Birds"}, 22050)
    assert inspect.json(passthrough(np.float32, [8], metadata=metadata[:40]))["problem"] is None
    assert "metadata is damaged" in inspect.messages


def test_counts_follow_the_shape(inspect):
    assert inspect.json(overflowing(), "--shape", "3,32")["multiply_adds"] == 4 * 3 * 1024


@pytest.mark.parametrize("shape", ["1,x", "-1,4", "z=1,4"])
def test_a_wrong_shape(inspect, shape):
    assert shape in inspect.error(affine(), f"--shape={shape}", status=2)


def test_a_model_that_cannot_run(inspect):
    model = chain("NEG", "Mystery", "Enigma")
    report = inspect.json(model)
    assert report["operator_counts"] == {"NEG": 1, "Mystery": 1, "Enigma": 1}
    assert report["inputs"][0]["shape"] == [4]
    assert all(name in report["problem"] for name in ("Mystery", "Enigma"))
    assert f"It can't run: {report['problem']}" in inspect(model)
    assert "FULLY_CONNECTED" in inspect.json(overflowing(), "--shape", "3,31")["problem"]


def test_placement_has_reasons(inspect):
    needs("vulkan")
    builder = ModelBuilder()
    x, wide = builder.input("x", np.float32, [4]), builder.input("wide", np.float64, [4])
    outputs = [builder.op("NEG", [x], builder.tensor("y", np.float32, [4]))]
    outputs += [builder.op("NEG", [wide], builder.tensor("z", np.float64, [4]))]
    model = builder.finish(outputs)
    on_gpu, left = inspect.page(model, "--backend", "vulkan")["model"]["graphs"][0]
    assert (on_gpu["backend"], left["backend"]) == ("vulkan", "cpu")
    assert "float64" in left["reason"]
    assert left["reason"] in inspect(model, "--backend", "vulkan")


def test_hostile_names_stay_text(inspect, bench, verify):
    hostile = '</script><script>alert(1)</script><!--{data}"\\\x1b[2J\u202e'
    builder = ModelBuilder()
    x = builder.input(hostile, np.float32, [4])
    builder.signature(
        hostile, {hostile: x}, {hostile: builder.op("SQRT", [x], builder.tensor(hostile, np.float32, [4]))}
    )
    model = builder.finish([1])
    assert inspect.page(model)["model"]["inputs"][0]["name"] == hostile
    assert bench.page(model, "--runs", "1")["model"]["graphs"][0][0]["name"] == hostile
    for text in (inspect(model, "--operators"), verify(model, np.float32([-1] * 4), status=3)):
        assert "\\x1b[2J\\u202e" in text
        assert text.replace("\n", "").isprintable()


def test_the_page_may_not_replace_the_model(inspect):
    model = inspect.file(affine())
    assert "overwrite" in inspect.error(model, "--html", model, status=2)
