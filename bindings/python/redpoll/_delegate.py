"""Delegate libraries. Redpoll's only carry options, which are read out of them here."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Mapping, Sequence
from ctypes import c_char_p, c_size_t, c_void_p
from pathlib import Path

_REPORTER = ctypes.CFUNCTYPE(None, c_char_p)
_PACKED = Path(__file__).with_name("libtensorflowlite_gpu_delegate.so")
_FOREIGN = (
    "belongs to another runtime, and Redpoll can't host foreign delegates such as the Edge TPU's; "
    "leave it out, or choose a GPU with `backend`"
)


class Delegate:
    """What `load_delegate` returns, for `Interpreter(experimental_delegates=[...])`."""

    def __init__(self, library: str | os.PathLike[str], options: Mapping[str, object] | None = None) -> None:
        name = os.fsdecode(library)
        plugin = ctypes.CDLL(str(_PACKED) if name == _PACKED.name and _PACKED.exists() else name)
        if not hasattr(plugin, "tflite_plugin_create_delegate") or not hasattr(
            plugin, "redpoll_tflite_delegate_option"
        ):
            raise ValueError(f"Failed to load delegate from {name}: it {_FOREIGN}")
        create, option = plugin.tflite_plugin_create_delegate, plugin.redpoll_tflite_delegate_option
        create.restype, create.argtypes = c_void_p, [c_void_p, c_void_p, c_size_t, _REPORTER]
        option.restype, option.argtypes = c_char_p, [c_void_p, c_char_p]

        given = dict(options or {})
        keys, values = ((c_char_p * len(given))(*map(_encode, side)) for side in (given.keys(), given.values()))
        errors: list[bytes] = []
        handle = c_void_p(create(keys, values, len(given), _REPORTER(errors.append)))
        if not handle:
            raise ValueError(f"Failed to load delegate from {name}: {os.fsdecode(b' '.join(errors))}")
        self._arguments = {
            key: os.fsdecode(option(handle, key.encode())) for key in ("backend", "priorities", "usage", "cache_dir")
        }
        plugin.tflite_plugin_destroy_delegate(handle)


def load_delegate(library: str | os.PathLike[str], options: Mapping[str, object] | None = None) -> Delegate:
    """Opens one of Redpoll's GPU libraries. The package has "libtensorflowlite_gpu_delegate.so" itself.

    Args:
        options: Fields of TfLiteGpuDelegateOptionsV2, such as `{"inference_priority1": 2}`.

    Raises:
        OSError: The library can't be opened.
        ValueError: It is another runtime's, or the options are invalid.
    """
    return Delegate(library, options)


def arguments_of(delegates: Sequence[object] | None) -> dict[str, str]:
    """The Interpreter arguments that the delegates stand for. The last one counts."""
    arguments: dict[str, str] = {}
    for delegate in delegates or ():
        if not isinstance(delegate, Delegate):
            raise ValueError(f"{delegate!r} is not from redpoll.load_delegate, so it {_FOREIGN}")
        arguments = delegate._arguments
    return arguments


def _encode(value: object) -> bytes:
    return os.fsencode(str(int(value) if isinstance(value, bool) else value))
