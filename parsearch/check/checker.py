"""Finds the mistakes in a game's class by playing seeded random games."""

from __future__ import annotations

import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from parsearch.adapters.board_class import ADAPTED_MODULE
from parsearch.backends.native.availability import runs_compiled
from parsearch.board.chance import has_chance
from parsearch.board.compiled import compiled_fields
from parsearch.board.protocol import Board, defines, missing_for_table
from parsearch.check import single_position
from parsearch.check.dice import check_chances, notes_on_chance
from parsearch.check.identity import PositionIndex, check_identity, check_pair, transpositions
from parsearch.check.shipped_game import (
    CompiledChecks,
    check_accepted,
    check_pickling,
    obstacles_to_compiling,
)
from parsearch.check.shrinking import Check, Evidence, attempt, nearest_positions, shrink
from parsearch.check.solving_hooks import check_lead, check_solving
from parsearch.check.subject import (
    NOTE,
    Flaw,
    Line,
    Position,
    Subject,
    answers_of,
    changed_fields,
    moves_of,
    outcome_of,
    play,
)
from parsearch.engine.request import check_count, check_seconds
from parsearch.identity.random_calls import PROVING_HOOKS, Detector

T = TypeVar("T")


_LONGEST_GAME = 300
_OPENING_POSITIONS = 300
_CLONES_A_GAME = 8
_WATCHED_A_GAME = 100
_ROOT_CAUSES = ("unrepeatable", "side effect")  # each makes later ones, and other checks, fail too


@dataclass(frozen=True)
class Fault:
    kind: str
    message: str
    lines: tuple[tuple[str, ...], ...]
    """The moves to the position that shows it, or to each of two; none if no position is to blame."""


@dataclass(frozen=True)
class Report:
    faults: tuple[Fault, ...]
    games: int
    positions: int
    table_missing: tuple[str, ...]
    """The methods that the game must add to get the table."""
    compiled: bool
    """Whether the compiled game was compared with the plain one."""
    notes: tuple[str, ...]
    would_compile: bool | None = None
    """For a class without `@compiled` and without faults."""
    obstacles: tuple[str, ...] = ()
    """Why it would not."""


def check(
    new_board: Callable[[], Board],
    *,
    games: int = 200,
    seconds: float = 3.0,
    seed: int = 0,
    compile: bool = True,
) -> Report:
    """Play until either limit is reached. `seconds` is processor time, without compiling and shrinking."""
    check_count("games", games)
    check_seconds("time", seconds)
    return _Checker(Subject(new_board, random.Random(seed)), games, seconds, seed).run(compile)


class _Checker:
    def __init__(self, subject: Subject, games: int, seconds: float, seed: int) -> None:
        self._subject, self._most_games, self._seconds, self._seed = subject, games, seconds, seed
        self._game = type(subject.new_board())
        self._found: dict[tuple[str, str], Evidence] = {}
        self._index = PositionIndex()
        self._has_identity = defines(self._game, "__eq__") or self._game.hash_is_injective
        self._compiled: CompiledChecks | None = None
        self._checks: list[Check] = [
            single_position.check_hooks_only_read,
            single_position.check_play_repeats,
            single_position.check_notation,
        ]
        self._games = self._finished_games = self._positions = 0
        self._turns: set[int] = set()
        self._notes: list[str] = []

    def run(self, compile: bool) -> Report:
        subject, game = self._subject, self._game
        refusal = attempt(lambda: check_accepted(subject.new_board(), compile=False))
        self._try(self._check_boards_apart)
        if fault := self._random_call():  # no line could be replayed, so no other check can be believed
            return self._report((fault,))
        if not self._found:
            self._check_clones()
            if compile and runs_compiled(game):
                self._try(self._compile)
            self._check_games()
        if refusal and not any(each.message == refusal.message for each in self._found.values()):
            self._found.setdefault(refusal.fault, refusal)
        if self._compiled and all(each.kind == NOTE for each in self._found.values()):
            self._try(self._compiled.check_accepted)
        found = [evidence for evidence in self._found.values() if evidence.kind != NOTE]
        self._notes += [evidence.message for evidence in self._found.values() if not found]
        causes = [evidence for kind in _ROOT_CAUSES for evidence in found if evidence.kind == kind][:1]
        if causes and len(causes) < len(found):
            self._notes.append(
                "Other checks failed too, perhaps for the same reason; mend this and check again."
            )
        if self._games and not self._finished_games and not found:
            self._notes.append("No random game reached its end; raise --time, or give a later position.")
        if len(self._turns) == 1 and self._finished_games > 1 and not found:
            self._notes.append(
                "The turn never changed; play() must set it, unless the game is for one player."
            )
        if has_chance(game) and not found:
            self._notes += notes_on_chance(game)
        is_adapted = game.__module__ == ADAPTED_MODULE
        if compile and not found and compiled_fields(game) is None and not is_adapted:
            obstacles = obstacles_to_compiling(subject.new_board())
            return replace(self._report(()), would_compile=not obstacles, obstacles=obstacles)
        subject.thorough = True
        return self._report(tuple(map(self._as_fault, causes or found)))

    def _report(self, faults: tuple[Fault, ...]) -> Report:
        missing, is_compared = missing_for_table(self._game), self._compiled is not None
        return Report(faults, self._games, self._positions, missing, is_compared, tuple(self._notes))

    def _try(self, check: Check, *positions: Position) -> Evidence | None:
        evidence = attempt(check, *positions)
        if evidence is not None:
            known = self._found.get(evidence.fault)
            if known is None or evidence.is_better_than(known):
                self._found[evidence.fault] = evidence
        return evidence

    # Before anything relies on copies

    def _check_boards_apart(self) -> None:
        subject = self._subject
        board, other = subject.new_board(), subject.new_board()
        if changed_fields(board, other) and _observe(board) != _observe(other):
            subject.new_board = other.clone
            self._notes.append("New boards differ from each other, so every game began from the first one.")
            board = other.clone()
        before, line = _observe(other), list[object]()
        if before != _observe(other):  # a later check names the method
            return
        while len(line) < _CLONES_A_GAME and (moves := _quietly(moves_of, board)):
            line.append(subject.rng.choice(moves))
            _quietly(play, board, line[-1])
            if _observe(other) != before:
                message = (
                    "a move on one board changes another; create every list in __init__, not in the class"
                )
                raise Flaw("shared state", message)

    def _random_call(self) -> Fault | None:
        hooks = ("evaluate", "noisy_moves", "is_forcing", "move_value", "transform", "__hash__")
        detector = Detector(self._subject.new_board(), (*PROVING_HOOKS, *hooks), self._seed)
        # A game that names no generator may still call a library that has one.
        share = 1 / 2 if detector.may_be_random else 1 / 20
        deadline = time.process_time() + self._seconds * share
        positions = int(self._most_games * _WATCHED_A_GAME * share)
        if finding := detector.find(positions, lambda: time.process_time() > deadline):
            self._games, self._positions = detector.games, detector.positions
            message = f"{finding}; a search needs the same answer from a position every time; {finding.cure}"
            return Fault("unrepeatable", message, (self._as_text(finding.moves),))
        for draw in list(detector.orderings.values())[:1]:
            self._notes.append(
                f"{draw}, which only seem to order the moves. No exact score depends on that, "
                "but a seed may no longer repeat a search."
            )
        return None

    def _check_clones(self) -> None:
        """On boards that are built move by move."""
        subject, deadline = self._subject, time.process_time() + self._seconds / 5
        for _ in range(self._most_games):
            line = self._random_line()
            lengths = subject.rng.sample(range(len(line) + 1), min(len(line) + 1, _CLONES_A_GAME))
            for length in sorted(lengths):
                position = Position(subject, line[:length], subject.replay(line[:length]))
                evidence = self._try(single_position.check_clone, position)
                if evidence and (evidence.kind == "clone" or "clone()" in evidence.place):
                    return
            if time.process_time() > deadline:
                break
        subject.trusts_clone = True

    def _random_line(self) -> Line:
        board, line = self._subject.new_board(), list[object]()
        try:
            while len(line) < _LONGEST_GAME and (moves := moves_of(board)):
                move = self._subject.rng.choice(moves)
                play(board, move)
                line.append(move)
        except Exception:  # a later check meets it again
            pass
        return tuple(line)

    def _compile(self) -> None:
        self._compiled = CompiledChecks(self._subject.new_board())

    # Games

    def _check_games(self) -> None:
        game, began = self._game, time.process_time()
        self._checks += [check_identity] * (self._has_identity or defines(game, "__hash__"))
        self._checks += [single_position.check_undo] * defines(game, "undo")
        self._checks += [single_position.check_symmetry] * defines(game, "symmetries")
        self._checks += [single_position.check_null_move] * defines(game, "play_null_move")
        self._checks += [self._compiled.check] if self._compiled and self._subject.trusts_clone else []
        self._try(check_pickling, self._subject.start())
        for position in nearest_positions(self._subject, _OPENING_POSITIONS):
            self._examine(position)
            if time.process_time() > began + self._seconds / 5:
                break
        deadline = began + self._seconds * 4 / 5
        while self._games < self._most_games and (self._games == 0 or time.process_time() < deadline):
            self._games += 1
            self._check_game(cut_off=deadline + self._seconds / 2)

    def _check_game(self, cut_off: float) -> None:
        path, rng = [self._subject.start()], self._subject.rng
        while self._examine(path[-1]) and len(path) <= _LONGEST_GAME and time.process_time() < cut_off:
            if not path[-1].moves:
                self._finished_games += 1
                break
            if self._try(lambda position: self._advance(position, path), path[-1]):
                break
            if self._has_identity and len(path) > 4:
                for other in _quietly(transpositions, path[rng.choice((-4, -5))], path[-1]) or ():
                    self._compare(other)
        self._try(check_pickling, path[-1 if self._games % 2 else len(path) // 2])
        if has_chance(self._game):
            return
        if defines(self._game, "score_bounds") or defines(self._game, "solving_moves"):
            near_the_end = path[max(0, len(path) - rng.randint(2, 7))]
            for position in (near_the_end, rng.choice(path)):
                self._try(check_solving, position)
        if defines(self._game, "reset_lead"):
            self._try(check_lead, rng.choice(path))

    def _advance(self, position: Position, path: list[Position]) -> None:
        """Every other game puts off its end, to reach the full boards that random play seldom sees."""
        tries = min(len(position.moves), 1 if self._games % 2 else 4)
        moves = position.moves if self._subject.thorough else self._subject.rng.sample(position.moves, tries)
        for move in moves:
            child = position.after(move)
            if not self._subject.thorough and _quietly(outcome_of, child.copy()) is None:
                break
        path.append(child)

    def _examine(self, position: Position) -> bool:
        """Whether play can go on from `position`."""
        self._positions += 1
        if has_chance(self._game) and self._try(check_chances, position):
            return False
        evidence = self._try(single_position.check_rules, position)
        if evidence and (evidence.kind == "turn" or not _quietly(lambda: position.moves)):
            return False
        self._turns.add(position.board.turn)
        for each in self._checks:
            self._try(each, position)
        if self._has_identity:
            self._compare(position)
        return True

    def _compare(self, position: Position) -> None:
        for other in _quietly(self._index.add, position) or ():
            self._try(check_pair, other, position)

    # The report

    def _as_fault(self, evidence: Evidence) -> Fault:
        if evidence.size > 0:
            trusted = self._subject.trusts_clone
            self._subject.trusts_clone &= evidence.check is not single_position.check_clone
            evidence = shrink(self._subject, evidence, self._seconds / 2)
            self._subject.trusts_clone = trusted
        return Fault(
            evidence.kind, evidence.message, tuple(map(self._as_text, sorted(evidence.lines, key=len)))
        )

    def _as_text(self, line: Line) -> tuple[str, ...]:
        board, texts = self._subject.new_board(), []
        for move in line:
            texts.append(str(_quietly(board.format_move, move) or move))
            _quietly(play, board, move)
        return tuple(texts)


def _observe(board: Board) -> object:
    return _quietly(answers_of, board), re.sub("0x[0-9a-f]+", "", _quietly(str, board) or "", flags=re.I)


def _quietly(function: Callable[..., T], *arguments: object) -> T | None:
    """For a step between checks. Some check makes the same call, and reports its failure."""
    try:
        return function(*arguments)
    except Exception:
        return None
