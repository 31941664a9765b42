"""The code of what intrinsics.py declares for the engine."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from parsearch.board.chance import has_chance
from parsearch.compiler import encoding, intrinsics, samples
from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.board_layout import is_marked
from parsearch.compiler.inference.kinds import (
    BOARD,
    BOOL,
    FLOAT,
    INT,
    LABELS_TAG,
    OWN_WORDS,
    SIGNED,
    Const,
    Labels,
    Node,
    Struct,
    Union,
)
from parsearch.compiler.memory import WORD
from parsearch.compiler.translate import (
    arithmetic,
    attributes,
    cloning,
    heap,
    move_words,
    packed_cells,
    reading,
    records,
    tail_bits,
    wide_ints,
    writing,
)
from parsearch.compiler.translate.conversions import index_of, int_of, real_of
from parsearch.compiler.translate.declared import Implementations
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.folding import fold
from parsearch.compiler.translate.members import python_class
from parsearch.compiler.translate.primitive_code import SEES_ORDER, known
from parsearch.compiler.translate.values import NOTHING, Value, an_int, bundle, const, parts_of

INTRINSICS = Implementations(intrinsics)


# Numbers


@INTRINSICS.add
def _whole(out: Emitter, number: Value) -> Value:
    return an_int(index_of(out, out.stored(number)))


@INTRINSICS.add
def _split_int(out: Emitter, number: Value) -> Value:
    low, high = wide_ints.exact(out, number := int_of(out, out.stored(number)))
    rest = "0" if number.kind in SIGNED else out.choose(out.op(f"icmp eq i64 {high}, -1"), "i64", 0, high)
    return bundle([an_int(low), an_int(rest)])


@INTRINSICS.add
def _count_bits(out: Emitter, word: Value) -> Value:
    return an_int(out.op(f"call i64 @llvm.ctpop.i64(i64 {index_of(out, word)})"))


@INTRINSICS.add
def _numeric(out: Emitter, number: Value) -> Value:
    def in_one_word(each: Value) -> Value:
        if each.kind is FLOAT:
            return each
        if each.kind in SIGNED or has_chance(type(out.unit.layout.sample)):  # which averages any score
            return an_int(index_of(out, each))
        # The farthest word has the sign and the rank of a larger int, and no scale takes it for a score.
        low, high = wide_ints.exact(out, each)
        farthest = out.choose(out.op(f"icmp slt i64 {high}, 0"), "i64", -INT.numbers[-1], INT.numbers[-1])
        return an_int(out.choose(wide_ints.is_signed_word(out, low, high), "i64", low, farthest))

    return out.dispatch(real_of(out, out.stored(number)), in_one_word)


@INTRINSICS.add
def _float_bits(out: Emitter, number: Value) -> Value:
    return an_int(out.op(f"bitcast double {arithmetic.float_word(out, number)} to i64"))


@INTRINSICS.add
def _float_of_bits(out: Emitter, bits: Value) -> Value:
    return Value(FLOAT, (out.op(f"bitcast i64 {index_of(out, bits)} to double"),))


@INTRINSICS.add
def _shift_in_zeros(out: Emitter, number: Value, count: Value) -> Value:
    return an_int(out.op(f"lshr i64 {index_of(out, number)}, {index_of(out, count)}"))


# Values of any kind


@INTRINSICS.add
def _by_class(out: Emitter, choose: Value, value: Value, *arguments: Value) -> Value:
    return out.split(
        value, lambda each: out.invoke(known(choose)(python_class(out.class_of(each.kind))), each, *arguments)
    )


@functools.cache
def _applier_of(choose: Any) -> Callable[[Any], Any]:
    """The same in every pass, like the table that it is folded into."""
    return lambda label: choose(type(label))(label)


@INTRINSICS.add
def _select_by_class(out: Emitter, choose: Value, value: Value) -> Value:
    def of_labels(labels: Value) -> Value:
        return fold(out, _applier_of(known(choose)), [labels]) or out.fail()

    members = dict(value.kind.members) if isinstance(value.kind, Union) else {}
    labels = members.pop(LABELS_TAG, None)
    if labels is None or not all(member in (INT, BOOL) for member in members.values()):
        return of_labels(value) if isinstance(value.kind, Labels) else _by_class(out, choose, value)
    least = min(map(out.inference.number_of, out.inference.labels_of(labels)))
    number = out.op(f"call i64 @llvm.smax.i64(i64 {value.word}, i64 {least})")
    result = index_of(out, of_labels(Value(labels, (number,)[: len(labels.words)])))
    for tag, member in members.items():
        own = index_of(out, _by_class(out, choose, out.narrow(value, member)))
        result = out.choose(
            out.op(f"icmp eq i64 {value.word}, {tag}"), "i64", out.op(f"freeze i64 {own}"), result
        )
    return an_int(result)


@INTRINSICS.add
def _looked_up(out: Emitter, function: Value, label: Value) -> Value:
    return fold(out, known(function), [label]) or out.fail()


@INTRINSICS.add
def _sum_over_attributes(
    out: Emitter, function: Value, owner: Value, names: Value, *arguments: Value
) -> Value:
    def term(name: str, value: Value) -> Value:
        return an_int(index_of(out, out.call(function, [const(name), value, *arguments])))

    def if_present(record: Value, name: str) -> Value:
        is_present = heap.has_field(out, record, name)
        return out.either(
            is_present, lambda: term(name, heap.get_field(out, record, name)), lambda: an_int(0)
        )

    def terms_of(record: Value) -> list[Value]:
        kind = record.kind
        if known(names) is not None:
            return [
                term(name, attributes.get_attribute(out, record, name, lambda: NOTHING))
                for name in known(names)
            ]
        if isinstance(kind, Node):
            return [if_present(record, name) for name in sorted(kind.facts.fields)]
        if isinstance(kind, Const):
            return [
                term(name, const(value)) for name, value in sorted(samples.attributes(kind.value).items())
            ]
        parts = dict(zip(samples.field_names(out.class_of(kind)) or (), parts_of(record) or (), strict=False))
        return [term(name, parts[name]) for name in sorted(parts)]

    def total_of(record: Value) -> Value:
        total = "0"
        for each in terms_of(record):
            total = out.op(f"add i64 {total}, {each.word}")
        return an_int(total)

    return out.each_label(owner, total_of)


@INTRINSICS.add
def _changing_among(out: Emitter, names: Value) -> Value:
    changing = {path.partition(".")[0] for path in out.unit.layout.state()}
    return const(out.inference.intern(tuple(name for name in known(names) if name in changing)))


@INTRINSICS.add
def _lasting_code(out: Emitter, value: Value) -> Value:
    return fold(out, out.unit.layout.lasting_names.code_of, [value]) or const(0)


@INTRINSICS.add
def _forget_marks(out: Emitter) -> Value:
    cloning.begin_walk(out)
    return NOTHING


@INTRINSICS.add
def _mark_of(out: Emitter, value: Value, mark: Value) -> Value:
    if hasattr(out.class_of(value.kind), "IS_ARRAY"):
        value = (parts_of(value) or [value])[0]
    if not (isinstance(value.kind, Node) and is_marked(value.kind)):
        return const(0)

    def give() -> Value:
        with out.when(out.op(f"icmp ne i64 {index_of(out, mark)}, 0")):
            cloning.forward(out, value, "i64", index_of(out, mark))
        return an_int(0)

    return out.either(cloning.was_met(out, value), lambda: an_int(cloning.forwarded(out, value, "i64")), give)


# Memory


@INTRINSICS.add
def _neighbour(out: Emitter, struct: Value, steps: Value) -> Value:
    assert isinstance(struct.kind, Struct)
    step = f"[{struct.kind.placed.size} x i8]"
    return Value(
        struct.kind,
        (out.op(f"getelementptr inbounds {step}, ptr {struct.word}, i64 {index_of(out, steps)}"),),
    )


@INTRINSICS.add
def _words_of(out: Emitter, board: Value) -> Value:
    return Value(kinds.BOARD_WORDS, board.words)


@INTRINSICS.add
def _words_from(out: Emitter, words: Value, index: Value) -> Value:
    return Value(words.kind, (records.word_address(out, words, index_of(out, index)),))


@INTRINSICS.add
def _local_words(out: Emitter, count: Value) -> Value:
    return Value(OWN_WORDS, (out.at_entry(f"alloca [{known(count) * WORD} x i8], align 8"),))


@INTRINSICS.add
def _prefetch(out: Emitter, words: Value, index: Value) -> Value:
    address = records.word_address(out, words, index_of(out, index))
    out.do(f"call void @llvm.prefetch.p0(ptr {address}, i32 0, i32 3, i32 1)")
    return NOTHING


@INTRINSICS.add
def _call_address(out: Emitter, address: Value) -> Value:
    out.do(f"call void {out.op(f'inttoptr i64 {address.word} to ptr')}()")
    return NOTHING


@INTRINSICS.add
def _arena_mark(out: Emitter) -> Value:
    if heap.USES_ARENA not in out.unit.traits:
        return const(0)
    return an_int(out.op(f"ptrtoint ptr {out.load('ptr', '@top', note=out.unit.alias_note('arena'))} to i64"))


@INTRINSICS.add
def _arena_release(out: Emitter, mark: Value) -> Value:
    if heap.USES_ARENA not in out.unit.traits:
        return NOTHING
    top = out.op(f"inttoptr i64 {index_of(out, mark)} to ptr")
    if move_words.HAS_LONG_MOVES in out.unit.traits:
        out.do(f"call fastcc void @forget_moves(ptr {top})")
    heap.release(out, top)
    return NOTHING


# Boards and moves


@INTRINSICS.add
def _copy_board(out: Emitter, target: Value, source: Value) -> Value:
    cloning.copy_board(out, target, source)
    return NOTHING


@INTRINSICS.add
def _local_copy(out: Emitter, board: Value) -> Value:
    out.version.room += out.unit.layout.words
    twin = Value(BOARD, (out.at_entry(f"alloca [{out.unit.layout.words * WORD} x i8], align 8"),))
    cloning.copy_board(out, twin, board)
    return twin


def _read_state(out: Emitter, board: Value, address: Value) -> Value:
    reading.begin(out, out.op(f"inttoptr i64 {address.word} to ptr"))
    reading.read_fields(out, board, list(out.unit.layout.state().values()))
    return NOTHING


def _read_unchanging(out: Emitter, address: Value) -> Value:
    reading.begin(out, out.op(f"inttoptr i64 {address.word} to ptr"))
    reading.read_fields(out, Value(BOARD, ("null",)), list(out.unit.layout.settings().values()))
    return NOTHING


@INTRINSICS.add
def _read_board(out: Emitter, board: Value, address: Value) -> Value:
    out.do(
        f"call void @llvm.memset.p0.i64(ptr {board.word}, i8 0, i64 {out.unit.layout.words * WORD}, i1 false)"
    )
    return out.run_written(_read_state, board, out.stored(address))


@INTRINSICS.add
def _read_settings(out: Emitter, address: Value) -> Value:
    return out.run_written(_read_unchanging, out.stored(address))


@INTRINSICS.add
def _pack_cells(out: Emitter, board: Value, target: Value) -> Value:
    return packed_cells.pack_cells(out, board, target)


@INTRINSICS.add
def _mark_tail(out: Emitter, board: Value, target: Value) -> Value:
    return out.run_written(tail_bits.mark_tail, board, target)


def _write_tail_fields(out: Emitter, board: Value, mode: Value) -> Value:
    start = writing.begin(out, mode.word, board.word)
    writing.write_fields(out, board, list(out.unit.layout.tail().values()))
    return an_int(writing.end(out, start))


@INTRINSICS.add
def _write_tail(out: Emitter, board: Value, mode: Value) -> Value:
    return out.run_written(_write_tail_fields, board, out.stored(mode))


@INTRINSICS.add
def _write_state(out: Emitter, board: Value, mode: Value) -> Value:
    start = writing.begin(out, known(mode), board.word)
    writing.write_fields(out, board, list(out.unit.layout.state().values()))
    return an_int(writing.end(out, start))


@INTRINSICS.add
def _write_value(out: Emitter, value: Value, name: Value) -> Value:
    value = out.stored(value)
    out.unit.written[known(name)] = value.kind
    start = writing.begin(out, encoding.FOR_CHECKS)
    writing.write(out, value)
    return an_int(writing.end(out, start))


@INTRINSICS.add
def _stream(out: Emitter) -> Value:
    out.do('fence syncscope("singlethread") seq_cst')  # it was written under another alias class
    return Value(OWN_WORDS, (out.load("ptr", "@stream", note=out.unit.alias_note("arena's limits")),))


@INTRINSICS.add
def _pack_move(out: Emitter, move: Value, since: Value) -> Value:
    return move_words.pack(out, move, since)


@INTRINSICS.add
def _unpack_move(out: Emitter, word: Value) -> Value:
    return move_words.unpack(out, out.stored(word))


# The order of sets


@INTRINSICS.add
def _take_order_status(out: Emitter) -> Value:
    if SEES_ORDER not in out.unit.traits:
        return const(0)
    note = out.unit.alias_note("order")
    status = out.load("i64", "@order", note=note)
    out.store("i64", 0, "@order", note=note)
    return an_int(status)


@INTRINSICS.add
def _choose_order(out: Emitter, order: Value) -> Value:
    out.store("i64", index_of(out, order), "@chosen_order", note=out.unit.alias_note("order"))
    return NOTHING


@INTRINSICS.add
def _count_trial(out: Emitter) -> Value:
    note = out.unit.alias_note("order")
    count = out.load("i64", "@trials", note=note)
    out.store("i64", out.op(f"add i64 {count}, 1"), "@trials", note=note)
    return an_int(count)


@INTRINSICS.add
def _stop(out: Emitter, status: Value) -> Value:
    out.stop(index_of(out, status))
