"""A game's rules: the code that proofs rest on, without its evaluation, drawing and notation."""

from __future__ import annotations

import functools
import hashlib
import inspect
import numbers
from collections.abc import Callable, Collection, Iterable
from types import ModuleType
from typing import Any, ClassVar, NamedTuple, cast

from parsearch.board import grid
from parsearch.board.fields import derived_fields
from parsearch.board.protocol import Board
from parsearch.board.repetition import HISTORY, without_history
from parsearch.identity.behaviour import SAMPLE_PLIES, trace
from parsearch.reflection.annotations import signature_of
from parsearch.reflection.constants import constants_of
from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.form import Form, StrictForm, form_of, is_code, public_name
from parsearch.reflection.installed import is_installed
from parsearch.reflection.reach import SET_UP, Reach, own_bases, plain_names, special_names
from parsearch.reflection.value_kinds import is_atom, state_of

RULES = frozenset(
    {
        *("turn", "legal_moves", "play", "undo", "outcome", "scored", "repetition", "reversible_plies"),
        *("score_bounds", "solving_moves", "reset_lead", "symmetries", "transform", "hash_is_injective"),
        *("chances", "score_range", "key_for_book", grid.DECLARED),
    }
)
GUESSES = frozenset(
    {"evaluate", "move_value", "network_inputs", "noisy_moves", "is_forcing", "play_null_move"}
)
_GUESSES_AND_TEXT = frozenset(
    {
        *GUESSES,
        *("selective_without", "solves_with_evaluation", "worth_storing", "colours", "as_picture"),
        *("format_move", "parse_move", "read_position", "record_start", "record_tags", "record_move"),
    }
)
_LONGEST_OPTION = 40  # characters; a longer one is kept as its digest
_PLIES_TO_READ_FILES = 100
_GAMES_REMEMBERED = 64


class Digests(NamedTuple):
    source: str
    """With the bytecode of any function that has none."""
    bytecode: str
    has_source: bool

    def match(self, other: Digests) -> bool:
        is_source_known = self.has_source and other.has_source
        return self.source == other.source or (self.bytecode == other.bytecode and not is_source_known)


class Rules:
    """Of one class, as it stands."""

    REACH: ClassVar = Reach
    FORM: ClassVar[type[Form]] = StrictForm

    def __init__(self, game: type[Board]) -> None:
        self.game = game
        start = {*RULES, *special_names(game)} - SET_UP - {"__hash__"}
        if game.hash_is_injective:  # one that equality backs up may be anything
            start.add("__hash__")
        self.reach = self._reach_of(start)
        if "hash" in self.reach.names:
            self.reach = self._reach_of({*self.reach.wanted, "__hash__"})
        self.digests = self._digests()
        members = {name: member for base in reversed(game.__mro__) for name, member in vars(base).items()}
        self._cached = {name for name, each in members.items() if isinstance(each, functools.cached_property)}

    @classmethod
    def of(cls, board: Board) -> Rules:
        latest = _latest_rules(cast(Any, type(board)))
        if cls not in latest or not latest[cls].reach.is_current():
            _warm_up(board)
            latest[cls] = cls(type(board))
        return latest[cls]

    def _reach_of(self, names: Collection[str]) -> Reach:
        """A board may hold instances of classes that its rules never name."""
        others = [kind for kind in fingerprint(self.game).classes if kind not in self.game.__mro__]
        return self.REACH.of(self.game, names, others, never=_GUESSES_AND_TEXT)

    def members_beyond_rules_id(self) -> list[tuple[str, object]]:
        """A `rules_id` stands for its class and the bases, whatever becomes of their code."""
        pinned = next(base for base in self.game.__mro__ if "rules_id" in vars(base))
        members = self.reach.members([base for base in self.game.__mro__ if base not in pinned.__mro__])
        return [(name, member) for name, member in members if not _is_inherited(pinned, name, member)]

    def _start_beyond_rules_id(self, members: list[tuple[str, object]]) -> list[tuple[str, object]]:
        return [*members, *(("", kind) for kind in self.reach.classes_held)]

    def _digests(self) -> Digests:
        name, code = self.game.rules_id, self.reach
        if name is not None:
            if not (members := self.members_beyond_rules_id()):
                return Digests(str(name), str(name), has_source=True)
            code = self.reach.without_parsearch(self._start_beyond_rules_id(members))
        start = "" if name is None else f"{name}+"
        return Digests(start + code.digest[:16], start + code.bytecode[:16], code.has_source)

    # What the rules read of a board

    @functools.cached_property
    def reads_all(self) -> bool:
        """A module that is imported by a computed name may be yet to come, and may read any attribute.

        A repetition goes by equality, and one that the author has not written compares them all.
        """
        if self.reach.finds_any_name or any(each.computes_imports for each in self.reach.readings.values()):
            return True
        has_equality = any(name == "__eq__" for name, _ in self.reach.members(own_bases(self.game)))
        return self.game.repetition is not None and not has_equality

    def state(self, board: Board, *, is_whole: bool = False) -> dict[str, Any]:
        """With the cached properties, worked out on a copy: on the board they might go stale."""
        names = (state_of(board).keys() | self._cached) - {HISTORY}
        names = names if is_whole or self.reads_all else names & self.reach.wanted
        twin = without_history(board) if names & self._cached else board
        return {
            name: getattr(twin, name) if name in self._cached else state_of(board)[name] for name in names
        }

    @functools.cached_property
    def ignored(self) -> frozenset[str]:
        """What is `Derived`, and what the rules only set or append to, such as a log of the moves."""
        readings = self.reach.readings.values()
        written = {name for each in readings for name in each.set_on_self | {name for _, name in each.filled}}
        read = {name for each in readings for name in each.read | each.strings}
        return (derived_fields(self.game) | (set() if self.reads_all else written - read)) - {"turn"}

    def left_out(self, ignored: Collection[str], is_whole: bool) -> Collection[str]:
        """Of a key. Code that came with a board may read what the rules of its class only set."""
        return {*(derived_fields(self.game).intersection(ignored) if is_whole else ignored), "turn"}

    def options(self, board: Board) -> list[str]:
        """The attributes that the rules read, and that neither a move nor a position's text sets."""
        if hasattr(board, "key_for_book") or "setattr" in self.reach.names:
            return []
        return sorted((self._fixed_attributes(board) & self.reach.wanted) - {"turn"})

    def option_texts(self, board: Board, names: Iterable[str]) -> dict[str, str]:
        state, namer = state_of(board), Names(self)
        return {name: text_of_option(state.get(name), self.FORM(board, namer)) for name in names}

    def other_numbers(self, board: Board) -> dict[str, str]:
        """The author's constants, which a `rules_id` would hide, and sizes that are only drawn."""
        variables = [each for each in self.reach.bindings.values() if isinstance(each[0], dict)]
        found = {name: value for names, name, value in variables if not is_installed(names.get("__name__"))}
        own = [base for base in self.game.__mro__ if not is_installed(base.__module__)]
        found.update(reversed(self.reach.members(own)))
        given = {*signature_of(self.game.__init__).parameters, *derived_fields(self.game)}
        for name in self._fixed_attributes(board) & given & self._only_drawn:
            found[name] = getattr(board, name)
        return {
            name: str(value)[:_LONGEST_OPTION]
            for name, value in found.items()
            if isinstance(value, numbers.Real) and value < 1e100 and not hasattr(Board, name)
        }

    @functools.cached_property
    def _only_drawn(self) -> set[str]:
        drawn, evaluated = (Reach.of(self.game, [name]).words for name in ("__str__", "evaluate"))
        return drawn - evaluated - self.reach.wanted

    @functools.cached_property
    def _changing(self) -> set[str]:
        return self.reach.assigned | Reach.of(self.game, ["read_position"]).assigned | self._cached

    def _fixed_attributes(self, board: Board) -> set[str]:
        return {name for name, value in state_of(board).items() if _is_value(value)} - self._changing

    def digest_of_code(self, code: Any) -> str:
        """Of rules that came with a board, and of the methods that they may call."""
        names = plain_names(code) if isinstance(code, type) else set()
        return Reach.of(self.game, names, never=_GUESSES_AND_TEXT, also=[code]).digest[:16]

    def own_keys(self, root: Board) -> Callable[[Board], object] | None:
        """An adapter names its positions itself."""
        return getattr(self.game, "key_for_book", None)


class Names:
    """A `Namer` whose names are the same in every run."""

    def __init__(self, rules: Rules) -> None:
        self.has_met_rules = False
        """Whether it has named code that came with a board, and so may read any attribute."""
        self._rules, self._reach = rules, rules.reach
        self._known: dict[int, tuple[object, str]] = {}

    def __call__(self, value: Any) -> str | None:
        number = self._reach.number_of(value)
        if is_code(value):
            if id(value) not in self._known:
                self._known[id(value)] = value, self._of_code(value, number)
            return self._known[id(value)][1]
        if number is not None:
            return f"{self._reach.structure[:8]}.{number}"
        key = constants_of(self._rules.game).cache_keys.get(id(value))
        return None if key is None or self._rules.FORM is not StrictForm else form_of(key)

    def _of_code(self, code: Any, number: int | None) -> str:
        name: str = code.__name__
        if number is not None:
            namesakes = [
                each for each in self._reach.objects.values() if getattr(each, "__name__", 0) == name
            ]
            return name if len(namesakes) <= 1 else f"{name}.{self._reach.structure[:8]}.{number}"
        home = name if isinstance(code, ModuleType) else code.__module__
        if is_installed(home) and "<" not in getattr(code, "__qualname__", ""):
            return f"{home}." if isinstance(code, ModuleType) else str(public_name(code))
        if isinstance(code, type) and not self._has_wanted_method(code):
            walk = self._rules.REACH(self._rules.game, code, self._reach.wanted, self._reach.writers)
            return f"{name}.{walk.digest[:16]}"
        self.has_met_rules = True
        return f"{name}.{self._rules.digest_of_code(code)}"

    def _has_wanted_method(self, kind: type) -> bool:
        members = (inspect.getattr_static(kind, name) for name in plain_names(kind) & self._reach.wanted)
        return any(inspect.isroutine(each) or isinstance(each, property) for each in members)


def text_of_option(value: object, form: Form | None = None) -> str:
    is_small_int = type(value) is int and abs(value) < 1 << 64
    text = ascii(value) if is_small_int else (form or Form()).of(value)
    return text if len(text) <= _LONGEST_OPTION else f"#{hashlib.sha256(text.encode()).hexdigest()[:32]}"


@functools.lru_cache(maxsize=_GAMES_REMEMBERED)
def _latest_rules(game: type) -> dict[type[Rules], Rules]:
    return {}


def _warm_up(board: Board) -> None:
    """What the rules load on first use is a part of them, and must not hang on how far a timed trace got."""
    readings = fingerprint(type(board)).readings.values()
    if any(each.computes_imports for each in readings):
        trace(board, range(SAMPLE_PLIES.stop))
    elif any(each.reads_files for each in readings):
        trace(board, range(_PLIES_TO_READ_FILES))


def _is_value(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_value, value))
    return is_atom(value) or is_code(value)


def _is_inherited(base: type, name: str, member: object) -> bool:
    """A repetition rule wraps the same methods again in each subclass."""
    inherited = inspect.getattr_static(base, name, None)
    return getattr(member, "untracked", member) is getattr(inherited, "untracked", inherited)
