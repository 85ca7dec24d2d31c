"""Compares GraphDefs with what TensorFlow computed for them; record_tensorflow.py has the graphs."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from model_function import load

ARCHIVE = dict(np.load(Path(__file__).with_name("tensorflow_cases.npz")))


def series(prefix):
    keys = itertools.takewhile(ARCHIVE.__contains__, (f"{prefix}/{i}" for i in itertools.count()))
    return [ARCHIVE[key] for key in keys]


@pytest.mark.parametrize("backend", ["cpu", "reference"])
@pytest.mark.parametrize("case", [key.removesuffix("/graph") for key in ARCHIVE if key.endswith("/graph")])
def test_matches_tensorflow(case, backend):
    inputs, outputs = (names.decode().split(",") for names in ARCHIVE[f"{case}/names"])
    run = load(ARCHIVE[f"{case}/graph"].tobytes(), input_names=inputs, output_names=outputs, backend=backend)
    for index in itertools.count():
        if not (expected := series(f"{case}/{index}/out")):
            break
        for name, got, want in zip(outputs, run(*series(f"{case}/{index}/in")), expected, strict=True):
            where = f"run {index}, {name}"
            assert got.shape == want.shape, where
            if want.dtype.kind in "fc":
                # Sums cancel, so their error goes with the largest value. A function's goes with each value.
                scale = 0 if case.startswith("functions") else np.abs(want[np.isfinite(want)]).max(initial=0)
                assert_allclose(got, want, rtol=1e-4, atol=1e-5 * scale, err_msg=where, strict=True)
            else:
                assert_array_equal(got.astype("S") if got.dtype == object else got, want, where)
    assert index > 0
