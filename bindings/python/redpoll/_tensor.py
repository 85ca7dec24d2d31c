"""Moves data between the library's tensors and NumPy."""

from __future__ import annotations

import ctypes
import functools
import importlib
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from redpoll._library import String, check, lib, text

Array = NDArray[Any]

_STRING = 5
_PACKED = {"int4": (4, np.int8), "uint4": (4, np.uint8), "int2": (2, np.int8)}
_OPAQUE = ("resource", "variant")
_FROM_ML_DTYPES = ("bfloat16", "float8_e4m3fn", "float8_e5m2")


@functools.cache
def _scalar_type(name: str) -> type[Any]:
    if name == "string":
        return np.bytes_
    if name in _PACKED:
        return _PACKED[name][1]
    if name in _OPAQUE:
        return np.object_
    if name in _FROM_ML_DTYPES:
        try:
            scalar: type[Any] = getattr(importlib.import_module("ml_dtypes"), name)
        except ImportError as error:
            raise ValueError(f"NumPy has no {name}; install the ml_dtypes package") from error
        return scalar
    try:
        return np.dtype(name).type
    except TypeError as error:
        raise ValueError(f"NumPy has no type for a tensor of type '{name}'") from error


def _dims(shape: Sequence[int]) -> ctypes.Array[ctypes.c_int64]:
    return (ctypes.c_int64 * len(shape))(*shape)


def _unpack(packed: Array, bits: int, scalar: type[Any], count: int) -> Array:
    # Each field goes to the top of a byte, so that the shift back down extends its sign.
    fields = packed[:, None] << np.arange(8 - bits, -1, -bits, dtype=np.uint8)
    unpacked: Array = fields.ravel()[:count].view(scalar) >> (8 - bits)
    return unpacked


def _pack(values: Array, bits: int) -> Array:
    shifts = np.arange(0, 8, bits, dtype=np.uint8)
    fields = np.pad(values.ravel().view(np.uint8) & (2**bits - 1), (0, -values.size % shifts.size))
    packed: Array = (fields.reshape(-1, shifts.size) << shifts).sum(axis=1, dtype=np.uint8)
    return packed


class Tensor:
    """A borrowed handle: whoever holds one also holds its runner."""

    def __init__(self, handle: ctypes.c_void_p) -> None:
        self.handle = handle
        self.index: int = lib.redpoll_tensor_index(handle)

    @property
    def _type(self) -> int:
        """0 for a GraphDef's tensor that learns its type only by running."""
        return int(lib.redpoll_tensor_type(self.handle))

    @property
    def name(self) -> str:
        return text(lib.redpoll_tensor_name(self.handle))

    @property
    def type_name(self) -> str:
        return text(lib.redpoll_type_name(self._type))

    @property
    def scalar_type(self) -> type[Any]:
        return _scalar_type(self.type_name)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(lib.redpoll_tensor_dims(self.handle)[: lib.redpoll_tensor_rank(self.handle)])

    @property
    def declared_shape(self) -> tuple[int, ...]:
        rank = ctypes.c_size_t()
        return tuple(lib.redpoll_tensor_declared_dims(self.handle, rank)[: rank.value])

    @property
    def viewable(self) -> bool:
        """Whether NumPy stores the elements as the library does."""
        return self._type not in (0, _STRING) and self.type_name not in _PACKED and self.type_name not in _OPAQUE

    def has_view(self) -> bool:
        return self.viewable and bool(lib.redpoll_tensor_data(self.handle))

    def resize(self, shape: Sequence[int]) -> None:
        check(lib.redpoll_tensor_resize(self.handle, _dims(shape), len(shape)), ValueError)

    def view(self) -> Array:
        """The tensor's own memory, good until its runner's layout changes."""
        return self.view_maker()()

    def view_maker(self, owner: object = None) -> Callable[[], Array]:
        """Each array that it makes keeps `owner` alive, and is itself kept alive by its slices."""
        if not self.viewable:
            raise ValueError(f'tensor "{self.name}" is {self.type_name}, which NumPy can\'t view; use get_tensor()')
        construct: Callable[..., Array] = np.ndarray
        return functools.partial(construct, self.shape, np.dtype(self.scalar_type), self._memory(owner))

    def read(self) -> Array:
        """A copy. As in LiteRT, a tensor of rank 0 gives a scalar."""
        array = self._copy()
        return array if array.ndim else array[()]

    def _copy(self) -> Array:
        if self.viewable:
            return self.view().copy()
        if self.type_name in _OPAQUE:
            raise ValueError(f'tensor "{self.name}" is a {self.type_name}, which has no value to read')
        shape, data = self.shape, np.frombuffer(self._memory(), np.uint8)
        if self._type == _STRING:
            spans = data.view(np.uintp).reshape(-1, 2).tolist()
            return np.array([ctypes.string_at(*span) for span in spans], dtype=object).reshape(shape)
        return _unpack(data, *_PACKED[self.type_name], math.prod(shape)).reshape(shape)

    def write(self, value: ArrayLike) -> None:
        """Copies `value` in. As in LiteRT, nothing is cast or broadcast."""
        array = np.asarray(value)
        is_text = array.dtype.kind in "SUOT"
        matches = is_text if self._type == _STRING else array.dtype.name == np.dtype(self.scalar_type).name
        if not matches:
            remedy = "str or bytes" if self._type == _STRING else f"an array of dtype {self.scalar_type.__name__}"
            raise ValueError(
                f'input "{self.name}" expects {self.type_name} {list(self.shape)} but got '
                f"{'string' if array.dtype.kind in 'SUT' else array.dtype.name} {list(array.shape)}; pass {remedy}"
            )
        if is_text:
            items = [self._encode(item) for item in array.ravel().tolist()]
            spans = [String(ctypes.cast(ctypes.c_char_p(item), ctypes.c_void_p), len(item)) for item in items]
            data: object = (String * len(spans))(*spans)
        else:
            dense = np.ascontiguousarray(array, dtype=self.scalar_type)
            if self.type_name in _PACKED:
                dense = _pack(dense, _PACKED[self.type_name][0])
            data = dense.ctypes
        check(lib.redpoll_tensor_write(self.handle, self._type, _dims(array.shape), array.ndim, data), ValueError)

    def _encode(self, item: object) -> bytes:
        if isinstance(item, str):
            return item.encode()
        if isinstance(item, bytes):
            return item
        raise ValueError(f'input "{self.name}" expects strings but got a {type(item).__name__}; pass str or bytes')

    def _memory(self, owner: object = None) -> Any:
        address, size = lib.redpoll_tensor_data(self.handle), lib.redpoll_tensor_byte_size(self.handle)
        if 0 in self.shape:
            return bytearray()
        if not address:
            raise ValueError(
                f'tensor "{self.name}" has no data; call allocate_tensors() and invoke(), and to read an '
                "intermediate tensor create the interpreter with experimental_preserve_all_tensors=True"
            )
        memory: Any = (ctypes.c_ubyte * size).from_address(address)
        memory.owner = owner
        return memory
