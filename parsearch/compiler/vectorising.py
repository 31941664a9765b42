"""Runs the turns of a short fixed loop side by side, such as those over a bitboard's four directions.

LLVM unrolls such a loop before its vectoriser sees it, and then folds each turn differently, beyond repair.
So the functions that may hold one are first optimised by themselves, without unrolling.
"""

from __future__ import annotations

import graphlib
import re
from collections.abc import Collection
from typing import Any

_FUNCTION = re.compile(r'^define internal fastcc [^@\n]*(@"[^"]*")(\([^)]*\)).*\n(?:.+\n)*?}$', re.MULTILINE)
_CONSTANT = re.compile(r"^(@[\w.]+) = internal constant .*", re.MULTILINE)
_METADATA = re.compile(r"^!.*", re.MULTILINE)
_SYMBOL = re.compile(r'@"[^"]*"|@(?!llvm\.)[\w.]+')
_BLOCK = re.compile(r"^(\w+):$", re.MULTILINE)
_TARGET = re.compile(r"label %(\w+)")


def vectorise_short_loops(module: Any, text: str, machine: Any) -> None:
    """In `module`, parsed from `text`, replace each function that becomes one run of vector code."""
    from llvmlite import binding

    names, definitions = _candidates(text)
    if not names:
        return
    # Constants are only lent, because a copy would have another address, which `is` could see.
    lent = "\n".join(definitions).replace(" = internal constant ", " = available_externally constant ")
    apart = binding.parse_assembly("\n".join([lent, *_METADATA.findall(text)]))
    apart.triple, apart.data_layout = module.triple, module.data_layout
    _set_linkage(apart, names, "external")
    tuning = binding.PipelineTuningOptions(speed_level=3)
    tuning.loop_vectorization, tuning.loop_unrolling, tuning.slp_vectorization = True, False, False
    builder = binding.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(apart, builder)

    vectorised = {name for name in names if _is_one_vector_run(apart.get_function(name))}
    _set_linkage(apart, names - vectorised, "internal")  # so that they are left behind
    if vectorised:
        _replace_functions(module, apart, vectorised)


def _replace_functions(module: Any, source: Any, names: set[str]) -> None:
    shared = {*names, *(constant.name for constant in source.global_variables)}
    _set_linkage(module, shared, "weak_any")  # visible to `source`, whose own definitions win
    module.link_in(source)
    _set_linkage(module, shared, "internal")


def _set_linkage(module: Any, names: Collection[str], linkage: str) -> None:
    for value in (*module.functions, *module.global_variables):
        if value.name in names:
            value.linkage = linkage


def _is_one_vector_run(function: Any) -> bool:
    """A loop that remains is a long one or of unknown length, where vectors may cost more than they save."""
    return len(list(function.blocks)) == 1 and "@llvm.vector.reduce" in str(function)


def _candidates(text: str) -> tuple[set[str], list[str]]:
    """The functions of numbers alone that have a loop and call none, and all that they need.

    They reach no variable: by itself, one that nothing writes would be taken for a constant.
    """
    functions = {found[1]: found for found in _FUNCTION.finditer(text)}
    definitions = {found[1]: found[0] for found in (*functions.values(), *_CONSTANT.finditer(text))}
    plain = [symbol for symbol, found in functions.items() if "ptr" not in found[2]]
    looping = [symbol for symbol in plain if _has_loop(definitions[symbol])]
    names, needed = set(), set()
    for symbol in looping:
        reached = _reached_from(symbol, definitions)
        if reached <= definitions.keys() and reached.intersection(looping) == {symbol}:
            names.add(symbol[2:-1])
            needed |= reached
    return names, [definitions[symbol] for symbol in sorted(needed)]


def _reached_from(symbol: str, definitions: dict[str, str]) -> set[str]:
    reached, waiting = {symbol}, [symbol]
    while waiting:
        new = set(_SYMBOL.findall(definitions.get(waiting.pop(), ""))) - reached
        reached |= new
        waiting += new
    return reached


def _has_loop(function: str) -> bool:
    _, *parts = _BLOCK.split(function)
    targets = {label: _TARGET.findall(code) for label, code in zip(parts[::2], parts[1::2], strict=True)}
    try:
        graphlib.TopologicalSorter(targets).prepare()
    except graphlib.CycleError:
        return True
    return False
