"""Compiles random programs a few at a time, and gives each a verdict."""

import re
import traceback
from typing import NamedTuple

from parsearch.compiler.stops import OWN_BUG, Refused
from tests.compiler.harness import CompiledMethods
from tests.compiler.programs.loading import INPUTS, board_with, has_bitboards, method_name

FAULTS = ("DIFFERENT", "CRASH")
_HUGE = re.compile(r"\d{10}|\*\* \d\d|<< [6-9]\d|MASK")


class Verdict(NamedTuple):
    """The kind is "same", "raises" for every input, "stops" for some, "refused", or one of `FAULTS`."""

    kind: str
    detail: str = ""


def verdicts_on(programs, level=3, together=25):
    """One huge constant makes every int of its board wide, so such programs keep to themselves."""
    found = {}
    for group in ("small", "huge", "bitboards"):
        alike = [program for program in programs if _group_of(program) == group]
        for start in range(0, len(alike), together):
            found |= zip(batch := alike[start : start + together], _on_one_board(batch, level), strict=True)
    return [found[program] for program in programs]


def _group_of(program):
    return "bitboards" if has_bitboards(program) else "huge" if _HUGE.search(program) else "small"


def _on_one_board(programs, level):
    with board_with(programs) as board:
        names = list(map(method_name, range(len(programs))))
        try:
            compiled = CompiledMethods(board, names, level=level)
            return [_verdict(compiled, name) for name in names]
        except Refused as refusal:
            failure, blamed = _verdict_on(refusal), _blamed(refusal)
        except Exception:
            failure, blamed = Verdict("CRASH", traceback.format_exc(limit=-3)), set()
    if len(programs) == 1:
        return [failure]
    # The programs share the board's fields, so one may be refused for another's sake.
    others = [index for index in range(len(programs)) if index not in blamed] if blamed else []
    found = dict(
        zip(
            others, _on_one_board([programs[index] for index in others], level) if others else [], strict=True
        )
    )
    return [found.get(index) or _on_one_board([program], level)[0] for index, program in enumerate(programs)]


def _verdict_on(refusal):
    is_crash = OWN_BUG in str(refusal)
    return (
        Verdict("CRASH", str(refusal))
        if is_crash
        else Verdict("refused", refusal.reasons[0].partition("(): ")[2])
    )


def _blamed(refusal):
    return {int(number) for number in re.findall(r"probe_(\d+)", str(refusal))}


def _verdict(compiled, name):
    try:
        results = [compiled.compare(name, number) for number in INPUTS]
    except AssertionError as difference:
        return Verdict("DIFFERENT", str(difference))
    stops = [result.reason.name for result in results if not isinstance(result, str)]
    return Verdict("stops", stops[0]) if stops else Verdict("same" if "same" in results else "raises")
