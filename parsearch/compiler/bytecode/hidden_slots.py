"""Removes the stack slots that only some versions of CPython have.

Since 3.12 an inlined comprehension parks the outer values of its variables on the stack, which arrives
here as the operation `save`; its variables are renamed instead. Since 3.15 an iterator has a cursor on
top of it. CPython reorders the swaps, stores and pops that clear these slots, so no fixed pattern finds
them: they are followed through the function.
"""

from itertools import accumulate
from typing import Any, NamedTuple

from parsearch.compiler.bytecode.instructions import (
    Handler,
    Instruction,
    relabelled,
    stack_effect,
    successors,
)
from parsearch.compiler.bytecode.spelling import ITERATOR_SLOTS, Spelling


class _Slot(NamedTuple):
    hidden: bool
    variable: str = ""  # whose outer value is parked here, for as long as its comprehension runs
    alias: str = ""


_Stack = tuple[_Slot, ...]

_VALUE = _Slot(hidden=False)
_HIDDEN = _Slot(hidden=True)
_ITERATOR = (_VALUE, _HIDDEN)[:ITERATOR_SLOTS]


def without_hidden_slots(instructions: list[Instruction]) -> list[Instruction]:
    """Every instruction must be reachable."""
    if ITERATOR_SLOTS == 1 and all(each.op != "save" for each in instructions):
        return instructions
    stacks = _stacks(instructions)
    spellings = [_respell(op, arg, stacks[index]) for index, (op, arg, *_) in enumerate(instructions)]
    moved_to = [0, *accumulate(map(len, spellings))]
    return [
        relabelled(
            instruction._replace(op=op, arg=arg, handler=_without_hidden(instruction.handler, stacks[index])),
            moved_to.__getitem__,
        )
        for index, instruction in enumerate(instructions)
        for op, arg in spellings[index]
    ]


def _without_hidden(handler: Handler | None, stack: _Stack) -> Handler | None:
    return handler and handler._replace(depth=_count_values(stack[: handler.depth]))


def _stacks(instructions: list[Instruction]) -> dict[int, _Stack]:
    """The stack before each instruction."""
    saves = [index for index, instruction in enumerate(instructions) if instruction.op == "save"]
    stacks: dict[int, _Stack] = {0: ()}
    pending = [0]
    while pending:
        index = pending.pop()
        instruction, before = instructions[index], stacks[index]
        if (handler := instruction.handler) and handler.target not in stacks:
            stacks[handler.target] = before[: handler.depth] + (_VALUE,) * (1 + handler.has_spacer)
            pending.append(handler.target)
        for edge, successor in enumerate(successors(instructions, index)):
            if successor in stacks:
                continue
            if instruction.op == "save":
                alias = f"{instruction.arg}#{saves.index(index) + 1}"
                stacks[successor] = (*before, _Slot(True, instruction.arg, alias))
            elif instruction.op == "next" and edge == 1:
                stacks[successor] = _after_loop(before)
            else:
                stacks[successor] = _after(instruction, before)
            pending.append(successor)
    return stacks


def _after(instruction: Instruction, stack: _Stack) -> _Stack:
    match instruction.op:
        case "swap":
            depth = instruction.arg
            return (*stack[:-depth], stack[-1], *stack[1 - depth : -1], stack[-depth])
        case "iter":
            return stack[:-1] + _ITERATOR
        case "next":
            return (*stack, _VALUE)
    pops, pushes = stack_effect(instruction)
    return stack[: len(stack) - pops] + (_VALUE,) * pushes


def _after_loop(stack: _Stack) -> _Stack:
    """If this was a comprehension's outermost loop, its variables' names mean the outer ones again.

    That cannot wait until they are restored, since the result may be stored under one of them first.
    """
    slots = list(stack[:-ITERATOR_SLOTS])
    position = len(slots) - 2  # under the result
    while position >= 0 and slots[position].variable and not slots[-1].hidden:
        slots[position] = _HIDDEN
        position -= 1
    return tuple(slots)


def _respell(op: str, arg: Any, stack: _Stack) -> Spelling:
    match op:
        case "save":
            return []
        case "pop" | "store" if stack[-1].hidden:
            return []
        case "load" | "store" | "delete":
            return [(op, _alias(arg, stack))]
        case "function":
            code, captured, *defaults = arg
            return [(op, (code, tuple(_alias(name, stack) for name in captured), *defaults))]
        case "swap":
            return [(op, depth) for depth in _swaps(stack[-arg:])]
        case "copy":
            return [(op, _count_values(stack[-arg:]))]
        case "append" | "extend" | "add" | "update":
            return [(op, _count_values(stack[:-1][-arg:]))]
        case "insert":
            return [(op, _count_values(stack[:-2][-arg:]))]
    return [(op, arg)]


def _alias(name: str, stack: _Stack) -> str:
    return next((slot.alias for slot in reversed(stack) if slot.variable == name), name)


def _count_values(slots: _Stack) -> int:
    return sum(not slot.hidden for slot in slots)


def _swaps(slots: _Stack) -> range:
    """The swaps that do to the values what exchanging the first and last of these slots does."""
    values = _count_values(slots)
    match slots[0].hidden, slots[-1].hidden:
        case False, False:
            return range(values, values + 1)
        case True, False:  # the top value sinks under the others
            return range(values, 1, -1)
        case False, True:  # the lowest value rises over them
            return range(2, values + 1)
    return range(0)
