"""The rounds of one training: each worker takes a lesson, and their weights are averaged."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from time import perf_counter
from typing import NamedTuple

import numpy as np

from parsearch.board.protocol import Board
from parsearch.engine.analysis import product_of
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.network.inputs import Inputs
from parsearch.network.learned import Evaluation, network_for, owner_of
from parsearch.network.weights import MOVER_ROWS
from parsearch.training import fitting
from parsearch.training.lesson import Learnt, Lesson
from parsearch.training.self_play import SelfPlay
from parsearch.training.survey import sound_symmetries, survey

_SURVEY_SHARE = 0.02
_SURVEY_SECONDS = 0.2, 10.0  # the least and the most
_ROUNDS = 40  # at least
_ROUND_SECONDS = 0.4
_RATE = 0.0018
_LAST_RATE_SHARE = 0.02
_ROUNDS_TO_WARM_UP = 4
_DEEPEST = 12
_SCARCE_GAMES = 130  # for each row of weights
_POSITIONS_A_SECOND = 30_000  # that one worker should still record with a deeper search


class Stage(NamedTuple):
    """How far a training has got."""

    evaluation: Evaluation
    seconds: float
    games: int
    depth: int
    error: float
    """How far the network's chance of winning lies from its targets, on average."""
    plies: float
    """Of a game, lately."""
    node_seconds: float


class Course:
    def __init__(self, board: Board, start: Evaluation | None, seconds: float, seed: int) -> None:
        began, self._rng = perf_counter(), random.Random(seed)
        self._board, self._seconds = board, seconds
        allowed = max(_SURVEY_SECONDS[0], min(seconds * _SURVEY_SHARE, _SURVEY_SECONDS[1]))
        if start is None:
            blank, owner = survey(board, self._rng, allowed)
            self._weights = fitting.first_weights(blank, self._rng.getrandbits(32))
            self._network = fitting.with_weights(blank, self._weights)
            start = Evaluation(self._network, owner)
        else:
            self._network = network_for(start, board)
            self._weights = fitting.weights_of(self._network)
        self._start, self._depth, self._scarcity = start, 1, 1.0
        self._symmetries = sound_symmetries(board, Inputs.named(self._network.inputs), self._rng, allowed / 4)
        self._spent = min(perf_counter() - began, seconds / 2)

    def description(self) -> str:
        network, images = self._network, len(self._symmetries)
        parts = [f"{network.row_count - MOVER_ROWS} inputs from {network.inputs.replace(' ', ', ')}"]
        parts += ["on top of evaluate()"] * (network.static_scale != 0)
        parts += [f"with {images} {'symmetry' if images == 1 else 'symmetries'}"] * (images > 0)
        parts += [f"going on after {self._start.games:,} games"] * (self._start.games > 0)
        return "; ".join(parts)

    def stages(self, dispatcher: Dispatcher) -> Iterator[Stage]:
        """One after each round. The clock starts once the game is compiled."""
        dispatcher.start(self._board, Request(depth=1, network=self._network, algorithm=SelfPlay)).result()
        began, games, rounds = perf_counter() - self._spent, 0, 0
        spent, start = self._spent, self._start
        while spent < self._seconds:
            rounds += 1
            lessons = [self._lesson(rounds, spent) for _ in range(dispatcher.workers.size)]
            running = [dispatcher.start(self._board, self._request(lesson)) for lesson in lessons]
            results: list[Learnt] = list(map(product_of, running))
            self._weights = np.mean([each.weights for each in results], axis=0)
            self._network = fitting.with_weights(self._network, self._weights)
            games, spent = games + sum(each.games for each in results), perf_counter() - began
            self._adjust_depth(results)
            expected = (start.games + games * self._seconds / spent) * (1 + len(self._symmetries))
            self._scarcity = min(1.0, _SCARCE_GAMES * self._network.row_count / expected)

            learned = Evaluation(self._network, owner_of(start), start.games + games, start.seconds + spent)
            last = results[0]
            pace = max(1, last.plies) / last.games, last.playing_seconds / max(1, last.nodes)
            yield Stage(learned, spent, games, self._depth, last.error, *pace)

    def _lesson(self, number: int, spent: float) -> Lesson:
        """The rate of learning rises in the first rounds, and then falls as the time runs out."""
        left = self._seconds - spent
        return Lesson(
            weights=self._weights,
            row_count=self._network.row_count,
            symmetries=self._symmetries,
            depth=self._depth,
            scarcity=self._scarcity,
            rate=_RATE * min(number / _ROUNDS_TO_WARM_UP, max(_LAST_RATE_SHARE, left / self._seconds)),
            seconds=min(self._seconds / _ROUNDS, _ROUND_SECONDS, max(0.01, left)),
            seed=self._rng.getrandbits(48),
        )

    def _request(self, lesson: Lesson) -> Request:
        return Request(network=self._network, algorithm=SelfPlay, task=lesson.take, seed=lesson.seed)

    def _adjust_depth(self, results: list[Learnt]) -> None:
        """Fast games search deeper, since they would give more positions than there is time to fit."""
        positions = max(1, sum(each.plies for each in results))
        pace = positions / sum(each.playing_seconds for each in results)
        growth = math.pow(max(2, sum(each.nodes for each in results) / positions), 1 / self._depth)
        if pace / growth > _POSITIONS_A_SECOND:
            self._depth = min(self._depth + 1, _DEEPEST)
        elif pace < _POSITIONS_A_SECOND / 2:
            self._depth = max(self._depth - 1, 1)
