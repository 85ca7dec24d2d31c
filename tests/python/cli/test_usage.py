import contextlib
import json
import os
import pty
import subprocess

import numpy as np
import pytest

from paths import COMMAND, DEMO_MODEL, DEMO_PICTURE
from small_models import two_signatures


@pytest.mark.parametrize("command", ["run", "inspect", "bench", "verify", "select", "devices"])
def test_help(command):
    text = subprocess.check_output([COMMAND, command, "--help"], text=True)
    assert f"Example:\n  redpoll {command}" in text
    assert "--json" in text


@pytest.mark.parametrize("command", ["run", "inspect", "bench", "verify"])
@pytest.mark.parametrize(("arguments", "status"), [(["absent.tflite"], 1), ([DEMO_MODEL, "--precision", "fp8"], 2)])
def test_failure_and_wrong_usage_differ(command, arguments, status):
    result = subprocess.run([COMMAND, command, *arguments, "--json"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (status, "")
    assert result.stderr.startswith("error: ")
    assert arguments[-1] in result.stderr


def test_devices():
    listed = json.loads(subprocess.check_output([COMMAND, "devices", "--json"]))
    assert {gpu["api"] for gpu in listed["gpus"]} == {"vulkan", "opencl", "gles"}
    assert subprocess.check_output([COMMAND, "devices"], text=True).split()[:2] == ["cpu", listed["cpu"]]


def on_a_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    with subprocess.Popen([COMMAND, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with an error.
            while block := os.read(ours, 4096):
                shown += block
    os.close(ours)
    return shown.decode()


def test_colour_and_progress_show_only_on_a_terminal(bench):
    arguments = [DEMO_MODEL, "--runs", "3", "--profile"]
    assert "\x1b" not in bench(*arguments) + bench.messages
    shown = on_a_terminal("bench", *arguments)
    assert "\x1b[Kmeasuring" in shown
    assert "\x1b[1mSteps" in shown
    assert "\x1b[1m" not in on_a_terminal("bench", *arguments, NO_COLOR="1")


def test_version():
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


def test_a_full_disk_is_a_failure():
    with open("/dev/full", "w") as full:
        result = subprocess.run([COMMAND, "run", DEMO_MODEL, DEMO_PICTURE], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert b"can't write" in result.stderr
