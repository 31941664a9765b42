"""Which game a book belongs to: what its file says of that, and the refusal of any other."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from parsearch.board.chance import has_chance
from parsearch.board.protocol import Board
from parsearch.book.edges import Find, edges_from
from parsearch.book.proof import Proof, best_of
from parsearch.errors import InputError
from parsearch.identity.format_1 import Format1Rules, is_game_of_book, unchanging_parts
from parsearch.identity.positions import Keys, KeyScheme
from parsearch.identity.rules import Rules
from parsearch.identity.stored_game import Difference, StoredGame

_AUDITED_POSITIONS = 100
_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


@dataclasses.dataclass
class Ownership:
    game: StoredGame
    scheme: KeyScheme
    unkeyed: dict[str, str] = dataclasses.field(default_factory=dict)
    """The settings that lie in what a book of format 1 left out of its keys."""

    @classmethod
    def of(cls, board: Board) -> Self:
        game = StoredGame.for_proofs(board)
        return cls(game, KeyScheme(Rules, list(game.options), sorted(Rules.of(board).ignored)))

    def as_json(self) -> dict[str, Any]:
        rules, _, ignored, unordered = self.scheme
        keys = {"format": 1 if rules is Format1Rules else 2, "ignored": ignored, "unordered": unordered}
        return self.game.as_json() | {"keys": keys, "unkeyed": self.unkeyed}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        game, keys = StoredGame.from_json(fields), fields["keys"]
        rules = Format1Rules if keys["format"] == 1 else Rules
        return cls(
            game, KeyScheme(rules, list(game.options), keys["ignored"], keys["unordered"]), fields["unkeyed"]
        )

    @classmethod
    def from_format_1(cls, fields: Mapping[str, Any], path: Path, board: Board, find: Find) -> Self:
        """It kept nothing of how its game behaved, so its proofs near `board` are held to the rules."""
        name = type(board).__name__
        if not is_game_of_book(board, fields["name"], fields["rules"]):
            kind, python = "code" if fields["name"] == name else "game", fields["python"]
            difference = Difference(kind, "" if python == _PYTHON else f", or was run by Python {python}")
            raise _refusal(path, fields["name"], fields["rules"], name, difference)
        game = dataclasses.replace(
            StoredGame.for_proofs(board), options=fields["options"], numbers=fields["sizes"]
        )
        scheme = KeyScheme(Format1Rules, list(game.options), fields["ignored"], fields["unordered"])
        overlooked = set(scheme.ignored) - Rules.of(board).ignored
        ownership = cls(game, scheme, unchanging_parts(board, overlooked))
        ownership.check(path, board)
        if not has_chance(type(board)) and _contradicts(board, Keys(scheme, board), find):
            raise _refusal(path, game.name, "", name, Difference("behaviour"))
        return ownership

    def check(self, path: Path, board: Board) -> None:
        """Raises `InputError` if the book is another game's."""
        rules = self.scheme.rules.of(board)
        difference = self.game.difference(board, rules)
        if not difference and type(rules) is Rules and (names := set(self.scheme.ignored) - rules.ignored):
            difference = Difference("options", f"{min(names)} is no part of a position there")
        if not difference and self.unkeyed:
            ours = unchanging_parts(board, self.scheme.ignored, plies=0)
            if others := [name for name, text in self.unkeyed.items() if ours.get(name, text) != text]:
                difference = Difference("options", f"{others[0]} is {self.unkeyed[others[0]]} there")
        if difference:
            assert self.game.rules is not None
            raise _refusal(path, self.game.name, self.game.rules.source, type(board).__name__, difference)


def _refusal(path: Path, owner: str, rules: str, name: str, difference: Difference) -> InputError:
    reasons = {
        "game": f"is for {owner}, not {name}; name another file",
        "code": f"was made when {name} had other code for its rules, or other data{difference.detail}; name "
        "another file, or if every position still has the same value, put this in the class: "
        f'rules_id = "{rules}"',
        "options": f"was made with other options: {difference.detail}; use the same options, or name "
        "another file",
        "behaviour": f"was made when {name} had other moves or results; name another file",
    }
    return InputError(f"the book {path} {reasons[difference.kind]}")


def _contradicts(root: Board, keys: Keys, find: Find) -> bool:
    """Whether a position's proof is at odds with those of its moves."""
    waiting, seen = [root], set[bytes | None]()
    for _ in range(_AUDITED_POSITIONS):
        if not waiting:
            break
        board, moves = waiting.pop(), []
        for edge in edges_from(board, keys):
            moves.append(worth := edge.worth(find))
            if worth.work and edge.key not in seen:
                seen.add(edge.key)
                waiting.append(edge.child)
        value = best_of(moves).joined(find(keys.of(board)) or Proof())
        if value.lowest > value.highest:
            return True
    return False
