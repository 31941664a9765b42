"""What a game's pickle must hold: all that its class, and the code in its board, can reach."""

from __future__ import annotations

import importlib.machinery
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from parsearch.board.protocol import Board
from parsearch.reflection.bytecode import nested_code
from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.installed import is_installed, package_of
from parsearch.reflection.value_kinds import has_copy_hooks, is_record
from parsearch.reflection.walk import Fingerprint

_EXTENSIONS = tuple(importlib.machinery.EXTENSION_SUFFIXES)


class Cargo:
    """`extras` are the code and the objects that the class does not reach, and that must travel with it."""

    def __init__(self, game: type[Board], extras: Sequence[Any]) -> None:
        homes = {base.__module__ for base in game.__mro__ if issubclass(base, Board)}
        self._game_packages = set(map(package_of, homes)) - {"parsearch"}
        self._libraries = set(bundled_libraries())
        self._walks = walks = fingerprint(game), Fingerprint(tuple(extras), homes)
        self._objects = {id(part): part for walk in walks for part in (*walk.objects.values(), *walk.data)}
        self._functions = [each for each in self._objects.values() if type(each) is FunctionType]
        self._codes = {(id(x), id(f.__globals__)) for f in self._functions for x in nested_code(f.__code__)}
        bindings = [binding for walk in walks for binding in walk.bindings.values()]
        loaded = [each for each in list(sys.modules.values()) if type(each) is ModuleType]
        known: list[Any] = [*loaded, *self._objects.values(), *(value for _, _, value in bindings)]
        self._modules = {id(vars(each)): each for each in known if issubclass(type(each), ModuleType)}
        namespaces = self._modules.keys() | {id(function.__globals__) for function in self._functions}
        self.variables = [
            (variables, name)
            for variables, name, _ in bindings
            if id(variables) in namespaces and not self.is_library(self.module_of(variables))
        ]
        """The globals that the code reads, each with its namespace."""
        self.names = walks[0].names | walks[1].names
        self.classes = walks[0].classes + walks[1].classes

    def is_current(self, game: type[Board]) -> bool:
        return fingerprint(game) is self._walks[0] and self._walks[1].is_current()

    @property
    def records(self) -> list[Any]:
        """The user's objects that are no more than their attributes."""
        kinds = {kind for kind in self.classes if is_record(kind) and not has_copy_hooks(kind)}
        return [each for each in self._objects.values() if type(each) in kinds]

    def has(self, part: object) -> bool:
        """Of a function, whether it has all that its code names."""
        if type(part) is FunctionType:
            return (id(part.__code__), id(part.__globals__)) in self._codes
        return id(part) in self._objects

    def found_by_looking(self) -> Iterator[Any]:
        """What the code can find without naming it."""
        for kind in self.classes if "__subclasses__" in self.names else ():
            yield from type.__subclasses__(kind)
        for function in self._functions:
            module = self.module_of(function.__globals__)
            if module is not None and "modules" in function.__code__.co_names and not self.is_library(module):
                yield module

    def is_own(self, module: str | None) -> bool:
        """Whether its code goes by value. That of the game's own package does, even if that is installed."""
        package = package_of(module)
        if file_of(sys.modules.get(str(module))).endswith(_EXTENSIONS):
            return False
        is_library = is_installed(module) or is_installed(package) or package in self._libraries
        return package in self._game_packages or not is_library

    def is_library(self, module: ModuleType | None) -> bool:
        name = getattr(module, "__name__", "")
        return module is not None and sys.modules.get(name) is module and not self.is_own(name)

    def module_of(self, variables: Mapping[str, Any]) -> ModuleType | None:
        return self._modules.get(id(variables))

    def own_modules(self) -> dict[str, ModuleType]:
        """Those that a worker must find when it imports them, and the packages that they lie in."""
        homes = [*(variables for variables, _ in self.variables), *(f.__globals__ for f in self._functions)]
        held = [each for each in self._objects.values() if issubclass(type(each), ModuleType)]
        names = {kind.__module__ for kind in self.classes}
        names |= {str(variables.get("__name__")) for variables in (*homes, *map(vars, held))}
        names |= {name.rsplit(".", depth)[0] for name in names for depth in range(name.count(".") + 1)}
        return {name: sys.modules[name] for name in sorted(names & sys.modules.keys()) if self.is_own(name)}


def file_of(module: object) -> str:
    """A module of another class may be a lazy one, which any look would import."""
    return vars(module).get("__file__") or "" if type(module) is ModuleType else ""


def bundled_libraries() -> Iterator[str]:
    """Packages with machine code that `pip install --target` has put among the user's own files."""
    for name, module in list(sys.modules.items()):
        if file_of(module).endswith(_EXTENSIONS) and not is_installed(package_of(name)):
            folder = Path(file_of(module)).parents[name.count(".")]
            if any(folder.glob("*.dist-info")):
                yield package_of(name)
