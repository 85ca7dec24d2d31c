"""Each operator on seeded shapes, options and values, beside LiteRT. REDPOLL_SEEDS sets how many of each."""

import os
import zlib

import indexing_cases  # noqa: F401
import layer_cases  # noqa: F401
import math_cases  # noqa: F401
import movement_cases  # noqa: F401
import pytest
import recurrent_cases  # noqa: F401
from registry import CASES

from seeded_model import SeededModel

SEEDS = int(os.environ.get("REDPOLL_SEEDS", "6"))


def build(case, seed):
    model = SeededModel([zlib.crc32(str(case).encode()), seed])
    return model.finish(case.generate(model, case.operator, case.kind))


@pytest.mark.parametrize("case", CASES, ids=str)
def test_matches_litert(case):
    for seed in range(SEEDS):
        model = build(case, seed)
        expected = model.on_litert(case.kernels)
        for backend in ("reference", "cpu"):
            print(f"seed {seed}, {backend} back end")
            model.assert_close(model.on_redpoll(backend), expected, case.share)
