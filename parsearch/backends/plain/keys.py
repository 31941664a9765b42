"""A plain position's key where the game has no injective hash: a digest of its form, of 128 bits.

Two processes never give one digest to different positions. Whatever only this process can name, such as an
object by its address, is marked as its own, so that such a position is merely not shared.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from typing import Any

from parsearch.backends.plain.flat_form import FlatForm
from parsearch.board.compiled import form_of_position
from parsearch.board.protocol import Board
from parsearch.reflection.constants import constants_of
from parsearch.reflection.fingerprint import ContentNames
from parsearch.reflection.form import Form, public_name

_THIS_PROCESS = os.urandom(16).hex()


class FormKeys:
    """For one search."""

    def __init__(self, game: type[Board], shared_names: Mapping[int, str]) -> None:
        """`shared_names` are by `id`, for the objects that every worker has a counterpart of."""
        self._own_names, self._shared_names = ContentNames(constants_of(game)), shared_names
        self.flat_form = FlatForm(game, self._name_of)
        self.longest_form = 0

    def of_position(self, board: Board) -> int:
        data = self.flat_form.of(board) or form_of_position(board, _MarkedForm(board, self._name_of)).encode()
        return _digest(data)

    def of_whole(self, board: Board) -> int:
        """With all that the board holds, for a game whose own `__eq__` alone knows what matters."""
        try:
            form = _MarkedForm(None, self._name_of).of(board)
        except RecursionError:
            form = os.urandom(16).hex()
        self.longest_form = max(self.longest_form, len(form))
        return _digest(form.encode())

    def _name_of(self, value: Any) -> str | None:
        name = self._own_names(value)
        if name is None or name == public_name(value):
            return name
        return self._shared_names.get(id(value)) or name + _THIS_PROCESS


class _MarkedForm(Form):
    def _unreadable(self, value: object) -> str:
        return super()._unreadable(value) + _THIS_PROCESS


def _digest(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=16).digest())
