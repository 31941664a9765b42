"""One worker's part of a round of training: it plays games with the network, and then fits it to them."""

from __future__ import annotations

import array
import time
import weakref
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from parsearch.compiler.memory import allocate_words
from parsearch.search.kernel import Kernel
from parsearch.training.fitting import Adam, Floats, Replay
from parsearch.training.self_play import CERTAIN, LONGEST_GAME, MARKS, SelfPlay

_PLAY_SHARE = 0.65  # of the time, at least
_BATCH = 512
_MOST_PASSES = 8  # over each position, on average
_MOST_DECAY = 0.3
_TRUSTS_IN_LATER = 0.7, 0.3  # lambda, where games are plentiful and where they are scarce
_REPLAY_BYTES = 64 << 20
_WINDOW_SHARE = 0.4  # of all the positions so far; older ones come from weaker play
_RECORD_WORDS = 1 << 20  # that are collected before the replay takes them; there is room for one more game


class Learnt(NamedTuple):
    weights: Floats
    games: int
    plies: int
    nodes: int
    playing_seconds: float
    error: float


class Lesson(NamedTuple):
    """`take` is a task. The network that plays is in its query."""

    weights: Floats
    row_count: int
    symmetries: list[int]
    depth: int
    scarcity: float
    """From 0 to 1: how few games the training has for its weights, so that it might learn their accidents."""
    rate: float
    seconds: float
    seed: int

    def take(self, kernel: Kernel, position: object) -> Learnt:
        began = time.perf_counter()
        if kernel not in _students:
            _students[kernel] = _Student(self)
        student = _students[kernel]
        earlier = student.replay.added
        games = student.play(kernel, self, until=began + self.seconds * student.play_share)
        playing_seconds, fresh = time.perf_counter() - began, student.replay.added - earlier
        weights = self.weights.copy()
        error = student.fit(weights, self, fresh, until=began + self.seconds)
        return Learnt(
            weights, games, kernel.instance_of(SelfPlay).plies, kernel.nodes, playing_seconds, error
        )


class _Student:
    """What a worker keeps from round to round. It only helps, so it may be lost with the worker."""

    def __init__(self, lesson: Lesson) -> None:
        self._record_words = MARKS + -(-lesson.row_count // 32)
        self.replay = Replay(lesson.row_count, _REPLAY_BYTES // (4 * self._record_words), lesson.seed)
        self.play_share = _PLAY_SHARE
        self._adam, self._threads = Adam(len(lesson.weights)), ThreadpoolController()
        game_words = (LONGEST_GAME + 1) * (1 + len(lesson.symmetries)) * self._record_words
        self._records = allocate_words(_RECORD_WORDS + game_words)

    def play(self, kernel: Kernel, lesson: Lesson, until: float) -> int:
        self_play, games = kernel.instance_of(SelfPlay), 0
        most, least = _TRUSTS_IN_LATER
        self_play.trust_in_later = int(CERTAIN * (most + (least - most) * lesson.scarcity))
        self_play.depth, self_play.random_state = lesson.depth, lesson.seed
        self_play.symmetries = memoryview(array.array("q", lesson.symmetries))
        self_play.symmetry_count = len(lesson.symmetries)
        self_play.records, self_play.record_words, self_play.filled = self._records, self._record_words, 0
        self_play.plies = 0
        is_over = False
        while not is_over:
            kernel.run(self_play.play_game)
            games, is_over = games + 1, time.perf_counter() >= until
            if is_over or self_play.filled > _RECORD_WORDS:
                records = np.frombuffer(self._records, np.int64, self_play.filled)
                self.replay.add(records.reshape(-1, self._record_words))
                records[:], self_play.filled = 0, 0
        return games

    def fit(self, weights: Floats, lesson: Lesson, fresh: int, until: float) -> float:
        """Returns the mean error. Where games are slow, it is soon done, and leaves them more time."""
        if fresh == 0:
            return 0.5
        began, errors = time.perf_counter(), list[float]()
        size = min(_BATCH, max(32, fresh // 8))
        steps, decay = max(1, fresh * _MOST_PASSES // size), _MOST_DECAY * lesson.scarcity
        window = max(int(self.replay.added * _WINDOW_SHARE), 4 * fresh)
        with self._threads.limit(limits=1):  # the other cores have their own workers
            while len(errors) < steps and (len(errors) < 4 or time.perf_counter() < until):
                errors.append(self._adam.step(weights, *self.replay.batch(size, window), lesson.rate, decay))
                if len(errors) % 64 == 0:
                    self._adam.settle(weights)
        self._adam.settle(weights)
        needed = (time.perf_counter() - began) * steps / len(errors)
        self.play_share = max(_PLAY_SHARE, (self.play_share + 1 - needed / lesson.seconds) / 2)
        return sum(errors) / len(errors)


_students: weakref.WeakKeyDictionary[Kernel, _Student] = weakref.WeakKeyDictionary()
