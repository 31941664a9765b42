"""Tries a game's grids in every mirror and turn, to tell its author which `GridSymmetries` seem to hold."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from parsearch.board.grid import IMAGES, GridSymmetries
from parsearch.board.protocol import Board
from parsearch.check.comparing import changed_fields, fields_of
from parsearch.check.subject import Position, Subject
from parsearch.check.symmetry import difference_at_once, difference_from_image
from parsearch.identity.rules import Rules
from parsearch.network.owner import shape_of
from parsearch.reflection.value_kinds import state_of

_FEWEST_GAMES, _MOST_GAMES = 20, 200
_THOROUGH = 1 / 16  # of the positions have their moves compared too
_GAMES_FOR_FIELDS = 3
_WIDTHS = ("width", "columns", "cols", "w", "size", "side")


@dataclass
class _Guess:
    """At where the grids are."""

    grids: str
    options: dict[str, int | str]
    images: list[str] = field(default_factory=lambda: list(IMAGES))
    """Those that have held so far."""

    def __post_init__(self) -> None:
        declared = GridSymmetries(self.grids, "left-right", **self.options)  # type: ignore[arg-type]
        self.transform = declared.methods()[1]

    def image_of(self, position: Position, name: str) -> Board:
        self.transform(image := position.copy(), IMAGES[name])
        return image

    def holds(self, position: Position, name: str, is_thorough: bool) -> bool:
        with contextlib.suppress(Exception):  # it may be no grid at all, or not square
            if is_thorough:  # a last move or a ko, which the line would not turn, may matter only seldom
                rules = Rules.of(position.board)
                read = rules.state(position.board).keys() - rules.ignored
                return not difference_from_image(position, self.transform, IMAGES[name], read)
            return not difference_at_once(position.copy(), self.image_of(position, name))
        return False

    def distinct_images(self, positions: list[Position]) -> list[str]:
        """In a single row, for one, several are the same."""
        names = {str([fields_of(position.board) for position in positions]): ""}
        for name in self.images:
            names.setdefault(str([fields_of(self.image_of(position, name)) for position in positions]), name)
        return list(names.values())[1 : 2 if "lines" in self.options else None]

    def line(self) -> str:
        texts = [json.dumps(text, ensure_ascii=False) for text in (self.grids, *self.images)]
        texts += [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.options.items()]
        return f"symmetries = parsearch.GridSymmetries({', '.join(texts)})"


def symmetry_line(subject: Subject, seconds: float) -> str | None:
    """None if nothing holds, or if there was time for too few games to say."""
    deadline, games = time.process_time() + seconds, 0
    sample = [position for _ in range(_GAMES_FOR_FIELDS) for position in _random_game(subject)]
    guesses = list(_guesses([position.board for position in sample]))
    while (
        guesses and games < _MOST_GAMES and time.process_time() < deadline + seconds * (games < _FEWEST_GAMES)
    ):
        games += 1
        for position in _random_game(subject):
            is_thorough = subject.rng.random() < _THOROUGH
            for guess in guesses:
                guess.images = [name for name in guess.images if guess.holds(position, name, is_thorough)]
        guesses = [guess for guess in guesses if guess.images]
    for guess in guesses:
        guess.images = guess.distinct_images(sample)
    best = max(guesses, key=lambda guess: len(guess.images), default=None)
    return best.line() if best and best.images and games >= _FEWEST_GAMES else None


def _random_game(subject: Subject) -> Iterator[Position]:
    yield (position := subject.start())
    for move in subject.random_line():
        yield (position := position.after(move))


def _guesses(boards: list[Board]) -> Iterator[_Guess]:
    changing = {name for board in boards for name in changed_fields(boards[0], board)}
    shapes = {name: {tuple(shape_of(state_of(board).get(name))) for board in boards} for name in changing}
    fixed = {name: next(iter(shapes[name])) for name in sorted(changing) if len(shapes[name]) == 1}
    grids = " ".join(name for name, shape in fixed.items() if len(shape) >= 2)
    lists = {name: shape[0] for name, shape in fixed.items() if len(shape) == 1}
    if grids:
        yield _Guess(grids, {})
        sides = {side for name in grids.split() for side in fixed[name][:2]}
        if lines := " ".join(name for name, length in lists.items() if length in sides):
            yield _Guess(grids, {"lines": lines})
    elif cells := max(lists.values(), default=0):
        grids = " ".join(name for name, length in lists.items() if length == cells)
        for width in (each for each in range(cells, 1, -1) if cells % each == 0):
            yield _Guess(grids, {"width": _setting_of(boards[0], changing, width)})


def _setting_of(board: Board, changing: set[str], width: int) -> int | str:
    """The attribute that is named like a width and has that value, or else the number."""
    state = state_of(board)
    names = (name for name in _WIDTHS if type(state.get(name)) is int and name not in changing)
    return next((name for name in names if state[name] == width), width)
