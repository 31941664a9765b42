"""How files of format 1 knew their games, so that they still open. Nothing here may change.

A book knew the rules by their bytecode, and guessed by names alone which tables are caches.
"""

from __future__ import annotations

import contextlib
import hashlib
import random
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from types import FunctionType, ModuleType
from typing import Any, ClassVar

from parsearch.board.chance import options_of
from parsearch.board.protocol import Board
from parsearch.board.repetition import without_history
from parsearch.identity.rules import Rules
from parsearch.reflection.anatomy import is_random_generator
from parsearch.reflection.bytecode import Reading, read_code
from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.form import StrictForm
from parsearch.reflection.reach import Reach
from parsearch.reflection.walk import Fingerprint

_SAMPLE_PLIES = 300


class _Reach(Reach):
    _note_module_on_path = Fingerprint._note_module_on_path

    @staticmethod
    def _in_order(classes: Sequence[type]) -> Sequence[type]:
        return classes

    def _is_own(self, module: str | None) -> bool:
        return (module or "").startswith("parsearch.adapters") or Fingerprint._is_own(self, module)

    @property
    def habits(self) -> Mapping[FunctionType, Reading]:
        functions = [each for each in self.objects.values() if type(each) is FunctionType]
        return {each: read_code(each.__code__) for each in functions if self._is_entered(each.__module__)}

    def _is_cache(self, name: str, value: object, *, is_global: bool) -> bool:
        readings = [read_code(writer.__code__) for writer in self.writers]
        is_filled = any(
            name == filled and is_global == (not owner) for each in readings for owner, filled in each.filled
        )
        is_rebound = is_global and any(name in each.rebound for each in readings)
        return is_rebound or (is_filled and isinstance(value, dict | list | set))

    def _follow(self, names: Mapping[str, Any], name: str) -> None:
        if not self._is_cache(name, names.get(name), is_global=isinstance(names, dict)):
            Fingerprint._follow(self, names, name)

    def _counts(self, owner: type, name: str) -> bool:
        return not self._is_cache(name, vars(owner)[name], is_global=False)

    def _enter_content(self, value: Any) -> None:
        Fingerprint._enter_data(self, value)

    def _enter_code(self, function: FunctionType) -> None:
        Fingerprint._enter_function(self, function)

    def _enter_fields(self, owner: Any) -> None:
        pass

    def _follow_computed_names(self, function: FunctionType, reading: Reading) -> None:
        pass


class _Form(StrictForm):
    """Instances and sets stand where they are met, and a list in two places is written twice."""

    def of_attributes(self, attributes: Mapping[str, Any], unordered: Collection[str] = ()) -> str:
        def spell(name: str, value: Any) -> str:
            is_unordered = name in unordered and type(value) is dict
            return f"dict{self._in_any_order(list(value.items()))}" if is_unordered else self.spell(value)

        return "".join(f";{name}={spell(name, attributes[name])}" for name in sorted(attributes))

    def _container(self, value: Any) -> str:
        return self._content(value)

    def _type_of_number(self, number: Any) -> str:
        return ""

    def _kind_of_dict(self, mapping: Any) -> str:
        return type(mapping).__name__

    def _in_any_order(self, members: Collection[Any]) -> str:
        return f"{{{self._each(sorted(members, key=self._sketch))}}}"

    def _code(self, code: Any) -> str:
        return f"<{self._name_of(code)}>"

    def _instance(self, value: Any) -> str:
        return "random" if is_random_generator(value) else super()._instance(value)

    def _read_later(self, instance: Any) -> str:
        return self._read_numbered(instance)


class Format1Rules(Rules):
    REACH: ClassVar = _Reach
    FORM: ClassVar = _Form

    @property
    def reads_all(self) -> bool:
        return self.reach.finds_any_name

    def _digest_of_members(self, members: list[tuple[str, object]]) -> str:
        return self.reach.without_parsearch(members).digest[:16]

    def left_out(self, ignored: Collection[str], is_whole: bool) -> Collection[str]:
        return {*ignored, "turn"}

    def digest_of_code(self, code: Any) -> str:
        walk = Fingerprint(code, [code.__name__ if isinstance(code, ModuleType) else code.__module__])
        calls_back = any(hasattr(self.game, word) for word in walk.names - self.reach.wanted - {*dir(object)})
        return walk.digest[:16] + (fingerprint(self.game).digest[:16] if calls_back else "")

    def own_keys(self, root: Any) -> Callable[[Board], object] | None:
        return root.keys_in_format_1() if hasattr(root, "keys_in_format_1") else super().own_keys(root)


def is_game_of_book(board: Board, name: str, digest: str) -> bool:
    rules, game = Format1Rules.of(board), type(board)
    if not hasattr(game, "members_in_format_1"):
        # OpenSpiel's keys name the game and its parameters.
        return game.__name__ == name if hasattr(game, "key_for_book") else rules.digest == digest
    members = rules.members_beyond_rules_id()
    choices = (
        sorted([*members, *more.items()], key=lambda member: member[0]) for more in game.members_in_format_1
    )
    return any(
        digest == f"{game.rules_id}+{rules.reach.without_parsearch(each).digest[:16]}" for each in choices
    )


def plays_as_sampled(board: Board, name: str, samples: Collection[str]) -> bool:
    """An evaluation had a sample from where it was trained, and one from the start if there was any."""
    game, ours = type(board), [_sample(board)]
    with contextlib.suppress(Exception):  # it needs arguments
        ours += [_sample(game()), _sample(game())]
    can_tell = len(samples) > 1 and len(ours) > 1 and ours[1] == ours[2]
    is_related = any(base.__name__ == name for base in game.__mro__)
    return not set(ours).isdisjoint(samples) or (is_related and not can_tell)


def _sample(start: Board) -> str:
    rng, board, seen = random.Random(0), without_history(start), list[object]()
    for _ in range(_SAMPLE_PLIES):
        if (outcome := board.outcome()) is not None:
            seen.append((bool(outcome > 0), bool(outcome < 0)))
            board = without_history(start)
        else:
            moves = sorted(options_of(board), key=lambda move: re.sub(r" at 0x\w+", "", repr(move)))
            seen.append((int(board.turn), len(moves)))
            board.play(moves[int(rng.random() * len(moves))])
    return hashlib.sha256(repr(seen).encode()).hexdigest()[:16]
