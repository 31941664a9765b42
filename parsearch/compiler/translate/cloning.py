"""Copies boards, and whatever in them can change. What is in two places stays one thing in the copy.

The search copies every attribute. The game's own copies run each `__deepcopy__` instead, and pass a `Memo`.
"""

from __future__ import annotations

from typing import Any

from parsearch.compiler.bytecode.stack_code import read
from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.board_layout import is_fixed, item_size
from parsearch.compiler.inference.kinds import BOARD, Node, Tuple, Type, Union, is_tracked
from parsearch.compiler.library.copying import Memo
from parsearch.compiler.memory import WORD
from parsearch.compiler.stops import ANOTHER_BOARD, Stop, Unsupported
from parsearch.compiler.translate import heap, records
from parsearch.compiler.translate.builder import UNLIKELY
from parsearch.compiler.translate.conversions import condition
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.members import class_name, library_hook
from parsearch.compiler.translate.values import NOTHING, Value, an_int, bundle, const, parts_of

SPARE_ITEMS = 2  # so that the next move seldom has to move the list
_MOST_WORDS_ONE_BY_ONE = 8
_MEMO_NOT_PASSED = (
    "a `__deepcopy__` copies what the board holds elsewhere too; pass its memo on to deepcopy()"
)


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


def _walk(out: Emitter, memo: Value = NOTHING) -> str:
    return memo.word if memo.words else out.load("i64", "@walk", note=out.unit.alias_note("walk"))


def _last_walk(out: Emitter, value: Value) -> str:
    mark = heap.mark_of(out, value)
    is_cached = kinds.CACHED in heap.node_of(value).facts.flags
    return out.op(f"and i64 {mark}, {~heap.FROZEN}") if is_cached else mark


def was_met(out: Emitter, value: Value, memo: Value = NOTHING) -> str:
    return out.op(f"icmp eq i64 {_last_walk(out, value)}, {_walk(out, memo)}")


def forwarded(out: Emitter, value: Value, llvm: str) -> str:
    return out.load(llvm, value.word, heap.FORWARD, heap.header_note(out, heap.node_of(value), heap.FORWARD))


def forward(out: Emitter, value: Value, llvm: str, word: str, memo: Value = NOTHING) -> None:
    node, walk = heap.node_of(value), _walk(out, memo)
    if kinds.CACHED in node.facts.flags:
        walk = out.op(f"or i64 {walk}, {out.op(f'and i64 {heap.mark_of(out, value)}, {heap.FROZEN}')}")
    out.store("i64", walk, value.word, heap.MARK, heap.header_note(out, node, heap.MARK))
    out.store(llvm, word, value.word, heap.FORWARD, heap.header_note(out, node, heap.FORWARD))


def copy_board(out: Emitter, target: Value, source: Value, runs_hooks: bool = False) -> None:
    layout = out.unit.layout
    if layout.words > _MOST_WORDS_ONE_BY_ONE:
        out.copy_bytes(target.word, source.word, layout.words * WORD)
    else:  # a wide load of fields that were just written one by one stalls, and atomic loads are never merged
        note = out.unit.alias_note("words")
        for offset in range(0, layout.words * WORD, WORD):
            word = out.op(f"load atomic i64, ptr {out.offset(source.word, offset)} unordered, align 8{note}")
            out.store("i64", word, target.word, offset, note)
    if layout.tracked():
        out.run_written(_copy_parts, target, source, const(runs_hooks))


def _copy_parts(out: Emitter, board: Value, source: Value, runs_hooks: Value) -> Value:
    begin_walk(out, source.word)
    memo = _new_memo(out) if runs_hooks == const(True) else NOTHING
    if out.inference.has_back_references:
        out.store("ptr", board.word, "@twin")
    for field in out.unit.layout.tracked():
        records.store_field(out, board, field, _copy(out, records.load_field(out, board, field), memo))
    return board


def clone(out: Emitter, board: Value) -> Value:
    twin = Value(BOARD, (heap.allocate(out, out.unit.layout.words * WORD),))
    keeps = out.effects.keeps_globally
    copy_board(out, twin, board, _has_hooks(out, *(field.kind for field in out.unit.layout.fields.values())))
    out.effects.keeps_globally = keeps  # only the twin keeps anything
    return twin


def deep_copy(out: Emitter, value: Value, memo: Value = NOTHING) -> Value:
    has_hooks = _has_hooks(out, value.kind)
    for node in kinds.nodes_in(value.kind):
        if kinds.CONSTANT in node.facts.flags or is_tracked(node):
            out.inference.unfix(node)
    if memo == NOTHING:
        begin_walk(out)
        memo = _new_memo(out) if has_hooks else NOTHING
    elif out.class_of(memo.kind) is not Memo:
        raise Unsupported("deepcopy() compiles only with the memo that `__deepcopy__` is given; pass none")
    return _copy(out, value, memo)


def _has_hooks(out: Emitter, *of_kinds: Type) -> bool:
    hooked = [kind for kind in kinds.reachable(of_kinds) if _hook_of(kind)]
    for kind in hooked:
        if isinstance(kind, Node):
            out.inference.mark(kind, kinds.COMPARED)  # so that it is copied even if it never changes
        elif not _gives_itself(_hook_of(kind)):
            raise Unsupported("the `__deepcopy__` of a frozen dataclass or a named tuple cannot be compiled")
    return bool(hooked)


def _hook_of(kind: Type) -> Any:
    own = kind.facts.kind if isinstance(kind, Node) else kind.form if isinstance(kind, Tuple) else None
    return getattr(own, "__deepcopy__", None) if isinstance(own, type) else None


def _gives_itself(hook: Any) -> bool:
    code = hook.__code__
    return [each[:2] for each in read(code)] == [("load", code.co_varnames[0]), ("return", None)]


def _new_memo(out: Emitter) -> Value:
    return bundle([an_int(_walk(out))], Memo)


def remember_copy(out: Emitter, memo: Value, original: Value, twin: Value) -> Value:
    if isinstance(original.kind, Node) and is_tracked(original.kind) and not is_fixed(original.kind):
        forward(out, original, "ptr", _as_copy_of(out, original, twin).word, memo)
    return NOTHING


def _as_copy_of(out: Emitter, original: Value, twin: Value) -> Value:
    if out.inference.join(original.kind, twin.kind) != original.kind:
        name = class_name(out, original)
        raise Unsupported(f"{name}.__deepcopy__() can be compiled only if it always gives a {name}")
    return out.coerce(twin, original.kind)


def _copy(out: Emitter, value: Value, memo: Value) -> Value:
    kind = value.kind
    if not is_tracked(kind) or is_fixed(kind):
        return value
    if kind is BOARD:
        check_is_walked(out, value)
        return Value(BOARD, (out.load("ptr", "@twin"),))
    if isinstance(kind, Tuple) and memo.words and _hook_of(kind):
        return value
    if isinstance(kind, Tuple):
        is_whole = library_hook(
            out, value, "is_whole"
        )  # a view of an array gets cells of its own, as in Python
        return out.either(
            condition(out, out.invoke(is_whole, value)) if is_whole else "true",
            lambda: bundle([_copy(out, part, memo) for part in parts_of(value) or []], kind.form),
            lambda: out.invoke(library_hook(out, value, "__copy__"), value),
        )
    if isinstance(kind, Union):
        return out.dispatch(value, lambda member: out.coerce(_copy(out, member, memo), kind))
    return out.run_written(_copy_node, value, memo) if isinstance(kind, Node) else value


def _copy_node(out: Emitter, source: Value, memo: Value) -> Value:
    node = heap.node_of(source)

    def by_hook() -> Value:
        twin = _as_copy_of(out, source, out.invoke(_hook_of(node), source, memo))
        forward(out, source, "ptr", twin.word, memo)
        return twin

    def of_list() -> Value:
        count = heap.length(out, source)
        twin = heap.new_list(out, node, out.op(f"add i64 {count}, {SPARE_ITEMS}"))
        forward(out, source, "ptr", twin.word, memo)
        heap.set_length(out, twin, count)
        if is_tracked(node.item):
            with out.loop(count) as index:
                heap.initialise(out, twin, index, _copy(out, heap.peek(out, source, index), memo))
        else:
            size = out.op(f"mul i64 {count}, {item_size(node)}")
            out.copy_bytes(heap.item_address(out, twin, "0"), heap.item_address(out, source, "0"), size)
        return twin

    def of_object() -> Value:
        twin = shallow_copy(out, source)
        forward(out, source, "ptr", twin.word, memo)
        for name, kind in list(node.facts.fields.items()):
            if is_tracked(kind):
                with out.when(heap.has_field(out, source, name)):
                    heap.set_field(
                        out, twin, name, _copy(out, heap.get_field(out, source, name), memo), is_new=True
                    )
        return twin

    def as_before() -> Value:
        return Value(node, (forwarded(out, source, "ptr"),))

    if memo.words:
        with out.when(out.op(f"icmp sgt i64 {_last_walk(out, source)}, {memo.word}"), UNLIKELY):
            out.stop_with_advice(Stop.GIVES_UP, _MEMO_NOT_PASSED)
    anew = by_hook if memo.words and _hook_of(node) else of_list if node.is_list else of_object
    return out.either(was_met(out, source, memo), as_before, anew, UNLIKELY)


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
