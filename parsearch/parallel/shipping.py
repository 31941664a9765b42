"""How a game travels to a worker: its class once, and after that only its boards.

A user's own modules go by value, so that a worker runs the very code that the caller has, even from a
script, a notebook or a file that has since been edited.
"""

from __future__ import annotations

import contextlib
import io
import pickle
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import cloudpickle

from parsearch.board.fingerprint import fingerprint
from parsearch.board.protocol import Board
from parsearch.errors import GameError

_registry_lock = threading.RLock()


class Shipper:
    """Packs one class, as it stood when this was made, and any number of its boards."""

    def __init__(self, game: type[Board]) -> None:
        walk = fingerprint(game)
        self._classes = [game, *walk.classes]
        self._modules = walk.modules
        try:
            with self._by_value():
                self.packed_game: bytes = cloudpickle.dumps(self._classes)
        except Exception:  # it reaches a lock, say; a worker may still be able to import it
            self._modules = set()
            try:
                self.packed_game = cloudpickle.dumps(self._classes)
            except Exception as error:
                raise GameError(
                    f"the class {game.__name__} cannot be pickled for the workers ({error}); keep that object "
                    "out of what its methods use, move the class to an importable module, or use workers=1"
                ) from None

    def pack(self, board: Board, moves: Sequence[Any]) -> bytes:
        try:
            return self._dumps((board, moves))
        except Exception as error:
            culprits = [
                name for name, value in getattr(board, "__dict__", {}).items() if not self._can_pack(value)
            ]
            game = type(board).__name__
            what = f"{game}.{culprits[0]}" if culprits else f"a {game} or a move from its legal_moves()"
            raise GameError(
                f"{what} cannot be pickled for the workers ({error}); keep it off the board, "
                "leave it out in __getstate__, or use workers=1"
            ) from None

    def _can_pack(self, value: object) -> bool:
        try:
            self._dumps(value)
        except Exception:
            return False
        return True

    def _dumps(self, value: object) -> bytes:
        stream = io.BytesIO()
        with self._by_value():
            _BoardPickler(stream, self._classes).dump(value)
        return stream.getvalue()

    @contextlib.contextmanager
    def _by_value(self) -> Iterator[None]:
        with _registry_lock:
            names = self._modules - cloudpickle.list_registry_pickle_by_value() - {"__main__"}
            modules = [sys.modules[name] for name in names if name in sys.modules]
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
            try:
                yield
            finally:
                for module in modules:
                    cloudpickle.unregister_pickle_by_value(module)


class _BoardPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, stream: io.BytesIO, classes: list[type]) -> None:
        super().__init__(stream)
        self._classes = classes

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type) and value in self._classes:
            return _shipped_class, (self._classes.index(value),)
        return super().reducer_override(value)


def _shipped_class(index: int) -> type:
    raise pickle.UnpicklingError("a packed board can be read only by Receiver.unpack")


class Receiver:
    """The other end of a `Shipper`."""

    def __init__(self, packed_game: bytes) -> None:
        self._classes: list[Any] = pickle.loads(packed_game)
        self.game: type[Board] = self._classes[0]

    def unpack(self, packed: bytes) -> tuple[Board, list[Any]]:
        return _BoardUnpickler(packed, self._classes).load()  # type: ignore[no-any-return]


class _BoardUnpickler(pickle.Unpickler):
    def __init__(self, packed: bytes, classes: list[type]) -> None:
        super().__init__(io.BytesIO(packed))
        self._classes = classes

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _shipped_class.__name__):
            return self._classes.__getitem__
        return super().find_class(module, name)
