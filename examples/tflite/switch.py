"""A TensorFlow Lite program that gains Redpoll from one line: python switch.py examples/shapes/shapes.tflite"""

import sys

import numpy as np

import redpoll

redpoll.replace_tflite()

from tflite_runtime.interpreter import Interpreter, load_delegate  # noqa: E402

LABELS = ["circle", "triangle", "square", "star", "heart", "crescent", "cross", "arrow"]

gpu = load_delegate("libtensorflowlite_gpu_delegate.so")
interpreter = Interpreter(model_path=sys.argv[1], experimental_delegates=[gpu])
interpreter.allocate_tensors()
pixels = np.full((1, 32, 32, 3), -100, np.int8)
pixels[0, 8:25, 8:25] = 100
interpreter.set_tensor(interpreter.get_input_details()[0]["index"], pixels)
interpreter.invoke()
print(LABELS[interpreter.get_tensor(interpreter.get_output_details()[0]["index"]).argmax()])
