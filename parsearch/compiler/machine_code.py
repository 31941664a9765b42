"""Compiled code as plain bytes, and how a process runs it."""

from __future__ import annotations

import ctypes
import functools
import re
import sys
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

from parsearch.compiler.memory import address_of, allocate
from parsearch.compiler.schema import Schema
from parsearch.compiler.stops import Place
from parsearch.compiler.vectorising import vectorise_short_loops
from parsearch.errors import GameError

ENTRY_ARGUMENTS = 4
FAULT = -(1 << 63)
"""An entry that stops returns this plus its status; see stops.py."""
LEAST_RESULT = FAULT + (1 << 40)

_ENTRY = ctypes.CFUNCTYPE(
    ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p, *[ctypes.c_int64] * ENTRY_ARGUMENTS
)

ARENA_BYTES = 256 << 20
_STREAM_BYTES = 16 << 20
_STREAM_SLACK = 32  # bytes after its end that may still be written
_START_STACK_BYTES = 256 << 10


class Code(NamedTuple):
    assembly: bytes
    """The same for every processor, and compressed."""
    object_file: bytes
    schema: Schema
    places: tuple[Place, ...]
    """Those that a status can name."""
    advice: tuple[str, ...]
    """Likewise."""
    uses_arena: bool


@functools.cache
def processor() -> tuple[str, str, str]:
    """The triple, name and features of this machine's processor."""
    from llvmlite import binding

    try:
        features = binding.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every system
        features = ""
    return binding.get_process_triple(), binding.get_host_cpu_name(), features


def target_machine(level: int = 3) -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    triple, name, features = processor()
    target = binding.Target.from_triple(triple)
    # The models that LLVM's JIT is known to load on each architecture.
    reloc = (
        "static" if target.name.startswith("x86") else "pic" if target.name.startswith("ppc") else "default"
    )
    return target.create_target_machine(
        name, features, opt=level, reloc=reloc, codemodel="jitdefault", jit=True
    )


def object_file(assembly: bytes, level: int = 3) -> bytes:
    """For this machine's processor, at one of LLVM's levels of optimisation."""
    from llvmlite import binding

    machine = target_machine(level)
    text = zlib.decompress(assembly).decode()
    if not machine.triple.startswith("x86_64"):  # LLVM ends the process where it lacks this convention
        text = text.replace(" coldcc i1 @", " fastcc i1 @")
    module = binding.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    if level > 0:
        if "+avx2" in processor()[2]:  # the narrowest vectors that hold four words
            vectorise_short_loops(module, text, machine)
        tuning = binding.PipelineTuningOptions(speed_level=level)
        tuning.slp_vectorization = tuning.loop_vectorization = False  # other loops are too short to gain
        builder = binding.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
    return bytes(machine.emit_object(module))


def take_math_from(library: ctypes.CDLL, code: Code) -> None:
    """Left to itself, LLVM takes `pow` and the rest from whichever loaded library has them."""
    from llvmlite import binding

    for name in re.findall(
        r"^declare double @(\w+)\(", zlib.decompress(code.assembly).decode(), re.MULTILINE
    ):
        binding.add_symbol(name, ctypes.cast(library[name], ctypes.c_void_p).value)


class LoadedCode:
    """An object file in this process's memory, with an arena of its own. Calls release the GIL."""

    def __init__(self, code: Code) -> None:
        from llvmlite import binding

        if sys.platform == "win32":  # where Python's own come from; those of msvcrt round otherwise
            take_math_from(ctypes.CDLL("ucrtbase"), code)
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
        self._engine.add_object_file(binding.ObjectFileRef.from_data(code.object_file))
        self._engine.finalize_object()
        self._arena = allocate(ARENA_BYTES if code.uses_arena else _STREAM_SLACK)
        self.stream = allocate(_STREAM_BYTES + _STREAM_SLACK)
        arena, stream = address_of(self._arena), address_of(self.stream)
        limits = arena, arena + len(self._arena), stream, stream + _STREAM_BYTES
        if self.entry("start")(_START_STACK_BYTES, None, *limits) != 0:
            raise GameError(
                "the game's constant sets and dicts cannot be set up in compiled code; drop @compiled"
            )

    def entry(self, name: str) -> Callable[..., int]:
        """It takes the bytes of stack that it may use, its struct's address, and `ENTRY_ARGUMENTS` ints."""
        return _ENTRY(self._engine.get_function_address(f"entry.{name}"))
