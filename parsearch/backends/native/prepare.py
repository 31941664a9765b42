"""From a board to its program: from memory, else from disk, else by compiling."""

from __future__ import annotations

import functools
import hashlib
import itertools
import threading
from collections import OrderedDict

from parsearch.backends.native import cache
from parsearch.backends.native.crosscheck import refuse_if_different, wider_for, widths_shown
from parsearch.backends.native.kernel import Fault
from parsearch.backends.native.program import MAX_HISTORY, Program, Widths
from parsearch.board.compiled import compiled_fields
from parsearch.board.fields import Field, Role
from parsearch.board.protocol import Board
from parsearch.board.repetition import repeatable_history
from parsearch.compiler.layout import Layout
from parsearch.shipping.fingerprint import content_of, fingerprint

_PROGRAMS_REMEMBERED = 32

_programs: OrderedDict[str, Program] = OrderedDict()
_widths: dict[bytes, Widths] = {}  # what each game is known to need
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


def program_for(
    board: Board, layout: Layout, widths: Widths | None = None, *, crosscheck: bool = True
) -> Program:
    """The program with exactly these `widths`, or by default with all that the game is known to need.

    Without `crosscheck`, a new program is not compared with the plain game, and so is not kept.
    """
    game_key = _game_key(board, layout)
    if widths is None:
        widths = _widths.get(game_key) or _widths.setdefault(game_key, _first_widths(game_key, board))
    key = _key(game_key, widths)
    if known := _programs.get(key):  # without waiting for another thread's compile
        return known
    with _lock:
        if known := _programs.get(key):
            return known
        program = Program.of(key, cache.load(key) or b"", type(board), layout, widths)
        if not program.code:
            from parsearch.backends.native.build import build

            code = build(type(board), layout, program.traits, program.sizes, widths)
            program = program._replace(code=code)
            if not crosscheck:
                return program
            refuse_if_different(program, layout, board)
            cache.save(key, program.code)
        _programs[key] = program
        if len(_programs) > _PROGRAMS_REMEMBERED:
            _programs.popitem(last=False)
        return program


def widen(board: Board, layout: Layout, widths: Widths, fault: Fault) -> Widths | None:
    """The widths to try after `fault` in a program with `widths`, if any. They become the game's default."""
    wider = wider_for(fault, board, layout, widths)
    if wider is not None:
        game_key = _game_key(board, layout)
        wider = _widths[game_key] = wider.joined(_widths.get(game_key, wider))
    return wider


def _first_widths(game_key: bytes, board: Board) -> Widths:
    """The widest on disk, which an earlier run must have needed; or else what random games show."""
    for choice in itertools.product((True, False), repeat=len(Widths._fields)):
        if cache.load(_key(game_key, Widths(*choice))):
            return Widths(*choice)
    return widths_shown(board)


def _game_key(board: Board, layout: Layout) -> bytes:
    digest = hashlib.sha256(cache.engine_digest() + fingerprint(type(board)).digest.encode())
    digest.update(repr(layout.slots).encode())
    digest.update(content_of(layout.constants))
    return digest.digest()


def _key(game_key: bytes, widths: Widths) -> str:
    return hashlib.sha256(game_key + bytes(widths)).hexdigest()[:40]


def pack_position(board: Board, layout: Layout) -> list[bytes]:
    earlier = repeatable_history(board)[-MAX_HISTORY:] if board.repetition else ()
    return [layout.pack(each) for each in (*earlier, board)]
