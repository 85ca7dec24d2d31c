"""Asks the demo model what is in a picture: python examples/classify.py examples/shapes/star.png"""

import sys
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

from redpoll import Interpreter

MODEL = Path(__file__).parent / "shapes" / "shapes.tflite"

interpreter = Interpreter(model_path=MODEL)
interpreter.allocate_tensors()
(source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()

# The model takes int8 pixels: -128 is black and 127 is white.
_, height, width, _ = source["shape"]
picture = Image.open(sys.argv[1]).convert("RGB").resize((width, height))
interpreter.set_tensor(source["index"], (np.asarray(picture, np.int16)[None] - 128).astype(np.int8))
interpreter.invoke()

# Files packed with a model form a zip archive at its end.
labels = zipfile.ZipFile(MODEL).read("labels.txt").decode().splitlines()
print(labels[interpreter.get_tensor(result["index"]).argmax()])
