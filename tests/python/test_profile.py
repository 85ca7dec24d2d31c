"""Interpreter.profile and get_statistics, and the option fp32_operators."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import small_models
from graph_builder import GraphBuilder
from model_builder import ModelBuilder, schema
from paths import DEMO_MODEL
from redpoll import Interpreter
from test_gpu import needs, run

X = np.random.default_rng(1).uniform(-1, 1, (16, 32)).astype(np.float32)


def loaded(content, **options):
    interpreter = Interpreter(model_content=content, **options)
    interpreter.allocate_tensors()
    return interpreter


@pytest.mark.parametrize(
    ("backend", "operators"), [("cpu", [[0], [1, 2], [3], [4]]), ("reference", [[0], [1], [2], [3], [4]])]
)
def test_steps_name_their_operators_and_work(backend, operators):
    interpreter = loaded(small_models.overflowing(), backend=backend)
    expected = run(interpreter, X)
    interpreter.set_tensor(0, -X)
    interpreter.invoke()
    interpreter.set_tensor(0, X)
    steps = interpreter.profile()
    assert_array_equal(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]), expected)
    assert [step["operators"] for step in steps] == operators
    assert steps[0]["operator_names"] == ["FULLY_CONNECTED"]
    assert (steps[0]["multiply_adds"], steps[0]["bytes"]) == (16 * 32 * 32, 4 * (16 + 32 + 16) * 32)
    assert all(step["seconds"] > 0 for step in steps if step["multiply_adds"])


def test_signed_layers_name_only_their_own_operators():
    """The CPU computes them in unsigned tensors, which the file doesn't have."""
    steps = loaded(DEMO_MODEL.read_bytes()).profile()
    operators = [index for step in steps for index in step["operators"]]
    assert operators == sorted(operators)
    assert set(operators) == set(range(8))


def test_a_signed_residual_sum_belongs_to_the_later_layer():
    builder, details = ModelBuilder(), {"scale": 0.1}
    values = [builder.input("x", np.int8, [16, 32], **details)]
    for name in "abc":
        inputs = [values[-1], builder.constant(np.eye(32, dtype=np.int8), **details), -1]
        result = builder.tensor(name, np.int8, [16, 32], **details)
        values.append(builder.op("FULLY_CONNECTED", inputs, result, schema.FullyConnectedOptionsT()))
    total = builder.op("ADD", values[1::2], builder.tensor("y", np.int8, [16, 32], **details), schema.AddOptionsT())
    operators = [index for step in loaded(builder.finish([total])).profile() for index in step["operators"]]
    assert operators == sorted(operators)
    assert set(operators) == {0, 1, 2, 3}


def test_a_loop_counts_its_rounds_and_its_host_steps():
    g = GraphBuilder()
    rounds, start = g.placeholder("rounds", np.int32, []), g.placeholder("x", np.float32, [16, 32])
    weights = np.eye(32, dtype=np.float32)
    _, result = g.while_loop(
        lambda inside, i, x: g.op("Less", [i, inside(rounds)], T=np.int32),
        lambda inside, i, x: [
            g.op("Add", [i, inside(np.int32(1))], T=np.int32),
            g.op("MatMul", [x, inside(weights)], T=np.float32),
        ],
        [np.int32(0), start],
    )
    interpreter = loaded(g.finish(), output_names=[result])
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], np.int32(7))
    assert "planning" in {step["kernel"] for step in interpreter.profile()}
    steps = interpreter.profile()
    (product,) = (step for step in steps if step["multiply_adds"])
    assert (product["calls"], product["multiply_adds"]) == (7, 7 * 16 * 32 * 32)
    assert product["graph"] > 0
    assert [step["graph"] for step in steps if step["backend"] == "host"] == [0]
    assert interpreter.get_statistics()["partial"]


def test_statistics_follow_the_shapes():
    interpreter = loaded(small_models.overflowing())
    interpreter.resize_tensor_input(0, [3, 32])
    interpreter.allocate_tensors()
    statistics = interpreter.get_statistics()
    assert statistics["operator_multiply_adds"] == [3 * 1024, 3 * 1024, 0, 3 * 1024, 3 * 1024]
    assert (statistics["multiply_adds"], statistics["weight_bytes"], statistics["partial"]) == (12288, 16384, False)
    assert statistics["arena_bytes"] >= 3 * 32 * 4


def test_a_gpu_run_has_all_of_its_work():
    needs("vulkan")
    interpreter = loaded(DEMO_MODEL.read_bytes(), backend="vulkan")
    steps = interpreter.profile()
    assert {step["backend"] for step in steps} == {"vulkan"}
    assert sum(step["multiply_adds"] for step in steps) == interpreter.get_statistics()["multiply_adds"]


@pytest.mark.parametrize("names", [[2], ["MUL"], ["squared"], "1-3", "0:2"])
def test_named_operators_stay_in_fp32(names):
    needs("vulkan")
    content = small_models.overflowing()
    expected = run(loaded(content), X)
    interpreter = loaded(content, backend="vulkan", precision="fp16", fp32_operators=[0])
    assert not np.allclose(run(interpreter, X), expected, atol=0.01 * abs(expected).max())
    interpreter.set_options(fp32_operators=names)
    assert_allclose(run(interpreter, X), expected, atol=0.01 * abs(expected).max())


def test_their_weights_do_too():
    needs("vulkan")
    content = small_models.overflowing()
    all_kept = run(loaded(content, backend="vulkan", precision="fp16", fp32_operators="0-4"), X)
    assert_array_equal(all_kept, run(loaded(content, backend="vulkan"), X))


@pytest.mark.parametrize("name", ["5", "1:0", "MEAN", "3-1"])
def test_an_unknown_operator_is_refused(name):
    with pytest.raises(ValueError, match=f'no operator "{name}"'):
        Interpreter(model_content=small_models.overflowing(), fp32_operators=[name])
