"""A fingerprint that one file has whether it is run, imported, or named on the command line."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NewType

from parsearch.reflection.walk import ABSENT, Fingerprint

FILE_PREFIX = "_game_"
"""Of the name of a module that is loaded by its path."""

_CLASS_OF = frozenset({"type", "__class__"})
_BARE_NAMES = frozenset({"__name__", "__qualname__"})


class AsImported(Fingerprint):
    """It knows each module by the name under which `import` would find it, unless the code may read that."""

    def _begin(self, start: object) -> None:
        self._renamed: dict[str, str] = {}
        super()._begin(start)

    @property
    def digest(self) -> str:
        real = sorted(name for name, other in self._renamed.items() if name != other)
        if not real or not self._may_read_names():
            return super().digest
        hasher = self._hasher.copy()
        hasher.update(ascii(real).encode())
        return hasher.hexdigest()

    def _may_read_names(self) -> bool:
        """As `str(type(piece))` does. The global `__name__` is on the walk like any other."""
        return "__module__" in self.words or any(
            each.makes_text and each.names & _CLASS_OF and not each.names & _BARE_NAMES
            for each in self.readings.values()
        )

    def _note(self, *facts: object) -> None:
        if len(facts) == 3:  # a class or a function, with its module and its name
            facts = facts[0], self._as_imported(facts[1]), facts[2]
        super()._note(*facts)

    def _follow(self, names: Mapping[str, Any], name: str) -> None:
        if name == "__module__":
            self._visit(self._as_imported(self._look_up(names, name)))
        else:
            super()._follow(names, name)

    def _enter_data(self, value: Any) -> None:
        if isinstance(value, NewType):
            self._visit_each([NewType, self._as_imported(value.__module__), value.__name__])
        else:
            super()._enter_data(value)

    def _as_imported(self, module: object) -> object:
        if not (type(module) is str and (module == "__main__" or module.startswith(FILE_PREFIX))):
            return module
        if module not in self._renamed:
            name = _importable_name(sys.modules.get(module)) or module
            # A file that is loaded twice has two of each class, and a board may hold both.
            self._renamed[module] = name if self._look_up(sys.modules, name) is ABSENT else module
        return self._renamed[module]


def _importable_name(module: object) -> str | None:
    if not (file := getattr(module, "__dict__", {}).get("__file__")):
        return None
    path = Path(file).absolute()
    names = [path.stem]
    for folder in path.parents:
        if not (folder / "__init__.py").is_file():
            break
        names.insert(0, folder.name)
    return ".".join(names)
