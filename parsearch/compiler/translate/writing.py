"""Writes values to the stream, in the format that encoding.py describes."""

from __future__ import annotations

import functools
from collections.abc import Iterable

from parsearch.compiler import encoding, samples
from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.board_layout import BoardField, is_cyclic, is_fixed, is_marked
from parsearch.compiler.inference.kinds import (
    BOOL,
    FLOAT,
    INTS,
    NEVER,
    WIDE,
    Const,
    Int,
    Labels,
    Node,
    Tuple,
    Type,
    Union,
)
from parsearch.compiler.stops import Stop, Unsupported
from parsearch.compiler.translate import arithmetic, cloning, heap, int_operators, records, wide_ints
from parsearch.compiler.translate.builder import UNLIKELY
from parsearch.compiler.translate.comparisons import compare
from parsearch.compiler.translate.conversions import condition, index_of, real_of, truth
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.folding import is_immutable
from parsearch.compiler.translate.members import ABSENT, class_name, library_hook, member_of
from parsearch.compiler.translate.values import NOTHING, Value, an_int, const, parts_of, role_of

_NUMBERS = (BOOL, FLOAT, *INTS)
_ONE_BYTE_LABELS = 64
IN_MOVE = "may be part of a move"


def put(out: Emitter, word: object) -> None:
    out.do(f"call fastcc void @put(i64 {word})")


def _cursor(out: Emitter) -> str:
    return out.load("ptr", "@out", note=", !tbaa !5")


def has_mode(out: Emitter, bit: int) -> str:
    mode = out.load("i64", "@mode", note=out.unit.alias_note("mode"))
    return out.op(f"icmp ne i64 {out.op(f'and i64 {mode}, {bit}')}, 0")


def _set_mode(out: Emitter, mode: object) -> None:
    out.store("i64", mode, "@mode", note=out.unit.alias_note("mode"))


def begin(out: Emitter, mode: object, board: str = "null") -> str:
    start = out.load("ptr", "@stream", note=out.unit.alias_note("arena's limits"))
    out.store("ptr", start, "@out", note=", !tbaa !5")
    out.store("i64", 0, "@numbered", note=out.unit.alias_note("walk"))
    _set_mode(out, mode)
    cloning.begin_walk(out, board)
    return start


def end(out: Emitter, start: str) -> str:
    """The number of bytes since `start`. Eight zero bytes follow them."""
    cursor = _cursor(out)
    out.fail_if(
        out.op(f"icmp uge ptr {cursor}, {out.load('ptr', '@stream_end', note=', !tbaa !7')}"),
        Stop.OUT_OF_MEMORY,
    )
    out.store("i64", 0, cursor)
    first, last = (out.op(f"ptrtoint ptr {each} to i64") for each in (start, cursor))
    return out.op(f"sub i64 {last}, {first}")


def write_fields(out: Emitter, board: Value, fields: Iterable[BoardField]) -> None:
    for field in fields:
        is_wanted = out.op(f"xor i1 {has_mode(out, encoding.CANONICAL)}, true") if field.is_cache else "true"
        with out.when(is_wanted):
            write(out, records.load_field(out, board, field))


def _may_be_of_board(node: Node) -> bool:
    is_instance = heap.may_lack_fields(node) and not node.is_list
    return is_instance and {IN_MOVE, kinds.IN_BOARD} <= node.facts.flags and kinds.is_tracked(node)


def write_move(out: Emitter, move: Value, since: Value) -> None:
    """An object that can change must have been made `since` that mark, or it is a part of the board."""
    is_checked = any(map(_may_be_of_board, kinds.nodes_in(move.kind)))
    if is_checked:
        out.store("i64", index_of(out, since), "@older")
    write(out, move)
    if is_checked:
        out.store("i64", 0, "@older")


def _check_is_new(out: Emitter, value: Value) -> None:
    address, name = out.op(f"ptrtoint ptr {value.word} to i64"), class_name(out, value)
    with out.when(out.op(f"icmp ult i64 {address}, {out.load('i64', '@older')}"), UNLIKELY):
        advice = f"a move cannot hold a {name} of the board, which is copied; name its place instead"
        out.stop_with_advice(Stop.UNSUPPORTED, advice)


def write(out: Emitter, value: Value) -> Value:
    kind = value.kind
    if kind is FLOAT:
        unsigned_zero = out.op(f"fadd double {value.word}, 0.0")
        number = out.choose(has_mode(out, encoding.CANONICAL), "double", unsigned_zero, value.word)
        put(out, out.op(f"call i64 @llvm.bswap.i64(i64 {out.op(f'bitcast double {number} to i64')})"))
    elif kind is WIDE:
        low, high = wide_ints.exact(out, value)
        put(out, low)
        put(out, out.op(f"sub i64 {high}, {out.op(f'ashr i64 {low}, 63')}"))
    elif kind is BOOL or isinstance(kind, Int):
        put(out, int_operators.whole(out, value).word)
    elif isinstance(kind, Labels):
        put(out, value.word)
    elif isinstance(kind, Tuple) and role_of(kind) is None:
        _write_array(out, value) if library_hook(out, value, "write_view") else _write_parts(out, value)
    elif isinstance(kind, Union):
        out.dispatch(value, lambda member: _write_member(out, value, member))
    elif isinstance(kind, Node):
        out.run_written(_write_node, value)
    elif kind is kinds.BOARD:
        cloning.check_is_walked(out, value)
    elif kind is not kinds.UNKNOWN and not isinstance(kind, Const):
        raise Unsupported(_why_not_kept(kind))
    return NOTHING


def _write_parts(out: Emitter, value: Value) -> Value:
    for part in parts_of(value) or []:
        write(out, part)
    return NOTHING


def _write_array(out: Emitter, array: Value) -> Value:
    node = heap.node_of((parts_of(array) or [])[0])
    out.inference.unfix(node)  # a view has a length of its own

    def as_view() -> Value:
        if is_marked(node):
            with out.when(has_mode(out, encoding.MARKS_CONTAINERS)):
                cloning.next_number(out)
            put(out, 0)
        return out.invoke(library_hook(out, array, "write_view"), array)

    is_whole = condition(out, out.invoke(library_hook(out, array, "is_written_whole"), array))
    return out.either(is_whole, lambda: _write_parts(out, array), as_view)


def _why_not_kept(kind: Type) -> str:
    if role_of(kind) in ("closure", "method"):
        return "an inner function or a method cannot be kept in a board or a move; keep its name"
    return "an iterator cannot be kept in a board or a move; keep a list or tuple of what it gives"


def _is_numpys_number(kind: Type) -> bool:
    return isinstance(kind, Tuple) and hasattr(kind.form, "IS_NUMBER")


def _write_member(out: Emitter, union: Value, member: Value) -> Value:
    def as_it_is() -> Value:
        put(out, union.word)
        return NOTHING if isinstance(member.kind, Labels) else write(out, member)

    def as_float() -> Value:  # so that 1, 1.0 and True are alike
        number = real_of(out, member) if isinstance(member.kind, Tuple) else member
        word = arithmetic.float_word(out, number)
        is_exact = (
            "true"
            if number.kind in (BOOL, FLOAT)
            else out.op(
                f"fcmp olt double {out.op(f'call double @llvm.fabs.f64(double {word})')}, 0x4340000000000000"
            )
        )

        def exactly() -> Value:
            put(out, encoding.ANY_NUMBER)
            return write(out, Value(FLOAT, (word,)))

        return out.either(is_exact, exactly, as_it_is)

    numbers = [kind for kind in union.kind.inner if kind in _NUMBERS or _is_numpys_number(kind)]
    if len(numbers) < 2 or member.kind not in numbers:
        return as_it_is()
    return out.either(has_mode(out, encoding.CANONICAL), as_float, as_it_is)


def _write_node(out: Emitter, value: Value) -> Value:
    node = heap.node_of(value)
    if _may_be_of_board(node):
        _check_is_new(out, value)

    def again() -> Value:
        put(out, cloning.forwarded(out, value, "i64"))
        return NOTHING

    def numbered() -> Value:
        cloning.forward(out, value, "i64", cloning.next_number(out))
        return NOTHING

    def whole() -> Value:
        if is_marked(node):
            with out.when(marks):
                numbered()
            put(out, 0)
        return write_items(out, value) if node.is_list else _write_object(out, value)

    is_instance = heap.may_lack_fields(node) and not node.is_list
    marks = has_mode(out, encoding.MARKS_INSTANCES if is_instance else encoding.MARKS_CONTAINERS)
    is_again = out.op(f"and i1 {marks}, {cloning.was_met(out, value)}") if is_marked(node) else "false"
    is_cut = has_mode(out, encoding.CUTS_CYCLES) if is_cyclic(node) else "false"
    return out.either(is_cut, lambda: NOTHING, lambda: out.either(is_again, again, whole))


def _is_one_byte(kind: Type) -> bool:
    return kind is BOOL or (isinstance(kind, Labels) and max(kind.numbers) < _ONE_BYTE_LABELS)


def write_items(out: Emitter, items: Value) -> Value:
    node, count = heap.node_of(items), heap.length(out, items)
    if not is_fixed(node):
        put(out, count)
    if _is_one_byte(node.item):
        cursor = _cursor(out)
        after = out.op(f"getelementptr i8, ptr {cursor}, i64 {count}")
        out.fail_if(
            out.op(f"icmp uge ptr {after}, {out.load('ptr', '@stream_end', note=', !tbaa !7')}"),
            Stop.OUT_OF_MEMORY,
        )
        with out.loop(count) as index:
            item = heap.peek(out, items, index)
            word = int_operators.signed_word(out, item) if item.kind is BOOL else item.word
            out.store(
                "i8",
                out.op(f"trunc i64 {out.op(f'shl i64 {word}, 1')} to i8"),
                out.offset(cursor, index),
                note=", !tbaa !9",
            )
        out.store("ptr", after, "@out", note=", !tbaa !5")
    elif node.item is not NEVER:
        with out.loop(count) as index:
            write(out, heap.peek(out, items, index))
    return NOTHING


def _fields_to_write(out: Emitter, value: Value) -> str:
    """Canonically, an attribute that only repeats its class's default is as good as absent."""
    node, present = heap.node_of(value), heap.present_fields(out, value)
    for place, name in enumerate(sorted(node.facts.fields)):
        default = member_of(out, value, name)
        if default is not ABSENT and is_immutable(default):
            is_asked = out.op(
                f"and i1 {has_mode(out, encoding.CANONICAL)}, {heap.has_field(out, value, name)}"
            )
            is_default = functools.partial(_is_default, out, value, name, default)
            is_left_out = condition(out, out.either(is_asked, is_default, lambda: const(False)))
            present = out.op(f"xor i64 {present}, {out.choose(is_left_out, 'i64', 1 << place, 0)}")
    return present


def _is_default(out: Emitter, value: Value, name: str, default: object) -> Value:
    def of_one_class(each: Value) -> Value:
        kind = out.class_of(each.kind)
        is_simple = kind is type(default) or (kind in samples.NUMBERS and type(default) in samples.NUMBERS)
        return truth(out, compare(out, "==", each, const(default))) if is_simple else const(False)

    return out.split(heap.get_field(out, value, name), of_one_class)


def _write_object(out: Emitter, value: Value) -> Value:
    node = heap.node_of(value)
    if heap.may_lack_fields(node):
        present = _fields_to_write(out, value)
        put(out, present)
        for name in sorted(node.facts.fields):
            with out.when(heap.has_field(out, value, name, present)):
                write(out, heap.get_field(out, value, name))
    elif function := library_hook(out, value, "write_key"):
        out.invoke(function, value)
    else:
        for name in getattr(node.facts.kind, "STORED", sorted(node.facts.fields)):
            write_part(out, heap.get_field(out, value, name))
    return NOTHING


def write_part(out: Emitter, value: Value) -> Value:
    """Write a part of one of the library's containers. A list there is its own, so it needs no mark."""
    is_list = isinstance(value.kind, Node) and value.kind.is_list
    return write_items(out, value) if is_list else write(out, out.stored(value))


def digest(out: Emitter, value: Value) -> Value:
    if isinstance(value.kind, Labels):
        return an_int(value.word)
    mode, start = out.load("i64", "@mode", note=out.unit.alias_note("mode")), _cursor(out)
    _set_mode(out, encoding.CUTS_CYCLES)
    write(out, value)
    result = out.op(f"call fastcc i64 @digest(ptr {start}, i64 {end(out, start)})")
    out.store("ptr", start, "@out", note=", !tbaa !5")
    _set_mode(out, mode)
    return an_int(result)
