"""Owners of the library's options, models and runners."""

from __future__ import annotations

import os
import weakref
from collections.abc import Mapping
from ctypes import POINTER, c_char_p, c_size_t, c_void_p
from typing import Any

from redpoll import _library
from redpoll._library import check, lib, new_handle, text
from redpoll._tensor import Tensor


def _free_with(owner: object, free: Any, handle: c_void_p) -> None:
    # At exit a daemon thread may still be inside a run, so the process's end does the freeing.
    weakref.finalize(owner, free, handle).atexit = False


class Options:
    def __init__(self, values: Mapping[str, str]) -> None:
        self.handle = new_handle(lib.redpoll_options_create)
        _free_with(self, lib.redpoll_options_free, self.handle)
        for name, value in values.items():
            check(lib.redpoll_options_set(self.handle, name.encode(), os.fsencode(value)), ValueError)


class Model:
    def __init__(self, source: bytes | str, options: Options) -> None:
        """`source` is the model's content, which the library borrows, or its path."""
        self._source = source
        if isinstance(source, bytes):
            self.handle = new_handle(lib.redpoll_model_load_memory, source, len(source), options.handle)
        elif "\0" in source:
            raise ValueError("model_path holds a null character; to load bytes, pass them as model_content")
        else:
            self.handle = new_handle(lib.redpoll_model_load_file, os.fsencode(source), options.handle)
        _free_with(self, lib.redpoll_model_free, self.handle)

    def signature_keys(self) -> dict[str, bytes]:
        count = lib.redpoll_model_signature_count(self.handle)
        return {text(key): key for key in (lib.redpoll_model_signature_key(self.handle, i) for i in range(count))}

    def operators(self, graph: int) -> list[tuple[str, list[int], list[int]]]:
        """Each operator's name, inputs and outputs."""
        operators = []
        info = _library.Operator()
        for index in range(lib.redpoll_model_operator_count(self.handle, graph)):
            check(lib.redpoll_model_operator(self.handle, graph, index, info), ValueError)
            operators.append((text(info.name), info.inputs[: info.input_count], info.outputs[: info.output_count]))
        return operators


class Runner:
    def __init__(self, model: Model, handle: c_void_p) -> None:
        self.model = model
        self.handle = handle
        self.argument = _library.as_argument(handle)
        _free_with(self, lib.redpoll_runner_free, handle)
        inputs = range(lib.redpoll_runner_input_count(handle))
        outputs = range(lib.redpoll_runner_output_count(handle))
        self.inputs = [Tensor(new_handle(lib.redpoll_runner_input, handle, i)) for i in inputs]
        self.outputs = [Tensor(new_handle(lib.redpoll_runner_output, handle, i)) for i in outputs]

    @classmethod
    def create(cls, model: Model, options: Options) -> Runner:
        return cls(model, new_handle(lib.redpoll_runner_create, model.handle, options.handle))

    def signature(self, key: bytes) -> Runner:
        return Runner(self.model, new_handle(lib.redpoll_runner_signature, self.handle, key))

    def named_inputs(self) -> dict[str, Tensor]:
        return {text(lib.redpoll_runner_input_name(self.handle, i)): tensor for i, tensor in enumerate(self.inputs)}

    def named_outputs(self) -> dict[str, Tensor]:
        return {text(lib.redpoll_runner_output_name(self.handle, i)): tensor for i, tensor in enumerate(self.outputs)}

    def tensor_addresses(self) -> set[int | None]:
        return {tensor.handle.value for tensor in self.inputs + self.outputs}

    def tensor(self, graph: int, index: int) -> Tensor:
        return Tensor(new_handle(lib.redpoll_runner_tensor, self.handle, graph, index))

    def prepare(self) -> None:
        check(lib.redpoll_runner_prepare(self.handle), RuntimeError)

    def start(self) -> None:
        check(lib.redpoll_runner_start(self.handle), RuntimeError)

    def wait(self) -> None:
        check(lib.redpoll_runner_wait(self.handle), RuntimeError)

    def set_options(self, options: Options) -> None:
        check(lib.redpoll_runner_set_options(self.handle, options.handle), ValueError)

    def option(self, name: str) -> str:
        value = c_char_p()
        check(lib.redpoll_runner_option(self.handle, name.encode(), value), ValueError)
        return os.fsdecode(value.value or b"")

    def placement(self, graph: int) -> list[dict[str, Any]]:
        entries, count = POINTER(_library.Placement)(), c_size_t()
        check(lib.redpoll_runner_placement(self.handle, graph, entries, count), ValueError)
        return [{"index": index} | _library.as_dict(entries[index]) for index in range(count.value)]

    def counters(self) -> dict[str, int]:
        counters = _library.Counters()
        check(lib.redpoll_runner_counters(self.handle, counters), ValueError)
        return _library.as_dict(counters)

    def reset_state(self) -> None:
        check(lib.redpoll_runner_reset_state(self.handle), RuntimeError)
