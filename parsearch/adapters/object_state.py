"""A key for the state of another library's game."""

from __future__ import annotations

import hashlib
from types import FunctionType
from typing import Any

from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.form import StrictForm, public_name


def key_of(value: Any) -> int:
    """A 256-bit digest, alike in every process. Raises `TypeError` for a part that hides its state."""
    text = StrictForm(name_of=_name).of(value)
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=32).digest())


def _name(value: Any) -> str | None:
    return fingerprint(value).local_digest if type(value) is FunctionType else public_name(value)
