"""Finds the mistakes in a game's class by playing seeded random games."""

from __future__ import annotations

import itertools
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from parsearch.adapters.board_class import ADAPTED_MODULE
from parsearch.backends.native.availability import runs_compiled
from parsearch.board.chance import declared_range, has_chance
from parsearch.board.compiled import compiled_fields
from parsearch.board.notation import without_addresses
from parsearch.board.protocol import Board, defines, missing_for_table
from parsearch.check import grids, identity, shipped_game, single_position, solving_hooks, symmetry
from parsearch.check.comparing import answers_of, changed_fields
from parsearch.check.shrinking import attempt, nearest_positions, shrink
from parsearch.check.subject import NOTE, Check, Flaw, Line, Position, Subject, outcome_of, play
from parsearch.engine.request import check_count, check_seconds
from parsearch.identity.random_calls import LONGEST_GAME, PROVING_HOOKS, Detector

T = TypeVar("T")

_OPENING_POSITIONS = 300
_CLONES_A_GAME = 8
_WATCHED_A_GAME = 100
_SENT_POSITIONS = 20
_ROOT_CAUSES = ("unrepeatable", "side effect")  # each makes later ones, and other checks, fail too
_WATCHED = (*PROVING_HOOKS, "evaluate", "noisy_moves", "is_forcing", "move_value", "transform", "__hash__")
_UNUSED_WITH_CHANCE = ("score_bounds", "solving_moves", "reset_lead", "plies_to_end", "play_null_move")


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
    symmetry_line: str | None = None
    """For a class without faults and without symmetries, the line that declares those that seem to hold."""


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
        self._game = game = type(subject.new_board())
        self._found: dict[tuple[str, str], Flaw] = {}
        self._index = identity.PositionIndex()
        self._has_identity = defines(game, "__eq__") or game.hash_is_injective
        self._compiled: shipped_game.CompiledChecks | None = None
        self._checks: list[Check] = []
        self._games = self._finished_games = self._positions = 0
        self._turns: set[int | None] = set()
        self._to_send: list[Position] = []
        self._notes: list[str] = []

    def run(self, compile: bool) -> Report:
        subject, game = self._subject, self._game
        refusal = attempt(lambda: shipped_game.check_accepted(subject.new_board(), compile=False))
        if flaw := attempt(symmetry.check_line, subject.start()):  # then no image could be trusted
            return self._report([flaw])
        self._try(self._check_boards_apart)
        if flaw := attempt(self._check_random_calls):  # then no line could be replayed
            return self._report([flaw])
        if not self._found:
            self._check_clones()
            if compile and runs_compiled(game):
                self._try(self._compile)
            self._check_games()
        if refusal and not any(each.message == refusal.message for each in self._found.values()):
            self._found.setdefault(refusal.fault, refusal)
        if found := [flaw for flaw in self._found.values() if flaw.kind != NOTE]:
            return self._report(self._shortest_causes(found))
        if flaw := attempt(self._check_as_shipped):
            if flaw.kind != NOTE:
                return self._report([flaw])
            self._notes.append(flaw.message)
        self._notes += self._advice()
        report = self._report([])
        if game.__module__ == ADAPTED_MODULE:
            shipped_game.check_accepted(subject.new_board(), compile=compile)  # it warns if it runs plain
            return report
        if not defines(game, "symmetries"):
            report = replace(report, symmetry_line=_quietly(grids.symmetry_line, subject, self._seconds / 3))
        if compile and compiled_fields(game) is None:
            obstacles = shipped_game.obstacles_to_compiling(subject.new_board())
            report = replace(report, would_compile=not obstacles, obstacles=obstacles)
        return report

    def _try(self, check: Check, *positions: Position) -> Flaw | None:
        flaw = attempt(check, *positions)
        if flaw and flaw.is_better_than(self._found.setdefault(flaw.fault, flaw)):
            self._found[flaw.fault] = flaw
        return flaw

    # Before anything relies on copies

    def _check_boards_apart(self) -> None:
        subject = self._subject
        board, other = subject.new_board(), subject.new_board()
        if changed_fields(board, other) and _observe(board, str) != _observe(other, str):
            subject.new_board = other.clone
            self._notes.append("New boards differ from each other, so every game began from the first one.")
        draw = str if defines(self._game, "__str__") else type  # the default drawing would show a cache
        before = _observe(other, draw)
        if before == _observe(other, draw):  # else a later check names the method
            subject.random_line()
            if _observe(other, draw) != before:
                cure = "create every list in __init__, not in the class"
                raise Flaw("shared state", f"a move on one board changes another; {cure}")

    def _check_random_calls(self) -> None:
        detector = Detector(self._subject.new_board(), _WATCHED, self._seed)
        # A game that names no generator may still call a library that has one.
        share = 1 / 2 if detector.may_be_random else 1 / 20
        deadline = time.process_time() + self._seconds * share
        positions = int(self._most_games * _WATCHED_A_GAME * share)
        if draw := detector.find(positions, lambda: time.process_time() > deadline):
            self._games, self._positions = detector.games, detector.positions
            message = f"{draw}; a search needs the same answer from a position every time; {draw.cure}"
            raise Flaw("unrepeatable", message, draw.moves)
        if draw := next(iter(detector.orderings.values()), None):
            self._notes.append(
                f"{draw}, which only seem to order the moves. No exact score depends on that, "
                "but a seed may no longer repeat a search."
            )

    def _check_clones(self) -> None:
        subject, deadline = self._subject, time.process_time() + self._seconds / 5
        attempt(single_position.check_hooks_only_read, subject.start())  # to learn of caches first
        for _ in range(self._most_games):
            line = subject.random_line()
            lengths = subject.rng.sample(range(len(line) + 1), min(len(line) + 1, _CLONES_A_GAME))
            for length in sorted(lengths):
                position = Position(subject, line[:length], subject.replay(line[:length]))
                flaw = self._try(single_position.check_clone, position)
                if flaw and (flaw.kind == "clone" or "clone()" in flaw.place):
                    return
            if time.process_time() > deadline:
                break
        subject.trusts_clone = True

    def _compile(self) -> None:
        self._compiled = shipped_game.CompiledChecks(self._subject.new_board())

    def _check_as_shipped(self) -> None:
        if self._compiled:
            self._compiled.check_accepted()
        elif not runs_compiled(self._game):
            later = sorted(self._to_send[:_SENT_POSITIONS], key=lambda position: len(position.line))
            shipped_game.check_in_workers([self._subject.start(), *later])

    # Games

    def _check_games(self) -> None:
        game, began = self._game, time.process_time()
        self._checks = [single_position.check_hooks_only_read, single_position.check_repeatable]
        self._checks += [single_position.check_notation]
        self._checks += [identity.check_identity] * (self._has_identity or defines(game, "__hash__"))
        self._checks += [single_position.check_undo] * defines(game, "undo")
        self._checks += [single_position.check_null_move] * defines(game, "play_null_move")
        if self._subject.trusts_clone:
            self._checks += [symmetry.check_symmetry] * defines(game, "symmetries")
            self._checks += [self._compiled.check] if self._compiled else []
        for position in itertools.islice(nearest_positions(self._subject), _OPENING_POSITIONS):
            self._examine(position)
            if time.process_time() > began + self._seconds / 5:
                break
        deadline = began + self._seconds * 4 / 5
        while self._games < self._most_games and (self._games == 0 or time.process_time() < deadline):
            self._games += 1
            self._check_game(cut_off=deadline + self._seconds / 2)

    def _check_game(self, cut_off: float) -> None:
        path, rng = [self._subject.start()], self._subject.rng
        while self._examine(path[-1]) and len(path) <= LONGEST_GAME and time.process_time() < cut_off:
            if not path[-1].moves:
                self._finished_games += 1
                break
            if self._try(lambda position: self._advance(position, path), path[-1]):
                break
            if self._has_identity and len(path) > 4:
                for other in _quietly(identity.transpositions, path[rng.choice((-4, -5))], path[-1]) or ():
                    self._compare(other)
        self._to_send += path[-2:-1] if self._games % 2 else [path[len(path) // 2]]
        if has_chance(self._game):
            return
        if defines(self._game, "score_bounds") or defines(self._game, "solving_moves"):
            near_the_end = path[max(0, len(path) - rng.randint(2, 7))]
            for position in (near_the_end, path[0] if self._games == 1 else rng.choice(path)):
                self._try(solving_hooks.check_solving, position)
        if defines(self._game, "reset_lead"):
            self._try(solving_hooks.check_lead, rng.choice(path))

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
        flaw = self._try(single_position.check_rules, position)
        if flaw and (flaw.kind == "turn" or not _quietly(lambda: position.moves)):
            return False
        self._turns.add(_quietly(lambda: position.board.turn))
        for each in self._checks:
            self._try(each, position)
        if self._has_identity:
            self._compare(position)
        return True

    def _compare(self, position: Position) -> None:
        for other in _quietly(self._index.add, position) or ():
            self._try(identity.check_pair, other, position)

    # The report

    def _shortest_causes(self, found: list[Flaw]) -> list[Flaw]:
        causes = [flaw for kind in _ROOT_CAUSES for flaw in found if flaw.kind == kind][:1] or found
        if len(causes) < len(found):
            self._notes.append(
                "Other checks failed too, perhaps for the same reason; mend this and check again."
            )
        self._subject.thorough = True
        return [shrink(self._subject, flaw, self._seconds / 2) if flaw.size else flaw for flaw in causes]

    def _advice(self) -> Iterator[str]:
        """For a game without faults."""
        yield from (flaw.message for flaw in self._found.values())
        if cache := self._subject.compared_cache:
            yield f"{cache}. No result showed it, but == or the hash sees it, so the table may find less."
        if not self._finished_games:
            yield "No random game reached its end; raise --time, or give a later position."
        if len(self._turns) == 1 and self._finished_games > 1:
            yield "The turn never changed; play() must set it, unless the game is for one player."
        if has_chance(self._game):
            unused = [name for name in _UNUSED_WITH_CHANCE if defines(self._game, name)]
            yield from (f"{name}() is not used in a game with chance." for name in unused)
            if declared_range(self._game) is None:
                yield "With a score_range, such as (-1, 1), a search prunes more, and stops at a sure win."

    def _report(self, flaws: list[Flaw]) -> Report:
        faults = tuple(
            Fault(each.kind, each.message, tuple(map(self._as_text, sorted(each.lines, key=len))))
            for each in flaws
        )
        missing, is_compared = missing_for_table(self._game), self._compiled is not None
        return Report(faults, self._games, self._positions, missing, is_compared, tuple(self._notes))

    def _as_text(self, line: Line) -> tuple[str, ...]:
        board, texts = self._subject.new_board(), []
        for move in line:
            texts.append(str(_quietly(board.format_move, move) or move))
            _quietly(play, board, move)
        return tuple(texts)


def _observe(board: Board, draw: Callable[[Board], object]) -> object:
    return _quietly(answers_of, board), without_addresses(str(_quietly(draw, board)))


def _quietly(function: Callable[..., T], *arguments: object) -> T | None:
    """For a step between checks. Some check makes the same call, and reports its failure."""
    try:
        return function(*arguments)
    except Exception:
        return None
