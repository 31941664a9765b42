"""From a board to its program: from memory, else from disk, else by compiling."""

from __future__ import annotations

import functools
import hashlib
import threading
from collections import OrderedDict

from parsearch.backends.native import cache
from parsearch.backends.native.crosscheck import refuse_if_different
from parsearch.backends.native.program import MAX_HISTORY, Program
from parsearch.board.compiled import compiled_fields
from parsearch.board.fields import Field, Role
from parsearch.board.protocol import Board
from parsearch.board.repetition import repeatable_history
from parsearch.compiler.layout import Layout
from parsearch.shipping.fingerprint import content_of, fingerprint

_PROGRAMS_REMEMBERED = 32

_programs: OrderedDict[str, Program] = OrderedDict()
_lock = threading.Lock()


def layout_of(board: Board) -> Layout:
    """A class's constant that this board overrides counts as `Final`, or compiled code would miss it."""
    game = type(board)
    fields = compiled_fields(game) or {}
    overridden = {
        name: Field(name, Role.CONSTANT)
        for name in sorted(getattr(board, "__dict__", {}).keys() - fields.keys())
        if hasattr(game, name) and not isinstance(getattr(game, name), functools.cached_property)
    }
    return Layout(board, fields | overridden)


def program_for(board: Board, layout: Layout, *, crosscheck: bool = True) -> Program:
    """Without `crosscheck`, a new program is not compared with the plain game, and so is not kept."""
    digest = hashlib.sha256(cache.engine_digest() + fingerprint(type(board)).digest.encode())
    digest.update(repr(layout.slots).encode())
    digest.update(content_of(layout.constants))
    key = digest.hexdigest()[:40]
    if known := _programs.get(key):  # without waiting for another thread's compile
        return known
    with _lock:
        if known := _programs.get(key):
            return known
        program = Program.of(key, cache.load(key) or b"", type(board), layout)
        if not program.code:
            from parsearch.backends.native.build import build

            program = program._replace(code=build(type(board), layout, program.traits, program.sizes))
            if not crosscheck:
                return program
            refuse_if_different(program, layout, board)
            cache.save(key, program.code)
        _programs[key] = program
        if len(_programs) > _PROGRAMS_REMEMBERED:
            _programs.popitem(last=False)
        return program


def pack_position(board: Board, layout: Layout) -> list[bytes]:
    earlier = repeatable_history(board)[-MAX_HISTORY:] if board.repetition else ()
    return [layout.pack(each) for each in (*earlier, board)]
