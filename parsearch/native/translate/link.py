"""Links translated functions into one optimised object file that needs nothing of Numba to run."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core.registry import cpu_target

from parsearch.errors import GameError
from parsearch.native.program import ENTRY_ARGUMENTS, FAULT, target_machine
from parsearch.native.translate.cells import I64
from parsearch.native.translate.translator import Translated, Translator

_INLINING_THRESHOLD = 1000
_C_LIBRARY = {
    *("memcpy", "memmove", "memset", "memcmp", "bcmp"),
    *("exp", "log", "log2", "log10", "pow", "sin", "cos", "tanh", "fmod"),
}


def link(translator: Translator, entries: Mapping[str, Translated], cold: Collection[str]) -> bytes:
    """Each entry becomes `int64 name(void *record, int64, int64, int64)`. `cold` names stay out of line."""
    front = translator.library.create_ir_module("entries")
    for name, translated in entries.items():
        _define_entry(front, name, translated)
    for table in translator.tables.values():
        variable = table.declare(front)
        variable.initializer = ir.Constant(variable.value_type, bytearray(table.data))

    module = binding.parse_assembly(str(front))
    for part in translator.library.modules:
        module.link_in(binding.parse_assembly(str(part)))
    for library in translator.library.libraries:
        library._ensure_finalized()
        module.link_in(library._get_module_for_linking(), preserve=True)

    out_of_line = {
        function.symbol for function in translator.functions.values() if function.source.__name__ in cold
    }
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in entries:
            value.linkage = "internal"
        if value.name in out_of_line:
            value.add_function_attribute("noinline")

    machine = target_machine()
    tuning = binding.PipelineTuningOptions(speed_level=3)
    tuning.inlining_threshold = _INLINING_THRESHOLD
    tuning.slp_vectorization = tuning.loop_vectorization = False  # loops here are short
    builder = binding.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    _check_self_contained(module)
    return bytes(machine.emit_object(module))


def _define_entry(module: Any, name: str, translated: Translated) -> None:
    kind = ir.FunctionType(I64, [ir.IntType(8).as_pointer(), *[I64] * ENTRY_ARGUMENTS])
    function = ir.Function(module, kind, name)
    builder = ir.IRBuilder(function.append_basic_block())
    context = cpu_target.target_context
    status, result = translated.call_with_status(
        context, builder, function.args[: len(translated.argument_types)]
    )
    result = context.cast(builder, result, translated.return_type, types.int64)
    builder.ret(builder.select(status.is_error, I64(FAULT), result))


def _check_self_contained(module: Any) -> None:
    needed = {value.name for value in (*module.functions, *module.global_variables) if value.is_declaration}
    foreign = sorted(name for name in needed - _C_LIBRARY if not name.startswith("llvm."))
    if foreign:
        raise GameError(
            f"the game cannot be compiled, because it needs the interpreter (for {foreign[0]}); "
            "take print(), text, random numbers and new arrays out of the methods that the search calls"
        )
