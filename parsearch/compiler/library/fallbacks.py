"""What the translator calls where an operation has no shorter way."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.comparing import is_same
from parsearch.compiler.library.primitives import in_any_order


def is_among(items: Any, wanted: Any) -> bool:
    for item in in_any_order(items):
        if is_same(item, wanted):
            return True
    return False


def member_with_value(members: Any, value: Any) -> Any:
    for member in members:
        if member is value or member.value == value:
            return member
    raise ValueError("no member of the enum has this value")


def values_for(mapping: Any, keys: Any) -> Any:
    """For a pattern: the values under all the keys, or None."""
    if len(keys) == 0:
        return ()
    if keys[0] not in mapping:
        return None
    others = values_for(mapping, keys[1:])
    return None if others is None else (mapping[keys[0]],) + others  # noqa: RUF005
