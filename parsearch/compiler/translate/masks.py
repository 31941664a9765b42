"""Finds in a function's stack code where an int may be meant to pass 64 bits until a mask cuts it back."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from parsearch.compiler.bytecode.instructions import Instruction, stack_effect

_KEEP_LOW_BITS = ("+", "-", "*", "|", "^", "~")  # of whose result the low bits need only the operands' own


class _Operand(NamedTuple):
    """The products and left shifts that a value on the stack comes from, and the variables."""

    operations: frozenset[int] = frozenset()
    variables: frozenset[str] = frozenset()


def open_ended(instructions: Sequence[Instruction], starts: Container[int]) -> set[int]:
    """The products and left shifts that lead to a mask, and the shifts that go back into their variable."""
    found: set[int] = set()
    stack: list[_Operand] = []
    for index, instruction in enumerate(instructions):
        op, arg, _ = instruction
        pops, pushes = stack_effect(instruction)
        stack = [] if index in starts or op in ("copy", "swap") else stack
        operands = [stack.pop() if stack else _Operand() for _ in range(pops)][::-1]
        symbol, result = arg.removesuffix("=") if op in ("binary", "unary") else None, _Operand()
        if symbol in ("&", "%"):
            found.update(*(operand.operations for operand in operands))
        elif symbol in _KEEP_LOW_BITS or symbol == "<<":
            sources = operands[:1] if symbol == "<<" else operands
            operations = frozenset([index] if symbol in ("*", "<<") else [])
            result = _Operand(
                operations.union(*(each.operations for each in sources)),
                frozenset[str]().union(*(each.variables for each in sources)),
            )
        elif op == "load":
            result = _Operand(variables=frozenset([arg]))
        if op == "binary" and arg == "<<=":
            found.add(index)
        elif op == "store" and arg in operands[0].variables:
            found.update(each for each in operands[0].operations if instructions[each].arg == "<<")
        stack += [result] * pushes
    return found


def mask_of_result(instructions: Sequence[Instruction], index: int) -> Instruction | None:
    """The constant or global with which an operator's result is masked at once."""
    match instructions[index + 1 : index + 3]:
        case [("const" | "global", _, _) as mask, ("binary", "&", _)]:
            return mask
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
    return (owner, mask) if read == written == name and mask.op in ("const", "global") else None
