"""The `go` command: its words, and the limits that they set."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from parsearch.engine.request import DEFAULT_SECONDS
from parsearch.players.clock import budget
from parsearch.search.constants import MAX_DEPTH

_NUMBERED = ("wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime")
_NUMBER = re.compile(r"[-+]?[0-9]{1,20}(\.[0-9]{0,20})?")
_LARGEST = 10**12


@dataclass
class Go:
    """Times are in milliseconds here, and in seconds in what the methods return."""

    numbers: dict[str, int] = field(default_factory=dict)
    infinite: bool = False
    ponder: bool = False
    searchmoves: list[str] = field(default_factory=list)
    overhead: int = 0
    """What each move loses on its way to the GUI."""

    @property
    def depth(self) -> int | None:
        limits = [self.numbers["depth"]] if "depth" in self.numbers else []
        limits += [2 * self.numbers["mate"] - 1] if "mate" in self.numbers else []
        return max(1, min(*limits, MAX_DEPTH)) if limits else None

    @property
    def nodes(self) -> int | None:
        return max(1, self.numbers["nodes"]) if "nodes" in self.numbers else None

    def share_of_clock(self, turn: int) -> float | None:
        side = "wb"[turn]
        if self.infinite or f"{side}time" not in self.numbers:
            return None
        remaining, increment = self.numbers[f"{side}time"], max(0, self.numbers.get(f"{side}inc", 0))
        return budget(remaining / 1000, increment / 1000, self.numbers.get("movestogo"), self.overhead / 1000)

    def seconds(self, turn: int) -> float | None:
        """The time to think, counted from `go` or from `ponderhit`."""
        if self.infinite:
            return None
        limits = [(self.numbers["movetime"] - self.overhead) / 1000] if "movetime" in self.numbers else []
        if (share := self.share_of_clock(turn)) is not None:
            limits.append(share)
        if not limits and self.depth is None and self.nodes is None:
            return DEFAULT_SECONDS
        return min(limits, default=None)


def read_go(words: Sequence[str], complain: Callable[[str], None]) -> Go:
    """What makes no sense is reported and left out, because the GUI is waiting for a move all the same."""
    go, keyword, skipped = Go(), "", []
    for word in map(str.lower, words):
        if word in (*_NUMBERED, "infinite", "ponder", "searchmoves"):
            skipped += [keyword] if keyword in _NUMBERED else []
            go.infinite |= word == "infinite"
            go.ponder |= word == "ponder"
            keyword = word
        elif keyword == "searchmoves":
            go.searchmoves.append(word)
        elif keyword in _NUMBERED and _NUMBER.fullmatch(word):
            go.numbers[keyword], keyword = min(int(word.partition(".")[0]), _LARGEST), ""
        else:
            skipped.append(word)
    skipped += [keyword] if keyword in _NUMBERED else []
    if skipped:
        complain(f"go: skipped {' '.join(skipped)!r:.80}; each of {', '.join(_NUMBERED)} takes a number")
    return go
