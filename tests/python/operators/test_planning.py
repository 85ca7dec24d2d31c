"""Shapes that don't depend on values are known before the first run."""

import movement_cases
import pytest
from test_bad_operators import rnn

import redpoll
from seeded_model import SeededModel


def planned_shape(model):
    """The file declares every output as a scalar, so any other shape comes from a plan."""
    interpreter = redpoll.Interpreter(model_content=model.content)
    interpreter.allocate_tensors()
    return interpreter.get_output_details()[0]["shape"].tolist()


@pytest.mark.parametrize("name", ["SLICE", "STRIDED_SLICE", "DYNAMIC_UPDATE_SLICE"])
def test_one_plan_serves_every_start(name):
    model = SeededModel(0)
    generate = movement_cases.update if name == "DYNAMIC_UPDATE_SLICE" else movement_cases.moving
    model.finish(generate(model, name, "float32"))
    assert planned_shape(model) == list(model.on_litert()[0].shape) != []


def test_variable_tensors_do_not_hide_shapes():
    model = SeededModel(0)
    assert planned_shape(model.finish(rnn(model, 1))) == [1, 2]
