"""Why compiled code stops, and why code is refused. Either way the author is told the line."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from parsearch.board.fields import place_of
from parsearch.errors import GameError

STOP_BITS, REASON_BITS = 5, 16
"""A status is 0, or a `Stop` and a detail in the `REASON_BITS`, and the number of a `Place` above them."""
NO_PLACE = (1 << 22) << REASON_BITS  # unlike 0, no caller puts its own line in its stead
MOST_DETAILS = (1 << REASON_BITS - STOP_BITS) - 1


class Stop(IntEnum):
    RAISES = 1
    """Python would raise here too. A detail numbers the kind of exception, which the game may then catch."""
    OVERFLOW = 2
    TOO_WIDE = 3
    NARROW_FIELD = 4
    PRECISION = 5
    CONSTANT_CHANGED = 6
    SET_ORDER = 7
    OUT_OF_MEMORY = 8
    OUT_OF_STACK = 9
    IDENTITY = 10
    ANOTHER_BOARD = 11
    CACHED_CHANGED = 12
    UNEXPECTED_CELL = 13
    """A program that packs no cells always cures it."""
    UNSUPPORTED = 14
    """At what could not be compiled. The detail numbers the advice."""
    GIVES_UP = 15
    """The library cannot go on as Python would with these values. Likewise."""


ANOTHER_BOARD = "a board or a move cannot hold another board; keep a tuple of attributes"
OWN_BUG = "the compiler fails on what this calls, which is a bug in parsearch"
EXPLANATIONS = {
    Stop.ANOTHER_BOARD: ANOTHER_BOARD,
    Stop.RAISES: "compiled code cannot do here what Python does; write it another way, or drop @compiled",
    Stop.OVERFLOW: "an int passes 64 bits where it must fit them; mask it with &, or make it smaller",
    Stop.TOO_WIDE: "an int passes 127 bits; mask it with &, or split it over several ints",
    Stop.NARROW_FIELD: "a value does not fit its field; annotate a wider type (Int16, Int32, int, UInt64)",
    Stop.PRECISION: "an int beyond 2**53 meets a float or a `/`; use // or a smaller int",
    Stop.CONSTANT_CHANGED: "this changes a constant of the module or class; copy it first",
    Stop.CACHED_CHANGED: "this changes what a cached function gives to all its callers; copy it first",
    Stop.SET_ORDER: "the result depends on the order of a set or a shuffle, which is not fixed; use sorted()",
    Stop.OUT_OF_MEMORY: "the containers outgrow their room; keep fewer or smaller ones, or drop @compiled",
    Stop.IDENTITY: "whether one large int `is` another is left to chance in Python; use ==",
    Stop.OUT_OF_STACK: "the calls nest too deeply for the stack; make sure that they end, or write a loop",
}


class Place(NamedTuple):
    file: str
    line: int
    function: str
    """Its qualified name."""
    instruction: int

    def __str__(self) -> str:
        name = self.function.partition(".<locals>.<")[0].replace("<locals>.", "")
        return f"{self.file}, line {self.line}: {name}()"


class Unsupported(Exception):
    """The message says what to change. The translator adds where."""


class Refused(GameError):
    """A game cannot be compiled. The message has a line for each reason."""

    reasons: Sequence[str] = ()

    @classmethod
    def at(cls, game: type, refusals: Iterable[tuple[Place | None, str]]) -> Refused:
        """Each cause is named once, at the first of its places."""
        places: dict[str, list[Place]] = {}
        for place, advice in sorted(refusals, key=lambda refusal: refusal[0] or ()):
            places.setdefault(advice, []).extend([place] if place else [])
        whole = f"{place_of(game)}: {game.__name__}"
        reasons = [
            f"{own[0] if own else whole}: {advice}{_other_lines(own)}" for advice, own in places.items()
        ]
        heading = [f"{game.__name__} cannot be compiled, for {len(reasons)} reasons:"] * (len(reasons) > 1)
        refusal = cls("\n  ".join([*heading, *reasons]))
        refusal.reasons = reasons
        return refusal


def _other_lines(places: list[Place]) -> str:
    lines = list(dict.fromkeys((place.file, place.line) for place in places))
    others = [f"line {line}" if file == lines[0][0] else f"{file}, line {line}" for file, line in lines[1:]]
    return f" (also at {'; '.join(others)})" if others else ""


def reason_of(status: int) -> Stop:
    return Stop(status & (1 << STOP_BITS) - 1)


def with_detail(reason: Stop, number: int) -> int:
    """A `number` for which there is no room is left out."""
    return reason | (number if number <= MOST_DETAILS else 0) << STOP_BITS


def explanation_of(advice: Sequence[str], status: int) -> str:
    reason, number = reason_of(status), status >> STOP_BITS & MOST_DETAILS
    if reason in EXPLANATIONS:
        return EXPLANATIONS[reason]
    return advice[number - 1] if number else EXPLANATIONS[Stop.RAISES]


def place_in(places: tuple[Place, ...], status: int) -> Place | None:
    number = status >> REASON_BITS
    return places[number - 1] if 0 < number <= len(places) else None
