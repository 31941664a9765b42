"""Reads and writes the fields of a board, and those of the engine's structs."""

from __future__ import annotations

from parsearch.compiler import structs
from parsearch.compiler.inference.board_layout import BoardField, is_fixed
from parsearch.compiler.inference.kinds import (
    BOARD,
    BOARD_WORDS,
    BOOL,
    HALF_WORDS,
    INT,
    OWN_WORDS,
    SHARED_WORDS,
    Struct,
    Type,
)
from parsearch.compiler.translate import heap
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.unit import BoardUse
from parsearch.compiler.translate.values import Value, an_int, bundle, const

_WORDS = {"Words": SHARED_WORDS, "OwnWords": OWN_WORDS, "HalfWords": HALF_WORDS}
_NUMBERS = {"int": INT, "bool": BOOL}


def field_address(out: Emitter, board: Value, field: BoardField) -> str:
    return out.offset("@settings" if field.is_setting else board.word, field.offset)


def field_note(out: Emitter, field: BoardField) -> str:
    return out.unit.alias_note("setting" if field.is_setting else "words", id(field))


def load_field(out: Emitter, board: Value, field: BoardField) -> Value:
    if not field.is_setting:
        out.version.board_uses.add(BoardUse.READS_STATE)
    address = field_address(out, board, field)
    if is_fixed(field.kind):
        return Value(field.kind, (address,))
    return heap.read(out, field.kind, address, field_note(out, field), field.storage)


def store_field(out: Emitter, board: Value, field: BoardField, value: Value) -> None:
    value = out.coerce(value, field.kind)
    out.effects.keeps_globally |= heap.has_addresses(field.kind)
    heap.write(out, value, field_address(out, board, field), field_note(out, field), field.storage)


def get_field(out: Emitter, board: Value, name: str) -> Value:
    layout = out.unit.layout
    if parts := layout.parts_of(name):
        return bundle([load_field(out, board, field) for field in parts[1]], parts[0])
    return load_field(out, board, layout.field(name))


def set_field(out: Emitter, board: Value, name: str, value: Value) -> None:
    value = heap.boxed(out, value)
    field = out.unit.layout.assign(name, value.kind)
    if not field.is_cache:
        out.version.board_uses.add(BoardUse.ASSIGNS)
    store_field(out, board, field, value)


def get_struct_field(out: Emitter, owner: Value, name: str) -> Value | None:
    assert isinstance(owner.kind, Struct)
    placed: structs.Struct = owner.kind.placed
    if name in placed.constants:
        return const(placed.constants[name])
    if name in placed.parts:
        part = placed.parts[name]
        return Value(Struct(part), (out.offset(owner.word, part.offset - placed.offset),))
    if name not in placed.fields:
        return None
    offset, kind = placed.fields[name]
    address = out.offset(owner.word, offset)
    if isinstance(kind, structs.Inline):
        return Value(BOARD if kind.is_board else OWN_WORDS, (address,))
    return heap.read(out, type_in_struct(kind), address, out.unit.alias_note("struct", placed.source, name))


def type_in_struct(kind: str | structs.Struct) -> Type:
    return Struct(kind) if isinstance(kind, structs.Struct) else (_WORDS | _NUMBERS)[kind]


def set_struct_field(out: Emitter, owner: Value, name: str, value: Value) -> None:
    assert isinstance(owner.kind, Struct)
    placed = owner.kind.placed
    address = out.offset(owner.word, placed.fields[name].offset)
    heap.write(out, value, address, out.unit.alias_note("struct", placed.source, name))


def word_address(out: Emitter, words: Value, index: str) -> str:
    item = "i32" if words.kind is HALF_WORDS else "i64"
    return out.op(f"getelementptr inbounds {item}, ptr {words.word}, i64 {index}")


def note_of(out: Emitter, words: Value) -> str:
    return out.unit.alias_note("words" if words.kind is BOARD_WORDS else "the engine's words")


def get_word(out: Emitter, words: Value, index: str) -> Value:
    address, note = word_address(out, words, index), note_of(out, words)
    if words.kind is SHARED_WORDS:
        return an_int(out.op(f"load atomic i64, ptr {address} monotonic, align 8{note}"))
    if words.kind is HALF_WORDS:
        return an_int(out.op(f"zext i32 {out.op(f'load i32, ptr {address}, align 4{note}')} to i64"))
    return an_int(out.op(f"load i64, ptr {address}, align 8{note}"))


def set_word(out: Emitter, words: Value, index: str, word: str) -> None:
    address, note = word_address(out, words, index), note_of(out, words)
    if words.kind is SHARED_WORDS:
        out.do(f"store atomic i64 {word}, ptr {address} monotonic, align 8{note}")
    elif words.kind is HALF_WORDS:
        out.do(f"store i32 {out.op(f'trunc i64 {word} to i32')}, ptr {address}, align 4{note}")
    else:
        out.do(f"store i64 {word}, ptr {address}, align 8{note}")
