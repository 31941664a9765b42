"""Writes the files of a race to zero, with one of its rules in one of the holders."""

import textwrap
from typing import NamedTuple

from tests.oracle.edits.holders import HOLDERS

START = 10


class Rule(NamedTuple):
    """In the expressions, `RULE` stands for the value."""

    values: tuple
    deep_at: int
    """If the rule is deep, it holds only where this much is left."""
    steps: str = "(1, 2)"
    is_allowed: str = "True"
    result: str = "-1"

    def fits(self, holder):
        if holder.takes is object:
            return True
        return all(isinstance(value, int) and (holder.takes is int or value >= 0) for value in self.values)


RULES = {
    "limit": Rule((2, 3), 3, steps="range(1, RULE + 1)"),
    "steps": Rule(((1, 2), (1, 3)), 3, steps="RULE"),
    "blocked": Rule((4, 3), 5, is_allowed="step == 1 or self.left - step != RULE"),
    "misere": Rule((False, True), 0, result="1 if RULE else -1"),
    "sign": Rule((-1, 1), 0, result="RULE"),
}

_CLONE = "def clone(self):\n    return copy.deepcopy(self)\n"
_HASH = "def __hash__(self):\n    return 2 * (self.left + 32) + self.turn\n"
_EQ = "def __eq__(self, other):\n    return self.left == other.left and self.turn == other.turn\n"
EQUALITIES = {
    "default": "",
    "equality": _CLONE + _HASH + _EQ,
    "injective": f"hash_is_injective = True\n{_CLONE}{_HASH}",
}

# Overshooting loses at once. With so many ways to do it, random games hardly ever get near the end.
_OVERSHOOTING = " + [20, 21, 22, 23, 24, 25, 26, 27]"

HEURISTIC = "def evaluate(self):\n    return {weight} * (self.left % 4) - 4"

_GAME = """\
import ast, copy, dataclasses, enum, functools, importlib, pathlib
import parsearch
{top}
{decorator}
class Race({base}):
{members}
    def __init__(self{parameters}):
        self.left, self.turn = {start}, 0
        {init}
    def legal_moves(self):
        moves = []
        for step in {steps}:
            if step <= self.left and ({is_allowed}):
                moves.append(step)
        return moves{overshooting}
    def play(self, move):
        {play}
        self.left -= move
        self.turn = 1 - self.turn
    def outcome(self):
        if self.left == 0:
            return {result}
        return 1 if self.left < 0 else None
"""


class Edition(NamedTuple):
    value: object
    weight: int
    """In `evaluate`."""


def filled(text, edition, folder):
    return text.replace("VALUE", repr(edition.value)).replace("DATA_FILE", repr(str(folder / "rule.txt")))


def files_of(case, edition, folder):
    """The text of each file, by its name."""
    holder, rule, is_deep = HOLDERS[case.holder], RULES[case.rule], case.reach == "deep"
    read = holder.read
    if is_deep:
        read = f"({read} if self.left == {rule.deep_at} else {rule.values[0]!r})"
    members = "\n".join([holder.members, EQUALITIES[case.equality], HEURISTIC.format(weight=edition.weight)])
    game = _GAME.format(
        top=holder.top,
        decorator="@parsearch.compiled" * (case.backend == "compiled"),
        base=holder.base,
        members=textwrap.indent(members, "    "),
        parameters=", option=VALUE" * holder.is_option,
        start=START,
        init=holder.init,
        play=holder.play,
        overshooting=_OVERSHOOTING * is_deep,
        **{part: getattr(rule, part).replace("RULE", read) for part in ("steps", "is_allowed", "result")},
    )
    game = "".join(line for line in game.splitlines(keepends=True) if line.strip())
    texts = {"race.py": game, "race_rules.py": holder.helper, "rule.txt": "VALUE" * ("DATA_FILE" in game)}
    return {name: filled(text, edition, folder) for name, text in texts.items() if text}
