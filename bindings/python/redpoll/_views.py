"""NumPy views of a runner's inputs and outputs, kept so that moving data needs no call into the library."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from redpoll._handles import Runner
from redpoll._library import layout_version
from redpoll._tensor import Array, Tensor


class Views:
    """They are good while the runner's layout version is `layout`."""

    def __init__(self, runner: Runner, inputs: Mapping[Any, Tensor], outputs: Mapping[Any, Tensor]) -> None:
        self._runner = runner
        self._input_tensors = inputs
        self._output_tensors = outputs
        self.drop()

    def drop(self) -> None:
        self.layout = -1
        # Those that NumPy can view. It builds a shape tuple at each access, so that is kept beside the view.
        self.inputs: dict[Any, tuple[Array, np.dtype[Any], tuple[int, ...]]] = {}
        self.readers: dict[Any, Callable[[], Array]] = {}  # For every output, what copies it out.
        self.makers: dict[Any, Callable[[], Array]] = {}  # Of new views, for those that the user has asked for.
        self.withheld: dict[Any, Callable[[], Array]] = {}  # The readers, while the outputs are on their way.

    def withhold_outputs(self) -> None:
        self.withheld, self.readers, self.makers = self.readers or self.withheld, {}, {}

    def release_outputs(self) -> None:
        self.readers, self.withheld = self.readers or self.withheld, {}

    def renew(self) -> None:
        layout = layout_version(self._runner.argument)
        if layout == self.layout:
            return
        self.drop()
        inputs = {key: tensor.view() for key, tensor in self._input_tensors.items() if tensor.has_view()}
        self.inputs = {key: (view, view.dtype, view.shape) for key, view in inputs.items()}
        self.readers = {key: _reader(tensor) for key, tensor in self._output_tensors.items()}
        self.layout = layout


def _reader(tensor: Tensor) -> Callable[[], Array]:
    if not tensor.has_view():
        return tensor.read
    view = tensor.view()
    return view.copy if view.ndim else functools.partial(view.__getitem__, ())
