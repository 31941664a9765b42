"""Reads a code object as stack code.

The idioms that span several opcodes are recognised here; `spelling` has the single ones.
"""

import inspect
from collections.abc import Hashable
from functools import lru_cache
from itertools import takewhile
from types import CodeType

from parsearch.compiler.bytecode import advice
from parsearch.compiler.bytecode.decoding import decode
from parsearch.compiler.bytecode.hidden_slots import without_hidden_slots
from parsearch.compiler.bytecode.instructions import (
    HANDLED,
    JUMPS,
    Instruction,
    followers,
    relabelled,
    stack_effect,
)
from parsearch.compiler.bytecode.spelling import (
    COMMON_CONSTANTS,
    VERSION,
    Spelling,
    final_refusal,
    refusal,
    spell,
)
from parsearch.compiler.bytecode.versions import unknown_python

_DEFAULTS, _KEYWORD_DEFAULTS, _ANNOTATIONS, _LAZY_ANNOTATIONS = 1, 2, 4, 16
_ASYNC_FLAGS = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def read(code: CodeType) -> tuple[Instruction, ...]:
    """The stack code of a function, as `instructions` describes it."""
    return _read(code, code.co_filename, code.co_qualname)


@lru_cache(maxsize=4096)
def _read(code: CodeType, *origin: str) -> tuple[Instruction, ...]:
    """`origin` is in the cache's key because code objects from different places can compare equal."""
    if reason := advice.ASYNC if code.co_flags & _ASYNC_FLAGS else unknown_python():
        return tuple(Instruction(op, arg, code.co_firstlineno) for op, arg in final_refusal(reason))
    return tuple(without_hidden_slots(_without_dead_code(_Reader(code).read())))


class _Reader:
    def __init__(self, code: CodeType) -> None:
        self.opcodes = decode(code)
        self.instructions: list[Instruction] = []
        # Until all is read, a jump names a label: an opcode's index, or a place within its spelling.
        self.labels: dict[Hashable, int] = {}
        self.absorbed: set[int] = set()
        self.opcode = self.opcodes[0]

    def read(self) -> list[Instruction]:
        if any(opcode.handler for opcode in self.opcodes):
            self.emit([("const", None), ("store", HANDLED)])
        for index, opcode in enumerate(self.opcodes):
            self.opcode = opcode
            self.labels[index] = len(self.instructions)
            if index not in self.absorbed:
                self.read_opcode(index)
        return [relabelled(instruction, self.labels.__getitem__) for instruction in self.instructions]

    def emit(self, spelling: Spelling) -> None:
        *_, line, offset, handler = self.opcode
        self.instructions += [
            Instruction(op, arg, line, offset, None if op == "jump" else handler) for op, arg in spelling
        ]

    def names_from(self, index: int, count: int) -> list[str]:
        return [opcode.name for opcode in self.opcodes[index : index + count]]

    def read_opcode(self, index: int) -> None:
        opcode = self.opcodes[index]
        match opcode.name:
            case "RETURN_GENERATOR":
                self.absorbed.add(index + 1)
            case "END_FOR" if VERSION >= (3, 13):  # the iterator is popped separately
                self.absorbed.add(index + 1)
            case "LOAD_FAST" | "LOAD_FAST_BORROW" if self.loops_over_argument(index):
                self.emit([("load", opcode.value), ("iter", None)])
            case "MAKE_FUNCTION":
                self.read_function(index)
            case "CALL":
                self.emit([("call", (opcode.number, self.keyword_names(index)))])
            case "CALL_KW":
                self.emit([("call", (opcode.number, self.instructions.pop().arg))])
            case "CALL_FUNCTION_EX":
                self.read_star_call(index)
            case "SEND":
                self.read_yield_from(index)
            case "COPY" if self.guards_inlined_builtin(index):
                self.emit([("jump", self.opcodes[index + 3].value)])
            case _:
                self.emit(spell(opcode))

    def loops_over_argument(self, index: int) -> bool:
        return self.opcodes[index].value == ".0" and self.opcodes[index + 1].name != "GET_ITER"

    def guards_inlined_builtin(self, index: int) -> bool:
        """Whether this tests for the real `any`, `all` or the like, and jumps to a plain call otherwise."""
        guard = ["COPY", "LOAD_COMMON_CONSTANT", "IS_OP", "POP_JUMP_IF_FALSE"]
        return self.names_from(index, 4) == guard and callable(
            COMMON_CONSTANTS.get(self.opcodes[index + 1].text)
        )

    def keyword_names(self, call: int) -> tuple[str, ...]:
        before = self.opcodes[call - (2 if VERSION == (3, 11) else 1)]
        return tuple(before.value) if before.name == "KW_NAMES" else ()

    def read_star_call(self, index: int) -> None:
        if VERSION < (3, 14):
            has_keywords = bool(self.opcodes[index].number & 1)
        else:
            has_keywords = self.opcodes[index - 1].name != "PUSH_NULL"
            if not has_keywords:
                self.instructions.pop()
        self.emit([("call_star", has_keywords)])

    def read_yield_from(self, index: int) -> None:
        """Replaces CPython's loop, which is left unreachable."""
        self.instructions.pop()  # the first value to send
        loop, exhausted = (index, "loop"), (index, "exhausted")
        self.labels[loop] = len(self.instructions)
        self.emit([("next", exhausted), ("yield", None), ("pop", None), ("jump", loop)])
        self.labels[exhausted] = len(self.instructions)
        end = self.opcodes[index].value
        if self.opcodes[end + (self.opcodes[end].name == "END_SEND")].name != "POP_TOP":
            self.emit(refusal(advice.YIELD_FROM_VALUE))
        self.emit([("const", None), ("jump", end)])

    def read_function(self, index: int) -> None:
        flags = self.opcodes[index].number
        setters = takewhile(
            lambda later: self.opcodes[later].name == "SET_FUNCTION_ATTRIBUTE",
            range(index + 1, len(self.opcodes)),
        )
        for setter in setters:
            flags |= self.opcodes[setter].number
            self.absorbed.add(setter)
        code = self.instructions.pop().arg
        if code.co_freevars:
            self.discard_top()
        if flags & (_ANNOTATIONS | _LAZY_ANNOTATIONS):
            self.discard_top()
        has_defaults, has_keyword_defaults = bool(flags & _DEFAULTS), bool(flags & _KEYWORD_DEFAULTS)
        self.emit([("function", (code, code.co_freevars, has_defaults, has_keyword_defaults))])

    def discard_top(self) -> None:
        """Takes back the instructions that computed the top of the stack, or pops it if they branch."""
        pushed = 0
        start = len(self.instructions)
        while pushed != 1:
            start -= 1
            if self.instructions[start].op in JUMPS | {"save", "store"}:
                self.emit([("pop", None)])
                return
            pops, pushes = stack_effect(self.instructions[start])
            pushed += pushes - pops
        del self.instructions[start:]


def _without_dead_code(instructions: list[Instruction]) -> list[Instruction]:
    """Drops what cannot be reached, and the jumps that only passed over it."""
    reachable = {0}
    pending = [0]
    while pending:
        found = set(followers(instructions, pending.pop())) - reachable
        reachable |= found
        pending += found
    kept: list[Instruction] = []
    distance_from_end: dict[int, int] = {}
    for index in sorted(reachable, reverse=True):
        op, target, *_ = instructions[index]
        if op != "jump" or distance_from_end.get(target) != len(kept):
            kept.append(instructions[index])
        distance_from_end[index] = len(kept)
    return [relabelled(each, lambda old: len(kept) - distance_from_end[old]) for each in reversed(kept)]
