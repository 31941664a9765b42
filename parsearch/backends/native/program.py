"""A game compiled together with the search: plain data that any worker can load without Numba."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

ENTRY_ARGUMENTS = 3
FAULT = -(1 << 63)
"""What an entry returns when compiled code has raised."""

MAX_MOVES = 1024
MAX_HISTORY = 1024  # earlier positions that can count towards a repetition
MOVE_WORDS = 2  # a move and its rank
CHILD_HEADER_WORDS = 3  # in the table's notes on children: the move, the hash, the sign of the value or 0
STACK_MOVES = 1 << 20  # of all the nodes on a line together

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, *[ctypes.c_int64] * ENTRY_ARGUMENTS)


class Shape(NamedTuple):
    """The size of a record, and each field's offset and `struct` code. Embedded fields have dotted names."""

    size: int
    fields: dict[str, tuple[int, str]]


class Program(NamedTuple):
    key: str
    code: bytes
    searcher: Shape
    node: Shape
    board_size: int
    key_words: int
    bucket_words: int
    scored: bool
    repeats: bool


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
    """A program's machine code in this process's memory. Calls release the GIL."""

    def __init__(self, program: Program) -> None:
        from llvmlite import binding

        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
        self._engine.add_object_file(binding.ObjectFileRef.from_data(program.code))
        self._engine.finalize_object()

    def entry(self, name: str) -> Callable[[int, int, int, int], int]:
        return _ENTRY(self._engine.get_function_address(name))
