"""Models and arrays inside gzip and zip files."""

import gzip
import io
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from paths import DEMO_MODEL, DEMO_PICTURE
from small_models import affine, overflowing_graphdef, passthrough, two_signatures

DEMO = DEMO_MODEL.read_bytes()


def zipped(members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def npz(*arrays, save=np.savez, **named):
    save(stream := io.BytesIO(), *arrays, **named)
    return stream.getvalue()


def test_gzipped_model(run):
    stream = io.BytesIO()
    with gzip.GzipFile("shapes.tflite", "wb", fileobj=stream, mtime=0) as archive:
        archive.write(DEMO_MODEL.read_bytes())
    content = stream.getvalue()
    assert run(content, DEMO_PICTURE) == run(DEMO_MODEL, DEMO_PICTURE)
    for damaged in (content[:5], content[:20_000], content[:9000] + b"oops" + content[9004:]):
        assert "truncated, damaged" in run.error(damaged, DEMO_PICTURE)
    assert "HTML" in run.error(gzip.compress(b"<!DOCTYPE html><html></html>"), DEMO_PICTURE)


def test_gzipped_graphdef(inspect):
    assert inspect.json(gzip.compress(overflowing_graphdef()))["operator_counts"]["MatMul"] == 4


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("padding", [b"", b"\0\0"])
def test_a_bundle_with_one_model(run, compression, padding):
    members = {"notes.txt": b"hello", "a b/mod\u00e8le.tflite": DEMO, "__MACOSX/._x.tflite": b"junk"}
    assert run(padding + zipped(members, compression), DEMO_PICTURE) == run(DEMO, DEMO_PICTURE)


def test_zip64(run, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    content = zipped({"first.txt": bytes(20), "m.tflite": DEMO}, zipfile.ZIP_DEFLATED)
    assert b"PK\6\6" in content
    assert run(content, DEMO_PICTURE) == run(DEMO, DEMO_PICTURE)


def test_a_bundle_with_several_models(inspect):
    bundle = zipped({"a.tflite": affine(), "hand.task": zipped({"b.tflite": affine(), "c.tflite": DEMO})})
    assert "--member: a.tflite, hand.task" in inspect.error(bundle, status=2)
    assert "hand.task/b.tflite, hand.task/c.tflite" in inspect.error(bundle, "--member", "hand.task", status=2)
    assert 'no model "d.tflite"' in inspect.error(bundle, "--member", "d.tflite", status=2)
    assert inspect.json(bundle, "--member", "a.tflite")["inputs"][0]["name"] == "x"
    assert inspect.json(bundle, "--member", "hand.task/c.tflite")["inputs"][0]["name"] == "picture"
    assert "leave out --member" in inspect.error(DEMO, "--member", "a.tflite", status=2)


def test_bad_bundles(inspect):
    whole = zipped({"m.tflite": DEMO})
    for damaged in (whole[:4], whole[:-30], whole[:9000] + b"oops" + whole[9004:], whole[:50] + whole[60:]):
        assert "truncated or damaged" in inspect.error(damaged)
    assert "another method" in inspect.error(zipped({"m.tflite": DEMO}, zipfile.ZIP_BZIP2))
    assert "Keras" in inspect.error(zipped({"metadata.json": b"", "config.json": b"", "model.weights.h5": b""}))
    for _ in range(12):
        whole = zipped({"m.task": whole})
    assert "nest too deeply" in inspect.error(whole)


@pytest.mark.parametrize("pack", [gzip.compress, lambda model: zipped({"m.tflite": model}, zipfile.ZIP_DEFLATED)])
def test_the_limit_on_unpacked_size(inspect, pack):
    content = pack(affine() + bytes(3 << 19))
    assert "limit of 1 MB; raise --max-unpacked-mb" in inspect.error(content, "--max-unpacked-mb", "1")
    assert inspect.json(content, "--max-unpacked-mb", "2")["problem"] is None


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz_forms_give_the_clean_result(run, save):
    values = np.arange(24, dtype=np.float32).reshape(1, 2, 3, 4)
    saved = npz(anything=np.asfortranarray(values[0].astype(">f8")), save=save)
    assert_array_equal(run.array(passthrough(np.float32, values.shape), saved), values)


def test_one_npz_feeds_all_inputs(run):
    one, ten, expected = np.float32([1]), np.float32([10]), {"t0": [11], "t1": [9]}
    assert run.arrays(two_signatures(), npz(tensor_a=ten, labels=one, tensor_b=one)) == expected
    assert run.arrays(two_signatures(), npz(one, ten)) == expected
    assert run.arrays(two_signatures(), npz(one), npz(ten)) == expected
    assert run.arrays(two_signatures(), npz(b=one, a=ten), "--signature", "arithmetic")["difference"] == [9]


def test_an_ambiguous_npz(run):
    one = np.float32([1])
    assert 'no array for input "tensor_b", only [p.npy, q.npy]' in run.error(two_signatures(), npz(p=one, q=one))
    assert "no array for input" in run.error(two_signatures(), npz(one))
    assert "holds 2 arrays" in run.error(two_signatures(), npz(one, one), npz(one, one))
    assert "not an array" in run.error(affine(), zipped({"x.txt": b"1 2 3 4"}))


def test_an_npz_has_the_limit_too(run):
    saved = npz(np.zeros((100_000, 4), np.float32), save=np.savez_compressed)
    assert "--max-unpacked-mb" in run.error(affine(), saved, "--max-unpacked-mb", "1")
