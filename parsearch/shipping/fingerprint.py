"""A digest of a game's code and of every constant that it reaches, to tell when it has changed."""

from __future__ import annotations

import dis
import functools
import hashlib
import itertools
import sys
import sysconfig
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Container, Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from parsearch.board.compiled import compiled_fields
from parsearch.shipping.content import read_content

_GAMES_REMEMBERED = 64
_ABSENT = object()
_BOOKKEEPING = frozenset(
    {"__dict__", "__weakref__", "__doc__", "__slotnames__", "_abc_impl", "__annotations__", "__firstlineno__"}
)
_serials = itertools.count()


class Fingerprint:
    """Walks a class or function once, and afterwards tells cheaply whether anything on the walk changed."""

    def __init__(self, start: Any) -> None:
        self.serial = next(_serials)
        """Differs even between walks that found different objects with the same content."""
        self.classes: list[type] = []
        """The user's own classes on the walk."""
        self.modules: set[str] = set()
        """The user's own modules on the walk."""
        self.objects: dict[int, object] = {}
        """The classes, functions and instances on the walk, by `id`."""
        self.names: set[str] = set()
        """The globals, attributes and modules that the code on the walk names."""
        # A library can only change what it is compiled into, or a game of its own.
        self._enters_libraries = isinstance(start, type) and compiled_fields(start) is not None
        self._own_packages = {_package(part.__module__) for part in getattr(start, "__mro__", ())}
        self._hasher = hashlib.sha256()
        self._entered: dict[int, int] = {}
        self._waiting: deque[Any] = deque()
        self._bindings: dict[tuple[int, str], tuple[Mapping[str, Any], str, object]] = {}
        self._members: list[tuple[Mapping[str, Any], set[str]]] = []
        self._attributes: list[tuple[object, str, object]] = []
        self._mutables: dict[int, tuple[object, bytes]] = {}
        self._visit_code(start, lambda module: True)
        while self._waiting:
            code = self._waiting.popleft()
            (self._enter_class if isinstance(code, type) else self._enter_function)(code)
        self.digest = self._hasher.hexdigest()

    def is_current(self) -> bool:
        for names, name, value in self._bindings.values():
            if names.get(name, _ABSENT) is not value:
                return False
        for owner, name, value in self._attributes:
            if getattr(owner, name) is not value:
                return False
        return all(known.issuperset(members) for members, known in self._members) and all(
            read_content(value).data == data for value, data in self._mutables.values()
        )

    def _note(self, *facts: object) -> None:
        self._hasher.update(repr(facts).encode(errors="backslashreplace"))

    def _follow(self, names: Mapping[str, Any], name: str) -> None:
        value = names.get(name, _ABSENT)
        self._bindings[id(names), name] = names, name, value
        if value is not _ABSENT:
            self._note(name)
            self._visit(value)

    def _visit(self, value: Any) -> None:
        value = getattr(value, "py_func", value) if callable(value) else value  # a function under numba.njit
        if isinstance(value, type | FunctionType):
            self._visit_code(value, self._is_game_code)
        elif isinstance(value, staticmethod | classmethod):
            self._visit(value.__func__)
        elif isinstance(value, property):
            for accessor in (value.fget, value.fset):
                self._visit(accessor)
        elif isinstance(value, functools.cached_property):
            self._visit(value.func)
        elif isinstance(value, ModuleType):
            self.names.add(value.__name__)
            self._note(value.__name__)
        else:
            self._visit_data(value)

    def _visit_data(self, value: object) -> None:
        content = read_content(value)
        self._hasher.update(content.data)
        if not _is_immutable(value):
            self._mutables[id(value)] = value, content.data
        for part in content.parts:
            self.objects[id(part)] = part
            if isinstance(part, type | FunctionType):
                self._visit_code(part, self._is_own_code)

    def _visit_code(self, code: Any, is_wanted: Callable[[str | None], bool]) -> None:
        self.objects[id(code)] = code
        if id(code) not in self._entered:
            if is_wanted(code.__module__):
                self._entered[id(code)] = len(self._entered)
                self._waiting.append(code)
            elif isinstance(code, FunctionType) and hasattr(code, "__wrapped__"):
                self._visit(code.__wrapped__)
        self._note(code.__qualname__, self._entered.get(id(code)))

    def _is_own_code(self, module: str | None) -> bool:
        if _package(module) == "parsearch":
            return (module or "").startswith("parsearch.games")
        if not is_installed(module):
            return True
        return _package(module) in self._own_packages and _package(module) not in sys.stdlib_module_names

    def _is_game_code(self, module: str | None) -> bool:
        package = _package(module)
        is_library = package not in sys.stdlib_module_names and package not in ("numpy", "numba", "parsearch")
        return (is_library and self._enters_libraries) or self._is_own_code(module)

    def _enter_class(self, owner: Any) -> None:
        if not is_installed(owner.__module__):
            self.classes.append(owner)
            self.modules.add(owner.__module__)
        members = vars(owner)
        self._members.append((members, {*members, *_BOOKKEEPING}))
        for name in sorted(members.keys() - _BOOKKEEPING):
            self._follow(members, name)
        for base in owner.__bases__:
            self._visit(base)

    def _enter_function(self, function: Any) -> None:
        if not is_installed(function.__module__):
            self.modules.add(function.__module__)
        self._attributes += [
            (function, name, getattr(function, name)) for name in ("__code__", "__defaults__")
        ]
        reading = _read_code(function.__code__)
        self._hasher.update(reading.digest)
        self.names.update(reading.names)
        for default in (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()):
            self._visit(default)
        for name in sorted(vars(function)):
            self._follow(vars(function), name)
        used = [function.__globals__.get(name) for name in reading.globals]
        for name in reading.globals:
            self._follow(function.__globals__, name)
        for cell in function.__closure__ or ():
            try:
                used.append(cell.cell_contents)
            except ValueError:  # a variable that is not yet assigned
                continue
            self._attributes.append((cell, "cell_contents", used[-1]))
            self._visit(used[-1])
        self._enter_modules(used, reading.names)

    def _enter_modules(self, values: list[Any], names: list[str]) -> None:
        """Follow those of `names` that the modules among `values` hold, into further modules too."""
        entered: set[str] = set()
        while values:
            module = values.pop()
            if not isinstance(module, ModuleType) or module.__name__ in entered:
                continue
            entered.add(module.__name__)
            if self._is_game_code(module.__name__):
                if not is_installed(module.__name__):
                    self.modules.add(module.__name__)
                for name in sorted(vars(module).keys() & names):
                    self._follow(vars(module), name)
                    values.append(vars(module)[name])


_remembered: OrderedDict[type, Fingerprint] = OrderedDict()
_lock = threading.RLock()


def fingerprint(game: type) -> Fingerprint:
    """The fingerprint of `game` as it stands now."""
    with _lock:
        known = _remembered.pop(game, None)
        _remembered[game] = known if known and known.is_current() else Fingerprint(game)
        if len(_remembered) > _GAMES_REMEMBERED:
            _remembered.popitem(last=False)
        return _remembered[game]


def content_of(value: object, constants: Container[int] = ()) -> bytes:
    """Bytes that are equal for two values only if they, and the user's code in them, are alike.

    A part whose `id` is in `constants` must be the very same object.
    """
    data, parts = read_content(value)
    for place, part in enumerate(parts):
        if id(part) in constants:
            data += b" %d=%d" % (place, id(part))
        if isinstance(part, type) and not is_installed(part.__module__):
            data += fingerprint(part).digest.encode()
        elif isinstance(part, FunctionType) and (
            "<" in part.__qualname__ or not is_installed(part.__module__)
        ):
            data += Fingerprint(part).digest.encode()
    return data


@functools.lru_cache(maxsize=1024)
def is_installed(module: str | None) -> bool:
    """Whether a module comes with Python or an installed package, so that any worker can import it."""
    name = module or "__main__"
    if _package(name) == "parsearch" or name in sys.builtin_module_names:
        return True
    path = getattr(sys.modules.get(name), "__file__", None)
    if name == "__main__" or path is None:
        return False
    in_package_folder = "site-packages" in path or "dist-packages" in path
    return in_package_folder or not path.endswith(".py") or path.startswith(sysconfig.get_path("stdlib"))


def _package(module: str | None) -> str:
    return (module or "__main__").partition(".")[0]


class _Reading(NamedTuple):
    digest: bytes
    globals: list[str]
    names: list[str]
    """Of globals and attributes. `self.board` must not pass for a script's global `board`."""


@functools.lru_cache(maxsize=1024)
def _read_code(outer: CodeType) -> _Reading:
    hasher, global_names, names = hashlib.sha256(), set(), set[str]()
    for code in _nested_code(outer):
        constants = [_ordered(value) for value in code.co_consts if not isinstance(value, CodeType)]
        hasher.update(
            ascii(
                (
                    code.co_code,
                    code.co_names,
                    code.co_varnames,
                    code.co_argcount,
                    code.co_exceptiontable,
                    constants,
                )
            ).encode()
        )
        names.update(code.co_names)
        for step in dis.get_instructions(code):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                global_names.add(step.argval)
    return _Reading(hasher.digest(), sorted(global_names), sorted(names))


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that a function's code names."""
    return _read_code(code).names


def _nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested_code(constant)


def _ordered(constant: object) -> object:
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant


def _is_immutable(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_immutable, value))
    if hasattr(value, "flags") and hasattr(value, "dtype"):
        return not value.flags.writeable
    return value is None or isinstance(value, int | float | str | bytes | range)
