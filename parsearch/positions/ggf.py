"""Finds the records in GGF: `(;GM[Othello]BO[8 ...]B[F5//1.0]W[D6];)`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from parsearch.positions.record import Record
from parsearch.positions.text_lines import MAX_LINE

_OPENING = re.compile(r"(?:\d+\s+)?\(;")  # a server's archive first counts the games of the line
_TOKEN = re.compile(r"\s*+(?:(?P<end>;\s*\))|(?P<name>[A-Za-z]{1,8})\s*+\[(?P<value>(?>(?:\\.|[^\\\]])*))\])")
_UNFINISHED = re.compile(r"\s*+(?:;\s*+|[A-Za-z]{0,8}\s*+(?:\[(?>(?:\\.|[^\\\]])*))?)\Z")
_MOVE_TAGS = ("B", "W")


class GgfScanner:
    """Takes lines one by one."""

    def __init__(self) -> None:
        self._record: Record | None = None
        self._unread = ""

    def takes(self, line: str) -> bool:
        return self._record is not None or bool(_OPENING.match(line))

    def feed(self, number: int, line: str) -> Iterator[Record]:
        if _OPENING.match(line):
            yield from self.finish()
        text, place = f"{self._unread} {line}", 0
        while self._record is not None or (place := text.find("(;", place) + 2) > 1:
            record = self._record = self._record or Record(number)
            token = _TOKEN.match(text, place)
            if token is None:
                if _UNFINISHED.match(text, place) and len(text) - place <= MAX_LINE:
                    self._unread = text[place:]
                    return
                record.refuse(f"{text[place : place + 20].strip()!r} is not a tag such as B[F5]; mend it")
                if (place := text.find(";)", place)) < 0:
                    break
                continue
            place = token.end()
            if token["end"]:
                self._record = None
                yield record
            elif token["name"].upper() in _MOVE_TAGS:
                record.add_word(token["value"].partition("/")[0].strip())  # a score and a time may follow
            else:
                record.add_tag(token["name"], token["value"].strip())
        self._unread = ""

    def skip(self, fault: str) -> bool:
        """A line that cannot be read. False if it is not within a record."""
        if self._record is not None:
            self._record.refuse(fault)
        return self._record is not None

    def finish(self) -> Iterator[Record]:
        record, self._record, self._unread = self._record, None, ""
        if record is not None:
            record.refuse("it has no end; add ;)")
            yield record
