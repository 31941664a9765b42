"""Sets a bit for each cell, member or entry in a board's tail, so that a move changes few of them."""

from __future__ import annotations

from parsearch.compiler import encoding
from parsearch.compiler.inference.kinds import NEVER, Node
from parsearch.compiler.intrinsics import TAIL_BITS
from parsearch.compiler.translate import heap, int_operators, records, writing
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.members import library_hook
from parsearch.compiler.translate.values import NOTHING, Value, an_int, parts_of

_DEEPEST = 3  # lists within lists


def mark_tail(out: Emitter, board: Value, target: Value) -> Value:
    writing.begin(out, encoding.CUTS_CYCLES, board.word)
    for number, field in enumerate(out.unit.layout.tail().values()):
        if not field.is_cache:
            _mark(out, records.load_field(out, board, field), _step(out, "1", str(number)), target, 0)
    return NOTHING


def _mark(out: Emitter, value: Value, path: str, target: Value, depth: int) -> None:
    """`path` is a digest of the way to `value`."""
    kind = value.kind
    if isinstance(kind, Node) and kind.is_list and depth < _DEEPEST:
        if heap.node_of(value).item is not NEVER:
            with out.loop(heap.length(out, value)) as index:
                _mark(out, heap.peek(out, value, index), _step(out, path, index), target, depth + 1)
    elif isinstance(kind, Node) and (describe := library_hook(out, value, "digests_of_entry")):
        count = out.invoke(library_hook(out, value, "count_entries"), value)
        with out.loop(int_operators.whole(out, count).word) as index:
            for part in parts_of(out.invoke(describe, value, an_int(index))) or ():
                path = _step(out, path, int_operators.whole(out, part).word)
            _set_bit(out, path, target)
    else:
        _set_bit(out, _step(out, path, writing.digest(out, value).word), target)


def _step(out: Emitter, path: str, part: str) -> str:
    product = out.op(f"mul i64 {out.op(f'add i64 {path}, {part}')}, {encoding.DIGEST_FACTOR}")
    return out.op(f"xor i64 {product}, {out.op(f'lshr i64 {product}, 29')}")


def _set_bit(out: Emitter, path: str, target: Value) -> None:
    bit = out.op(f"and i64 {out.op(f'lshr i64 {path}, 20')}, {TAIL_BITS - 1}")
    address, note = (
        records.word_address(out, target, out.op(f"lshr i64 {bit}, 6")),
        records.note_of(out, target),
    )
    mask = out.op(f"shl i64 1, {out.op(f'and i64 {bit}, 63')}")
    out.store("i64", out.op(f"or i64 {out.load('i64', address, note=note)}, {mask}"), address, note=note)
