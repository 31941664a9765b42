"""Refuses a `GridSymmetries` line that does not fit its board, as when it was made for other options."""

from __future__ import annotations

import contextlib
import functools
import numbers
import random
import time
from typing import Any

from parsearch.board.chance import options_of
from parsearch.board.grid import DECLARED, IMAGES, GridSymmetries, is_declared
from parsearch.board.protocol import Board
from parsearch.board.repetition import untracked, without_history
from parsearch.errors import GameError
from parsearch.identity.rules import Rules

_GAMES, _PLIES, _SECONDS = 30, 200, 0.05
_CURE = "take that out of the line, or mend `width`"


def check_declared_images(board: Board) -> None:
    game = type(board)
    if isinstance(game.symmetries, GridSymmetries):
        raise GameError(f"{game.__name__}.symmetries is set too late; put the line inside the class")
    if is_declared(game.symmetries):
        rules = Rules.of(board)
        variant = _shapes_of(board), *rules.option_texts(board, rules.options(board)).items()
        if variant not in _variants_tried(rules):
            _play_beside_images(board)
            _variants_tried(rules).add(variant)


@functools.lru_cache(maxsize=64)
def _variants_tried(rules: Rules) -> set[object]:
    return set()


def _shapes_of(board: Board) -> tuple[object, ...]:
    grids, _, width, lines = getattr(board, DECLARED)
    for name in (*grids, *lines, *[width] * isinstance(width, str)):
        if not hasattr(board, name):
            raise _misfit(board, f"names {name!r}, which the board does not have")
    width, twin = getattr(board, width) if isinstance(width, str) else width, board.clone()
    widths = dict.fromkeys(grids, width) | dict.fromkeys(lines, 1)
    for name, each in widths.items():
        if flaw := _flaw_in(getattr(board, name), getattr(twin, name), each):
            raise _misfit(board, f"cannot turn {name!r}, {flaw}")
    return width, *(len(getattr(board, name)) for name in widths), *board.symmetries()


def _flaw_in(cells: Any, copy: Any, width: Any) -> str | None:
    if not _is_list(cells) or len(cells) == 0:
        return "which is no list or array with cells; write symmetries() and transform() yourself"
    if cells is copy:
        return "which clone() does not copy; copy it there"
    dimensions = getattr(cells, "ndim", None)
    if width is not None:
        if not isinstance(width, numbers.Integral) or width < 1 or len(cells) % width:
            return f"whose {len(cells)} cells make no rows of {width!r:.20}; mend `width`"
        return "which is not flat; leave out `width`" if dimensions not in (None, 1) else None
    rows = [cells[index] for index in range(len(cells))]
    if dimensions not in (None, 2) or not all(map(_is_list, rows)):
        return "which is no list of lists, or array of two dimensions; for one flat list, give `width`"
    if len(set(map(len, rows))) > 1:
        return "whose rows differ in length; write symmetries() and transform() yourself"
    copied_rows = [copy[index] for index in range(len(copy))]
    if len(set(map(id, rows + copied_rows))) < 2 * len(rows):
        return "whose rows are shared, with each other or with a clone(); give each board its own"
    return None


def _is_list(value: Any) -> bool:
    return hasattr(value, "__setitem__") and hasattr(value, "__len__") and not isinstance(value, dict)


def _play_beside_images(start: Board) -> None:
    """This finds only a gross mistake, such as a wrong width. `parsearch check` looks harder."""
    rng, deadline = random.Random(0), time.perf_counter() + _SECONDS
    for number in range(_GAMES):
        if number > 0 and time.perf_counter() > deadline:
            return
        board = without_history(start)
        for _ in range(_PLIES):
            if (facts := _facts_of(board)) is None:
                break
            for symmetry in board.symmetries():
                (image := board.clone()).transform(symmetry)
                if _facts_of(image) != facts:
                    name = next(name for name, each in IMAGES.items() if each == symmetry)
                    raise _misfit(start, f"has {name!r}, but an image plays otherwise; {_CURE}")
            if not (facts[1] and _plays_at_random(board, rng)):
                break


def _plays_at_random(board: Board, rng: random.Random) -> bool:
    with contextlib.suppress(Exception):  # as for `_facts_of`
        untracked(type(board), "play")(board, rng.choice(options_of(board)))
        return True
    return False


def _facts_of(board: Board) -> tuple[object, int] | None:
    """The outcome's sign and the count of moves. None if the game raises, which is for a search to tell."""
    with contextlib.suppress(Exception):
        outcome = board.outcome()
        return (None, len(options_of(board))) if outcome is None else ((outcome > 0, outcome < 0), 0)
    return None


def _misfit(board: Board, what: str) -> GameError:
    return GameError(f"{type(board).__name__}'s GridSymmetries {what}")
