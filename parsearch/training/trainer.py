"""`train`: from a game's rules to an `Evaluation`."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from parsearch.board.protocol import Board
from parsearch.engine.dispatcher import Dispatcher, pool_size
from parsearch.engine.request import Request, check_seconds
from parsearch.engine.root import snapshot
from parsearch.matches.tally import MatchResult
from parsearch.network.learned import Evaluation, EvaluationOrPath, loaded
from parsearch.players.player import check_running
from parsearch.training import judging

if TYPE_CHECKING:
    from distributed import Client

    from parsearch.training.course import Stage

_REPORTS = 10  # at least
_REPORT_SECONDS = 30.0
_MILESTONES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)  # of the time


def train(
    board: Board,
    *,
    time: float = 60,
    workers: int | None = None,
    seed: int = 0,
    evaluation: EvaluationOrPath | None = None,
    compile: bool = True,
    cluster: Client | str | None = None,
    progress: bool = True,
) -> Evaluation:
    """Play from `board` for `time` seconds, and learn an evaluation; or go on with `evaluation`.

    A match against what it started from follows, and takes about a tenth as long. Ctrl-C returns what has
    been learned by then. `progress` is shown on standard error. The other options are `Engine`'s.
    """
    training = Training(board, time, seed, loaded(evaluation), workers, compile, cluster)
    say = _to_standard_error if progress else lambda text: None
    try:
        training.learn(say)
        training.judge(say)
    except KeyboardInterrupt:
        if training.latest is None:
            raise
        say("Interrupted; the evaluation has what was learned so far.")
    assert training.latest is not None
    return training.latest.evaluation


class Training:
    """Call `learn`, and then `judge`. Any thread may read `latest` meanwhile."""

    def __init__(
        self,
        board: Board,
        seconds: float,
        seed: int,
        start: Evaluation | None,
        workers: int | None,
        compile: bool,
        cluster: Client | str | None,
    ) -> None:
        check_running(board)
        check_seconds("time", seconds or 0)
        Request(seed=seed)
        self._jobs = pool_size(None if cluster else workers, 0)[0]
        self._board, self._start = snapshot(board), start
        self._seconds, self._seed = float(seconds), int(seed or 0)
        self._workers, self._compile, self._cluster = workers, compile, cluster
        self.latest: Stage | None = None
        self.milestones: list[Stage] = []

    def learn(self, say: Callable[[str], None], on_report: Callable[[], None] = lambda: None) -> None:
        from parsearch.training.course import Course  # and with it NumPy

        pause, reports = min(self._seconds / _REPORTS, _REPORT_SECONDS), 1
        dispatcher = Dispatcher(self._workers, 0, compile=self._compile, cluster=self._cluster)
        with contextlib.closing(dispatcher):
            course = Course(self._board, self._start, self._seconds, self._seed)
            say(f"Training {type(self._board).__name__} for {self._seconds:g} s: {course.description()}")
            for stage in course.stages(dispatcher):
                self.latest = stage
                if len(self.milestones) < sum(stage.seconds >= each * self._seconds for each in _MILESTONES):
                    self.milestones.append(stage)
                if stage.seconds >= reports * pause:
                    reports = int(stage.seconds / pause) + 1
                    games = f"{stage.games:,} games"
                    say(f"{stage.seconds:7.1f} s {games:>17} at depth {stage.depth}, error {stage.error:.3f}")
                    on_report()

    def judge(self, say: Callable[[str], None]) -> MatchResult:
        assert self.latest is not None
        opponent = judging.name_of_start(self._board, self._start)
        say(f"Playing it against {opponent}, at equal time")
        result = self.match_of(self.latest)
        self.latest.evaluation.score = result.score
        say(judging.verdict(result, opponent))
        return result

    def match_of(self, stage: Stage) -> MatchResult:
        """Against what the training started from."""
        return judging.play(
            self._board, stage, self._start, self._seconds, self._seed, self._jobs, self._compile
        )


def _to_standard_error(text: str) -> None:
    if sys.stderr is not None:
        print(text, file=sys.stderr, flush=True)
