"""What a function's code says: its digest, what it names, and what it does with that."""

from __future__ import annotations

import dis
import functools
import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType

_GLOBAL_LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")
_SAYS_NOTHING = ("EXTENDED_ARG", "PUSH_NULL", "PRECALL")
_ENDS_STATEMENT = ("STORE_", "POP_", "RETURN_", "JUMP", "YIELD", "RAISE_")
_FORMATS = ("FORMAT_VALUE", "FORMAT_SIMPLE", "FORMAT_WITH_SPEC", "CONVERT_VALUE")
_IMPORTERS = frozenset({"import_module", "__import__", "modules"})
_TO_TEXT = frozenset({"str", "repr", "format", "ascii"})
_BY_NAME = frozenset({"getattr", "setattr"})
_BY_ANY_NAME = frozenset({"vars", "__dict__", "attrgetter", "methodcaller", "astuple", "asdict"})
_FILLS = frozenset({"setdefault", "update", "add", "append", "extend"})
_READERS = frozenset(
    {"read", "readlines", "read_text", "read_bytes", "read_csv", "loadtxt", "genfromtxt", "environ", "getenv"}
)

Steps = list[dis.Instruction]


@dataclass
class Reading:
    """With that of its inner functions. Its first argument counts as `self`."""

    digest: bytes = b""
    paths: set[tuple[str, ...]] = field(default_factory=set)
    """Each use of a global, with the attributes that follow it: `a.b.c`. `self.board` is none."""
    names: set[str] = field(default_factory=set)
    """Of globals and attributes."""
    strings: set[str] = field(default_factory=set)
    """Constants, which `getattr` may take for names."""
    imports: set[str] = field(default_factory=set)
    """The modules that it may import as it runs, with the dots of a relative import."""
    identities: set[tuple[str, ...]] = field(default_factory=set)
    """The paths that it compares with `is`."""

    set_on_self: set[str] = field(default_factory=set)
    set_on_others: set[str] = field(default_factory=set)
    read: set[str] = field(default_factory=set)
    """The attributes that it reads for more than an `append`."""
    handled: set[str] = field(default_factory=set)
    """Those that it reads for more than a `for` or an `in`."""
    filled: set[tuple[str, str]] = field(default_factory=set)
    """What it adds to, as to a cache: a name, after "" for a global, or "self", another global or "?"."""
    filled_variables: set[str] = field(default_factory=set)
    """Its arguments and the variables of its closure in which it sets an item."""
    counted: set[str] = field(default_factory=set)
    """The attributes of others that it updates, as with `+=`, and reads for nothing else."""
    rebound: set[str] = field(default_factory=set)
    """The globals that it sets."""

    makes_text: bool = False
    """Other than for an exception."""
    makes_text_of_self: bool = False
    finds_any_name: bool = False

    @property
    def reads_files(self) -> bool:
        """Or the environment."""
        opens = any(path[-1] in ("open", "load", "connect") for path in self.paths)
        return opens or not _READERS.isdisjoint(self.names)

    @property
    def computes_imports(self) -> bool:
        return any(path[-1] in _IMPORTERS or "modules" in path for path in self.paths)


@functools.lru_cache(maxsize=4096)
def read_code(outer: CodeType) -> Reading:
    reading, hasher, consulted = Reading(), hashlib.sha256(), set[str]()
    self_name = outer.co_varnames[0] if outer.co_argcount else None
    for code in nested_code(outer):
        variables = code.co_names, code.co_varnames, code.co_freevars
        signature = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
        body = code.co_code, code.co_exceptiontable, _spelled(code.co_consts)
        hasher.update(ascii((variables, signature, body)).encode())
        reading.names.update(code.co_names)
        reading.strings.update(value for value in code.co_consts if isinstance(value, str))
        steps = [step for step in dis.get_instructions(code) if step.opname not in _SAYS_NOTHING]
        for note in (_note_globals, _note_attributes, _note_habits):
            note(reading, steps, self_name)
        for before, step in itertools.pairwise(steps):
            if step.opname in _ATTRIBUTE_LOADS:
                is_update = before.opname == "COPY" and step.argval in reading.set_on_others
                (reading.counted if is_update else consulted).add(step.argval)
    reading.counted &= {name for name in reading.set_on_others if name not in consulted}
    if "globals" in reading.names:
        reading.paths.update((text,) for text in reading.strings)
    if reading.names & _IMPORTERS:
        reading.imports |= reading.strings
    reading.digest = hasher.digest()
    return reading


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def _spelled(constant: object) -> str:
    if isinstance(constant, tuple):
        return f"({','.join(map(_spelled, constant))})"
    if isinstance(constant, frozenset):
        return f"{{{','.join(sorted(map(_spelled, constant)))}}}"
    if isinstance(constant, CodeType):
        return "code"
    return hex(constant) if type(constant) is int else ascii(constant)  # decimal has a limit on digits


def _note_globals(reading: Reading, steps: Steps, self_name: str | None) -> None:
    for place, step in enumerate(steps):
        if step.opname in _GLOBAL_LOADS:
            attributes = itertools.takewhile(lambda each: each.opname in _ATTRIBUTE_LOADS, steps[place + 1 :])
            path = step.argval, *(each.argval for each in attributes)
            reading.paths.add(path)
            if any(each.opname == "IS_OP" for each in steps[place : place + len(path) + 3]):
                reading.identities.add(path)
        elif step.opname == "STORE_GLOBAL":
            reading.rebound.add(step.argval)
        elif step.opname == "IMPORT_NAME":
            level, members = steps[place - 2].argval, steps[place - 1].argval
            module = "." * level + step.argval
            reading.imports.add(module)
            if not isinstance(members, tuple):  # `import a.b` binds `a`
                reading.imports.add(module.partition(".")[0])


def _note_attributes(reading: Reading, steps: Steps, self_name: str | None) -> None:
    updated_on_self: set[str] = set()  # by `+=` and the like
    for before, step, after in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "COPY" and _loads(before, self_name):
            updated_on_self.add(after.argval)
        elif step.opname in _ATTRIBUTE_LOADS:
            if after.opname not in _ATTRIBUTE_LOADS or after.argval != "append":
                reading.read.add(step.argval)
            if after.opname not in ("GET_ITER", "CONTAINS_OP"):
                reading.handled.add(step.argval)
        elif step.opname in ("STORE_ATTR", "DELETE_ATTR"):
            is_update = before.opname == "SWAP" and step.argval in updated_on_self
            is_on_self = is_update or (_loads(before, self_name) and not step.is_jump_target)
            (reading.set_on_self if is_on_self else reading.set_on_others).add(step.argval)
            updated_on_self.discard(step.argval)


def _note_habits(reading: Reading, steps: Steps, self_name: str | None) -> None:
    """Which members a book of format 1 takes for the rules depends on these."""
    by_name = ("LOAD_GLOBAL", *_ATTRIBUTE_LOADS)
    stored_at = {_start(step) for step in steps if step.opname == "STORE_SUBSCR"} - {None}
    for place, step in enumerate(steps[:-1]):
        name = step.argval if step.opname in by_name else None
        before, later = steps[place - 1], steps[place + 1 :]
        if (name in _TO_TEXT or step.opname in _FORMATS) and not _is_for_exception(later):
            is_whole = name is None or later[1:2] == [] or later[1].opname not in by_name
            reading.makes_text = True
            reading.makes_text_of_self |= is_whole and _loads(before if name is None else later[0], self_name)
        reading.finds_any_name |= name in _BY_ANY_NAME or (name in _BY_NAME and not _is_spelled_out(later))
        if _start(step) in stored_at:
            reading.filled_variables.update(_variables_loaded(step))
        is_added_to = later[0].opname in by_name and later[0].argval in _FILLS
        if name and (is_added_to or (_start(step) in stored_at and later[0].opname != "LOAD_ATTR")):
            owner = "self" if _loads(before, self_name) else "?"
            owner = before.argval if before.opname == "LOAD_GLOBAL" else owner
            reading.filled.add(("" if step.opname == "LOAD_GLOBAL" else owner, name))


def _start(step: dis.Instruction) -> tuple[int | None, int] | None:
    where = step.positions
    return None if where is None or where.col_offset is None else (where.lineno, where.col_offset)


def _is_for_exception(later: Steps) -> bool:
    return next((x.opname for x in later if x.opname.startswith(_ENDS_STATEMENT)), "") == "RAISE_VARARGS"


def _is_spelled_out(later: Steps) -> bool:
    """Whether the second argument is a constant, and not the start of a sum or an f-string."""
    kinds = [f"CALL {step.arg}" if step.opname == "CALL" else step.opname for step in later[1:4]] + [""] * 3
    has_default = kinds[1].startswith("LOAD_") and kinds[2] == "CALL 3"
    return kinds[0] == "LOAD_CONST" and (kinds[1] == "CALL 2" or has_default)


def _loads(step: dis.Instruction, variable: str | None) -> bool:
    return _variables_loaded(step)[-1:] == (variable,)


def _variables_loaded(step: dis.Instruction) -> tuple[str, ...]:
    """One step may do the work of two."""
    if "LOAD_FAST" not in step.opname and step.opname != "LOAD_DEREF":
        return ()
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)
