"""Links translated functions into one optimised object file that needs nothing of Numba to run."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core.registry import cpu_target

from parsearch.compiler.machine_code import ENTRY_ARGUMENTS, FAULT, target_machine
from parsearch.compiler.translate.cells import I64
from parsearch.compiler.translate.translator import Translated, Translator
from parsearch.errors import GameError

_INLINE_INSTRUCTIONS = 1500
_C_LIBRARY = {
    *("memcpy", "memmove", "memset", "memcmp", "bcmp"),
    *("exp", "log", "log2", "log10", "pow", "sqrt", "sin", "cos", "tanh", "fmod"),
}


def link(translator: Translator, entries: Mapping[str, Translated], out_of_line: Collection[object]) -> bytes:
    """Each entry becomes `int64 name(void *record, int64, ...)`, with `ENTRY_ARGUMENTS` ints.

    The functions in `out_of_line` are never inlined.
    """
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

    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in entries:
            value.linkage = "internal"
    machine = target_machine()
    functions = translator.functions.values()
    _choose_inlining(module, machine, {each.symbol for each in functions if each.source in out_of_line})

    tuning = binding.PipelineTuningOptions(speed_level=3)
    tuning.slp_vectorization = tuning.loop_vectorization = False  # loops here are short
    builder = binding.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    _check_self_contained(module)
    return bytes(machine.emit_object(module))


def _choose_inlining(module: Any, machine: Any, out_of_line: set[str]) -> None:
    """Inline all that is small. LLVM's own choice takes the calls behind a few error checks for cold."""
    builder = binding.create_pass_builder(machine, binding.PipelineTuningOptions(speed_level=1))
    tidy = binding.create_new_module_pass_manager()
    tidy.add_sroa_pass()
    tidy.add_instruction_combine_pass()
    tidy.add_simplify_cfg_pass()
    tidy.run(module, builder)
    functions = {function.name: function for function in module.functions if not function.is_declaration}
    sizes: dict[str, int] = {}

    def size_at_a_call(name: str) -> int:
        if name in functions and name not in sizes:
            sizes[name] = _INLINE_INSTRUCTIONS  # seen only by a recursive call, which so rules inlining out
            text = str(functions[name])
            callees = re.findall(r'call [^@\n]*@"?([^"(]+)', text)
            size = text.count("\n  ") + sum(
                size_at_a_call(callee) for callee in callees if callee not in out_of_line
            )
            is_small = size < _INLINE_INSTRUCTIONS and name not in out_of_line
            sizes[name] = size if is_small else 0
            if is_small or name in out_of_line:
                functions[name].add_function_attribute("alwaysinline" if is_small else "noinline")
        return sizes.get(name, 0)

    for name in functions:
        size_at_a_call(name)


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
