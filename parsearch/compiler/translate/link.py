"""Links translated functions into one optimised object file that needs nothing of Numba to run."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core.registry import cpu_target

from parsearch.compiler.machine_code import ENTRY_ARGUMENTS, FAULT, OUT_OF_STACK, target_machine
from parsearch.compiler.translate import stack_guard
from parsearch.compiler.translate.cells import I64
from parsearch.compiler.translate.translator import Translated, Translator
from parsearch.errors import GameError

_INLINE_INSTRUCTIONS = 1500
_INLINE_COPY_WORDS = 16
_C_LIBRARY = {
    *("memcpy", "memmove", "memset", "memcmp", "bcmp"),
    *("exp", "log", "log2", "log10", "pow", "sqrt", "sin", "cos", "tanh", "fmod"),
}


def link(translator: Translator, entries: Mapping[str, Translated], out_of_line: Collection[object]) -> bytes:
    """Each entry becomes `int64 name(int64 stack_bytes, void *record, int64, ...)`.

    The functions in `out_of_line` are never inlined.
    """
    front = translator.library.create_ir_module("entries")
    stack_guard.define(front)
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
    out_of_line = out_of_line | {
        name for name, function in functions.items() if _holds_large_copies(function)
    }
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


def _holds_large_copies(function: Any) -> bool:
    """Inlined, they would take room in every frame of a recursion, and not only while they are in use."""
    return sum(map(int, re.findall(r"alloca \[(\d+) x i64\]", str(function)))) > _INLINE_COPY_WORDS


def _define_entry(module: Any, name: str, translated: Translated) -> None:
    kind = ir.FunctionType(I64, [I64, ir.IntType(8).as_pointer(), *[I64] * ENTRY_ARGUMENTS])
    function = ir.Function(module, kind, name)
    builder = ir.IRBuilder(function.append_basic_block())
    context = cpu_target.target_context
    stack_bytes, *arguments = function.args
    stack_guard.allow(builder, stack_bytes)
    status, result = translated.call_with_status(
        context, builder, arguments[: len(translated.argument_types)]
    )
    result = context.cast(builder, result, translated.return_type, types.int64)
    failure = builder.select(stack_guard.has_tripped(builder), I64(OUT_OF_STACK), I64(FAULT))
    builder.ret(builder.select(status.is_error, failure, result))


def _check_self_contained(module: Any) -> None:
    needed = {value.name for value in (*module.functions, *module.global_variables) if value.is_declaration}
    foreign = sorted(name for name in needed - _C_LIBRARY if not name.startswith("llvm."))
    if foreign:
        raise GameError(
            f"the game cannot be compiled, because it needs the interpreter (for {foreign[0]}); "
            "take print(), text, random numbers and new arrays out of the methods that the search calls"
        )
