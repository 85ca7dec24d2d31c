"""What a model's TFLITE_METADATA says."""

from __future__ import annotations

import ctypes
from typing import Any, TypedDict

from redpoll._handles import Runner
from redpoll._library import String, check, lib, text


class InputMetadata(TypedDict):
    mean: list[float] | None
    std: list[float] | None
    sample_rate: int | None


class OutputMetadata(TypedDict):
    labels: list[str] | None


class Metadata(TypedDict):
    """None stands for what the model doesn't say. The lists follow the main graph's inputs and outputs."""

    name: str | None
    description: str | None
    version: str | None
    author: str | None
    license: str | None
    inputs: list[InputMetadata]
    outputs: list[OutputMetadata]


def read_metadata(runner: Runner) -> Metadata:
    model = runner.model.handle
    name, description, version, author, license = (
        _text(lib.redpoll_model_metadata, model, key) or None
        for key in (b"name", b"description", b"version", b"author", b"license")
    )
    labels = (_text(lib.redpoll_model_output_labels, model, i) for i in range(len(runner.outputs)))
    return Metadata(
        name=name,
        description=description,
        version=version,
        author=author,
        license=license,
        inputs=[_input(model, position, tensor.shape) for position, tensor in enumerate(runner.inputs)],
        outputs=[{"labels": file.removeprefix("\ufeff").rstrip().splitlines() or None} for file in labels],
    )


def _text(function: Any, *arguments: object) -> str:
    value = String()
    check(function(*arguments, value), ValueError)
    return text(ctypes.string_at(value.data, value.size)) if value.size else ""


def _input(model: ctypes.c_void_p, position: int, shape: tuple[int, ...]) -> InputMetadata:
    channels = next((size for size in (*shape[-1:], *shape[1:2]) if size in (1, 3, 4)), 1)
    mean, std = (ctypes.c_float * channels)(), (ctypes.c_float * channels)()
    found, rate = ctypes.c_int(), ctypes.c_uint32()
    check(lib.redpoll_model_input_normalization(model, position, channels, mean, std, found), ValueError)
    check(lib.redpoll_model_input_sample_rate(model, position, rate), ValueError)
    return {"mean": mean[:] if found else None, "std": std[:] if found else None, "sample_rate": rate.value or None}
