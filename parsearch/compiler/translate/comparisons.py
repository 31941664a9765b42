"""`is`, `==`, `<`, `in` and their kin, and the hash that agrees with `==`."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from typing import Any

from parsearch.board.compiled import is_supplied
from parsearch.compiler import library, samples
from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.kinds import (
    BOARD,
    BOOL,
    FLOAT,
    LABELS_TAG,
    SIGNED,
    UINT,
    Const,
    Labels,
    Node,
    Type,
    Union,
)
from parsearch.compiler.library import comparing, fallbacks, hashing, sequences, text_methods
from parsearch.compiler.stops import Stop, Unsupported
from parsearch.compiler.translate import arithmetic, shared_results
from parsearch.compiler.translate.conversions import as_word, index_of, negated, truth
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.folding import fold, is_known
from parsearch.compiler.translate.members import (
    class_name,
    is_basic,
    may_be_numpys_text,
    member_of,
    special,
    without_label,
)
from parsearch.compiler.translate.routines import is_generated
from parsearch.compiler.translate.unit import Origin, Routine
from parsearch.compiler.translate.values import Value, a_bool, an_int, const, parts_of

HASHES_EXACTLY = "gives every value the hash that Python does"

_NAMES = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_REFLECTED = {"==": "eq", "!=": "ne", "<": "gt", "<=": "ge", ">": "lt", ">=": "le"}
_PLAIN_EQUALITY = (object.__eq__, str.__eq__, type(None).__eq__)
_MOST_UNROLLED = 8
_SHARED_INTS = range(-5, 257)
_HASH_OF_NONE = 0xFCA86420  # from Python 3.12 on; before that, it is left to chance


def compare(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    if symbol in ("is", "is not"):
        result = _identical(out, left, right)
    elif symbol in ("in", "not in"):
        result = contains(out, right, left)
    else:
        return _rich(out, symbol, left, right)
    return negated(out, result) if "not" in symbol else result


def _labels_in(out: Emitter, kind: Type) -> list[Any]:
    labels = kind.members.get(LABELS_TAG) if isinstance(kind, Union) else kind
    return out.inference.labels_of(labels) if isinstance(labels, Const | Labels) else []


def _is_only_labels(kind: Type) -> bool:
    return isinstance(kind, Labels) or (
        isinstance(kind, Const) and samples.is_label(samples.converted(kind.value), None)
    )


def _same_label(out: Emitter, value: Value, label: Value) -> Value:
    """`label` is only labels."""
    numbers = [set(map(out.inference.number_of, _labels_in(out, each.kind))) for each in (value, label)]
    if not numbers[0] & numbers[1] or not value.words + label.words:
        return const(bool(numbers[0] & numbers[1]))
    first, second = (
        each.word if each.words else min(own) for each, own in zip((value, label), numbers, strict=True)
    )
    word = out.op(f"icmp eq i64 {first}, {second}")
    if isinstance(label.kind, Const):
        out.narrowings[word] = value, label.kind, without_label(out, value.kind, label.kind.value)
    return a_bool(word)


def _identical(out: Emitter, left: Value, right: Value) -> Value:
    are_built = [out.inference.holds_text(each.kind) for each in (left, right)]
    are_made = [
        any(samples.is_kind_of_text(type(x)) for x in _labels_in(out, each.kind)) for each in (left, right)
    ]
    meets_label = any(are_built) and any(out.inference.texts_among(each.kind) for each in (left, right))
    are_numpys = out.version.origin is Origin.GAME and all(may_be_numpys_text(out, x) for x in (left, right))
    if all(are_built) or all(are_made) or meets_label or are_numpys:
        raise Unsupported("whether one text `is` another is left to chance in Python; use ==")
    if kinds.UNKNOWN not in (left.kind, right.kind):
        if isinstance(left.kind, Const) and isinstance(right.kind, Const):
            return const(left.kind == right.kind)
        for value, label in ((left, right), (right, left)):
            if _is_only_labels(label.kind):
                return _same_label(out, value, label)
    return out.split(left, lambda first: out.split(right, lambda second: _same_object(out, first, second)))


def _same_object(out: Emitter, left: Value, right: Value) -> Value:
    kind = out.class_of(left.kind)
    if kind is not out.class_of(right.kind) or _is_only_labels(left.kind) != _is_only_labels(right.kind):
        return const(False)
    if _is_only_labels(left.kind):
        return _same_label(out, left, right)
    if kind is bool:
        return arithmetic.compare(out, "==", left, right)
    if kind is int:  # Python keeps one of each small int; of two equal large ones, nothing can be said
        is_equal = as_word(arithmetic.compare(out, "==", left, right))
        with out.when(is_equal):
            for symbol, limit in (("<", _SHARED_INTS[0]), (">", _SHARED_INTS[-1])):
                out.fail_if(arithmetic.compare(out, symbol, left, const(limit)).word, Stop.IDENTITY)
        return a_bool(is_equal)
    nodes = [each.kind for each in (left, right) if isinstance(each.kind, Node)]
    is_cached = any(kinds.CACHED in node.facts.flags for node in nodes)
    if (is_cached or isinstance(left.kind, kinds.Tuple)) and _is_in_dataclass(out):
        return const(False)  # from Python 3.13 on, its `==` begins with this short cut
    if isinstance(left.kind, Node) and isinstance(right.kind, Node) and kind is not tuple:
        if is_cached:
            return shared_results.are_identical(out, left, right)
        are_constant = all(kinds.CONSTANT in node.facts.flags for node in (left.kind, right.kind))
        if left.kind != right.kind and not are_constant:
            if all(kinds.IN_BOARD in node.facts.flags for node in (left.kind, right.kind)):
                for node in (left.kind, right.kind):  # so that a board in which they are one does not fit
                    out.inference.mark(node, kinds.COMPARED)
            return const(False)
        if not are_constant:
            out.inference.mark(left.kind, kinds.COMPARED)
            return a_bool(out.op(f"icmp eq ptr {left.word}, {right.word}"))
    if left.kind is BOARD or isinstance(left.kind, kinds.Struct):
        return a_bool(out.op(f"icmp eq ptr {left.word}, {right.word}"))
    raise Unsupported(
        f"compiled code does not keep which {class_name(out, left)} is which; use == rather than `is`"
    )


def _is_in_dataclass(out: Emitter) -> bool:
    body = out.version.body
    return isinstance(body, Routine) and is_generated(body.code)


def _equals_by_number(out: Emitter, value: Value, label: Value) -> bool:
    """Whether the two are equal just when they are the same label."""
    if not _is_only_labels(label.kind) or not (isinstance(value.kind, Union) or _is_only_labels(value.kind)):
        return False
    others = [kind for kind in out.by_class(value.kind) if not isinstance(kind, Const | Labels)]
    if any(out.class_of(kind) not in (bool, int, float, tuple, list) for kind in others):
        return False
    labels = {
        out.inference.number_of(each): each
        for kind in (value.kind, label.kind)
        for each in _labels_in(out, kind)
    }
    allowed = _PLAIN_EQUALITY if others else (*_PLAIN_EQUALITY, int.__eq__)
    is_plain = all(type(each).__eq__ in allowed and type(each).__hash__ for each in labels.values())
    return is_plain and len(set(labels.values())) == len(labels)


def _rich(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    if symbol in ("==", "!="):
        for value, label in ((left, right), (right, left)):
            if _equals_by_number(out, value, label):
                result = _same_label(out, value, label)
                return result if symbol == "==" else negated(out, result)
    function = getattr(operator, _NAMES[symbol])

    def of_one_class(first: Value, second: Value) -> Value:
        return fold(out, function, [first, second]) or _of_classes(out, symbol, first, second)

    folded = fold(out, function, [left, right])
    return folded or out.split(
        left, lambda first: out.split(right, lambda second: of_one_class(first, second))
    )


def _of_classes(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    name = f"__{_NAMES[symbol]}__"
    if all(arithmetic.is_number(out, each) and not special(out, each, name) for each in (left, right)):
        return arithmetic.compare(
            out, symbol, arithmetic.number_of(out, left), arithmetic.number_of(out, right)
        )
    if all(
        issubclass(out.class_of(each.kind), str) and not special(out, each, name) for each in (left, right)
    ):
        function = text_methods.are_unequal if symbol in ("==", "!=") else text_methods.order_of
        return _rich(out, symbol, out.invoke(function, left, right), const(0))
    firsts, seconds = (_items_if_static(out, each, name) for each in (left, right))
    if firsts is not None and seconds is not None:
        if symbol not in ("==", "!="):
            return _in_order(out, symbol, firsts, seconds)
        result = _all_equal(out, firsts, seconds) if len(firsts) == len(seconds) else const(False)
        return result if symbol == "==" else negated(out, result)

    def by_default() -> Value:
        if symbol == "!=" and any(special(out, each, "__eq__") for each in (left, right)):
            return negated(out, truth(out, _of_classes(out, "==", left, right)))
        if symbol not in ("==", "!="):
            out.throw(TypeError) if is_basic(out, left) and is_basic(out, right) else out.fail()
        is_by_value = not all(isinstance(each.kind, Node) or each.kind is BOARD for each in (left, right))
        is_same = const(False) if is_by_value else _same_object(out, left, right)
        return is_same if symbol == "==" else negated(out, is_same)

    for each in (left, right):
        if each.kind is BOARD and left.kind is right.kind and is_supplied(member_of(out, each, "__eq__")):
            raise Unsupported("comparing whole boards cannot be compiled; compare their attributes")
    attempts = [(left, name, right), (right, f"__{_REFLECTED[symbol]}__", left)]
    if is_subclass_of(out, right, left) or (symbol in ("==", "!=") and _knows_better(out, right, left)):
        attempts.reverse()
    first = attempts[0][0]
    if symbol == "!=" and special(out, first, "__eq__") and not special(out, first, "__ne__"):
        return by_default()
    return first_that_answers(out, attempts, by_default)


def _knows_better(out: Emitter, right: Value, left: Value) -> bool:
    """The library's containers call a stranger unequal, where Python's would leave the answer to it."""

    def is_array(value: Value) -> bool:
        return samples.is_from_library(out.class_of(value.kind)) and isinstance(value.kind, kinds.Tuple)

    ours, theirs = (special(out, each, "__eq__") for each in (left, right))
    if out.class_of(left.kind).__module__.startswith(f"{library.__name__}.arrays"):
        return False  # NumPy has an answer for everything
    if is_array(right) or is_array(left) or not (ours and theirs):
        return is_array(right)
    return ours.__module__.startswith(library.__name__) and not theirs.__module__.startswith(library.__name__)


def is_subclass_of(out: Emitter, value: Value, other: Value) -> bool:
    """If so, Python asks it first, even on the right of an operator."""
    kind, base = out.class_of(value.kind), out.class_of(other.kind)
    return kind is not base and issubclass(kind, base)


def first_that_answers(
    out: Emitter, attempts: Sequence[tuple[Value, str, Value]], otherwise: Callable[[], Value]
) -> Value:
    """Call the special methods in turn, until one exists and gives something other than NotImplemented."""
    if not attempts:
        return otherwise()
    (owner, name, other), later = attempts[0], attempts[1:]
    function = special(out, owner, name)
    if function is None:
        return first_that_answers(out, later, otherwise)
    result = out.invoke(function, owner, other)
    declines = as_word(_same_label(out, result, const(NotImplemented)))
    answer = without_label(out, result.kind, NotImplemented) if result.words else result.kind
    return out.either(
        declines, lambda: first_that_answers(out, later, otherwise), lambda: out.narrow(result, answer)
    )


def _items_if_static(out: Emitter, value: Value, name: str) -> list[Value] | None:
    kind = out.class_of(value.kind)
    return (
        parts_of(value) if issubclass(kind, tuple) and getattr(kind, name) is getattr(tuple, name) else None
    )


def _is_same(out: Emitter, left: Value, right: Value) -> Value:
    if any(FLOAT in out.by_class(each.kind) for each in (left, right)):
        return truth(out, out.invoke(comparing.is_same, left, right))
    return truth(out, _rich(out, "==", left, right))


def _is_cheap(value: Value) -> bool:
    return value.kind in (BOOL, *SIGNED, UINT) or is_known(value)


def _combined(out: Emitter, name: str, flags: Iterable[Value]) -> Value:
    """`and` or `or` of bools that cost nothing to work out."""
    decides, words = ("false" if name == "and" else "true"), [as_word(flag) for flag in flags]
    if decides in words:
        return a_bool(decides)
    words = [word for word in words if word.startswith("%")]
    while len(words) > 1:
        words.append(out.op(f"{name} i1 {words.pop()}, {words.pop()}"))
    return a_bool(words[0]) if words else const(name == "and")


def _all_equal(out: Emitter, firsts: list[Value], seconds: list[Value]) -> Value:
    if all(map(_is_cheap, firsts + seconds)):
        return _combined(out, "and", (_is_same(out, *pair) for pair in zip(firsts, seconds, strict=True)))
    is_same = as_word(_is_same(out, firsts[0], seconds[0]))
    return out.either(is_same, lambda: _all_equal(out, firsts[1:], seconds[1:]), lambda: const(False))


def _in_order(out: Emitter, symbol: str, firsts: list[Value], seconds: list[Value]) -> Value:
    if not firsts or not seconds:
        return _rich(out, symbol, const(len(firsts)), const(len(seconds)))
    return out.either(
        as_word(_is_same(out, firsts[0], seconds[0])),
        lambda: _in_order(out, symbol, firsts[1:], seconds[1:]),
        lambda: _rich(out, symbol, firsts[0], seconds[0]),
    )


def _among(out: Emitter, item: Value, members: list[Value]) -> Value:
    if all(map(_is_cheap, [item, *members])) or not members:
        return _combined(out, "or", (_is_same(out, member, item) for member in members))
    return out.either(
        as_word(_is_same(out, members[0], item)), lambda: const(True), lambda: _among(out, item, members[1:])
    )


def contains(out: Emitter, container: Value, item: Value) -> Value:
    known = container.kind.value if isinstance(container.kind, Const) else None
    is_short = type(known) in (tuple, list, set, frozenset) and len(known) <= _MOST_UNROLLED  # type: ignore[arg-type]
    if is_short and _is_cheap(item) and not any(isinstance(each, float) for each in known):  # type: ignore[union-attr]
        members = sorted(known, key=repr) if isinstance(known, set | frozenset) else known
        return _among(out, item, list(map(const, members)))  # type: ignore[arg-type]

    def of_one_class(each: Value) -> Value:
        if (members := _items_if_static(out, each, "__contains__")) is not None and len(
            members
        ) <= _MOST_UNROLLED:
            return _among(out, item, members)
        if function := special(out, each, "__contains__"):
            return truth(out, out.invoke(function, each, item))
        if issubclass(out.class_of(each.kind), str):
            return out.dispatch(
                item,
                lambda part: (
                    fold(out, operator.contains, [each, part])
                    or out.invoke(text_methods.contains, each, part)
                ),
            )
        return out.invoke(fallbacks.is_among, each, item)

    return fold(out, operator.contains, [container, item]) or out.split(container, of_one_class)


def hash_of(out: Emitter, value: Value, is_exact: bool = False) -> Value:
    """An exact one is Python's own. The others are quicker, and collide less."""
    is_exact |= HASHES_EXACTLY in out.unit.traits
    return out.split(value, lambda each: an_int(_hash(out, each, is_exact)))


def _hash(out: Emitter, value: Value, is_exact: bool) -> str:
    kind, function = out.class_of(value.kind), member_of(out, value, "__hash__")
    if function is None:
        out.fail()
    if (items := _items_if_static(out, value, "__hash__")) is not None:
        code = const(sequences.TUPLE_HASH_START)
        for item in items:
            code = out.invoke(sequences.hash_with_item, code, hash_of(out, item, is_exact), const(is_exact))
        return index_of(out, out.invoke(sequences.hash_with_length, code, const(len(items))))
    if arithmetic.is_number(out, value):
        number = out.stored(arithmetic.number_of(out, value))
        function = hashing.of_float if number.kind is FLOAT else hashing.of_int
        return index_of(out, out.invoke(function, number, const(is_exact)))
    if value.kind == kinds.NONE:
        return str(_HASH_OF_NONE)
    has_own_hash = special(out, value, "__hash__") not in (None, Enum.__hash__)
    if issubclass(kind, str) and out.inference.text is not None and not has_own_hash:
        code = fold(out, text_methods.hash_of_text, [value]) or out.invoke(text_methods.hash_of_text, value)
        return index_of(out, code)
    if _is_only_labels(value.kind) and kind.__eq__ in _PLAIN_EQUALITY and not has_own_hash:
        label = (
            (fold(out, str.__str__, [value]) or value) if issubclass(kind, str) and kind is not str else value
        )
        return label.word if label.words else str(out.inference.number_of(label.kind.value))  # type: ignore[attr-defined]
    if special(out, value, "__hash__"):
        if is_exact:  # which the method cannot be told
            out.unit.note(HASHES_EXACTLY)
        return index_of(out, out.invoke(hashing.of_returned, out.invoke(function, value), const(is_exact)))
    return "0"  # an address would not outlast the copying of the board
