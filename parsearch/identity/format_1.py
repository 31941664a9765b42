"""How files of format 1 knew their games, so that they still open. Nothing here may change."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import random
import re
from collections.abc import Callable, Collection, Iterator
from types import ModuleType
from typing import Any, ClassVar

from parsearch.board.chance import options_of
from parsearch.board.protocol import Board
from parsearch.board.repetition import without_history
from parsearch.identity.behaviour import random_positions
from parsearch.identity.rules import Rules
from parsearch.reflection.cells import cells_in
from parsearch.reflection.fingerprint import walk_game
from parsearch.reflection.form import form_of
from parsearch.reflection.format_1 import Format1Form, Format1Reach
from parsearch.reflection.value_kinds import is_atom
from parsearch.reflection.walk import Fingerprint

_SAMPLE_PLIES, _TRIAL_PLIES = 300, 1000
_DEEPEST = 8


class Format1Rules(Rules):
    REACH: ClassVar = Format1Reach
    FORM: ClassVar = Format1Form

    @property
    def reads_all(self) -> bool:
        return self.reach.finds_any_name

    def _start_beyond_rules_id(self, members: list[tuple[str, object]]) -> list[tuple[str, object]]:
        return members

    def left_out(self, ignored: Collection[str], is_whole: bool) -> Collection[str]:
        return {*ignored, "turn"}

    def digest_of_code(self, code: Any) -> str:
        walk = Fingerprint(code, [code.__name__ if isinstance(code, ModuleType) else code.__module__])
        calls_back = any(hasattr(self.game, word) for word in walk.names - self.reach.wanted - {*dir(object)})
        return walk.digest[:16] + (walk_game(self.game).digest[:16] if calls_back else "")

    def own_keys(self, root: Any) -> Callable[[Board], object] | None:
        return root.keys_in_format_1() if hasattr(root, "keys_in_format_1") else super().own_keys(root)


def is_game_of_book(board: Board, name: str, digest: str) -> bool:
    board = getattr(board, "in_format_1", lambda: board)()
    rules, game = Format1Rules.of(board), type(board)
    if not hasattr(game, "members_in_format_1"):
        # OpenSpiel's keys name the game and its parameters.
        return game.__name__ == name if hasattr(game, "key_for_book") else rules.digests.source == digest
    members = rules.members_beyond_rules_id()
    choices = (
        sorted([*members, *more.items()], key=lambda member: member[0]) for more in game.members_in_format_1
    )
    return any(
        digest == f"{game.rules_id}+{rules.reach.without_parsearch(each).digest[:16]}" for each in choices
    )


def is_detecting() -> bool:
    """The digest of an easyAI game covers the name of this function, which lay outside the adapter."""
    return False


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
