"""Lets code that imports LiteRT's interpreter get Redpoll's."""

import importlib
import importlib.machinery
import importlib.util
import sys

from redpoll import interpreter


def replace_tflite() -> None:
    """Makes later imports of `tflite_runtime.interpreter` and `ai_edge_litert.interpreter` give `redpoll.interpreter`.

    Neither package need be installed. Where one is, its other modules stay as they are.
    """
    for name in ("tflite_runtime", "ai_edge_litert"):
        try:
            package = importlib.import_module(name)
        except ImportError:
            package = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None, is_package=True))
            sys.modules[name] = package
        vars(package)["interpreter"] = sys.modules[f"{name}.interpreter"] = interpreter
