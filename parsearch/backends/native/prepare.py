"""From a board to its program: from memory, else from disk, else by compiling.

A game may have several programs, since one holds only the kinds and sizes of value that it was compiled for.
"""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import pickle
import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from parsearch.backends.native import cache, crosscheck, faults, limits
from parsearch.backends.native.kernel import Fault
from parsearch.backends.native.program import Position, Program, Widths
from parsearch.board.protocol import Board
from parsearch.board.repetition import repeatable_history
from parsearch.compiler.encoding import Encoder, Misfit
from parsearch.compiler.samples import final_values
from parsearch.errors import GameError
from parsearch.reflection.fingerprint import fingerprint, fingerprint_of
from parsearch.search.probing.tokens import Spelling

_GAMES_REMEMBERED = 32
_PROGRAMS_A_GAME = 16  # of the same widths

_programs: OrderedDict[tuple[bytes, Widths], list[Program]] = OrderedDict()
_widths: dict[bytes, Widths] = {}  # what each game is known to need
_lock = threading.Lock()


class Prepared(NamedTuple):
    program: Program
    position: Position
    moves: list[int]


def prepare(
    board: Board,
    moves: Sequence[Any],
    widths: Widths | None = None,
    inputs: str = "",
    algorithm: type | None = None,
    spelling: Spelling | None = None,
) -> Prepared:
    """With at least these `widths`, or by default with all that the game is known to need.

    With `inputs`, the program has a network that reads them, and with `spelling` a tablebase's keys. It can
    run `algorithm`, a `RootAlgorithm`.
    """
    if moves:
        limits.check_moves(type(board), "legal_moves", moves)
    game_key = _game_key(board, inputs, spelling)
    boards = [*(repeatable_history(board) if board.repetition else ()), board]
    usual = _usual_widths(game_key, board, inputs, spelling)
    widths = widths.joined(usual) if widths else usual
    while True:
        # The first try does not wait for another thread's compile.
        known = _first_that_fits(_programs.get((game_key, widths), ()), boards, algorithm)
        found = known or _obtain(game_key, widths, boards, algorithm)
        if isinstance(found, Widths):
            widths = _widen(game_key, found)
            continue
        program, position, encoder = found
        with contextlib.suppress(Misfit):
            return Prepared(program, position, list(map(encoder.move, moves)))
        if widths.ints:
            raise GameError(
                f"{type(board).__name__}.legal_moves() gives a move that the compiled game does not. "
                + crosscheck.ADVICE
            )
        widths = _widen(game_key, widths._replace(ints=True))


def widen(board: Board, program: Program, fault: Fault) -> Widths | None:
    """The widths to try after `fault`, if any. They become the game's default."""
    wider = faults.wider_for(fault, board, program)
    return wider and _widen(_game_key(board, wider.inputs, wider.spelling), wider)


def untried_program(board: Board, widths: Widths | None = None) -> Program:
    """A program that may not have been compared with the plain game, and so is not kept until `accept`."""
    game_key = _game_key(board)
    widths = widths or _usual_widths(game_key, board)
    known = itertools.chain(_programs.get((game_key, widths), ()), _on_disk(game_key, widths))
    found = _first_that_fits(known, [board])
    return found.program if found else _build([board], widths, None)


def accept(board: Board, program: Program) -> None:
    """Give it the trial of a new program. If it passes, the next search is spared its compile."""
    if crosscheck.try_out(program, board, crosscheck.FOR_NEW_PROGRAM) is None:
        _save(_game_key(board), program)


class _Fit(NamedTuple):
    program: Program
    position: Position
    encoder: Encoder


def _first_that_fits(
    programs: Iterable[Program], boards: Sequence[Board], algorithm: type | None = None
) -> _Fit | None:
    for program in programs:
        if algorithm is not None and program.algorithm != cache.name_of(algorithm):
            continue
        encoder = Encoder(program.code.schema, boards[-1])
        with contextlib.suppress(Misfit):
            settings, states = zip(*map(encoder.position, boards), strict=True)
            # Unless the game says otherwise, a board from before a setting was changed cannot come up again.
            they_count = not (program.sizes.own_equality or program.traits.hash_is_injective)
            others = tuple(place for place, own in enumerate(settings) if they_count and own != settings[-1])
            return _Fit(program, Position(settings[-1], list(states), others), encoder)
    return None


def _obtain(
    game_key: bytes, widths: Widths, boards: Sequence[Board], algorithm: type | None
) -> _Fit | Widths:
    """A program that has passed its trial, or the widths that the trial showed it to need."""
    with _lock:
        known = _programs.get((game_key, widths), [])
        if found := _first_that_fits(known, boards, algorithm):
            return found
        cached = _first_that_fits(_on_disk(game_key, widths), boards, algorithm)
        found = cached or _first_that_fits([_build(boards, widths, algorithm)], boards)
        if found is None:
            raise GameError(
                f"{type(boards[-1]).__name__} holds a value that cannot be compiled; drop @compiled"
            )
        effort = crosscheck.FOR_CACHED_PROGRAM if cached else crosscheck.FOR_NEW_PROGRAM
        if wider := crosscheck.try_out(found.program, boards[-1], effort):
            return wider
        if not cached:
            _save(game_key, found.program)
        _programs[game_key, widths] = [*known[1 - _PROGRAMS_A_GAME :], found.program]
        if len(_programs) > _GAMES_REMEMBERED:
            _programs.popitem(last=False)
        return found


def _build(boards: Sequence[Board], widths: Widths, algorithm: type | None) -> Program:
    from parsearch.backends.native.build import build

    is_packed = not (widths.cells or boards[-1].hash_is_injective)
    return build(boards, widths, algorithm, crosscheck.later_boards(boards[-1]) if is_packed else None)


def _usual_widths(
    game_key: bytes, board: Board, inputs: str = "", spelling: Spelling | None = None
) -> Widths:
    """At first the widest on disk, which an earlier run must have needed; or else what random games show."""
    if game_key not in _widths:
        choices = itertools.starmap(Widths, itertools.product(*[(True, False)] * 3, [inputs], [spelling]))
        on_disk = next((each for each in choices if cache.load(_file_key(game_key, each, 0))), None)
        _widths.setdefault(
            game_key, on_disk or crosscheck.widths_shown(board)._replace(inputs=inputs, spelling=spelling)
        )
    return _widths[game_key]


def _widen(game_key: bytes, wider: Widths) -> Widths:
    _widths[game_key] = wider.joined(_widths.get(game_key, wider))
    return _widths[game_key]


def _on_disk(game_key: bytes, widths: Widths) -> Iterator[Program]:
    files = (cache.load(_file_key(game_key, widths, number)) for number in range(_PROGRAMS_A_GAME))
    return (pickle.loads(data) for data in files if data)


def _save(game_key: bytes, program: Program) -> None:
    keys = [_file_key(game_key, program.widths, number) for number in range(_PROGRAMS_A_GAME)]
    kept = [data and pickle.loads(data).key for data in map(cache.load, keys)]
    if program.code.schema.is_portable and program.key not in kept:
        place = kept.index(None) if None in kept else int(program.key, 16) % len(keys)
        cache.save(keys[place], pickle.dumps(program))


def _game_key(board: Board, inputs: str = "", spelling: Spelling | None = None) -> bytes:
    finals = fingerprint_of(values) if (values := final_values(board)) else ""
    return hashlib.sha256(
        cache.engine_digest() + (fingerprint(type(board)).digest + finals + inputs + ascii(spelling)).encode()
    ).digest()


def _file_key(game_key: bytes, widths: Widths, number: int) -> str:
    variant = bytes([widths.ints, widths.scores, widths.cells, number])
    return hashlib.sha256(game_key + variant).hexdigest()[:40]
