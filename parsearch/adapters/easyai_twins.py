"""The boards that are compiled in place of an easyAI game's.

A twin holds only what the rules can read. So one program serves whoever plays, on either side, and whatever
easyAI's loop or a display keeps on the game need not compile.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import random
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from parsearch.adapters.board_class import board_class
from parsearch.adapters.easyai_rules import EasyAIRules
from parsearch.adapters.object_state import key_of
from parsearch.board.compiled import compiled, compiled_fields
from parsearch.board.fields import Derived
from parsearch.board.protocol import Board
from parsearch.identity.behaviour import random_positions
from parsearch.reflection.bytecode import nested_code
from parsearch.reflection.copying import deep_copy
from parsearch.reflection.form import is_code
from parsearch.reflection.parts import parts_of
from parsearch.reflection.reach import SET_UP, Reach, is_special, own_bases, special_names
from parsearch.reflection.value_kinds import is_record, slots_of

_RULES = frozenset({"possible_moves", "make_move", "is_over", "switch_player", "current_player", "ttentry"})
_TELL_CLASSES = frozenset({"type", "__class__"})
_TRIAL_PLIES = 12


class _Twin(EasyAIRules):
    def play(self, move: Any) -> None:
        if self.copies_itself:
            self.game = self.game.copy()
        super().play(move)


class _TwinKeyedByEntry(_Twin):
    game: Derived[Any]

    def _enter_position(self) -> None:
        super()._enter_position()
        self._has_ended()
        self.entry = self.game.ttentry()


class _Seat:
    """A player of whose class the rules use nothing."""


def twins_of(board: EasyAIRules) -> Iterator[Board]:
    """The better first. Where `ttentry()` does not compile, the whole game may do for a key."""
    is_over, habits = board._has_ended(), _habits_of(board)
    game = _as_rules_see_it(board.game, board, habits.copy_matters)
    has_entry = hasattr(game, "ttentry")
    for base in [_TwinKeyedByEntry] * has_entry + [_Twin] * (not has_entry or habits.entry_reads_all):
        kind = board_class(
            type(board).__name__,
            base,
            game_class=board.game_class,
            score=board.score,
            scored=board.scored,
            copies_itself=habits.copy_matters,
        )
        twin = object.__new__(kind if compiled_fields(kind) else compiled(kind))
        twin.game, twin.turn, twin._is_over, twin._score = game, board.turn, is_over, board._score
        if base is _TwinKeyedByEntry:
            twin.entry = game.ttentry()
        yield twin


# What the rules can read


class _Reading(NamedTuple):
    reach: Reach
    names: frozenset[str] | None
    """Of the attributes. None if it may be any."""

    def of(self, holder: object) -> dict[str, Any]:
        is_whole = self.names is None or hasattr(holder, "__dataclass_fields__")  # which `==` compares
        return {name: each for name, each in vars(holder).items() if is_whole or name in (self.names or ())}

    def uses_class(self, kind: type) -> bool:
        if self.names is None or self.names & _TELL_CLASSES:
            return True
        return any(id(base) in self.reach.objects for base in kind.__mro__[:-1])


def _as_rules_see_it(original: Any, board: EasyAIRules, with_copy: bool) -> Any:
    game = deep_copy(original)
    players = _players_of(game)
    kinds = frozenset(map(type, players))
    code = frozenset(filter(_has_operators, kinds))
    names = _RULES | {"copy"} if with_copy else _RULES
    while True:
        reading = _current_reading(type(board), names, kinds, code)
        held = _code_in([reading.of(each) for each in (game, *players)], beside=[game, *players])
        if held <= code:
            break
        code |= held
    for holder in (game, *players):
        object.__setattr__(holder, "__dict__", reading.of(holder))
    for player in players:
        if not reading.uses_class(type(player)):
            object.__setattr__(player, "__class__", _Seat)
    return game


def _players_of(game: Any) -> list[Any]:
    """Those that are no more than their `__dict__`."""
    kinds = ((type(player), player) for player in getattr(game, "players", None) or ())
    return [each for kind, each in kinds if is_record(kind) and kind.__dictoffset__ and not slots_of(kind)]


def _has_operators(kind: type) -> bool:
    return any(is_special(name) and name not in SET_UP for base in own_bases(kind) for name in vars(base))


def _code_in(values: object, beside: Iterable[object]) -> frozenset[Any]:
    """The functions and classes that the rules may come to through an attribute."""
    known = set(map(id, beside))
    parts = [each for each in parts_of(values, lambda part: id(part) in known) if id(each) not in known]
    return frozenset({*filter(is_code, parts), *filter(is_record, map(type, parts))})


def _current_reading(*question: Any) -> _Reading:
    if not _reading(*question).reach.is_current():
        _reading.cache_clear()
    return _reading(*question)


@functools.lru_cache(maxsize=32)
def _reading(
    board: type[EasyAIRules], names: frozenset[str], players: frozenset[type], code: frozenset[Any]
) -> _Reading:
    game, also = board.game_class, [board.score, *code]
    reach = Reach.of(game, (names | special_names(game)) - SET_UP, list(players), also=also)
    if reach.words & _TELL_CLASSES or any(id(base) in reach.objects for base in game.__mro__[:-1]):
        reach = Reach.of(game, reach.wanted | SET_UP, list(players), also=also)  # they may make a new game
    # A class pattern keeps its names in a tuple.
    constants = (
        x for each in reach.readings for inner in nested_code(each.__code__) for x in inner.co_consts
    )
    in_tuples = {x for each in constants if type(each) is tuple for x in each if type(x) is str}
    reads_any = reach.finds_any_name or hasattr(game, "__match_args__")
    return _Reading(reach, None if reads_any else frozenset(names | reach.words | in_tuples))


# What a few random moves show


class _Habits(NamedTuple):
    copy_matters: bool
    """Whether a game's own `copy()` leaves out something, such as a log, that no move renews."""
    entry_reads_all: bool
    """Whether `ttentry()` names all that moves change. Otherwise nothing else may find the transpositions."""


_habits: weakref.WeakKeyDictionary[type, _Habits] = weakref.WeakKeyDictionary()


def _habits_of(board: EasyAIRules) -> _Habits:
    if type(board) not in _habits:
        copy_matters, entry_reads_all = board.copies_itself, False
        with contextlib.suppress(Exception):  # the game's mistake, which a search reports
            copy_matters = board.copies_itself and _does_copy_matter(board)
            entry_reads_all = hasattr(board.game, "ttentry") and _does_entry_read_all(board)
        _habits[type(board)] = _Habits(copy_matters, entry_reads_all)
    return _habits[type(board)]


def _does_copy_matter(board: EasyAIRules) -> bool:
    rng, game = random.Random(0), deep_copy(board.game)
    for _ in range(_TRIAL_PLIES):
        if game.is_over():
            break
        place, keys = rng.randrange(len(list(game.possible_moves()))), set()
        for each in (deep_copy(game).copy(), game):
            each.make_move(list(each.possible_moves())[place])
            each.switch_player()
            each.is_over(), board.score(each)
            keys.add(key_of(_as_rules_see_it(each, board, with_copy=False)))
        if len(keys) > 1:
            return True
    return False


def _does_entry_read_all(board: EasyAIRules) -> bool:
    def contents(game: Any) -> set[tuple[int, str, int]]:
        holders = enumerate((game, *_players_of(game)))
        return {(place, name, key_of(x)) for place, each in holders for name, x in vars(each).items()}

    positions: Iterator[Any] = itertools.islice(random_positions(board), _TRIAL_PLIES)
    first, *later = (contents(each.game) for each in positions)
    changing = {name for each in later for _, name, _ in each ^ first}
    return changing <= Reach.of(board.game_class, ["ttentry"]).words | {"current_player", "players"}
