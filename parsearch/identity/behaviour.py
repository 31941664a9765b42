"""How a game behaves: a digest of the moves and results in seeded random games.

Code cannot show all that its rules rest on, such as a list of words in a file. Stored files keep these
digests, so how they are made is part of their format.
"""

from __future__ import annotations

import ast
import contextlib
import hashlib
import math
import random
import time
from collections.abc import Callable, Collection, Iterator
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from parsearch.board.chance import chances_of, options_of
from parsearch.board.protocol import Board, counts_margins
from parsearch.board.repetition import untracked, without_history
from parsearch.reflection.cells import cells_in, with_cell
from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.form import Form, form_of
from parsearch.reflection.snapshot import Snapshot, places_of
from parsearch.reflection.value_kinds import is_atom, state_of

_LONGEST_GAME = 200
SAMPLE_PLIES, _SAMPLE_SECONDS = range(100, 1000), 0.03
_LONGEST_LITERAL, _MOST_CELLS, _DEEPEST = 10_000, 400, 3

Literal: TypeAlias = "str | dict[str, Literal]"
"""A value as Python writes it, or else its cells."""


class Trace(NamedTuple):
    plies: int
    digest: str


def trace(
    start: Board,
    plies: range,
    seconds: float = math.inf,
    *,
    with_evaluation: bool = False,
    copy: Callable[[Board], Board] = without_history,
) -> Trace:
    """As many plies within that range as the time allows."""
    hasher, deadline = hashlib.sha256(), time.perf_counter() + seconds
    for count, seen in enumerate(_observations(start, with_evaluation, copy), start=1):
        hasher.update(ascii(seen).encode())
        if count >= plies.stop or (count >= plies.start and time.perf_counter() > deadline):
            break
    return Trace(count, hasher.hexdigest()[:16])


def _observations(start: Board, with_evaluation: bool, copy: Callable[[Board], Board]) -> Iterator[object]:
    game, rng = type(start), random.Random(0)
    play, outcome_of = untracked(game, "play"), untracked(game, "outcome")
    while True:
        try:
            board = copy(start)
            for _ in range(_LONGEST_GAME):
                if (outcome := outcome_of(board)) is not None:
                    yield float(outcome) + 0 if counts_margins(game) else int(outcome > 0) - int(outcome < 0)
                    break
                named = sorted(((_neutral_form(x), x) for x in options_of(board)), key=itemgetter(0))
                weights = sorted((_neutral_form(x), f"{weight:.9g}") for x, weight in chances_of(board))
                score = with_evaluation and board.evaluate()
                yield int(board.turn), [name for name, _ in named], weights, score
                play(board, named[int(rng.random() * len(named))][1])  # `choice` may change with Python
        except Exception as error:  # the game's mistake only matters if a search meets it
            yield type(error).__name__


def random_positions(start: Board) -> Iterator[Board]:
    """Those of one random game after another. Each board is played on, once the next is asked for."""
    rng, game = random.Random(0), type(start)
    while True:
        yield (board := without_history(start))
        for _ in range(_LONGEST_GAME):
            if untracked(game, "outcome")(board) is not None:
                break
            untracked(game, "play")(board, rng.choice(options_of(board)))
            yield board


def _neutral_form(value: object, board: object = None) -> str:
    """It owes nothing to the game's code, or to the name of its module."""
    if type(value) is int:  # most moves are, and need no `Form` of their own
        return f"{value:x}"
    return Form(board, lambda named: getattr(named, "__name__", "?")).of(value)


class Sample(NamedTuple):
    """How a game went on from one position, and what it takes to set that up again."""

    literals: dict[str, Literal]
    """The attributes, as far as Python can write them out."""
    fields: list[str]
    position: str
    """A digest of the `fields`."""
    plies: int
    digest: str

    def holds(self, board: Board, *, on_board: bool = False) -> bool | None:
        """Whether the game still goes on so. None if neither its class nor `board` gives that position."""
        starts = [start for each in _bases(board) if (start := self._set_up(each)) is not None]
        digests = (trace(start, range(self.plies)).digest for start in (starts[:1] if on_board else starts))
        return self.digest in digests if starts else None

    def _set_up(self, base: Board) -> Board | None:
        with contextlib.suppress(Exception):  # it has other fields by now
            board = without_history(base)
            for name in self.literals.keys() & state_of(board).keys():
                object.__setattr__(board, name, _as_written(getattr(board, name), self.literals[name]))
            return board if _position_digest(board, self.fields) == self.position else None
        return None


def samples_of(board: Board, fields: Collection[str]) -> list[Sample]:
    """From `board`, and from the start if the class can make that unaided. `fields` make up a position."""
    samples: dict[str, Sample] = {}
    for base in _bases(board):
        state = {name: value for name, value in state_of(base).items() if name in fields}
        literals = {name: text for name, value in state.items() if (text := _literal(value))}
        sample = Sample(literals, sorted(state), _position_digest(base, sorted(state)), 0, "")
        if sample.position not in samples and (start := sample._set_up(base)) is not None:
            traced = trace(start, SAMPLE_PLIES, _SAMPLE_SECONDS)
            if trace(start, range(traced.plies)) == traced:  # or else its rules draw random numbers
                samples[sample.position] = sample._replace(**traced._asdict())
    return list(samples.values())


def _bases(board: Board) -> Iterator[Board]:
    yield board
    # A constructor may set its class's variables or a global, and may shuffle.
    before, generator = Snapshot(places_of(fingerprint(type(board)))), random.getstate()
    try:
        start = type(board)()
    except (Exception, SystemExit):  # it needs arguments
        return
    finally:
        before.restore()
        random.setstate(generator)
    yield start


def _position_digest(board: Board, fields: list[str]) -> str:
    text = _neutral_form([getattr(board, name) for name in fields], board)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _literal(value: Any, levels: int = _DEEPEST) -> Literal | None:
    with contextlib.suppress(Exception):
        text = repr(value.item() if hasattr(value, "item") and is_atom(value) else value)
        if len(text) <= _LONGEST_LITERAL and form_of(ast.literal_eval(text)) == form_of(value):
            return text
    cells = cells_in(value) if levels else None
    if not cells or len(cells) > _MOST_CELLS:
        return None
    return {repr(key): inner for key, cell in cells.items() if (inner := _literal(cell, levels - 1))}


def _as_written(value: Any, literal: Literal) -> Any:
    if isinstance(literal, str):
        return ast.literal_eval(literal)
    for key, cell in list((cells_in(value) or {}).items()):
        if repr(key) in literal and form_of(new := _as_written(cell, literal[repr(key)])) != form_of(cell):
            value = with_cell(value, key, new)
    return value
