"""Reads a record in GGF: `(;GM[Othello]BO[8 ...]B[F5//1.0]W[D6];)`."""

from __future__ import annotations

import re

from parsearch.positions.record import Record
from parsearch.positions.text_lines import MAX_LINE, TOO_LONG, Line, Lines

OPENING = re.compile(r"\s*(?:\d+\s+)?\(;")  # a server's archive first counts the games of the line
_TOKEN = re.compile(r"\s*+(?:(?P<end>;\s*\))|(?P<name>[A-Za-z]{1,8})\s*+\[(?P<value>(?>(?:\\.|[^\\\]])*))\])")
_UNFINISHED = re.compile(r"\s*+(?:;\s*+|[A-Za-z]{0,8}\s*+(?:\[(?>(?:\\.|[^\\\]])*))?)\Z")


def read_record(line: Line, lines: Lines) -> Record:
    record, text = Record(line.number), line.text.partition("(;")[2]
    while not (token := _TOKEN.match(text)) or not token["end"]:
        if token:
            name, value, text = token["name"], token["value"], text[token.end() :]
            if name.upper() in ("B", "W"):
                record.add_word(value.partition("/")[0].strip())  # a score and a time may follow
            else:
                record.add_tag(name, value.strip())
        elif not _UNFINISHED.match(text) or len(text) > MAX_LINE:
            record.refuse(f"{text.strip()[:20]!r} is not a tag such as B[F5]; mend it")
            text = "".join(text.partition(";)")[1:])
        elif not (following := next(lines, None)) or OPENING.match(following.text):
            lines.put_back(*filter(None, [following]))
            record.refuse("it has no end; add ;)")
            return record
        else:
            line, text = following, f"{text} {following.text}"
            if line.text == TOO_LONG:
                record.refuse(f"line {line.number} is longer than {MAX_LINE:,} characters; wrap it")
    if "(;" in text:
        lines.put_back(Line(line.number, text[text.index("(;") :]))
    return record
