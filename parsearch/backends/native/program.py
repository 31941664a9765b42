"""A game compiled together with the search: plain data that any worker can load."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from parsearch.compiler.intrinsics import TAIL_BITS
from parsearch.compiler.machine_code import Code
from parsearch.search.probing.tokens import Spelling
from parsearch.search.traits import Traits

MAX_MOVES = 1 << 16
STACK_MOVES = 1 << 20  # of all the nodes on a line together
NULL_MOVE = 0x5BD1_E995_C6A4_A793  # as unlikely to be a move's word as two digests are to be equal
DIGEST_WORDS = 2  # that stand in a key for a board's tail, or for many cells
TAIL_WORDS = TAIL_BITS // 64  # and in the inputs of a learned order

_CACHE_LINE_WORDS = 8
_MOST_CELL_WORDS = 4  # in a key. A larger board's digest makes the smaller entry


class Widths(NamedTuple):
    """Where a program has more room than the fastest one has."""

    ints: bool = False
    scores: bool = False  # the `FloatScale`, whose values take a second word in the table
    cells: bool = False  # whether they may hold any number, and so are not packed
    inputs: str = ""  # what its network reads, if it has one
    spelling: Spelling | None = None  # of its keys, if it reads or builds a tablebase

    def joined(self, other: Widths) -> Widths:
        return Widths._make(ours or theirs for ours, theirs in zip(self, other, strict=True))


@dataclass(frozen=True)
class Sizes:
    """Of a game's boards and table entries, in words."""

    board: int
    state: int  # the board's first words, with which the key begins
    is_hash_the_key: bool = False
    packed_bits: int = 0  # of the cells, which come next. Then comes the tail's digest, if there is one
    wide_scores: bool = False  # whether the value's second word follows each entry
    has_tail: bool = False
    has_addresses: bool = False
    uses_arena: bool = False
    int_moves: bool = True
    own_equality: bool = False  # whether the game's `__eq__` tells a repetition
    inputs: str = ""
    spelling: Spelling | None = None

    @property
    def has_network(self) -> bool:
        return bool(self.inputs)

    @property
    def packed(self) -> int:
        return -(-self.packed_bits // 64)

    @property
    def digests_cells(self) -> bool:
        return self.packed > _MOST_CELL_WORDS

    @property
    def cells_in_key(self) -> int:
        return DIGEST_WORDS if self.digests_cells else self.packed

    @property
    def rest_of_key(self) -> int:
        """After the `state`."""
        return self.cells_in_key + DIGEST_WORDS * self.has_tail

    @property
    def key(self) -> int:
        return 1 if self.is_hash_the_key else self.state + self.rest_of_key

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


def sent_words(traits: Traits, sizes: Sizes) -> int:
    """Of a key in the stream, where a lesson's inputs take its place."""
    return max(sizes.key, traits.input_words)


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
