import json
import zipfile

import numpy as np
import pytest

import tflite_metadata
from small_models import affine, detector, passthrough

SCORES = np.float32([[0.25, 0.625, 0.125]])
CLASSIFIER = passthrough(np.float32, [1, 3])
DESCRIBED = passthrough(np.float32, [1, 3], metadata=tflite_metadata.describe([0], [1], "labels.txt"))
DETECTOR_SCORES = np.float32([[[0, 0.375, 0, 0], [0, 0, 0, 0.875]]])


def labels_by_class(run, *arguments):
    return [entry["label"] for entry in sorted(run.json(*arguments)["classes"], key=lambda entry: entry["index"])]


def test_prints_the_best_classes(run):
    assert run(CLASSIFIER, SCORES, "--labels", b"ant\nbee\ncat\n", "--top", "2") == "  0.625  bee\n  0.250  ant\n"
    assert run(CLASSIFIER, SCORES, "--top", "1") == "  0.625  class 1\n"
    assert "--labels" in run.messages


def test_json(run):
    assert run.json(CLASSIFIER, run.file(SCORES, "in.npy"), "--labels", b"ant\nbee\ncat\n", "--top=1") == {
        "inputs": ["in.npy"],
        "classes": [{"index": 1, "label": "bee", "score": 0.625}],
        "outputs": [{"name": "x", "type": "float32", "shape": [1, 3], "values": [0.25, 0.625, 0.125]}],
    }


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.float32([0.1, np.nan, -np.inf]), [0.1, None, None]),
        (np.int64([2**62 + 1]), [2**62 + 1]),
        (np.array([True, False]), [True, False]),
    ],
)
def test_json_numbers(run, value, expected):
    assert repr(run.json(passthrough(value.dtype, value.shape), value)["outputs"][0]["values"]) == repr(expected)


def test_other_outputs_are_summarised(run):
    text = run(affine(), np.arange(12, dtype=np.float32).reshape(3, 4))
    assert text == "y: float32 [3, 4]\n  2 4 6 8 10 12 14 16 ... (from 2 to 24)\n"


def test_a_run_for_each_file(run):
    files = run.file(SCORES, "a"), run.file(SCORES[:, [1, 0, 2]], "b")
    assert run(CLASSIFIER, *files, "--top=1") == "a\n  0.625  class 1\nb\n  0.625  class 0\n"
    assert [json.loads(line)["inputs"] for line in run(CLASSIFIER, *files, "--json").splitlines()] == [["a"], ["b"]]


@pytest.mark.parametrize(
    "content",
    [
        "ant\nb\u00e9e\ncat".encode(),
        "ant\r\nb\u00e9e\r\ncat\r\n\r\n".encode("utf-8-sig"),
        "ant\rb\u00e9e\rcat\r".encode(),
        "ant\r\nb\u00e9e\r\ncat\r\n".encode("utf-16"),
        "\ufeffant\nb\u00e9e\ncat".encode("utf-16-be"),
        "0 ant\n1  b\u00e9e\n2\tcat\n".encode(),
        "2: cat\n0:ant\n1 : b\u00e9e\n".encode(),
        "1 ant\n2 b\u00e9e\n3 cat\n".encode(),
        "background\nant\nb\u00e9e\ncat\n".encode(),
        "???\nant\nb\u00e9e\ncat\n".encode(),
    ],
)
def test_label_files(run, content):
    assert labels_by_class(run, CLASSIFIER, SCORES, "--labels", content) == ["ant", "b\u00e9e", "cat"]


def test_label_numbers_may_skip_some(run):
    scores, labels = np.float32([[0.1, 0.2, 0.3, 0.4]]), b"1 ant\n2 bee\n4 dog\n"
    assert labels_by_class(run, passthrough(np.float32, [1, 4]), scores, "--labels", labels) == [
        "ant",
        "bee",
        None,
        "dog",
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"bee\ncat\n", ["background", "bee", "cat"]),
        (b"0 ant\n2 cat\n", ["ant", None, "cat"]),
        (b"ant\n\ncat\n", ["ant", None, "cat"]),
        (b"5 euro\n10 euro\n20 euro\n", ["5 euro", "10 euro", "20 euro"]),
        (b"1 euro\n2 euro\n5 euro\n", ["1 euro", "2 euro", "5 euro"]),
        (b"0\n1\n2\n", ["0", "1", "2"]),
    ],
)
def test_labels_keep_their_places(run, content, expected):
    assert labels_by_class(run, CLASSIFIER, SCORES, "--labels", content) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"a\nb\nc\nd\n", '4 labels but output "x" has 3'), (b"\n", "empty"), (b"\0\1", "not text"), ("no", "No such")],
)
def test_bad_label_file(run, content, cause):
    assert cause in run.error(CLASSIFIER, SCORES, "--labels", content)


def test_packed_labels(run):
    model = tflite_metadata.pack_files(DESCRIBED, {"other.txt": b"x", "labels.txt": b"ant\nbee\ncat\n"})
    assert labels_by_class(run, model, SCORES) == ["ant", "bee", "cat"]
    assert labels_by_class(run, model, SCORES, "--labels", b"a\nb\nc") == ["a", "b", "c"]


def test_packed_labels_in_an_archive_that_was_simply_appended(run):
    archive = tflite_metadata.pack_files(b"", {"labels.txt": b"ant\nbee\ncat\n"})
    assert labels_by_class(run, DESCRIBED + archive, SCORES) == ["ant", "bee", "cat"]


@pytest.mark.parametrize(
    ("model", "note"),
    [
        (DESCRIBED, "no names"),
        (tflite_metadata.pack_files(DESCRIBED, {"labels.txt": b"a\nb\nc\n"})[:-9], "no names"),
        (tflite_metadata.pack_files(DESCRIBED, {"labels.txt": b"a\nb\nc\n"}, zipfile.ZIP_DEFLATED), "compressed"),
        (tflite_metadata.pack_files(DESCRIBED, {"labels.txt": b"a\n" * 9}), "don't fit"),
    ],
    ids=["no archive", "truncated", "compressed", "too many"],
)
def test_unusable_packed_labels_cost_only_a_note(run, model, note):
    assert labels_by_class(run, model, SCORES) == [None] * 3
    assert note in run.messages


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (2, 0, 3, 1)])
@pytest.mark.parametrize("labels", [b"ant\nbee\ncat\n", b"???\nant\nbee\ncat\n"])
def test_detections(run, order, labels):
    assert run.json(detector(order), DETECTOR_SCORES, "--labels", labels)["detections"] == [
        {"index": 2, "label": "cat", "score": 0.875, "box": {"left": 0.625, "top": 0.5, "right": 0.875, "bottom": 1}}
    ]


def test_threshold(run):
    assert run(detector(), DETECTOR_SCORES, "--threshold", "0.2").splitlines() == [
        "  0.875  class 2  left 0.625  top 0.500  right 0.875  bottom 1.000",
        "  0.375  class 0  left 0.125  top 0.125  right 0.625  bottom 0.375",
    ]
    assert run(detector(), DETECTOR_SCORES, "--threshold", "0.9").startswith("nothing detected")


def test_hostile_text_stays_text(run):
    hostile = '<script>"\\{}\x1b[2J\x07\u009b\u202e'
    raw = hostile.encode() + b"\xff"
    model = passthrough(np.float32, [1, 3], name=raw)
    labels = b"\n".join([raw] * 3)
    shown = run(model, SCORES, "--labels", labels) + run(model, np.ones((1, 3))) + run.messages
    shown += run.error(model, np.ones(9))
    assert shown.count('<script>"\\{}\\x1b[2J\\x07\\u009b\\u202e\\xff') == 6
    assert shown.replace("\n", "").isprintable()

    report = run.json(model, SCORES, "--labels", labels)
    assert report["outputs"][0]["name"] == report["classes"][0]["label"] == hostile + "\ufffd"
