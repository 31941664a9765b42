"""Names for labels and classes that mean the same in every run, and change with the code behind them."""

from __future__ import annotations

import collections
import functools
from collections.abc import Mapping
from enum import Enum
from typing import Any

from parsearch.board.protocol import Board
from parsearch.compiler.samples import constants_of, is_from_library
from parsearch.reflection import constants as named
from parsearch.reflection.fingerprint import fingerprint, fingerprint_of

NONE, TEXT = "None", '"'  # the name of a text is this mark and then the text

_GAMES_REMEMBERED = 32

_named_constants: dict[tuple[object, ...], tuple[object, dict[int, str]]] = {}  # with them, so their ids hold


class Names:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._known: dict[int, tuple[object, str]] = {}
        self.are_portable = True

    def of(self, thing: Any) -> str:
        if thing is None or type(thing) is str:
            return NONE if thing is None else TEXT + thing
        if id(thing) not in self._known:
            self._known[id(thing)] = thing, self._name(thing)
        return self._known[id(thing)][1]

    def _name(self, thing: Any) -> str:
        if isinstance(thing, Enum):
            return f"{self.of(type(thing))}.{thing._name_ or thing._value_}"
        if isinstance(thing, type) and (
            is_from_library(thing) or thing.__module__ in ("builtins", "parsearch.compiler.samples")
        ):
            return thing.__qualname__
        if id(thing) not in self.constants:
            return (
                f"{getattr(thing, '__qualname__', type(thing).__qualname__)} {fingerprint_of([thing])[:24]}"
            )
        name = self._constant_names[id(thing)]
        self.are_portable &= "@" not in name
        return name

    @functools.cached_property
    def constants(self) -> Mapping[int, object]:
        return constants_of(self._board)

    @functools.cached_property
    def _constant_names(self) -> dict[int, str]:
        key = type(self._board), *self.constants
        if (known := _named_constants.get(key)) is None:
            if len(_named_constants) >= _GAMES_REMEMBERED:
                _named_constants.clear()
            known = _named_constants[key] = self.constants, _name_all(type(self._board), self.constants)
        return known[1]


def _name_all(game: type, constants: Mapping[int, object]) -> dict[int, str]:
    """By content, and by the cache keys and variables that lead to them. Look-alikes have only addresses."""
    names = {key: fingerprint_of([value])[:24] for key, value in constants.items()}
    for key, arguments in named.constants_of(game).cache_keys.items():
        if key in names:
            names[key] += f" {fingerprint_of([arguments])[:24]}"
    for _, variable, value in sorted(fingerprint(game).bindings.values(), key=lambda binding: binding[1]):
        if id(value) in names:
            names[id(value)] += f" {variable}"
    uses = collections.Counter(names.values())
    return {key: name if uses[name] == 1 else f"{name}@{key}" for key, name in names.items()}
