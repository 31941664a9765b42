"""Values, and what every operation needs: converting them, telling their types apart, and calling."""

from __future__ import annotations

import contextlib
import functools
import types
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

from parsearch.compiler import samples
from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.kinds import (
    BOOL,
    FLOAT,
    INT,
    LABELS_TAG,
    NEVER,
    UNKNOWN,
    UNSIGNED,
    WIDE,
    Const,
    Form,
    Int,
    Labels,
    Node,
    Tuple,
    Type,
    Union,
)
from parsearch.compiler.stops import (
    MOST_DETAILS,
    NO_PLACE,
    REASON_BITS,
    Place,
    Stop,
    Unsupported,
    with_detail,
)
from parsearch.compiler.translate.builder import UNLIKELY, Block, Builder, Dead, result_type, typed
from parsearch.compiler.translate.unit import Effects, Manner, Origin, Unit, Version

_NUMBER_CLASSES: dict[Type, type] = {BOOL: bool, FLOAT: float}
_BEYOND_HANDLERS = (
    "compiled code cannot catch an error from a sort in place, from a heap's order, or from a property that "
    "may be missing; catch it where it is raised"
)


class Value(NamedTuple):
    kind: Type
    words: tuple[str, ...] = ()

    @property
    def word(self) -> str:
        return self.words[0]


class Poisoned(Unsupported):
    """An operand comes from something that was refused, so there is nothing new to say."""


Action = Callable[[Value], Value]
Edge = tuple[Block, Sequence[Value]]


def const(value: Any) -> Value:
    return Value(Const(value))


def an_int(word: object) -> Value:
    return Value(INT, (str(word),))


def a_bool(word: str) -> Value:
    return const(word == "true") if word in ("true", "false") else Value(BOOL, (word,))


def bundle(items: Iterable[Value], form: Any = tuple) -> Value:
    items = tuple(items)
    return Value(
        Tuple([item.kind for item in items], form), tuple(word for item in items for word in item.words)
    )


def cut(of_kinds: Iterable[Type], words: Sequence[str]) -> list[Value]:
    values, start = [], 0
    for kind in of_kinds:
        count = len(kind.words)
        own = tuple(words[start : start + count])
        values.append(
            Value(kind, own + ("undef",) * (count - len(own)))
        )  # short only in a pass that is redone
        start += count
    return values


def parts_of(value: Value) -> list[Value] | None:
    """The items of a tuple whose length is known, or of another value that is kept like one."""
    if isinstance(value.kind, Tuple):
        return cut(value.kind.items, value.words)
    items = samples.items_of(value.kind.value) if isinstance(value.kind, Const) else None
    return None if items is None else list(map(const, items))


def role_of(kind: Type) -> str | None:
    return kind.form.role if isinstance(kind, Tuple) and isinstance(kind.form, Form) else None


NOTHING, POISON = const(None), Value(UNKNOWN)


class Emitter(Builder):
    def __init__(self, unit: Unit, version: Version) -> None:
        super().__init__()
        self.unit, self.version, self.inference = unit, version, unit.inference
        self.effects = Effects()
        self.callees: list[Version] = []
        self.place: Place | None = None  # in the game's own code
        self.position = 0  # of the instruction
        self.narrowings: dict[str, tuple[Value, Type, Type]] = {}
        """For a condition: a value, and its type where the condition holds and where it does not."""
        self.negations: dict[str, str] = {}  # for the word of `-x`, that of `x`
        self.lowest_bits: dict[str, str] = {}  # likewise for `x & -x`
        self.raises: set[int] = set()  # as in `Version`
        self.is_guarded = False  # whether a `try` of this function is around the instruction
        self.may_be_caught = True
        self.caught: list[tuple[Block, Value]] = []
        """Where the guarded instruction raises, and what."""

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

    # Stopping

    @property
    def place_bits(self) -> int:
        return self.unit.place_bits(self.place) if self.place else 0

    def status_for(self, reason: Stop) -> int:
        """An overflow that wide ints may cure needs no line. So all share one exit, which is faster."""
        is_curable = reason is Stop.OVERFLOW and not self.inference.is_wide
        return reason | (NO_PLACE if is_curable else self.place_bits)

    def fail(self, reason: Stop = Stop.RAISES) -> NoReturn:
        self.stop(self.status_for(reason))

    def fail_if(self, condition: str, reason: Stop = Stop.RAISES) -> None:
        self.stop_if(condition, lambda: self.status_for(reason))

    def placed(self, status: str) -> str:
        """With this line, unless it names one."""
        if self.place is None:
            return status
        lacks_place = self.op(f"icmp ult i64 {status}, {1 << REASON_BITS}")
        return self.op(f"or i64 {status}, {self.choose(lacks_place, 'i64', self.place_bits, 0)}")

    def pass_on(self, status: str) -> None:
        self.stop_if(self.op(f"icmp ne i64 {status}, 0"), lambda: self.placed(status))

    def stop_with_advice(self, reason: Stop, advice: str) -> NoReturn:
        self.stop(with_detail(reason, self.unit.advice_number(advice)) | self.place_bits)

    # Exceptions. Only one that the game might catch is more than a stop.

    def _growing(self) -> list[list[Any]]:
        return [*super()._growing(), self.caught]

    def throw(self, kind: type[Exception]) -> NoReturn:
        """Where Python raises just this class. The library's slips are not the game's, so they only stop."""
        if self.version.origin is not Origin.GAME:
            self.fail()
        self.throw_value(bundle((), kind))

    def throw_if(self, condition: str, kind: type[Exception]) -> None:
        if self.version.origin is not Origin.GAME or not issubclass(kind, self.unit.caught):
            self.fail_if(condition)
        elif condition != "false":
            with self.when(condition, UNLIKELY):
                self.throw(kind)

    def throw_value(self, exception: Value) -> NoReturn:
        """One of Python's own is only its class. One that the game made is an object, and has an address."""
        if not self.can_pass(kind := self.class_of(exception.kind)):
            self.fail()
        if not self.may_be_caught:
            self.stop_with_advice(Stop.GIVES_UP, _BEYOND_HANDLERS)
        if self.is_guarded:
            self.caught.append((self.block, exception))
            raise Dead
        number = self.unit.exceptions.setdefault(exception.kind, len(self.unit.exceptions) + 1)
        if number > MOST_DETAILS or (kind is StopIteration and self.is_generator):
            self.fail()
        if exception.words:
            self.store("ptr", exception.word, "@raised")
        self.raises.add(number)
        self.stop(with_detail(Stop.RAISES, number) | self.place_bits)

    def can_pass(self, kind: type) -> bool:
        return self.version.origin is not Origin.ENGINE and issubclass(kind, self.unit.caught)

    @property
    def is_generator(self) -> bool:
        return False

    @contextlib.contextmanager
    def beyond_handlers(self) -> Iterator[None]:
        """For code after whose exception things would not be as Python leaves them."""
        outer, self.may_be_caught = self.may_be_caught, False
        try:
            yield
        finally:
            self.may_be_caught = outer

    def _take_exceptions(self, status: str, numbers: frozenset[int]) -> None:
        """Raise again here what a callee has raised."""
        with self.when(self.op(f"icmp ne i64 {status}, 0"), UNLIKELY):
            reasons = [with_detail(Stop.RAISES, number) for number in sorted(numbers)]
            *blocks, others = self.switch(
                self.op(f"and i64 {status}, {(1 << REASON_BITS) - 1}"), [*reasons, 0]
            )
            raised = [kind for kind, number in self.unit.exceptions.items() if number in numbers]
            for self.block, kind in zip(blocks, raised, strict=True):
                with contextlib.suppress(Dead):
                    self.throw_value(Value(kind, tuple(self.load("ptr", "@raised") for _ in kind.words)))
            self.block = others
            self.stop(self.placed(status))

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
            self._take_exceptions(self.op(f"extractvalue {returned} {result}, 0"), version.raises)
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


def is_simple(value: Any) -> bool:
    """Whether a constant is a number, a label or like a tuple, rather than a container."""
    if type(value) in samples.NUMBERS or samples.items_of(value) is not None:
        return True
    return samples.is_label(samples.converted(value), None)
