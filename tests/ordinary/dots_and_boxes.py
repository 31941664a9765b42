"""Dots and Boxes in set algebra: a line is a frozenset of two dots, and a box a frozenset of four lines."""

from __future__ import annotations

from collections.abc import Iterator

import parsearch

Dot = tuple[int, int]
Line = frozenset[Dot]


def line(a: Dot, b: Dot) -> Line:
    return frozenset({a, b})


def box(x: int, y: int) -> frozenset[Line]:
    corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)]
    return frozenset(line(corners[i - 1], corners[i]) for i in range(4))


class DotsAndBoxes(parsearch.Board):
    scored = True

    def __init__(self, width: int = 3, height: int = 2) -> None:
        self.boxes = [box(x, y) for x in range(width) for y in range(height)]
        self.lines: frozenset[Line] = frozenset().union(*self.boxes)
        self.drawn: set[Line] = set()
        self.owners: dict[frozenset[Line], int] = {}
        self.turn = 0

    def legal_moves(self) -> Iterator[Line]:
        yield from sorted(self.lines - self.drawn, key=sorted)

    def play(self, move: Line) -> None:
        assert move not in self.drawn, "that line is taken"
        self.drawn.add(move)
        completed = [b for b in self.boxes if move in b and b <= self.drawn]
        self.owners.update({b: self.turn for b in completed if b not in self.owners})
        if not completed:
            self.turn = 1 - self.turn

    @property
    def margin(self) -> int:
        owners = list(self.owners.values())
        return owners.count(self.turn) - owners.count(1 - self.turn)

    def outcome(self) -> int | None:
        return self.margin if self.drawn == self.lines else None

    def evaluate(self) -> int:
        return self.margin + sum(len(b & self.drawn) == 3 for b in self.boxes)

    def move_value(self, move: Line) -> int:
        sides = max((len(b.intersection(self.drawn)) for b in self.boxes if move in b), default=0)
        return {3: 1, 2: -1}.get(sides, 0)

    def format_move(self, move: Line) -> str:
        return "-".join(f"{x}{y}" for x, y in sorted(move))
