"""How a game travels to a worker: its class once, and after that only its boards.

A user's own modules go by value, so that a worker runs the very code that the caller has, even from a
script, a notebook or a file that has since been edited.
"""

from __future__ import annotations

import contextlib
import functools
import io
import marshal
import pickle
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, ForwardRef

import cloudpickle

from parsearch.board.protocol import Board
from parsearch.errors import GameError
from parsearch.reflection.fingerprint import fingerprint, walk_of_module
from parsearch.reflection.installed import is_installed
from parsearch.reflection.walk import Fingerprint
from parsearch.shipping.late_bindings import LateBindings

_registry_lock = threading.RLock()
_CACHED_FUNCTION = type(functools.cache(len))


class Shipper:
    """Packs one class, as it stood when this was made, and any number of its boards.

    What travels with the class stays one object, so `move is PASS` holds in a worker as it does here.
    """

    def __init__(self, game: type[Board]) -> None:
        walk = fingerprint(game)
        self._modules = walk.modules
        try:
            self.packed_game = self._pack_game(game, walk)
        except Exception:  # it reaches a lock, say; a worker may still be able to import it
            self._modules = set()
            try:
                self.packed_game = self._pack_game(game, walk)
            except Exception as error:
                raise GameError(
                    f"the class {game.__name__} cannot be pickled for the workers ({error}); keep that "
                    "object out of what its methods use, move the class to an importable module, "
                    "or use workers=1"
                ) from None

    def _pack_game(self, game: type[Board], walk: Fingerprint) -> bytes:
        stream = io.BytesIO()
        pickler = _Pickler(stream, {})
        pickler.dump([str(Path(entry).absolute()) for entry in sys.path])
        with _registry_lock, self._by_value(self._modules):
            pickler.dump_code_first(game)
            self._shipped = [game, *(part for part in pickler.met if id(part) in walk.objects)]
            pickler.dump(self._shipped)  # as references into the pickle before
        self._places = {id(part): place for place, part in enumerate(self._shipped)}
        return stream.getvalue()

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
        packed, met = self._dumps_with(value, self._modules)
        held = [part for part in met if isinstance(part, ModuleType) and not is_installed(part.__name__)]
        if further := {name for module in held for name in walk_of_module(module).modules} - self._modules:
            with contextlib.suppress(Exception):  # a worker may still be able to import them
                return self._dumps_with(value, self._modules | further)[0]
        return packed

    def _dumps_with(self, value: object, modules: set[str]) -> tuple[bytes, list[object]]:
        stream = io.BytesIO()
        pickler = _Pickler(stream, self._places)
        with _registry_lock, self._by_value(modules):
            pickler.dump_code_first(value)
        return stream.getvalue(), pickler.met

    @contextlib.contextmanager
    def _by_value(self, wanted: set[str]) -> Iterator[None]:
        """The caller takes the lock, since Ctrl-C can leave a generator suspended with one held."""
        names = wanted - cloudpickle.list_registry_pickle_by_value() - {"__main__"}
        modules = [sys.modules[name] for name in names if name in sys.modules]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, stream: io.BytesIO, places: dict[int, int]) -> None:
        super().__init__(stream)
        self._places = places
        self._late = LateBindings()
        self.met: list[object] = []

    def dump_code_first(self, value: object) -> None:
        self.dump(self._late.around(value))

    def reducer_override(self, value: Any) -> Any:
        if id(value) in self._places:
            return _shipped, (self._places[id(value)],)
        if isinstance(value, CodeType):  # cloudpickle would drop its file name, which tracebacks need
            return marshal.loads, (marshal.dumps(value),)
        if type(value) is ForwardRef:  # from Python 3.14 it holds its whole module and class
            return ForwardRef, (value.__forward_arg__,)
        self.met.append(value)
        if isinstance(value, _CACHED_FUNCTION) and not is_installed(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())  # pickle would only name it
        if type(value) is functools.cached_property:  # it holds a lock before Python 3.12
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        original = _with_readable_annotations(value) if type(value) is FunctionType else value
        return self._late.hold_back(value, super().reducer_override(original))


def _with_readable_annotations(function: FunctionType) -> FunctionType:
    """cloudpickle evaluates them, which fails for a name that only a type checker imports."""
    with contextlib.suppress(Exception):
        function.__annotations__  # noqa: B018
        return function
    module = sys.modules.get(function.__module__)
    if is_installed(function.__module__) and module is not None and "<" not in function.__qualname__:
        return function  # it goes by name
    parts = function.__globals__, function.__name__, function.__defaults__, function.__closure__
    twin = FunctionType(function.__code__, *parts)
    for name in ("__qualname__", "__module__", "__doc__", "__kwdefaults__", "__dict__"):
        setattr(twin, name, getattr(function, name))
    return twin


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _shipped(place: int) -> object:
    raise pickle.UnpicklingError("a packed board can be read only by Receiver.unpack")


class Receiver:
    """The other end of a `Shipper`."""

    def __init__(self, packed_game: bytes) -> None:
        unpickler = pickle.Unpickler(io.BytesIO(packed_game))
        sys.path += [entry for entry in unpickler.load() if entry not in sys.path]  # added since we started
        self.game: type[Board] = unpickler.load()
        self._shipped: list[object] = unpickler.load()
        self._last_unpacked: Mapping[int, object] = {}

    def unpack(self, packed: bytes) -> tuple[Board, list[Any]]:
        unpickler = _BoardUnpickler(packed, self._shipped)
        position: tuple[Board, list[Any]] = unpickler.load()
        self._last_unpacked = unpickler.memo.copy()
        return position

    def object_names(self) -> dict[int, str]:
        """By `id`, for all that came with the class or with the last board. Every receiver gives the same."""
        with_board = {id(part): f"board {place}" for place, part in self._last_unpacked.items()}
        return with_board | {id(part): f"class {place}" for place, part in enumerate(self._shipped)}


class _BoardUnpickler(pickle.Unpickler):
    def __init__(self, packed: bytes, shipped: list[object]) -> None:
        super().__init__(io.BytesIO(packed))
        self._shipped = shipped

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _shipped.__name__):
            return self._shipped.__getitem__
        return super().find_class(module, name)
