"""The part of a game's walk that some of its members reach, such as its rules without its evaluation.

Its digest is the same in every run, wherever the game's files lie, and under every version of Python.
Stored files keep it, so how it is made is part of their format.
"""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import functools
import hashlib
import inspect
import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any, Self

from parsearch.reflection.anatomy import CACHED_FUNCTION, cell_value
from parsearch.reflection.bytecode import Reading, read_code
from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.installed import package_of
from parsearch.reflection.parts import cache_entries
from parsearch.reflection.source import definition_of, source_of
from parsearch.reflection.value_kinds import is_record, state_of
from parsearch.reflection.walk import Fingerprint

SET_UP = frozenset({"__init__", "__post_init__"})
_TEXT = frozenset({"__str__", "__repr__", "__format__"})
_TEXT_OF_PARTS = "<text>"  # among the wanted names: the code turns something into text
_IDLE_SPECIALS = frozenset(
    {
        *("__module__", "__qualname__", "__doc__", "__dict__", "__weakref__", "__firstlineno__"),
        *("__annotations__", "__annotate__", "__annotate_func__", "__annotations_cache__", "__slots__"),
        *("__static_attributes__", "__slotnames__", "__orig_bases__", "__parameters__", "__match_args__"),
        *("__dataclass_fields__", "__copy__", "__deepcopy__"),
    }
)
_WRITTEN_IN_C = (BuiltinFunctionType, MethodDescriptorType, WrapperDescriptorType)
_PYTHONS_NOTES = ("__dataclass_params__", "__type_params__", "__abstractmethods__", "__classdictcell__")


class Reach(Fingerprint):
    """Of each class, it enters the members that are `wanted`, and the special methods that operators call.

    The `writers` are the functions that touch what lies outside a board. What they fill as a cache
    follows from their code, and counts only as its file defines it.
    """

    def __init__(
        self,
        game: type,
        start: object,
        wanted: Collection[str],
        writers: Collection[FunctionType] = (),
        *,
        enters_parsearch: bool = True,
    ) -> None:
        self.game, self.wanted, self.writers = game, frozenset(wanted), writers
        self.caches: dict[int, tuple[object, str]] = {}
        """By `id`, each with its definition."""
        self._code: list[CodeType] = []
        self._definitions: list[str] = []
        self.classes_held: Sequence[type] = ()
        """Those of the `others` that have a wanted member."""
        self._enters_parsearch = enters_parsearch
        self._followed: set[tuple[int, str]] = set()
        self._may_read_files = any(read_code(each.__code__).reads_files for each in writers)
        self._counters = {name for each in writers for name in read_code(each.__code__).counted} - self.wanted
        for writer in writers:
            self.caches |= {id(memo): (memo, "") for memo in _memos_of(writer)}
            for name, cache in self._caches_of(writer):
                self.caches[id(cache)] = cache, definition_of(name, writer.__code__.co_filename)
        super().__init__(start, [base.__module__ for base in game.__mro__], enters_libraries=True)
        self.structure = super().digest
        """All but the functions' bodies. It decides the places on the walk."""

    @functools.cached_property
    def digest(self) -> str:
        bodies = [source_of(code) or read_code(code).digest for code in self._code]
        return _joined(self.structure, [*self._definitions, *bodies])

    @property
    def has_source(self) -> bool:
        return all(map(source_of, self._code))

    @property
    def bytecode(self) -> str:
        """For where the source is not to be had, as in a frozen application."""
        return _joined(self.structure, [read_code(code).digest for code in self._code])

    @classmethod
    def of(
        cls,
        game: type,
        names: Iterable[str],
        others: Sequence[type] = (),
        never: Collection[str] | None = (),
        also: Sequence[object] = (),
    ) -> Self:
        """From these members of `game`, and those of its own and of `others` that the code comes to name.

        It enters what is given as `also` in any case. Code that computes a name may use any member but
        those that are `never` used. With None, it uses none.
        """
        wanted, writers, others = set(names), set[FunctionType](), cls._in_order(others)
        while True:
            held = [other for other in others if not wanted.isdisjoint(plain_names(other))]
            reach = cls(game, _Others([*held, *also]), wanted, frozenset(writers))
            reach.classes_held = held
            found = reach.words - SET_UP - {"clone"}
            readings = reach.habits.values()
            found -= reach._only_counted()
            found |= {_TEXT_OF_PARTS} if any(each.makes_text for each in readings) else set()
            found |= _TEXT if any(each.makes_text_of_self for each in readings) else set()
            if reach.finds_any_name and never is not None:
                classes = [game, *(each for each in reach.objects.values() if isinstance(each, type))]
                found |= {name for each in classes for name in plain_names(each)} - {*never, "clone"}
            writing = {
                function
                for function, each in reach.habits.items()
                if each.filled or each.rebound or each.reads_files or each.counted or _memos_of(function)
            }
            if found <= wanted and writing <= writers:
                return reach
            wanted, writers = wanted | found, writers | writing

    @staticmethod
    def _in_order(classes: Sequence[type]) -> Sequence[type]:
        """Some Pythons keep the class from which they made a dataclass with slots."""
        distinct = {id(vars(kind).get("__dataclass_fields__", kind)): kind for kind in reversed(classes)}
        return sorted(distinct.values(), key=lambda kind: kind.__qualname__)

    @property
    def habits(self) -> Mapping[FunctionType, Reading]:
        return self.readings

    @property
    def finds_any_name(self) -> bool:
        return any(each.finds_any_name for each in self.habits.values())

    def number_of(self, value: object) -> int | None:
        """Its place on the walk."""
        return self._met[id(value)][0] if id(value) in self._met else None

    def members(self, classes: Iterable[type]) -> list[tuple[str, object]]:
        """The wanted ones of some of the game's bases."""
        named = [(name, base) for name in sorted(self.wanted) for base in classes if name in vars(base)]
        return [(name, vars(base)[name]) for name, base in named if self._counts(base, name)]

    def without_parsearch(self, members: Sequence[tuple[str, object]]) -> Self:
        """From some of its members, with a digest that outlasts changes to bundled games and adapters."""
        return type(self)(self.game, members, self.wanted, self.writers, enters_parsearch=False)

    def _begin(self, start: object) -> None:
        for members in map(vars, own_bases(self.game)):
            for name in self.wanted:
                self._look_up(members, name)  # so that replacing one is noticed
        self._visit(
            [self.members(own_bases(self.game)), list(start)] if isinstance(start, _Others) else start
        )

    # What is left out

    def _only_counted(self) -> set[str]:
        """Such as `Game.nodes += 1`. Nothing reads them, so their values decide nothing."""
        readings = self.habits.values()
        fields = {name for each in self.classes for name in getattr(each, "__dataclass_fields__", ())}
        used = {name for each in readings for name in (each.read - each.counted) | each.strings}
        return {name for each in readings for name in each.counted} - used - fields

    def _caches_of(self, writer: FunctionType) -> Iterator[tuple[str, object]]:
        """Where the rules read files, a list or set that they fill may be what they have read."""
        for owner, name in read_code(writer.__code__).filled:
            for scope in self._scopes(writer, owner):
                cache = scope.get(name)
                if isinstance(cache, dict if self._may_read_files else dict | list | set):
                    yield name, cache

    def _scopes(self, function: FunctionType, owner: str) -> list[Mapping[str, Any]]:
        if owner != "self":
            holder = function.__globals__.get(owner)
            if isinstance(holder, type | ModuleType):
                return [vars(holder)]
            return [] if owner else [function.__globals__]
        whole, home = fingerprint(self.game), function.__qualname__.rpartition(".")[0]
        hidden = whole.assigned
        bases = [base for kind in whole.classes if kind.__qualname__ == home for base in kind.__mro__]
        return [{name: each for name, each in vars(base).items() if name not in hidden} for base in bases]

    def _follow(self, names: Mapping[str, Any], name: str) -> None:
        if isinstance(names, dict):
            if (id(names), name) in self._followed:  # how often code names a global is up to its compiler
                return
            self._followed.add((id(names), name))
        if not self._is_kept_by_writers(names, name):
            super()._follow(names, name)

    def _is_kept_by_writers(self, names: Mapping[str, Any], name: str) -> bool:
        """Whether a global is a counter of theirs, or a table that they make on first use."""
        for writer in self.writers:
            reading = read_code(writer.__code__)
            if writer.__globals__ is names and name in reading.rebound and (name,) in reading.paths:
                self._definitions.append(definition_of(name, writer.__code__.co_filename))
                return not self._may_read_files or isinstance(names.get(name), int)
        return False

    def _counts(self, owner: type, name: str) -> bool:
        """Not a special member that Python or `@compiled` has made, since those differ between versions."""
        member = getattr(vars(owner)[name], "__func__", vars(owner)[name])
        if not name.startswith("__"):
            return True
        if type(member) is not FunctionType:
            return name not in _PYTHONS_NOTES and member is not None and not isinstance(member, _WRITTEN_IN_C)
        function = inspect.unwrap(member)
        is_generated = "__create_fn__" in function.__code__.co_qualname or (
            name == "__new__" and "_fields" in vars(owner)
        )
        return not is_generated and self._is_entered(function.__globals__.get("__name__"))

    # How the rest is noted

    def _note(self, *facts: object) -> None:
        # Without modules' names: a script is `__main__` in one run, and imported in the next.
        super()._note(*(facts[:1] if facts[0] in ("class", "function", "module") else facts))

    def _note_module_on_path(self, name: str) -> None:
        pass

    def _is_own(self, module: str | None) -> bool:
        if package_of(module) == "parsearch":
            return self._enters_parsearch and (module or "").startswith(
                ("parsearch.games", "parsearch.adapters")
            )
        return super()._is_own(module)

    def _enter_data(self, value: Any) -> None:
        if not isinstance(value, logging.Logger):  # it has its module's name
            self._enter_content(value)

    def _enter_content(self, value: Any) -> None:
        if id(value) in self.caches:
            self._definitions.append(self.caches[id(value)][1])
        elif type(value) is CodeType:
            self._code.append(value)
        elif is_record(type(value)) and any(hasattr(value, name) for name in self._counters):
            self._visit(type(value))
            self._visit_watched(self._without_counters, value)
        else:
            super()._enter_data(value)
        if type(value) is CACHED_FUNCTION and _reads_files(value.__wrapped__):
            self._visit_watched(lambda function: list(cache_entries(function).values()), value)

    def _without_counters(self, record: object) -> list[Any]:
        return [part for item in state_of(record).items() if item[0] not in self._counters for part in item]

    def _enter_function(self, function: FunctionType) -> None:
        if not self._is_entered(function.__module__):
            self._note(function.__name__)
        self._enter_code(function)

    def _enter_code(self, function: FunctionType) -> None:
        function = getattr(function, "untracked", function)
        super()._enter_function(function)
        if self._may_read_files or _reads_files(function):
            self._note_files(function)

    def _note_files(self, function: FunctionType) -> None:
        """The content of each file that its code may name."""
        reading = read_code(function.__code__)
        named: list[Any] = [function.__globals__.get(path[0]) for path in sorted(reading.paths)]
        for name in (*sorted(reading.strings), *named, *(function.__defaults__ or ())):
            for folder in (Path(function.__code__.co_filename).parent, Path()):
                with contextlib.suppress(OSError, TypeError, ValueError):
                    if (path := folder / name).is_file() and path.suffix != ".py":
                        self._hasher.update(path.read_bytes())
                        self._checks.append(functools.partial(_is_untouched, path, path.stat().st_mtime_ns))
                        break

    def _enter_class(self, owner: type) -> None:
        if owner in self.game.__mro__:  # its members are where the walk started
            return
        self._note("class")
        self._note(owner.__name__, len(owner.__bases__))
        if self._is_entered(owner.__module__):
            for name in sorted(vars(owner)):
                if self._is_wanted(owner, name) and self._counts(owner, name):
                    self._follow(vars(owner), name)
            self._enter_fields(owner)
            self._visit_each(owner.__bases__)

    def _is_wanted(self, owner: type, name: str) -> bool:
        is_text = name in _TEXT and _TEXT_OF_PARTS in self.wanted
        is_members = name == "_member_map_" and issubclass(owner, enum.Enum)
        return (
            is_text or is_members or is_special(name) or (name in self.wanted and name not in _IDLE_SPECIALS)
        )

    def _enter_fields(self, owner: Any) -> None:
        """What the methods that Python writes for a dataclass or a named tuple are made from."""
        if options := getattr(owner, "__dataclass_params__", None):
            self._note(*(getattr(options, name) for name in ("eq", "order", "frozen")))
            fields = dataclasses.fields(owner)
            self.names.update(each.name for each in fields)
            for each in fields:
                defaults = [x for x in (each.default, each.default_factory) if x is not dataclasses.MISSING]
                self._visit_each([each.name, each.compare, *defaults])
        elif issubclass(owner, tuple) and hasattr(owner, "_fields"):
            self._visit_each([owner._fields, owner._field_defaults])


class _Others(list[object]):
    """As the start of a walk: the game's wanted members, and then these."""


def _memos_of(function: FunctionType) -> list[object]:
    """The dicts that it fills among its defaults and in its closure."""
    code = function.__code__
    held = dict(zip(code.co_freevars, map(cell_value, function.__closure__ or ()), strict=True))
    held |= zip(code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1], strict=False)
    return [held[name] for name in read_code(code).filled_variables if isinstance(held.get(name), dict)]


def _joined(digest: str, more: Sequence[object]) -> str:
    return hashlib.sha256(ascii((digest, more)).encode()).hexdigest() if more else digest


def _is_untouched(path: Path, modified: int) -> bool:
    return path.stat().st_mtime_ns == modified


def _reads_files(function: object) -> bool:
    return type(function) is FunctionType and read_code(function.__code__).reads_files


def is_special(name: str) -> bool:
    """An operator calls such a method without naming it."""
    return name.startswith("__") and name.endswith("__") and name not in _TEXT | _IDLE_SPECIALS


def special_names(kind: type) -> set[str]:
    return {name for base in kind.__mro__ for name in vars(base) if is_special(name)}


def own_bases(kind: type) -> list[type]:
    """Without `Board`."""
    return [base for base in kind.__mro__[:-1] if base.__module__ != "parsearch.board.protocol"]


def plain_names(kind: type) -> set[str]:
    return {name for base in own_bases(kind) for name in vars(base) if not name.startswith("__")}
