"""Finds the code to write for a function that a module only declares."""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import Any

from parsearch.compiler.translate.values import Value

Code = Callable[..., Value]


class Implementations(dict[Any, Code]):
    def __init__(self, declarations: ModuleType) -> None:
        self._declarations = declarations

    def add(self, code: Code) -> Code:
        """A decorator. `_name` writes the code of the function that is declared as `name`."""
        self[getattr(self._declarations, code.__name__.removeprefix("_"))] = code
        return code
