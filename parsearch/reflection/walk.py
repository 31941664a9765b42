"""The walk over all that a game's code reaches, which makes its fingerprint."""

from __future__ import annotations

import contextlib
import hashlib
import importlib.util
import itertools
import operator
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import CellType, FunctionType, ModuleType
from typing import Any

from parsearch.reflection.anatomy import CODE, Anatomy, cell_value, sketch, take_apart, watched
from parsearch.reflection.bulk_data import ATOMS, ContainerWatch, read_in_bulk
from parsearch.reflection.bytecode import Reading, read_code
from parsearch.reflection.installed import is_installed, is_own_file, package_of

ABSENT = object()
_BOOKKEEPING = frozenset(
    {
        *("__dict__", "__weakref__", "__doc__", "__slotnames__", "_abc_impl", "__firstlineno__"),
        *("__annotations__", "__annotate__", "__annotate_func__", "__annotations_cache__"),
        *("__static_attributes__", "_value2member_map_"),
    }
)
_MODULE_BOOKKEEPING = _BOOKKEEPING | {
    *("__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__", "__warningregistry__")
}
_NEVER_ENTERED = frozenset({*sys.stdlib_module_names, "numpy", "numba", "parsearch"})
_CONTAINERS = (tuple, list, dict, set, frozenset)
_STATE_OF_FUNCTION = operator.attrgetter("__code__", "__defaults__", "__kwdefaults__")
_serials = itertools.count()


class Fingerprint:
    """Walks from `start` once, and afterwards tells cheaply whether anything on the walk changed.

    It enters the user's modules, and the packages of the modules in `homes`. Other libraries matter only
    where they are compiled in, and are entered if `enters_libraries`.
    """

    def __init__(self, start: object, homes: Iterable[str] = (), enters_libraries: bool = False) -> None:
        self.serial = next(_serials)
        """Differs even between walks that found different objects with the same content."""
        self.classes: list[type] = []
        """The user's own classes on the walk."""
        self.objects: dict[int, object] = {}
        """The classes, functions and instances on the walk, by `id`."""
        self.names: set[str] = set()
        """The globals, attributes and modules that the code on the walk names."""
        self.readings: dict[FunctionType, Reading] = {}
        """Of the functions that it has entered."""
        self.bindings: dict[tuple[int, str], tuple[Mapping[str, Any], str, object]] = {}
        """The variables on the way: each with its namespace, its name and its value."""
        self._start, self._enters_libraries = start, enters_libraries
        self._own_packages = set(map(package_of, homes)) - _NEVER_ENTERED
        self._hasher = hashlib.sha256()
        self._met: dict[int, tuple[int, object]] = {}  # kept, so that no other object gets its id
        self._waiting: deque[Any] = deque()
        self._held_modules: list[tuple[ModuleType, set[str]]] = []  # with the members followed so far
        self._imported: deque[ModuleType] = deque()
        self._strings: set[str] = set()
        self._opaque_ids: list[int] = []
        self._members: list[tuple[set[str], Mapping[str, Any]]] = []  # the names allowed in each namespace
        self._functions: list[FunctionType] = []
        self._function_states: list[Any] = []  # in one flat list, which is far quicker to check
        self._checks: list[Callable[[], bool]] = []
        self._containers = ContainerWatch()
        self._begin(start)
        self._finish(self._named_members)
        self._enters_libraries = False  # or an import that the game never uses would bring in a whole library
        self._finish(self._all_members)
        while self._imported:
            self._visit(self._imported.popleft())
            self._finish(self._all_members)

    @property
    def digest(self) -> str:
        """The same in every run."""
        return self._hasher.hexdigest()

    @property
    def local_digest(self) -> str:
        """Within one process, it also tells apart objects that cannot be read, such as two connections."""
        return self.digest + "".join(f" {each}" for each in self._opaque_ids)

    @property
    def words(self) -> set[str]:
        """All that the code may use as the name of an attribute."""
        return self.names | self._strings

    @property
    def assigned(self) -> set[str]:
        """The attributes that the code sets."""
        return {name for each in self.readings.values() for name in each.set_on_self | each.set_on_others}

    @property
    def data(self) -> list[Any]:
        """What is on the walk besides code."""
        found = {
            id(each): each for each in (*(each for _, each in self._met.values()), *self._containers.views)
        }
        return [each for each in found.values() if not isinstance(each, CODE)]

    def is_current(self) -> bool:
        for names, name, value in self.bindings.values():
            if names.get(name, ABSENT) is not value:
                return False
        function_states = itertools.chain.from_iterable(map(_STATE_OF_FUNCTION, self._functions))
        try:
            return (
                all(map(operator.is_, function_states, self._function_states))
                and all(itertools.starmap(set.issuperset, self._members))
                and self._containers.is_unchanged()
                and all(map(operator.call, self._checks))
            )
        except Exception:  # it could be read before
            return False

    def _begin(self, start: object) -> None:
        self._visit(start)

    def _finish(self, wanted_members: Callable[[ModuleType], set[str]]) -> None:
        while True:
            while self._waiting:
                self._enter(self._waiting.popleft())
            for module, followed in self._held_modules:
                for name in sorted(wanted_members(module) - followed):
                    followed.add(name)
                    self._note(module.__name__)
                    self._follow(vars(module), name)
            if not self._waiting:
                return

    def _named_members(self, module: ModuleType) -> set[str]:
        return vars(module).keys() & self.words

    def _all_members(self, module: ModuleType) -> set[str]:
        """A module that is handed around may be read under any name, and by code that is not on this walk."""
        return set(vars(module)) if self._is_own(module.__name__) else set()

    def _note(self, *facts: object) -> None:
        self._hasher.update(ascii(facts).encode())

    def _note_module_on_path(self, name: str) -> None:
        self._note(name)

    def _look_up(self, names: Mapping[str, Any], name: str) -> Any:
        value = names.get(name, ABSENT)
        self.bindings[id(names), name] = names, name, value
        return value

    def _follow(self, names: Mapping[str, Any], name: str) -> None:
        value = self._look_up(names, name)
        if value is not ABSENT:
            self._note(name)
            self._visit(value)

    def _visit(self, value: object) -> None:
        if type(value) in ATOMS:
            self._visit_each([value])
            return
        if id(value) not in self._met:
            self._met[id(value)] = len(self._met), value
            self._waiting.append(value)
        self._hasher.update(b"#%d " % self._met[id(value)][0])

    def _visit_each(self, values: Sequence[object]) -> None:
        self._note(len(values))
        if bulk := read_in_bulk(values):
            self._hasher.update(bulk.data)
            self._containers.add(bulk.views)
        else:
            for value in values:
                self._visit(value)

    def _visit_watched(self, read: Callable[[Any], list[Any]], owner: object) -> None:
        anatomy = watched(read, owner)
        self._checks += anatomy.checks
        self._visit_each(anatomy.parts)

    def _is_own(self, module: str | None) -> bool:
        if package_of(module) == "parsearch":
            return (module or "").startswith("parsearch.games")
        return not is_installed(module) or package_of(module) in self._own_packages

    def _is_entered(self, module: str | None) -> bool:
        return self._is_own(module) or (self._enters_libraries and package_of(module) not in _NEVER_ENTERED)

    def _enter(self, value: Any) -> None:
        kind = type(value)  # `isinstance` would believe a proxy
        if kind not in _CONTAINERS:
            self.objects[id(value)] = value
        if issubclass(kind, type):
            self._enter_class(value)
        elif kind is FunctionType:
            self._enter_function(value)
        elif issubclass(kind, ModuleType):
            self._hold_module(value)
        else:
            self._enter_data(value)

    def _enter_data(self, value: object) -> None:
        anatomy = take_apart(value)
        self._checks += anatomy.checks
        self._containers.add(anatomy.views)
        if anatomy.is_opaque:
            self._opaque_ids.append(id(value))
        self._visit(type(value))
        self._hasher.update(b"%d " % len(anatomy.data) + anatomy.data)
        self._visit_each(anatomy.parts)
        if anatomy.members:
            self._visit_each(sorted(anatomy.members, key=self._rank_in_set))

    def _rank_in_set(self, member: object) -> tuple[int, bytes]:
        known = self._met.get(id(member)) if type(member) is not tuple else None
        return (known[0], b"") if known else (-1, sketch(member))

    def _enter_members(self, members: Mapping[str, Any], idle: frozenset[str] = _BOOKKEEPING) -> None:
        self._members.append(({*members, *idle}, members))
        for name in sorted(members.keys() - idle, key=str):
            self._follow(members, name)

    def _enter_class(self, owner: type) -> None:
        self._note("class", str(owner.__module__), owner.__qualname__)
        if owner is self._start or self._is_entered(owner.__module__):
            if not is_installed(owner.__module__):
                self.classes.append(owner)
            self._enter_members(vars(owner))
            self._visit_watched(lambda kind: [type(kind), *kind.__bases__], owner)

    def _enter_function(self, function: FunctionType) -> None:
        self._note("function", function.__module__, function.__qualname__)
        home = function.__globals__.get("__name__")  # `functools.wraps` changes `__module__`
        if not (function is self._start or self._is_entered(function.__module__) or self._is_entered(home)):
            wrapped = [vars(function).get("__wrapped__"), *map(cell_value, function.__closure__ or ())]
            self._visit_each([each for each in wrapped if type(each) is FunctionType])
            return
        reading = self.readings[function] = read_code(function.__code__)
        self.names.update(reading.names)
        self._strings.update(reading.strings)
        self._enter_state(function)
        self._enter_members(vars(function))
        for path in sorted(reading.paths):
            self._follow_path(function.__globals__, path)
        if self._is_own(home):
            for name in sorted(reading.imports):
                is_statement = name.lstrip(".") in reading.names
                self._follow_import(name, function.__globals__.get("__package__"), is_statement)
            self._follow_computed_names(function, reading)

    def _enter_state(self, function: FunctionType) -> None:
        state, cells = _STATE_OF_FUNCTION(function), function.__closure__
        closure = watched(_values_in, cells) if cells else Anatomy()
        self._functions.append(function)
        self._function_states += state
        self._checks += closure.checks
        self._visit_each([*state, *closure.parts])

    def _follow_computed_names(self, function: FunctionType, reading: Reading) -> None:
        """It may be any global of the function's, or any module of the author's beside it."""
        if any(path[-1] in ("globals", "eval", "exec") for path in reading.paths):
            self._enter_members(function.__globals__, _MODULE_BOOKKEEPING)
        if reading.computes_imports and not any(map(self._is_own, reading.imports & sys.modules.keys())):
            folder = os.path.dirname(function.__globals__.get("__file__") or "") or os.getcwd()
            self._members.append((set(sys.modules), sys.modules))
            for name, module in sorted(sys.modules.copy().items()):
                names = getattr(module, "__dict__", {})
                is_beside = str(names.get("__file__")).startswith(folder) and name != "__main__"
                if is_beside and names is not function.__globals__ and not is_installed(name):
                    self._follow_import(name, None, is_statement=False)

    def _follow_path(self, names: Mapping[str, Any], path: tuple[str, ...]) -> None:
        """`module.NAME` reads one member, so the rest of the module may change."""
        for name, member in itertools.pairwise(path):
            module = self._look_up(names, name)
            if type(module) is not ModuleType or not self._is_entered(module.__name__):
                return self._follow(names, name)
            if member not in vars(module):  # it is `__dict__`, or up to the module's `__getattr__`
                return self._follow(names, name)
            self._note_module_on_path(name)
            self.names.add(module.__name__)
            names = vars(module)
        return self._follow(names, path[-1])

    def _follow_import(self, name: str, package: str | None, is_statement: bool) -> None:
        """A module of the author's counts whether or not a move has come to import it."""
        with contextlib.suppress(Exception):  # the game's mistake only matters if a search meets it
            name = importlib.util.resolve_name(name, package)
            if is_statement and name not in sys.modules and _is_own_on_disk(name):
                importlib.import_module(name)
        module = self._look_up(sys.modules, name)
        if isinstance(module, ModuleType) and self._is_own(name):
            self._imported.append(module)

    def _hold_module(self, module: ModuleType) -> None:
        self._note("module", module.__name__)
        self.names.add(module.__name__)
        if self._is_entered(module.__name__):
            self._held_modules.append((module, set(_MODULE_BOOKKEEPING)))
            self._members.append(({*vars(module), *_MODULE_BOOKKEEPING}, vars(module)))
            self._visit(type(module))


def _is_own_on_disk(module: str) -> bool:
    """Without importing a library to find out."""
    spec = importlib.util.find_spec(package_of(module))
    return spec is not None and is_own_file(
        spec.origin or f"{next(iter(spec.submodule_search_locations or ()))}.py"
    )


def _values_in(cells: Iterable[CellType]) -> list[Any]:
    return [cell_value(cell, ABSENT) for cell in cells]
