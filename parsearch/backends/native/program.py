"""A game compiled together with the search: plain data that any worker can load without Numba."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from parsearch.board.protocol import Board
from parsearch.compiler.layout import WORD, Layout
from parsearch.search.traits import Traits

MAX_MOVES = 1024
MAX_HISTORY = 1024  # earlier positions that can count towards a repetition
STACK_MOVES = 1 << 20  # of all the nodes on a line together

_CACHE_LINE_WORDS = 8


class Widths(NamedTuple):
    """Where a program has more room than the fastest one has."""

    ints: bool = False
    scores: bool = False  # the `FloatScale`, whose values take a second word in the table

    def joined(self, other: Widths) -> Widths:
        return Widths(*(mine or theirs for mine, theirs in zip(self, other, strict=True)))


@dataclass(frozen=True)
class Sizes:
    """Of a game's boards and table entries, in words."""

    board: int
    is_small: bool
    state: int  # the board's first words, which identify the position
    words_to_hash: tuple[int, ...]
    key: int
    entry: int
    ways: int  # entries in a bucket
    bucket: int
    wide_scores: bool  # whether the value's second word follows each entry

    @classmethod
    def of(cls, layout: Layout, traits: Traits, widths: Widths) -> Sizes:
        board, key = layout.size // WORD, 1 if traits.hash_is_injective else layout.state_words
        entry = key + 1 + widths.scores
        ways = max(2, _CACHE_LINE_WORDS // entry)
        is_small, to_hash = board <= _CACHE_LINE_WORDS, tuple(layout.words_to_hash())
        return cls(
            board, is_small, layout.state_words, to_hash, key, entry, ways, ways * entry, widths.scores
        )


class Program(NamedTuple):
    key: str
    code: bytes
    traits: Traits
    sizes: Sizes
    widths: Widths
    unkeyed_fields: dict[str, slice]
    """Where in a packed board those fields lie that the table's key may leave out."""

    @classmethod
    def of(cls, key: str, code: bytes, game: type[Board], layout: Layout, widths: Widths) -> Program:
        traits = Traits.of(game)
        keyed_bytes = 0 if traits.hash_is_injective else layout.state_words * WORD
        unkeyed = {name: span for name, span in layout.spans().items() if span.start >= keyed_bytes}
        return cls(key, code, traits, Sizes.of(layout, traits, widths), widths, unkeyed)
