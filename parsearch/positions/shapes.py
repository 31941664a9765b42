"""The shapes of a line, told apart by the text alone: EPD, OBF, perft counts, or a last value.

Each reader returns the position's text and what is expected of it, or None if the shape is not its own.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from parsearch.errors import InputError
from parsearch.positions.expected import SIGNS, Expected

SEPARATORS = " \t,;|"
EMPTY_CELL = "the position's cell is empty; fill it in, or write start for the start"

_VALUE = re.compile(r"[+-]?\d{1,30}(\.\d{1,30})?(e-\d{2,3})?", re.ASCII)
_COMMENT_LINE = re.compile(r"#(?!N/A|[A-Z/0]+[!?](?![^,;\t]))|//|%|```|;(?!\s*([+-]?\d+$|\w+:[+-]))")
"""Not a spreadsheet's error such as #VALUE!, nor a row whose first cell is empty."""
_COMMENT = re.compile(r"(?<=[\s,;])(#(?! *;)|//|%)")
_MATE_FOLLOWS = re.compile(r"\bbm[\s,]+$", re.IGNORECASE)
_ONE_CELL = re.compile(r"""=?(["'])((?>(?:(?!\1).|\1\1)*))\1[\s,;]*""")
_CELL = re.compile(r"""(?<![^\s,;|])=?(["'])((?>(?:(?!\1).){0,4096}))\1(?![^\s,;|])""")
_TEXT_OPERATION = re.compile(r"""(?<![^\s,;"])(id|eco|nic|[cv]\d) +("{1,2}|')(.{0,1000}?)\2""", re.IGNORECASE)
_OTHER_TEXT_OPERATION = re.compile(
    r"""(?<![^\s;])(?!(?:bm|am|dm|fen|moves)\b)[a-z][a-z_]{1,14}"""
    r"""(?>(?: +[+-]?\d+){0,9})(?>(?: +"[^"]{0,1000}"){1,9})(?= *(?:;|$))""",
    re.IGNORECASE,
)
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


class Cleaned(NamedTuple):
    text: str
    name: str | None
    """From EPD's `id`."""


def clean(line: str) -> Cleaned:
    """`line` without its comment and its quotes. A value after a quoted position gets a tab."""
    if _COMMENT_LINE.match(line):
        return Cleaned("", None)
    if whole := _ONE_CELL.fullmatch(line):
        line = whole[2].replace(whole[1] * 2, whole[1])
    names = [found[3] for found in _TEXT_OPERATION.finditer(line) if found[1].lower() == "id"]
    line = _OTHER_TEXT_OPERATION.sub(_unless_a_value, _TEXT_OPERATION.sub("noop", line))
    for mark in _COMMENT.finditer(line):
        if not _MATE_FOLLOWS.search(line, max(0, mark.start() - 20), mark.start()):
            line = line[: mark.start()]
            break
    first = _CELL.match(line)
    rest = _CELL.sub(r"\2", line[first.end() if first else 0 :])
    if first and read_value(rest.strip(SEPARATORS)) is not None:
        return Cleaned(f"{first[2].strip()}\t{rest.strip(SEPARATORS)}", None)
    text = (first[2] if first else "") + rest
    return Cleaned(text.strip().rstrip(SEPARATORS), names[0] if names else None)


def _unless_a_value(operation: re.Match[str]) -> str:
    """`pass "3"` may be a move and a score."""
    return "noop" if read_value(operation[0].split('"')[1]) is None else operation[0]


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
