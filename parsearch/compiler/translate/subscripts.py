"""`container[index]`, to read, set or delete."""

from __future__ import annotations

import collections
import operator

from parsearch.compiler import samples
from parsearch.compiler.inference.kinds import ANY_WORDS, ONLY_INTS, Const, Labels, Node, Union, is_text
from parsearch.compiler.library import text_methods
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate import heap, int_operators, records
from parsearch.compiler.translate.attributes import CHANGES_CONSTANT
from parsearch.compiler.translate.conversions import index_of, int_of
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.folding import fold
from parsearch.compiler.translate.members import class_name, is_basic, member_of, special
from parsearch.compiler.translate.values import NOTHING, Value, bundle, const, cut, parts_of


def _is_slice(out: Emitter, index: Value) -> bool:
    return not isinstance(index.kind, Union) and out.class_of(index.kind) is slice


def _is_list(value: Value) -> bool:
    return isinstance(value.kind, Node) and value.kind.is_list


def as_table(out: Emitter, value: Value) -> Value:
    """The items of a constant, as a list in memory."""
    assert isinstance(value.kind, Const)
    if value.kind not in out.unit.tables:
        out.unit.tables[value.kind] = list(value.kind.value)
    return out.stored(const(out.unit.tables[value.kind]))


def item_of_static(out: Emitter, items: list[Value], index: str) -> Value:
    """`index` must be in range."""
    kind = out.inference.stored(items[0].kind)
    for item in items[1:]:
        kind = out.inference.join(kind, item.kind)
    words = out.coerce(items[0], kind).words
    for place, item in enumerate(items[1:], start=1):
        is_here, own = out.op(f"icmp eq i64 {index}, {place}"), out.coerce(item, kind).words
        words = tuple(out.choose(is_here, *each) for each in zip(kind.words, own, words, strict=False))
    return cut([kind], words)[0]


def get_item(out: Emitter, container: Value, index: Value) -> Value:
    if container.kind in ANY_WORDS:
        return records.get_word(out, container, index_of(out, index))
    may_grow = isinstance(container.kind, Const) and isinstance(container.kind.value, collections.defaultdict)
    if not may_grow and (
        folded := fold(out, operator.getitem, [container, index], not _is_slice(out, index))
    ):
        return folded
    return out.split(container, lambda each: _item(out, each, index))


def _item(out: Emitter, container: Value, index: Value) -> Value:
    kind, is_slice = out.class_of(container.kind), _is_slice(out, index)
    if issubclass(kind, str):
        if folded := fold(out, operator.getitem, [container, index]):
            return folded
        if is_slice:
            return out.invoke(text_methods.sliced, container, index)
        if not is_text(container.kind):
            return get_item(out, fold(out, tuple, [container]) or out.fail(), index)
    if _is_list(container) and not is_slice:
        return heap.peek(
            out, container, heap.checked_index(out, index_of(out, index), heap.length(out, container))
        )
    is_tuple = issubclass(kind, tuple) and kind.__getitem__ is tuple.__getitem__
    table = container.kind.value if is_tuple and isinstance(container.kind, Const) else ()
    if len(table) and not is_slice and not isinstance(index.kind, Const):
        place = heap.checked_index(out, index_of(out, index), str(len(table)))
        return heap.peek(out, as_table(out, container), place)
    items = parts_of(container) if is_tuple else None
    if items is not None and isinstance(index.kind, Const) and isinstance(index.kind.value, int | slice):
        try:
            chosen = items[index.kind.value]
        except (IndexError, TypeError, ValueError) as error:  # as Python will, if the game gets here
            out.throw(type(error))
        return bundle(chosen) if isinstance(chosen, list) else chosen
    if items is not None and not is_slice:
        if not items:
            index_of(out, index)
            out.throw(IndexError)
        return item_of_static(out, items, heap.checked_index(out, index_of(out, index), str(len(items))))
    return _by_special(out, "__getitem__", container, index)


def _by_special(out: Emitter, name: str, container: Value, *arguments: Value) -> Value:
    if function := special(out, container, name):
        return out.invoke(function, container, *arguments)
    if isinstance(container.kind, Const | Labels) and callable(member_of(out, container, name)):
        raise Unsupported(
            f"indexing a {class_name(out, container)} cannot be compiled; use a list, tuple or dict"
        )
    return out.throw(TypeError) if is_basic(out, container) else out.fail()


def set_item(out: Emitter, container: Value, index: Value, value: Value) -> None:
    def of_one_class(each: Value) -> Value:
        if not _is_list(each) or _is_slice(out, index):
            _by_special(out, "__setitem__", each, index, value)
        elif heap.node_of(each).facts.kind is not list:
            out.throw(TypeError)
        else:
            facts = heap.node_of(each).facts
            item = (
                int_operators.fitted(out, int_of(out, value), facts.code)
                if ONLY_INTS in facts.flags
                else value
            )
            heap.poke(out, each, heap.checked_index(out, index_of(out, index), heap.length(out, each)), item)
        return NOTHING

    if container.kind in ANY_WORDS:
        records.set_word(out, container, index_of(out, index), index_of(out, value))
    elif isinstance(container.kind, Const) and hasattr(container.kind.value, "__setitem__"):
        if samples.is_label(samples.converted(container.kind.value), ()):
            raise Unsupported(
                f"changing a {class_name(out, container)} cannot be compiled; use a list or a dict"
            )
        raise Unsupported(CHANGES_CONSTANT)
    else:
        out.split(container, of_one_class)


def delete_item(out: Emitter, container: Value, index: Value) -> None:
    out.split(container, lambda each: _by_special(out, "__delitem__", each, index))
