"""Names for labels and classes that mean the same in every run, and change with the code behind them."""

from __future__ import annotations

import collections
import functools
import sys
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any

from parsearch.board.protocol import Board
from parsearch.compiler.samples import constants_of, is_from_library
from parsearch.shipping.fingerprint import fingerprint_of

NONE, TEXT = "None", '"'  # the name of a text is this mark and then the text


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
        """By where the code finds each one, or else by its content. Look-alikes have only their addresses."""
        places = {
            id(value): place
            for place, value in sorted(self._places(), key=lambda pair: pair[0], reverse=True)
        }
        names = {
            key: places.get(key) or fingerprint_of([value])[:24] for key, value in self.constants.items()
        }
        uses = collections.Counter(names.values())
        return {key: name if uses[name] == 1 else f"{name}@{key}" for key, name in names.items()}

    def _places(self) -> Iterator[tuple[str, object]]:
        for depth, base in enumerate(type(self._board).__mro__[:-2]):
            for prefix, holder in (("class", base), ("module", sys.modules.get(base.__module__))):
                for name, value in list(getattr(holder, "__dict__", {}).items()):
                    yield f"{prefix} {depth} {name}", value
