"""A plain position's key in a tablebase."""

from __future__ import annotations

import marshal
from collections import deque
from collections.abc import Collection, Mapping
from types import SimpleNamespace
from typing import Any

from parsearch.board.compiled import compiled_fields, final_fields
from parsearch.board.protocol import Board
from parsearch.board.repetition import HISTORY, without_history
from parsearch.compiler import samples
from parsearch.compiler.lasting_names import LastingNames, code_of_name
from parsearch.errors import InputError
from parsearch.identity.rules import Rules
from parsearch.reflection.form import StrictForm, Unreadable
from parsearch.reflection.value_kinds import is_cell_array, per_class, state_of
from parsearch.search.probing.keys import Keys, asked
from parsearch.search.probing.prober import Prober
from parsearch.search.probing.table_file import Contents
from parsearch.search.probing.tokens import CONTAINERS, THE_BOARD, Spelling, Tokens, whole_turn, write
from parsearch.search.score import Scale
from parsearch.search.traits import Traits

CONTENT = "(content)"
"""As a field, it stands for an adapter's name of a position, or the items of a board that is a list."""

_REMEMBERED = 1 << 18


class PlainIdentities:
    def __init__(self, root: Board, marked: Collection[str] | None) -> None:
        self.names, self._marked = LastingNames(root), marked
        self.defeats_marshal = False
        self._marks: dict[int, tuple[object, int]] = {}  # with the objects, so that their ids hold

    def forget_marks(self, board: Board) -> None:
        self._board, self._marks = board, {}

    def mark_of(self, value: Any, mark: int) -> int:
        kind = type(value)
        self.defeats_marshal |= hasattr(value, "__len__") and kind not in (list, set, frozenset, dict)
        if id(value) in self._marks:
            return self._marks[id(value)][1]
        if kind is frozenset or samples.field_names(kind) is not None:
            return 0
        if self._marked is None and self.names.is_constant(value):  # a list that the rules compare by `is`
            self.defeats_marshal = True
            return self.names.code_of(value)
        if mark and (self._marked is None or _name_for_marks(kind) in self._marked):
            self._marks[id(value)] = value, mark
        return 0

    def write_by_name(self, value: Any, tokens: Tokens) -> bool:
        if code := THE_BOARD if value is self._board else self.names.code_of(value):
            tokens.put_code(code)
        elif samples.is_plain_class(type(value)) and not isinstance(value, Board):
            return False
        elif not tokens.was_met(value):
            tokens.put_code(code_of_name("a form"))
            write(StrictForm(self._board, self.names.in_rules).of(value), tokens)
        return True


class PlainKeys(Keys):
    key: list[int]

    def __init__(
        self,
        root: Board,
        spelling: Spelling,
        marked: Collection[str] | None = None,
        settings: Mapping[str, str] | None = None,
    ) -> None:
        """A board that has other `settings` has no key."""
        self._identities = PlainIdentities(root, marked)
        super().__init__(spelling, self._identities, lambda count: [0] * count)
        self.may_differ_later = True  # it is played anew, by code that may draw random numbers
        self._rules, self._settings = Rules.of(root), settings or {}
        fields = compiled_fields(type(root)) or {}
        self._of_ints = [name for name in spelling.fields if name in fields and fields[name].is_explicit]
        self._known_names = {*state_of(root), *spelling.fields, *self._rules.ignored, HISTORY}
        left_out = {*self._rules.options(root)} - {
            *spelling.fields,
            *spelling.clock,
            *final_fields(type(root)),
        }
        self._options = {name: state_of(root)[name] for name in left_out - self._rules.ignored}
        self._remembered: dict[bytes, tuple[int, list[int]]] = {}

    def use_codec(self, table: memoryview, width: int) -> None:
        super().use_codec(table, width)
        self._remembered.clear()

    def take(self, board: Board) -> bool:
        """A position is met many times, and `marshal` tells built-in values far sooner than tokens do."""
        if not self._holds_all_of(board):
            return False
        name = self._quick_name(board)
        if name is not None and (known := self._remembered.get(name)):
            self.hash, self.key[: self.width] = known
        elif not super().take(board):
            return False
        elif name is not None and not self.has_missed and not self._identities.defeats_marshal:
            if len(self._remembered) >= _REMEMBERED:
                self._remembered.clear()
            self._remembered[name] = self.hash, self.key[: self.width]
        return not self._settings or self._rules.option_texts(board, self._settings) == self._settings

    def encode(self, board: Board) -> bool:
        try:
            self._spell(board)
        except (Unreadable, RecursionError) as error:
            what = (
                f"a {error}, whose state cannot be read"
                if isinstance(error, Unreadable)
                else "too long a chain"
            )
            raise InputError(
                f"a tablebase cannot tell {type(board).__name__}'s positions apart, since a board holds "
                f"{what}; keep that out of the board"
            ) from None
        return self.pack_tokens()

    def tokens_of(self, board: Board) -> tuple[int, ...]:
        self._spell(board)
        return tuple(self.tokens.words[: self.tokens.count])  # type: ignore[index,arg-type]

    def _spell(self, board: Any) -> None:
        holder = board = asked(without_history(board)) if self.spelling.needs_copy else board
        if self._of_ints or CONTENT in self.spelling.fields:
            values = {name: getattr(board, name) for name in self.spelling.fields if hasattr(board, name)}
            values |= {name: samples.value_at(board, name, as_ints=True) for name in self._of_ints}
            if CONTENT in self.spelling.fields:
                own_keys = self._rules.own_keys(board)
                values[CONTENT] = (
                    own_keys(board) if own_keys else list(getattr(board, "items", board.__iter__)())
                )
            holder = SimpleNamespace(**values)
        self.tokens.spell(board, holder)

    def _quick_name(self, board: Board) -> bytes | None:
        if self.spelling.needs_copy or CONTENT in self.spelling.fields:
            return None
        try:
            return marshal.dumps([whole_turn(board), *[getattr(board, x, ...) for x in self.spelling.fields]])
        except ValueError:  # not all are built in
            return None

    def _holds_all_of(self, board: Board) -> bool:
        """Whether all that the rules read beside the fields is as in the root."""
        state, stray = state_of(board), None
        for name, value in self._options.items():
            if state.get(name) is not value and state.get(name) != value:
                stray = name
        for name in () if self._known_names.issuperset(state) else sorted(state.keys() - self._known_names):
            if name in self._rules.state(board) and CONTENT not in self.spelling.fields:
                stray = name
            else:
                self._known_names.add(name)
        if stray is not None and self.is_listing:
            raise InputError(
                f"a move sets {type(board).__name__}.{stray} in a way that a tablebase does not foresee; "
                f"assign it as self.{stray}, in __init__ and in play"
            )
        return stray is None


@per_class
def _name_for_marks(kind: type) -> str:
    return kind.__qualname__ if samples.is_plain_class(kind) and not is_cell_array(kind) else CONTAINERS


def prober_of(records: memoryview, contents: Contents, board: Board, scale: Scale) -> Prober:
    keys = PlainKeys(board, contents.spelling, contents.marked, contents.settings)
    prober = Prober(Traits.of(type(board)), scale, keys)
    prober.open(records, contents)
    return prober


def has_content(board: Board) -> bool:
    return hasattr(board, "key_for_book") or isinstance(board, list | set | dict | deque)
