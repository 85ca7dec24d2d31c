"""With shapes that it has seen, a run asks for no memory."""

import gzip
import subprocess

import pytest

import small_models
from paths import BUILD, DEMO_MODEL, ROOT
from recurrent_models import Lstm
from test_random_graphs import SHARES, Network

RECORDED_MODELS = sorted((ROOT.parent / "shared" / "cases" / "models").glob("*.tflite.gz"))


def assert_steady(content, folder, backend="cpu"):
    (folder / "model.tflite").write_bytes(content)
    for threads in ("1", "2"):
        command = [BUILD / "bin" / "count_allocations", folder / "model.tflite", backend, threads]
        first, steady = map(int, subprocess.run(command, check=True, capture_output=True, text=True).stdout.split())
        assert first > 0, "planning allocates, so the counter must have moved"
        assert steady == 0


@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_demo_model(backend, tmp_path):
    assert_steady(DEMO_MODEL.read_bytes(), tmp_path, backend)


@pytest.mark.parametrize("build", [small_models.detector, small_models.accumulator])
def test_host_steps(build, tmp_path):
    assert_steady(build(), tmp_path)


@pytest.mark.parametrize("form", [Lstm.keras, Lstm.dynamic_rnn])
def test_loops(form, tmp_path):
    """More steps than a runner keeps plans, so a loop that planned each step would allocate."""
    assert_steady(form(Lstm(features=8, units=16, steps=101)), tmp_path)


@pytest.mark.parametrize("kind", SHARES)
def test_random_networks(kind, tmp_path):
    for seed in range(12):
        assert_steady(Network(seed, kind).m.content, tmp_path)


@pytest.mark.parametrize("path", RECORDED_MODELS, ids=lambda path: path.name.split(".")[0])
def test_real_models(path, tmp_path):
    assert_steady(gzip.decompress(path.read_bytes()), tmp_path)
