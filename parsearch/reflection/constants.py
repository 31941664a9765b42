"""The objects that a game's code names and never changes, such as `KING = Piece("K")` or a sentinel.

A copy of a board keeps them, so that `cell is KING` holds there too. One that the code may change is part
of the position, and is copied like any other.
"""

from __future__ import annotations

import builtins
import functools
import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from types import FunctionType, MethodType, ModuleType
from typing import Any

from parsearch.reflection.code_uses import Uses, uses_of
from parsearch.reflection.value_kinds import are_atoms, are_values, is_array, is_atom, is_record, state_of

_ABSENT = object()
_CONSTRUCTORS = ("__init__", "__post_init__", "__new__", "__setstate__", "__init_subclass__")
_MOVERS = ("play", "undo", "transform")
_SETS_ANY_NAME = frozenset({"setattr", "delattr", "vars", "__dict__", "__setattr__"})
_BUILDERS = (*_CONSTRUCTORS, "__setattr__", "__delattr__", "__getstate__", "__repr__", "__str__", "clone")
_COLLECTIONS = (tuple, frozenset, list, set, deque)
_TABLES_REMEMBERED = 64

_final_tables: dict[int, tuple[object, list[object]]] = {}


def named_objects(game: type) -> Mapping[int, object]:
    """By `id`."""
    return _current_walk(game).constants


def variables_read(game: type) -> list[tuple[str, object]]:
    """The globals and class attributes through which the code reaches objects, each with its value."""
    return [(name, value) for _, name, value in _current_walk(game).bindings.values()]


def _current_walk(game: type) -> _Walk:
    latest = _latest_walk(game)
    if not latest or not latest[0].is_current():
        latest[:] = [_Walk(game)]
    return latest[0]


@functools.lru_cache(maxsize=64)
def _latest_walk(game: type) -> list[_Walk]:
    return []


def records_in_final(value: object) -> list[object]:
    """The instances that a `Final` field is or holds. It may be a large table, and so is read only once."""
    known = _final_tables.get(id(value))
    if known is None:
        if len(_final_tables) >= _TABLES_REMEMBERED:
            _final_tables.clear()
        known = _final_tables[id(value)] = value, _records_in(value)
    return known[1]


def _records_in(whole: object) -> list[object]:
    seen: dict[int, object] = {}
    waiting = [whole]
    for part in waiting:
        if id(part) not in seen and not is_atom(part):
            seen[id(part)] = part
            waiting += _parts(part)
    return [part for part in seen.values() if _is_record(part)]


def _is_record(value: object) -> bool:
    return is_record(type(value))


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    elif is_array(type(value)) and value.dtype.kind == "O":
        value = list(value.flat)
    elif not isinstance(value, _COLLECTIONS):
        value = state_of(value).values() if _is_record(value) else ()
    return () if are_atoms(map(type, value)) else value


class _Walk:
    def __init__(self, game: type) -> None:
        self._game = game
        self._packages = {_package(base.__module__) for base in game.__mro__}
        self._seen: dict[int, object] = {}
        self._records: list[object] = []
        self._functions: list[tuple[FunctionType, Uses]] = []
        self._owners: defaultdict[FunctionType, list[type]] = defaultdict(list)
        self._aliases: defaultdict[FunctionType, set[str]] = defaultdict(set)
        self.bindings: dict[tuple[int, str], tuple[Mapping[str, Any], str, object]] = {}
        self._waiting: list[Any] = [game]
        while self._waiting:
            self._visit(self._waiting.pop())
        self._read_changes()
        self.constants = self._unchanging()
        # What the game itself binds anew would make every copy walk again.
        self._watched = [binding for binding in self.bindings.values() if binding[1] not in self._rebound]
        self._seen.clear()

    def is_current(self) -> bool:
        return not [name for names, name, value in self._watched if names.get(name, _ABSENT) is not value]

    def _is_own(self, module: str | None) -> bool:
        package, file = _package(module), getattr(sys.modules.get(module or ""), "__file__", None) or ""
        if package == "parsearch":
            return (module or "").startswith("parsearch.games")
        is_library = "site-packages" in file or "dist-packages" in file
        return package not in sys.stdlib_module_names and (package in self._packages or not is_library)

    def _follow(self, names: Mapping[str, Any], name: str) -> None:
        value = names.get(name, _ABSENT)
        if value is _ABSENT or isinstance(value, (dict, *_COLLECTIONS)) or _is_record(value):
            self.bindings[id(names), name] = names, name, value
        if value is not _ABSENT:
            self._waiting.append(value)
        for function in _functions_behind(value):
            self._aliases[function].add(name)

    def _visit(self, value: Any) -> None:
        if id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if isinstance(value, type):
            self._enter_class(value)
        elif isinstance(value, FunctionType):
            self._enter_function(value)
        elif functions := list(_functions_behind(value)):
            self._waiting += functions
        elif not isinstance(value, self._game):
            self._waiting.append(type(value))
            if not _is_record(value):
                self._waiting += _parts(value)
            elif type(value) is object or self._is_own(type(value).__module__):
                self._waiting += _parts(value)
                self._records += [value] * (not is_atom(value))

    def _enter_class(self, owner: type) -> None:
        if not self._is_own(owner.__module__):
            return
        self._waiting += owner.__bases__
        members = vars(owner)
        for name, member in list(members.items()):
            if callable(member) or not name.startswith("__"):
                self._follow(members, name)
            if not isinstance(member, staticmethod | classmethod):
                for function in _functions_behind(member):
                    self._owners[function].append(owner)

    def _enter_function(self, function: FunctionType) -> None:
        self._waiting += _functions_behind(function)
        if not self._is_own(function.__globals__.get("__name__", function.__module__)):
            return
        uses = uses_of(function.__code__)
        self._functions.append((function, uses))
        values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        for cell in function.__closure__ or ():
            try:
                values.append(cell.cell_contents)
            except ValueError:  # a variable that is not yet assigned
                continue
        self._waiting += values
        for name in uses.globals:
            if name in function.__globals__ or name not in vars(builtins):
                self._follow(function.__globals__, name)
                values.append(function.__globals__.get(name))
        modules = [value for value in values if isinstance(value, ModuleType)]
        for module in modules:
            for name in uses.names & vars(module).keys() if self._is_own(module.__name__) else ():
                self._follow(vars(module), name)
                if isinstance(inner := vars(module)[name], ModuleType) and inner not in modules:
                    modules.append(inner)

    def _read_changes(self) -> None:
        self._changed_classes: set[type] = set()
        self._set_anywhere: set[str] = set()
        self._rebound: set[str] = set()
        self._sets_any_name = False
        declared = {name for each in self._seen.values() if isinstance(each, type) for name in vars(each)}
        for function, uses in self._functions:
            self._set_anywhere |= uses.set_on_others
            self._rebound |= uses.rebound_globals
            if function.__name__ not in _BUILDERS and uses.names & _SETS_ANY_NAME:
                self._sets_any_name = True
            if function not in self._owners:
                self._set_anywhere |= uses.set_on_self
            elif uses.set_on_self:
                declared |= uses.set_on_self
                if function.__name__ not in _CONSTRUCTORS:
                    self._changed_classes.update(self._owners[function])
        self._rebound |= self._set_anywhere
        self._adds_attributes = not declared.issuperset(self._set_anywhere)
        in_moves = self._used_by_moves()
        self._named_by_moves = {name for uses in in_moves for name in uses.names}
        self._handled_by_moves = {name for uses in in_moves for name in uses.handled}

    def _used_by_moves(self) -> list[Uses]:
        """Of each function that a move may call, going by names alone."""
        names, found = set(_MOVERS), dict[FunctionType, Uses]()
        while new := {
            function: uses
            for function, uses in self._functions
            if function not in found and self._may_be_called(function, names)
        }:
            found |= new
            names.update(*(uses.names for uses in new.values()))
        return list(found.values())

    def _may_be_called(self, function: FunctionType, names: set[str]) -> bool:
        is_operator = function.__name__.startswith("__") and function.__name__ not in _BUILDERS
        if is_operator or function not in self._aliases:
            return True
        is_looked_up = "getattr" in names and function.__name__ not in _BUILDERS
        return is_looked_up or not names.isdisjoint(self._aliases[function])

    def _unchanging(self) -> dict[int, object]:
        kept = {id(record): record for record in self._records if not self._may_be_set(record)}
        while changing := [
            key
            for key, record in kept.items()
            if not all(self._stays(name, value, kept, set()) for name, value in state_of(record).items())
        ]:
            for key in changing:
                del kept[key]
        return kept

    def _may_be_set(self, record: object) -> bool:
        kind = type(record)
        if hasattr(kind, "__deepcopy__") or not self._changed_classes.isdisjoint(kind.__mro__):
            return True
        if kind is object or getattr(getattr(kind, "__dataclass_params__", None), "frozen", False):
            return False
        state = state_of(record)
        return (
            self._sets_any_name
            or (self._adds_attributes and kind.__dictoffset__ != 0)
            or any(name in state or hasattr(kind, name) for name in self._set_anywhere)
        )

    def _stays(self, name: str, value: Any, kept: Mapping[int, object], seen: set[int]) -> bool:
        """Whether a record's attribute `name`, or this part of it, can never change."""
        if is_atom(value) or id(value) in kept or id(value) in seen:
            return True
        seen.add(id(value))
        if not isinstance(value, tuple | frozenset):
            if not (isinstance(value, (dict, *_COLLECTIONS)) or is_array(type(value))):
                return False
            is_flat = not is_array(type(value)) and are_values(list(_parts(value)))
            if name in (self._handled_by_moves if is_flat else self._named_by_moves):
                return False
        return all(self._stays(name, part, kept, seen) for part in _parts(value))


def _functions_behind(value: Any) -> Iterator[FunctionType]:
    """The function that `value` is, and those that it wraps."""
    if isinstance(value, FunctionType):
        yield value
    if isinstance(value, property):
        inner = [value.fget, value.fset, value.fdel]
    elif isinstance(value, staticmethod | classmethod | MethodType):
        inner = [value.__func__]
    elif isinstance(value, functools.partial | functools.partialmethod | functools.cached_property):
        inner = [value.func]
    else:
        inner = [getattr(value, "__dict__", {}).get("__wrapped__")] if callable(value) else []
    for each in inner:
        yield from _functions_behind(each)


def _package(module: str | None) -> str:
    return (module or "__main__").partition(".")[0]
