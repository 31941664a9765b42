"""Compiled code as plain bytes, and how a process that has no Numba runs it."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import Any

ENTRY_ARGUMENTS = 4
FAULT = -(1 << 63)
"""What an entry returns when compiled code has raised."""

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, *[ctypes.c_int64] * ENTRY_ARGUMENTS)


@functools.cache
def processor() -> tuple[str, str, str]:
    """The triple, name and features of this machine's processor."""
    from llvmlite import binding

    try:
        features = binding.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every system
        features = ""
    return binding.get_process_triple(), binding.get_host_cpu_name(), features


def target_machine() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    triple, name, features = processor()
    target = binding.Target.from_triple(triple)
    # The relocation and code models are those that Numba's own JIT uses on each architecture.
    reloc = (
        "static" if target.name.startswith("x86") else "pic" if target.name.startswith("ppc") else "default"
    )
    return target.create_target_machine(name, features, opt=3, reloc=reloc, codemodel="jitdefault", jit=True)


class LoadedCode:
    """An object file in this process's memory. Calls release the GIL."""

    def __init__(self, code: bytes) -> None:
        from llvmlite import binding

        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
        self._engine.add_object_file(binding.ObjectFileRef.from_data(code))
        self._engine.finalize_object()

    def entry(self, name: str) -> Callable[..., int]:
        return _ENTRY(self._engine.get_function_address(name))
