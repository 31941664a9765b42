"""Turns the first argument of one of NumPy's functions into an array before the function is called.

A list may give arrays of several classes. Converted within the function, they would share its one version,
and their shapes would join into a tuple of any length.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from parsearch.compiler.library.arrays.nesting import array_from, in_numpy, row_from

KEEPS_CONSTANTS = True  # for the function to keep, if it does


Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _converting(convert: Any) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(a: Any = None, *arguments: Any, m: Any = None, array: Any = None, **keywords: Any) -> Any:
            first = m if m is not None else array if array is not None else a  # NumPy's names for it
            return function(convert(first), *arguments, **keywords)

        return call

    return decorate


on_array = _converting(array_from)
on_array_or_number = _converting(in_numpy)
on_row = _converting(row_from)
