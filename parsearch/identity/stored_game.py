"""What a stored file keeps of its game, and the one answer to: is this the same game?"""

from __future__ import annotations

import hashlib
import itertools
import os
import re
import sys
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from parsearch.board.protocol import Board
from parsearch.identity.behaviour import Sample, random_positions, samples_of, trace
from parsearch.identity.rules import Digests, Rules
from parsearch.identity.shared_state import refuse_shared_state
from parsearch.reflection.fingerprint import COMPILED_MARK, fingerprint
from parsearch.reflection.form import Form, form_of
from parsearch.reflection.installed import is_installed, package_of
from parsearch.reflection.reach import Reach, own_bases, plain_names, special_names
from parsearch.reflection.source import imports_in, text_of
from parsearch.reflection.value_kinds import is_record, state_of

_ANSWER_PLIES = 100


class Difference(NamedTuple):
    kind: str
    """One of "game", "code", "options" and "behaviour"."""
    detail: str = ""


@dataclass
class StoredGame:
    name: str
    rules: Digests | None
    """None in a file that outlasts any edit which leaves the game as it plays."""
    options: dict[str, str]
    numbers: dict[str, str]
    """They must be the same where both have them."""
    samples: list[Sample]

    def __post_init__(self) -> None:
        self._tried: weakref.WeakKeyDictionary[Rules, str] = weakref.WeakKeyDictionary()

    @classmethod
    def for_proofs(cls, board: Board) -> Self:
        refuse_shared_state(board)
        rules = Rules.of(board)
        options = rules.option_texts(board, rules.options(board))
        samples = samples_of(board, rules.state(board))
        stored = cls(type(board).__name__, rules.digests, options, rules.other_numbers(board), samples)
        stored._tried[rules] = stored._unsampled(board, rules)
        return stored

    @classmethod
    def for_guesses(cls, board: Board) -> Self:
        """Any attribute that no move changes must leave the game as it plays."""
        rules = Rules.of(board)
        first, changing = {name: form_of(value) for name, value in state_of(board).items()}, {"turn"}
        for later in itertools.islice(random_positions(board), _ANSWER_PLIES):
            unchanged = (item for item in state_of(later).items() if item[0] not in changing)
            changing |= {name for name, value in unchanged if form_of(value) != first.get(name)}
        options = rules.option_texts(board, [name for name in rules.options(board) if name not in changing])
        # A dict or an object that stays as it is holds settings. A list may be a deal.
        state = rules.state(board)
        settings = {name for name, each in state.items() if isinstance(each, dict) or is_record(type(each))}
        fields = state.keys() - options.keys() - (settings - changing)
        return cls(type(board).__name__, None, options, {}, samples_of(board, fields))

    def difference(self, board: Board, spelling: Rules | None = None) -> Difference | None:
        """`spelling` are the rules as the format that wrote the options saw them."""
        game, rules = type(board), Rules.of(board)
        if self.rules is not None and not self.rules.match(rules.digests):
            return Difference("code" if game.__name__ == self.name else "game")
        if detail := self._other_option(board, spelling or rules):
            return Difference("options", detail)
        if self._tried.get(rules) != (unsampled := self._unsampled(board, rules)):
            refuse_shared_state(board)
            verdicts = [sample.holds(board, on_board=self.rules is None) for sample in self.samples]
            is_known = self.rules is not None or any(base.__name__ == self.name for base in game.__mro__)
            if False in verdicts or (verdicts and True not in verdicts and not is_known):
                return Difference("behaviour")
            self._tried[rules] = unsampled
        return None

    def _unsampled(self, board: Board, rules: Rules) -> str:
        """What a sample takes from the board at hand. A book has all of that in its keys."""
        sampled = {name for sample in self.samples for name in sample.fields}
        state = rules.state(board) if self.rules is None and self.samples else {}
        return Form(board).of_attributes({name: each for name, each in state.items() if name not in sampled})

    def _other_option(self, board: Board, rules: Rules) -> str | None:
        names = [name for name in self.options if self.rules is not None or hasattr(board, name)]
        ours = (rules.other_numbers(board) if self.numbers else {}) | rules.option_texts(board, names)
        theirs = self.numbers | {name: self.options[name] for name in names}
        differing = [name for name in ours.keys() & theirs.keys() if ours[name] != theirs[name]]
        name = min(differing, key=lambda name: (len(ours[name] + theirs[name]), name), default=None)
        return name and f"{name} is {theirs[name]} there, and {ours[name]} here"

    def as_json(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in ("name", "rules", "options", "numbers")}
        return fields | {"samples": [sample._asdict() for sample in self.samples]}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        samples = [Sample(**sample) for sample in fields["samples"]]
        rules = fields["rules"] and Digests(*fields["rules"])
        return cls(fields["name"], rules, fields["options"], fields["numbers"], samples)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.as_json(),)


def digest_of_game(start: Board) -> str:
    """Of all that an answer rests on: the rules, the evaluation, the notation, and how the game behaves."""
    game = type(start)
    refuse_shared_state(start)
    behaviour = trace(start, range(_ANSWER_PLIES))
    is_repeatable = behaviour == trace(start, range(_ANSWER_PLIES))
    bases = [base for base in own_bases(game) if package_of(base.__module__) != "parsearch"]
    names = (plain_names(game) | special_names(game)) - {COMPILED_MARK, "_abc_impl"}
    reach = Reach.of(game, names, fingerprint(game).classes)
    texts = list(map(text_of, files_of(game)))
    # A table that is drawn afresh in each run, as for Zobrist keys, would never be the same.
    is_drawn = any(re.search(r"(import |from |\.)(random|secrets|urandom)\b", text) for text in texts)
    code = sorted(texts) if is_drawn else reach.without_parsearch(reach.members(bases)).digest
    facts = game.__name__, game.rules_id, code, is_repeatable and behaviour.digest
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def files_of(game: type[Board]) -> list[str]:
    """Those of the author's code, and of what they import, as in `from rules import MOST`."""
    waiting = [(each.__code__.co_filename, each.__globals__) for each in fingerprint(game).readings]
    files: list[str] = []
    for file, names in waiting:
        if file not in files and os.path.isfile(file) and not is_installed(names.get("__name__")):
            files.append(file)
            for name in imports_in(file, names.get("__package__") or ""):
                imported = getattr(sys.modules.get(name), "__dict__", {})
                waiting.append((imported.get("__file__") or "", imported))
    return files
