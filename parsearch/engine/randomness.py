"""Finds the random call that makes a game's answers unrepeatable, by watching a few random games.

A draw is harmless if it does not recur (a table that fills on demand), if its generator gets the same seed
each time, or if it only changes the order of the moves.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import random
import threading
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from parsearch.board.chance import is_chance_next, options_of
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import untracked
from parsearch.engine.random_calls import (
    RandomCall,
    Site,
    Watch,
    generator_state,
    generators_among,
    global_generators,
    set_state,
)
from parsearch.reflection.content import read_content
from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.installed import is_installed

SOLVING_HOOKS = (
    "outcome",
    "chances",
    "legal_moves",
    "solving_moves",
    "score_bounds",
    "reset_lead",
    "reversible_plies",
    "play",
    "undo",
)
"""Those on which a proof rests."""
ALL_HOOKS = (*SOLVING_HOOKS, "evaluate", "noisy_moves", "is_forcing", "move_value", "transform", "__hash__")

_MOVE_HOOKS = ("chances", "legal_moves", "solving_moves", "noisy_moves")
_FOR_PLAYERS = ("legal_moves", "solving_moves", "noisy_moves", "is_forcing", "move_value")
_SOURCES = frozenset({"random", "numpy.random", "secrets", "uuid", "urandom", "getrandom"})
_LONGEST_GAME = 300
_MOVES_TRIED = 3
_COPIES, _CALLS_A_COPY = 4, 3
_FUTURE_PLIES = 20

Call = Callable[[Board], Any]


class Finding(NamedTuple):
    draw: RandomCall
    line: tuple[Any, ...]
    """The moves to a position where it is drawn."""

    def __str__(self) -> str:
        (file, line, function, call), method = self.draw.site, self.draw.method
        use = "" if function == method else f" for {method}()"
        return f"{file}, line {line}, in {function}(): {call} draws random numbers{use}"

    @property
    def cure(self) -> str:
        if self.draw.method in ("play", "undo", "legal_moves", "chances"):
            return "for dice, list every event in chances(), and let play() take the one that it is given"
        return "make it depend on the position alone"


class _Thread(threading.local):
    is_detecting = False


_this_thread = _Thread()


def is_detecting() -> bool:
    """Whether this thread is looking for draws, which an adapter's cache of answers would hide."""
    return _this_thread.is_detecting


def may_be_random(board: Board) -> bool:
    """Whether the board or its code names a source of random numbers. It runs none of the game's rules."""
    objects, names = _reach(board)
    for each in objects:
        if isinstance(each, ModuleType) or inspect.isroutine(each):
            names |= {getattr(each, "__name__", ""), getattr(each, "__module__", "")}
        names.add(type(each).__module__)
    return bool(generators_among(objects)) or not _SOURCES.isdisjoint(names)


def _reach(board: Board) -> tuple[list[object], set[str]]:
    """The objects that the board and its code hold, and the names that its code uses."""
    parts = read_content(board).parts
    kinds = {type(board), *(type(part) for part in parts if not is_installed(type(part).__module__))}
    walks = list(map(fingerprint, kinds))
    objects = [*parts, *(each for walk in walks for each in walk.objects.values())]
    return objects, {name for walk in walks for name in walk.names}


class Detector:
    """Plays on copies of `start`, and puts the program's generators back as it found them."""

    def __init__(self, start: Board, hooks: Sequence[str], seed: int = 0) -> None:
        self.ordering: Finding | None = None
        """A draw that changed the order of the moves, and no more."""
        self.games = self.positions = 0
        self._start, self._rng = start, random.Random(seed)
        self._hooks = [hook for hook in hooks if defines(type(start), hook)]
        self._generators = generators_among(_reach(start)[0])
        self._has_own_generator = bool(generators_among(read_content(start).parts))
        self._moves: list[Any] = []  # a few of those of the position last examined
        self._used: set[int] = set()
        self._in_move_hooks: set[Site] = set()
        self._doubts: dict[Site, Finding] = {}  # they made no difference to the moves so far
        self._has_shuffle = False

    def find(self, positions: int, is_time_up: Callable[[], bool]) -> Finding | None:
        """Look at one position at least, and at most at `positions`."""
        states = [(each, generator_state(each)) for each in (*self._generators, *global_generators())]
        _this_thread.is_detecting = True
        try:
            for board, line in self._random_games():
                self.positions += 1
                if draw := self._examine(board, line):
                    return Finding(draw, line)
                if self.positions >= positions or is_time_up():
                    break
        finally:
            _this_thread.is_detecting = False
            for generator, state in states:
                if id(generator) in self._used:  # else another thread's draws would be undone
                    set_state(generator, state)
        # Draws that made no difference stand for a rare event, unless they are what orders the moves.
        return next(iter(self._doubts.values()), None) if self._has_shuffle or not self.ordering else None

    def _random_games(self) -> Iterator[tuple[Board, tuple[Any, ...]]]:
        """Boards that have not been asked anything, so that they have cached nothing."""
        while True:
            self.games += 1
            board, line = self._start, tuple[Any, ...]()
            yield board, line
            with contextlib.suppress(Exception):  # the game's mistake, which a search or check reports
                while len(line) < _LONGEST_GAME and self._moves:
                    board, line = board.clone(), (*line, self._moves[0])
                    _play(line[-1], board)
                    yield board, line

    def _examine(self, board: Board, line: tuple[Any, ...]) -> RandomCall | None:
        self._moves = []
        with contextlib.suppress(Exception):
            moves, draws = self._watch(_moves_of, board.clone())
            self._moves = self._rng.sample(moves, min(len(moves), _MOVES_TRIED))
            calls = list(self._calls(board))
            if draws or any(self._watch(call, board.clone())[1] for _, call in calls):
                for hook, call in calls:
                    if draw := self._judge(hook, call, board, line):
                        return draw
        return None

    def _calls(self, board: Board) -> Iterator[tuple[str, Call]]:
        """The moves come first: other hooks may ask for them, and so repeat their draws."""
        hooks = self._hooks if self._moves else ["outcome"]
        if self._moves and is_chance_next(board.clone()):
            hooks = [hook for hook in hooks if hook not in _FOR_PLAYERS]
        for hook in sorted(hooks, key=lambda hook: hook not in _MOVE_HOOKS):
            if hook in _CALLS_WITH_A_MOVE:
                yield from ((hook, functools.partial(_CALLS_WITH_A_MOVE[hook], move)) for move in self._moves)
            elif hook == "transform":
                for symmetry in board.clone().symmetries():
                    yield hook, functools.partial(_transform, symmetry)
            else:
                yield hook, functools.partial(_ask, hook)

    def _watch(self, call: Call, board: Board) -> tuple[Any, list[RandomCall]]:
        watch = Watch([*self._own_generators(board), *self._generators, *global_generators()])
        try:
            return watch.run(call, board), watch.draws
        finally:
            self._used |= watch.used

    def _own_generators(self, board: Board) -> list[Any]:
        return generators_among(read_content(board).parts) if self._has_own_generator else []

    def _copies(self, board: Board) -> list[Board]:
        """Each with other luck, even where a generator is copied with the board."""
        copies = [board.clone() for _ in range(_COPIES)]
        for count, copy in enumerate(copies):
            for generator in self._own_generators(copy) * count:
                self._used.add(id(generator))
                generator.random()
        return copies

    def _judge(self, hook: str, call: Call, board: Board, line: tuple[Any, ...]) -> RandomCall | None:
        """The draw to blame, if `call` is left to chance."""
        draws = self._recurring_draws(call, board)
        if not draws:
            return None
        culprit = min(draws, key=lambda draw: draw.is_shuffle or draw.site in self._in_move_hooks)
        if hook == "move_value":
            self.ordering = self.ordering or Finding(culprit, line)
            return None
        if hook in _MOVE_HOOKS:
            return self._judge_moves(draws, call, board, line)
        if hook != "__hash__" and not culprit.is_shuffle and culprit.site not in self._in_move_hooks:
            return culprit
        # It may only be going through the moves, or filling a table, so there must be a difference to show.
        copies = self._copies(board)
        answers = [call(copy) for copy in copies]
        if hook in ("play", "undo", "transform"):
            answers = list(map(_future, copies))
        return culprit if any(_differ(answer, answers[0]) for answer in answers) else None

    def _recurring_draws(self, call: Call, board: Board) -> list[RandomCall]:
        self._watch(call, board.clone())  # lets the game fill its tables
        copies = board.clone(), board.clone()
        first, second = (self._watch(call, copy)[1] for copy in copies)
        seeds = {draw.site: draw.seed for draw in first}
        are_seeds_alike = [draw.seed for draw in first] == [draw.seed for draw in second]
        return [draw for draw in second if draw.site in seeds and (draw.seed is None or not are_seeds_alike)]

    def _judge_moves(
        self, draws: list[RandomCall], call: Call, board: Board, line: tuple[Any, ...]
    ) -> RandomCall | None:
        self._in_move_hooks |= {draw.site for draw in draws}
        self._has_shuffle |= any(draw.is_shuffle for draw in draws)
        copies = self._copies(board) * _CALLS_A_COPY
        orders = {tuple(map(_name, call(copy))) for copy in copies}
        if len({frozenset(order) for order in orders}) > 1:
            return min(draws, key=lambda draw: draw.is_shuffle)
        if len(orders) > 1:
            self.ordering = self.ordering or Finding(max(draws, key=lambda draw: draw.is_shuffle), line)
        elif len(self._moves) < 2:  # there was no order to change
            return None
        for draw in draws:
            if not draw.is_shuffle:
                self._doubts.setdefault(draw.site, Finding(draw, line))
        return None


def _ask(hook: str, board: Board) -> Any:
    answer = untracked(type(board), hook)(board, *[0] * (hook == "score_bounds"))
    return list(() if answer is None else answer) if hook in _MOVE_HOOKS else answer


def _moves_of(board: Board) -> list[Any]:
    """In an order that no shuffle changes."""
    return sorted(options_of(board), key=_name) if _ask("outcome", board) is None else []


def _play(move: Any, board: Board) -> None:
    untracked(type(board), "play")(board, move)


def _play_and_undo(move: Any, board: Board) -> None:
    _play(move, board)
    untracked(type(board), "undo")(board, move)


def _transform(symmetry: int, board: Board) -> None:
    board.transform(symmetry)


_CALLS_WITH_A_MOVE: dict[str, Callable[[Any, Board], Any]] = {
    "play": _play,
    "undo": _play_and_undo,
    "move_value": lambda move, board: board.move_value(move),
}


def _future(board: Board) -> list[Any]:
    """What one fixed way of playing on meets. It uses the board up."""
    seen: list[Any] = []
    for ply in range(_FUTURE_PLIES):
        moves = _moves_of(board)
        seen.append((board.turn, _ask("outcome", board), list(map(_name, moves))))
        if not moves:
            break
        _play(moves[ply % len(moves)], board)
    return seen


def _name(move: Any) -> bytes:
    return read_content(move).data


def _differ(first: Any, second: Any) -> bool:
    """A sum of floats depends on their order."""
    if isinstance(first, float) and isinstance(second, float):
        return abs(first - second) > 1e-9
    return bool(first != second)
