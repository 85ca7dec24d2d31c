import gzip
import io
import subprocess

import numpy as np
import pytest

from paths import COMMAND, DEMO_MODEL, DEMO_PICTURE
from small_models import two_signatures


def test_help_and_version(run):
    assert "Example:\n  redpoll run" in run("--help")
    assert subprocess.check_output([COMMAND, "--version"], text=True).startswith("redpoll 0.")


@pytest.mark.parametrize("arguments", [[], ["fly"], ["run"]])
def test_wrong_command(arguments):
    result = subprocess.run([COMMAND, *arguments], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert "--help" in result.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--colour"], "--colour"),
        (["--backend", "abacus"], "abacus"),
        (["--threads", "-1"], "--threads"),
        (["--top", "many"], "--top"),
        (["--std", "0"], "can't be 0"),
        (["--mean", "nan"], "finite"),
        (["--mean", "1,2"], "3 channels"),
        ([DEMO_PICTURE, "--output", "out.npz"], "one run"),
    ],
)
def test_wrong_flags(run, flags, cause):
    assert cause in run.error(DEMO_MODEL, DEMO_PICTURE, *flags, status=2)


def test_output_may_not_replace_a_source(run):
    model = run.file(DEMO_MODEL.read_bytes())
    assert "overwrite" in run.error(model, DEMO_PICTURE, "--output", f"./{model}", status=2)


def test_a_wrong_number_of_files_lists_the_inputs(run):
    message = run.error(two_signatures(), np.float32([1]), status=2)
    assert '"tensor_b" float32 [-1], "tensor_a" float32 [-1]' in message


@pytest.mark.parametrize("flags", [["--backend", "reference"], ["--threads", "2"], ["--threads", "0"]])
def test_engine_options(run, flags):
    assert run.json(DEMO_MODEL, DEMO_PICTURE, *flags)["classes"][0]["label"] == "star"


def test_paths_with_spaces_and_accents(run):
    model = run.file(DEMO_MODEL.read_bytes(), "mod\u00e8le 1.tflite")
    assert run(model, run.file(DEMO_PICTURE.read_bytes(), "\u00e9toile {0}.jpg")) == run(DEMO_MODEL, DEMO_PICTURE)


def test_gzipped_model(run):
    stream = io.BytesIO()
    with gzip.GzipFile("shapes.tflite", "wb", fileobj=stream, mtime=0) as archive:
        archive.write(DEMO_MODEL.read_bytes())
    content = stream.getvalue()
    assert run(content, DEMO_PICTURE) == run(DEMO_MODEL, DEMO_PICTURE)
    for damaged in (content[:5], content[:20_000], content[:9000] + b"oops" + content[9004:]):
        assert "truncated, damaged" in run.error(damaged, DEMO_PICTURE)
    assert "HTML" in run.error(gzip.compress(b"<!DOCTYPE html><html></html>"), DEMO_PICTURE)


def test_a_full_disk_is_a_failure():
    with open("/dev/full", "w") as full:
        result = subprocess.run([COMMAND, "run", DEMO_MODEL, DEMO_PICTURE], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert b"can't write" in result.stderr
