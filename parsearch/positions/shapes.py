"""The shapes of a line, told apart by the text alone: EPD, OBF, perft counts, puzzles, or a last value.

Each reader returns the position's text and what is expected of it, or None if the shape is not its own.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from parsearch.errors import InputError
from parsearch.positions.cells import SEPARATORS, unquoted
from parsearch.positions.expected import SIGNS, Expected

EMPTY_CELL = "the position's cell is empty; fill it in, or write start for the start"

_VALUE = re.compile(r"[+-]?\d{1,30}(\.\d{1,30})?(e-\d{2,3})?", re.ASCII)
_COMMENT_LINE = re.compile(r"#(?!N/A|[A-Z/0]+[!?](?![^,;\t]))|//|%|```|;(?!\s*([+-]?\d+$|\w+:[+-]))")
"""Not a spreadsheet's error such as #VALUE!, nor a row whose first cell is empty."""
_STRING_OR_COMMENT = re.compile(
    r"""(?<![^\s,;|])(?:"[^"]*"|'[^']*'|bm[\s,]{1,20}#)|(?P<comment>(?<=[\s,;])(?:#(?! *;)|//|%).*)""", re.I
)
_TEXT_OPERATION = re.compile(
    r"""
    (?<![^\s,;]) (?: (id|eco|nic|[cv]\d) \ + (["']) (.{0,1000}?) \2
    | (?!(?:bm|am|dm|fen|moves)\b) [a-z]\w{1,14} (?> (?:\ +[+-]?\d+){0,9} (?:\ +"[^"]*"){1,9} ) (?=\ *;) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PUZZLE = re.compile(r"(\w+),([^, ]+ [^,]+),([^, ]+ [^,]+),\d+,\d+,-?\d+,\d+,")
_MARK = re.compile(r"[+#!?=]+|e\.?p\.?")
_OPCODES = ("bm", "am", "dm", "id", "ce", "pv", "pm", "sm", "sv", "acd", "acn", "acs", "hmvc", "fmvn", "noop")
_FIRST_OPCODE = re.compile(rf"(?<=[\s,;])({'|'.join(_OPCODES)})(?![^\s,;])", re.IGNORECASE)
_MOVE_SCORE = re.compile(
    r"(?<![^\s,;])(?:([a-z][\w-]{0,15}) ?: ?|([\w-]{1,16}):(?=[+-]))([+-]?\d{1,9})(?![^\s,;])", re.I
)
_COUNT = re.compile(
    r"(?:(?<=[,;\t])\s?d|(?<= )D|(?<=[,;\t])D)(\d{1,4})[\s,;:=]{1,20}(\d{1,30})(?![^\s,;])", re.ASCII
)
_BROKEN_ITEM = re.compile(r";\s?([a-zA-Z]\d+ ?:|D\d+\s)[^;]{0,20}")


class Reading(NamedTuple):
    position: str
    expected: Expected
    puzzle: str | None = None
    """A puzzle's id."""


def without_comment(line: str) -> str:
    if _COMMENT_LINE.match(line):
        return ""
    return _STRING_OR_COMMENT.sub(lambda found: "" if found["comment"] else found[0], line).strip()


def clean(line: str) -> tuple[str, str | None]:
    """`line` without its comment, its quotes and EPD's strings; and EPD's `id`."""
    line = without_comment(line)
    line = line.removeprefix("=") if line.startswith('="') else line  # a spreadsheet's way to keep text
    if line.startswith(('"', "'")):
        (first, *others), delimiter = unquoted(line)
        rest = delimiter.join(others).strip(SEPARATORS)
        if read_value(rest) is not None:
            return f"{first}\t{rest}", None  # a tab sets a value apart, as the quotes did
        line = f"{first}{delimiter}{rest}" if rest else without_comment(first)
    names = [found[3] for found in _TEXT_OPERATION.finditer(line) if (found[1] or "").lower() == "id"]
    cells, delimiter = unquoted(_TEXT_OPERATION.sub("noop", line))
    return delimiter.join(cells).rstrip(SEPARATORS), names[0] if names else None


def is_row_of_cells(text: str) -> bool:
    """The UCI Machine Learning Repository's layout, in which the outcome is the first player's."""
    return re.fullmatch(r"(?>(?:[xob], ?){9,})(?:win|draw|loss)", text, re.IGNORECASE) is not None


def read_epd(text: str) -> Reading | None:
    """`POSITION bm Qg6; am Rxb2; bm #3;` Other operations are passed over."""
    first = _FIRST_OPCODE.search(text)
    if first is None:
        return None
    operations: dict[str, list[str]] = {}
    operands = None
    for word in re.findall(r";|[^\s,;]+", text[first.start() :]):
        if word.lower() in _OPCODES:
            operands = operations.setdefault(word.lower(), [])
        elif word == ";":
            operands = None
        elif operands is not None and not _MARK.fullmatch(word):
            operands.append(word)
    for opcode in ("bm", "am", "dm"):
        if operations.get(opcode) == []:
            raise InputError(f"nothing follows {opcode}; add its move or number, or remove it")
    best = operations.get("bm", [])
    mates = [word[1:] for word in best if word[0] == "#"] + operations.get("dm", [])
    if mates and not re.fullmatch(r"[+-]?\d{1,4}", mates[0]):
        raise InputError(f"{mates[0]!r:.20} is no distance to mate; write it as bm #3, or bm #-3 for a loss")
    expected = Expected(
        best=tuple(word for word in best if word[0] != "#"),
        avoid=tuple(operations.get("am", ())),
        mate=int(mates[0]) if mates else None,
    )
    position = text[: first.start()].rstrip(SEPARATORS)
    if re.search(r" [A-Za-z]+\d\w* [-+\d. ]+; *$", text[: first.start()][-200:]):
        position += ";"  # which alone tells the operation `d1 20;` from a move
    if operations.get("hmvc"):  # the counters belong to the position
        position += f" hmvc {operations['hmvc'][0]};"
    return Reading(position, expected)


def read_obf(text: str) -> Reading | None:
    """`POSITION; G8:+18; H1:+12;`"""
    position, items = _split_items(_MOVE_SCORE, text)
    scores = {item[1] or item[2]: int(item[3]) for item in items}
    return Reading(position, Expected(score=max(scores.values()), move_scores=scores)) if scores else None


def read_counts(text: str) -> Reading | None:
    """`POSITION ;D1 20 ;D2 400`"""
    position, items = _split_items(_COUNT, text)
    counts = {int(item[1]): int(item[2]) for item in items}
    return Reading(position, Expected(counts=counts)) if counts else None


def read_puzzle(line: str) -> Reading | None:
    """A row of Lichess's puzzles, in a file without their header."""
    row = _PUZZLE.match(line)
    return as_puzzle(*row.groups()) if row else None


def as_puzzle(name: str, start: str, solution: str) -> Reading:
    """The first move is the opponent's, which sets the puzzle."""
    moves = solution.split()
    if len(moves) < 2:
        raise InputError("a puzzle's moves are the opponent's and then the answer; give at least those two")
    return Reading(f"{start} {moves[0]}", Expected(best=(moves[1],)), name)


def read_value(word: str) -> Expected | None:
    """A number, or win, draw or loss."""
    if word.lower() in SIGNS:
        return Expected(outcome=word.lower())
    if not _VALUE.fullmatch(word):
        return None
    whole, _, fraction = word.partition(".")
    return Expected(score=float(word) if fraction.strip("0") or "e" in word else int(whole))


def without_fraction(position: str) -> str:
    """pandas writes the moves 44 as 44.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", position)


def split_last_word(text: str) -> tuple[str, str, str]:
    """What comes before the last word, the separators between, and the word."""
    start = max(map(text.rfind, SEPARATORS)) + 1
    head = text[:start].rstrip(SEPARATORS)
    return head, text[len(head) : start], text[start:]


def _split_items(pattern: re.Pattern[str], text: str) -> tuple[str, list[re.Match[str]]]:
    """What comes before the matches, and the matches. A remark may follow them."""
    items = list(pattern.finditer(text))
    if not items:
        return text, []
    if broken := _BROKEN_ITEM.search(pattern.sub(";", text)):
        raise InputError(f"{broken[0].strip('; ')!r} needs a whole number, as in {items[0][0].strip()}")
    return text[: items[0].start()].rstrip(SEPARATORS), items
