"""Runs TensorFlow Lite models. `Interpreter` stands in for LiteRT's class of that name."""

from redpoll._details import OperatorDetails, QuantizationParameters, TensorDetails
from redpoll._frame import Box
from redpoll._library import cpu_tier, devices, version
from redpoll.interpreter import Interpreter, OpResolverType, SignatureRunner

__all__ = [
    "Box",
    "Interpreter",
    "OpResolverType",
    "OperatorDetails",
    "QuantizationParameters",
    "SignatureRunner",
    "TensorDetails",
    "cpu_tier",
    "devices",
]
__version__ = version()
