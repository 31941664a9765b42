"""Compiles one game together with the search."""

from __future__ import annotations

import dataclasses
import hashlib
import json
from collections.abc import Sequence

from parsearch.backends.native import cache
from parsearch.backends.native.entry_points import GAME_ENTRIES, EntryPoints, entries_with
from parsearch.backends.native.program import TAIL_WORDS, Program, Sizes, Widths
from parsearch.backends.native.trial_games import Coverage
from parsearch.board.compiled import is_supplied
from parsearch.board.protocol import Board, defines
from parsearch.compiler.compilation import Compilation
from parsearch.compiler.inference.packing import MOST_BITS
from parsearch.compiler.stops import Place
from parsearch.compiler.structs import Struct, struct_of
from parsearch.search.compiling import OUT_OF_LINE
from parsearch.search.driver import RootAlgorithm
from parsearch.search.sharing.context import lone_context
from parsearch.search.traits import Traits

_ENGINE = ("parsearch.network", "parsearch.search", "parsearch.backends")
_MOST_INPUT_WORDS = MOST_BITS // 64  # room for the packed cells of any board


def build(
    boards: Sequence[Board], widths: Widths, algorithm: type | None, later_boards: Sequence[Board] | None
) -> Program:
    """A program that can hold each of the `boards`, of which the last is the root. See `Compilation`."""
    return _Build(boards, widths, algorithm or RootAlgorithm, later_boards).finish()


def raise_refusals(board: Board) -> None:
    """Raise `Refused` if the game would not compile. This takes a fraction of a compile's time."""
    _Build([board], Widths()).compilation.raise_refusals()


def as_it_stands(place: Place, board: Board, widths: Widths) -> Place:
    """A program stays in the cache while its code only moves, so its files and lines may be out of date."""
    places = _Build([board], widths).compilation.places
    alike = [
        each for each in places if (each.function, each.instruction) == (place.function, place.instruction)
    ]
    return place if place in alike or not alike else alike[0]


class _Build:
    def __init__(
        self,
        boards: Sequence[Board],
        widths: Widths,
        algorithm: type = RootAlgorithm,
        later_boards: Sequence[Board] | None = None,
    ) -> None:
        self._game = type(boards[-1])
        self._widths, self._algorithm, self._declared = widths, algorithm, Traits.of(self._game)
        self._structs: dict[tuple[Traits, Sizes], Struct] = {}
        package = algorithm.__module__.rpartition(".")[0] or algorithm.__module__
        is_reached = Coverage(boards[-1]).is_reached
        self.compilation = Compilation(boards, widths.ints, (*_ENGINE, package), later_boards, is_reached)
        self.compilation.settle(
            GAME_ENTRIES, lambda: next(iter(self._structs.values()), None) or self._struct()
        )
        self.compilation.settle(entries_with(algorithm), self._struct)

    @property
    def traits(self) -> Traits:
        """A key made of the fields is always right, so the game's own hash is used only where it is safe."""
        is_usable = self.compilation.has_exact_hash and not self.compilation.layout.tail()
        is_usable &= not self._widths.inputs  # a network may read fields that the hash leaves out
        return dataclasses.replace(
            self._declared,
            hash_is_injective=self._declared.hash_is_injective and is_usable,
            may_look_ahead=self._declared.solves_with_evaluation
            or bool(self._widths.inputs and not self._declared.has_chance),
            input_words=self._input_words(),
        )

    def _input_words(self) -> int:
        layout = self.compilation.layout
        words = min(layout.state_words + layout.packed_words, _MOST_INPUT_WORDS)
        return words + TAIL_WORDS * bool(layout.tail()) if self._declared.may_learn_order else 0

    @property
    def sizes(self) -> Sizes:
        compilation, layout = self.compilation, self.compilation.layout
        is_injective = self.traits.hash_is_injective
        has_own_eq = defines(self._game, "__eq__") and not is_supplied(self._game.__eq__)
        return Sizes(
            board=layout.words,
            state=layout.state_words,
            is_hash_the_key=is_injective,
            packed_bits=layout.packed_bits,
            wide_scores=self._widths.scores or self._declared.has_chance,
            has_tail=bool(layout.tail()),
            has_addresses=layout.holds_addresses(),
            uses_arena=compilation.uses_arena,
            int_moves=compilation.has_int_moves,
            own_equality=self._declared.repeats and has_own_eq and not is_injective,
            inputs=self._widths.inputs,
            spelling=self._widths.spelling,
        )

    def _struct(self) -> Struct:
        facts = self.traits, self.sizes
        if facts not in self._structs:
            self._structs[facts] = struct_of(EntryPoints(*facts, lone_context(), self._algorithm))
        return self._structs[facts]

    def finish(self) -> Program:
        code = self.compilation.finish(OUT_OF_LINE)
        key = hashlib.sha256(code.assembly + json.dumps(code.schema).encode()).hexdigest()[:40]
        return Program(key, code, self.traits, self.sizes, self._widths, cache.name_of(self._algorithm))
