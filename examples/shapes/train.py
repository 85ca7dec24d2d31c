"""Trains the demo's classifier of eight shapes, and writes shapes.tflite and star.png beside this file.

Needs `pip install tensorflow-cpu pillow`. The pictures are drawn on the spot, so nothing is downloaded.
"""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils

import drawing
import tflite_metadata

SIZE = 32
MEAN = STD = 127.5
LABELS = list(drawing.OUTLINES)
TRAINING_PICTURES, TEST_PICTURES, EPOCHS, BATCH = 24_000, 2_000, 5, 64


def make_examples(count: int, seed: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    random = np.random.default_rng(seed)
    classes = random.integers(len(LABELS), size=count)
    pixels = np.stack([np.asarray(drawing.draw(LABELS[c], SIZE, random)) for c in classes])
    noise = random.standard_normal(pixels.shape, np.float32) * random.uniform(0, 10, (count, 1, 1, 1))
    return ((np.clip(pixels + noise, 0, 255) - MEAN) / STD).astype(np.float32), classes


def train(pictures: NDArray[np.float32], classes: NDArray[np.int64]) -> keras.Model:
    layers = [keras.Input((SIZE, SIZE, 3), name="picture")]
    for channels, stride in ((16, 1), (24, 2), (32, 1), (48, 2), (64, 2)):
        layers += [
            keras.layers.Conv2D(channels, 3, stride, padding="same", use_bias=False),
            keras.layers.BatchNormalization(momentum=0.9),
            keras.layers.ReLU(),
        ]
    layers += [keras.layers.GlobalAveragePooling2D(), keras.layers.Dense(len(LABELS), activation="softmax")]
    model = keras.Sequential(layers)
    rate = keras.optimizers.schedules.CosineDecay(5e-3, EPOCHS * len(classes) // BATCH)
    model.compile(keras.optimizers.Adam(rate), "sparse_categorical_crossentropy", metrics=["accuracy"])
    model.fit(pictures, classes, BATCH, EPOCHS, verbose=2)
    return model


def convert(model: keras.Model, calibration: NDArray[np.float32]) -> bytes:
    """Quantises to int8 throughout, and adds the normalisation and the labels."""
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([picture[None]] for picture in calibration)
    converter.inference_input_type = converter.inference_output_type = tf.int8
    tree = flatbuffer_utils.convert_bytearray_to_object(converter.convert())

    graph = tree.subgraphs[0]
    graph.tensors[graph.inputs[0]].name, graph.tensors[graph.outputs[0]].name = "picture", "scores"
    entry, buffer = schema.MetadataT(), schema.BufferT()
    entry.name, entry.buffer = tflite_metadata.ENTRY_NAME, len(tree.buffers)
    buffer.data = np.frombuffer(tflite_metadata.describe([MEAN], [STD], "labels.txt"), np.uint8)
    tree.metadata.append(entry)
    tree.buffers.append(buffer)
    content = flatbuffer_utils.convert_object_to_bytearray(tree)
    return tflite_metadata.pack_files(content, {"labels.txt": "".join(f"{label}\n" for label in LABELS).encode()})


def accuracy(content: bytes, pictures: NDArray[np.float32], classes: NDArray[np.int64]) -> float:
    runner = tf.lite.Interpreter(model_content=content).get_signature_runner()
    ((name, details),) = runner.get_input_details().items()
    scale, zero_point = details["quantization"]
    (scores,) = runner(**{name: np.clip(np.round(pictures / scale) + zero_point, -128, 127).astype(np.int8)}).values()
    return float(np.mean(scores.argmax(axis=1) == classes))


def main() -> None:
    keras.utils.set_random_seed(0)
    pictures, classes = make_examples(TRAINING_PICTURES, seed=0)
    content = convert(train(pictures, classes), pictures[:200])
    print(f"{len(content)} bytes, {accuracy(content, *make_examples(TEST_PICTURES, seed=1)):.1%} right on new pictures")
    folder = Path(__file__).parent
    (folder / "shapes.tflite").write_bytes(content)
    drawing.draw("star", 192, np.random.default_rng(2)).save(folder / "star.png", optimize=True)


if __name__ == "__main__":
    main()
