"""One compile: its types, and a version of each function for each set of argument types."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from enum import Enum
from types import CodeType
from typing import Any, NamedTuple

from parsearch.compiler.inference.board_layout import BoardLayout
from parsearch.compiler.inference.kinds import INT, NEVER, Node, Type
from parsearch.compiler.inference.widening import Inference
from parsearch.compiler.stops import REASON_BITS, Place, Unsupported
from parsearch.compiler.translate.constant_data import ConstantData
from parsearch.compiler.translate.traces import Site, Trace

_DEEPEST_CALLS = 120
FIRST_ALIAS_NOTE = 10  # the metadata before it is in runtime.py

IsReached = Callable[[CodeType, int], bool]
"""Whether the game is known to run the bytecode at an offset."""


class Origin(Enum):
    GAME = "takes the blame for a refusal or a stop"
    LIBRARY = "leaves the blame to its caller"
    ENGINE = "calls the game"


class Manner(Enum):
    USUAL = 0
    CONSTRUCTS = 1  # its first argument is new, so setting attributes there changes nothing
    QUIET = 2  # it tends a container's index, and leaves its value alone


class BoardUse(Enum):
    READS_STATE = "reads a field that is no setting"
    ASSIGNS = "assigns a field"
    CHANGES_PART = "changes a list or object that a board may hold"


class Routine(NamedTuple):
    """Code, and the function whose globals it has: its own, or the one that it is nested in."""

    code: CodeType
    host: Any


class Effects:
    def __init__(self, sees_order: bool = False) -> None:
        self.sees_order = sees_order
        self.allocates = self.keeps_globally = False
        self.keepers: dict[int, Node] = {}
        """What may have been given an address, so that the memory there must stay."""

    def add(self, other: Effects) -> None:
        self.allocates |= other.allocates
        self.sees_order |= other.sees_order
        self.keeps_globally |= other.keeps_globally
        self.keepers |= other.keepers

    def summary(self) -> Hashable:
        keepers = frozenset(id(node.root) for node in self.keepers.values())
        return self.allocates, self.sees_order, self.keeps_globally, keepers


class Version:
    """`body` is a `Routine`, or a function that writes the code itself."""

    def __init__(
        self, symbol: str, body: Any, arguments: tuple[Type, ...], manner: Manner, origin: Origin
    ) -> None:
        self.symbol, self.body, self.arguments = symbol, body, arguments
        self.manner, self.origin = manner, origin
        self.result: Type = NEVER  # a generator's item
        self.state: tuple[str, ...] = ()  # a generator's words
        self.is_in_memory = False  # whether they lie in the arena
        self.can_stop = True
        self.raises: frozenset[int] = frozenset()  # the numbers of the exceptions that a caller may catch
        self.effects = Effects()
        self.trace = Trace()
        self.board_uses: set[BoardUse] = set()  # in its own code
        self.shared_variables: set[str] = set()
        self.header, self.lines = "", list[str]()
        self.room = 0  # the words of the boards that it keeps on the stack
        self.callees: list[Version] = []
        self.failure: Unsupported | None = None
        self.pass_number = 0
        self.is_recursive = False

    def signature(self) -> Hashable:
        return (
            self.result,
            self.result.words,
            self.state,
            self.raises,
            self.origin is Origin.ENGINE or self.effects.summary(),
        )


class Unit:
    def __init__(
        self,
        layout: BoardLayout,
        inference: Inference,
        engine_packages: tuple[str, ...],
        translate: Callable[[Unit, Version], None],
        is_reached: IsReached,
    ) -> None:
        self.is_reached = is_reached
        self.layout, self.inference = layout, inference
        self.engine_packages, self._translate = engine_packages, translate
        self.constants = ConstantData(inference)
        self.pass_number = 1
        self.active: list[Version] = []
        self.refusals: dict[tuple[Place | None, str], None] = {}
        self.places: dict[Place, int] = {}
        self.advice: dict[str, int] = {}
        self.caught: tuple[type, ...] = ()
        """The exceptions for which some part of the game has a handler."""
        self.exceptions: dict[Type, int] = {}
        """The types of those that are raised, with the numbers that a status gives them."""
        self.tables: dict[Hashable, Any] = {}
        self.move: Type = NEVER
        self.written: dict[str, Type] = {}  # what `write_value` is given
        self.c_functions: dict[str, int] = {}  # with the number of their arguments
        self.traits: set[str] = set()
        """What some part of the program has been seen to do."""
        self.alias_classes: dict[tuple[object, ...], int] = {}
        self.alias_names: dict[str, Site] = {}  # by their notes
        self.set_walks: dict[Version, Node] = {}
        """The generators that give the game the members of a set, with that set."""
        self.drains: dict[Version, dict[int, int | None]] = {}
        """By the head of each loop that drains: its early exit, or None if it is left at a `yield`."""
        self._versions: dict[Hashable, Version] = {}

    def version(
        self, body: Any, arguments: tuple[Type, ...], origin: Origin, manner: Manner, site: Hashable = None
    ) -> Version:
        key = body, arguments, manner, site
        if (version := self._versions.get(key)) is None:
            name = body.code.co_qualname if isinstance(body, Routine) else body.__name__
            symbol = "".join(
                letter for letter in name if letter.isascii() and (letter.isalnum() or letter in "._")
            )
            version = Version(f'@"{symbol}.{len(self._versions)}"', body, arguments, manner, origin)
            if origin is Origin.ENGINE and body.host.__annotations__.get("return") == "int":
                version.result = INT  # so that the search's recursion takes no pass of its own
            self._versions[key] = version
        return version

    def bring_up_to_date(self, version: Version) -> None:
        """Translate it once in each pass. One that is being translated keeps what the last pass found."""
        if version in self.active:
            version.is_recursive = True
        elif version.pass_number != self.pass_number:
            if len(self.active) > _DEEPEST_CALLS:
                raise Unsupported(
                    "these calls may nest without end, each with new kinds of value; write a loop"
                )
            version.pass_number, version.failure, before = self.pass_number, None, version.signature()
            self.active.append(version)
            try:
                self._translate(self, version)
            except Unsupported as failure:
                version.failure = failure
            finally:
                self.active.pop()
            if version.is_recursive and version.signature() != before:
                self.inference.has_changed = True
        if version.failure is not None:
            raise version.failure

    def current_versions(self) -> Iterator[Version]:
        return (each for each in self._versions.values() if each.pass_number == self.pass_number)

    def note(self, trait: str) -> None:
        if trait not in self.traits:
            self.traits.add(trait)
            self.inference.has_changed = True

    def place_bits(self, place: Place) -> int:
        return self.places.setdefault(place, len(self.places) + 1) << REASON_BITS

    def advice_number(self, advice: str) -> int:
        return self.advice.setdefault(advice, len(self.advice) + 1)

    def alias_note(self, *name: object) -> str:
        """Tells LLVM that memory under one name is never that under another."""
        number = self.alias_classes.setdefault(name, FIRST_ALIAS_NOTE + 2 * len(self.alias_classes))
        note = f", !tbaa !{number}"
        self.alias_names[note] = name
        return note
