"""Lets Python's signal handlers run, and Ctrl-C work, while the main thread is inside the library."""

from __future__ import annotations

import atexit
import ctypes
import threading
from collections.abc import Generator
from typing import Any

CHECK = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)


class SignalRelay:
    def __init__(self, set_check: Any) -> None:
        self._set_check = set_check
        self._check: Any = None
        self._raised: list[BaseException] = []

    def install(self) -> None:
        """Does nothing on other threads, where Python runs no handlers."""
        if self._check is None and threading.current_thread() is threading.main_thread():
            checks = self._checks()
            next(checks)
            self._check = CHECK(checks.send)
            self._set_check(self._check, None)
            atexit.register(self._set_check, CHECK(), None)

    def reraise(self) -> None:
        """Raises what a handler raised during the call that has just ended."""
        if self._raised and threading.current_thread() is threading.main_thread():
            raised, self._raised = self._raised[0], []
            raise raised

    def _checks(self) -> Generator[int, object, None]:
        # Handlers run as soon as Python code does. A function would raise before its `try`; this resumes inside it.
        while True:
            try:
                while True:
                    yield len(self._raised)
            except GeneratorExit:
                return
            except BaseException as raised:
                self._raised.append(raised)
