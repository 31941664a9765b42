"""A worker's end: rebuilds a game and its boards, and makes its imports find the caller's modules."""

from __future__ import annotations

import builtins
import gc
import importlib
import io
import operator
import pickle
import sys
import weakref
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from parsearch.board.protocol import Board
from parsearch.errors import GameError
from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.installed import is_installed, is_own_file, package_of
from parsearch.shipping.cargo import bundled_libraries, file_of

_AT_START, _PATH_AT_START = frozenset(sys.modules), tuple(sys.path)
_WITHOUT_A_NAME = (str, bytes, tuple, frozenset, list, dict, set)

_modules: dict[int, ModuleType] = {}  # of the present game, by the id of their globals
_displaced: dict[str, ModuleType | None] = {}  # by those, from `sys.modules`


class Receiver:
    """A process has one at a time."""

    def __init__(self, packed_game: bytes) -> None:
        _forget_users_modules()
        unpickler = _Unpickler(packed_game, {})
        sys.path[:] = dict.fromkeys([*_PATH_AT_START, *unpickler.load()])
        importlib.invalidate_caches()
        self.game: type[Board] = unpickler.load()[0]
        self._with_game = unpickler.memo.copy()
        self._with_board: Mapping[int, object] = {}
        gc.collect()  # a cycle makes pickle build a class twice, and its base would list both

    def unpack(self, packed: bytes) -> tuple[Board, list[Any]]:
        unpickler = _Unpickler(packed, self._with_game)
        position: tuple[Board, list[Any]] = unpickler.load()
        self._with_board = unpickler.memo.copy()
        return position

    def object_names(self) -> dict[int, str]:
        """By `id`, for all that came with the class or with the last board. Every receiver gives the same."""
        with_game = (item for item in self._with_game.items() if type(item[1]) not in _WITHOUT_A_NAME)
        names = {id(part): f"board {place}" for place, part in self._with_board.items()}
        return names | {id(part): f"class {place}" for place, part in with_game}


class _Unpickler(pickle.Unpickler):
    def __init__(self, packed: bytes, with_game: Mapping[int, object]) -> None:
        super().__init__(io.BytesIO(packed))
        self._with_game = with_game

    def persistent_load(self, place: int | str) -> object:
        return sys.intern(place) if isinstance(place, str) else self._with_game[place]


def _forget_users_modules() -> None:
    """Those of the last game, and any that it has imported from their files."""
    libraries = set(bundled_libraries())
    for name in sys.modules.keys() - _AT_START:
        file = file_of(sys.modules[name])
        if file and not is_installed(name) and is_own_file(file) and package_of(name) not in libraries:
            del sys.modules[name]
    for name, module in _displaced.items():
        sys.modules.pop(name, None)
        sys.modules.update({name: module} if module and name in _AT_START else {})
    _displaced.clear()
    _modules.clear()


# What a pickle calls


def install_modules(modules: dict[str, ModuleType]) -> None:
    _displaced.update({name: sys.modules.get(name) for name in modules})
    sys.modules.update(modules)


def new_globals(facts: dict[str, Any], left_out: set[str]) -> dict[str, Any]:
    """Those of a new module, which lacks the members that no code of the game names."""
    module = ModuleType(name := str(facts.get("__name__")))

    def missing(member: str) -> None:
        if member in left_out:
            raise GameError(
                f"workers lack {name}.{member}, since no method names it; name it, or use workers=1"
            )
        raise AttributeError(f"module {name!r} has no attribute {member!r}")

    vars(module).update(facts, __builtins__=vars(builtins), **{"__getattr__": missing} if left_out else {})
    _modules[id(vars(module))] = module
    return vars(module)


def module_of(variables: dict[str, Any]) -> ModuleType:
    return _modules[id(variables)]


def new_reference(target: object) -> weakref.ref[Any]:
    """For None, a dead one."""
    return weakref.ref(set() if target is None else target)


def set_on_class(kind: Any, name: str, value: Any) -> None:
    if name != "_abc_impl":
        type.__setattr__(kind, name, value)
        return
    for subclass in value:  # cloudpickle's name for those that were registered
        kind.register(subclass)


def set_attribute(owner: object, name: str, value: Any) -> None:
    vars(owner)[name] = value


def set_in_closure(function: Any, name: str, value: Any) -> None:
    function.__closure__[function.__code__.co_freevars.index(name)].cell_contents = value


def from_its_file(module: str, name: str, digest: str) -> object:
    reason = f"workers must import {module}.{name} from its file"
    try:
        found = operator.attrgetter(name)(importlib.import_module(module))
    except (ImportError, AttributeError) as error:
        raise GameError(f"{reason} ({error}); move it to a module of its own, or use workers=1") from None
    if fingerprint(found).digest != digest:
        raise GameError(f"{reason}, but it has changed; start the program again, or use workers=1")
    return found


def ignore(*_: object) -> None:
    """For a state whose unpickling has done all the work."""
