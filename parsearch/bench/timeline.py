"""A picture of a running search: which worker was in which subtree, and where bounds cut its work short."""

from __future__ import annotations

import contextlib
import itertools
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from parsearch.bench import charts
from parsearch.bench.accounts import control_blocks, moves_by_code
from parsearch.board.protocol import Board
from parsearch.engine.dispatcher import Dispatcher
from parsearch.search.sharing import control

_FIRST_INTERVAL = 0.0005
_MOST_SAMPLES = 4000
_WATCHED = control.ROOT_MOVE, control.REPLY, control.DEPTH, control.CUTS
_NAMED_MOVES = 9
_OTHER = "#c8c8c8"


class Sample(NamedTuple):
    seconds: float
    root_move: int
    reply: int
    depth: int
    cuts: int


class Timeline:
    """Samples of each control block. The workers write those words anyway, so watching costs them little."""

    def __init__(self, board: Board, workers: int, may_compile: bool) -> None:
        self._board, self._may_compile = board, may_compile
        self.lanes: list[list[Sample]] = [[] for _ in range(workers)]

    def watch(self, controls: list[memoryview], ended: threading.Event) -> None:
        interval, began = _FIRST_INTERVAL, None
        while not ended.wait(interval):
            now = time.perf_counter()
            for lane, words in zip(self.lanes, controls, strict=True):
                if words[control.JOB] == words[control.COUNTED_JOB] != 0:
                    began = began or now
                    lane.append(Sample(now - began, *(words[word] for word in _WATCHED)))
            if max(map(len, self.lanes)) > _MOST_SAMPLES:
                self.lanes, interval = [lane[::2] for lane in self.lanes], 2 * interval

    def save(self, path: Path) -> None:
        from matplotlib import colormaps
        from matplotlib.patches import Patch

        names = moves_by_code(self._board, self._may_compile)
        busiest = Counter(
            sample.root_move for lane in self.lanes for sample in lane if sample.root_move in names
        )
        palette = [colormaps["tab10"](index) for index in range(10) if index != 7]  # 7 is grey
        colours = dict(zip((code for code, _ in busiest.most_common(_NAMED_MOVES)), palette, strict=False))
        with charts.figure(path, 10, 1.5 + min(0.75 * len(self.lanes), 12)) as picture:
            axes = picture.subplots()
            for row, lane in enumerate(self.lanes):
                self._draw_lane(axes, row, lane, lambda code: colours.get(code, _OTHER))
            self._mark_depths(axes)
            axes.set_yticks(range(len(self.lanes)), [f"worker {row + 1}" for row in range(len(self.lanes))])
            axes.set(ylim=(len(self.lanes) - 0.5, -0.85), xlabel="seconds")
            axes.margins(x=0)
            title = f"{type(self._board).__name__}: each worker's root move (wide) and the reply (narrow)"
            axes.set_title(title if busiest else "The search was over too soon to be watched", loc="left")
            keys: list[Any] = [
                Patch(color=colour, label=f" {names[code]}") for code, colour in colours.items()
            ]
            if len(busiest) > len(colours):
                keys.append(Patch(color=_OTHER, label="others"))
            keys += axes.plot([], [], "k|", label="cut short by\nanother's bound")
            picture.legend(handles=keys, loc="outside right upper", frameon=False, title="root move")

    @staticmethod
    def _draw_lane(axes: Any, row: int, lane: list[Sample], colour_of: Callable[[int], Any]) -> None:
        from matplotlib import colormaps

        moves = list(_runs(lane, lambda sample: sample.root_move))
        axes.broken_barh(
            [span for _, span in moves], (row - 0.28, 0.42), color=[colour_of(m) for m, _ in moves], lw=0
        )
        replies = list(_runs(lane, lambda sample: sample.reply))
        shades = [colormaps["bone"](0.15 + 0.75 * (code * 0.618 % 1)) for code, _ in replies]
        axes.broken_barh([span for _, span in replies], (row + 0.16, 0.2), color=shades, lw=0)
        cuts = [later.seconds for earlier, later in itertools.pairwise(lane) if later.cuts > earlier.cuts]
        axes.vlines(cuts, row - 0.42, row - 0.3, color="black", lw=0.4)

    def _mark_depths(self, axes: Any) -> None:
        lane = max(self.lanes, key=len)
        for depth, (start, length) in _runs(lane, lambda sample: sample.depth):
            if depth and length > 0.06 * lane[-1].seconds:
                axes.axvline(start, color="black", lw=0.7, ls=":")
                axes.text(start, -0.58, f" depth {depth}", fontsize=8)


def _runs(lane: list[Sample], key: Callable[[Sample], int]) -> Iterator[tuple[int, tuple[float, float]]]:
    """Each stretch with one key: the key, its start and its length."""
    for value, steps in itertools.groupby(itertools.pairwise(lane), key=lambda step: key(step[0])):
        stretch = list(steps)
        yield value, (stretch[0][0].seconds, stretch[-1][1].seconds - stretch[0][0].seconds)


@contextlib.contextmanager
def recording(dispatcher: Dispatcher, board: Board) -> Iterator[Timeline]:
    """Watch the search of `board` that runs inside the block."""
    controls, ended = control_blocks(dispatcher), threading.Event()
    timeline = Timeline(board, len(controls), dispatcher.may_compile)
    watcher = threading.Thread(target=timeline.watch, args=(controls, ended), daemon=True)
    watcher.start()
    try:
        yield timeline
    finally:
        ended.set()
        watcher.join()
