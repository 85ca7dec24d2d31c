"""LiteRT's interpreter interface, over Redpoll's C API."""

from __future__ import annotations

import copy
import enum
import math
import operator
import os
import weakref
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from redpoll._delegate import Delegate, arguments_of, load_delegate
from redpoll._details import OperatorDetails, TensorDetails, describe
from redpoll._frame import Box, Pixels, write_frame
from redpoll._handles import Model, Options, Runner
from redpoll._library import UNRESOLVED_OPS, check, layout_version, lib, run, signals
from redpoll._metadata import Metadata, read_metadata
from redpoll._profile import Statistics, Step, profile, statistics
from redpoll._tensor import Array, Tensor
from redpoll._views import Views

__all__ = ["Delegate", "Interpreter", "OpResolverType", "SignatureRunner", "load_delegate"]

_RUNNING = object()
_T = TypeVar("_T")


@enum.unique
class OpResolverType(enum.Enum):
    """BUILTIN_REF selects the reference back end; the others all select the tuned one."""

    AUTO = 0
    BUILTIN = 1
    BUILTIN_REF = 2
    BUILTIN_WITHOUT_DEFAULT_DELEGATES = 3


class Interpreter:
    """Runs a model. It serves one thread at a time, and releases the GIL while it runs.

    Args:
        model_path: A model file. Give this or `model_content`.
        model_content: A model's bytes.
        experimental_delegates: From `load_delegate`. They give defaults for `backend` and the GPU's options.
        num_threads: How many threads a run may use; None means 1.
        experimental_op_resolver_type: BUILTIN_REF is another way to say `backend="reference"`.
        experimental_preserve_all_tensors: Keeps intermediate tensors for `get_tensor`, at a cost in speed and memory.
        backend: "cpu" (tuned kernels, the default), "reference" (plain kernels, to compare against), "gpu" (the best
            hardware device), or an API: "vulkan", "opencl" or "gles".
        device: Which of the API's devices, by its index in `redpoll.devices()`.
        fallback: Whether what the GPU can't run goes to the CPU, with one warning, instead of failing.
        precision: "fp32", or "fp16" to store floats as halves on the GPU. None follows `priorities`.
        fp32_operators: Operators that stay fp32 under "fp16": indices, types or names, as `redpoll verify` suggests.
        priorities: Any of "max_precision", "min_memory_usage" and "min_latency", the most important first.
        usage: "fast_single_answer" (the default), or "sustained_speed" to compile shapes into the shaders.
        cache_dir: A folder that keeps compiled shaders between processes.
        deadline_ms: Ends a load or a run that takes longer, with an error.
        memory_limit_mb: The most that tensors and packed weights may take; None means the machine's memory.
        max_nodes: The most operators and tensors that the model may have.
        max_nesting: How deep its loops, branches and calls may nest.
        max_folded_mb: The most that loading computes ahead from constants; the rest is left for the runs.
        input_names: For a frozen GraphDef, the tensors to feed, such as "images" or "images:0"; else its placeholders.
        output_names: Likewise, the tensors to compute; else the nodes that nothing reads.

    The other arguments tune LiteRT's own delegates, and change nothing.
    """

    def __init__(
        self,
        model_path: str | os.PathLike[str] | None = None,
        model_content: bytes | bytearray | memoryview | None = None,
        experimental_delegates: Sequence[object] | None = None,
        num_threads: int | None = None,
        experimental_op_resolver_type: OpResolverType = OpResolverType.AUTO,
        experimental_preserve_all_tensors: bool = False,
        experimental_disable_delegate_clustering: bool = False,
        experimental_default_delegate_latest_features: bool = False,
        experimental_compress_quantization_zero_points: bool = False,
        experimental_disable_delegate_node_fusion: bool = False,
        experimental_force_delegate_node_profiling: bool = False,
        *,
        backend: str | None = None,
        device: int | None = None,
        fallback: bool = True,
        precision: str | None = None,
        fp32_operators: Sequence[str | int] | None = None,
        priorities: Sequence[str] | None = None,
        usage: str | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
        deadline_ms: float | None = None,
        memory_limit_mb: float | None = None,
        max_nodes: int | None = None,
        max_nesting: int | None = None,
        max_folded_mb: int | None = None,
        input_names: Sequence[str] | None = None,
        output_names: Sequence[str] | None = None,
    ) -> None:
        delegated = arguments_of(experimental_delegates)
        signals.install()
        self._options = _runner_options(
            {
                "backend": _backend(
                    experimental_op_resolver_type, delegated.get("backend") if backend is None else backend
                ),
                "num_threads": num_threads,
                "device": device,
                "fallback": fallback,
                "precision": precision,
                "fp32_operators": fp32_operators,
                "priorities": delegated.get("priorities") if priorities is None else priorities,
                "usage": delegated.get("usage") if usage is None else usage,
                "cache_dir": delegated.get("cache_dir") if cache_dir is None else cache_dir,
                "deadline_ms": deadline_ms,
                "memory_limit_mb": memory_limit_mb,
            }
        ) | {"preserve_tensors": "true" if experimental_preserve_all_tensors else "false"}
        limits = {"max_nodes": max_nodes, "max_nesting": max_nesting, "max_folded_mb": max_folded_mb}
        loading = {name: str(limit) for name, limit in limits.items() if limit is not None}
        loading |= {"input_names": _names(input_names), "output_names": _names(output_names)}
        self._model = Model(_source(model_path, model_content), Options(self._options | loading))
        status = lib.redpoll_model_check_operators(self._model.handle)
        if status != UNRESOLVED_OPS:  # LiteRT reports those from allocate_tensors().
            check(status, ValueError)
        self._compress_zero_points = experimental_compress_quantization_zero_points
        self._create_runner()

    def _create_runner(self) -> None:
        self._runner = Runner.create(self._model, Options(self._options))
        self._argument = self._runner.argument
        self._inputs = {tensor.index: tensor for tensor in self._runner.inputs}
        self._outputs = {tensor.index: tensor for tensor in self._runner.outputs}
        self._views = Views(self._runner, self._inputs, self._outputs)  # Empty until allocation.
        self._signatures: dict[str, Runner] = {}
        self._allocated = False
        # Whatever forbids moving tensors: a weak reference for each live view, and _RUNNING during a run.
        self._holds: list[object] = []

    def clone(self) -> Interpreter:
        """Another interpreter with the same options and shared weights, for another thread. It starts as if loaded."""
        other = copy.copy(self)
        other._create_runner()
        return other

    @property
    def experimental_compress_quantization_zero_points(self) -> bool:
        return self._compress_zero_points

    def allocate_tensors(self) -> None:
        """Plans for the present input shapes. After a resize, this also clears the state of recurrent operators."""
        self._check_unheld()
        if not self._allocated:
            self._runner.prepare()
            self._runner.reset_state()
            self._allocated = True
            self._views.renew()

    def resize_tensor_input(self, input_index: SupportsIndex, tensor_size: ArrayLike, strict: bool = False) -> None:
        """Gives the input with this tensor index a new shape. `strict` allows only open dimensions to change."""
        self._check_unheld()
        index = operator.index(input_index)
        if index not in self._inputs and any(detail["index"] == index for detail in self.get_output_details()):
            return  # Recipes for batching resize outputs too, whose shapes follow from the inputs'.
        tensor = self._input(input_index)
        size = np.array(tensor_size, np.int64)
        if size.ndim != 1:
            raise ValueError(f"tensor_size must be a list of dimensions, not an array of rank {size.ndim}")
        shape, declared = tuple(size.tolist()), tensor.declared_shape
        if strict and (len(shape) != len(declared) or any(d not in (-1, s) for d, s in zip(declared, shape))):
            raise RuntimeError(
                f'input "{tensor.name}" is declared as {list(declared)}, which {list(shape)} does not fit; '
                "change only the dimensions that are -1, or pass strict=False"
            )
        if shape != tensor.shape:
            tensor.resize(shape)
            self._allocated = False
            self._views.drop()

    # The next three methods are the whole cost of running a tiny model, so their usual paths call no helper.

    def set_tensor(self, tensor_index: SupportsIndex, value: ArrayLike) -> None:
        """Copies `value` into an input. Its type and shape must be the tensor's."""
        if self._holds:
            self._check_idle()
        try:
            view, dtype, shape = self._views.inputs[tensor_index]
            if value.dtype is dtype and value.shape == shape:  # type: ignore[union-attr]
                view[...] = value
                return
        except (KeyError, TypeError, AttributeError):
            pass
        tensor = self._input(tensor_index)
        self._check_allocated(ValueError)
        tensor.write(value)
        self._views.renew()

    def invoke(self) -> None:
        """Runs the model on the inputs that were set."""
        holds = self._holds
        if holds or not self._allocated:
            self._check_unheld()
            self._check_allocated(RuntimeError)
        holds.append(_RUNNING)
        try:
            status = run(self._argument)
        finally:  # KeyboardInterrupt arrives here, just after the run.
            holds.remove(_RUNNING)
            if layout_version(self._argument) != self._views.layout:
                self._views.renew()
        if status:
            check(status, RuntimeError)

    def start(self) -> None:
        """As `invoke`, but returns once a GPU has its work. The next inputs may then be set."""
        self._holding(Runner.start)
        self._views.withhold_outputs()

    def wait(self) -> None:
        """Waits for the run that `start` began, and raises what went wrong in it. Reading a tensor does so, too."""
        self._check_idle()
        self._views.release_outputs()
        self._runner.wait()

    def get_tensor(self, tensor_index: SupportsIndex, subgraph_index: int = 0) -> Array:
        """A copy of a tensor's value. Strings come as `bytes` objects, and rank 0 as a scalar."""
        if self._holds:
            self._check_idle()
        if not subgraph_index:
            try:
                return self._views.readers[tensor_index]()
            except (KeyError, TypeError):
                pass
        if self._views.withheld:
            self.wait()
        return self._tensor(tensor_index, subgraph_index).read()

    def tensor(self, tensor_index: SupportsIndex) -> Callable[[], Array]:
        """A function that returns a view of a tensor's memory, writable for an input or an output.

        Keep the function, not the view: the interpreter refuses to allocate, resize or run while a view is alive.
        """

        index = operator.index(tensor_index)
        views, holds = self._views, self._holds

        def view() -> Array:
            if holds:
                self._check_idle()
            make = views.makers.get(index)
            array = make() if make else self._first_view(index)
            holds.append(weakref.ref(array, holds.remove))
            return array

        return view

    def set_frame(
        self,
        tensor_index: SupportsIndex,
        pixels: Pixels,
        format: str | None = None,
        *,
        rotation: int = 0,
        video_range: bool = False,
        fit: str = "stretch",
        padding: float = 0,
        bgr: bool = False,
        mean: ArrayLike | None = None,
        std: ArrayLike | None = None,
        batch_index: int = 0,
    ) -> Box:
        """Turns, resizes, normalises and quantises a picture into an input, and returns where it lies there.

        Args:
            pixels: uint8 [height, width, channels]; for YUV [height * 3 / 2, width], or a tuple of the planes.
            format: "rgb", "bgr", "rgba", "bgra", "grey", "nv21", "nv12" or "i420". None is grey, RGB or RGBA.
            rotation: Degrees clockwise that make it upright.
            video_range: Whether YUV runs from 16 to 235.
            fit: "stretch", "crop", or "letterbox" with the grey of `padding`.
            bgr: Whether the model takes blue first.
            mean, std: The input gets (pixel - mean) / std. Without either, the metadata or else the type decides.
        """
        tensor = self._input(tensor_index)
        self._check_allocated(ValueError)
        self._check_idle()
        return write_frame(tensor, pixels, format, rotation, video_range, fit, padding, bgr, mean, std, batch_index)

    def get_metadata(self) -> Metadata:
        """What the model says of itself, of its inputs' normalisation and of its outputs' labels."""
        return read_metadata(self._runner)

    def reset_all_variables(self) -> None:
        """Clears the state of recurrent operators."""
        self._check_idle()
        self._runner.reset_state()

    def cancel(self) -> None:
        """From another thread, ends the run in progress with a RuntimeError. The interpreter stays usable."""
        lib.redpoll_runner_cancel(self._runner.handle)

    def set_options(self, **changes: Any) -> None:
        """Sets `num_threads`, `backend`, limits or GPU options. Tensors and state stay; a failure changes nothing."""
        self._check_unheld()
        options = self._options | _runner_options(changes)
        self._runner.set_options(Options(options))
        self._options = options
        if self._allocated:
            self._views.renew()

    def get_options(self) -> dict[str, Any]:
        """What `set_options` takes, as it was resolved: "backend" is the one in use, for example."""
        option = self._runner.option
        return {
            "backend": option("backend"),
            "num_threads": int(option("threads")),
            "device": int(option("device")) if option("device") else None,
            "fallback": option("fallback") == "true",
            "precision": option("precision"),
            "fp32_operators": option("fp32_operators").split(",") if option("fp32_operators") else None,
            "priorities": option("priorities").split(","),
            "usage": option("usage"),
            "cache_dir": option("cache_dir") or None,
            "deadline_ms": int(option("deadline_ms")) or None,
            "memory_limit_mb": int(option("memory_limit_mb")) or None,
        }

    def get_placement(self, subgraph_index: int = 0) -> list[dict[str, Any]]:
        """For each operator: its "index", its name as "op", the "backend" that runs it, and the "reason"."""
        self._check_idle()
        return self._runner.placement(subgraph_index)

    def get_counters(self) -> dict[str, int]:
        """What the GPU has done since the options were last set: dispatches, bytes copied, and more."""
        return self._runner.counters()

    def profile(self) -> list[Step]:
        """Runs as `invoke` does, and returns each step's time and work. The first call is slow, so take a later one."""
        return self._holding(profile)

    def get_statistics(self) -> Statistics:
        """The model's multiply-adds and memory at the present input shapes."""
        return self._holding(statistics)

    def get_input_details(self) -> list[TensorDetails]:
        return [describe(tensor) for tensor in self._runner.inputs]

    def get_output_details(self) -> list[TensorDetails]:
        return [describe(tensor) for tensor in self._runner.outputs]

    def get_tensor_details(self, subgraph_index: int = 0) -> list[TensorDetails]:
        """Leaves out the tensors of a GraphDef whose type only a run reveals."""
        tensors = (self._tensor(i, subgraph_index) for i in range(self._tensor_count(subgraph_index)))
        return [describe(tensor) for tensor in tensors if tensor.type_name != "unknown"]

    def num_subgraphs(self) -> int:
        return int(lib.redpoll_model_graph_count(self._model.handle))

    def get_signature_list(self) -> dict[str, dict[str, list[str]]]:
        runners = {key: self._signature(key) for key in sorted(self._model.signature_keys())}
        return {key: {"inputs": [*r.named_inputs()], "outputs": [*r.named_outputs()]} for key, r in runners.items()}

    def get_signature_runner(self, signature_key: str | None = None) -> SignatureRunner:
        """A callable for one signature. The key may be left out where the model has exactly one."""
        if signature_key is None:
            keys = list(self._model.signature_keys())
            if len(keys) != 1:
                remedy = f"pass one of {keys}" if keys else "use set_tensor(), invoke() and get_tensor()"
                raise ValueError(f"the model has {len(keys)} signatures; {remedy}")
            signature_key = keys[0]
        return SignatureRunner(self, signature_key)

    def _get_ops_details(self) -> list[OperatorDetails]:
        """The main graph's operators as the file has them. Private in LiteRT too, yet widely used."""
        return [
            {
                "index": index,
                "op_name": name,
                "inputs": np.array(inputs, np.int32),
                "outputs": np.array(outputs, np.int32),
                "operand_types": [self._tensor(i).scalar_type for i in inputs if i != -1],
                "result_types": [self._tensor(i).scalar_type for i in outputs if i != -1],
            }
            for index, (name, inputs, outputs) in enumerate(self._model.operators(0))
        ]

    def _holding(self, call: Callable[[Runner], _T]) -> _T:
        self._check_unheld()
        self._check_allocated(RuntimeError)
        self._holds.append(_RUNNING)
        try:
            return call(self._runner)
        finally:
            self._holds.remove(_RUNNING)
            self._views.renew()

    def _first_view(self, index: int) -> Array:
        if self._views.withheld and index not in self._inputs:
            self.wait()
        make = self._tensor(index).view_maker(owner=self._runner)
        array = make()
        if index not in self._inputs and index not in self._outputs:
            array.flags.writeable = False  # It may lie in the mapped file.
        elif self._allocated:
            self._views.makers[index] = make
        return array

    def _signature(self, key: str) -> Runner:
        if key not in self._signatures:
            keys = self._model.signature_keys()
            if key not in keys:
                raise ValueError(f"the model has no signature {key!r}; its signatures are {list(keys)}")
            self._signatures[key] = self._runner.signature(keys[key])
        return self._signatures[key]

    def _tensor_count(self, graph: int) -> int:
        if not 0 <= graph < self.num_subgraphs():
            raise ValueError(f"subgraph index {graph} is out of range; the model has {self.num_subgraphs()} subgraphs")
        return int(lib.redpoll_model_tensor_count(self._model.handle, graph))

    def _tensor(self, index: SupportsIndex, graph: int = 0) -> Tensor:
        index, count = operator.index(index), self._tensor_count(graph)
        if not 0 <= index < count:
            raise ValueError(f"tensor index {index} is out of range; the graph has {count} tensors")
        return self._runner.tensor(graph, index)

    def _input(self, index: SupportsIndex) -> Tensor:
        if tensor := self._inputs.get(operator.index(index)):
            return tensor
        raise ValueError(
            f'tensor {index} ("{self._tensor(index).name}") is not an input; '
            f"the inputs have the indices {list(self._inputs)}"
        )

    def _check_allocated(self, error: type[Exception]) -> None:
        if not self._allocated:
            raise error("tensors are not allocated; call allocate_tensors() after loading and after each resize")

    def _check_idle(self) -> None:
        if _RUNNING in self._holds:
            raise RuntimeError("the interpreter is running in another thread; give each thread its own")

    def _check_unheld(self) -> None:
        self._check_idle()
        if self._holds:
            raise RuntimeError(
                "there is at least 1 reference to internal data in the interpreter, a NumPy view from tensor(); "
                "delete or copy the view, and keep only the function that tensor() returned"
            )


class SignatureRunner:
    """Calls one signature: `runner(x=array)` resizes, runs and returns the outputs by name."""

    def __init__(self, interpreter: Interpreter, signature_key: str) -> None:
        self._interpreter = interpreter
        self._runner = interpreter._signature(signature_key)
        self._inputs = self._runner.named_inputs()
        self._outputs = self._runner.named_outputs()
        self._views = Views(self._runner, self._inputs, self._outputs)
        # A signature of the main graph has the interpreter's own tensors.
        self._is_main = not self._runner.tensor_addresses().isdisjoint(interpreter._runner.tensor_addresses())

    def __call__(self, /, **inputs: ArrayLike) -> dict[str, Array]:
        if inputs.keys() != self._inputs.keys():
            raise ValueError(f"the signature takes the inputs {list(self._inputs)} but got {list(inputs)}")
        interpreter, views = self._interpreter, self._views
        if interpreter._holds:
            interpreter._check_unheld()
        interpreter._holds.append(_RUNNING)
        try:
            self._feed(inputs)
            check(run(self._runner.argument), RuntimeError)
            if self._is_main:
                interpreter._allocated = True
            views.renew()
            return {name: read() for name, read in views.readers.items()}
        finally:
            interpreter._holds.remove(_RUNNING)
            if interpreter._allocated:
                interpreter._views.renew()

    def _feed(self, inputs: dict[str, ArrayLike]) -> None:
        self._views.renew()
        for name, value in inputs.items():
            array = np.asarray(value)
            view, dtype, shape = self._views.inputs.get(name, (array, None, None))
            if array.dtype is dtype and array.shape == shape:
                view[...] = array
                continue
            tensor = self._inputs[name]
            if array.shape != tensor.shape:
                tensor.resize(array.shape)
                self._runner.reset_state()
            tensor.write(array)

    def get_input_details(self) -> dict[str, TensorDetails]:
        return {name: describe(tensor) for name, tensor in self._inputs.items()}

    def get_output_details(self) -> dict[str, TensorDetails]:
        return {name: describe(tensor) for name, tensor in self._outputs.items()}


def _source(path: str | os.PathLike[str] | None, content: bytes | bytearray | memoryview | None) -> str | bytes:
    if path and content:
        raise ValueError("give `model_path` or `model_content`, not both")
    if path:
        return os.fsdecode(path)
    if content is None:
        raise ValueError("`model_path` or `model_content` must be specified")
    if not isinstance(content, (bytes, bytearray, memoryview)):
        raise ValueError(f"`model_content` must be bytes, not {type(content).__name__}; a path goes in `model_path`")
    return bytes(content)  # Copies only a buffer that could change under the model.


def _names(names: Sequence[str | int] | None) -> str:
    return names if isinstance(names, str) else ",".join(map(str, () if names is None else names))


def _runner_options(arguments: dict[str, Any]) -> dict[str, str]:
    """Interpreter's arguments as the library spells them."""
    spellings: dict[str, Callable[[Any], str]] = {
        "num_threads": lambda count: str(_threads(count)),
        "backend": lambda name: "cpu" if name is None else str(name),
        "device": lambda index: "" if index is None else str(index),
        "fallback": lambda allowed: "true" if allowed else "false",
        "precision": lambda name: "" if name is None else str(name),
        "fp32_operators": _names,
        "priorities": _names,
        "usage": lambda name: "fast_single_answer" if name is None else str(name),
        "cache_dir": lambda path: "" if path is None else os.fsdecode(path),
        "deadline_ms": _limit,
        "memory_limit_mb": _limit,
    }
    if unknown := sorted(arguments.keys() - spellings.keys()):
        raise TypeError(f"{unknown[0]} is no option that can change; those are {', '.join(spellings)}")
    return {name.removeprefix("num_"): spellings[name](value) for name, value in arguments.items()}


def _limit(amount: float | None) -> str:
    return "0" if amount is None or amount == math.inf else str(math.ceil(amount))


def _threads(count: int | None) -> int:
    if count is not None and (not isinstance(count, int) or count < 1):
        raise ValueError(f"num_threads must be an int of at least 1, not {count!r}")
    return int(count or 1)


def _backend(resolver: OpResolverType, backend: str | None) -> str:
    # By name, so that LiteRT's and TensorFlow's own enums serve too.
    name = getattr(resolver, "name", None)
    if name not in OpResolverType.__members__:
        raise ValueError(f"experimental_op_resolver_type must be an OpResolverType, not {resolver!r}")
    if backend is not None:
        return str(backend)
    return "reference" if name == "BUILTIN_REF" else "cpu"
