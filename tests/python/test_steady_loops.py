"""A second run of a loop allocates nothing. So it also makes no new plan, however many steps it has."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from recurrent_models import Lstm
from redpoll import Interpreter, _library


def allocations_by_run(interpreter):
    count = ctypes.CDLL(None).allocations_in
    return [count(_library.lib.redpoll_runner_run, interpreter._argument) for _ in range(4)]


def test_only_the_first_run_allocates(tmp_path):
    counter = tmp_path / "counter.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", Path(__file__).with_name("count_allocations.c"), "-o", counter], check=True
    )
    environment = os.environ | {"LD_PRELOAD": str(counter), "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, __file__], env=environment, check=True)


if __name__ == "__main__":
    for form in (Lstm.keras, Lstm.dynamic_rnn):
        interpreter = Interpreter(model_content=form(Lstm(features=8, units=16)))
        interpreter.resize_tensor_input(0, [101, 1, 8])
        interpreter.allocate_tensors()
        interpreter.set_tensor(0, np.ones((101, 1, 8), np.float32))
        first, *later = allocations_by_run(interpreter)
        assert (first > 0, later) == (True, [0, 0, 0]), form.__name__
