import numpy as np
import pytest
from flatbuffers import flexbuffers
from numpy.testing import assert_array_equal
from PIL import Image

from graph_builder import GraphBuilder
from model_builder import ModelBuilder
from paths import DEMO_MODEL, DEMO_PICTURE
from small_models import affine, passthrough

GREY = 100
PICTURE = Image.new("RGB", (400, 200), (GREY,) * 3)
PIXELS = np.random.default_rng(0).integers(0, 256, (1, 6, 8, 3), np.uint8)


def drawn(run, *arguments):
    run(*arguments, "--draw", "out.png")
    return np.asarray(Image.open(run.folder / "out.png"))


def gives(value):
    """Takes a picture, and gives `value` whatever that is."""
    builder = ModelBuilder()
    builder.input("picture", np.uint8, [1, 8, 8, 3])
    return builder.finish([builder.constant(value, "result")])


def finds_a_box():
    """From 0.25 to 0.75 across and from 0.375 to 0.625 down its square input."""
    builder = ModelBuilder()
    builder.input("picture", np.uint8, [1, 8, 8, 3])
    inputs = [np.zeros((1, 1, 4)), [[[0, 0.75]]], [[0.5, 0.5, 0.25, 0.5]]]
    options = {"max_detections": 1, "max_classes_per_detection": 1, "num_classes": 1}
    options |= {"nms_score_threshold": 0.1, "nms_iou_threshold": 0.5} | {f"{axis}_scale": 1.0 for axis in "yxhw"}
    outputs = [builder.tensor(f"out{i}", np.float32, []) for i in range(4)]
    constants = [builder.constant(np.float32(value)) for value in inputs]
    return builder.finish(builder.op("TFLite_Detection_PostProcess", constants, outputs, flexbuffers.Dumps(options)))


@pytest.mark.parametrize(
    ("fit", "box"),
    [("stretch", (100, 75, 300, 125)), ("letterbox", (100, 50, 300, 150)), ("crop", (150, 75, 250, 125))],
)
def test_boxes_lie_on_the_picture(run, fit, box):
    left, top, right, bottom = box
    (found,) = run.json(finds_a_box(), PICTURE, "--fit", fit)["detections"]
    assert found["box"] == {"left": left / 400, "top": top / 200, "right": right / 400, "bottom": bottom / 200}
    pixels = drawn(run, finds_a_box(), PICTURE, "--fit", fit, "--labels", "caf\u00e9\x1b".encode())
    changed = (pixels != GREY).any(axis=-1)
    assert np.flatnonzero(changed[100]).tolist() == [left, left + 1, right - 2, right - 1]
    assert np.flatnonzero(changed[:, left]).max() == bottom - 1
    assert (pixels[top - 24 : top] == 0).all(axis=-1).any(), "the label's text"


RIGHT_HALF = np.repeat([[0, 0, 0, 0, 1, 1, 1, 1]], 8, axis=0)


@pytest.mark.parametrize(
    "value",
    [
        np.float32(np.eye(5)[RIGHT_HALF * 4])[None],
        np.float32(np.eye(5)[RIGHT_HALF * 4]).transpose(2, 0, 1)[None],
        np.float32(np.eye(21)[RIGHT_HALF * 15])[None],
        np.float32(np.eye(3)[RIGHT_HALF])[None],
        np.float32(RIGHT_HALF)[None, ..., None],
        np.int64(RIGHT_HALF * 7)[None],
    ],
    ids=["scores", "planar", "more classes than pixels", "three classes", "mask", "indices"],
)
def test_segmentation(run, value):
    changed = (drawn(run, gives(value), PICTURE) != GREY).any(axis=-1)
    assert changed[:, 200:].all()
    assert not changed[30:, :200].any()
    assert changed[:20, :50].all(), "the legend"


@pytest.mark.parametrize(
    "value", [PIXELS, PIXELS / 255, PIXELS / 127.5 - 1, PIXELS * 1.0, PIXELS.transpose(0, 3, 1, 2) / 255]
)
def test_an_output_that_is_a_picture(run, value):
    assert_array_equal(drawn(run, passthrough(value.dtype, value.shape), value), PIXELS[0])


def test_a_graphdef_s_picture(run):
    g = GraphBuilder()
    g.op("Neg", [g.placeholder("x", np.float32, [1, -1, -1, 3])], T=np.float32)
    assert_array_equal(drawn(run, g.finish(), Image.fromarray(PIXELS[0])), 255 - PIXELS[0])


def test_the_guess_can_be_overruled(run):
    mask = gives(np.float32(RIGHT_HALF)[None, ..., None])
    assert_array_equal(drawn(run, mask, PICTURE, "--draw-as", "image")[..., 0], RIGHT_HALF * 255)
    logits = gives(np.float32(RIGHT_HALF * 8 - 4)[None, ..., None])
    assert (drawn(run, logits, PICTURE, "--draw-as", "segments")[100] != GREY).any(axis=-1).sum() == 200


def test_classes_are_captions(run):
    pixels = drawn(run, DEMO_MODEL, DEMO_PICTURE, "--top", "1")
    original = np.asarray(Image.open(DEMO_PICTURE))
    assert_array_equal(pixels[24::2, ::2], original[12:])
    assert (pixels[:24] == 0).all(axis=-1).any()


def test_nothing_to_draw(run):
    assert "leave out --draw" in run.error(affine(), np.float32([[1, 2, 3, 4]]), "--draw", "out.png")
    assert not (run.folder / "out.png").exists()
    picture = run.file(PICTURE)
    assert "overwrite" in run.error(DEMO_MODEL, picture, "--draw", picture, status=2)
