"""CPython's own instructions, with the prefixes removed and the fused pairs taken apart."""

import dis
from types import CodeType
from typing import Any, NamedTuple


class Opcode(NamedTuple):
    name: str
    number: int  # the argument as it is encoded
    value: Any  # what that stands for; for a jump, an index among the opcodes
    text: str  # how `dis` shows it
    line: int


class Decoded(NamedTuple):
    opcodes: list[Opcode]
    try_starts: frozenset[int]


_FUSED = {
    "LOAD_FAST_LOAD_FAST": ("LOAD_FAST", "LOAD_FAST"),
    "LOAD_FAST_BORROW_LOAD_FAST_BORROW": ("LOAD_FAST", "LOAD_FAST"),
    "STORE_FAST_LOAD_FAST": ("STORE_FAST", "LOAD_FAST"),
    "STORE_FAST_STORE_FAST": ("STORE_FAST", "STORE_FAST"),
}
_JUMP_NAMES = frozenset(dis.opname[number] for number in dis.hasjrel)


def decode(code: CodeType) -> Decoded:
    bytecode: Any = dis.Bytecode(code)
    opcodes: list[Opcode] = []
    index_at: dict[int, int] = {}
    line = code.co_firstlineno
    for found in bytecode:
        index_at[found.offset] = len(opcodes)
        line = found.positions.lineno or line
        if found.opname in _FUSED:
            for name, variable in zip(_FUSED[found.opname], found.argval, strict=True):
                opcodes.append(Opcode(name, 0, variable, variable, line))
        elif found.opname not in ("EXTENDED_ARG", "NOT_TAKEN"):
            # `dis` does not look this one up on 3.11.
            value = code.co_consts[found.arg] if found.opname == "KW_NAMES" else found.argval
            opcodes.append(Opcode(found.opname, found.arg or 0, value, found.argrepr, line))
    opcodes = [
        opcode._replace(value=index_at[opcode.value]) if opcode.name in _JUMP_NAMES else opcode
        for opcode in opcodes
    ]
    first_guarded: dict[int, int] = {}
    for entry in bytecode.exception_entries:
        first_guarded.setdefault(index_at[entry.target], index_at[entry.start])
    try_starts = (start for handler, start in first_guarded.items() if _belongs_to_try(opcodes, handler))
    return Decoded(opcodes, frozenset(try_starts))


def _belongs_to_try(opcodes: list[Opcode], handler: int) -> bool:
    """Generators, inlined comprehensions and `with` have handlers too."""
    return opcodes[handler].name == "PUSH_EXC_INFO" and opcodes[handler + 1].name != "WITH_EXCEPT_START"
