"""A plain board's attributes as bytes, for `SettingsWatch`."""

from __future__ import annotations

from collections.abc import Container
from types import SimpleNamespace
from typing import Any

from parsearch.board.protocol import Board
from parsearch.board.value_kinds import state_of
from parsearch.shipping.fingerprint import content_of
from parsearch.shipping.installed import is_installed

_LEVELS = 3
_RECORD_KEYS = 16  # a larger dict is more likely the cells of a board


def attributes_of(
    whole: Any, constants: Container[int], path: str = "", levels: int = _LEVELS
) -> dict[str, bytes]:
    """By name, and within an attribute that is itself a record: it may hold settings beside state.

    `constants` has the `id` of each object that the game's code names, and so can tell from its look-alikes.
    """
    fields = _record_fields(whole) if levels else None
    if fields is None:
        return {path: content_of(whole, constants)}
    identity = b"%d" % id(whole) if id(whole) in constants else b""
    contents = {path: content_of(type(whole)) + identity} if path else {}
    for name, value in fields.items():
        contents |= attributes_of(value, constants, f"{path}.{name}", levels - 1)
    return contents


def _record_fields(whole: Any) -> dict[str, Any] | None:
    kind = type(whole)
    if kind is dict:
        return whole if len(whole) <= _RECORD_KEYS and all(type(key) is str for key in whole) else None
    is_record = kind is SimpleNamespace or not any(
        is_installed(base.__module__) for base in kind.__mro__[:-1]
    )
    if not isinstance(whole, Board) and (not is_record or kind.__module__ == "builtins"):
        return None
    return state_of(whole)
