"""Those of Python's functions that the translator writes itself. The library has the others."""

from __future__ import annotations

import copy
import dataclasses
import enum
import inspect
import typing
from collections.abc import Callable
from typing import Any

from parsearch.board.protocol import Board
from parsearch.compiler import samples
from parsearch.compiler.inference.kinds import (
    BOARD,
    FLOAT,
    NEVER,
    NULL,
    Const,
    Form,
    Labels,
    Node,
    is_text,
    reachable,
)
from parsearch.compiler.library import copying, formatting
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate import (
    arithmetic,
    attributes,
    cloning,
    construction,
    conversions,
    heap,
    int_operators,
    iterators,
    texts,
)
from parsearch.compiler.translate.comparisons import compare, hash_of
from parsearch.compiler.translate.conversions import index_of
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.folding import fold
from parsearch.compiler.translate.members import check_not_told_apart, python_class, special, test_class
from parsearch.compiler.translate.unit import Origin, Routine
from parsearch.compiler.translate.values import NOTHING, Value, an_int, bundle, const, parts_of

_COPY_HOOKS = ("__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")
CALLS_HASH = "calls hash(), whose numbers may be alike for different values"


def _bool(out: Emitter, value: Value = NOTHING) -> Value:
    return conversions.truth(out, value)


def _on_number(
    out: Emitter, value: Value, function: Any, names: tuple[str, ...], action: Callable[[Value], Value]
) -> Value:
    def of_one_class(each: Value) -> Value:
        if folded := fold(out, function, [each]):
            return folded
        if is_text(each.kind) and function is int:
            return out.invoke(formatting.int_from, each)
        if is_text(each.kind) and function is float:
            raise Unsupported("float() of built text cannot be compiled; keep the number itself")
        for name in names:
            if own := special(out, each, name):
                return (
                    _on_number(out, out.invoke(own, each), function, (), action)
                    if name == "__index__"
                    else out.invoke(own, each)
                )
        return action(arithmetic.number_of(out, each)) if arithmetic.is_number(out, each) else out.fail()

    return out.split(value, of_one_class)


def _int(out: Emitter, value: Value, /, base: Value | None = None) -> Value:
    if base is not None:
        return out.invoke(formatting.int_from, value, base)

    def of_number(number: Value) -> Value:
        return (
            arithmetic.truncated(out, number.word)
            if number.kind is FLOAT
            else arithmetic.unary(out, "+", number)
        )

    return _on_number(out, value, int, ("__int__", "__index__"), of_number)


def _float(out: Emitter, value: Value) -> Value:
    return _on_number(
        out,
        value,
        float,
        ("__float__", "__index__"),
        lambda number: Value(FLOAT, (arithmetic.float_word(out, number),)),
    )


def _abs(out: Emitter, value: Value) -> Value:
    return _on_number(out, value, abs, ("__abs__",), lambda number: arithmetic.absolute(out, number))


def _bits(is_length: bool) -> Callable[[Emitter, Value], Value]:
    return lambda out, value: _on_number(
        out,
        value,
        int.bit_length if is_length else int.bit_count,
        (),
        lambda number: int_operators.count_bits(out, number, is_length),
    )


def _range(out: Emitter, first: Value, second: Value | None = None, step: Value | None = None) -> Value:
    start, stop = (const(0), first) if second is None else (first, second)
    parts = [
        each if type(getattr(each.kind, "value", None)) is int else an_int(index_of(out, each))
        for each in (start, stop, step or const(1))
    ]
    if step is not None:
        out.fail_if(out.op(f"icmp eq i64 {index_of(out, step)}, 0"))
    return bundle(parts, range)


def make_slice(out: Emitter, first: Value, second: Value | None = None, step: Value = NOTHING) -> Value:
    parts = [NOTHING, first, step] if second is None else [first, second, step]
    is_constant = all(isinstance(each.kind, Const) for each in parts)
    return (is_constant and fold(out, slice, parts)) or bundle(parts, slice)


def _classes(value: Value) -> Any:
    if isinstance(value.kind, Const):
        return value.kind.value
    if (parts := parts_of(value)) is None:
        raise Unsupported("isinstance() can be compiled only with classes that are named")
    return tuple(map(_classes, parts))


def is_instance(out: Emitter, value: Value, classes: Value) -> Value:
    def with_constants(wanted: Value) -> Value:
        return test_class(out, value, lambda kind: issubclass(kind, _classes(wanted)))

    return out.each_label(classes, with_constants)


def _type(out: Emitter, value: Value) -> Value:
    check_not_told_apart(out, value, lambda kind: kind)
    return out.split(value, lambda each: const(python_class(out.class_of(each.kind))))


def _with_name(out: Emitter, name: Value, action: Callable[[str], Value]) -> Value:
    if not isinstance(name.kind, Const | Labels):
        raise Unsupported("the name of an attribute must be one of a fixed set of texts")
    return out.each_label(name, lambda each: action(each.kind.value))  # type: ignore[attr-defined]


def _getattr(out: Emitter, owner: Value, name: Value, default: Value | None = None) -> Value:
    return _with_name(
        out, name, lambda text: attributes.get_attribute(out, owner, text, default and (lambda: default))
    )


def _hasattr(out: Emitter, owner: Value, name: Value) -> Value:
    def has(text: str) -> Value:
        if text.startswith("__"):
            return test_class(out, owner, lambda kind: hasattr(kind, text))
        found = attributes.get_attribute(out, owner, text, lambda: Value(NULL))
        return compare(out, "is not", found, Value(NULL))

    return _with_name(out, name, has)


def _setter(is_direct: bool) -> Callable[..., Value]:
    def set_attribute(out: Emitter, owner: Value, name: Value, value: Value) -> Value:
        def set_one(text: str) -> Value:
            attributes.set_attribute(out, owner, text, value, is_direct)
            return NOTHING

        return _with_name(out, name, set_one)

    return set_attribute


def _next(out: Emitter, iterator: Value, default: Value | None = None) -> Value:
    return iterators.next_or(out, iterator, lambda _, item: item, lambda: default or out.throw(StopIteration))


def _hash(out: Emitter, value: Value) -> Value:
    body = out.version.body
    if out.version.origin is Origin.GAME and isinstance(body, Routine) and body.code.co_name != "__hash__":
        raise Unsupported(
            "hash() gives other numbers in compiled code, so it is compiled only within `__hash__`"
        )
    if out.version.origin is Origin.GAME:
        out.unit.note(CALLS_HASH)
    return hash_of(out, value)


def make_super(out: Emitter, kind: Value, receiver: Value) -> Value:
    return bundle([receiver], Form("super", _classes(kind)))


def _append(out: Emitter, items: Value, item: Value) -> Value:
    def of_one_class(each: Value) -> Value:
        if not isinstance(each.kind, Node):
            raise Unsupported(
                "a class that derives from list cannot be compiled; keep the list in an attribute"
            )
        heap.append(out, each, item)
        return NOTHING

    return out.split(items, of_one_class)


def _shallow_copy(out: Emitter, value: Value) -> Value:
    def of_one_class(each: Value) -> Value:
        if each.kind is BOARD:
            raise Unsupported("copy.copy() of a board cannot be compiled; use self.clone()")
        is_container = out.class_of(each.kind) is list or samples.is_from_library(out.class_of(each.kind))
        if function := special(out, each, "__copy__") or (is_container and special(out, each, "copy")):
            return out.invoke(function, each)
        if isinstance(each.kind, Const | Labels) and samples.is_plain_class(out.class_of(each.kind)):
            raise Unsupported("a copy of a constant object cannot be compiled; call its class instead")
        return (
            cloning.shallow_copy(out, each) if isinstance(each.kind, Node) and not each.kind.is_list else each
        )

    return out.split(value, of_one_class)


def _deep_copy(out: Emitter, value: Value, /, memo: Value = NOTHING) -> Value:
    return (
        cloning.clone(out, value) if value.kind is BOARD else cloning.deep_copy(out, out.stored(value), memo)
    )


def _check_is_plain_data(out: Emitter, value: Value) -> Value:
    """Whether a pickle of it is just its deep copy."""
    for kind in reachable([out.stored(value).kind]):
        for own in map(out.class_of, out.by_class(kind) if kind is not NEVER else ()):
            is_constant = isinstance(kind, Const | Labels) and samples.is_plain_class(own)
            has_hook = any(inspect.isfunction(getattr(own, name, None)) for name in _COPY_HOOKS)
            if is_constant or (has_hook and not issubclass(own, enum.Enum | tuple)):
                raise Unsupported(f"a pickle of a {own.__name__} cannot be compiled; use copy.deepcopy()")
    return NOTHING


BUILT_INS: dict[Any, Callable[..., Value | None]] = {
    abs: _abs,
    bool: _bool,
    callable: lambda out, value: test_class(out, value, lambda kind: "__call__" in dir(kind)),
    float: _float,
    getattr: _getattr,
    hasattr: _hasattr,
    hash: _hash,
    int: _int,
    int.bit_count: _bits(is_length=False),
    int.bit_length: _bits(is_length=True),
    isinstance: is_instance,
    iter: iterators.iterate,
    len: conversions.length,
    list.append: _append,
    max: lambda out, first, second: int_operators.extreme(out, ">", first, second),
    min: lambda out, first, second: int_operators.extreme(out, "<", first, second),
    next: _next,
    object.__init__: lambda out, value: NOTHING,
    object.__new__: construction.blank_instance,
    object.__setattr__: _setter(is_direct=True),
    range: _range,
    setattr: _setter(is_direct=False),
    slice: make_slice,
    str.format: texts.with_braces,
    super: make_super,
    type: _type,
    Board.clone: cloning.clone,
    copy.copy: _shallow_copy,
    copy.deepcopy: _deep_copy,
    copying.check_is_plain_data: _check_is_plain_data,
    copying.remember_copy: cloning.remember_copy,
    dataclasses.replace: construction.replace,
    typing.cast: lambda out, kind, value: value,
}
