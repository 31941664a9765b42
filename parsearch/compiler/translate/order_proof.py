"""Proves that nothing can tell the order of a set, so that it needs neither Python's layout nor a second run.

The order flows through each *order-free* loop over the set, into what that yields or appends. If it gets to
any other reader, the set shows its order. A loop is order-free if its turns commute: loop_shapes.py sees to
its variables and exits, and this to memory. What is older than the turn must be only read, or only changed
in one way that commutes.

An early exit skips items, one of which might have raised had it come first. Such a loop *drains*: it gives
each of the set's other members its turn before it takes the exit.
"""

from __future__ import annotations

import dataclasses
import functools
import inspect
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from enum import Enum
from typing import Any

from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.kinds import Box, Const, Generator, Int, Labels, Node, Tuple, Type, Union
from parsearch.compiler.inference.widening import IDENTITY, Inference
from parsearch.compiler.library import sequences
from parsearch.compiler.translate import heap
from parsearch.compiler.translate.flow import flow_of
from parsearch.compiler.translate.loop_shapes import LoopShape
from parsearch.compiler.translate.routines import is_generated
from parsearch.compiler.translate.traces import ANYWHERE, Fill, Site, Touch, Use, generator_site, list_site
from parsearch.compiler.translate.unit import Manner, Origin, Unit, Version
from parsearch.compiler.translate.values import role_of

_READING = Use.READS, Use.STEPS
_BY_PLACE = Use.READS, Use.WRITES, Use.TALLIES  # the uses that go by the order of a list
_UNSEEN_IN_THE_ENGINE = {"call", "call_star", "set_item", "set_attr"}  # its writes to words leave no trace
_FIXED_ORDER: Site = ("a range or a tuple",)


def settle(unit: Unit) -> None:
    """Draw the conclusions from one pass over the code."""
    proof, drains = _Proof(unit), defaultdict[Version, dict[int, int | None]](dict)
    for walk, members in unit.set_walks.items():
        if kinds.SHOWS_ORDER not in members.facts.flags:
            loops = proof.loops_reached_from(generator_site(walk))
            draining = None if loops is None else proof.draining_among(loops)
            if draining is None:
                unit.inference.mark(members, kinds.SHOWS_ORDER)
            for loop in draining or ():
                drains[loop.version][loop.head] = loop.shape.exit
    unit.inference.has_changed |= drains != unit.drains
    unit.drains = dict(drains)


class _Proof:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.walks = set(map(generator_site, unit.set_walks))
        self.in_board = _owners_in(field.kind for field in unit.layout.fields.values())
        self.in_board |= {id(field) for field in unit.layout.fields.values()}
        self._read: set[Site] = {("words", owner) for owner in self.in_board}
        self._loops: dict[Site, list[_Loop]] = defaultdict(list)
        self._copies: dict[Site, list[Site]] = defaultdict(list)
        self._makers = Counter[Node]()
        self._summaries: dict[Version, set[Touch]] = {}
        for version in unit.current_versions():
            self._take_in(version)

    def _take_in(self, version: Version) -> None:
        trace = version.trace
        self._makers.update(trace.new_lists)
        for original, copy in trace.copies:
            self._copies[list_site(original)].append(list_site(copy))
        for head in trace.turns:
            loop = _Loop(self, version, head)
            for source in loop.sources:
                self._loops[source].append(loop)
        for touches in trace.blocks.values():
            for use, site in touches:
                if use in _BY_PLACE or isinstance(use, Fill):
                    is_resized = use is Use.WRITES and site[0] == "header" and site[2] == heap.LENGTH
                    self._read.add(("words", site[1]) if is_resized else site)

    def loops_reached_from(self, source: Site) -> list[_Loop] | None:
        """Those that meet its order, or None unless they alone do and all are order-free."""
        waiting, seen, loops = [source], {source}, []
        while waiting:
            source = waiting.pop()
            if source in self._read or not all(loop.is_order_free for loop in self._loops[source]):
                return None
            loops += self._loops[source]
            onward = {*self._copies[source], *(site for loop in self._loops[source] for site in loop.outputs)}
            waiting += onward - seen
            seen |= onward
        return loops

    def draining_among(self, loops: list[_Loop]) -> list[_Loop] | None:
        """None if one would then run what no order of the set could lead to."""
        draining = [loop for loop in loops if loop.shape.exit is not None and loop.may_fail]
        for loop in draining:
            for source in loop.sources - self.walks:
                feeders = [each for each in loops if source in each.outputs]
                if source[0] == "generator":
                    draining += (each for each in feeders if each not in draining)
                elif len(feeders) != 1 or not self._lists_members(feeders[0], loop):
                    return None
        return draining

    def _lists_members(self, feeder: _Loop, reader: _Loop) -> bool:
        """Whether the list has at most one item for each member of one set, and nothing else."""
        (node, *others), instructions = reader.lists, feeder.flow.instructions
        if others or self._makers[node] != 1 or kinds.CONSTANT in node.facts.flags:
            return False
        if not feeder.sources <= self.walks:
            return False
        if feeder.version.body.host is sequences.new_list:
            return sum(Touch(Use.APPENDS, list_site(node)) in each for each in self._all_blocks()) == 1
        depths = [
            instructions[index].arg for index in feeder.shape.indices if instructions[index].op == "append"
        ]
        return depths[-1:] == [2] and kinds.MUTATED not in node.facts.flags  # a comprehension with one `for`

    def _all_blocks(self) -> Iterator[set[Touch]]:
        return (block for version in self.unit.current_versions() for block in version.trace.blocks.values())

    def with_callees(self, touches: Iterable[Touch]) -> set[Touch]:
        """A walk over a set is left out. It follows from the members at its start, or else it stops."""
        found, waiting, seen = set[Touch](), list(touches), set(self.unit.set_walks)
        while waiting:
            touch = waiting.pop()
            if touch.use is not Use.CALLS:
                found.add(touch)
            elif (callee := touch.target) not in seen:
                seen.add(callee)
                waiting += self._summary(callee) if callee.trace.commutes_as else _lasting_touches(callee)
        return found

    def _summary(self, version: Version) -> set[Touch]:
        """Whatever it does to the memory that it writes is one step."""
        if version not in self._summaries:
            touches = self.with_callees(_lasting_touches(version))
            written = {site for use, site in touches if use not in _READING and site is not None}
            self._summaries[version] = {
                Touch(version.trace.commutes_as, each.target) if each.target in written else each
                for each in touches
            }
        return self._summaries[version]


def _lasting_touches(version: Version) -> Iterator[Touch]:
    """What it yields or raises shows in its caller's own trace."""
    touches = (each for block in version.trace.blocks.values() for each in block)
    return (each for each in touches if each.use is not Use.YIELDS and each.use is not Use.THROWS)


class _Loop:
    def __init__(self, proof: _Proof, version: Version, head: int) -> None:
        self._proof, self.version, self.head = proof, version, head
        self._turn, self.flow = version.trace.turns[head], flow_of(version.body.code)
        stepped = list(_stepped_in(self._turn.iterator))
        self.lists = [kind for kind in stepped if isinstance(kind, Node)]
        self.sources = set(map(_site_of, stepped))

    @functools.cached_property
    def shape(self) -> LoopShape:
        return LoopShape(self.flow, self.version.trace, self.head)

    @functools.cached_property
    def _touches(self) -> set[Touch]:
        blocks = self.version.trace.blocks
        return self._proof.with_callees(each for start in self.shape.starts for each in blocks.get(start, ()))

    @functools.cached_property
    def _uses(self) -> dict[Site, set[Any]]:
        """Of the memory that may be older than the turn."""
        values = self._turn.slots.values()
        older = self._proof.in_board | _owners_in([self._turn.item, *(value.kind for value in values)])
        text = self._proof.unit.inference.text
        if text is not None and self.version.origin is not Origin.LIBRARY:
            older -= {id(text.root)}  # only the library holds a text that still grows
        uses: dict[Site, set[Any]] = defaultdict(set)
        for use, site in self._touches:
            if site is None or (use is Use.CONSTRUCTS and self.version.manner is not Manner.CONSTRUCTS):
                continue
            if site in (ANYWHERE, ("words",)):  # the second is a whole board
                uses[ANYWHERE].add(use)
            elif len(site) > 1 and site[1] in older and (site[0] != "header" or site[2] == heap.LENGTH):
                uses[site].add(Use.READS if use is Use.STEPS else use)
        return uses

    @functools.cached_property
    def outputs(self) -> set[Site]:
        lists = {site for site, uses in self._uses.items() if Use.APPENDS in uses and site[0] == "words"}
        return lists | {generator_site(self.version)} if Touch(Use.YIELDS) in self._touches else lists

    @property
    def may_fail(self) -> bool:
        return self.shape.may_raise or Touch(Use.FAILS) in self._touches

    @functools.cached_property
    def is_order_free(self) -> bool:
        shape, is_engines = self.shape, self.version.origin is Origin.ENGINE
        may_throw = Touch(Use.THROWS) in self._touches or (shape.may_raise and self._proof.unit.caught)
        if shape.has_handlers or (may_throw and not is_engines) or not shape.exits_alike:
            return False
        if not self.version.trace.variables_commute:
            ops = (self.flow.instructions[index].op for index in shape.indices)
            if not shape.variables_commute or (is_engines and not _UNSEEN_IN_THE_ENGINE.isdisjoint(ops)):
                return False
        changes = [uses for uses in self._uses.values() if uses != {Use.READS}]
        if shape.exit is not None:
            return not changes and not self.outputs
        if changes and ANYWHERE in self._uses:
            return False
        return all(len(uses) == 1 and self._commutes(*uses) for uses in changes)

    def _commutes(self, use: Any) -> bool:
        if not isinstance(use, Fill):
            return use in (Use.APPENDS, Use.TALLIES) or isinstance(use, str)
        assigned = self.flow.loops[self.head]
        steady = (
            value
            for slot, value in self._turn.slots.items()
            if isinstance(slot, str) and slot not in assigned
        )
        return not use.words or (use.trace is self.version.trace and (use.kind, use.words) in steady)


def _owners_in(types: Iterable[Type]) -> set[object]:
    """As a `Site` names them."""
    owners = (kind for kind in kinds.reachable(types) if isinstance(kind, Node | Box))
    return {id(kind.root) if isinstance(kind, Node) else kind for kind in owners}


def _stepped_in(iterator: Type) -> Iterator[Type]:
    if isinstance(iterator, Union | Box):
        for inner in iterator.inner:
            yield from _stepped_in(inner)
    else:
        yield next(iter(iterator.inner)) if role_of(iterator) == "items" else iterator


def _site_of(stepped: Type) -> Site:
    if isinstance(stepped, Node):
        return list_site(stepped)
    return generator_site(stepped.call) if isinstance(stepped, Generator) else _FIXED_ORDER


def may_tie(inference: Inference, kind: Type) -> bool:
    """Whether two values of the type may be equal and yet differ, or be compared by the game's own code."""
    if isinstance(kind, Tuple):
        form = kind.form
        is_record = dataclasses.is_dataclass(form) and all(
            field.compare for field in dataclasses.fields(form)
        )
        is_plain = (
            isinstance(form, type) and (is_record or issubclass(form, tuple)) and _compares_plainly(form)
        )
        return not is_plain or any(may_tie(inference, item) for item in kind.items)
    if isinstance(kind, Const | Labels):
        labels = inference.labels_of(kind)
        equalities: set[object] = {type(label).__eq__ for label in labels}
        is_plain = equalities <= {*IDENTITY, str.__eq__} or equalities == {int.__eq__}
        is_plain = is_plain and all(
            isinstance(label, Hashable) and _compares_plainly(type(label)) for label in labels
        )
        return not is_plain or len(set(labels)) < len(labels)
    return not (isinstance(kind, Int) or kinds.is_text(kind) or kind in (kinds.BOOL, kinds.NEVER))


def _compares_plainly(kind: type) -> bool:
    methods = (getattr(kind, name) for name in ("__eq__", "__hash__", "__lt__", "__gt__"))
    return all(
        not inspect.isfunction(each) or each is Enum.__hash__ or is_generated(each.__code__)
        for each in methods
    )
