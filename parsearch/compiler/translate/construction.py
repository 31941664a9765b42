"""Calls a class."""

from __future__ import annotations

import dataclasses
import enum
import inspect
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from parsearch.board.protocol import Board
from parsearch.compiler import samples
from parsearch.compiler.library import fallbacks
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate import exceptions, heap, routines
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.flow import parameter_names
from parsearch.compiler.translate.folding import fold
from parsearch.compiler.translate.values import Value, bundle, const, parts_of
from parsearch.reflection.annotations import signature_of


def construct(out: Emitter, kind: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    if issubclass(kind, enum.Enum) and len(arguments) == 1:
        members = out.inference.intern(tuple(kind.__members__.values()))
        return fold(out, kind, arguments) or out.invoke(
            fallbacks.member_with_value, const(members), *arguments
        )
    if issubclass(kind, BaseException):
        return exceptions.construct(out, kind, arguments, keywords)
    if issubclass(kind, Board):
        raise Unsupported("a new board cannot be made in compiled code; use self.clone()")
    if samples.field_names(kind) is not None:
        return _value(out, kind, arguments, keywords)
    if samples.is_kind_of_text(kind) and not keywords and (label := fold(out, kind, arguments)):
        return label
    if kind.__new__ is not object.__new__ or inspect.isfunction(type(kind).__call__):
        raise _not_plain(kind)
    made = blank_instance(out, const(kind))
    if inspect.isfunction(kind.__init__):
        routines.call_function(out, kind.__init__, [made, *arguments], keywords, constructs=True)
    elif arguments or keywords:
        out.fail()
    return made


def blank_instance(out: Emitter, of_class: Value) -> Value:
    def of_one(each: Any) -> Value:
        kind = each.kind.value
        is_special = issubclass(kind, Board) or samples.field_names(kind) is not None
        if is_special or not samples.is_plain_class(kind) or inspect.isfunction(kind.__getattribute__):
            raise _not_plain(kind)
        return heap.new_object(out, out.inference.node_at(out.site, kind))

    return out.each_label(of_class, of_one)


def _not_plain(kind: type) -> Unsupported:
    if kind.__module__.partition(".")[0] in sys.stdlib_module_names - {"__main__"}:
        return Unsupported(
            f"{kind.__module__.lstrip('_')}.{kind.__name__} is a part of Python that cannot be compiled; "
            "use numbers, text and the usual containers"
        )
    return Unsupported(
        f"making a {kind.__name__} cannot be compiled; use a dataclass, or a class with only `__init__`"
    )


def _value(out: Emitter, kind: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    """A named tuple, or an instance of a frozen dataclass."""
    names = samples.field_names(kind) or ()
    maker = kind.__new__ if issubclass(kind, tuple) else kind.__init__
    is_named_tuple = maker.__globals__.get("__name__", "").startswith("namedtuple_")
    if not is_named_tuple and not routines.is_generated(maker.__code__):
        raise Unsupported(
            f"{kind.__name__} has a `{maker.__name__}` of its own, which cannot be compiled; use a function"
        )
    bound = routines.bind_to(out, maker, [const(kind), *arguments], keywords)
    given = dict(zip(parameter_names(maker.__code__), bound, strict=True))
    for field in () if is_named_tuple else dataclasses.fields(kind):
        if field.name not in given or given[field.name] == const(_default_in(maker, field.name)):
            has_factory = field.default_factory is not dataclasses.MISSING
            given[field.name] = out.invoke(field.default_factory) if has_factory else const(field.default)
    made = bundle(
        [given[name] if samples.is_from_library(kind) else heap.boxed(out, given[name]) for name in names],
        kind,
    )
    if not is_named_tuple and hasattr(kind, "__post_init__"):
        out.invoke(kind.__post_init__, made)
    return made


def _default_in(function: Any, name: str) -> Any:
    return signature_of(function).parameters[name].default


def replace(out: Emitter, value: Value, /, **changes: Value) -> Value:
    """`dataclasses.replace`, and a named tuple's `_replace`."""

    def of_one_class(each: Value) -> Value:
        kind = out.class_of(each.kind)
        if issubclass(kind, tuple):
            old = dict(zip(samples.field_names(kind) or (), parts_of(each) or [], strict=True))
        elif dataclasses.is_dataclass(kind):
            old = {
                field.name: out.invoke(getattr, each, const(field.name))
                for field in dataclasses.fields(kind)
                if field.init
            }
        else:
            out.fail()
        return construct(out, kind, (), old | changes)

    return out.split(value, of_one_class)
