"""Interpreter.set_frame beside a plain reference and Pillow, and the metadata that goes with it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import tflite_metadata
from paths import DEMO_MODEL, DEMO_PICTURE
from redpoll import Interpreter
from small_models import passthrough

FORMATS = ["rgb", "bgr", "rgba", "bgra", "grey", "nv21", "nv12", "i420"]
PIXELS = np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8)


def load(content):
    interpreter = Interpreter(model_content=content)
    interpreter.allocate_tensors()
    return interpreter


def fed(content, *frame, **how):
    interpreter = load(content)
    interpreter.set_frame(0, *frame, **how)
    interpreter.invoke()
    return interpreter.get_tensor(0)


def filter_matrix(length, start, extent, count):
    centres = start + (np.arange(count) + 0.5) * extent / count
    weights = np.maximum(1 - abs(np.arange(length) + 0.5 - centres[:, None]) / max(extent / count, 1), 0)
    return weights / weights.sum(axis=1, keepdims=True)


def reference(planes, format, rotation, fit, size, video_range, padding):
    """RGBA in float64 and the box."""
    turns = rotation // 90
    stored = np.array(planes[0].shape[:2])
    room = np.array(size[:: -1 if turns % 2 else 1])
    scale = {"stretch": room / stored, "crop": max(room / stored), "letterbox": min(room / stored)}[fit]
    counts = np.clip(np.floor(stored * scale + 0.5), 1, room).astype(int)
    extents = np.minimum(room / scale, stored)
    resized = []
    for plane, share in zip(planes, (1, 0.5, 0.5)):
        down, across = map(filter_matrix, plane.shape, (stored - extents) / 2 * share, extents * share, counts)
        resized.append(np.einsum("yh,hwc,xw->yxc", down, plane.astype(float), across, optimize=True))
    pixels = np.concatenate(resized, axis=2)
    if len(planes) > 1:
        y, u, v = np.moveaxis(pixels[..., [0, 2, 1] if format == "nv21" else [0, 1, 2]] - [0, 128, 128], 2, 0)
        if video_range:
            y, u, v = (y - 16) * 255 / 219, u * 255 / 224, v * 255 / 224
        red, blue = y + 1.402 * v, y + 1.772 * u
        pixels = np.dstack([red, (y - 0.299 * red - 0.114 * blue) / 0.587, blue]).clip(0, 255)
    colours = pixels[..., {"bgr": [2, 1, 0], "bgra": [2, 1, 0], "grey": [0, 0, 0]}.get(format, [0, 1, 2])]
    alpha = pixels[..., 3] if format in ("rgba", "bgra") else np.full(counts, 255)
    upright = np.rot90(np.dstack([colours, alpha]), -turns)
    (top, left), (height, width) = (np.array(size) - upright.shape[:2]) // 2, upright.shape[:2]
    result = np.tile(np.array([padding, padding, padding, 255.0]), (*size, 1))
    result[top : top + height, left : left + width] = upright
    over_y, over_x = ((stored / extents - 1) / 2)[:: -1 if turns % 2 else 1]
    box = np.array([left, top, left + width, top + height]) / (size[::-1] * 2) + [-over_x, -over_y, over_x, over_y]
    return result, box


@pytest.mark.parametrize("fit", ["stretch", "crop", "letterbox"])
@pytest.mark.parametrize("format", FORMATS)
def test_matches_the_reference(format, fit):
    random = np.random.default_rng([FORMATS.index(format), len(fit)])

    def plane(height, width, channels):
        """With gaps between its rows, and perhaps between its pixels."""
        gaps = random.integers(0, [1, 9, 5 - channels])
        return random.integers(0, 256, gaps + np.array([height, width, channels]), np.uint8)[:, :width, :channels]

    for size in [(1, 1), (7, 5), (16, 33)]:
        interpreter = load(passthrough(np.float32, [1, *size, 4]))  # One for all, since it keeps its filters.
        for height, width in [size, (1, 1), (2, 3), (9, 64), (67, 21), (50, 131)]:
            channels = {"grey": [1], "nv21": [1, 2], "nv12": [1, 2], "i420": [1, 1, 1]}.get(format, [len(format)])
            planes = [plane(height, width, channels[0])]
            planes += [plane((height + 1) // 2, (width + 1) // 2, count) for count in channels[1:]]
            for rotation in (0, 90, 180, 270):
                how = {"rotation": rotation, "fit": fit, "video_range": bool(random.integers(2)), "padding": 114}
                box = interpreter.set_frame(0, tuple(planes), format, std=1, **how)
                interpreter.invoke()
                expected, expected_box = reference(planes, format, size=size, **how)
                assert_allclose(interpreter.get_tensor(0)[0], expected, atol=1e-3, err_msg=f"{height, width, how}")
                assert_allclose(box, expected_box, atol=1e-5, rtol=1e-6)


@pytest.mark.parametrize("size", [(9, 7), (61, 50)])
def test_resizes_like_pillow(size):
    expected = np.dstack([Image.fromarray(c.astype(np.float32)).resize(size, Image.BILINEAR) for c in PIXELS.T.mT])
    assert_allclose(fed(passthrough(np.float32, expected.shape), PIXELS, std=1), expected, atol=1e-3)


@pytest.mark.parametrize("format", ["nv21", "nv12", "i420"])
def test_yuv_in_one_block_has_pillows_colours(format):
    colours = np.kron(PIXELS[:2, :3], np.ones((8, 8, 1), np.uint8))
    y, u, v = np.moveaxis(np.asarray(Image.fromarray(colours).convert("YCbCr")), 2, 0)
    u, v = u[::2, ::2], v[::2, ::2]
    chroma = {"nv21": np.dstack([v, u]), "nv12": np.dstack([u, v]), "i420": np.stack([u, v])}[format]
    block = np.concatenate([y, chroma.reshape(-1, 24)])
    result = fed(passthrough(np.float32, colours.shape), block, format, std=1)
    assert_allclose(result[4::8, 4::8], PIXELS[:2, :3], atol=3)  # Pillow truncates Y, U and V.


WIDE = PIXELS.astype(int)
METADATA = tflite_metadata.describe([10, 20, 30], [2], "labels.txt")


@pytest.mark.parametrize(
    ("dtype", "details", "how", "expected"),
    [
        (np.float32, {}, {}, WIDE / 127.5 - 1),
        (np.float32, {}, {"mean": [1, 2, 3], "bgr": True}, WIDE[..., ::-1] - [1, 2, 3]),
        (np.float32, {"metadata": METADATA}, {}, (WIDE - [10, 20, 30]) / 2),
        (np.float16, {}, {"std": 256}, WIDE / 256),
        (np.uint8, {"scale": 0.5, "zero_point": 3}, {}, WIDE),
        (np.uint8, {"scale": 0.5, "zero_point": 3}, {"mean": 50}, ((WIDE - 50) * 2 + 3).clip(0, 255)),
        (np.int8, {"scale": 0.5}, {}, WIDE - 128),
        (np.int8, {"scale": [3, 5, 7], "axis": 3}, {"std": 1}, np.round(WIDE / [3, 5, 7])),
        (np.int16, {"scale": 1 / 255}, {}, 2 * WIDE - 255),
        (np.int32, {}, {}, WIDE),
    ],
)
def test_types_and_normalisation(dtype, details, how, expected):
    result = fed(passthrough(dtype, [1, *PIXELS.shape], **details), PIXELS, **how)
    assert_allclose(result[0], expected, atol=1e-6)


def test_layouts_batches_and_views():
    assert_array_equal(fed(passthrough(np.uint8, [1, 3, 24, 40]), PIXELS)[0], PIXELS.transpose(2, 0, 1))
    assert_allclose(fed(passthrough(np.int32, [1, 24, 40]), PIXELS)[0], PIXELS @ [0.299, 0.587, 0.114], atol=0.501)
    assert_array_equal(fed(passthrough(np.uint8, [2, 24, 40, 3]), PIXELS, batch_index=1), [0 * PIXELS, PIXELS])
    for view in (PIXELS[::-1, :, ::-1], PIXELS[::2, ::2], PIXELS.swapaxes(0, 1), PIXELS[3:9, 5:11]):
        assert_array_equal(fed(passthrough(np.uint8, view.shape), view), view)


@pytest.mark.parametrize(
    ("shape", "pixels", "how", "cause"),
    [
        ([1, 49], PIXELS, {}, "is no picture"),
        ([1, -1, -1, 3], PIXELS, {}, "resize it first"),
        ([1, 8, 8, 3], PIXELS, {"batch_index": 1}, "no picture 1"),
        ([1, 8, 8, 3], PIXELS, {"rotation": 45}, "45 degrees"),
        ([1, 8, 8, 3], PIXELS, {"mean": [1, 2]}, "3 channels"),
        ([1, 8, 8, 3], PIXELS, {"std": 0}, "not 0"),
        ([1, 8, 8, 3], PIXELS, {"fit": "squeeze"}, "letterbox"),
        ([1, 8, 8, 3], PIXELS, {"format": "nv21"}, "height \\* 3 / 2"),
        ([1, 8, 8, 3], PIXELS, {"format": "rgba"}, "24, 40, 4"),
        ([1, 8, 8, 3], PIXELS / 255, {}, "uint8"),
    ],
)
def test_refusals(shape, pixels, how, cause):
    with pytest.raises(ValueError, match=cause):
        fed(passthrough(np.float32, shape), pixels, **how)


def test_frames_in_and_labels_out():
    interpreter = load(DEMO_MODEL.read_bytes())
    interpreter.set_frame(interpreter.get_input_details()[0]["index"], Image.open(DEMO_PICTURE).convert("RGB"))
    interpreter.invoke()
    metadata = interpreter.get_metadata()
    scores = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    assert metadata["outputs"][0]["labels"][scores.argmax()] == "star"
    assert metadata["inputs"] == [{"mean": [127.5] * 3, "std": [127.5] * 3, "sample_rate": None}]


def test_the_models_own_description():
    content = tflite_metadata.describe([0], [1], "", name="Ears", sample_rate=8000)
    metadata = load(passthrough(np.float32, [1, 99], metadata=content)).get_metadata()
    assert (metadata["name"], metadata["author"], metadata["inputs"][0]["sample_rate"]) == ("Ears", None, 8000)
