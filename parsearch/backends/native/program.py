"""A game compiled together with the search: plain data that any worker can load."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from parsearch.compiler.machine_code import Code
from parsearch.search.traits import Traits

MAX_MOVES = 1 << 16
STACK_MOVES = 1 << 20  # of all the nodes on a line together
NULL_MOVE = 0x5BD1_E995_C6A4_A793  # as unlikely to be a move's word as two digests are to be equal
TAIL_WORDS = 2  # of the digest that stands in a key for the fields that are not plain numbers

_CACHE_LINE_WORDS = 8


class Widths(NamedTuple):
    """Where a program has more room than the fastest one has."""

    ints: bool = False
    scores: bool = False  # the `FloatScale`, whose values take a second word in the table
    inputs: str = ""  # what its network reads, if it has one

    def joined(self, other: Widths) -> Widths:
        return Widths(self.ints or other.ints, self.scores or other.scores, self.inputs or other.inputs)


@dataclass(frozen=True)
class Sizes:
    """Of a game's boards and table entries, in words."""

    board: int
    state: int  # the board's first words, which identify the position, together with its tail if it has one
    key: int
    wide_scores: bool = False  # whether the value's second word follows each entry
    has_tail: bool = False
    has_addresses: bool = False
    uses_arena: bool = False
    int_moves: bool = True
    own_equality: bool = False  # whether the game's `__eq__` tells a repetition
    inputs: str = ""

    @property
    def has_network(self) -> bool:
        return bool(self.inputs)

    @property
    def is_small(self) -> bool:
        return self.board <= _CACHE_LINE_WORDS and not self.has_addresses

    @property
    def entry(self) -> int:
        return self.key + 1 + self.wide_scores

    @property
    def ways(self) -> int:
        """Entries in a bucket."""
        return max(2, _CACHE_LINE_WORDS // self.entry)

    @property
    def bucket(self) -> int:
        return self.ways * self.entry


class Position(NamedTuple):
    """As an `Encoder` writes it."""

    settings: bytes
    boards: list[bytes]
    """The game's history, oldest first, and then the root."""
    unrepeatable: tuple[int, ...] = ()
    """The places among them of those that had other settings, and so cannot come up again."""


class Program(NamedTuple):
    key: str
    code: Code
    traits: Traits
    sizes: Sizes
    widths: Widths
    algorithm: str
    """The `cache.name_of` its `RootAlgorithm`. It can run the usual one too."""
