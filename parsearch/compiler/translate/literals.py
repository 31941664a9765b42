"""Makes the lists, sets and dicts that the code spells out, and takes sequences apart."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from parsearch.compiler.inference.kinds import UNKNOWN, Const, Form, Node, Union
from parsearch.compiler.library import primitives
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate import heap, subscripts
from parsearch.compiler.translate.attributes import get_attribute
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.values import Poisoned, Value, bundle, const, parts_of, role_of

ARGUMENTS = Form("arguments")
"""Of a list that will only become a tuple, and so keeps the type of each item."""


def call_method(out: Emitter, owner: Value, name: str, *arguments: Value) -> Value:
    return out.call(get_attribute(out, owner, name), arguments)


def new_list(out: Emitter, items: Sequence[Value]) -> Value:
    return heap.list_of(out, out.inference.node_at(out.site, list), items)


def static_items(out: Emitter, value: Value) -> list[Value] | None:
    is_tuple = not isinstance(value.kind, Union) and issubclass(out.class_of(value.kind), tuple)
    return parts_of(value) if is_tuple else None


def appended(out: Emitter, items: Value, new_items: Sequence[Value]) -> Value:
    if role_of(items.kind) == ARGUMENTS.role:
        return bundle([*(parts_of(items) or []), *new_items], ARGUMENTS)
    if not isinstance(items.kind, Node):
        return out.split(items, lambda each: appended(out, each, new_items))
    for item in new_items:
        heap.append(out, items, item, is_new=True)
    return items


def extended(out: Emitter, items: Value, source: Value) -> Value:
    if (parts := static_items(out, source)) is not None:
        return appended(out, items, parts)
    if isinstance(items.kind, Union):
        return out.dispatch(items, lambda each: extended(out, each, source))
    if role_of(items.kind) == ARGUMENTS.role:
        items = new_list(out, parts_of(items) or [])
    call_method(out, items, "extend", source)
    return items


def as_tuple(out: Emitter, items: Value) -> Value:
    def of_one_form(each: Value) -> Value:
        is_static = role_of(each.kind) == ARGUMENTS.role
        return bundle(parts_of(each) or []) if is_static else out.invoke(primitives.as_tuple, each)

    return out.dispatch(items, of_one_form)


def new_set(out: Emitter, items: Sequence[Value]) -> Value:
    made = out.invoke(set)
    for item in items:
        call_method(out, made, "add", item)
    return made


def new_dict(out: Emitter, keys: Sequence[Value], values: Sequence[Value], as_keywords: bool) -> Value:
    if as_keywords:
        return _keywords(dict(zip(map(_name, keys), values, strict=True)))
    made = out.invoke(dict)
    for key, value in zip(keys, values, strict=True):
        subscripts.set_item(out, made, key, value)
    return made


def updated(out: Emitter, container: Value, source: Value) -> Value:
    if role_of(container.kind) == "keywords":
        old, new = keywords_in(container), keywords_in(source)
        return out.fail() if old.keys() & new.keys() else _keywords(old | new)
    call_method(out, container, "update", source)
    return container


def keywords_in(value: Value) -> dict[str, Value]:
    kind: Any = value.kind
    if role_of(kind) == "keywords":
        return dict(zip(kind.form.detail, parts_of(value) or [], strict=True))
    if isinstance(kind, Const) and type(kind.value) is dict:
        return {_name(const(name)): const(each) for name, each in kind.value.items()}
    raise (
        Poisoned
        if kind is UNKNOWN
        else Unsupported("`**` in this call cannot be compiled; name each argument")
    )


def _keywords(values: dict[str, Value]) -> Value:
    return bundle(values.values(), Form("keywords", tuple(values)))


def _name(key: Value) -> str:
    if not isinstance(key.kind, Const) or not isinstance(key.kind.value, str):
        raise Unsupported("`**` in this call cannot be compiled; name each argument")
    return key.kind.value


def unpack_with_star(out: Emitter, value: Value, before: int, after: int) -> list[Value]:
    def of_one_class(each: Value) -> Value:
        if (items := static_items(out, each)) is not None:
            end = len(items) - after
            if end < before:
                out.fail()
            return bundle([*items[:before], new_list(out, items[before:end]), *items[end:]], ARGUMENTS)
        whole = out.invoke(list, each)
        out.fail_if(out.op(f"icmp slt i64 {heap.length(out, whole)}, {before + after}"))
        middle = out.inference.intern(slice(before, -after or None))
        places = [*range(before), middle, *range(-after, 0)]
        return bundle([subscripts.get_item(out, whole, const(place)) for place in places], ARGUMENTS)

    return parts_of(out.split(value, of_one_class)) or []
