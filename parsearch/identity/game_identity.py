"""How a book knows a game again, by its rules and options, and each of the game's positions."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import numbers
import random
from collections import deque
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

from parsearch.board.chance import options_of
from parsearch.board.compiled import compiled_fields, is_supplied
from parsearch.board.fields import Role
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import HISTORY, repeatable_history, without_history
from parsearch.errors import InputError
from parsearch.identity.rules import Reach, digest_of_rules, reach_of, reach_of_identity, reach_of_rules
from parsearch.identity.spelling_out import Speller, Unreadable, is_unchanging
from parsearch.reflection.annotations import signature_of
from parsearch.reflection.code_uses import uses_of
from parsearch.reflection.fingerprint import Fingerprint, fingerprint
from parsearch.reflection.installed import is_installed
from parsearch.reflection.value_kinds import state_of

_TRIAL_GAMES, _TRIAL_PLIES = 3, 30
_OF_ANY_CLASS = frozenset(dir(object))
_LONGEST_OPTION = 40  # characters; a longer one is kept as its digest


class Leeway(NamedTuple):
    """What the game's own equality overlooks. A book keeps this, so that its keys never change."""

    ignored: list[str]
    """Attributes, such as a list of the moves so far."""
    unordered: list[str]
    """Attributes that are dicts, in whatever order."""


class GameIdentity:
    """Options are the attributes that the rules read, and that neither a move nor a position's text sets."""

    def __init__(self, board: Board) -> None:
        self.game = game = type(board)
        self._whole = fingerprint(game)
        self._rules = reach_of_rules(game, [kind for kind in self._whole.classes if kind not in game.__mro__])
        self.rules = digest_of_rules(game, self._rules)
        self._names: dict[int, tuple[str, object]] = {}
        setters = [*self._rules.functions, *reach_of(game, ["read_position"]).functions]
        uses = [uses_of(function.__code__) for function in setters]
        self._assigned = {name for each in uses for name in each.set_on_self | each.set_on_others}
        members = {name: member for base in reversed(game.__mro__) for name, member in vars(base).items()}
        self._cached = {
            name for name, member in members.items() if isinstance(member, functools.cached_property)
        }
        self._only_drawn = reach_of(game, ["__str__"]).words - reach_of(game, ["evaluate"]).words
        self._reads_all = self._rules.finds_any_name
        self.key(board, {}, Leeway([], []))  # which shows whether the board brings rules of its own

    def is_current(self, game: type[Board]) -> bool:
        return game is self.game and fingerprint(game) is self._whole

    def options(self, board: Board) -> dict[str, Any]:
        if hasattr(board, "key_for_book") or "setattr" in self._rules.names:
            return {}
        fixed = self._fixed_attributes(board)
        return {name: value for name, value in fixed.items() if self._is_read(name) and name != "turn"}

    def option_texts(self, board: Board) -> dict[str, str]:
        speller, texts = Speller(board, self._name_of), {}
        for name, value in sorted(self.options(board).items()):
            text = ascii(value) if type(value) is int and abs(value) < 1 << 64 else speller.spell(value)
            is_short = len(text) <= _LONGEST_OPTION
            texts[name] = text if is_short else f"#{hashlib.sha256(text.encode()).hexdigest()[:32]}"
        return texts

    def other_numbers(self, board: Board) -> dict[str, str]:
        """Options of the class, and those that only set a game up and then show in its drawing."""
        own = [base for base in self.game.__mro__ if not is_installed(base.__module__)]
        texts = {
            name: repr(value)[:_LONGEST_OPTION]
            for base in reversed(own)
            for name, value in vars(base).items()
            if name in self._rules.wanted and isinstance(value, numbers.Real) and not hasattr(Board, name)
        }
        given = {*signature_of(self.game.__init__).parameters, *_derived_fields(self.game)}
        for name, value in self._fixed_attributes(board).items():
            is_size = name in given & self._only_drawn and isinstance(value, numbers.Integral)
            if is_size and not self._is_read(name):
                texts[name] = str(value)
        return texts

    def leeway(self, board: Board) -> Leeway:
        game = self.game
        if not (defines(game, "__eq__") or game.hash_is_injective) or hasattr(board, "key_for_book"):
            return Leeway([], [])
        ignored, compared, unordered, ordered = set[str](), set[str](), set[str](), set[str]()
        with contextlib.suppress(Exception):  # the game's mistake only matters if a search meets it
            for earlier, later in _trial_moves(board):
                for name, value in state_of(later).items():
                    old = state_of(earlier).get(name, value)
                    if self._spelled(earlier, old) != self._spelled(later, value):
                        (ignored if _is_same_with(later, name, old) else compared).add(name)
                    if type(value) is dict and len(value) > 1:
                        is_same = _is_same_with(later, name, dict(reversed(value.items())))
                        (unordered if is_same else ordered).add(name)
        # A trial may miss what equality looks at only now and then.
        identity = reach_of_identity(game)
        ignored = set() if identity.finds_any_name else ignored - compared - identity.words
        # A counter may follow from the position within one game, and yet start elsewhere in the next.
        read_by_play = {
            name for each in reach_of(game, ["play"]).functions for name in uses_of(each.__code__).handled
        }
        ignored -= {name for name in read_by_play if isinstance(getattr(board, name, None), numbers.Real)}
        if is_supplied(game.__eq__):
            ignored = _derived_fields(game)
        return Leeway(sorted(ignored - {"turn"}), sorted(unordered - ordered))

    def key(self, board: Board, options: dict[str, Any], leeway: Leeway) -> bytes:
        """The least of the position's images. Where its value may depend on how it arose, that is in it."""
        rule, reads_all = board.repetition, self._reads_all
        history = repeatable_history(board) if rule else ()
        images = [board, *(() if history else _images(board))]
        try:
            texts = [min(self._text(image, options, leeway) for image in images)]
            texts += [self._text(earlier, options, leeway) for earlier in history]
        except (Unreadable, RecursionError) as error:
            what = f"a {error}, whose state cannot be read" if isinstance(error, Unreadable) else "a cycle"
            raise InputError(
                f"a book cannot know {self.game.__name__}'s positions again, since a board holds {what}; "
                "keep that out of the board, or search without a book"
            ) from None
        if self._reads_all != reads_all:
            return self.key(board, options, leeway)
        if rule and rule.ply_limit:
            texts.append(str(board.reversible_plies()))
        return "|".join(texts).encode()

    def _text(self, board: Board, options: dict[str, Any], leeway: Leeway) -> str:
        speller, parts = Speller(board, self._name_of), [str(int(board.turn))]
        if own_key := getattr(board, "key_for_book", None):
            return f"{parts[0]};{speller.spell(own_key())}"
        if isinstance(board, list | tuple | set | frozenset | dict | deque):
            parts.append(speller.spell(list(board.items() if isinstance(board, dict) else board)))
        for name, value in sorted(self._attributes(board).items(), key=lambda item: item[0]):
            is_option = name in options and (options[name] is value or options[name] == value)
            if self._is_read(name) and not (is_option or name in leeway.ignored or name == "turn"):
                is_unordered = name in leeway.unordered and type(value) is dict
                parts.append(f"{name}={(speller.spell_unordered if is_unordered else speller.spell)(value)}")
        return ";".join(parts)

    def _attributes(self, board: Board) -> dict[str, Any]:
        """With the cached properties, worked out on a copy: on the board they might go stale."""
        if not (cached := [name for name in self._cached if self._is_read(name)]):
            return state_of(board)
        twin = without_history(board)
        return state_of(board) | {name: getattr(twin, name) for name in cached}

    def _spelled(self, board: Board, value: Any) -> str:
        return Speller(board, self._name_of).spell(value)

    def _is_read(self, name: str) -> bool:
        is_named = name in self._rules.wanted or self._reads_all
        return is_named and name != HISTORY

    def _fixed_attributes(self, board: Board) -> dict[str, Any]:
        attributes = [item for item in state_of(board).items() if item[0] not in self._cached]
        return {
            name: value for name, value in attributes if name not in self._assigned and is_unchanging(value)
        }

    def _name_of(self, value: Any) -> str | None:
        number = self._rules.number_of(value)
        if not (callable(value) and hasattr(value, "__name__")) and not isinstance(value, ModuleType):
            return None if number is None else f"{self._rules.digest[:8]}.{number}"
        if id(value) not in self._names:
            self._names[id(value)] = self._name_of_code(value, number), value
        return self._names[id(value)][0]

    def _name_of_code(self, code: Any, number: int | None) -> str:
        name: str = code.__name__
        if number is not None:
            namesakes = [
                each for each in self._rules.objects.values() if getattr(each, "__name__", 0) == name
            ]
            return name if len(namesakes) <= 1 else f"{name}.{self._rules.digest[:8]}.{number}"
        home = name if isinstance(code, ModuleType) else code.__module__
        if is_installed(home) and "<" not in getattr(code, "__qualname__", ""):
            return f"{home}.{getattr(code, '__qualname__', '')}"
        if isinstance(code, type) and not self._rules.uses_method_of(code):
            return f"{name}.{Reach(self.game, code, self._rules.wanted).digest[:16]}"
        # These are rules that came with the board. They may read any attribute, and call any method.
        self._reads_all, walk = True, Fingerprint(code, [home])
        calls_back = any(hasattr(self.game, word) for word in walk.names - self._rules.wanted - _OF_ANY_CLASS)
        return f"{name}.{walk.digest[:16]}{self._whole.digest[:16] if calls_back else ''}"


class Keys(NamedTuple):
    """Makes the keys of one game's positions."""

    identity: GameIdentity
    options: dict[str, Any]
    leeway: Leeway

    def of(self, board: Board) -> bytes:
        return self.identity.key(board, self.options, self.leeway)


def _derived_fields(game: type[Board]) -> set[str]:
    fields = next(filter(None, map(compiled_fields, game.__mro__)), {})
    return {name for name, field in fields.items() if field.role is Role.DERIVED}


def _images(board: Board) -> Iterator[Board]:
    for symmetry in board.symmetries():
        image = without_history(board)
        image.transform(symmetry)
        yield image


def _trial_moves(start: Board) -> Iterator[tuple[Board, Board]]:
    """The boards before and after each move of a few random games."""
    for seed in range(_TRIAL_GAMES):
        board, rng = without_history(start), random.Random(seed)
        for _ in range(_TRIAL_PLIES):
            if board.outcome() is not None:
                break
            earlier = without_history(board)
            board.play(rng.choice(options_of(board)))
            board = without_history(board)
            yield earlier, board


def _is_same_with(board: Board, name: str, value: Any) -> bool:
    """Whether the game takes the board for the same position when one attribute has another value."""
    twin = board.clone()
    try:
        object.__setattr__(twin, name, value)
        return twin.__hash__() == board.__hash__() if board.hash_is_injective else bool(twin == board)
    except Exception:  # the game's own code, on a position that cannot arise
        return False
