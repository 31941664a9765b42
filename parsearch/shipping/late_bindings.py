"""Sends a game's code first, and the user's objects that the code refers to after it.

Pickle builds a class empty and fills it last. An instance that a method names, such as a module-level
`START = Game()`, would be rebuilt in between: still abstract, and without `__hash__` or `__setstate__`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from types import FunctionType
from typing import Any, NamedTuple

from parsearch.reflection.bytecode import read_code
from parsearch.reflection.parts import parts_of
from parsearch.shipping.caches import WEAK_CONTAINERS, contents_of

_RUN_BY_UNPICKLING = ("__new__", "__init__", "__setstate__", "__setattr__", "__hash__", "__eq__")


class Binding(NamedTuple):
    """A global, closure variable, default argument or attribute. A worker calls `bind` with the rest."""

    bind: Callable[[Any, str, Any], None]
    owner: Any
    name: str
    value: Any
    is_late: bool = False
    """Whether it waits even if it holds none of the user's objects."""


class Call:
    """Pickles as the result of a call."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._recipe = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe


class LateBindings:
    """Serves one pickler. It pickles as the calls that make the bindings which it has held back."""

    def __init__(self, is_own: Callable[[str], bool]) -> None:
        self._is_own = is_own
        self._bindings: list[Binding] = []
        self._held: dict[int, list[Binding]] = {}  # by the id of their value
        self._parts: dict[int, tuple[Any, list[Any]]] = {}  # with the value, so that no other gets its id
        self._functions: dict[str, set[FunctionType]] = {}
        self._is_sent = False

    def code_in(self, value: object) -> list[Any]:
        code = [part for part in self._parts_of(value) if issubclass(type(part), type | FunctionType)]
        return code + self._own_classes_in(value)

    def hold_back(self, bindings: Iterable[Binding]) -> list[Any]:
        """What to pickle now: a call for each binding that need not wait, and the code in the others."""
        now: list[Any] = []
        for binding in bindings:
            self._bindings.append(binding)
            if type(binding.owner) is FunctionType:
                self._functions.setdefault(binding.owner.__name__, set()).add(binding.owner)
            if not self._is_sent and (binding.is_late or self._own_classes_in(binding.value)):
                self._held.setdefault(id(binding.value), []).append(binding)
                now += self.code_in(binding.value)
            else:
                now.append(Call(*binding[:4]))
        return now

    def holder_of(self, part: object) -> str | None:
        """The name of a binding that has `part` in its value."""
        holders = [each for each in self._bindings if id(part) in map(id, self._parts_of(each.value))]
        return min(holders, key=lambda each: each.value is not part).name if holders else None

    def _parts_of(self, value: object) -> list[Any]:
        if id(value) not in self._parts:
            parts = parts_of(value)
            parts += parts_of([contents_of(part) for part in parts if isinstance(part, WEAK_CONTAINERS)])
            self._parts[id(value)] = value, parts
        return self._parts[id(value)][1]

    def _own_classes_in(self, value: object) -> list[type]:
        """Those of its instances."""
        kinds = {id(type(part)): type(part) for part in self._parts_of(value) if not isinstance(part, type)}
        return [kind for kind in kinds.values() if self._is_own(kind.__module__)]

    def __reduce__(self) -> tuple[Any, ...]:
        self._is_sent, calls = True, list[Call]()
        while self._held:
            calls += [Call(*binding[:4]) for binding in self._with_needs(next(iter(self._held)))]
        return list, (calls,)

    def _with_needs(self, key: int) -> Iterator[Binding]:
        """After the bindings that its objects may read as they are rebuilt, as `__hash__` reads a table."""
        bindings = self._held.pop(key)
        needed = self._names_read_by(self._own_classes_in(bindings[0].value))
        for other in list(self._held) if needed else ():
            names = ((each.name, getattr(each.owner, "__name__", "")) for each in self._held.get(other, ()))
            if not all(map(needed.isdisjoint, names)):
                yield from self._with_needs(other)
        yield from bindings

    def _names_read_by(self, classes: list[type]) -> set[str]:
        functions = [getattr(kind, name, None) for kind in classes for name in _RUN_BY_UNPICKLING]
        names: set[str] = set()
        while functions:
            function = functions.pop()
            if isinstance(function, FunctionType):
                new = {*read_code(function.__code__).names, *function.__code__.co_freevars} - names
                names |= new
                functions += [callee for name in new for callee in self._functions.get(name, ())]
        return names
