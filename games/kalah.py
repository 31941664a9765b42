"""Kalah, with each row of holes packed into one int.

A hole takes a byte, the one farthest from its store lowest, so one addition sows a whole row.
A move is one of the mover's holes from 0; people read and write it from 1.
"""

from collections.abc import Iterator
from typing import ClassVar

from parsearch import Board, Derived, InputError, Int8, Int16, Picture, UInt64, compiled

from . import pictures

_MOST_HOLES = 8
_MOST_SEEDS = 255  # in all, since they could gather in one hole
_ONE_EACH = 0x0101_0101_0101_0101
_ALL = 0xFFFF_FFFF_FFFF_FFFF
_EXTRA_TURN = 10_000
_WITHIN_ONE_TURN = 16  # a turn seldom moves the margin by more


@compiled
class Kalah(Board):
    """Kalah: sow seeds round the board; the fuller store wins."""

    rules_id = "kalah-1"
    scored = True
    colours: ClassVar = {"[": "gold", "]": "gold", ">": "red"}

    own: UInt64  # the mover's row
    other: UInt64
    lead: Int16  # the mover's store minus the opponent's
    holes: Int8  # a setting, and not Final, so that every size shares one compiled program
    turn: Int8
    total: Derived[int]  # only the drawing needs it

    def __init__(self, holes: int = 6, seeds: int = 4) -> None:
        are_whole = type(holes) is type(seeds) is int
        if not (are_whole and 1 <= holes <= _MOST_HOLES and 1 <= 2 * holes * seeds <= _MOST_SEEDS):
            raise InputError(
                f"{holes!r} holes of {seeds!r} seeds do not fit: choose 1 to {_MOST_HOLES} holes and 1 "
                f"or more seeds, with holes * seeds at most {_MOST_SEEDS // 2}"
            )
        self.own = self.other = seeds * _one_in_first(holes)
        self.holes, self.total = holes, 2 * holes * seeds
        self.lead = self.turn = 0

    # The rules

    def legal_moves(self) -> Iterator[int]:
        for hole in range(self.holes):
            if _seeds_in(self.own, hole):
                yield hole

    def play(self, move: int) -> None:
        own, other, gain, again = _sow(self.own, self.other, self.holes, move)
        if again:
            self.own, self.other, self.lead = own, other, self.lead + gain
        else:
            self.own, self.other, self.lead = other, own, -self.lead - gain
            self.turn ^= 1

    def outcome(self) -> int | None:
        if self.own and self.other:
            return None
        return self.lead + _count(self.own) - _count(self.other)

    # Searching

    def evaluate(self) -> int:
        """In quarters of a seed: one in a store counts 4, and one in the row, which may yet be lost, 1."""
        return 4 * self.lead + _count(self.own) - _count(self.other)

    def network_inputs(self) -> Iterator[int]:
        yield self.lead
        for hole in range(self.holes):
            yield _seeds_in(self.own, hole)
            yield _seeds_in(self.other, hole)

    def move_value(self, move: int) -> int:
        """Extra turns, nearest the store first; then moves that gain most and hand over least."""
        own, other, gain, again = _sow(self.own, self.other, self.holes, move)
        if again:
            return _EXTRA_TURN + move
        handed_over = _count(other) - _count(self.other)
        return 6 * gain - 2 * handed_over + _sure_gain(own, other, self.holes) + move

    # Solving

    def score_bounds(self, target: int) -> tuple[int, int]:
        """The seeds in play could all go either way, but for those that the mover can store this turn."""
        in_play = _count(self.own + self.other)
        lowest = self.lead - in_play
        if 0 <= target - lowest < _WITHIN_ONE_TURN:
            lowest += 2 * _sure_gain(self.own, self.other, self.holes)
        return lowest, self.lead + in_play

    def reset_lead(self) -> int:
        """What is left to win depends on the rows alone, and not even on whose they are."""
        lead, self.lead, self.turn = self.lead, 0, 0
        return lead

    # Text

    def format_move(self, move: int) -> str:
        return str(move + 1)

    def parse_move(self, text: str) -> int:
        name = text.strip()
        if name == "0":
            raise InputError(f"there is no hole 0: holes count from 1 to {self.holes}; add 1 to each")
        is_hole = name in map(str, range(1, self.holes + 1))
        if is_hole and self.outcome() is None and not _seeds_in(self.own, int(name) - 1):
            raise InputError(f"hole {name} is empty; choose another")
        return int(super().parse_move(text))

    def _holes_and_stores(self) -> tuple[tuple[list[int], list[int]], tuple[int, int]]:
        """The first player's, and the second's."""
        lower, upper = (self.other, self.own) if self.turn else (self.own, self.other)
        stored = self.total - _count(lower + upper)
        right_store = (stored + (-self.lead if self.turn else self.lead)) // 2
        first, second = ([_seeds_in(row, hole) for hole in range(self.holes)] for row in (lower, upper))
        return (first, second), (right_store, stored - right_store)

    def as_picture(self) -> Picture:
        return pictures.kalah(*self._holes_and_stores(), self.turn)

    def __str__(self) -> str:
        """The first player's row is the lower one, and sows to the right."""
        (lower, upper), (right_store, left_store) = self._holes_and_stores()
        holes = range(self.holes)

        def line(margin: str, numbers: list[int]) -> str:
            return f"{margin:>5}" + "".join(f"{number:4}" for number in numbers)

        return "\n".join(
            [
                line("hole", [hole + 1 for hole in reversed(holes)]),
                line(">" * self.turn, upper[::-1]),
                f"[{left_store:3}]{'':{4 * self.holes + 2}}[{right_store:3}]",
                line(">" * (1 - self.turn), lower),
                line("hole", [hole + 1 for hole in holes]),
            ]
        )


def _sow(own: int, other: int, holes: int, hole: int) -> tuple[int, int, int, bool]:
    """Both rows after a move, the seeds that it stores, and whether the mover goes again."""
    holes, hole = holes & 15, hole & 7  # no mask here changes a number, but each spares compiled code a check
    seeds, ring, row = _seeds_in(own, hole), 2 * holes + 1, _one_in_first(holes)
    own ^= seeds << 8 * hole
    gain = 0
    while seeds >= ring:
        own, other, gain, seeds = own + row & _ALL, other + row & _ALL, gain + 1 & 0xFF, seeds - ring
    last = hole + seeds  # round the ring: the own holes, the store, the opponent's holes
    own = own + (_one_in_first(last + 1) & row & ~_one_in_first(hole + 1)) & _ALL
    if last >= holes:
        gain += 1
        other = other + (_one_in_first(last - holes) & row) & _ALL
        if last < ring:
            return own, other, gain, last == holes
        last -= ring
        own = own + _one_in_first(last + 1) & _ALL
    opposite = holes - 1 - last & 7
    taken = _seeds_in(other, opposite)
    if taken and _seeds_in(own, last) == 1:
        return own ^ 1 << 8 * (last & 7), other ^ taken << 8 * opposite, gain + taken + 1, False
    return own, other, gain, False


def _sure_gain(own: int, other: int, holes: int) -> int:
    """The seeds stored by taking each extra turn, nearest the store first, and then the richest move."""
    stored, richest, hole = 0, 0, holes
    while hole and own and other:
        hole -= 1
        if _seeds_in(own, hole):
            own_after, other_after, gain, again = _sow(own, other, holes, hole)
            if again:
                own, other, stored, richest, hole = own_after, other_after, stored + gain, 0, holes
            else:
                richest = max(richest, gain)
    return stored + (richest if other else _count(own))


def _one_in_first(holes: int) -> int:
    return _ONE_EACH & (1 << 8 * holes) - 1


def _seeds_in(row: int, hole: int) -> int:
    return row >> 8 * (hole & 7) & 0xFF


def _count(row: int) -> int:
    return row * _ONE_EACH >> 56 & 0xFF
