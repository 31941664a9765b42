"""A digest of a game's code and of every constant that it reaches, to tell when it has changed."""

from __future__ import annotations

import functools
import hashlib
import pickle
import sys
import sysconfig
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

_GAMES_REMEMBERED = 64
_ABSENT = object()
_BOOKKEEPING = frozenset(
    {"__dict__", "__weakref__", "__doc__", "__slotnames__", "_abc_impl", "__annotations__", "__firstlineno__"}
)


class Fingerprint:
    """Walks a class once, and afterwards tells cheaply whether anything on the walk was replaced."""

    def __init__(self, game: type) -> None:
        self.classes: list[type] = []
        """The user's own classes on the walk."""
        self.modules: set[str] = set()
        """The user's own modules on the walk."""
        self._hasher = hashlib.sha256()
        self._seen: set[int] = set()
        self._bindings: list[tuple[Mapping[str, Any], str, object]] = []
        self._sizes: list[tuple[type, int]] = []
        self._cells: list[tuple[Any, object]] = []
        self._mutables: list[tuple[object, bytes]] = []
        self._visit(game)
        self.digest = self._hasher.hexdigest()

    def is_current(self) -> bool:
        return (
            all(names.get(name, _ABSENT) is value for names, name, value in self._bindings)
            and all(len(vars(owner)) == size for owner, size in self._sizes)
            and all(cell.cell_contents is value for cell, value in self._cells)
            and all(content_of(value) == content for value, content in self._mutables)
        )

    def _note(self, *facts: object) -> None:
        self._hasher.update(repr(facts).encode(errors="backslashreplace"))

    def _follow(self, names: Mapping[str, Any], name: str) -> None:
        self._bindings.append((names, name, names[name]))
        self._note(name)
        self._visit(names[name])

    def _visit(self, value: Any) -> None:
        value = getattr(value, "py_func", value) if callable(value) else value  # a function under numba.njit
        if isinstance(value, type | FunctionType):
            self._note(value.__qualname__)
            if id(value) not in self._seen and self._is_game_code(value.__module__):
                self._seen.add(id(value))
                (self._visit_class if isinstance(value, type) else self._visit_function)(value)
            if isinstance(value, FunctionType) and hasattr(value, "__wrapped__"):
                self._visit(value.__wrapped__)
        elif isinstance(value, staticmethod | classmethod):
            self._visit(value.__func__)
        elif isinstance(value, property):
            self._visit(value.fget)
        elif isinstance(value, ModuleType):
            self._note(value.__name__)
        elif callable(value) and hasattr(value, "__wrapped__"):
            self._visit(value.__wrapped__)
        else:
            content = content_of(value)
            self._hasher.update(content)
            if not _is_immutable(value):
                self._mutables.append((value, content))

    def _is_game_code(self, module: str | None) -> bool:
        package = (module or "__main__").partition(".")[0]
        if package == "parsearch":
            return (module or "").startswith("parsearch.games")
        if package in sys.stdlib_module_names and is_installed(package):
            return False
        return package not in ("numpy", "numba")

    def _visit_class(self, owner: Any) -> None:
        if not is_installed(owner.__module__):
            self.classes.append(owner)
            self.modules.add(owner.__module__)
        members = vars(owner)
        self._sizes.append((owner, len(members)))
        for name in sorted(members.keys() - _BOOKKEEPING):
            self._follow(members, name)
        for base in owner.__bases__:
            self._visit(base)

    def _visit_function(self, function: Any) -> None:
        if not is_installed(function.__module__):
            self.modules.add(function.__module__)
        names: set[str] = set()
        for code in _nested_code(function.__code__):
            constants = [_ordered(value) for value in code.co_consts if not isinstance(value, CodeType)]
            self._note(code.co_code, code.co_names, code.co_varnames, code.co_argcount, constants)
            names.update(code.co_names)
        for default in (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()):
            self._visit(default)
        for cell in function.__closure__ or ():
            try:
                self._cells.append((cell, cell.cell_contents))
            except ValueError:  # a variable that is not yet assigned
                continue
            self._visit(cell.cell_contents)
        self._visit_names(function.__globals__, sorted(names), set())

    def _visit_names(self, scope: Mapping[str, Any], names: list[str], entered: set[str]) -> None:
        """Follow those of `names` that `scope` holds, into the modules that they name too."""
        for name in names:
            if name in scope:
                self._follow(scope, name)
                value = scope[name]
                is_new_module = isinstance(value, ModuleType) and value.__name__ not in entered
                if is_new_module and self._is_game_code(value.__name__):
                    if not is_installed(value.__name__):
                        self.modules.add(value.__name__)
                    self._visit_names(vars(value), names, entered | {value.__name__})


_remembered: OrderedDict[type, Fingerprint] = OrderedDict()
_lock = threading.Lock()


def fingerprint(game: type) -> Fingerprint:
    """The fingerprint of `game` as it stands now."""
    with _lock:
        known = _remembered.pop(game, None)
        _remembered[game] = known if known and known.is_current() else Fingerprint(game)
        if len(_remembered) > _GAMES_REMEMBERED:
            _remembered.popitem(last=False)
        return _remembered[game]


def content_of(value: object) -> bytes:
    """Bytes that are equal for two values only if the values are alike."""
    try:
        return pickle.dumps(value, protocol=5)
    except Exception:
        pass
    if isinstance(value, Mapping):
        return b"".join(content_of(item) for pair in value.items() for item in pair)
    if isinstance(value, list | tuple):
        return b"[" + b",".join(map(content_of, value)) + b"]"
    if isinstance(getattr(value, "__dict__", None), dict) and not callable(value):
        return repr(value).encode(errors="backslashreplace") + repr(vars(value)).encode(errors="replace")
    return object.__repr__(value).encode()


@functools.lru_cache(maxsize=1024)
def is_installed(module: str | None) -> bool:
    """Whether a module comes with Python or an installed package, so that any worker can import it."""
    name = module or "__main__"
    if name.partition(".")[0] == "parsearch" or name in sys.builtin_module_names:
        return True
    path = getattr(sys.modules.get(name), "__file__", None)
    if name == "__main__" or path is None:
        return False
    in_package_folder = "site-packages" in path or "dist-packages" in path
    return in_package_folder or not path.endswith(".py") or path.startswith(sysconfig.get_path("stdlib"))


def _nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested_code(constant)


def _ordered(constant: object) -> object:
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant


def _is_immutable(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_immutable, value))
    if hasattr(value, "flags") and hasattr(value, "dtype"):
        return not value.flags.writeable
    return value is None or isinstance(value, int | float | str | bytes | range)
