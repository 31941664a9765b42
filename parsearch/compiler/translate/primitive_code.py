"""The code of what library/primitives.py declares."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from parsearch.compiler import encoding, samples
from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.kinds import (
    FLOAT,
    INT,
    ITEM,
    NEVER,
    WIDE,
    Const,
    Labels,
)
from parsearch.compiler.library import primitives, set_bits, text_methods
from parsearch.compiler.stops import Stop, Unsupported
from parsearch.compiler.translate import (
    arithmetic,
    heap,
    iterators,
    order_proof,
    texts,
    wide_ints,
    writing,
)
from parsearch.compiler.translate.comparisons import HASHES_EXACTLY, hash_of
from parsearch.compiler.translate.conversions import index_of, int_of, real_of
from parsearch.compiler.translate.declared import Implementations
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.members import member_of, part_of
from parsearch.compiler.translate.traces import Use
from parsearch.compiler.translate.unit import Manner
from parsearch.compiler.translate.values import NOTHING, Value, a_bool, an_int, bundle, const, parts_of

SEES_ORDER = "depends on the order of a set"
_INTS_PER_ITEM: dict[kinds.Type, int] = {INT: 1, kinds.Tuple([INT, INT]): 2}
_EXACT_IN_C = ("sqrt", "floor", "ceil", "rint", "copysign")
PRIMITIVES = Implementations(primitives)


def known(value: Value) -> Any:
    assert isinstance(value.kind, Const), value.kind
    return value.kind.value


def _on_list(out: Emitter, items: Value, action: Callable[[Value], Value | None]) -> Value:
    return out.split(
        out.stored(items),
        lambda each: (action(each) or NOTHING) if isinstance(each.kind, kinds.Node) else out.fail(),
    )


@PRIMITIVES.add
def _refuse(out: Emitter, advice: Value) -> Value:
    raise Unsupported(known(advice))


@PRIMITIVES.add
def _give_up(out: Emitter, advice: Value) -> Value:
    out.stop_with_advice(Stop.GIVES_UP, known(advice))


@PRIMITIVES.add
def _is_constant(out: Emitter, value: Value) -> Value:
    return const(isinstance(value.kind, Const))


@PRIMITIVES.add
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


@PRIMITIVES.add
def _length_of(out: Emitter, items: Value) -> Value:
    if isinstance(items.kind, kinds.Node) and items.kind.facts.kind is list:
        facts = items.kind.facts
        lengths = facts.lengths if facts.length is None else {facts.length}
        if len(lengths) == 1 and None not in lengths:
            return const(*lengths)
    return out.invoke(len, items)


@PRIMITIVES.add
def _peek(out: Emitter, items: Value, index: Value) -> Value:
    return _on_list(out, items, lambda each: heap.peek(out, each, index_of(out, index)))


@PRIMITIVES.add
def _poke(out: Emitter, items: Value, index: Value, item: Value) -> Value:
    return _on_list(out, items, lambda each: heap.poke(out, each, index_of(out, index), item))


@PRIMITIVES.add
def _truncate(out: Emitter, items: Value, length: Value) -> Value:
    heap.resizes(out, items := out.stored(items))
    heap.set_length(out, items, index_of(out, length))
    return NOTHING


@PRIMITIVES.add
def _reserve(out: Emitter, items: Value, capacity: Value) -> Value:
    heap.resizes(out, items := out.stored(items))
    heap.reserve(out, items, index_of(out, capacity))
    return NOTHING


@PRIMITIVES.add
def _zeros(out: Emitter, length: Value) -> Value:
    node, count = out.inference.node_at(out.site, list), index_of(out, length)
    out.inference.widen(node, ITEM, INT)
    made = heap.new_list(out, node, count)
    heap.set_length(out, made, count)
    with out.loop(count) as index:
        heap.initialise(out, made, index, const(0))
    return made


@PRIMITIVES.add
def _as_tuple(out: Emitter, items: Value) -> Value:
    count = heap.length(out, items)
    made = heap.new_list(out, out.inference.node_at(out.site, tuple), count)
    out.version.trace.copies.append((heap.node_of(items), heap.node_of(made)))
    with out.version.trace.taking(reads=Use.STEPS, writes=None):
        heap.set_length(out, made, count)
        with out.loop(count) as index:
            heap.initialise(out, made, index, heap.peek(out, items, index))
    return made


@PRIMITIVES.add
def _is_built(out: Emitter, text: Value) -> Value:
    return const(kinds.is_text(text.kind))


@PRIMITIVES.add
def _built(out: Emitter, text: Value) -> Value:
    return texts.built(out, text)


@PRIMITIVES.add
def _new_text(out: Emitter, capacity: Value) -> Value:
    return texts.new_text(out, index_of(out, capacity))


@PRIMITIVES.add
def _from_numpy(out: Emitter, text: Value) -> Value:
    out.inference.note_numpys_text()
    return text


@PRIMITIVES.add
def _add_text(out: Emitter, text: Value, more: Value) -> Value:
    return texts.add_text(out, text, more)


@PRIMITIVES.add
def _advance(out: Emitter, iterator: Value) -> Value:
    return iterators.next_or(out, iterator, lambda *step: bundle(step), lambda: NOTHING)


@PRIMITIVES.add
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


@PRIMITIVES.add
def _order_of_set(out: Emitter, length: Value) -> Value:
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
    return an_int(out.load("i64", "@chosen_order", note=note))


@PRIMITIVES.add
def _show_order(out: Emitter, members: Value) -> Value:
    out.inference.mark(heap.node_of(members), kinds.SHOWS_ORDER)
    return NOTHING


@PRIMITIVES.add
def _show_order_if_seen(out: Emitter, members: Value, walk: Value) -> Value:
    assert isinstance(walk.kind, kinds.Generator)
    out.unit.set_walks[walk.kind.call] = heap.node_of(members)
    return NOTHING


@PRIMITIVES.add
def _commutes(out: Emitter, name: Value) -> Value:
    out.version.trace.commutes_as = known(name)
    return NOTHING


@PRIMITIVES.add
def _variables_commute(out: Emitter) -> Value:
    out.version.trace.variables_commute = True
    return NOTHING


@PRIMITIVES.add
def _may_tie(out: Emitter, value: Value) -> Value:
    return const(order_proof.may_tie(out.inference, out.inference.stored(value.kind)))


@PRIMITIVES.add
def _shows_order(out: Emitter, members: Value) -> Value:
    return const(kinds.SHOWS_ORDER in heap.node_of(members).facts.flags)


def _member_kind(members: Value) -> kinds.Type:
    listed = heap.node_of(members).facts.fields.get("members")
    return listed.item if isinstance(listed, kinds.Node) else NEVER


@PRIMITIVES.add
def _is_laid_out(out: Emitter, members: Value) -> Value:
    are_labels = out.inference.is_few_labels(_member_kind(members), set_bits.BITS)
    return const(known(_shows_order(out, members)) and not are_labels)


@PRIMITIVES.add
def _ignores_history(out: Emitter, members: Value) -> Value:
    may_tie = order_proof.may_tie(out.inference, _member_kind(members))
    return const(not may_tie and not known(_is_laid_out(out, members)))


@PRIMITIVES.add
def _has_bits(out: Emitter, members: Value) -> Value:
    kind = _member_kind(members)
    return const(kind in _INTS_PER_ITEM or out.inference.is_few_labels(kind, set_bits.BITS))


def _place_of_bit(out: Emitter, members: Value, number: Value) -> tuple[str, str, str]:
    """The address of its word, the note of that, and its mask."""
    word = index_of(out, number)
    address, note = heap.word_in_field(out, members, "bits", out.op(f"lshr i64 {word}, 6"))
    return address, note, out.op(f"shl i64 1, {out.op(f'and i64 {word}, 63')}")


@PRIMITIVES.add
def _has_bit(out: Emitter, members: Value, number: Value) -> Value:
    address, note, mask = _place_of_bit(out, members, number)
    bit = out.op(f"and i64 {out.load('i64', address, note=note)}, {mask}")
    return a_bool(out.op(f"icmp ne i64 {bit}, 0"))


@PRIMITIVES.add
def _put_bit(out: Emitter, members: Value, number: Value, is_set: Value) -> Value:
    heap.changes(out, members, is_new=out.version.manner is Manner.CONSTRUCTS and members.words == ("%s0",))
    address, note, mask = _place_of_bit(out, members, number)
    word = out.op(f"or i64 {out.load('i64', address, note=note)}, {mask}")
    out.store("i64", word if known(is_set) else out.op(f"xor i64 {word}, {mask}"), address, note=note)
    return NOTHING


@PRIMITIVES.add
def _are_one(out: Emitter, first: Value, second: Value) -> Value:
    def of_nodes(left: Value, right: Value) -> Value:
        are_alike = isinstance(right.kind, kinds.Node) and out.class_of(left.kind) is out.class_of(right.kind)
        may_meet = are_alike and (
            left.kind == right.kind
            or all(kinds.CONSTANT in heap.node_of(each).facts.flags for each in (left, right))
        )
        return a_bool(out.op(f"icmp eq ptr {left.word}, {right.word}") if may_meet else "false")

    return out.split(first, lambda left: out.split(second, lambda right: of_nodes(left, right)))


@PRIMITIVES.add
def _is_constant_data(out: Emitter, container: Value) -> Value:
    return a_bool(heap.is_outside_arena(out, container))


@PRIMITIVES.add
def _hash_of(out: Emitter, value: Value) -> Value:
    return hash_of(out, value)


@PRIMITIVES.add
def _knows_layouts(out: Emitter) -> Value:
    forms = (form for _, form in out.inference.conversions.values())
    return const(all(form.is_layout_known for form in forms if isinstance(form, samples.ViewStandIn)))


@PRIMITIVES.add
def _one_word(out: Emitter, number: Value) -> Value:
    number = int_of(out, number)
    return an_int(wide_ints.unsigned_word(out, number) if number.kind is WIDE else number.word)


@PRIMITIVES.add
def _exact_hash_of(out: Emitter, value: Value) -> Value:
    return hash_of(out, value, is_exact=True)


@PRIMITIVES.add
def _hashes_exactly(out: Emitter) -> Value:
    return const(HASHES_EXACTLY in out.unit.traits)


@PRIMITIVES.add
def _label_number(out: Emitter, value: Value) -> Value:
    def of_member(each: Value) -> Value:
        if isinstance(each.kind, Const) and samples.is_label(samples.converted(each.kind.value), None):
            return const(out.inference.number_of(each.kind.value))
        if kinds.is_text(each.kind):
            labels = enumerate(out.inference.labels[: set_bits.BITS])
            numbered = [(label, number) for number, label in labels if type(label) is str]
            return out.invoke(text_methods.number_among, each, const(out.inference.intern(numbered)))
        return an_int(each.word) if isinstance(each.kind, Labels) else const(-1)

    return out.dispatch(value, of_member)


@PRIMITIVES.add
def _holds_only_labels(out: Emitter, items: Value, below: Value) -> Value:
    return const(out.inference.is_few_labels(heap.node_of(out.stored(items)).item, known(below)))


@PRIMITIVES.add
def _ints_per_item(out: Emitter, items: Value) -> Value:
    return const(_INTS_PER_ITEM.get(heap.node_of(out.stored(items)).item, 0))


@PRIMITIVES.add
def _label_in(out: Emitter, items: Value, number: Value) -> Value:
    kind = heap.node_of(out.stored(items)).item
    return out.fail() if kind is NEVER else Value(kind, (index_of(out, number),)[: len(kind.words)])


@PRIMITIVES.add
def _c_function(out: Emitter, name: Value, *numbers: Value) -> Value:
    words = ", ".join(f"double {arithmetic.float_word(out, real_of(out, number))}" for number in numbers)
    if known(name) in _EXACT_IN_C:
        return Value(FLOAT, (out.op(f"call double @llvm.{known(name)}.f64({words})"),))
    out.unit.c_functions[known(name)] = len(numbers)
    return Value(
        FLOAT, (out.op(f"call double @{known(name)}({words}) nobuiltin"),)
    )  # or LLVM may round otherwise


@PRIMITIVES.add
def _write(out: Emitter, value: Value) -> Value:
    return writing.write_part(out, value)


@PRIMITIVES.add
def _write_item(out: Emitter, items: Value, index: Value) -> Value:
    return writing.write(out, _peek(out, items, index))


@PRIMITIVES.add
def _digest_of_item(out: Emitter, items: Value, index: Value) -> Value:
    return writing.digest(out, _peek(out, items, index))


@PRIMITIVES.add
def _writes_canonically(out: Emitter) -> Value:
    return a_bool(writing.has_mode(out, encoding.CANONICAL))
