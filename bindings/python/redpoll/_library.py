"""Loads libredpoll and declares redpoll.h to ctypes."""

from __future__ import annotations

import ctypes
import sys
from ctypes import POINTER, c_char_p, c_float, c_int, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from redpoll._signals import CHECK, SignalRelay

UNRESOLVED_OPS = 5
OUT_OF_MEMORY = 7


class OutOfMemoryError(MemoryError, RuntimeError, ValueError):
    """Also what LiteRT raises in its place."""


class String(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("size", c_size_t))


class Quantization(ctypes.Structure):
    _fields_ = (
        ("count", c_size_t),
        ("scales", POINTER(c_float)),
        ("zero_points", POINTER(c_int32)),
        ("axis", c_int32),
        ("block_size", c_int32),
    )


class Operator(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("inputs", POINTER(c_int32)),
        ("input_count", c_size_t),
        ("outputs", POINTER(c_int32)),
        ("output_count", c_size_t),
    )


class Device(ctypes.Structure):
    _fields_ = (
        ("api", c_char_p),
        ("problem", c_char_p),
        ("index", c_size_t),
        ("name", c_char_p),
        ("driver", c_char_p),
        ("kind", c_char_p),
        ("max_binding_bytes", c_uint64),
        ("max_group_threads", c_uint64),
    )


class Placement(ctypes.Structure):
    _fields_ = (("op", c_char_p), ("backend", c_char_p), ("reason", c_char_p))


class Counters(ctypes.Structure):
    _fields_ = (
        ("submissions", c_uint64),
        ("dispatches", c_uint64),
        ("bytes_to_device", c_uint64),
        ("bytes_to_host", c_uint64),
        ("pipelines_compiled", c_uint64),
        ("pipelines_from_cache", c_uint64),
        ("device_bytes", c_uint64),
    )


class Step(ctypes.Structure):
    _fields_ = (
        ("id", c_size_t),
        ("kernel", c_char_p),
        ("backend", c_char_p),
        ("shapes", c_char_p),
        ("graph", c_size_t),
        ("operators", POINTER(c_int32)),
        ("operator_count", c_size_t),
        ("multiply_adds", c_uint64),
        ("bytes", c_uint64),
        ("seconds", ctypes.c_double),
    )


class Statistics(ctypes.Structure):
    _fields_ = (
        ("graph", c_size_t),
        ("weight_bytes", c_uint64),
        ("arena_bytes", c_uint64),
        ("multiply_adds", c_uint64),
        ("operator_multiply_adds", POINTER(c_uint64)),
        ("partial", c_int32),
    )


class Plane(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("size", c_size_t), ("row_stride", c_size_t), ("pixel_stride", c_size_t))


class Frame(ctypes.Structure):
    _fields_ = (
        ("format", c_int),
        ("width", c_int32),
        ("height", c_int32),
        ("rotation", c_int32),
        ("video_range", c_int32),
        ("planes", Plane * 3),
    )


class Preprocessing(ctypes.Structure):
    _fields_ = (
        ("fit", c_int),
        ("bgr", c_int32),
        ("padding", c_float),
        ("batch_index", c_size_t),
        ("count", c_size_t),
        ("mean", c_float * 4),
        ("stddev", c_float * 4),
    )


_Status = _Type = c_int
_Handle = c_void_p
_NewHandle = POINTER(c_void_p)
_Dims = POINTER(c_int64)

# The result, then the parameters.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "last_error": (c_char_p,),
    "set_thread_cancel_check": (None, CHECK, c_void_p),
    "cpu_tier": (c_char_p,),
    "device_count": (c_size_t,),
    "device_info": (_Status, c_size_t, POINTER(Device)),
    "type_name": (c_char_p, _Type),
    "options_create": (_Status, _NewHandle),
    "options_set": (_Status, _Handle, c_char_p, c_char_p),
    "options_free": (None, _Handle),
    "model_load_file": (_Status, c_char_p, _Handle, _NewHandle),
    "model_load_memory": (_Status, c_char_p, c_size_t, _Handle, _NewHandle),
    "model_free": (None, _Handle),
    "model_check_operators": (_Status, _Handle),
    "model_signature_count": (c_size_t, _Handle),
    "model_signature_key": (c_char_p, _Handle, c_size_t),
    "model_graph_count": (c_size_t, _Handle),
    "model_tensor_count": (c_size_t, _Handle, c_size_t),
    "model_operator_count": (c_size_t, _Handle, c_size_t),
    "model_operator": (_Status, _Handle, c_size_t, c_size_t, POINTER(Operator)),
    "model_input_normalization": (_Status, _Handle, c_size_t, c_size_t, c_void_p, c_void_p, POINTER(c_int)),
    "model_input_sample_rate": (_Status, _Handle, c_size_t, POINTER(ctypes.c_uint32)),
    "model_metadata": (_Status, _Handle, c_char_p, POINTER(String)),
    "model_output_labels": (_Status, _Handle, c_size_t, POINTER(String)),
    "runner_create": (_Status, _Handle, _Handle, _NewHandle),
    "runner_signature": (_Status, _Handle, c_char_p, _NewHandle),
    "runner_free": (None, _Handle),
    "runner_input_count": (c_size_t, _Handle),
    "runner_output_count": (c_size_t, _Handle),
    "runner_input_name": (c_char_p, _Handle, c_size_t),
    "runner_output_name": (c_char_p, _Handle, c_size_t),
    "runner_input": (_Status, _Handle, c_size_t, _NewHandle),
    "runner_output": (_Status, _Handle, c_size_t, _NewHandle),
    "runner_tensor": (_Status, _Handle, c_size_t, c_size_t, _NewHandle),
    "runner_prepare": (_Status, _Handle),
    "runner_start": (_Status, _Handle),
    "runner_wait": (_Status, _Handle),
    "runner_cancel": (None, _Handle),
    "runner_reset_state": (_Status, _Handle),
    "runner_set_options": (_Status, _Handle, _Handle),
    "runner_option": (_Status, _Handle, c_char_p, POINTER(c_char_p)),
    "runner_placement": (_Status, _Handle, c_size_t, POINTER(POINTER(Placement)), POINTER(c_size_t)),
    "runner_counters": (_Status, _Handle, POINTER(Counters)),
    "runner_profile": (_Status, _Handle, POINTER(POINTER(Step)), POINTER(c_size_t)),
    "runner_statistics": (_Status, _Handle, POINTER(Statistics)),
    "tensor_name": (c_char_p, _Handle),
    "tensor_index": (c_size_t, _Handle),
    "tensor_type": (_Type, _Handle),
    "tensor_quantization": (Quantization, _Handle),
    "tensor_rank": (c_size_t, _Handle),
    "tensor_dims": (_Dims, _Handle),
    "tensor_declared_dims": (_Dims, _Handle, POINTER(c_size_t)),
    "tensor_data": (c_void_p, _Handle),
    "tensor_byte_size": (c_size_t, _Handle),
    "tensor_resize": (_Status, _Handle, _Dims, c_size_t),
    "tensor_write": (_Status, _Handle, _Type, _Dims, c_size_t, c_void_p),
    "tensor_write_frame": (_Status, _Handle, POINTER(Frame), POINTER(Preprocessing), c_void_p),
}


def _load() -> ctypes.CDLL:
    name = "libredpoll.dylib" if sys.platform == "darwin" else "libredpoll.so"
    # In an editable installation the package spans two folders.
    paths = [Path(folder, name) for folder in sys.modules["redpoll"].__path__]
    path = next(filter(Path.exists, paths), paths[0])
    try:
        library = ctypes.CDLL(str(path))
    except OSError as error:
        raise ImportError(
            f"can't load Redpoll's library: {error}; install the package with `pip install .`, "
            "or build it with `make` and set PYTHONPATH=build/release/python"
        ) from error
    for name, (result, *parameters) in _PROTOTYPES.items():
        function = getattr(library, f"redpoll_{name}")
        function.restype, function.argtypes = result, parameters
    return library


lib = _load()
signals = SignalRelay(lib.redpoll_set_thread_cancel_check)
signals.install()

# These two are called for every inference. They declare no parameters, which saves ctypes a conversion, and take a
# handle from `as_argument`. The second is too short to be worth releasing the GIL.
run = lib.redpoll_runner_run
layout_version = ctypes.PyDLL(lib._name).redpoll_runner_layout_version
layout_version.restype = c_uint64


def as_argument(handle: c_void_p) -> object:
    """The handle in the form that ctypes passes on without looking at it."""
    return c_void_p.from_param(handle.value)


def text(data: bytes | None) -> str:
    """Names come from the model file, so they need not be valid UTF-8."""
    return (data or b"").decode(errors="replace")


def check(status: int, error: type[Exception]) -> None:
    if status:
        signals.reraise()
        raise (OutOfMemoryError if status == OUT_OF_MEMORY else error)(text(lib.redpoll_last_error()))


def new_handle(function: Any, *arguments: object) -> c_void_p:
    """Calls a function whose last parameter receives a handle."""
    handle = c_void_p()
    check(function(*arguments, ctypes.byref(handle)), ValueError)
    return handle


def as_dict(record: ctypes.Structure) -> dict[str, Any]:
    values = {field[0]: getattr(record, field[0]) for field in record._fields_}
    return {name: text(value) if isinstance(value, bytes) else value for name, value in values.items()}


def devices() -> list[dict[str, Any]]:
    """The GPUs of every API. An API that has none gets one entry, whose "problem" says why."""
    found = [Device() for _ in range(lib.redpoll_device_count())]
    for position, device in enumerate(found):
        check(lib.redpoll_device_info(position, device), ValueError)
    return [as_dict(device) for device in found]


def version() -> str:
    return text(lib.redpoll_version())


def cpu_tier() -> str:
    """The kernel tier that the "cpu" back end uses on this machine. The variable REDPOLL_ISA caps it."""
    return text(lib.redpoll_cpu_tier())
