"""Runs a model in one call."""

import numpy as np

from redpoll import Interpreter


def load(content, **options):
    """A function from the model's inputs, of any shape, to the list of its outputs. Calls share one interpreter."""
    interpreter = Interpreter(model_content=content, **options)

    def run(*inputs):
        details = interpreter.get_input_details()
        for detail, value in zip(details, inputs, strict=True):
            interpreter.resize_tensor_input(detail["index"], np.shape(value))
        interpreter.allocate_tensors()
        for detail, value in zip(details, inputs, strict=True):
            interpreter.set_tensor(detail["index"], np.asarray(value, detail["dtype"]))
        interpreter.invoke()
        return [np.asarray(interpreter.get_tensor(detail["index"])) for detail in interpreter.get_output_details()]

    run.interpreter = interpreter
    return run
