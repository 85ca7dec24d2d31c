"""Hands NumPy's pictures to the library, without a copy where their strides allow."""

from __future__ import annotations

import ctypes
from typing import NamedTuple, Union

import numpy as np
from numpy.typing import ArrayLike

from redpoll._library import Frame, Plane, Preprocessing, check, lib
from redpoll._tensor import Array, Tensor

Pixels = Union[ArrayLike, "tuple[ArrayLike, ...]"]

# In the order of the library's enums, with the channels of each plane.
_FORMATS = {
    "rgb": (3,),
    "bgr": (3,),
    "rgba": (4,),
    "bgra": (4,),
    "grey": (1,),
    "nv21": (1, 2),
    "nv12": (1, 2),
    "i420": (1, 1, 1),
}
_FITS = ("stretch", "crop", "letterbox")
_MOST_CHANNELS = 4


class Box(NamedTuple):
    """Where a frame lies in an input, in shares of the input's width and height."""

    left: float
    top: float
    right: float
    bottom: float


def write_frame(
    tensor: Tensor,
    pixels: Pixels,
    format: str | None,
    rotation: int,
    video_range: bool,
    fit: str,
    padding: float,
    bgr: bool,
    mean: ArrayLike | None,
    std: ArrayLike | None,
    batch_index: int,
) -> Box:
    arrays = [_as_plane(part) for part in (pixels if isinstance(pixels, tuple) else [pixels])]
    if format is None:
        format = {1: "grey", 4: "rgba"}.get(arrays[0].shape[2], "rgb")
    for name, value, allowed in (("format", format, _FORMATS), ("fit", fit, _FITS)):
        if value not in allowed:
            raise ValueError(f"{name} can't be {value!r}; use one of {', '.join(allowed)}")
    height, width = _size(arrays, format)
    if len(arrays) < len(_FORMATS[format]):
        arrays = [np.ascontiguousarray(arrays[0])]
    frame = Frame(list(_FORMATS).index(format), width, height, rotation, video_range)
    for position, array in enumerate(arrays):
        size = 1 + sum((count - 1) * stride for count, stride in zip(array.shape, array.strides))
        strides = (stride if count > 1 else 0 for count, stride in zip(array.shape[:2], array.strides))
        frame.planes[position] = Plane(array.ctypes.data, size, *strides)

    how = Preprocessing(_FITS.index(fit), bgr, padding, batch_index)
    if mean is not None or std is not None:
        means, deviations = np.broadcast_arrays(np.ravel(0 if mean is None else mean), 1 if std is None else std)
        if not 1 <= means.size <= _MOST_CHANNELS:
            raise ValueError(f"mean and std have {means.size} values; give one, or one a channel")
        how.count, how.mean, how.stddev = means.size, tuple(means.flat), tuple(deviations.flat)
    box = (ctypes.c_float * 4)()
    check(lib.redpoll_tensor_write_frame(tensor.handle, frame, how, box), ValueError)
    return Box(*box)


def _as_plane(pixels: ArrayLike) -> Array:
    """[rows, columns, channels], with strides that the library takes."""
    array = np.asarray(pixels)
    if array.dtype != np.uint8 or array.ndim not in (2, 3) or array.size == 0:
        raise ValueError(
            f"a frame is uint8 [height, width, channels] or [height, width], not {array.dtype} {list(array.shape)}"
        )
    array = np.atleast_3d(array)
    (_, columns, channels), (row, pixel, channel) = array.shape, array.strides
    fits = (channel == 1 or channels == 1) and channels <= pixel <= _MOST_CHANNELS and row >= columns * pixel
    return array if fits else np.ascontiguousarray(array)


def _size(arrays: list[Array], format: str) -> tuple[int, int]:
    channels = _FORMATS[format]
    height, width, depth = arrays[0].shape
    if len(arrays) == 1 and len(channels) > 1:
        if depth == 1 and height % 3 == 0 and width % 2 == 0:
            return height // 3 * 2, width
        wanted = "[height * 3 / 2, width], or a tuple of its planes"
    else:
        shapes = [(height, width, channels[0]), *(((height + 1) // 2, (width + 1) // 2, c) for c in channels[1:])]
        if [array.shape for array in arrays] == shapes:
            return height, width
        wanted = ", ".join(str(list(shape)) for shape in shapes)
    raise ValueError(f"{format} pixels are {wanted}, not {', '.join(str(list(a.shape)) for a in arrays)}")
