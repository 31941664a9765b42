"""The Royal Game of Ur, by Irving Finkel's simple rules.

Each player's track runs from 0, where the pieces wait, over the squares 1 to 14, and home at 15. The squares
5 to 12 are shared. An event is the number that four two-sided dice show, and a move is the square that a
piece leaves, or `PASS`.
"""

from collections.abc import Iterator
from typing import ClassVar

from parsearch import Board, InputError, Picture, compiled

from . import pictures

PASS = "pass"

_HOME = 15
_ROSETTES = (4, 8, 14)
_SAFE = 8
_SHARED = range(5, 13)
_ROLLS = ((2, 6), (1, 4), (3, 4), (0, 1), (4, 1))  # with their sixteenths; the likeliest prunes most
_UNROLLED = -1
_WORTH = (0, 2, 3, 4, 6, 5, 6, 7, 12, 9, 10, 11, 13, 16, 17, 19)  # in steps, on each square


@compiled
class Ur(Board):
    """The Royal Game of Ur: race your pieces home, and send the other's back to the start."""

    rules_id = "ur-1"
    score_range = (-1, 1)
    colours: ClassVar = {"X": "red", "O": "gold", "*": "blue"}

    def __init__(self, pieces: int = 7) -> None:
        if type(pieces) is not int or not 1 <= pieces <= 99:
            raise InputError(f"a player cannot have {pieces!r:.40} pieces; choose from 1 to 99")
        self.pieces = pieces
        self.tracks = [[pieces] + [0] * _HOME for _ in range(2)]
        self.roll = _UNROLLED
        self.turn = 0

    # The rules

    def chances(self) -> Iterator[tuple[int, int]]:
        if self.roll == _UNROLLED:
            yield from _ROLLS

    def legal_moves(self) -> list[int | str]:
        own, other = self.tracks[self.turn], self.tracks[1 - self.turn]
        moves: list[int | str] = []
        for start in range(_HOME + 1 - self.roll if self.roll else 0):
            end = start + self.roll
            is_blocked = (end < _HOME and own[end] > 0) or (end == _SAFE and other[end] > 0)
            if own[start] and not is_blocked:
                moves.append(start)
        return moves or [PASS]

    def play(self, move: int | str) -> None:
        own, other = self.tracks[self.turn], self.tracks[1 - self.turn]
        end = 0
        if isinstance(move, int):
            if self.roll == _UNROLLED:
                self.roll = move
                return
            end = move + self.roll
            own[move] -= 1
            own[end] += 1
            if end in _SHARED and other[end]:
                other[end] = 0
                other[0] += 1
        self.roll = _UNROLLED
        if end not in _ROSETTES:
            self.turn = 1 - self.turn

    def outcome(self) -> int | None:
        return -1 if self.tracks[1 - self.turn][_HOME] == self.pieces else None

    # Searching

    def evaluate(self) -> float:
        """The lead in the race, against the room that is left to lose it in."""
        own, other = (self._steps_left(self.tracks[player]) for player in (self.turn, 1 - self.turn))
        lead = other - own + 1
        return lead / (abs(lead) + 2 + (own + other) / 8)

    def _steps_left(self, track: list[int]) -> int:
        return sum(count * (_WORTH[_HOME] - _WORTH[square]) for square, count in enumerate(track))

    def move_value(self, move: int | str) -> int:
        if isinstance(move, str):
            return 0
        end = move + self.roll
        taken = _WORTH[end] if end in _SHARED and self.tracks[1 - self.turn][end] else 0
        return _WORTH[end] - _WORTH[move] + taken + 2 * (end in _ROSETTES)

    # Text

    def format_move(self, move: int | str) -> str:
        """A roll is its number. A move names two squares, as in `0-3`."""
        return str(move) if isinstance(move, str) or self.roll == _UNROLLED else f"{move}-{move + self.roll}"

    def as_picture(self) -> Picture:
        return pictures.ur(self.tracks, _ROSETTES, self.turn, None if self.roll == _UNROLLED else self.roll)

    def __str__(self) -> str:
        def mark(square: int, *players: int) -> str:
            here = ["XO"[player] for player in players if self.tracks[player][square]]
            return f"{square:3}{(here or ['*' if square in _ROSETTES else '.'])[0]}"

        def own_row(player: int) -> str:
            start, end = ("".join(mark(each, player) for each in part) for part in ((4, 3, 2, 1), (14, 13)))
            track = self.tracks[player]
            return f"{start}{'':8}{end}   {'XO'[player]}: {track[0]} waiting, {track[_HOME]} home"

        rows = [own_row(1), "".join(mark(square, 0, 1) for square in _SHARED), own_row(0)]
        task = "rolls" if self.roll == _UNROLLED else f"has rolled {self.roll}"
        return "\n".join(rows + [f"{'XO'[self.turn]} {task}"] * (self.outcome() is None))
