"""Copies boards, and whatever in them can change. What is in two places stays one thing in the copy."""

from __future__ import annotations

from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.board_layout import is_fixed, item_size
from parsearch.compiler.inference.kinds import BOARD, Node, Tuple, Union, is_tracked
from parsearch.compiler.memory import WORD
from parsearch.compiler.stops import ANOTHER_BOARD, Stop, Unsupported
from parsearch.compiler.translate import heap, records
from parsearch.compiler.translate.builder import UNLIKELY
from parsearch.compiler.translate.conversions import condition
from parsearch.compiler.translate.emitter import Emitter, Value, bundle, parts_of
from parsearch.compiler.translate.members import library_hook

SPARE_ITEMS = 2  # so that the next move seldom has to move the list
_MOST_WORDS_ONE_BY_ONE = 8


def begin_walk(out: Emitter, board: str = "null") -> None:
    """From here on, no list or object counts as met. Only `board` may be met among boards."""
    if out.inference.has_back_references:
        out.store("ptr", board, "@board")
    note = out.unit.alias_note("walk")
    out.store("i64", out.op(f"add i64 {out.load('i64', '@walk', note=note)}, 1"), "@walk", note=note)


def check_is_walked(out: Emitter, board: Value) -> None:
    if not out.inference.has_back_references:
        raise Unsupported(ANOTHER_BOARD)
    out.fail_if(out.op(f"icmp ne ptr {board.word}, {out.load('ptr', '@board')}"), Stop.ANOTHER_BOARD)


def was_met(out: Emitter, value: Value) -> str:
    mark = heap.mark_of(out, value)
    if kinds.CACHED in heap.node_of(value).facts.flags:
        mark = out.op(f"and i64 {mark}, {~heap.FROZEN}")
    return out.op(f"icmp eq i64 {mark}, {out.load('i64', '@walk', note=out.unit.alias_note('walk'))}")


def forwarded(out: Emitter, value: Value, llvm: str) -> str:
    return out.load(llvm, value.word, heap.FORWARD, heap.header_note(out, heap.node_of(value), heap.FORWARD))


def forward(out: Emitter, value: Value, llvm: str, word: str) -> None:
    node, walk = heap.node_of(value), out.load("i64", "@walk", note=out.unit.alias_note("walk"))
    if kinds.CACHED in node.facts.flags:
        walk = out.op(f"or i64 {walk}, {out.op(f'and i64 {heap.mark_of(out, value)}, {heap.FROZEN}')}")
    out.store("i64", walk, value.word, heap.MARK, heap.header_note(out, node, heap.MARK))
    out.store(llvm, word, value.word, heap.FORWARD, heap.header_note(out, node, heap.FORWARD))


def copy_board(out: Emitter, target: Value, source: Value) -> None:
    layout = out.unit.layout
    if layout.words > _MOST_WORDS_ONE_BY_ONE:
        out.copy_bytes(target.word, source.word, layout.words * WORD)
    else:  # a wide load of fields that were just written one by one stalls, and atomic loads are never merged
        note = out.unit.alias_note("words")
        for offset in range(0, layout.words * WORD, WORD):
            word = out.op(f"load atomic i64, ptr {out.offset(source.word, offset)} unordered, align 8{note}")
            out.store("i64", word, target.word, offset, note)
    if layout.tracked():
        out.run_written(_copy_parts, target, source)


def _copy_parts(out: Emitter, board: Value, source: Value) -> Value:
    begin_walk(out, source.word)
    if out.inference.has_back_references:
        out.store("ptr", board.word, "@twin")
    for field in out.unit.layout.tracked():
        records.store_field(out, board, field, _copy(out, records.load_field(out, board, field)))
    return board


def clone(out: Emitter, board: Value) -> Value:
    twin = Value(BOARD, (heap.allocate(out, out.unit.layout.words * WORD),))
    keeps = out.effects.keeps_globally
    copy_board(out, twin, board)
    out.effects.keeps_globally = keeps  # only the twin keeps anything
    return twin


def deep_copy(out: Emitter, value: Value) -> Value:
    for node in kinds.nodes_in(value.kind):
        if kinds.CONSTANT in node.facts.flags or is_tracked(node):
            out.inference.unfix(node)
    begin_walk(out)
    return _copy(out, value)


def _copy(out: Emitter, value: Value) -> Value:
    kind = value.kind
    if not is_tracked(kind) or is_fixed(kind):
        return value
    if kind is BOARD:
        check_is_walked(out, value)
        return Value(BOARD, (out.load("ptr", "@twin"),))
    if isinstance(kind, Tuple):
        is_whole = library_hook(
            out, value, "is_whole"
        )  # a view of an array gets cells of its own, as in Python
        return out.either(
            condition(out, out.invoke(is_whole, value)) if is_whole else "true",
            lambda: bundle([_copy(out, part) for part in parts_of(value) or []], kind.form),
            lambda: out.invoke(library_hook(out, value, "__copy__"), value),
        )
    if isinstance(kind, Union):
        return out.dispatch(value, lambda member: out.coerce(_copy(out, member), kind))
    return out.run_written(_copy_node, value) if isinstance(kind, Node) else value


def _copy_node(out: Emitter, source: Value) -> Value:
    node = heap.node_of(source)
    if hasattr(node.facts.kind, "__deepcopy__"):
        raise Unsupported(f"{node.facts.kind.__name__}.__deepcopy__ cannot be compiled; take it out")

    def of_list() -> Value:
        count = heap.length(out, source)
        twin = heap.new_list(out, node, out.op(f"add i64 {count}, {SPARE_ITEMS}"))
        forward(out, source, "ptr", twin.word)
        heap.set_length(out, twin, count)
        if is_tracked(node.item):
            with out.loop(count) as index:
                heap.initialise(out, twin, index, _copy(out, heap.peek(out, source, index)))
        else:
            size = out.op(f"mul i64 {count}, {item_size(node)}")
            out.copy_bytes(heap.item_address(out, twin, "0"), heap.item_address(out, source, "0"), size)
        return twin

    def of_object() -> Value:
        twin = shallow_copy(out, source)
        forward(out, source, "ptr", twin.word)
        for name, kind in list(node.facts.fields.items()):
            if is_tracked(kind):
                with out.when(heap.has_field(out, source, name)):
                    heap.set_field(
                        out, twin, name, _copy(out, heap.get_field(out, source, name)), is_new=True
                    )
        return twin

    def as_before() -> Value:
        return Value(node, (forwarded(out, source, "ptr"),))

    return out.either(was_met(out, source), as_before, of_list if node.is_list else of_object, UNLIKELY)


def shallow_copy(out: Emitter, source: Value) -> Value:
    node = heap.node_of(source)
    twin = heap.new_object(out, node)
    target, origin = (out.offset(each.word, heap.PRESENT) for each in (twin, source))
    out.copy_bytes(target, origin, heap.object_size(node) - heap.PRESENT)
    return twin


def next_number(out: Emitter) -> str:
    """For the next object that a walk over a board meets."""
    note = out.unit.alias_note("walk")
    number = out.op(f"add i64 {out.load('i64', '@numbered', note=note)}, 1")
    out.store("i64", number, "@numbered", note=note)
    return number
