"""`perft` as the command line runs it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from parsearch.board.protocol import Board
from parsearch.cli import wording
from parsearch.cli.batch import Item, Work, answer_file
from parsearch.cli.display import say
from parsearch.cli.source import Source
from parsearch.cli.status import Status
from parsearch.engine.perft import perft
from parsearch.errors import InputError
from parsearch.positions.entries import Entry
from parsearch.positions.expected import Answer, Checks, Expected, check_perft
from parsearch.positions.journal import json_line
from parsearch.positions.loading import Game
from parsearch.search.constants import MAX_DEPTH


def count(game: Game, source: Source, *, depth: int | None, max_nodes: int | None, plain: bool) -> int:
    """Returns the exit status."""
    if source.file is not None:
        return answer_file(_Counts(game, depth, max_nodes, plain), source)
    if depth is None:
        raise InputError("perft needs --depth N, or a --file with counts")
    if max_nodes is not None:
        raise InputError("--max-nodes goes with --file, whose counts it looks at")
    work = _Count(game.board(source.position), [depth], plain)
    found = Status().during(work.answer, work.progress)
    assert found is not None
    text = f"depth {depth}: {wording.effort(found['nodes'], found['seconds'])}"
    say(json_line({"position": source.position, **found}) if source.as_json else text)
    return 0


class _Count:
    def __init__(self, board: Board, depths: list[int], plain: bool) -> None:
        self._board, self._depths, self._plain = board, depths, plain
        self._began: float | None = None

    def answer(self) -> Answer | None:
        if not self._depths:
            return None
        perft(self._board, min(1, self._depths[-1]), compile=not self._plain)  # compiling is not timed
        counts = {}
        for depth in self._depths:
            self._began = time.perf_counter()
            counts[str(depth)] = nodes = perft(self._board, depth, compile=not self._plain)
            seconds = time.perf_counter() - self._began
        return {"depth": depth, "nodes": nodes, "seconds": seconds, "counts": counts}

    def has_ended(self) -> bool:
        return False

    def progress(self) -> str:
        if self._began is None:
            return wording.compiling(self._board)
        return f"counting for {time.perf_counter() - self._began:.0f} s"

    def interrupt(self) -> None:
        return None


class _Counts:
    def __init__(self, game: Game, depth: int | None, max_nodes: int | None, plain: bool) -> None:
        self.game, self._depth, self._max_nodes, self._plain = game, depth, max_nodes, plain
        self.fields = {"depth", "nodes", "counts"}
        given = {"command": "perft", "depth": depth, "max_nodes": max_nodes}
        self.settings: Any = {name: value for name, value in given.items() if value is not None}

    def start_each(
        self, items: Iterable[tuple[Item, Board | None]], on_start: Callable[[Entry, Work], None]
    ) -> Iterator[tuple[Item, Work | Exception | None]]:
        for item, _ in items:
            if not isinstance(item, Entry):
                yield item, None
                continue
            try:
                work = _Count(item.board, self._depths(item.expected), self._plain)
            except InputError as error:
                yield item, error
                continue
            on_start(item, work)
            yield item, work

    def _depths(self, expected: Expected) -> list[int]:
        counts: dict[int, float] = {
            depth: nodes
            for depth, nodes in expected.counts.items()
            if self._depth is None or depth <= self._depth
        }
        if not counts:
            if self._depth is None:
                raise InputError("it has no counts such as ';D1 20'; add --depth")
            counts = {self._depth: expected.score or 0}
        if max(counts) > MAX_DEPTH:
            raise InputError(f"depth {max(counts)} is too deep; the most is {MAX_DEPTH:,}")
        return sorted(
            depth for depth in counts if self._max_nodes is None or counts[depth] <= self._max_nodes
        )

    def can_reuse(self, entry: Entry, answer: Answer) -> bool:
        try:
            depths = self._depths(entry.expected)
        except InputError:  # reported when the line is started
            return False
        return bool(depths) and all(str(depth) in answer["counts"] for depth in depths)

    def check(self, expected: Expected, answer: Answer) -> Checks:
        return check_perft(expected, answer)

    def brief(self, answer: Answer) -> str:
        return f"depth {answer['depth']}: {wording.counted(answer['nodes'], 'node')}"

    def advice(self, answer: Answer) -> None:
        return None

    def waiting(self) -> str:
        return ""
