"""The dicts that describe tensors and operators, with LiteRT's keys."""

from __future__ import annotations

from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from redpoll._library import lib
from redpoll._tensor import Tensor


class QuantizationParameters(TypedDict):
    scales: NDArray[np.float32]
    zero_points: NDArray[np.int32]
    quantized_dimension: int
    block_size: int


class TensorDetails(TypedDict):
    name: str
    index: int
    shape: NDArray[np.signedinteger[Any]]
    shape_signature: NDArray[np.signedinteger[Any]]
    dtype: type[Any]
    quantization: tuple[float, int]
    quantization_parameters: QuantizationParameters
    sparsity_parameters: dict[str, Any]


class OperatorDetails(TypedDict):
    index: int
    op_name: str
    inputs: NDArray[np.int32]
    outputs: NDArray[np.int32]
    operand_types: list[type[Any]]
    result_types: list[type[Any]]


def _dimensions(shape: tuple[int, ...]) -> NDArray[np.signedinteger[Any]]:
    """As int32, like LiteRT's, unless one is too large for that."""
    return np.array(shape, np.int32 if max(shape, default=0) < 2**31 else np.int64)


def describe(tensor: Tensor) -> TensorDetails:
    quantization = lib.redpoll_tensor_quantization(tensor.handle)
    scales = quantization.scales[: quantization.count]
    zero_points = quantization.zero_points[: quantization.count]
    return {
        "name": tensor.name,
        "index": tensor.index,
        "shape": _dimensions(tensor.shape),
        "shape_signature": _dimensions(tensor.declared_shape),
        "dtype": tensor.scalar_type,
        "quantization": (scales[0], zero_points[0]) if quantization.count == 1 else (0.0, 0),
        "quantization_parameters": {
            "scales": np.array(scales, np.float32),
            "zero_points": np.array(zero_points, np.int32),
            "quantized_dimension": quantization.axis,
            "block_size": quantization.block_size,
        },
        "sparsity_parameters": {},
    }
