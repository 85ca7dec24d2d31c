"""An application that takes Redpoll's sources into its own build, cut to the demo model and without the GPU."""

import os
import re
import sys

import numpy as np
import pytest

from model_builder import ModelBuilder, fill, schema
from paths import BUILD, COMMAND, DEMO_MODEL, ROOT
from small_models import chain, graphdef_chain
from tools import exported_by, output_of

APP = ROOT / "build" / "selective"  # Not a temporary folder, so that a second run builds only what has changed.
LIBRARY = APP / "redpoll/lib/libredpoll.so"

pytestmark = pytest.mark.usefixtures("build_log")


def configure(folder, models, *options):
    return output_of(
        *("cmake", "-S", ROOT / "tests/consumer", "-B", folder, "-GNinja", "-DCMAKE_BUILD_TYPE=Release"),
        *(f"-DREDPOLL_SOURCE={ROOT}", f"-DREDPOLL_MODELS={models}", f"-DREDPOLL_SELECTOR={COMMAND}"),
        *("-DREDPOLL_GPU=OFF", "-DREDPOLL_COMPAT=ON", *options),
    )


@pytest.fixture(scope="module")
def build_log():
    options = ["-DREDPOLL_EXTRAS=profiles", "-DREDPOLL_PYTHON=ON", "-DREDPOLL_CCACHE=ON", "-DREDPOLL_BATCH_SIZE=100"]
    configure(APP, DEMO_MODEL, *options)
    LIBRARY.resolve().unlink(missing_ok=True)  # Linking it prints its size.
    return output_of("cmake", "--build", APP)


def printed_by(code, model=DEMO_MODEL, *, package=APP / "redpoll", **variables):
    """What Python prints for code that has the model's `path`, with warnings and any exception."""
    start = "import os, sys; from redpoll import *; os.dup2(1, 2); path, code = sys.argv[1:]"
    script = f"{start}\ntry: exec(code)\nexcept Exception as error: print('refused:', error)"
    environment = os.environ | {"PYTHONPATH": str(package / "python")} | variables
    return output_of(sys.executable, "-c", script, model, code, env=environment)


def run(content, tmp_path):
    (tmp_path / "model").write_bytes(content)
    code = "i = Interpreter(path); i.allocate_tensors(); i.invoke(); print(i.get_tensor(1).tolist())"
    return printed_by(code, tmp_path / "model")


@pytest.mark.parametrize("program", ["with_shared", "with_static", "with_tflite_api"])
def test_the_application_runs_its_model(program):
    assert output_of(APP / program, DEMO_MODEL) == "circle\n"


def test_it_is_small_and_has_every_symbol(build_log):
    assert int(re.search(r"the stripped library has (\d+) bytes", build_log)[1]) < 600_000
    assert exported_by(LIBRARY) == exported_by(BUILD / "lib/libredpoll.so")


def test_it_takes_the_same_steps_as_the_full_build():
    code = "i = Interpreter(path); i.allocate_tensors(); print([(s['kernel'], s['operators']) for s in i.profile()])"
    assert "gemm_u8" in printed_by(code) == printed_by(code, package=BUILD)


def test_missing_operators_are_named_with_the_flag(tmp_path):
    assert re.search(r'refused: .*"TANH", "NEG".*-DREDPOLL_MODELS', run(chain("TANH", "NEG"), tmp_path))


def test_a_missing_importer_is_named_with_the_flag(tmp_path):
    assert re.search(r"refused: .*importer graphdef.*-DREDPOLL_MODELS", run(graphdef_chain(1), tmp_path))


def test_a_reference_kernel_stands_in_for_a_missing_one_with_a_warning(tmp_path):
    b = ModelBuilder()
    x, y = b.input("x", np.float32, [1, 2]), b.tensor("y", np.float32, [1, 1])
    weights, bias = b.constant(np.float32([[1, 2]])), b.constant(np.float32([3]))
    b.op("FULLY_CONNECTED", [x, weights, bias], y, fill(schema.FullyConnectedOptionsT()))
    warning, result = run(b.finish([y]), tmp_path).splitlines()
    assert re.search(r"warning: .*kernel gemm_f32.*-DREDPOLL_MODELS", warning)
    assert result == "[[3.0]]"


def test_a_missing_extra_is_named_with_the_flag():
    assert re.search(r"refused: .*-DREDPOLL_EXTRAS=metadata", printed_by("Interpreter(path).get_metadata()"))


def test_the_gpu_gives_way_to_the_cpu_unless_that_is_forbidden():
    code = "i = Interpreter(path, backend='gpu', fallback={}); i.allocate_tensors(); i.invoke(); print('ran')"
    assert re.fullmatch(r"redpoll: warning: .*-DREDPOLL_GPU=ON.*\nran\n", printed_by(code.format(True)))
    assert re.match(r"refused: .*-DREDPOLL_GPU=ON", printed_by(code.format(False)))


def test_a_missing_tier_is_named_with_the_flag():
    assert "portable in -DREDPOLL_ISAS" in printed_by("Interpreter(path)", REDPOLL_ISA="portable")


def test_a_file_from_the_command_selects_the_same_unless_it_is_misspelt(tmp_path):
    def selection(folder):
        return set(re.findall(r'"([^"]*)"', (folder / "redpoll/src/selection/selection.inc").read_text()))

    file = tmp_path / "selection.txt"
    file.write_text(output_of(COMMAND, "select", DEMO_MODEL))
    configure(tmp_path, file)
    assert selection(tmp_path) ^ selection(APP) == {"extra profiles"}
    file.write_text(file.read_text().replace("CONV_2D", "CONV2D"))
    with pytest.raises(AssertionError, match="CONV2D"):
        configure(tmp_path, file)
