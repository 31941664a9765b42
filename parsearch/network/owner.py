"""Which game an evaluation belongs to: one with the fields that it reads, which plays as in training."""

from __future__ import annotations

import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from parsearch.board.protocol import Board, defines
from parsearch.identity.format_1 import plays_as_sampled
from parsearch.identity.rules import Rules, text_of_option
from parsearch.identity.stored_game import StoredGame
from parsearch.network.inputs import HOOK

_tried: weakref.WeakKeyDictionary[Rules, set[tuple[str, ...]]] = weakref.WeakKeyDictionary()


@dataclass
class Owner:
    game: StoredGame
    shapes: dict[str, list[int] | None]
    """The fields that every position has, with their lengths where those never change; or the hook."""
    samples_of_format_1: list[str] = field(default_factory=list)

    def difference(self, board: Board) -> str | None:
        """Why `board` is not of the owner's game, if it is not."""
        for name, shape in self.shapes.items():
            if not (defines(type(board), "network_inputs") if name == HOOK else hasattr(board, name)):
                return f"it has no {name}"
            if shape is None or (name == HOOK and board.outcome() is not None):
                continue
            if (own := shape_of(board.network_inputs() if name == HOOK else getattr(board, name))) != shape:
                return f"its {name} is {_in_words(own)}, not {_in_words(shape)}"
        if difference := self.game.difference(board):
            return difference.detail or "it has other rules"
        if old := tuple(self.samples_of_format_1):
            tried = _tried.setdefault(Rules.of(board), set())
            if old not in tried and not plays_as_sampled(board, self.game.name, old):
                return "it has other rules"
            tried.add(old)
        return None

    def as_json(self) -> dict[str, Any]:
        return self.game.as_json() | {"shapes": self.shapes, "samples_of_format_1": self.samples_of_format_1}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any], file_format: int) -> Self:
        if file_format > 1:
            return cls(StoredGame.from_json(fields), fields["shapes"], fields["samples_of_format_1"])
        options = {name: text_of_option(value) for name, value in fields["settings"].items()}
        return cls(StoredGame(fields["name"], None, options, {}, []), fields["shapes"], fields["samples"])


def shape_of(value: Any) -> list[int]:
    """Its length, that of its first row, and so on."""
    if not hasattr(value, "__getitem__") or isinstance(value, str | dict):
        return []
    try:
        return [len(value), *shape_of(value[0])] if len(value) else [0]
    except (LookupError, TypeError):  # a NumPy number, or a grid that takes (row, column)
        return []


def _in_words(shape: list[int]) -> str:
    return " by ".join(map(str, shape)) + " long" * (len(shape) == 1) if shape else "a single value"
