"""EinStein würfelt nicht!, Ingo Althöfer's race of six cubes across a board of five by five.

Each player counts the squares from their own corner, row by row, so both race from 0 to 24.
An event is a face of the die, and a move is a cube's number with its step.
"""

from collections.abc import Iterator
from typing import Any, ClassVar

from parsearch import Board, InputError, Picture, compiled

from . import pictures

_GOAL, _GONE = 24, -1
_HOME = (0, 1, 2, 5, 6, 10)
_ACROSS, _DOWN, _DIAGONAL = 1, 5, 6
_DISTANCES = tuple(4 - min(square // 5, square % 5) for square in range(25))
_PROMISE = tuple(2.5 ** (4 - distance) for distance in _DISTANCES)  # of a cube that can always move
_TEMPO = 1.4


@compiled
class EinStein(Board):
    """EinStein würfelt nicht!: a die picks the cube; reach the far corner, or take all of the other's."""

    rules_id = "einstein-1"
    score_range = (-1, 1)
    colours: ClassVar = {"x": "red", "o": "gold"}

    def __init__(self, first: int = 123456, second: int = 123456) -> None:
        """Each player's six cubes, row by row from their corner."""
        for layout in (first, second):
            if sorted(str(layout)) != list("123456"):
                raise InputError(f"{layout!r:.40} is no layout; give the digits 1 to 6 in any order")
        self.cubes = [[_HOME[str(layout).index(cube)] for cube in "123456"] for layout in (first, second)]
        self.lower = self.higher = 0  # the cubes that the die lets move; 0 before the roll
        self.turn = 0

    # The rules

    def chances(self) -> Iterator[tuple[int, int]]:
        if self.lower == 0:
            for face in range(1, 7):
                yield face, 1

    def legal_moves(self) -> Iterator[tuple[int, int]]:
        for cube in range(self.lower, self.higher + 1, max(1, self.higher - self.lower)):
            square = self.cubes[self.turn][cube - 1]
            may_cross, may_descend = square % 5 < 4, square < 20
            if may_cross and may_descend:
                yield cube, _DIAGONAL
            if may_cross:
                yield cube, _ACROSS
            if may_descend:
                yield cube, _DOWN

    def play(self, move: Any) -> None:
        own, other = self.cubes[self.turn], self.cubes[1 - self.turn]
        if isinstance(move, int):
            self._roll(own, move)
            return
        cube, step = move
        target = own[cube - 1] + step
        for index in range(6):
            if own[index] == target:
                own[index] = _GONE
            if other[index] == _GOAL - target:
                other[index] = _GONE
        own[cube - 1] = target
        self.lower = self.higher = 0
        self.turn = 1 - self.turn

    def _roll(self, own: list[int], face: int) -> None:
        """For a cube that is gone, the nearest one below or above may move."""
        lower = higher = face
        while lower > 0 and own[lower - 1] == _GONE:
            lower -= 1
        while higher < 7 and own[higher - 1] == _GONE:
            higher += 1
        self.lower, self.higher = lower or higher, higher if higher < 7 else lower

    def outcome(self) -> int | None:
        has_lost = _GOAL in self.cubes[1 - self.turn] or max(self.cubes[self.turn]) == _GONE
        return -1 if has_lost else None

    # Searching

    def evaluate(self) -> float:
        own, other = _TEMPO * _prospects(self.cubes[self.turn]), _prospects(self.cubes[1 - self.turn])
        return (own - other) / (own + other)

    def move_value(self, move: tuple[int, int]) -> int:
        cube, step = move
        return -_DISTANCES[self.cubes[self.turn][cube - 1] + step]

    # Text

    def format_move(self, move: Any) -> str:
        """A roll is its face. A move names two squares, as in `b4c3`."""
        if isinstance(move, int):
            return str(move)
        cube, step = move
        start = self.cubes[self.turn][cube - 1]
        squares = (start, start + step) if self.turn == 0 else (_GOAL - start, _GOAL - start - step)
        return "".join(f"{'abcde'[square % 5]}{5 - square // 5}" for square in squares)

    def _marks(self) -> list[list[str]]:
        marks = [" ."] * 25
        for player, cubes in enumerate(self.cubes):
            for cube, square in enumerate(cubes, 1):
                if square != _GONE:
                    marks[_GOAL - square if player else square] = f"{'xo'[player]}{cube}"
        return [marks[first : first + 5] for first in range(0, 25, 5)]

    def _task(self) -> str:
        cubes_to_move = " or ".join(map(str, sorted({self.lower, self.higher})))
        return f"moves cube {cubes_to_move}" if self.lower else "rolls"

    def as_picture(self) -> Picture:
        task = f"{('Red', 'Blue')[self.turn]} {self._task()}" if self.outcome() is None else ""
        return pictures.einstein(self._marks(), task)

    def __str__(self) -> str:
        rows = [f"{5 - row} {' '.join(marks)}" for row, marks in enumerate(self._marks())]
        state = [f"{'xo'[self.turn]} {self._task()}"] if self.outcome() is None else []
        return "\n".join([*rows, "   a  b  c  d  e", *state])


def _prospects(cubes: list[int]) -> float:
    """Each cube's nearness to the goal, for every face of the die on which it is the best to move."""
    total = below = 0.0
    gap = 0
    for square in cubes:
        if square == _GONE:
            gap += 1
        else:
            promise = _PROMISE[square]
            total += promise + gap * max(promise, below)
            below, gap = promise, 0
    return total + gap * below
