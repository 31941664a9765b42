"""Compiles one game together with the search."""

from __future__ import annotations

import warnings

from numba import types
from numba.core.compiler_lock import global_compiler_lock

from parsearch.backends.native.entry_points import ENTRIES, EntryPoints
from parsearch.backends.native.program import Sizes, Widths
from parsearch.backends.native.table import NativeTable
from parsearch.board.protocol import Board
from parsearch.compiler.layout import Layout
from parsearch.compiler.structs import struct_of
from parsearch.compiler.translate.link import link
from parsearch.compiler.translate.records import Record, record_of
from parsearch.compiler.translate.translator import Translator
from parsearch.search import tracing
from parsearch.search.alphabeta import Searcher
from parsearch.search.kernel import lone_context
from parsearch.search.sharing.splitter import Splitter
from parsearch.search.traits import Traits

# What recurses, and what is rare: inlined, it would only slow the compile and crowd the move loop.
_OUT_OF_LINE = (
    *(Searcher.search_interior, Searcher.quiesce, Searcher.poll, tracing.trace, EntryPoints.perft),
    *(Splitter.pass_on, Splitter.enter, Splitter.before_move, Splitter.publish, Splitter.resumes),
    *(Splitter.leave, Splitter.review_path, Splitter.share, Splitter.is_settled, NativeTable.grow),
)


def build(game: type[Board], layout: Layout, traits: Traits, sizes: Sizes, widths: Widths) -> bytes:
    """The machine code of `EntryPoints` for this game."""
    struct = struct_of(EntryPoints(traits, sizes, lone_context()))
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        translator = Translator(game, layout.is_bitboard, ("parsearch.search", "parsearch.backends"))
        board = Record(translator, game, layout.size, layout.slots, {}, layout.constants)
        record = record_of(translator, struct, {"board": board})
        entries = {
            entry.__name__: translator.function(
                entry, (record, *[types.int64] * (entry.__code__.co_argcount - 1))
            )
            for entry in ENTRIES
        }
        return link(translator, entries, _OUT_OF_LINE)
