import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

import tflite_metadata
from graph_builder import GraphBuilder
from small_models import passthrough

ANY_SIZE = passthrough(np.uint8, [1, -1, -1, 3])
ROWS, COLUMNS = np.mgrid[:24, :40]
PIXELS = np.stack([ROWS * 10, COLUMNS * 6, 255 - ROWS * 4 - COLUMNS * 3], axis=-1).astype(np.uint8)
PICTURE = Image.fromarray(PIXELS)
SHAPE = [1, *PIXELS.shape]


def as_pillow_sees(run, name):
    return np.asarray(ImageOps.exif_transpose(Image.open(run.folder / name)).convert("RGB"))[None]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "LA", "P", "1"])
def test_png_modes(run, mode):
    name = run.file(PICTURE.convert(mode))
    assert_array_equal(run.array(ANY_SIZE, name), as_pillow_sees(run, name))


def test_16_bit_png(run):
    grey = PIXELS[..., 1]
    assert_array_equal(run.array(ANY_SIZE, Image.fromarray(grey.astype(np.uint16) * 257))[0], np.dstack([grey] * 3))


def test_transparency_shows_white(run):
    picture = Image.fromarray(np.uint8([[[0, 0, 0, 0], [0, 100, 255, 51], [1, 2, 3, 255]]]))
    assert run.array(ANY_SIZE, picture).tolist() == [[[[255, 255, 255], [204, 224, 255], [1, 2, 3]]]]


@pytest.mark.parametrize(("mode", "progressive"), [("RGB", False), ("RGB", True), ("L", False), ("CMYK", False)])
def test_jpeg_modes(run, mode, progressive):
    name = run.file(PICTURE.convert(mode), format="JPEG", progressive=progressive, quality=95, subsampling=0)
    # Decoders round the inverse DCT and the colour conversion differently.
    assert_allclose(run.array(ANY_SIZE, name).astype(int), as_pillow_sees(run, name), atol=3)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("kind", "endian"), [("JPEG", "<"), ("JPEG", ">"), ("PNG", ">")])
def test_exif_orientation(run, orientation, kind, endian):
    exif = Image.Exif()
    exif.endian = endian
    exif[0x010F], exif[0x0112] = "camera", orientation
    name = run.file(PICTURE, format=kind, exif=exif, quality=95, subsampling=0)
    assert_allclose(run.array(ANY_SIZE, name).astype(int), as_pillow_sees(run, name), atol=3)


@pytest.mark.parametrize(("height", "width"), [(7, 9), (50, 61), (5, 100), (1, 2)])
def test_resizes_like_pillow(run, height, width):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, PIXELS.shape, np.uint8))
    expected = np.asarray(noise.resize((width, height), Image.Resampling.BILINEAR))[None]
    # Pillow rounds between its two passes.
    assert_allclose(run.array(passthrough(np.uint8, expected.shape), noise).astype(int), expected, atol=1)


@pytest.mark.parametrize(
    "expected",
    [
        PIXELS,
        PIXELS.transpose(2, 0, 1)[None],
        np.asarray(PICTURE.convert("RGBA"))[None],
        np.asarray(PICTURE.convert("L"))[None],
        np.asarray(PICTURE.convert("L"))[None, ..., None],
    ],
    ids=["HWC", "NCHW", "RGBA", "NHW", "grey"],
)
def test_layouts(run, expected):
    assert_allclose(run.array(passthrough(np.uint8, expected.shape), PICTURE).astype(int), expected, atol=1)


METADATA = tflite_metadata.describe([10, 20, 30], [2], "labels.txt")


@pytest.mark.parametrize(
    ("model", "flags", "expected", "note"),
    [
        (passthrough(np.float32, SHAPE), [], PIXELS / 127.5 - 1, "(pixel - 127.5) / 127.5 as float32 (assumed"),
        (passthrough(np.float32, SHAPE), ["--std", "255"], PIXELS / 255, "(pixel - 0) / 255 as float32 (as asked"),
        (
            passthrough(np.float32, SHAPE),
            ["--mean", "-1,2,3", "--std", "4,5,6"],
            (PIXELS - [-1, 2, 3]) / [4, 5, 6],
            "(pixel - -1,2,3) / 4,5,6",
        ),
        (passthrough(np.float32, SHAPE, metadata=METADATA), [], (PIXELS - [10, 20, 30]) / 2, "model's metadata"),
        (passthrough(np.float32, SHAPE, metadata=METADATA), ["--mean=0"], PIXELS, "as asked"),
        (passthrough(np.uint8, SHAPE, scale=0.5, zero_point=3), [], PIXELS, "assumed"),
        (passthrough(np.int8, SHAPE, scale=0.5, zero_point=3), [], PIXELS.astype(int) - 128, "assumed"),
        (
            passthrough(np.int8, SHAPE, scale=1.5, zero_point=-50, metadata=METADATA),
            [],
            np.round((PIXELS - [10, 20, 30]) / 3) - 50,
            "quantised to int8",
        ),
        (passthrough(np.uint8, SHAPE, scale=1 / 255), ["--mean=-1"], np.full_like(PIXELS, 255), "clamped"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_normalises_and_says_how(run, model, flags, expected, note):
    assert_allclose(run.array(*flags, model, PICTURE)[0], expected, rtol=1e-6)
    assert note in run.messages


@pytest.mark.parametrize(
    "metadata",
    [METADATA[:40], b"junk", tflite_metadata.describe([0], [0], ""), tflite_metadata.describe([1, 2], [1], "")],
    ids=["truncated", "junk", "zero deviation", "two channels"],
)
def test_damaged_metadata_can_be_overridden(run, metadata):
    model = passthrough(np.float32, SHAPE, metadata=metadata)
    assert "metadata" in run.error(model, PICTURE)
    assert "--mean" in run.messages
    assert_array_equal(run.array(model, PICTURE, "--std=1")[0], PIXELS)


@pytest.mark.parametrize("shape", [[1, 49], [2, 8, 8, 3], [1, 8, 8, 5], [1, 50_000_000, 1, 3]])
def test_a_model_that_takes_no_picture(run, shape):
    assert f'"x" expects float32 {shape} but got a picture' in run.error(passthrough(np.float32, shape), PICTURE)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("share", [0.05, 0.5, 0.9])
def test_truncated_picture(run, kind, share):
    whole = (run.folder / run.file(PICTURE.resize((200, 200)), format=kind)).read_bytes()
    assert "truncated" in run.error(ANY_SIZE, whole[: int(share * len(whole))])


def test_a_jpeg_with_an_oversized_huffman_table(run):
    content = bytearray((run.folder / run.file(PICTURE, format="JPEG")).read_bytes())
    counts = content.rindex(b"\xff\xc4") + 5
    content[counts : counts + 16] = b"\xff" * 16
    assert "damaged" in run.error(ANY_SIZE, bytes(content))


def test_a_picture_that_claims_to_be_huge(run):
    content = bytearray((run.folder / run.file(PICTURE)).read_bytes())
    content[16:24] = struct.pack(">II", 18_000, 18_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    assert "too large for the limit of 250 million" in run.error(ANY_SIZE, bytes(content))


def test_the_limit_on_pixels_is_adjustable(run):
    assert "--max-megapixels" in run.error(ANY_SIZE, PICTURE, "--max-megapixels", "0.0009")
    assert_array_equal(run.array(ANY_SIZE, PICTURE, "--max-megapixels", "0.001")[0], PIXELS)


def test_a_small_png_with_far_too_much_data(run):
    content = bytearray((run.folder / run.file(Image.new("RGB", (2000, 2000)))).read_bytes())
    content[16:24] = struct.pack(">II", 4, 4)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    assert "damaged" in run.error(ANY_SIZE, bytes(content))


def test_fit_and_channel_order(run):
    assert_array_equal(run.array(passthrough(np.uint8, [1, 24, 24, 3]), PICTURE, "--fit", "crop")[0], PIXELS[:, 8:32])
    boxed = run.array(passthrough(np.uint8, [1, 40, 40, 3]), PICTURE, "--fit", "letterbox", "--bgr")[0]
    assert_array_equal(boxed, np.pad(PIXELS[..., ::-1], [(8, 8), (0, 0), (0, 0)]))


@pytest.mark.parametrize("kind", ["GIF", "BMP", "TIFF", "WEBP"])
def test_other_formats_are_named(run, kind):
    assert "other than JPEG or PNG" in run.error(ANY_SIZE, run.file(PICTURE, format=kind))


def test_a_placeholder_without_a_shape(run):
    g = GraphBuilder()
    g.op("Neg", [g.op("Placeholder", name="x", dtype=np.float32)], T=np.float32)
    assert_array_equal(run.array(g.finish(), PICTURE, "--std=-1"), PIXELS[None])
    assert run.array(g.finish(), PICTURE, "--shape", "1,3,8,9").shape == (1, 3, 8, 9)
    assert run.array(g.finish(), np.float32([[1, 2]])).tolist() == [[-1, -2]]
