"""Tells whether the table of an earlier search holds for a board.

An author's equality or hash may leave out settings, such as a size or a handicap, and nothing marks those.
So a table is kept only if each single difference between the two boards is one that equality sees, or if
moves lead from one to the other.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import threading
from collections import Counter, deque
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple, cast

from parsearch.board.chance import options_of
from parsearch.board.compiled import final_fields
from parsearch.board.fields import derived_fields
from parsearch.board.protocol import Board
from parsearch.board.repetition import HISTORY, untracked, without_history
from parsearch.identity.positions import is_keyed_by_form
from parsearch.identity.rules import GUESSES, RULES
from parsearch.identity.shared_state import refuse_shared_state
from parsearch.reflection.cells import cells_in, with_cell
from parsearch.reflection.constants import constants_of
from parsearch.reflection.fingerprint import ContentNames
from parsearch.reflection.form import Form
from parsearch.reflection.reach import Reach
from parsearch.reflection.value_kinds import are_values, is_atom, state_of
from parsearch.reflection.walk import Fingerprint

_GAMES_REMEMBERED = 16
_ROOTS_REMEMBERED = 4  # for engines that take turns with other settings, as in a match
_CONTAINERS = (list, tuple, set, frozenset, dict, deque)
_DEEPEST = 8
_PLIES_APART, _MOST_MOVES = 2, 400


class _Root(NamedTuple):
    board: Board
    forms: dict[str, str]


class _Unsure(Exception):
    pass


_lock = threading.Lock()


def key_of_game(game: type[Board]) -> str:
    """Workers keep a game while this stays the same. What it reads from files may change at any time."""
    walk = constants_of(game).walk
    return f"{walk.digest}:{os.urandom(8).hex() if _reads_files(walk, cast(Any, game)) else walk.serial}"


@functools.lru_cache(maxsize=8)
def _reads_files(walk: Fingerprint, game: Any) -> bool:
    if not any(each.reads_files for each in walk.readings.values()):
        return False
    return any(each.reads_files for each in Reach.of(game, RULES | GUESSES, walk.classes).readings.values())


def plain_settings(board: Board) -> str:
    if not is_keyed_by_form(type(board)):
        return settings_of(board)
    final = [getattr(board, name, None) for name in final_fields(type(board))]
    text = Form(board, ContentNames(constants_of(type(board)))).of(final)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def settings_of(board: Board, known: Collection[str] = ()) -> str:
    """A name that two boards get only if they may share a table, apart from the attributes `known`."""
    comparison, roots = _Comparison(without_history(board), known), _recent_roots(cast(Any, type(board)))
    alike = (name for name, root in reversed(roots.copy().items()) if comparison.may_share(root))
    name = next(alike, None) or os.urandom(8).hex()
    with _lock:
        roots.pop(name, None)
        roots[name] = _Root(comparison.board, comparison.forms)
        if len(roots) > _ROOTS_REMEMBERED:
            del roots[next(iter(roots))]
    return name


@functools.lru_cache(maxsize=_GAMES_REMEMBERED)
def _recent_roots(game: type) -> dict[str, _Root]:
    """By the name of their settings, the latest last."""
    return {}


class _Comparison:
    """Of one board with earlier roots."""

    def __init__(self, board: Board, known: Collection[str]) -> None:
        self.board, self._game, self._constants = board, type(board), constants_of(type(board))
        self._left_out = {HISTORY, "turn", *known, *derived_fields(self._game)}
        self._names = ContentNames(self._constants)
        self.forms = self._forms_of(board)

    def may_share(self, root: _Root) -> bool:
        if root.forms == self.forms:
            return True
        for test in (self._sees_each_difference, self._follows_from):
            with contextlib.suppress(Exception):  # `_Unsure`, or the game's own on a board that cannot arise
                # The earlier board may hold a part that the caller has changed since.
                if test(root) and self._forms_of(root.board) == root.forms:
                    return True
        return False

    def _forms_of(self, board: Board) -> dict[str, str]:
        state = {name: value for name, value in state_of(board).items() if name not in self._left_out}
        if isinstance(board, _CONTAINERS):
            state[""] = list(board.items() if isinstance(board, dict) else board)
        return {name: Form(board, self._names).of(value) for name, value in state.items()}

    def _sees_each_difference(self, root: _Root) -> bool:
        differing = {name for name, _ in self.forms.items() ^ root.forms.items()}
        return all(self._sees(name, getattr(root.board, name)) for name in differing)

    def _sees(self, name: str, old: Any) -> bool:
        new, seen_bits = getattr(self.board, name), _seen_bits(self._constants.walk)
        if are_bits := _are_bits(new, old):  # a bitboard has many, so each is tried only once
            old = new ^ (new ^ old) & ~seen_bits[name]
        for value in self._hybrids(new, old, _DEEPEST):
            object.__setattr__(twin := self.board.clone(), name, value)
            if self._equals(twin):
                return False
        seen_bits[name] |= new ^ old if are_bits else 0
        return True

    def _hybrids(self, new: Any, old: Any, levels: int) -> Iterator[Any]:
        """`new` again and again, each time with one of the differences of `old`. There must be some."""
        are_like_atoms = is_atom(new) and is_atom(old) and _length(new) == _length(old)
        if _are_bits(new, old):
            yield from (new ^ 1 << bit for bit in range((new ^ old).bit_length()) if (new ^ old) >> bit & 1)
        elif are_like_atoms or id(new) in self._constants:
            yield old
        elif type(new) is not type(old) or not levels:
            raise _Unsure
        elif isinstance(new, set | frozenset) and new != old and are_values(new ^ old):
            yield from (new ^ {member} for member in new ^ old)
        else:
            ours, theirs = cells_in(new) or {}, cells_in(old) or {}
            differing = [key for key in ours if self._form(ours[key]) != self._form(theirs.get(key))]
            if list(ours) != list(theirs) or not differing:
                raise _Unsure
            for key in differing:
                for cell in self._hybrids(ours[key], theirs[key], levels - 1):
                    yield with_cell(new, key, cell)

    def _form(self, value: object) -> str:
        return Form(None, self._names).of(value)

    def _equals(self, other: Board) -> bool:
        if self._game.hash_is_injective:
            return other.__hash__() == self.board.__hash__()
        return bool(other == self.board)

    def _follows_from(self, root: _Root) -> bool:
        refuse_shared_state(root.board)
        play, outcome_of = untracked(self._game, "play"), untracked(self._game, "outcome")
        waiting = [(root.board, 0)]
        for board, plies in waiting:
            if plies == _PLIES_APART or len(waiting) >= _MOST_MOVES:
                break
            twin = board.clone()
            for move in options_of(twin) if outcome_of(twin) is None else ():
                play(child := twin.clone(), move)
                if self._equals(child) and self._forms_of(child) == self.forms:
                    return True
                waiting.append((child, plies + 1))
        return False


@functools.lru_cache(maxsize=8)
def _seen_bits(walk: Fingerprint) -> Counter[str]:
    return Counter()


def _are_bits(new: Any, old: Any) -> bool:
    """One number may hold several things."""
    return type(new) is int and type(old) is int and min(new, old) >= 0


def _length(atom: object) -> int:
    """A text may be a row of cells, as many as a setting says."""
    return len(atom) if isinstance(atom, str | bytes) and len(atom) > 1 else 0
