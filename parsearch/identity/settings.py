"""Tells whether the table of an earlier search holds for a board.

An author's equality or hash may leave out settings, such as a size or a handicap, and nothing marks those.
So a table is kept only if each single difference between the two boards is one that equality sees, or if
moves lead from one to the other.
"""

from __future__ import annotations

import functools
import hashlib
import itertools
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
from parsearch.identity.behaviour import random_positions
from parsearch.identity.positions import is_keyed_by_form
from parsearch.identity.rules import GUESSES, RULES
from parsearch.identity.shared_state import refuse_shared_state
from parsearch.reflection.cells import cells_in, with_cell
from parsearch.reflection.constants import constants_of
from parsearch.reflection.fingerprint import ContentNames
from parsearch.reflection.form import Form, form_of
from parsearch.reflection.reach import Reach
from parsearch.reflection.value_kinds import are_values, is_atom, state_of
from parsearch.reflection.walk import Fingerprint

_ROOTS_REMEMBERED = 4  # for engines that take turns with other settings, as in a match
_CONTAINERS = (list, tuple, set, frozenset, dict, deque)
_DEEPEST = 8
_TRIAL_PLIES = 1000
_PLIES_APART, _MOST_MOVES = 2, 400


class _Root(NamedTuple):
    board: Board
    forms: dict[str, str]
    settings: str


class _Unsure(Exception):
    pass


_lock = threading.Lock()
_roots: dict[type, deque[_Root]] = {}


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
    return hashlib.sha256(
        Form(board, ContentNames(constants_of(type(board)))).of(final).encode()
    ).hexdigest()[:32]


def settings_of(board: Board, known: Collection[str] = ()) -> str:
    """A name that two boards get only if they may share a table, apart from the attributes `known`."""
    game, board = type(board), without_history(board)
    comparison = _Comparison(game, {HISTORY, "turn", *known, *derived_fields(game)})
    forms = comparison.forms(board)
    with _lock:
        roots = _roots[game] = _roots.pop(game, deque())
        if len(_roots) > _ROOTS_REMEMBERED**2:
            del _roots[next(iter(_roots))]
        earlier = list(roots)
    like = next((root for root in earlier if comparison.may_share(root, board, forms)), None)
    root = _Root(board, forms, like.settings if like else os.urandom(8).hex())
    with _lock:
        others = [each for each in roots if each.settings != root.settings]
        roots.clear()
        roots += [root, *others[: _ROOTS_REMEMBERED - 1]]
    return root.settings


def unchanging_parts(board: Board, names: Collection[str], plies: int = _TRIAL_PLIES) -> dict[str, str]:
    """The numbers and labels in these attributes that random moves leave alone, by their paths."""

    def leaves(path: str, value: Any, levels: int) -> Iterator[tuple[str, str]]:
        if is_atom(value):
            yield path, form_of(value)
        elif levels:
            for key, cell in (cells_in(value) or {}).items():
                yield from leaves(f"{path}[{key!r}]", cell, levels - 1)

    positions = itertools.islice(random_positions(board), plies + 1 if names else 1)
    found = [
        {leaf for name in names for leaf in leaves(name, getattr(each, name, None), _DEEPEST)}
        for each in positions
    ]
    return dict(sorted(set.intersection(*found)))


class _Comparison:
    def __init__(self, game: type[Board], left_out: Collection[str]) -> None:
        self._game, self._left_out, self._names = game, left_out, ContentNames(constants_of(game))

    def forms(self, board: Board) -> dict[str, str]:
        state = state_of(board).items()
        forms = {
            name: Form(board, self._names).of(value) for name, value in state if name not in self._left_out
        }
        return (
            forms
            | {"": Form(board, self._names).of(list(board.items() if isinstance(board, dict) else board))}
            if isinstance(board, _CONTAINERS)
            else forms
        )

    def may_share(self, root: _Root, board: Board, forms: dict[str, str]) -> bool:
        if root.forms == forms:
            return True
        try:
            # The earlier board may hold a part that the caller has changed since.
            return self.forms(root.board) == root.forms and (
                self._sees_each_difference(root, board, forms) or self._leads_to(root.board, board, forms)
            )
        except Exception:  # the game's own code, perhaps on a board that cannot arise
            return False

    def _sees_each_difference(self, root: _Root, board: Board, forms: dict[str, str]) -> bool:
        try:
            differing = (name for name in forms | root.forms if forms.get(name) != root.forms.get(name))
            return all(self._sees(board, name, getattr(root.board, name)) for name in differing)
        except Exception:  # `_Unsure`, or the game's own on a board that cannot arise
            return False

    def _sees(self, board: Board, name: str, old: Any) -> bool:
        new, seen_bits = getattr(board, name), _seen_bits(constants_of(self._game).walk)
        if are_bits := _are_bits(new, old):  # a bitboard has many, so each is tried only once
            old = new ^ (new ^ old) & ~seen_bits[name]
        for value in self._hybrids(new, old, _DEEPEST):
            object.__setattr__(twin := board.clone(), name, value)
            if self._are_equal(twin, board):
                return False
        seen_bits[name] |= new ^ old if are_bits else 0
        return True

    def _hybrids(self, new: Any, old: Any, levels: int) -> Iterator[Any]:
        """`new` again and again, each time with one of the differences of `old`. There must be some."""
        kind = type(new)
        if _are_bits(new, old):
            yield from (new ^ 1 << bit for bit in range((new ^ old).bit_length()) if (new ^ old) >> bit & 1)
        elif (is_atom(new) and is_atom(old) and _length(new) == _length(old)) or id(new) in constants_of(
            self._game
        ):
            yield old
        elif kind is not type(old) or not levels:
            raise _Unsure
        elif isinstance(new, set | frozenset) and new != old and all(map(_is_plain, new ^ old)):
            yield from (new ^ {member} for member in new ^ old)
        else:
            ours, theirs = cells_in(new) or {}, cells_in(old) or {}
            differing = [key for key in ours if self._form(ours[key]) != self._form(theirs.get(key))]
            if list(ours) != list(theirs) or not differing:
                raise _Unsure
            for key in differing:
                yield from (
                    with_cell(new, key, each) for each in self._hybrids(ours[key], theirs[key], levels - 1)
                )

    def _form(self, value: object) -> str:
        return Form(None, self._names).of(value)

    def _are_equal(self, first: Board, second: Board) -> bool:
        return (
            first.__hash__() == second.__hash__() if self._game.hash_is_injective else bool(first == second)
        )

    def _leads_to(self, start: Board, goal: Board, forms: dict[str, str]) -> bool:
        refuse_shared_state(start)
        play, outcome_of = untracked(self._game, "play"), untracked(self._game, "outcome")
        waiting = [(start, 0)]
        for board, plies in waiting:
            if (
                plies < _PLIES_APART
                and len(waiting) < _MOST_MOVES
                and outcome_of(twin := board.clone()) is None
            ):
                for move in options_of(twin):
                    play(child := twin.clone(), move)
                    if self._are_equal(child, goal) and self.forms(child) == forms:
                        return True
                    waiting.append((child, plies + 1))
        return False


@functools.lru_cache(maxsize=8)
def _seen_bits(walk: Fingerprint) -> Counter[str]:
    return Counter()


def _are_bits(new: Any, old: Any) -> bool:
    """One number may hold several things."""
    return type(new) is int and type(old) is int and min(new, old) >= 0


def _is_plain(member: object) -> bool:
    return are_values([member])


def _length(atom: object) -> int:
    """A text may be a row of cells, as many as a setting says."""
    return len(atom) if isinstance(atom, str | bytes) and len(atom) > 1 else 0
