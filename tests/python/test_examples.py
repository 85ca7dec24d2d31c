import os
import subprocess
import sys

import pytest

from paths import BUILD, COMMAND, DEMO_MODEL, DEMO_PICTURE, ROOT


def output_of(*command):
    environment = os.environ | {"PYTHONPATH": str(BUILD / "python")}
    return subprocess.run(command, check=True, capture_output=True, text=True, env=environment, timeout=60).stdout


@pytest.mark.parametrize(
    ("program", "shape"),
    [("classify_c", "circle"), ("classify_cpp", "square"), ("classify_cpp_no_exceptions", "square")],
)
def test_compiled_example(program, shape):
    assert output_of(BUILD / "bin" / program, DEMO_MODEL) == f"{shape}\n"
    failure = subprocess.run([BUILD / "bin" / program, "absent.tflite"], capture_output=True, text=True)
    assert failure.returncode == 1
    assert "absent.tflite" in failure.stderr


def test_python_example():
    assert output_of(sys.executable, ROOT / "examples" / "classify.py", DEMO_PICTURE) == "star\n"


def test_demo():
    score, label = output_of(COMMAND, "run", DEMO_MODEL, DEMO_PICTURE).split()[:2]
    assert label == "star"
    assert float(score) > 0.9
