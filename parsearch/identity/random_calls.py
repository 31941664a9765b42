"""Finds the random call that makes a game's answers unrepeatable, by watching a few random games.

A method that draws is called again. The draw is harmless if it does not recur (a table that fills on demand),
if its generator is in the same state each time (the method seeds it), or if it only orders the moves.
"""

from __future__ import annotations

import contextlib
import dis
import inspect
import itertools
import linecache
import pickle
import random
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from parsearch.board.chance import is_chance_next, options_of
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import untracked
from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.form import form_of
from parsearch.reflection.installed import is_installed, package_of
from parsearch.reflection.parts import parts_of
from parsearch.reflection.profiling import profiled_by

LONGEST_GAME = 300
_MOVES_TRIED, _ORDERS_COMPARED = 3, 12
_PROVING_LISTS = ("chances", "legal_moves", "solving_moves")
_MOVE_LISTS = (*_PROVING_LISTS, "noisy_moves")
_FOR_PLAYERS = ("legal_moves", "solving_moves", "noisy_moves", "is_forcing", "move_value", "format_move")
PROVING_HOOKS = (*_PROVING_LISTS, "outcome", "score_bounds", "reset_lead", "reversible_plies", "play", "undo")
_SOURCES = frozenset({"random", "numpy.random", "secrets", "uuid", "urandom", "getrandom"})
_NOT_GAMES = frozenset({*sys.stdlib_module_names, "numpy", "parsearch"})


@dataclass(frozen=True)
class Call:
    """One of a game's methods, with its arguments. As in a search, it keeps no history of repetitions."""

    hook: str
    arguments: tuple[Any, ...] = ()

    def __call__(self, board: Board) -> Any:
        if self.hook == "undo":
            Call("play", self.arguments)(board)
        answer = untracked(type(board), self.hook)(board, *self.arguments)
        if self.hook in (*_MOVE_LISTS, "symmetries"):
            return [] if answer is None else list(answer)
        return answer


def moves_of(board: Board) -> list[Any]:
    """Or the events, where chance moves next; none in a finished game."""
    return options_of(board) if Call("outcome")(board) is None else []


def calls_at(board: Board, hooks: Iterable[str], moves: Sequence[Any]) -> Iterator[Call]:
    """The calls of `hooks` that a search may make. `moves` are some of `board`'s, and `board` is used up."""
    if not moves:
        hooks = [hook for hook in hooks if hook in ("outcome", "__hash__", "__str__")]
    elif is_chance_next(board):
        hooks = [hook for hook in hooks if hook not in _FOR_PLAYERS]
    values = dict.fromkeys(("play", "undo", "move_value", "format_move"), moves) | {"score_bounds": [0]}
    for hook in hooks:
        if defines(type(board), hook) and callable(getattr(board, hook)):
            arguments = Call("symmetries")(board) if hook == "transform" else values.get(hook)
            yield from [Call(hook)] if arguments is None else [Call(hook, (each,)) for each in arguments]


class Draw(NamedTuple):
    """A random call in a game's code."""

    site: tuple[str, int, str]
    """Its file, its line and its text."""
    callers: tuple[str, ...]
    """The game's own functions that led to it, from the innermost."""
    moves: tuple[Any, ...] = ()
    """From the start to a position where it is made."""

    def __str__(self) -> str:
        (file, line, call), method = self.site, self.callers[-1]
        function = next((name for name in self.callers if "<" not in name), method)
        use = "" if function == method else f" for {method}()"
        return f"{file}, line {line}, in {function}(): {call or 'a call'} draws random numbers{use}"

    @property
    def cure(self) -> str:
        if self.callers[-1] in ("play", "undo", "legal_moves", "chances"):
            return "for dice, list every event in chances(), and let play() take the one that it is given"
        return "make it depend on the position alone"

    @property
    def is_shuffle(self) -> bool:
        return bool(re.search("shuffle|sample|permut|sort", linecache.getline(*self.site[:2])))


class Detector:
    """Plays on copies of `start`, and puts the program's generators back as it found them."""

    def __init__(self, start: Board, hooks: Iterable[str], seed: int) -> None:
        self._start, self._rng = start, random.Random(seed)
        self._hooks = sorted(hooks, key=lambda hook: hook not in _MOVE_LISTS)  # others may ask for the moves
        held = parts_of(start)
        kinds = {type(start), *(type(each) for each in held if not is_installed(type(each).__module__))}
        walks = list(map(fingerprint, kinds))
        reached = [*held, *(each for walk in walks for each in walk.objects.values())]
        names = {name for walk in walks for name in walk.names}.union(*map(_names_of, reached))
        self.may_be_random = bool(_generators_among(reached) or names & _SOURCES)
        """Whether the board or its code names a source of random numbers."""
        shared = [module.random.__self__ for module in (random, sys.modules.get("numpy.random")) if module]
        self._generators = _generators_among(reached + shared)
        self._holds_generator = bool(_generators_among(held))
        self._uses_numpy = self._has_drawn = self._has_filled_table = False
        self._in_move_lists: set[object] = set()
        self._doubts: dict[object, Draw] = {}
        self.orderings: dict[object, Draw] = {}
        """The draws that only order the moves, by their sites."""
        self.games = self.positions = 0

    def find(self, positions: int, is_time_up: Callable[[], bool]) -> Draw | None:
        """The first draw that matters, in one position at least and in `positions` at most."""
        states = {core: core.__getstate__() for core in map(_core, self._generators)}
        try:
            with contextlib.suppress(Exception):  # the game's mistake, which a search or check reports
                for board, line, moves in self._random_positions():
                    for call in calls_at(board.clone(), self._hooks, moves):
                        draws = [draw._replace(moves=line) for draw in self._recurring_draws(call, board)]
                        if draws and (culprit := self._culprit(draws, call, board)):
                            return culprit
                    if self.positions >= positions or is_time_up():
                        break
        finally:
            if self._has_drawn and not self._has_filled_table:  # or the table's next keys would repeat those
                for core, state in states.items():
                    core.__setstate__(state)
        # A draw that has changed neither the moves nor their order stands for a rare event.
        return next((draw for site, draw in self._doubts.items() if site not in self.orderings), None)

    def _random_positions(self) -> Iterator[tuple[Board, tuple[Any, ...], list[Any]]]:
        """Boards that have cached nothing, each with the line to it and a few of its moves."""
        board, line = self._start, tuple[Any, ...]()
        while True:
            self.games, self.positions = self.games + (not line), self.positions + 1
            self._recurring_draws(moves_of, board)  # to notice a table that it fills
            moves = sorted(moves_of(board.clone()), key=form_of)
            moves = self._rng.sample(moves, min(len(moves), _MOVES_TRIED))
            yield board, line, moves
            if moves and len(line) < LONGEST_GAME:
                board, line = board.clone(), (*line, moves[0])
                Call("play", line[-1:])(board)
            else:
                board, line = self._start, ()

    def _culprit(self, draws: list[Draw], call: Call, board: Board) -> Draw | None:
        if call.hook in _MOVE_LISTS:
            orders = {tuple(map(form_of, call(self._copy(board, n)))) for n in range(_ORDERS_COMPARED)}
            if len(set(map(frozenset, orders))) > 1:
                return min(draws, key=lambda draw: draw.is_shuffle)
            self._in_move_lists |= {draw.site for draw in draws}
            if any(len(order) > 1 for order in orders):  # else there was no order to change
                self._doubts = {draw.site: draw for draw in draws} | self._doubts
            draws = [draw for draw in draws if draw.is_shuffle] or (draws if len(orders) > 1 else [])
        elif call.hook != "move_value":  # a draw for a list of moves is judged there
            own = (draw for draw in draws if draw.site not in self._in_move_lists)
            return next((draw for draw in own if "legal_moves" not in draw.callers), None)
        self.orderings |= {draw.site: draw for draw in draws if draw.site not in self.orderings}
        return None

    def _recurring_draws(self, call: Callable[[Board], Any], board: Board) -> list[Draw]:
        first = self._watch(call, self._copy(board, luck=0))
        if not (first or self._uses_numpy):
            return []
        second, third = (self._watch(call, self._copy(board, luck)) for luck in (0, 1))
        self._has_drawn |= bool(third)
        self._has_filled_table |= bool(first.keys() - second.keys() - third.keys())
        return [draw for draw, state in third.items() if draw in first | second and state != second.get(draw)]

    def _copy(self, board: Board, luck: int) -> Board:
        """Each `luck` gives other numbers, even from a generator that is copied with the board."""
        copy = board.clone()
        for generator in self._generators_on(copy) * luck:
            generator.random()
        return copy

    def _generators_on(self, board: Board) -> list[Any]:
        return _generators_among(parts_of(board)) if self._holds_generator else []

    def _watch(self, call: Callable[[Board], Any], board: Board) -> dict[Draw, object]:
        """Tracing is slow, so it begins only once one of NumPy's generators has moved."""
        generators = self._generators + self._generators_on(board)
        of_numpy = [each for each in generators if not isinstance(each, random.Random)]
        before = _states_of(of_numpy)
        draws = _draws_of(call, board, of_numpy if self._uses_numpy else [])
        self._uses_numpy |= _states_of(of_numpy) != before
        return draws


def _draws_of(call: Callable[[Board], Any], board: Board, traced: list[Any]) -> dict[Draw, object]:
    """Each with the state of its generator.

    A profile function sees Python's generators and `os.urandom`. NumPy's are invisible to one, so the states
    of those `traced` are compared around each call that may be theirs.
    """
    draws: dict[Draw | None, object] = {}
    pending: list[tuple[Draw | None, set[bytes]]] = []

    def on_call(frame: FrameType, event: str, callee: Any) -> None:
        name = callee.__name__ if event == "c_call" else None
        if name in ("random", "getrandbits") and isinstance(callee.__self__, random.Random):
            draws[_draw_at(frame)] = random.Random.getstate(callee.__self__)
        elif name in ("urandom", "getrandom") and (draw := _draw_at(frame)):
            is_replaced_by_seed = re.search(r"RandomState\(.+\)$", draw.site[2])
            draws[draw] = None if is_replaced_by_seed else object()

    def on_step(frame: FrameType, event: str, _: Any) -> Any:
        if event == "call" and not is_in_game(frame):
            return None
        if pending:
            draw, before = pending.pop()
            if moved := _states_of(traced) - before:
                draws[draw] = moved
        frame.f_trace_opcodes = True
        is_call = event == "opcode" and dis.opname[frame.f_code.co_code[frame.f_lasti]].startswith("CALL")
        if is_call and _may_call_numpy(frame):
            pending.append((_draw_at(frame), _states_of(traced)))
        return on_step

    usual = sys.gettrace()
    try:
        sys.settrace(on_step if traced else usual)
        with profiled_by(on_call), contextlib.suppress(Exception):  # what it drew until then still counts
            call(board)
    finally:
        sys.settrace(usual)
    return {draw: state for draw, state in draws.items() if draw}


def _draw_at(frame: FrameType) -> Draw | None:
    """In the user's code, or else in that of an installed game. None while a board is made or copied."""
    callers = (each for each, _ in traceback.walk_stack(frame))
    stack = list(itertools.takewhile(lambda each: each.f_code is not _draws_of.__code__, callers))
    frames = [each for each in stack if not is_installed(each.f_globals.get("__name__"))]
    frames = frames or list(filter(is_in_game, stack))
    if not frames or any(map(_builds_a_board, stack)):
        return None
    return Draw(_site_of(frames[0]), tuple(each.f_code.co_name for each in frames))


def _site_of(frame: FrameType) -> tuple[str, int, str]:
    file, spans = frame.f_code.co_filename, frame.f_code.co_positions()
    line, last_line, start, end = next(itertools.islice(spans, max(0, frame.f_lasti) // 2, None))
    text = linecache.getline(file, line or 0).encode()[start : end if line == last_line else None]
    return file, line or 0, text.decode(errors="replace").strip()


def _may_call_numpy(frame: FrameType) -> bool:
    """Going by its name, so that another thread's draw is not blamed on whatever runs at that moment."""
    numpy, (file, _, text) = sys.modules["numpy.random"], _site_of(frame)
    names = re.findall(r"(\w+)\(", text) if linecache.getline(file, 1) else frame.f_code.co_names
    names = [getattr(frame.f_globals.get(name), "__name__", name) for name in names]
    return any(hasattr(kind, name) for name in names for kind in (numpy.Generator, numpy.RandomState))


def is_in_game(frame: FrameType) -> bool:
    module = str(frame.f_globals.get("__name__"))
    return package_of(module) not in _NOT_GAMES or not is_installed(module) or ".games." in module


def _builds_a_board(frame: FrameType) -> bool:
    """A method may try a move on a copy, and a copy may start as a new board, random tables and all."""
    if frame.f_code.co_name in ("__init__", "__post_init__"):
        return any(hasattr(frame.f_locals.get("self"), name) for name in ("legal_moves", "possible_moves"))
    return frame.f_code.co_name in ("clone", "deepcopy")


def _names_of(value: Any) -> set[str]:
    if isinstance(value, ModuleType) or inspect.isroutine(value):
        return {getattr(value, "__name__", ""), getattr(value, "__module__", "")}
    return {type(value).__module__}


def _generators_among(objects: Iterable[object]) -> list[Any]:
    """Those that show their state."""
    numpy = sys.modules.get("numpy.random")
    kinds = (random.Random, numpy.Generator, numpy.RandomState) if numpy else (random.Random,)
    usual = random.Random.getstate
    return [x for x in objects if isinstance(x, kinds) and getattr(type(x), "getstate", usual) is usual]


def _core(generator: Any) -> Any:
    return getattr(generator, "bit_generator", generator)


def _states_of(generators: list[Any]) -> set[bytes]:
    return {pickle.dumps((place, _core(each).__getstate__())) for place, each in enumerate(generators)}
