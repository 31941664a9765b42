"""How a game travels to a worker: its code once, and after that only its boards."""

from __future__ import annotations

import pickle
import sys
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any, NamedTuple

from parsearch.board.protocol import Board
from parsearch.errors import GameError, ParsearchError
from parsearch.reflection.anatomy import held_by
from parsearch.reflection.parts import parts_of
from parsearch.shipping import caches
from parsearch.shipping.cargo import Cargo
from parsearch.shipping.pickler import Homes, Pickler

_MOST_ROUNDS = 6  # of finding more code; a board may make a new class whenever it is pickled


class Parcel(NamedTuple):
    game: PackedGame
    position: bytes


def ship(board: Board, moves: Sequence[Any], last: PackedGame | None = None) -> Parcel:
    """The parcel's game is `last`, if that is still the game and has all the code that this board brings."""
    game, extras = type(board), list[Any]()
    packed = last if last is not None and last.cargo.is_current(game) else PackedGame(game, extras)
    for _ in range(_MOST_ROUNDS):
        pickler, position = packed.pack(board, moves)
        if not (missing := packed.missing_from(pickler)):
            break
        extras += map(_without_state, missing)
        packed = PackedGame(game, extras)
    else:
        pickler, position = packed.pack(board, moves)
    for part, error in pickler.left_behind:
        raise _board_error(board, part, error)
    return Parcel(packed, position)


class PackedGame:
    """A class as it stood then. What travels with it stays one object, so `move is PASS` holds."""

    def __init__(self, game: type[Board], extras: Sequence[Any]) -> None:
        self.key = uuid.uuid4().hex
        self.cargo = Cargo(game, extras)
        self._homes: Homes = {}
        try:
            try:
                pickler, self.data = self._pack_game((game, *extras))
            except pickle.PicklingError:  # it may be nested too deeply, as squares that know their neighbours
                pickler, self.data = self._pack_game((game, *extras), self.cargo.records)
        except ParsearchError:
            raise
        except Exception as error:
            raise GameError(
                f"the class {game.__name__} cannot be pickled for the workers ({error}); keep that "
                "object out of what its methods use, or use workers=1"
            ) from None
        self.has_stand_ins = bool(pickler.left_behind)
        self._code = [each for each in pickler.code if not isinstance(each, ModuleType)]
        self._sent: dict[int, tuple[int, Any]] = pickler.memo.copy()
        self._caches = [part for _, part in self._sent.values() if isinstance(part, caches.CACHES)]
        self._cached: dict[int, Any] = {}
        self._places = {key: place for key, (place, part) in self._sent.items() if self._is_whole(part)}

    def _pack_game(self, value: object, records: Sequence[object] = ()) -> tuple[Pickler, bytes]:
        pickler = Pickler(self.cargo, self._homes)
        pickler.dump([str(Path(entry).absolute()) for entry in sys.path])
        return pickler, pickler.pack_game(value, records)

    def _is_whole(self, part: Any) -> bool:
        """A module has only the members that the code names, unless it is handed around."""
        return not issubclass(type(part), ModuleType) or self.cargo.has(part) or self.cargo.is_library(part)

    def pack(self, board: Board, moves: Sequence[Any]) -> tuple[Pickler, bytes]:
        self._note_cached_objects()
        pickler = Pickler(self.cargo, self._homes, self._places)
        try:
            return pickler, pickler.pack_board((board, moves))
        except ParsearchError:
            raise
        except Exception as error:
            raise _board_error(board, None, error) from None

    def _note_cached_objects(self) -> None:
        """Nothing watches these for changes, and they may be newer than the game's pickle."""
        new = [
            each
            for cache in self._caches
            for each in caches.contents_of(cache)
            if id(each) not in self._cached
        ]
        for part in parts_of(new)[1:]:
            self._cached[id(part)] = part
            if not self.cargo.has(part) and type(part) not in (tuple, frozenset):
                self._places.pop(id(part), None)

    def missing_from(self, pickler: Pickler) -> list[Any]:
        """What a board's pickle, or the game's own, holds that belongs in the game's cargo and is not."""
        met = (part for key, (_, part) in pickler.memo.copy().items() if key in self._cached)
        cached = [part for part in met if type(part) not in (tuple, frozenset) and not isinstance(part, type)]
        needed: Iterable[Any] = (*self._code, *self.cargo.found_by_looking(), *pickler.code, *cached)
        return [part for part in needed if not self.cargo.has(part)]


def _without_state(part: Any) -> Any:
    """A function's closure may hold the board, so only its code goes with the game."""
    if type(part) is not FunctionType or not held_by(part):
        return part
    cells = tuple(CellType() for _ in part.__closure__ or ())
    return FunctionType(part.__code__, part.__globals__, closure=cells)


def _board_error(board: Board, part: object, error: Exception) -> GameError:
    game, attributes = type(board).__name__, getattr(board, "__dict__", {})
    holders = [f"{game}.{name}" for name, value in attributes.items() if id(part) in map(id, parts_of(value))]
    what = holders[0] if holders else f"a {game} or a move from its legal_moves()"
    return GameError(
        f"{what} cannot be pickled for the workers ({error}); keep it off the board, "
        "leave it out in __getstate__, or use workers=1"
    )
