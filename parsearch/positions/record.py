"""A game's record, whatever its format."""

from __future__ import annotations

from dataclasses import dataclass, field

from parsearch.positions.text_lines import Line

_MOST_CHARACTERS = 1 << 20  # of the tags and the moves
_PLAYER_TAGS = ("white", "black", "first", "second", "pb", "pw")


class Quoted(str):
    """A word in quotes, which can only be a move."""


@dataclass
class Record:
    line: int
    tags: dict[str, str] = field(default_factory=dict)
    """By their names in lower case."""
    words: list[str] = field(default_factory=list)
    """The main line."""
    fault: str | None = None
    only_line: Line | None = None
    """If it fills just one."""
    _characters: int = 0

    def add_tag(self, name: str, value: str) -> None:
        if self._has_room_for(name + value):
            self.tags[name.lower()] = value

    def add_word(self, word: str) -> None:
        if self._has_room_for(word):
            self.words.append(word)

    def refuse(self, fault: str) -> None:
        self.fault = self.fault or fault

    @property
    def players(self) -> str | None:
        names = [value for name, value in self.tags.items() if name in _PLAYER_TAGS]
        return " - ".join(names) if "".join(names).strip("?") else None

    def _has_room_for(self, text: str) -> bool:
        self._characters += 1 + len(text)
        if self._characters > _MOST_CHARACTERS:
            self.refuse(f"it has over {_MOST_CHARACTERS:,} characters; end each game with its result")
        return self._characters <= _MOST_CHARACTERS
