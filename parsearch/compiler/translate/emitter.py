"""What every operation needs: converting values, telling their types apart, and calling."""

from __future__ import annotations

import contextlib
import functools
import types
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.kinds import (
    BOOL,
    FLOAT,
    LABELS_TAG,
    NEVER,
    UNKNOWN,
    UNSIGNED,
    WIDE,
    Const,
    Int,
    Labels,
    Node,
    Tuple,
    Type,
    Union,
)
from parsearch.compiler.stops import (
    Stop,
    Unsupported,
)
from parsearch.compiler.translate.builder import Block, Dead, result_type, typed
from parsearch.compiler.translate.stopping import StoppingBuilder
from parsearch.compiler.translate.unit import Effects, Manner, Origin, Unit, Version
from parsearch.compiler.translate.values import (
    Action,
    Edge,
    Poisoned,
    Value,
    bundle,
    const,
    cut,
    is_simple,
    role_of,
)

_NUMBER_CLASSES: dict[Type, type] = {BOOL: bool, FLOAT: float}


class Emitter(StoppingBuilder):
    def __init__(self, unit: Unit, version: Version) -> None:
        super().__init__(unit, version)
        self.effects = Effects()
        self.callees: list[Version] = []
        self.position = 0  # of the instruction
        self.narrowings: dict[str, tuple[Value, Type, Type]] = {}
        """For a condition: a value, and its type where the condition holds and where it does not."""
        self.negations: dict[str, str] = {}  # for the word of `-x`, that of `x`
        self.lowest_bits: dict[str, str] = {}  # likewise for `x & -x`

    # What the layers above supply

    def call(
        self, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value] | None = None
    ) -> Value:
        raise NotImplementedError

    def tuple_on_heap(self, items: Sequence[Value], node: Node) -> Value:
        raise NotImplementedError

    def text_of_label(self, label: Value) -> Value:
        raise NotImplementedError

    def invoke(self, function: Any, *arguments: Value) -> Value:
        return self.call(const(function), arguments)

    @property
    def site(self) -> Hashable:
        return self.version, self.position

    @property
    def is_open_ended(self) -> bool:
        """Whether the result of this instruction may be meant to pass 64 bits; see masks.py."""
        return False

    # Calling

    def call_version(
        self, version: Version, words: Sequence[str], given: Sequence[str], taken: Sequence[str]
    ) -> list[str]:
        """Call with `words` of the LLVM types `given`, for words of the types `taken`."""
        if version in self.unit.active:
            here = self.op(f"ptrtoint ptr {self.at_entry('alloca i8')} to i64")
            floor = self.load("i64", "@floor", note=self.unit.alias_note("floor"))
            self.fail_if(self.op(f"icmp ult i64 {here}, {floor}"), Stop.OUT_OF_STACK)
        if version.effects.sees_order and self.place is not None:
            self.store("i64", self.place_bits, "@line", note=self.unit.alias_note("order"))
        elif version.effects.sees_order:
            self.effects.sees_order = self.version.origin is Origin.LIBRARY
        sees_order = self.effects.sees_order
        self.effects.add(version.effects)
        self.effects.sees_order = sees_order
        self.callees.append(version)
        returned = result_type(taken)
        result = self.op(f"call fastcc {returned} {version.symbol}({typed(given, words)})")
        if version.raises and self.version.origin is not Origin.ENGINE:
            self.raise_again(self.op(f"extractvalue {returned} {result}, 0"), version.raises)
        elif version.can_stop or version in self.unit.active:
            self.pass_on(self.op(f"extractvalue {returned} {result}, 0"))
        return [self.op(f"extractvalue {returned} {result}, {place + 1}") for place in range(len(taken))]

    def run(self, version: Version, arguments: Sequence[Value]) -> Value:
        self.unit.bring_up_to_date(version)
        given = [llvm for value in arguments for llvm in value.kind.words]
        words = self.call_version(
            version, [word for value in arguments for word in value.words], given, version.result.words
        )
        if version.result is NEVER:
            raise Dead
        return Value(version.result, tuple(words))

    def run_written(self, body: Callable[..., Value], *arguments: Value) -> Value:
        """Call a function of its own, whose code `body` writes."""
        of_kinds = tuple(value.kind for value in arguments)
        return self.run(self.unit.version(body, of_kinds, Origin.LIBRARY, Manner.USUAL), arguments)

    # Converting

    def stored(self, value: Value) -> Value:
        return self.coerce(value, self.inference.stored(value.kind))

    def coerce(self, value: Value, kind: Type) -> Value:
        """The same value, as a type that has been widened to hold it."""
        have = value.kind
        if have == kind:
            return value
        if have is UNKNOWN or kind is UNKNOWN:
            return cut([kind], ())[0]
        if isinstance(have, Const):
            return Value(kind, self.unit.constants.words(have.value, kind))
        becomes_text = self.inference.holds_text(kind) and self.inference.texts_among(have)
        if becomes_text and isinstance(have, Labels):
            return self.split(value, lambda each: self.coerce(self._built(each), kind))
        if isinstance(have, Union):
            if (
                isinstance(kind, Union)
                and not becomes_text
                and all(
                    tag == LABELS_TAG or kind.members.get(tag) == member
                    for tag, member in have.members.items()
                )
            ):
                return Value(kind, value.words + ("0",) * (len(kind.words) - len(value.words)))
            return self.dispatch(value, lambda member: self.coerce(member, kind))
        if isinstance(kind, Union):
            return self._into_union(value, kind)
        if isinstance(have, Tuple):
            items = cut(have.items, value.words)
            if isinstance(kind, Node):
                return self.tuple_on_heap(items, kind)
            assert isinstance(kind, Tuple), (have, kind)
            return bundle(map(self.coerce, items, kind.items), kind.form)
        if kind is WIDE:
            return Value(
                WIDE, (value.word, "0" if have in UNSIGNED else self.op(f"ashr i64 {value.word}, 63"), "0")
            )
        assert isinstance(kind, Labels | Int), (have, kind)
        return Value(kind, value.words)

    def _built(self, label: Value) -> Value:
        return self.text_of_label(label) if self.class_of(label.kind) is str else label

    def _into_union(self, value: Value, kind: Union) -> Value:
        tag = self.inference.tag_of(value.kind)
        tag = tag if tag in kind.members else self.inference.tag_of(Node(tuple))
        value = self.coerce(value, kind.members[tag])
        words = [] if tag == LABELS_TAG else [str(tag)]
        for llvm, word in zip(value.kind.words, value.words, strict=False):
            if llvm == "i64":
                words.append(word)
            else:
                cast = {"i1": "zext", "double": "bitcast", "ptr": "ptrtoint"}[llvm]
                words.append(self.op(f"{cast} {llvm} {word} to i64"))
        return Value(kind, (*words, *["0"] * (len(kind.words) - len(words))))

    def narrow(self, value: Value, kind: Type) -> Value:
        """A value that is known to be of a part of its type."""
        if kind == value.kind or isinstance(kind, Const | Labels | Union):
            return Value(kind, value.words[: len(kind.words)])
        payload, words = iter(value.words[1:]), []
        for llvm in kind.words:
            word = next(payload, "undef")
            if llvm != "i64":
                cast = {"i1": "trunc", "double": "bitcast", "ptr": "inttoptr"}[llvm]
                word = self.op(f"{cast} i64 {word} to {llvm}")
            words.append(word)
        return Value(kind, tuple(words))

    # Joining paths

    def joined_kinds(self, edges: Sequence[Edge]) -> list[Type]:
        joined = [value.kind for value in edges[0][1]]
        for _, values in edges[1:]:
            joined = [
                self.inference.join(kind, value.kind) for kind, value in zip(joined, values, strict=True)
            ]
        return joined

    def enter(
        self, block: Block, edges: Sequence[Edge], of_kinds: Sequence[Type], is_loop: bool = False
    ) -> list[Value]:
        """Lead the edges to `block`, and go on there. A loop gets a phi for every word."""
        arrivals = []
        for self.block, values in edges:
            words = [
                word
                for value, kind in zip(values, of_kinds, strict=True)
                for word in self.coerce(value, kind).words
            ]
            arrivals.append((words, self.block))
            self.jump(block)
        self.block, merged = block, []
        llvm_types = [llvm for kind in of_kinds for llvm in kind.words]
        for llvm, *words in zip(llvm_types, *(words for words, _ in arrivals), strict=False):
            if is_loop or len(set(words)) > 1:
                phi = self.phi(block, llvm)
                phi.sources = [(word, source) for word, (_, source) in zip(words, arrivals, strict=True)]
                words = [phi.name]
            merged.append(words[0])
        return cut(of_kinds, merged)

    def cases(self, branches: Iterable[tuple[Block, Callable[[], Value]]]) -> Value:
        """The value of whichever branch is taken."""
        edges: list[Edge] = []
        for self.block, action in branches:
            with contextlib.suppress(Dead):
                result = action()
                edges.append((self.block, [result]))
        if not edges:
            raise Dead
        return self.enter(self.new_block(), edges, self.joined_kinds(edges))[0]

    def either(
        self, condition: str, yes: Callable[[], Value], no: Callable[[], Value], hint: str = ""
    ) -> Value:
        if condition in ("true", "false"):
            return yes() if condition == "true" else no()
        return self.cases(zip(self.branch(condition, hint), (yes, no), strict=True))

    # Telling types apart

    def dispatch(self, value: Value, action: Action) -> Value:
        """Do `action` for whichever member of a union the value is."""
        kind = value.kind
        if kind is UNKNOWN:
            raise Poisoned
        if not isinstance(kind, Union):
            return action(value)
        return self._switch(value, list(kind.members), list(kind.members.values()), action)

    def each_label(self, value: Value, action: Action) -> Value:
        """Do `action` with the label as a constant."""
        if not isinstance(value.kind, Labels):
            return action(value)
        numbers = sorted(value.kind.numbers)
        return self._switch(
            value, numbers, [Const(self.inference.labels[number]) for number in numbers], action
        )

    def split(self, value: Value, action: Action) -> Value:
        """Do `action` with a value of one class. A constant container has by then its address."""
        kind = value.kind
        if isinstance(kind, Union) or kind is UNKNOWN:
            return self.dispatch(value, lambda member: self.split(member, action))
        if isinstance(kind, Const) and not is_simple(kind.value):
            return action(self.stored(value))
        groups = self.by_class(kind) if isinstance(kind, Labels) else []
        if len(groups) < 2:
            return action(value)
        blocks = [self.new_block() for _ in groups]
        cases = " ".join(
            f"i64 {self.inference.number_of(label)}, label %{block.name}"
            for group, block in zip(groups[:-1], blocks, strict=False)
            for label in self.inference.labels_of(group)
        )
        self.block.end = f"switch i64 {value.word}, label %{blocks[-1].name} [{cases}]"
        return self._members(value, blocks, groups, action)

    def by_class(self, kind: Type) -> list[Type]:
        """The parts of a type that have one class each, the largest last."""
        if isinstance(kind, Union):
            return [part for member in kind.members.values() for part in self.by_class(member)]
        if not isinstance(kind, Labels):
            return [kind]
        groups: dict[type, list[Any]] = {}
        for label in self.inference.labels_of(kind):
            groups.setdefault(type(label), []).append(label)
        return list(map(self.inference.one_of, sorted(groups.values(), key=len)))

    def _switch(self, value: Value, numbers: list[int], members: list[Type], action: Action) -> Value:
        return self._members(
            value, self.switch(value.word, numbers), members, action
        )  # a union's labels come last

    def _members(self, value: Value, blocks: list[Block], members: list[Type], action: Action) -> Value:
        """A member that cannot be compiled may never get here. So it only stops, unless all others do."""
        refusals: list[Unsupported] = []

        def attempt(member: Type) -> Value:
            take_back = self.checkpoint()
            try:
                return action(self.narrow(value, member))
            except Unsupported as refusal:
                if isinstance(refusal, Poisoned) or self.version.origin is Origin.ENGINE:
                    raise
                refusals.append(refusal)
                take_back()
                self.stop_with_advice(Stop.UNSUPPORTED, str(refusal))

        try:
            return self.cases(
                zip(blocks, [functools.partial(attempt, each) for each in members], strict=True)
            )
        except Dead:
            if refusals:
                raise refusals[0] from None
            raise

    def class_of(self, kind: Type) -> type:
        """Of a type that `split` gives."""
        if isinstance(kind, Const | Labels):
            return type(self.inference.labels_of(kind)[0])
        if isinstance(kind, Node):
            return kind.facts.kind
        if isinstance(kind, Tuple) and isinstance(kind.form, type):
            return kind.form
        if isinstance(kind, kinds.Struct):
            return kind.placed.source  # type: ignore[no-any-return]
        if kind is kinds.BOARD:
            return type(self.unit.layout.sample)
        if role_of(kind) in ("closure", "method"):
            return types.FunctionType
        return int if isinstance(kind, Int) else _NUMBER_CLASSES.get(kind, types.GeneratorType)
