"""A generator is a function from its state to whether there is an item, the item, and its next state.

The state's first word says where to go on, and the others hold the variables. They are passed by value, so
that once the function is inlined in a loop, they live in registers. A large state would be copied at each
step, so it lies in the arena instead, a word for each of its homes, and the function takes its address.
"""

from __future__ import annotations

from parsearch.compiler.inference.kinds import Type
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate.builder import Block
from parsearch.compiler.translate.exceptions import acts_when_closed
from parsearch.compiler.translate.frame import Frame, Slot, Widenings
from parsearch.compiler.translate.iterators import ABANDONED
from parsearch.compiler.translate.traces import Use
from parsearch.compiler.translate.unit import Unit, Version
from parsearch.compiler.translate.values import NOTHING, Value
from parsearch.compiler.translate.variables import Again

_ENDED = "-1"
_MOST_WORDS_BY_VALUE = 32
_CLOSING = (
    "a `yield` within `try` can be compiled only with `except` clauses that name their errors, and with no "
    "`finally`; move it out of the `try`"
)


class GeneratorFrame(Frame):
    def __init__(self, unit: Unit, version: Version, widenings: Widenings) -> None:
        super().__init__(unit, version, widenings, first_parameter=1)
        self._state = ["i64", *self.parameters]
        self._homes: dict[tuple[Slot, int, str], int] = {}
        for name, value in self.variables.items():
            for place, llvm in enumerate(value.kind.words):
                self._homes[name, place, llvm] = len(self._homes) + 1
        self._yields: list[tuple[Block, Value, dict[int, str]]] = []
        self._dispatch, self._ended, self.block = self.block, self.new_block(), self.new_block()
        self._resumptions = {0: self.block}
        if version.is_in_memory:
            for home in range(1, len(self._state)):
                self.do(f"%s{home} = {self._loading(home)}")

    def _address_of(self, home: int) -> str:
        return self.at_entry(f"getelementptr inbounds i64, ptr %s0, i64 {home}")

    def _loading(self, home: int) -> str:
        return f"load {self._state[home]}, ptr {self._address_of(home)}{self.unit.alias_note('generator')}"

    def _save(self, words: dict[int, str]) -> None:
        for home, word in words.items():
            self.store(
                self._state[home], word, self._address_of(home), note=self.unit.alias_note("generator")
            )

    @property
    def is_generator(self) -> bool:
        return True

    def may_change(self, slot: Slot, head: int) -> bool:
        return True  # after a `yield`, each value comes from the state

    def yielded(self) -> list[Type]:
        return [self.version.result, *(item.kind for _, item, _ in self._yields)]

    def leave(self, result: Value) -> None:
        self.jump(self._ended)

    def do_yield(self, _: None, item: Value) -> Value:
        if acts_when_closed(self.flow.instructions, self.position, self.global_named):
            raise Unsupported(_CLOSING)
        self.version.trace.note(Use.YIELDS)
        slots, number = self.slots_at(self.position + 1), len(self._resumptions)
        saved = {0: str(number)}
        for slot, value in slots.items():
            saved |= zip(self._homes_of(slot, value), value.words, strict=False)
        self._yields.append((self.block, item, saved))
        if self.draining_loops():
            self._resume_at(number | ABANDONED, slots)
            self.abandon()
        self._resume_at(number, slots)
        return NOTHING

    def _resume_at(self, number: int, slots: dict[Slot, Value]) -> None:
        def word_in(home: int) -> str:
            return self.op(self._loading(home)) if self.version.is_in_memory else f"%s{home}"

        self.block = self._resumptions[number] = self.new_block()
        self.fill(
            {
                slot: Value(each.kind, tuple(map(word_in, self._homes_of(slot, each))))
                for slot, each in slots.items()
            }
        )

    def _homes_of(self, slot: Slot, value: Value) -> list[int]:
        return [self._home_of(slot, place, llvm) for place, llvm in enumerate(value.kind.words)]

    def _home_of(self, slot: Slot, place: int, llvm: str) -> int:
        if (slot, place, llvm) not in self._homes:
            self._homes[slot, place, llvm] = len(self._state)
            self._state.append(llvm)
        return self._homes[slot, place, llvm]

    def close(self) -> None:
        kind, state = self.result_of([item for _, item, _ in self._yields]), tuple(self._state)
        if len(state) > _MOST_WORDS_BY_VALUE and not self.version.is_in_memory:
            self.version.is_in_memory = self.inference.has_changed = True
            raise Again
        returned = () if self.version.is_in_memory else state
        for block, item, saved in self._yields:
            self.block = block
            self._give(["true", *self.coerce(item, kind).words], saved, len(returned))
        self.block = self._ended
        self._give(["false", *["undef"] * len(kind.words)], {0: _ENDED}, len(returned))
        self._go_on_where_it_was()
        self.inference.has_changed |= self.version.state not in ((), state)
        self.version.state = state
        self.publish(kind, returned or ["ptr"], ["i1", *kind.words, *returned])

    def _give(self, words: list[str], saved: dict[int, str], homes: int) -> None:
        if self.version.is_in_memory:
            self._save(saved)
        self.finish([*words, *(saved.get(home, "undef") for home in range(homes))])

    def _go_on_where_it_was(self) -> None:
        self.block = self._dispatch
        place = self.op(self._loading(0)) if self.version.is_in_memory else "%s0"
        cases = " ".join(f"i64 {number}, label %{block.name}" for number, block in self._resumptions.items())
        self._dispatch.end = f"switch i64 {place}, label %{self._ended.name} [{cases}]"
