"""Finds in a function's stack code where an int may be meant to pass 64 bits until a mask cuts it back."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from parsearch.compiler.bytecode.instructions import Instruction, stack_effect

_KEEP_LOW_BITS = (
    "+",
    "-",
    "*",
    "<<",
    "|",
    "^",
    "~",
)  # the low bits of a result need only those of the operands
_CONSTANTS = "const", "global"


class _Operand(NamedTuple):
    """The operators that a value on the stack comes from, and the variables."""

    operators: frozenset[int] = frozenset()
    variables: frozenset[str] = frozenset()
    is_constant: bool = False


def open_ended(instructions: Sequence[Instruction], starts: Container[int]) -> set[int]:
    """The operators that lead to a mask, and the left shifts that go back into their own variable.

    A sum counts only if its mask is a constant: `x & x - 1` is as usual for small ints as for bitboards.
    """

    def among(symbols: Container[str], operand: _Operand) -> set[int]:
        return {index for index in operand.operators if instructions[index].arg in symbols}

    found: set[int] = set()
    stack: list[_Operand] = []
    for index, instruction in enumerate(instructions):
        op, arg, *_ = instruction
        pops, pushes = stack_effect(instruction)
        stack = [] if index in starts or op in ("copy", "swap") else stack
        operands = [stack.pop() if stack else _Operand() for _ in range(pops)][::-1]
        symbol = arg.removesuffix("=") if op in ("binary", "unary") else None
        result = _Operand(variables=frozenset([arg] if op == "load" else []), is_constant=op in _CONSTANTS)
        if symbol == "&" and operands[1].is_constant:
            found |= operands[0].operators
        elif symbol in ("&", "%"):
            found.update(*(among(("*", "<<"), operand) for operand in operands))
        elif symbol in _KEEP_LOW_BITS:
            sources = operands[:1] if symbol == "<<" else operands
            result = _Operand(
                frozenset([index]).union(*(each.operators for each in sources)),
                frozenset[str]().union(*(each.variables for each in sources)),
            )
        if op == "binary" and arg == "<<=":
            found.add(index)
        elif op == "store" and arg in operands[0].variables:
            found |= among(("<<",), operands[0])
        stack += [result] * pushes
    return found


def mask_of_result(instructions: Sequence[Instruction], index: int) -> Instruction | None:
    """The constant or global with which an operator's result is masked at once."""
    match [each[:2] for each in instructions[index + 1 : index + 3]]:
        case [("const" | "global", _), ("binary", "&")]:
            return instructions[index + 1]
    return None


def mask_of_attribute(instructions: Sequence[Instruction], index: int) -> tuple[str, Instruction] | None:
    """For the setting of an attribute that the next statement only masks: the owner's name, and the mask."""
    name = instructions[index].arg
    after = instructions[index + 1 : index + 8]
    match [each[:2] for each in after]:
        case [
            ("load", owner),
            ("copy", 1),
            ("attr", read),
            _,
            ("binary", "&="),
            ("swap", 2),
            ("set_attr", written),
        ]:
            mask = after[3]
        case [
            ("load", owner),
            ("attr", read),
            _,
            ("binary", "&"),
            ("load", again),
            ("set_attr", written),
            *_,
        ] if again == owner:
            mask = after[2]
        case _:
            return None
    return (owner, mask) if read == written == name and mask.op in _CONSTANTS else None
