"""`parsearch perft`."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated

import typer

from parsearch.board.protocol import Board
from parsearch.cli import options, wording
from parsearch.cli.batch import Item, Started, Task, Work, answer_file
from parsearch.cli.display import say
from parsearch.cli.source import Source
from parsearch.cli.supervision import supervised
from parsearch.engine.perft import perft
from parsearch.engine.request import check_count
from parsearch.errors import InputError
from parsearch.positions.entries import Entry
from parsearch.positions.expected import Answer, Checks, Expected, check_perft
from parsearch.positions.journal import json_line
from parsearch.positions.loading import load_game
from parsearch.search.constants import MAX_DEPTH


def command(
    game: options.Game,
    position: options.Position = None,
    settings: options.Settings = None,
    depth: Annotated[
        int | None, typer.Option(metavar="N", help="The lines' length; with --file, the deepest to check.")
    ] = None,
    max_nodes: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="With --file: skip counts above this.")
    ] = None,
    as_json: options.Json = False,
    file: options.File = None,
    output: options.Output = None,
    resume: options.Resume = False,
    plain: options.Plain = False,
) -> int:
    """Count the lines of a given length, to check a game's moves."""
    source = Source(options.position_text(position), file, output, resume, as_json)
    check_count("--depth", depth, least=0, most=MAX_DEPTH)
    rules = load_game(game, settings)
    if file is not None:
        return answer_file(rules, _Counts(depth, max_nodes, plain), source)
    if depth is None:
        raise InputError("perft needs --depth N, or a --file with counts")
    if max_nodes is not None:
        raise InputError("--max-nodes goes with --file, whose counts it looks at")
    count = _Count(rules.board(source.position), [depth], plain)
    found = supervised(count.answer, count.progress)
    text = f"depth {depth}: {wording.effort(found['nodes'], found['seconds'])}"
    say(json_line({"position": source.position, **found}) if as_json else text)
    return 0


class _Count(Work):
    def __init__(self, board: Board, depths: list[int], plain: bool) -> None:
        self._board, self._depths, self._plain = board, depths, plain
        self._began: float | None = None

    def answer(self) -> Answer:
        perft(self._board, min(1, self._depths[-1]), compile=not self._plain)  # compiling is not timed
        counts = {}
        for depth in self._depths:
            self._began = time.perf_counter()
            counts[str(depth)] = nodes = perft(self._board, depth, compile=not self._plain)
            seconds = time.perf_counter() - self._began
        return {"depth": depth, "nodes": nodes, "seconds": seconds, "counts": counts}

    def progress(self) -> str:
        if self._began is None:
            return wording.compiling(self._board)
        return f"counting for {time.perf_counter() - self._began:.0f} s"


class _Counts(Task):
    def __init__(self, depth: int | None, max_nodes: int | None, plain: bool) -> None:
        self._depth, self._max_nodes, self._plain = depth, max_nodes, plain
        self.settings = {"command": "perft", "depth": depth, "max_nodes": max_nodes}

    def start_each(self, items: Iterable[Item], on_start: Callable[[Entry, Work], None]) -> Iterator[Started]:
        return ((item, self._start(item) if isinstance(item, Entry) else None) for item in items)

    def _start(self, entry: Entry) -> Work | InputError | None:
        try:
            depths = self._depths(entry.expected)
        except InputError as error:
            return error
        return _Count(entry.board, depths, self._plain) if depths else None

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
