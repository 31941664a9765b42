"""A digest of a game's rules: the code that proofs rest on, without its evaluation, drawing and notation.

Books keep the digest, so how it is made is part of their format.
"""

from __future__ import annotations

import enum
import inspect
import logging
from collections.abc import Collection, Iterable, Mapping
from types import FunctionType
from typing import Any

from parsearch.board.protocol import Board
from parsearch.identity.habits import Habits, habits_of
from parsearch.reflection.walk import Fingerprint

RULES = frozenset(
    {
        *("turn", "legal_moves", "play", "undo", "outcome", "scored", "repetition", "reversible_plies"),
        *("score_bounds", "solving_moves", "reset_lead", "symmetries", "transform", "hash_is_injective"),
        *("chances", "score_range", "key_for_book"),
    }
)
_GUESSES_AND_TEXT = frozenset(
    {
        *("evaluate", "move_value", "network_inputs", "noisy_moves", "is_forcing", "play_null_move"),
        *("selective_without", "solves_with_evaluation", "worth_storing", "colours"),
        *("format_move", "parse_move", "read_position", "record_start", "record_tags", "record_move"),
    }
)
_IDLE_SPECIALS = frozenset(
    {
        *("__module__", "__qualname__", "__doc__", "__dict__", "__weakref__", "__firstlineno__"),
        *("__annotations__", "__annotate__", "__annotate_func__", "__annotations_cache__", "__slots__"),
        *("__static_attributes__", "__slotnames__", "__orig_bases__", "__parameters__", "__match_args__"),
        *("__dataclass_fields__", "__copy__", "__deepcopy__"),
    }
)
_SET_UP = frozenset({"__init__", "__post_init__"})
_TEXT = frozenset({"__str__", "__repr__", "__format__"})
_TEXT_OF_PARTS = "<text>"  # among the wanted names: the code turns something into text
_FILLED, _REBOUND = "<filled>", "<rebound>"  # before a wanted name, as in `Habits`


class Reach(Fingerprint):
    """The code that some members of a game reach. Of each class, it enters the members that are `wanted`."""

    def __init__(self, game: type[Board], start: object, wanted: Collection[str]) -> None:
        self._game, self.wanted = game, frozenset(wanted)
        super().__init__(start, [base.__module__ for base in game.__mro__], enters_libraries=True)

    @property
    def words(self) -> set[str]:
        """All that the code may use as the name of an attribute."""
        return self.names | self._strings

    @property
    def finds_any_name(self) -> bool:
        return any(each.finds_any_name for each in self.habits)

    @property
    def habits(self) -> list[Habits]:
        entered = (each for each in self.functions if self._is_entered(each.__module__))
        return [habits_of(each.__code__) for each in entered]

    @property
    def functions(self) -> list[FunctionType]:
        return [each for each in self.objects.values() if type(each) is FunctionType]

    def uses_method_of(self, owner: type) -> bool:
        members = (inspect.getattr_static(owner, name) for name in _plain_names(owner) & self.wanted)
        return any(isinstance(each, FunctionType | property | staticmethod | classmethod) for each in members)

    def number_of(self, value: object) -> int | None:
        """Its place on the walk, which is the same in every run."""
        return self._met[id(value)][0] if id(value) in self._met else None

    def _note(self, *facts: object) -> None:
        # Without modules' names: a script is `__main__` in one run, and imported in the next.
        super()._note(*(facts[:1] if facts[0] in ("class", "function", "module") else facts))

    def _is_own(self, module: str | None) -> bool:
        return (module or "").startswith("parsearch.adapters") or super()._is_own(module)

    def _follow(self, names: Mapping[str, Any], name: str) -> None:
        is_global = isinstance(names, dict)
        if not _is_cache(name if is_global else f".{name}", names.get(name), self.wanted):
            super()._follow(names, name)

    def _enter_data(self, value: object) -> None:
        if not isinstance(value, logging.Logger):  # it has its module's name
            super()._enter_data(value)

    def _enter_function(self, function: FunctionType) -> None:
        if not self._is_entered(function.__module__):
            self._note(function.__name__)
        super()._enter_function(function)

    def _enter_class(self, owner: type) -> None:
        if owner in self._game.__mro__:  # its members are where the walk started
            return
        self._note("class")
        self._note(owner.__name__, len(owner.__bases__))
        if self._is_entered(owner.__module__):
            is_enum = issubclass(owner, enum.Enum)
            for name in sorted(vars(owner)):
                is_text = name in _TEXT and _TEXT_OF_PARTS in self.wanted
                if is_text or _is_wanted(name, self.wanted) or (is_enum and name == "_member_map_"):
                    self._follow(vars(owner), name)
            self._visit_each(owner.__bases__)


def _is_wanted(name: str, wanted: Collection[str]) -> bool:
    """An operator calls a special method without naming it."""
    is_special = name.startswith("__") and name.endswith("__") and name not in _TEXT
    return (is_special or name in wanted) and name not in _IDLE_SPECIALS


def reach_of(game: type[Board], start: Iterable[str], others: Iterable[type] = ()) -> Reach:
    """From these members of `game`, and from those of its own and of `others` that the code comes to name."""
    wanted, others = set(start), list(others)
    while True:
        held = [other for other in others if not wanted.isdisjoint(_plain_names(other))]
        reach = Reach(game, [_members(game.__mro__, wanted), held], wanted)
        found = reach.words - _SET_UP - {"clone"}
        for habits in reach.habits:
            found |= {_FILLED + name for name in habits.fills} | {_REBOUND + name for name in habits.rebinds}
            found |= {_TEXT_OF_PARTS} if habits.makes_text else set()
            found |= _TEXT if habits.makes_text_of_self else set()
        if reach.finds_any_name:
            classes = [*game.__mro__, *(each for each in reach.objects.values() if isinstance(each, type))]
            found |= {name for each in classes for name in _plain_names(each)} - _GUESSES_AND_TEXT - {"clone"}
        if found <= wanted:
            return reach
        wanted |= found


def reach_of_identity(game: type[Board]) -> Reach:
    """Of what tells two positions apart. A hash that equality backs up may be anything."""
    return reach_of(game, ["__eq__", "__hash__"] if game.hash_is_injective else ["__eq__"])


def reach_of_rules(game: type[Board], others: Iterable[type]) -> Reach:
    """`others` are classes whose instances a board may hold, though its rules never name them."""
    others = list(others)
    specials = {name for base in game.__mro__ for name in vars(base) if _is_wanted(name, ())} - {"__hash__"}
    reach = reach_of(game, (RULES | specials | reach_of_identity(game).wanted) - _SET_UP, others)
    return reach_of(game, {*reach.wanted, "__hash__"}, others) if "hash" in reach.names else reach


def digest_of_rules(game: type[Board], rules: Reach) -> str:
    """A class with a `rules_id` stands for itself and its bases by that, whatever becomes of their code."""
    pinned = next(base for base in game.__mro__ if "rules_id" in vars(base))
    name = inspect.getattr_static(pinned, "rules_id")
    if name is None:
        return rules.digest[:16]
    members = _members([base for base in game.__mro__ if base not in pinned.__mro__], rules.wanted)
    members = [(key, member) for key, member in members if not _is_inherited(pinned, key, member)]
    return f"{name}+{Reach(game, members, rules.wanted).digest[:16]}" if members else str(name)


def _members(classes: Iterable[type], wanted: Collection[str]) -> list[tuple[str, object]]:
    own = [base for base in classes if base not in Board.__mro__]
    members = [(name, vars(base)[name]) for name in sorted(wanted) for base in own if name in vars(base)]
    return [(name, member) for name, member in members if not _is_cache(f".{name}", member, wanted)]


def _is_cache(name: str, value: object, wanted: Collection[str]) -> bool:
    """What the rules write themselves follows from their code, and differs from run to run."""
    return _REBOUND + name in wanted or (_FILLED + name in wanted and isinstance(value, dict | list | set))


def _plain_names(owner: type) -> set[str]:
    bases = [base for base in owner.__mro__ if base not in Board.__mro__]
    return {name for base in bases for name in vars(base) if not name.startswith("__")}


def _is_inherited(base: type, name: str, member: object) -> bool:
    """A repetition rule wraps the same methods again in each subclass."""
    inherited = inspect.getattr_static(base, name, None)
    return getattr(member, "untracked", member) is getattr(inherited, "untracked", inherited)
