"""A call from machine code to Python."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Callable

from parsearch.compiler.intrinsics import call_address
from parsearch.search.backend import Callback


class NativeCallback(Callback):
    address: int  # of a C function, or 0

    def attach(self, function: Callable[[], None]) -> None:
        def call() -> None:
            # A thread that is slow to leave its job gets this. It cannot pass machine code; a poll will do.
            with contextlib.suppress(SystemExit):
                function()

        self._function = pointer = ctypes.CFUNCTYPE(None)(call)  # which must be kept while it may run
        self.address = ctypes.cast(pointer, ctypes.c_void_p).value or 0

    def run(self) -> None:
        if self.address != 0:
            call_address(self.address)
