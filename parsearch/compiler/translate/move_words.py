"""A move of any kind as one word, as encoding.py describes.

The bytes of a move that is too long for that stay in the arena, in a chain from the newest to the oldest.
"""

from __future__ import annotations

from parsearch.compiler.encoding import LONGEST_PACKED, MARKS_INSTANCES
from parsearch.compiler.inference.kinds import (
    BOOL,
    INT,
    NATURAL,
    UINT,
    WIDE,
    Const,
    Labels,
    Tuple,
    Type,
    Union,
    nodes_in,
)
from parsearch.compiler.memory import signed
from parsearch.compiler.translate import heap, int_operators, reading, wide_ints, writing
from parsearch.compiler.translate.builder import UNLIKELY
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.unit import Unit
from parsearch.compiler.translate.values import Value, an_int, cut

HAS_LONG_MOVES = "keeps moves in the arena"
_WORDS = INT, NATURAL, UINT
_NEXT, _WORD, _BYTES = 0, 8, 16
_HIGH_BITS = signed(0x8080808080808080)


def _leaves_of(kind: Type) -> list[Type]:
    return [leaf for item in kind.items for leaf in _leaves_of(item)] if isinstance(kind, Tuple) else [kind]


def _is_flat(kind: Type) -> bool:
    """Whether each of its words takes one byte while it is small. A label in a union takes only its tag's."""
    parts = [
        part for leaf in _leaves_of(kind) for part in (leaf.inner if isinstance(leaf, Union) else [leaf])
    ]
    are_small = all(part in (BOOL, *_WORDS) or isinstance(part, Const | Labels) for part in parts)
    return are_small and len(kind.words) <= LONGEST_PACKED


def _word_roles(kind: Type) -> list[str]:
    """For each word of a flat move: its LLVM type, or "tag" and "member" for a union's two."""
    return [
        x for leaf in _leaves_of(kind) for x in (("tag", "member") if isinstance(leaf, Union) else leaf.words)
    ]


def is_own_word(unit: Unit) -> bool:
    """Whether each move is an int that needs no stream."""
    return unit.move in _WORDS or (unit.move is WIDE and not unit.inference.is_wide)


def pack(out: Emitter, move: Value, since: Value) -> Value:
    unit = out.unit
    move = heap.boxed(out, move)
    kind = out.inference.widened(unit.move, move.kind)
    if kind != unit.move:
        unit.move, out.inference.has_changed = kind, True
    for node in nodes_in(kind):
        out.inference.unfix(node)
        out.inference.mark(node, writing.IN_MOVE)
    move = out.coerce(move, kind)
    if is_own_word(unit):
        return an_int(wide_ints.packed_word(out, move) if kind is WIDE else move.word)
    if not _is_flat(kind):
        return out.run_written(_pack, move, since)
    word, every, shift, is_member = "0", "0", "0", "0"
    for role, own in zip(_word_roles(kind), move.words, strict=True):
        sign, step = "0", "8"
        if role == "i1":
            own = int_operators.signed_word(out, Value(BOOL, (own,)))
        elif role == "tag":
            sign = is_member = out.op(f"lshr i64 {own}, 63")
            own = out.op(f"xor i64 {own}, {out.op(f'ashr i64 {own}, 63')}")
        elif role == "member":
            own, step = (
                out.op(f"mul i64 {out.op(f'freeze i64 {own}')}, {is_member}"),
                out.op(f"shl i64 {is_member}, 3"),
            )
        every, byte = (
            out.op(f"or i64 {every}, {own}"),
            out.op(f"or i64 {out.op(f'shl i64 {own}, 1')}, {sign}"),
        )
        word = out.op(f"or i64 {word}, {out.op(f'shl i64 {byte}, {shift}')}")
        shift = out.op(f"add i64 {shift}, {step}")
    return out.either(
        out.op(f"icmp uge i64 {every}, 64"),
        lambda: out.run_written(_pack, move, since),
        lambda: an_int(word),
        UNLIKELY,
    )


def _pack(out: Emitter, move: Value, since: Value) -> Value:
    start = writing.begin(out, MARKS_INSTANCES)
    writing.write_move(out, move, since)
    size = writing.end(out, start)

    def chained() -> Value:
        out.unit.note(HAS_LONG_MOVES)
        out.effects.keeps_globally = True
        word = out.op(f"or i64 {out.op(f'call fastcc i64 @digest(ptr {start}, i64 {size})')}, {-(1 << 63)}")
        link = heap.allocate(out, out.op(f"and i64 {out.op(f'add i64 {size}, {_BYTES + 7}')}, -8"))
        out.store("ptr", out.load("ptr", "@long_moves"), link, _NEXT)
        out.store("i64", word, link, _WORD)
        out.copy_bytes(out.offset(link, _BYTES), start, size)
        out.store("ptr", link, "@long_moves")
        return an_int(word)

    return out.either(
        out.op(f"icmp sgt i64 {size}, {LONGEST_PACKED}"), chained, lambda: an_int(out.load("i64", start))
    )


def unpack(out: Emitter, word: Value) -> Value:
    kind = out.unit.move
    if is_own_word(out.unit):
        return wide_ints.unpacked(out, word.word) if kind is WIDE else Value(kind, word.words)

    if not _is_flat(kind):
        return out.run_written(_unpack, word)
    words, rest, unusual, is_member = [], word.word, out.op(f"and i64 {word.word}, {_HIGH_BITS}"), "0"
    for role in _word_roles(kind):
        own, sign, step = (
            out.op(f"and i64 {out.op(f'lshr i64 {rest}, 1')}, 63"),
            out.op(f"and i64 {rest}, 1"),
            "8",
        )
        if role == "tag":
            own, is_member, sign = out.op(f"xor i64 {own}, {out.op(f'sub i64 0, {sign}')}"), sign, "0"
        elif role == "member":
            own, sign = (out.op(f"mul i64 {each}, {is_member}") for each in (own, sign))
            step = out.op(f"shl i64 {is_member}, 3")
        words.append(out.op(f"trunc i64 {own} to i1") if role == "i1" else own)
        rest, unusual = out.op(f"lshr i64 {rest}, {step}"), out.op(f"or i64 {unusual}, {sign}")
    return out.either(
        out.op(f"icmp ne i64 {unusual}, 0"),
        lambda: out.run_written(_unpack, word),
        lambda: cut([kind], words)[0],
        UNLIKELY,
    )


def _unpack(out: Emitter, word: Value) -> Value:
    room = out.at_entry("alloca i64")
    out.store("i64", word.word, room)
    start = out.op(f"call fastcc ptr @bytes_of_move(i64 {word.word}, ptr {room})")
    out.fail_if(out.op(f"icmp eq ptr {start}, null"))
    reading.begin(out, start)
    return reading.read(out, out.unit.move)
