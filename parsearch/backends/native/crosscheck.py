"""Runs a compiled game beside its plain self, to find where the two differ."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

from parsearch.backends.native import entry_points, faults, limits
from parsearch.backends.native.entry_points import EntryPoints
from parsearch.backends.native.kernel import Fault, NativeKernel
from parsearch.backends.native.program import Position, Program, Widths
from parsearch.backends.native.trial_games import Effort, random_play
from parsearch.board.chance import chances_of
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import untracked, without_history
from parsearch.compiler.encoding import Encoder, Misfit
from parsearch.compiler.memory import signed
from parsearch.compiler.stops import Refused, Stop
from parsearch.errors import GameError
from parsearch.network.inputs import Inputs, Pairs
from parsearch.search.constants import LEGAL, NEEDED_TO_SOLVE, NOISY
from parsearch.search.sharing.context import lone_context

ADVICE = "Search with compile=False (--plain), and see docs/compiled.md for what can differ"

_LISTINGS = {"legal_moves": LEGAL, "noisy_moves": NOISY, "solving_moves": NEEDED_TO_SOLVE}

_Question: TypeAlias = tuple[str, Callable[[], object], object]
"""Its subject, how to ask the compiled game, and the plain game's answer."""


FOR_NEW_PROGRAM, FOR_CACHED_PROGRAM = Effort(300, 0.5), Effort(20, 0.01, least_plies=1)
_FOR_WIDTHS = Effort(300, 0.1)


class GameRaises(Exception):
    """The plain game fails here. That is its own mistake, and only matters if a search gets there."""


@contextlib.contextmanager
def _plain_game() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise GameRaises from error


class Comparison:
    """Its methods say how the compiled game departs from the plain one, if it does. They raise a `Fault`."""

    def __init__(self, program: Program, start: Board) -> None:
        self._program, self._game = program, type(start)
        self._kernel = NativeKernel(program, lone_context())
        self._encoder = Encoder(program.code.schema, start)

    def in_position(self, board: Board) -> str | None:
        board = self._load(board)
        with _plain_game():
            is_running = board.outcome() is None
            chances = chances_of(board) if is_running else []
            questions = list(self._questions(board, chances))
        for subject, ask, expected in questions:
            if ask() != expected:
                return _differs(subject)
        if not is_running:
            return None
        if self._program.traits.has_lead and not chances and (difference := self._in_lead(board)):
            return difference
        return self._in_images(board) if self._program.traits.has_symmetries else None

    def in_move(self, board: Board, move: Any) -> str | None:
        board = self._load(board)
        with _plain_game():
            untracked(self._game, "play")(board, move)
        if not self._program.sizes.int_moves:  # which packs it
            self._kernel.list_options()
        self._kernel.call(EntryPoints.play_at_root, self._encoder.move(move))
        return self._in_fields("play", board)

    def _in_lead(self, board: Board) -> str | None:
        level = self._load(board)
        with _plain_game():
            lead = level.reset_lead()
        if self._kernel.call(EntryPoints.reset_lead_at_root) != lead:
            return _differs("reset_lead()")
        return self._in_fields("reset_lead", level)

    def _in_images(self, board: Board) -> str | None:
        with _plain_game():
            symmetries = list(board.symmetries())
        for symmetry in symmetries:
            image = self._load(board)
            with _plain_game():
                image.transform(symmetry)
            self._kernel.call(EntryPoints.transform_root, int(symmetry))
            if difference := self._in_fields("transform", image):
                return difference
        return None

    def _load(self, board: Board) -> Board:
        """Both sides get a copy, since even `evaluate` may write to a field."""
        with _plain_game():
            board = without_history(board)
            settings, state = self._encoder.position(board)
        self._kernel.load(Position(settings, [state]))
        return board

    def _in_fields(self, method: str, board: Board) -> str | None:
        field = self._encoder.first_difference(board, self._kernel.written_root())
        return field and f"{method}() leaves another {field} in the compiled game than in the plain one"

    def _questions(self, board: Board, chances: list[tuple[Any, float]]) -> Iterator[_Question]:
        kernel, is_running = self._kernel, board.outcome() is None
        for name, code, number in self._numbers(board, is_chance=bool(chances)):
            yield f"{name}()", partial(kernel.call, EntryPoints.observe, code), number
        if is_running:
            events = Counter((self._word_of(event), weight) for event, weight in chances)
            yield "chances()", lambda: Counter(kernel.list_events()), events
        for name, kind in _LISTINGS.items():
            if is_running and not chances and defines(self._game, name):
                words = Counter(map(self._word_of, getattr(board, name)()))
                yield f"{name}()", partial(self._listed, kind), words
        if self._program.traits.hash_is_injective:
            own_hash = int(board.__hash__())
            word = signed(own_hash) >> 1 if own_hash.bit_length() <= 64 else None
            yield "__hash__()", partial(kernel.call, EntryPoints.own_hash), word
        if is_running and (names := self._program.sizes.inputs):
            pairs = Counter(Pairs(board, Inputs.named(names)))
            yield f"what a network reads in {names}", lambda: Counter(kernel.root_inputs(names)), pairs

    def _listed(self, kind: int) -> Counter[int]:
        return Counter(self._kernel.list_moves(kind))

    def _word_of(self, move: Any) -> int | None:
        with contextlib.suppress(Misfit):
            return self._encoder.move(move)
        return None

    def _numbers(self, board: Board, is_chance: bool) -> Iterator[tuple[str, int, int]]:
        """What `observe` should give, without a score that is left to a wider program."""
        scale, traits, outcome = self._kernel.scale, self._program.traits, board.outcome()
        if outcome is not None:
            if not traits.scored or scale.holds(outcome):
                yield "outcome", entry_points.OUTCOME, scale.of_result(outcome)
            return
        yield "outcome", entry_points.OUTCOME, scale.INFINITY
        if scale.holds(score := limits.score_of(board)):
            yield "evaluate", entry_points.EVALUATION, scale.of_score(score)
        if not is_chance:
            yield "is_forcing", entry_points.IS_FORCING, int(bool(board.is_forcing()))
        if traits.repeats:
            yield "reversible_plies", entry_points.REVERSIBLE_PLIES, board.reversible_plies()
        if traits.has_bounds:
            lowest, highest = scale.of_bounds(*board.score_bounds(0))
            yield "score_bounds", entry_points.LOWEST, lowest
            yield "score_bounds", entry_points.HIGHEST, highest


def _differs(subject: str) -> str:
    return f"{subject} differs between the compiled and the plain game"


def try_out(program: Program, start: Board, effort: Effort) -> Widths | None:
    """Play random games both ways, and refuse a game that differs. Returns wider widths if it needs them."""
    comparison, refusals = Comparison(program, start), dict[int, Fault]()
    for board, played, move in random_play(start, effort):
        try:
            difference = comparison.in_position(board) or (move and comparison.in_move(board, move[0]))
        except Fault as fault:
            # A search that gets here stops too, but it may not try the same order of a set.
            if fault.reason is Stop.SET_ORDER:
                raise GameError(
                    f"{faults.explanation(start, program, fault)}. This shows {faults.after(played)}"
                ) from None
            if fault.reason is Stop.OVERFLOW and (wider := faults.wider_for(fault, start, program)):
                return wider
            if fault.reason is Stop.UNSUPPORTED:
                refusals[fault.status] = fault
        except GameRaises:
            pass
        else:
            if difference:
                raise GameError(f"{type(start).__name__}: {difference}, {faults.after(played)}. {ADVICE}")
    if refusals:
        raise Refused.at(type(start), [faults.cause_of(start, program, fault) for fault in refusals.values()])
    return None


def widths_shown(start: Board) -> Widths:
    """What a few random games are seen to need, which may save compiling twice."""
    for board, _, _ in random_play(start, _FOR_WIDTHS):
        with contextlib.suppress(Exception):  # as for `GameRaises`
            if limits.needs_wide_scores(board):
                return Widths(scores=True)
    return Widths()


def later_boards(start: Board) -> list[Board]:
    """From a few random games."""
    boards = []
    for board, _, _ in random_play(start, _FOR_WIDTHS):
        with contextlib.suppress(Exception):  # as for `GameRaises`
            boards.append(without_history(board))
    return boards
