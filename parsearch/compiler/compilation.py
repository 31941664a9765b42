"""The compiler's front: from a board and some of the engine's functions to machine code."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from parsearch.board.fields import Field, Role
from parsearch.board.protocol import Board
from parsearch.compiler import samples, structs
from parsearch.compiler.describing import describe
from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.board_layout import BoardLayout
from parsearch.compiler.inference.kinds import INT, Node, Struct
from parsearch.compiler.inference.widening import Inference
from parsearch.compiler.link import link
from parsearch.compiler.machine_code import Code, object_file
from parsearch.compiler.stops import Place, Refused, Unsupported
from parsearch.compiler.translate import built_ins, heap, move_words, order_proof, reading, versions
from parsearch.compiler.translate.unit import IsReached, Manner, Origin, Routine, Unit, Version

Entries = Iterable[Callable[..., int]]
"""Methods of one struct that take ints and return one."""

_MOST_PASSES = 200


class Compilation:
    def __init__(
        self,
        boards: Sequence[Board],
        wide_ints: bool,
        engine_packages: tuple[str, ...],
        later_boards: Sequence[Board] | None = None,
        is_reached: IsReached = lambda code, offset: True,
    ) -> None:
        """The code will be able to hold each of the `boards`, and all that arises from them.

        With `later_boards`, cells are packed, and it stops at a number that none of those leads it to expect.
        What cannot be compiled is refused if it `is_reached`, and otherwise stops the code that gets there.
        """
        samples.load_library()
        self._game = game = type(boards[-1])
        self._boards, self._later_boards, self._engine_packages = boards, later_boards, engine_packages
        self._is_reached = is_reached
        self._annotations = samples.annotations_of(game)
        self._names_bitboards = any(_is_bitboard(boards[-1], field) for field in self._annotations.values())
        self._begin(wide_ints, self._names_bitboards)

    def _begin(self, wide_ints: bool, has_bitboards: bool) -> None:
        self._inference = Inference(wide_ints, has_bitboards)
        constants = samples.constants_of(self._boards[-1])
        self.layout = BoardLayout(
            self._inference, self._boards, self._annotations, constants, self._later_boards
        )
        self._unit = Unit(
            self.layout, self._inference, self._engine_packages, versions.translate, self._is_reached
        )
        self._entries: dict[str, Version] = {}
        self._restorers: list[tuple[Node, Version]] = []

    @property
    def has_exact_hash(self) -> bool:
        """Whether the game's own `__hash__` would give the very number that it does in Python."""
        return not self._inference.is_wide and built_ins.CALLS_HASH not in self._unit.traits

    @property
    def has_int_moves(self) -> bool:
        return move_words.is_own_word(self._unit)

    @property
    def uses_arena(self) -> bool:
        return heap.USES_ARENA in self._unit.traits

    @property
    def places(self) -> tuple[Place, ...]:
        return tuple(self._unit.places)

    def settle(self, entries: Entries, owner: Callable[[], structs.Struct]) -> None:
        """Translate the entries again and again, until no type changes. `owner` may follow the layout."""
        with samples.deep_recursion():
            for count in range(_MOST_PASSES):
                self._inference.has_changed = False
                _in_one_chunk(self._one_pass, entries, owner(), count == 0)
                if not self._begins_anew() and not self._inference.has_changed:
                    return
        self._unit.refusals[
            None, "its values keep taking new kinds; give each attribute and variable a few"
        ] = None

    def _begins_anew(self) -> bool:
        """A game with ints of just 64 bits most likely has bitboards, though it does not say so."""
        inference = self._inference
        if inference.is_wide or self._names_bitboards or not inference.most_bits:
            return False
        is_wide = inference.most_bits > 64
        if is_wide or not inference.has_bitboards:
            self._begin(is_wide, has_bitboards=not is_wide)
        return self._inference is not inference

    def raise_refusals(self) -> None:
        if self._unit.refusals:
            raise Refused.at(self._game, self._unit.refusals)

    def finish(self, out_of_line: Collection[object] = (), level: int = 3) -> Code:
        self.raise_refusals()
        unit = self._unit
        with samples.deep_recursion():
            assembly = zlib.compress(link(unit, self._entries, self._restorers, out_of_line).encode())
            schema = describe(unit)
        return Code(
            assembly, object_file(assembly, level), schema, self.places, tuple(unit.advice), self.uses_arena
        )

    def _one_pass(self, entries: Entries, owner: structs.Struct, is_first: bool) -> None:
        unit = self._unit
        unit.pass_number += 1
        for entry in entries:
            method: Any = entry
            arguments = Struct(owner), *[INT] * (method.__code__.co_argcount - 1)
            self._entries[entry.__name__] = self._translated(
                Routine(method.__code__, method), arguments, Origin.ENGINE
            )
        constants = kinds.nodes_in(*self._inference.constant_types())
        self._restorers = [
            (node, self._translated(reading.restore, (node,), Origin.LIBRARY))
            for node in constants
            if hasattr(node.facts.kind, "STORED")
        ]
        if unit.set_walks and (
            is_first or unit.pass_number == 1
        ):  # it knows too little, and what is concluded stays
            self._inference.has_changed = True
        elif unit.set_walks:
            order_proof.settle(unit)
        self.layout.arrange()

    def _translated(self, body: Any, arguments: tuple[kinds.Type, ...], origin: Origin) -> Version:
        version = self._unit.version(body, arguments, origin, Manner.USUAL)
        try:
            self._unit.bring_up_to_date(version)
        except Unsupported as refusal:
            self._unit.refusals[None, str(refusal)] = None
        return version


def _is_bitboard(board: Board, field: Field) -> bool:
    if field.role is Role.CONSTANT or not field.is_array or field.code:
        return field.code == "Q"
    return getattr(getattr(board, field.name, None), "dtype", None) == "uint64"


def _in_one_chunk(work: Callable[..., None], *arguments: object) -> None:
    """CPython maps and frees memory whenever calls cross the end of a chunk of frames, which costs a tenth of
    the time here. A huge frame gets a chunk with room to spare."""
    work(*arguments)


_in_one_chunk.__code__ = _in_one_chunk.__code__.replace(co_stacksize=1 << 17)
