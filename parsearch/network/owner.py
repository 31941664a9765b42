"""Which game an evaluation belongs to, in terms that survive edits which leave its fields alone."""

from __future__ import annotations

import contextlib
import hashlib
import inspect
import random
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from parsearch.board.chance import options_of
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import without_history
from parsearch.network.inputs import HOOK
from parsearch.reflection.code_uses import uses_of
from parsearch.reflection.value_kinds import state_of

_RULES = ("legal_moves", "play", "outcome", "chances")
_SAMPLE_PLIES = 300
_ADDRESS = re.compile(r" at 0x\w+")


class Owner(NamedTuple):
    name: str
    shapes: dict[str, list[int] | None]
    """The fields that every position has, with their lengths where those never change; or the hook."""
    settings: dict[str, int | str]
    """The plain attributes that the rules read and never set, such as a board's size."""
    samples: list[str]
    """Digests of how the game plays, which tell a class that was renamed from another game."""

    def difference(self, board: Board) -> str | None:
        """Why `board` has other fields than the owner's, if it does."""
        for name, shape in self.shapes.items():
            if not (defines(type(board), "network_inputs") if name == HOOK else hasattr(board, name)):
                return f"it has no {name}"
            if shape is None or (name == HOOK and board.outcome() is not None):
                continue
            if (own := shape_of(board.network_inputs() if name == HOOK else getattr(board, name))) != shape:
                return f"its {name} is {_in_words(own)}, not {_in_words(shape)}"
        for name, value in self.settings.items():
            if _is_plain(own_value := getattr(board, name, None)) and own_value != value:
                return f"its {name} is {own_value!r}, not {value!r}"
        return None

    def is_same_game(self, board: Board) -> bool:
        """This is slow for a class of another name."""
        game = type(board)
        if game.__name__ == self.name:
            return True
        samples = samples_of(board)
        is_related = self.name in (base.__name__ for base in game.__mro__)
        return not set(samples).isdisjoint(self.samples) or (is_related and len(samples) < 2)


def shape_of(value: Any) -> list[int]:
    """Its length, that of its first row, and so on."""
    is_row = hasattr(value, "__len__") and hasattr(value, "__getitem__") and not isinstance(value, str | dict)
    if not is_row:
        return []
    return [len(value), *shape_of(value[0])] if len(value) else [0]


def settings_of(board: Board, changing: Iterable[str]) -> dict[str, int | str]:
    game, read, assigned, waiting = type(board), set[str](), set(changing), list(_RULES)
    while waiting:
        read.add(name := waiting.pop())
        for base in game.__mro__:
            member = vars(base).get(name)
            function = getattr(member, "fget", member)
            if inspect.isfunction(function := getattr(function, "untracked", function)):
                uses = uses_of(function.__code__)
                assigned |= uses.set_on_self | uses.set_on_others
                waiting += uses.names - read
    fields = state_of(board).items()
    return {name: value for name, value in fields if name in read - assigned and _is_plain(value)}


def samples_of(board: Board) -> list[str]:
    """One from `board`, and one from the start if the class can make that unaided."""
    samples = [_sample(board)]
    with contextlib.suppress(Exception):  # it needs arguments
        samples.append(_sample(type(board)()))
    return samples


def _sample(start: Board) -> str:
    rng, board, seen = random.Random(0), without_history(start), list[object]()
    for _ in range(_SAMPLE_PLIES):
        if (outcome := board.outcome()) is not None:
            seen.append((bool(outcome > 0), bool(outcome < 0)))
            board = without_history(start)
        else:
            moves = sorted(options_of(board), key=lambda move: _ADDRESS.sub("", repr(move)))
            seen.append((int(board.turn), len(moves)))
            board.play(moves[int(rng.random() * len(moves))])
    return hashlib.sha256(repr(seen).encode()).hexdigest()[:16]


def _is_plain(value: object) -> bool:
    return type(value) in (bool, int, str)


def _in_words(shape: list[int]) -> str:
    return " by ".join(map(str, shape)) + " long" * (len(shape) == 1) if shape else "a single value"
