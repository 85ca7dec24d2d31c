"""Runs TensorFlow Lite models. `Interpreter` stands in for LiteRT's class of that name."""

from redpoll._delegate import Delegate, load_delegate
from redpoll._details import OperatorDetails, QuantizationParameters, TensorDetails
from redpoll._frame import Box
from redpoll._library import cpu_tier, devices, version
from redpoll._switch import replace_tflite
from redpoll.interpreter import Interpreter, OpResolverType, SignatureRunner

__all__ = [
    "Box",
    "Delegate",
    "Interpreter",
    "OpResolverType",
    "OperatorDetails",
    "QuantizationParameters",
    "SignatureRunner",
    "TensorDetails",
    "cpu_tier",
    "devices",
    "load_delegate",
    "replace_tflite",
]
__version__ = version()
