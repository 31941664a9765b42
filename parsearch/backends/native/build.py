"""Compiles one game together with the search."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

from numba import types
from numba.core.compiler_lock import global_compiler_lock

from parsearch.backends.native.entry_points import ENTRIES, OUT_OF_LINE, NativeSearcher
from parsearch.backends.native.node import NativeNode
from parsearch.backends.native.program import Program, Shape
from parsearch.backends.native.shared_table import Notices
from parsearch.backends.native.table import NativeTable
from parsearch.board.protocol import Board, defines
from parsearch.compiler.layout import WORD, Layout, Slot
from parsearch.compiler.translate.cells import RawWords
from parsearch.compiler.translate.link import link
from parsearch.compiler.translate.records import Record
from parsearch.compiler.translate.translator import Translator
from parsearch.search.constants import MAX_LINE
from parsearch.search.score import Scale
from parsearch.search.sharing.bounds import SharedBounds
from parsearch.search.traits import traits_of

_CACHE_LINE_WORDS = 8


def build(game: type[Board], layout: Layout, key: str) -> Program:
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        translator = Translator(game, unsigned_shifts=layout.is_bitboard)
        key_words = 1 if game.hash_is_injective else layout.state_words
        ways = max(2, _CACHE_LINE_WORDS // (key_words + 1))
        node = _node_record(translator, game, layout, key_words)
        sizes = {"KEY_WORDS": key_words, "ENTRY_WORDS": key_words + 1, "WAYS": ways}
        notices = _record(translator, Notices, {}, sizes)
        parts = {
            "table": _record(translator, NativeTable, {"notices": notices}, sizes),
            "shared": _record(translator, SharedBounds, {}, {}),
            "node_type": node,
        }
        searcher = _record(translator, NativeSearcher, parts, traits_of(game, Scale(game.scored)))
        entries = {}
        for name in ENTRIES:
            method = getattr(NativeSearcher, name)
            entries[name] = translator.function(
                method, (searcher, *[types.int64] * (method.__code__.co_argcount - 1))
            )
        code = link(translator, entries, OUT_OF_LINE)
    bucket_words = ways * (key_words + 1)
    repeats = game.repetition is not None
    shapes = _shape(searcher), _shape(node)
    return Program(key, code, *shapes, layout.size, key_words, bucket_words, bool(game.scored), repeats)


def _node_record(translator: Translator, game: type[Board], layout: Layout, key_words: int) -> Record:
    parts = {
        "board": Record(translator, game, layout.size, layout.slots, {}, layout.constants),
        "key": Record(translator, object, key_words * WORD, {}, {}, {}),
        "line": Record(translator, object, MAX_LINE * WORD, {}, {}, {}),
    }
    constants = {
        "SCORED": bool(game.scored),
        "INJECTIVE": bool(game.hash_is_injective),
        "IS_SMALL": layout.size <= _CACHE_LINE_WORDS * WORD,
        "HAS_SYMMETRIES": defines(game, "symmetries"),
        "HAS_SOLVING_MOVES": defines(game, "solving_moves"),
        "KEY_WORDS": key_words,
        "STATE_WORDS": layout.state_words,
        "WORDS_TO_HASH": layout.words_to_hash(),
    }
    return _record(translator, NativeNode, parts, constants)


def _record(
    translator: Translator, source: type, embedded: Mapping[str, Record], constants: Mapping[str, Any]
) -> Record:
    """A record with a word for each annotated field of one of the engine's classes."""
    annotations = {
        name: hint
        for base in reversed(source.__mro__)
        for name, hint in vars(base).get("__annotations__", {}).items()
    }
    slots: dict[str, Slot] = {}
    parts: dict[str, tuple[int, Any]] = {}
    size = 0
    for name, hint in annotations.items():
        if name in constants:
            continue
        if name in embedded:
            parts[name] = size, embedded[name]
        elif hint in ("Words", "OwnWords"):
            parts[name] = size, RawWords(shared=hint == "Words")
        else:
            slots[name] = Slot(size, "?" if hint == "bool" else "q")
        size += embedded[name].size if name in embedded else WORD
    return Record(translator, source, size, slots, parts, constants)


def _shape(record: Record) -> Shape:
    fields = {name: (slot.offset, slot.code) for name, slot in record.slots.items()}
    for name, (offset, part) in record.parts.items():
        fields[name] = offset, "q"
        if name in ("table", "shared", "notices"):
            fields |= {
                f"{name}.{inner}": (offset + at, code) for inner, (at, code) in _shape(part).fields.items()
            }
    return Shape(record.size, fields)
