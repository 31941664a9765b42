"""CPython's own instructions, with the prefixes removed and the fused pairs taken apart."""

import dis
from types import CodeType
from typing import Any, NamedTuple

from parsearch.compiler.bytecode.instructions import Handler


class Opcode(NamedTuple):
    name: str
    number: int  # the argument as it is encoded
    value: Any  # what that stands for; for a jump, an index among the opcodes
    text: str  # how `dis` shows it
    line: int
    offset: int = 0  # of its first prefix, if it has any
    handler: Handler | None = None


_FUSED = {
    "LOAD_FAST_LOAD_FAST": ("LOAD_FAST", "LOAD_FAST"),
    "LOAD_FAST_BORROW_LOAD_FAST_BORROW": ("LOAD_FAST", "LOAD_FAST"),
    "STORE_FAST_LOAD_FAST": ("STORE_FAST", "LOAD_FAST"),
    "STORE_FAST_STORE_FAST": ("STORE_FAST", "STORE_FAST"),
}
_JUMP_NAMES = frozenset(dis.opname[number] for number in dis.hasjrel)
_ONLY_PASSING_ON = ("SWAP", "POP_TOP", "CALL_INTRINSIC_1", "CLEANUP_THROW", "END_ASYNC_FOR")
"""How the handlers of inlined comprehensions and of generators begin."""


def decode(code: CodeType) -> list[Opcode]:
    bytecode: Any = dis.Bytecode(code)
    opcodes: list[Opcode] = []
    index_at: dict[int, int] = {}
    offset_at: dict[int, int] = {}
    line = code.co_firstlineno
    for found in bytecode:
        index_at[found.offset] = len(opcodes)
        offset = offset_at.setdefault(len(opcodes), found.offset)
        line = found.positions.lineno or line
        if found.opname in _FUSED:
            for name, variable in zip(_FUSED[found.opname], found.argval, strict=True):
                opcodes.append(Opcode(name, 0, variable, variable, line, offset))
        elif found.opname not in ("EXTENDED_ARG", "NOT_TAKEN"):
            # `dis` does not look this one up on 3.11.
            value = code.co_consts[found.arg] if found.opname == "KW_NAMES" else found.argval
            opcodes.append(Opcode(found.opname, found.arg or 0, value, found.argrepr, line, offset))
    handlers = {
        index: Handler(index_at[entry.target], entry.depth, entry.lasti)
        for entry in bytecode.exception_entries
        for index in range(index_at[entry.start], index_at.get(entry.end, len(opcodes)))
    }
    for index, opcode in enumerate(opcodes):
        if opcode.name in _JUMP_NAMES or index in handlers:
            opcodes[index] = opcode._replace(
                value=index_at[opcode.value] if opcode.name in _JUMP_NAMES else opcode.value,
                handler=_handler_of_try(opcodes, handlers, index),
            )
    return opcodes


def _handler_of_try(opcodes: list[Opcode], handlers: dict[int, Handler], index: int) -> Handler | None:
    """The innermost that belongs to a `try`. A `with` has one too, but is never entered."""
    while handler := handlers.get(index):
        first, second = (opcode.name for opcode in opcodes[handler.target : handler.target + 2])
        if second == "WITH_EXCEPT_START":
            return None
        if first not in _ONLY_PASSING_ON:
            return handler
        index = next(
            (later for later in range(handler.target, len(opcodes)) if opcodes[later].name == "RERAISE"), -1
        )
    return None
