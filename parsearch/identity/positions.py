"""Which position is this? The key under which a table, or a stored file, knows it."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from parsearch.board.compiled import is_supplied
from parsearch.board.protocol import Board
from parsearch.board.repetition import repeatable_history, without_history
from parsearch.errors import InputError
from parsearch.identity.rules import Names, Rules
from parsearch.reflection.form import Unreadable
from parsearch.reflection.value_kinds import state_of


def is_keyed_by_form(game: type[Board]) -> bool:
    """Whether a plain table goes by the attributes. Derived equality overlooks the order of a dict."""
    return not game.hash_is_injective and (is_supplied(game.__eq__) or is_supplied(game.__hash__))


class KeyScheme(NamedTuple):
    """What one file leaves out of its keys. The file keeps this, so that they never change."""

    rules: type[Rules]
    options: Collection[str]
    ignored: Collection[str]
    unordered: Collection[str] = ()
    """Dicts that count in any order."""


class Keys:
    """The keys of the positions of one game, with the options of `root`. Each is the position in full."""

    def __init__(self, scheme: KeyScheme, root: Board) -> None:
        self.scheme, self._rules = scheme, scheme.rules.of(root)
        self._options = {name: state_of(root).get(name) for name in scheme.options}
        self._names, self._own_keys = Names(self._rules), self._rules.own_keys(root)
        for name in scheme.options:  # one may be a function
            self._rules.FORM(root, self._names).of(self._options[name])

    def of(self, board: Board) -> bytes:
        """The least of the position's images. Where its value may depend on how it arose, that is in it."""
        rule = board.repetition
        history = repeatable_history(board) if rule else ()
        texts = [
            min(map(self._text, [board, *(() if history else images_of(board))])),
            *map(self._text, history),
        ]
        if rule and rule.ply_limit:
            texts.append(str(board.reversible_plies()))
        return "|".join(texts).encode()

    def _text(self, board: Board) -> str:
        is_whole = self._names.has_met_rules
        text = self._form(board, is_whole)
        return text if is_whole == self._names.has_met_rules else self._form(board, is_whole=True)

    def _form(self, board: Board, is_whole: bool) -> str:
        form, text = self._rules.FORM(board, self._names), str(int(board.turn))
        try:
            if self._own_keys:
                return f"{text};{form.of(self._own_keys(board))}"
            if isinstance(board, list | tuple | set | frozenset | dict | deque):
                text += f";{form.spell(list(board.items() if isinstance(board, dict) else board))}"
            return text + form.of_attributes(self._attributes(board, is_whole), self.scheme.unordered)
        except (Unreadable, RecursionError) as error:
            what = f"a {error}, whose state cannot be read" if isinstance(error, Unreadable) else "a cycle"
            raise InputError(
                f"a book cannot know {type(board).__name__}'s positions again, since a board holds {what}; "
                "keep that out of the board, or search without a book"
            ) from None

    def _attributes(self, board: Board, is_whole: bool) -> Mapping[str, Any]:
        def is_option(name: str, value: object) -> bool:
            return name in self._options and (self._options[name] is value or self._options[name] == value)

        ignored = self._rules.left_out(self.scheme.ignored, is_whole)
        state = self._rules.state(board, is_whole=is_whole).items()
        return {name: value for name, value in state if name not in ignored and not is_option(name, value)}


def images_of(board: Board) -> Iterator[Board]:
    for symmetry in board.symmetries():
        image = without_history(board)
        image.transform(symmetry)
        yield image
