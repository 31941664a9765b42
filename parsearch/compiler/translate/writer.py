"""The emitter with all its operations, and how a version of a function is finished."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NoReturn

from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.kinds import NEVER, Box, Node, Type
from parsearch.compiler.stops import Stop, reason_of
from parsearch.compiler.translate import calls, heap, texts
from parsearch.compiler.translate.builder import result_type, typed
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.traces import ANYWHERE, Trace, Use
from parsearch.compiler.translate.unit import Effects, Origin, Unit, Version
from parsearch.compiler.translate.values import Edge, Value, cut

_ONLY_WHEN_COMPILED = Stop.OVERFLOW, Stop.TOO_WIDE, Stop.OUT_OF_MEMORY  # Python just goes on there


class Writer(Emitter):
    def __init__(self, unit: Unit, version: Version, first_parameter: int = 0) -> None:
        super().__init__(unit, version)
        version.room, version.trace = 0, Trace()
        self.parameters = [llvm for kind in version.arguments for llvm in kind.words]
        self.arguments = cut(version.arguments, _registers(first_parameter, len(self.parameters)))
        self.exits: list[Edge] = []

    def call(
        self, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value] | None = None
    ) -> Value:
        return calls.call(self, callee, arguments, keywords or {})

    def tuple_on_heap(self, items: Sequence[Value], node: Node) -> Value:
        return heap.list_of(self, node, items)

    def text_of_label(self, label: Value) -> Value:
        return texts.of_label(self, label)

    # All that is written passes through these, and so leaves its trace.

    def load(self, kind: str, pointer: str, offset: int = 0, note: str = "") -> str:
        self._touch(Use.READS, note.removesuffix(heap.AS_LENGTH))
        return super().load(kind, pointer, offset, note)

    def store(self, kind: str, word: object, pointer: str, offset: int = 0, note: str = "") -> None:
        self._touch(Use.WRITES, note)
        super().store(kind, word, pointer, offset, note)

    def _touch(self, use: Use, note: str) -> None:
        if site := self.unit.alias_names.get(note):
            self.version.trace.note(use, site)

    def copy_bytes(self, target: str, source: str, size: object) -> None:
        """The target is always new."""
        self.version.trace.note(Use.READS, ANYWHERE)
        super().copy_bytes(target, source, size)

    def call_version(
        self, version: Version, words: Sequence[str], given: Sequence[str], taken: Sequence[str]
    ) -> list[str]:
        self.version.trace.note(Use.CALLS, version)
        return super().call_version(version, words, given, taken)

    def stop(self, status: object) -> NoReturn:
        if isinstance(status, int) and reason_of(status) not in _ONLY_WHEN_COMPILED:
            self.version.trace.note(Use.FAILS)
        super().stop(status)

    def throw_value(self, exception: Value) -> NoReturn:
        if self.can_pass(self.class_of(exception.kind)):
            self.version.trace.note(Use.THROWS)
        super().throw_value(exception)

    # Finishing

    def result_of(self, values: Sequence[Value]) -> Type:
        """A recursive call has already been given the last pass's result, so that one can only widen."""
        kind = self.version.result if self.version.is_recursive else NEVER
        for value in values:
            kind = self.inference.join(kind, value.kind)
        return kind

    def close_function(self) -> None:
        kind = self.result_of([values[0] for _, values in self.exits])
        if self.exits:
            (result,) = self.enter(self.new_block(), self.exits, [kind])
            if self._is_self_contained(kind):
                heap.release(self, self.at_entry(f"load ptr, ptr @top{self.unit.alias_note('arena')}"))
                self.effects = Effects(sees_order=self.effects.sees_order)
            self.finish(result.words)
        self.publish(kind, self.parameters, kind.words)

    def publish(self, result: Type, given: Sequence[str], taken: Sequence[str]) -> None:
        version = self.version
        version.result, version.can_stop = result, self.can_stop
        version.raises = frozenset(self.raises)
        version.effects, version.callees = self.effects, self.callees
        version.header = f"{result_type(taken)} {version.symbol}({typed(given, _registers(0, len(given)))})"
        version.lines = self.body(taken)

    def _is_self_contained(self, result: Type) -> bool:
        """Whether nothing that the function puts in the arena can be reached once it has returned."""
        effects = self.effects
        if self.version.origin is Origin.ENGINE or not effects.allocates:
            return False
        given = list(kinds.reachable(self.version.arguments))
        if (
            effects.keeps_globally
            or heap.has_addresses(result)
            or any(isinstance(kind, Box) for kind in given)
        ):
            return False
        older = {id(kind.root) for kind in given if isinstance(kind, Node)}
        return not any(
            id(node.root) in older or node.facts.flags & {kinds.IN_BOARD, kinds.CONSTANT}
            for node in effects.keepers.values()
        )


def _registers(first: int, count: int) -> list[str]:
    return [f"%s{number}" for number in range(first, first + count)]
