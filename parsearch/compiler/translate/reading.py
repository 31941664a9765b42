"""Reads values from a stream, in the format that encoding.py describes."""

from __future__ import annotations

import functools
from collections.abc import Iterable

from parsearch.compiler.inference import board_layout
from parsearch.compiler.inference.board_layout import BoardField, is_fixed, is_marked
from parsearch.compiler.inference.kinds import (
    BOARD,
    BOOL,
    FLOAT,
    LABELS_TAG,
    NEVER,
    WIDE,
    Int,
    Labels,
    Node,
    Tuple,
    Type,
    Union,
)
from parsearch.compiler.stops import Stop
from parsearch.compiler.translate import heap, records
from parsearch.compiler.translate.cloning import SPARE_ITEMS, next_number
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.members import library_hook
from parsearch.compiler.translate.values import NOTHING, Value, bundle, cut


def begin(out: Emitter, start: str) -> None:
    out.store("ptr", start, "@in")
    out.store("i64", 0, "@numbered", note=out.unit.alias_note("walk"))


def _take(out: Emitter) -> str:
    return out.op("call fastcc i64 @take()")


def read_fields(out: Emitter, board: Value, fields: Iterable[BoardField]) -> None:
    out.store("ptr", board.word, "@board")
    for field in fields:
        if is_fixed(field.kind):
            _fill(out, records.load_field(out, board, field))
        else:
            records.store_field(out, board, field, read(out, field.kind))


def read(out: Emitter, kind: Type) -> Value:
    if kind is NEVER:
        out.fail()
    if kind is WIDE:
        low, rest = _take(out), _take(out)
        return Value(kind, (low, out.op(f"add i64 {rest}, {out.op(f'ashr i64 {low}, 63')}"), "0"))
    if isinstance(kind, Int | Labels):
        return Value(kind, (_take(out),))
    if kind is BOOL:
        return Value(kind, (out.op(f"icmp ne i64 {_take(out)}, 0"),))
    if kind is FLOAT:
        return Value(
            kind, (out.op(f"bitcast i64 {out.op(f'call i64 @llvm.bswap.i64(i64 {_take(out)})')} to double"),)
        )
    if kind is BOARD:
        return Value(kind, (out.load("ptr", "@board"),))
    if isinstance(kind, Tuple):
        return bundle([read(out, item) for item in kind.items], kind.form)
    if isinstance(kind, Union):
        return _read_union(out, kind)
    if isinstance(kind, Node):
        return out.run_written(_read_node, Value(kind, ("null",)))
    return cut([kind], ())[0]


def _read_union(out: Emitter, kind: Union) -> Value:
    tag = _take(out)

    def member(number: int) -> Value:
        inner = kind.members[number]
        return out.coerce(
            Value(inner, (tag,)[: len(inner.words)]) if number == LABELS_TAG else read(out, inner), kind
        )

    blocks = out.switch(tag, list(kind.members))
    return out.cases(zip(blocks, (functools.partial(member, number) for number in kind.members), strict=True))


def _place_of_numbered(out: Emitter, number: str) -> str:
    """The stream's own room is free while another is read."""
    place = out.op(f"getelementptr ptr, ptr {out.load('ptr', '@stream')}, i64 {number}")
    out.fail_if(out.op(f"icmp uge ptr {place}, {out.load('ptr', '@stream_end')}"), Stop.OUT_OF_MEMORY)
    return place


def _read_node(out: Emitter, like: Value) -> Value:
    node = heap.node_of(like)
    out.inference.unfix(node)
    number = _take(out) if is_marked(node) else "0"

    def noted(made: Value) -> Value:
        if is_marked(node):
            count = next_number(out)
            out.store("ptr", made.word, _place_of_numbered(out, count))
        return made

    def anew() -> Value:
        return (
            _fill(out, noted(_new_list(out, node)))
            if node.is_list
            else _read_object(out, noted(heap.new_object(out, node)))
        )

    def again() -> Value:
        return Value(node, (out.load("ptr", _place_of_numbered(out, number)),))

    return out.either(out.op(f"icmp ne i64 {number}, 0"), again, anew) if is_marked(node) else anew()


def _new_list(out: Emitter, node: Node) -> Value:
    count = _take(out)
    made = heap.new_list(out, node, out.op(f"add i64 {count}, {SPARE_ITEMS}"))
    heap.set_length(out, made, count)
    return made


def _fill(out: Emitter, items: Value) -> Value:
    node = heap.node_of(items)
    with out.loop(heap.length(out, items)) as index:
        if board_layout.holds_in_place(node):
            _fill(out, heap.peek(out, items, index))
        else:
            heap.initialise(out, items, index, read(out, node.item))
    return items


def _read_object(out: Emitter, made: Value) -> Value:
    node = heap.node_of(made)
    fields = node.facts.fields
    if heap.may_lack_fields(node):
        present = _take(out)
        for name in sorted(fields):
            with out.when(heap.has_field(out, made, name, present)):
                heap.set_field(out, made, name, read(out, fields[name]), is_new=True)
        return made
    for name in getattr(node.facts.kind, "STORED", sorted(fields)):
        kind = fields.get(name, NEVER)
        part = (
            _fill(out, _new_list(out, kind)) if isinstance(kind, Node) and kind.is_list else read(out, kind)
        )
        heap.set_field(out, made, name, part, is_new=True)
    restore(out, made)
    return made


def restore(out: Emitter, container: Value) -> Value:
    if function := library_hook(out, container, "restore"):
        out.invoke(function, container)
    return NOTHING
