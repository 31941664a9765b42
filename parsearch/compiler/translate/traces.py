"""What a function's code does, block by block. It is noted while the code is written, for order_proof.py."""

from __future__ import annotations

import contextlib
from collections.abc import Hashable, Iterator
from enum import Enum
from typing import Any, NamedTuple

from parsearch.compiler.inference.kinds import Node, Type

Site = tuple[Any, ...]
"""Memory, by the name of its alias class; or the state of an iterator."""

ANYWHERE: Site = ("anywhere",)


class Use(Enum):
    READS = "reads"
    STEPS = "reads the next item, for the loop that starts here"
    WRITES = "writes"
    APPENDS = "appends"
    TALLIES = "adds an int to what is there"
    CONSTRUCTS = "sets a field of the object that is being made"
    CALLS = "calls a version"
    YIELDS = "yields"
    FAILS = "may stop where Python raises, or does something unknown"
    THROWS = "may raise what the game catches"


class Fill(NamedTuple):
    """A use that sets an item of a list to this value. Its words mean something only in their `trace`."""

    kind: Type
    words: tuple[str, ...]
    trace: Trace | None


class Touch(NamedTuple):
    use: Hashable  # a `Use`, a `Fill`, or what a function of the library `commutes` as
    target: Any = None


class Turn(NamedTuple):
    """The start of a turn of a `for` loop."""

    iterator: Type
    item: Type
    slots: dict[str | int, Any]  # the values of the variables and on the stack


class Trace:
    def __init__(self) -> None:
        self.start = 0  # of the block that is being written
        self.blocks: dict[int, set[Touch]] = {0: set()}
        self.jumps: set[tuple[int, int]] = set()
        self.turns: dict[int, Turn] = {}
        self.operations: dict[int, tuple[Type, ...]] = {}
        """For each operator and call: the types of its operands and its result."""
        self.new_lists: list[Node] = []
        self.copies: list[tuple[Node, Node]] = []  # of a list's items, into a new tuple
        self.commutes_as: str | None = None
        self.variables_commute = False
        self.is_tallying = False  # in this instruction
        self._instead: dict[Use, Hashable] = {}

    def enter(self, start: int) -> None:
        self.start, self.is_tallying = start, False
        self.blocks.setdefault(start, set())

    def note(self, use: Use, target: Any = None) -> None:
        if (meant := self._instead.get(use, use)) is None:
            return
        if self.is_tallying and use in (Use.READS, Use.WRITES) and target[0] == "words":
            meant = Use.TALLIES
        self.blocks[self.start].add(Touch(meant, target))

    @contextlib.contextmanager
    def taking(self, reads: Hashable = Use.READS, writes: Hashable = Use.WRITES) -> Iterator[None]:
        """For code whose reads and writes are known to be of these uses. None leaves them out."""
        outer, self._instead = self._instead, {Use.READS: reads, Use.WRITES: writes}
        try:
            yield
        finally:
            self._instead = outer


def list_site(node: Node) -> Site:
    return "words", id(node.root)


def generator_site(version: object) -> Site:
    return "generator", version
