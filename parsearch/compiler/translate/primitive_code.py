"""The code of what intrinsics.py declares for the engine, and primitives.py for the library."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from parsearch.compiler import encoding, intrinsics, samples
from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.kinds import (
    BOARD,
    BOOL,
    FLOAT,
    INT,
    ITEM,
    NEVER,
    OWN_WORDS,
    Const,
    Labels,
    Struct,
)
from parsearch.compiler.library import primitives
from parsearch.compiler.memory import WORD
from parsearch.compiler.stops import Stop, Unsupported
from parsearch.compiler.translate import (
    arithmetic,
    copying,
    heap,
    iterators,
    move_words,
    reading,
    records,
    writing,
)
from parsearch.compiler.translate.comparisons import hash_of
from parsearch.compiler.translate.conversions import condition, index_of, real_of
from parsearch.compiler.translate.emitter import (
    NOTHING,
    Emitter,
    Value,
    a_bool,
    an_int,
    bundle,
    const,
    parts_of,
)
from parsearch.compiler.translate.members import member_of, part_of

PRIMITIVES: dict[Any, Callable[..., Value | None]] = {}
SEES_ORDER = "depends on the order of a set"
_EXACT_IN_C = {"sqrt": "sqrt", "floor": "floor", "ceil": "ceil", "rint": "rint", "copysign": "copysign"}


def _primitive(code: Callable[..., Value]) -> Callable[..., Value]:
    name = code.__name__.removeprefix("_")
    PRIMITIVES[getattr(intrinsics, name, None) or getattr(primitives, name)] = code
    return code


def _known(value: Value) -> Any:
    assert isinstance(value.kind, Const), value.kind
    return value.kind.value


def _on_list(out: Emitter, items: Value, action: Callable[[Value], Value | None]) -> Value:
    return out.split(
        out.stored(items),
        lambda each: (action(each) or NOTHING) if isinstance(each.kind, kinds.Node) else out.fail(),
    )


# For the library


@_primitive
def _refuse(out: Emitter, advice: Value) -> Value:
    raise Unsupported(_known(advice))


@_primitive
def _is_constant(out: Emitter, value: Value) -> Value:
    return const(isinstance(value.kind, Const))


@_primitive
def _is_static_tuple(out: Emitter, value: Value) -> Value:
    def of_one_class(each: Value) -> Value:
        return const(issubclass(out.class_of(each.kind), tuple) and parts_of(each) is not None)

    result = out.split(value, of_one_class)
    if result.words:
        parts = out.by_class(value.kind)
        yes = [
            part for part in parts if isinstance(part, kinds.Tuple) and issubclass(out.class_of(part), tuple)
        ]
        out.narrowings[result.word] = (
            value,
            part_of(out, yes),
            part_of(out, [part for part in parts if part not in yes]),
        )
    return result


@_primitive
def _peek(out: Emitter, items: Value, index: Value) -> Value:
    return _on_list(out, items, lambda each: heap.peek(out, each, index_of(out, index)))


@_primitive
def _poke(out: Emitter, items: Value, index: Value, item: Value) -> Value:
    return _on_list(out, items, lambda each: heap.poke(out, each, index_of(out, index), item))


@_primitive
def _truncate(out: Emitter, items: Value, length: Value) -> Value:
    heap.resizes(out, items := out.stored(items))
    heap.set_length(out, items, index_of(out, length))
    return NOTHING


@_primitive
def _reserve(out: Emitter, items: Value, capacity: Value) -> Value:
    heap.resizes(out, items := out.stored(items))
    heap.reserve(out, items, index_of(out, capacity))
    return NOTHING


@_primitive
def _zeros(out: Emitter, length: Value) -> Value:
    node, count = out.inference.node_at(out.site, list), index_of(out, length)
    out.inference.widen(node, ITEM, INT)
    made = heap.new_list(out, node, count)
    heap.set_length(out, made, count)
    with out.loop(count) as index:
        heap.initialise(out, made, index, const(0))
    return made


@_primitive
def _as_tuple(out: Emitter, items: Value) -> Value:
    count = heap.length(out, items)
    made = heap.new_list(out, out.inference.node_at(out.site, tuple), count)
    heap.set_length(out, made, count)
    with out.loop(count) as index:
        heap.initialise(out, made, index, heap.peek(out, items, index))
    return made


@_primitive
def _advance(out: Emitter, iterator: Value) -> Value:
    return iterators.next_or(out, iterator, lambda *step: bundle(step), lambda: NOTHING)


@_primitive
def _in_any_order(out: Emitter, items: Value) -> Value:
    def of_one_class(each: Value) -> Value:
        function = (
            member_of(out, each, "_unordered") if samples.is_from_library(out.class_of(each.kind)) else None
        )
        return out.invoke(function, each) if callable(function) else each

    return (
        items
        if isinstance(items.kind, Const) and isinstance(items.kind.value, str | tuple)
        else out.split(items, of_one_class)
    )


@_primitive
def _order_is_reversed(out: Emitter, length: Value) -> Value:
    out.unit.note(SEES_ORDER)
    out.effects.sees_order = True
    note = out.unit.alias_note("order")
    with out.when(out.op(f"icmp sgt i64 {index_of(out, length)}, 1")):
        out.store(
            "i64",
            out.op(f"or i64 {out.load('i64', '@line', note=note)}, {int(Stop.SET_ORDER)}"),
            "@order",
            note=note,
        )
    return a_bool(out.op(f"icmp ne i64 {out.load('i64', '@reversed', note=note)}, 0"))


@_primitive
def _hash_of(out: Emitter, value: Value) -> Value:
    return hash_of(out, value)


@_primitive
def _label_number(out: Emitter, value: Value) -> Value:
    def of_member(each: Value) -> Value:
        if isinstance(each.kind, Const) and samples.is_label(samples.converted(each.kind.value), None):
            return const(out.inference.number_of(each.kind.value))
        return an_int(each.word) if isinstance(each.kind, Labels) else const(-1)

    return out.dispatch(value, of_member)


@_primitive
def _holds_only_labels(out: Emitter, items: Value, below: Value) -> Value:
    return const(out.inference.is_few_labels(heap.node_of(out.stored(items)).item, _known(below)))


@_primitive
def _label_in(out: Emitter, items: Value, number: Value) -> Value:
    kind = heap.node_of(out.stored(items)).item
    return out.fail() if kind is NEVER else Value(kind, (index_of(out, number),)[: len(kind.words)])


@_primitive
def _c_function(out: Emitter, name: Value, *numbers: Value) -> Value:
    words = ", ".join(f"double {arithmetic.float_word(out, real_of(out, number))}" for number in numbers)
    if _known(name) in _EXACT_IN_C:
        return Value(FLOAT, (out.op(f"call double @llvm.{_known(name)}.f64({words})"),))
    out.unit.c_functions[_known(name)] = len(numbers)
    return Value(
        FLOAT, (out.op(f"call double @{_known(name)}({words}) nobuiltin"),)
    )  # or LLVM may round otherwise


@_primitive
def _write(out: Emitter, value: Value) -> Value:
    return writing.write_part(out, value)


@_primitive
def _write_item(out: Emitter, items: Value, index: Value) -> Value:
    return writing.write(out, _peek(out, items, index))


@_primitive
def _digest_of_item(out: Emitter, items: Value, index: Value) -> Value:
    return writing.digest(out, _peek(out, items, index))


@_primitive
def _writes_canonically(out: Emitter) -> Value:
    return a_bool(writing.has_mode(out, encoding.CANONICAL))


# Numbers


@_primitive
def _whole(out: Emitter, number: Value) -> Value:
    return an_int(index_of(out, number))


@_primitive
def _numeric(out: Emitter, number: Value) -> Value:
    return real_of(out, number)


@_primitive
def _float_bits(out: Emitter, number: Value) -> Value:
    return an_int(out.op(f"bitcast double {arithmetic.float_word(out, number)} to i64"))


@_primitive
def _float_of_bits(out: Emitter, bits: Value) -> Value:
    return Value(FLOAT, (out.op(f"bitcast i64 {index_of(out, bits)} to double"),))


@_primitive
def _shift_in_zeros(out: Emitter, number: Value, count: Value) -> Value:
    return an_int(out.op(f"lshr i64 {index_of(out, number)}, {index_of(out, count)}"))


# Memory


@_primitive
def _neighbour(out: Emitter, struct: Value, steps: Value) -> Value:
    assert isinstance(struct.kind, Struct)
    step = f"[{struct.kind.placed.size} x i8]"
    return Value(
        struct.kind,
        (out.op(f"getelementptr inbounds {step}, ptr {struct.word}, i64 {index_of(out, steps)}"),),
    )


@_primitive
def _words_of(out: Emitter, board: Value) -> Value:
    return Value(kinds.BOARD_WORDS, board.words)


@_primitive
def _words_from(out: Emitter, words: Value, index: Value) -> Value:
    return Value(words.kind, (records.word_address(out, words, index_of(out, index)),))


@_primitive
def _prefetch(out: Emitter, words: Value, index: Value) -> Value:
    address = records.word_address(out, words, index_of(out, index))
    out.do(f"call void @llvm.prefetch.p0(ptr {address}, i32 0, i32 3, i32 1)")
    return NOTHING


@_primitive
def _call_address(out: Emitter, address: Value) -> Value:
    out.do(f"call void {out.op(f'inttoptr i64 {address.word} to ptr')}()")
    return NOTHING


@_primitive
def _arena_mark(out: Emitter) -> Value:
    if heap.USES_ARENA not in out.unit.traits:
        return const(0)
    return an_int(out.op(f"ptrtoint ptr {out.load('ptr', '@top', note=out.unit.alias_note('arena'))} to i64"))


@_primitive
def _arena_release(out: Emitter, mark: Value) -> Value:
    if heap.USES_ARENA not in out.unit.traits:
        return NOTHING
    top = out.op(f"inttoptr i64 {index_of(out, mark)} to ptr")
    if move_words.HAS_LONG_MOVES in out.unit.traits:
        out.do(f"call fastcc void @forget_moves(ptr {top})")
    heap.release(out, top)
    return NOTHING


# Boards and moves


@_primitive
def _copy_board(out: Emitter, target: Value, source: Value) -> Value:
    copying.copy_board(out, target, source)
    return NOTHING


@_primitive
def _local_copy(out: Emitter, board: Value) -> Value:
    out.version.room += out.unit.layout.words
    twin = Value(BOARD, (out.at_entry(f"alloca [{out.unit.layout.words * WORD} x i8], align 8"),))
    copying.copy_board(out, twin, board)
    return twin


def _read_state(out: Emitter, board: Value, address: Value) -> Value:
    reading.begin(out, out.op(f"inttoptr i64 {address.word} to ptr"))
    reading.read_fields(out, board, list(out.unit.layout.state().values()))
    return NOTHING


def _read_unchanging(out: Emitter, address: Value) -> Value:
    reading.begin(out, out.op(f"inttoptr i64 {address.word} to ptr"))
    reading.read_fields(out, Value(BOARD, ("null",)), list(out.unit.layout.settings().values()))
    return NOTHING


@_primitive
def _read_board(out: Emitter, board: Value, address: Value) -> Value:
    out.do(
        f"call void @llvm.memset.p0.i64(ptr {board.word}, i8 0, i64 {out.unit.layout.words * WORD}, i1 false)"
    )
    return out.run_written(_read_state, board, out.stored(address))


@_primitive
def _read_settings(out: Emitter, address: Value) -> Value:
    return out.run_written(_read_unchanging, out.stored(address))


def _write_tail_fields(out: Emitter, board: Value, mode: Value) -> Value:
    start = writing.begin(out, mode.word, board.word)
    writing.write_fields(out, board, list(out.unit.layout.tail().values()))
    return an_int(writing.end(out, start))


@_primitive
def _write_tail(out: Emitter, board: Value, mode: Value) -> Value:
    return out.run_written(_write_tail_fields, board, out.stored(mode))


@_primitive
def _write_state(out: Emitter, board: Value) -> Value:
    start = writing.begin(out, encoding.FOR_CHECKS, board.word)
    writing.write_fields(out, board, list(out.unit.layout.state().values()))
    return an_int(writing.end(out, start))


@_primitive
def _write_value(out: Emitter, value: Value, name: Value) -> Value:
    value = out.stored(value)
    out.unit.written[_known(name)] = value.kind
    start = writing.begin(out, encoding.FOR_CHECKS)
    writing.write(out, value)
    return an_int(writing.end(out, start))


@_primitive
def _stream(out: Emitter) -> Value:
    out.do('fence syncscope("singlethread") seq_cst')  # it was written under another alias class
    return Value(OWN_WORDS, (out.load("ptr", "@stream", note=out.unit.alias_note("arena's limits")),))


@_primitive
def _pack_move(out: Emitter, move: Value) -> Value:
    return move_words.pack(out, move)


@_primitive
def _unpack_move(out: Emitter, word: Value) -> Value:
    return move_words.unpack(out, out.stored(word))


# The order of sets


@_primitive
def _take_order_status(out: Emitter) -> Value:
    if SEES_ORDER not in out.unit.traits:
        return const(0)
    note = out.unit.alias_note("order")
    status = out.load("i64", "@order", note=note)
    out.store("i64", 0, "@order", note=note)
    return an_int(status)


@_primitive
def _reverse_sets(out: Emitter, flag: Value) -> Value:
    word = arithmetic.int_word(out, Value(BOOL, (condition(out, flag),)))
    out.store("i64", word, "@reversed", note=out.unit.alias_note("order"))
    return NOTHING


@_primitive
def _stop(out: Emitter, status: Value) -> Value:
    out.stop(index_of(out, status))
