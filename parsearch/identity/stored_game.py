"""What a stored file keeps of its game, and the one answer to: is this the same game?"""

from __future__ import annotations

import hashlib
import itertools
import os
import re
import sys
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from parsearch.board.protocol import Board
from parsearch.identity.behaviour import Sample, random_positions, samples_of, trace
from parsearch.identity.rules import Rules
from parsearch.reflection.fingerprint import COMPILED_MARK, fingerprint
from parsearch.reflection.form import form_of
from parsearch.reflection.installed import is_installed, package_of
from parsearch.reflection.reach import Reach, own_bases, plain_names, special_names
from parsearch.reflection.source import text_of
from parsearch.reflection.value_kinds import state_of

_ANSWER_PLIES = 200


class Difference(NamedTuple):
    kind: str
    """One of "game", "code", "options" and "behaviour"."""
    detail: str = ""


@dataclass
class StoredGame:
    name: str
    rules: str | None
    """The digest of their code; None in a file that outlasts any edit which leaves the game as it plays."""
    options: dict[str, str]
    numbers: dict[str, str]
    """They must be the same where both have them."""
    samples: list[Sample]
    _tried: weakref.WeakSet[Rules] = field(default_factory=weakref.WeakSet, compare=False)

    @classmethod
    def for_proofs(cls, board: Board) -> Self:
        rules = Rules.of(board)
        options = {name: rules.option_text(board, name) for name in rules.options(board)}
        samples = samples_of(board, rules.state(board))
        return cls(
            type(board).__name__,
            rules.digest,
            options,
            rules.other_numbers(board),
            samples,
            weakref.WeakSet([rules]),
        )

    @classmethod
    def for_guesses(
        cls,
        board: Board,
    ) -> Self:
        """Any attribute that no move changes must leave the game as it plays."""
        rules, first = Rules.of(board), {name: form_of(value) for name, value in state_of(board).items()}
        changing = {"turn"}
        for later in itertools.islice(random_positions(board), _ANSWER_PLIES):
            changing |= {
                name
                for name, value in state_of(later).items()
                if name not in changing and form_of(value) != first.get(name)
            }
        options = {
            name: rules.option_text(board, name) for name in rules.options(board) if name not in changing
        }
        return cls(
            type(board).__name__, None, options, {}, samples_of(board, changing & rules.state(board).keys())
        )

    def difference(self, board: Board, spelling: Rules | None = None) -> Difference | None:
        """`spelling` are the rules as the format that wrote the options saw them."""
        rules, is_renamed = Rules.of(board), type(board).__name__ != self.name
        if self.rules not in (None, rules.digest):
            return Difference("game" if is_renamed else "code")
        if detail := self.other_option(board, spelling or rules):
            return Difference("options", detail)
        if rules not in self._tried:
            verdicts = [sample.holds(board) for sample in self.samples]
            is_stranger = self.rules is None and all(
                base.__name__ != self.name for base in type(board).__mro__
            )
            if False in verdicts or (is_stranger and self.samples and True not in verdicts):
                return Difference("behaviour")
            self._tried.add(rules)
        return None

    def other_option(self, board: Board, rules: Rules) -> str | None:
        names = [name for name in self.options if self.rules is not None or hasattr(board, name)]
        ours = {name: rules.option_text(board, name) for name in names}
        ours |= {
            name: text
            for name, text in (rules.other_numbers(board) if self.numbers else {}).items()
            if name in self.numbers.keys() - names
        }
        theirs = self.numbers | self.options
        differing = [name for name in ours if ours[name] != theirs[name]]
        name = min(differing, key=lambda name: (len(ours[name] + theirs[name]), name), default=None)
        return name and f"{name} is {theirs[name]} there, and {ours[name]} here"

    def as_json(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in ("name", "rules", "options", "numbers")}
        return fields | {"samples": [sample._asdict() for sample in self.samples]}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        samples = [Sample(**sample) for sample in fields["samples"]]
        return cls(fields["name"], fields["rules"], fields["options"], fields["numbers"], samples)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.as_json(),)


def digest_of_game(start: Board) -> str:
    """Of all that an answer rests on: the rules, the evaluation, the notation, and how the game behaves."""
    game = type(start)
    behaviour = trace(start, range(_ANSWER_PLIES))
    is_repeatable = behaviour == trace(start, range(_ANSWER_PLIES))
    bases = [base for base in own_bases(game) if package_of(base.__module__) != "parsearch"]
    reach = Reach.of(
        game,
        (plain_names(game) | special_names(game)) - {COMPILED_MARK, "_abc_impl"},
        fingerprint(game).classes,
    )
    texts = list(map(text_of, files_of(game)))
    # A table that is drawn afresh in each run, as for Zobrist keys, would never be the same.
    is_drawn = any(re.search(r"(import |from |\.)(random|secrets|urandom)\b", text) for text in texts)
    code = sorted(texts) if is_drawn else reach.without_parsearch(reach.members(bases)).digest
    facts = game.__name__, game.rules_id, code, is_repeatable and behaviour.digest
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def files_of(game: type[Board]) -> list[str]:
    """Those of the author's code, and the loaded modules beside them, which may have given it a constant."""
    own = [each for each in fingerprint(game).readings if not is_installed(each.__globals__.get("__name__"))]
    files = {
        os.path.abspath(each.__code__.co_filename)
        for each in own
        if os.path.isfile(each.__code__.co_filename)
    }
    folders = tuple(os.path.dirname(file) + os.sep for file in files)
    for name, module in sys.modules.copy().items():
        file = str(getattr(module, "__dict__", {}).get("__file__"))
        if file.startswith(folders) and not is_installed(name) and os.path.isfile(file):
            files.add(file)
    return sorted(files)
