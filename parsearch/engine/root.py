"""The root of a search: the caller's board, copied, and its moves in the order to search them."""

from __future__ import annotations

import hashlib
import math
import random
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from parsearch.backends.native import faults, prepare
from parsearch.backends.native.availability import runs_compiled
from parsearch.backends.native.kernel import Fault
from parsearch.backends.native.moves import line_of
from parsearch.backends.native.program import Widths
from parsearch.backends.plain.hooks import MORE_PLAYERS, checked_score, no_moves
from parsearch.board.chance import declared_range, has_chance, is_chance_next, options_of
from parsearch.board.compiled import final_fields
from parsearch.board.protocol import Board, counts_margins, defines, missing_for_table, techniques_left_out
from parsearch.board.repetition import with_history
from parsearch.compiler.encoding import Encoder
from parsearch.compiler.schema import Schema
from parsearch.engine import twins
from parsearch.engine.request import Request
from parsearch.engine.result import Line
from parsearch.errors import GameError, InputError
from parsearch.identity.declared_images import check_declared_images
from parsearch.identity.faithful_copy import check_copy
from parsearch.identity.settings import key_of_game, plain_settings, settings_of
from parsearch.identity.shared_state import refuse_shared_state
from parsearch.reflection.constants import constants_of
from parsearch.search.constants import SHUFFLED
from parsearch.search.probing.tokens import Spelling
from parsearch.search.query import Found, Query, Report
from parsearch.search.score import Scale
from parsearch.shipping.portable import PortableLine, from_portable

if TYPE_CHECKING:
    from parsearch.tablebase.stored import StoredTable


class Root:
    def __init__(self, board: Board, request: Request, *, may_compile: bool) -> None:
        check_board(board)
        self.game, self.request = type(board), request
        constants_of(self.game).refresh()
        self.board = snapshot(board)
        getattr(self.board, "reread_game", lambda: None)()  # an adapter's game may have changed
        self.compiled = may_compile and runs_compiled(self.game)
        """A board with twins counts as plain, until `for_workers` has compiled one."""
        self._may_try_twins = may_compile and twins.has_twins(self.board)
        self._to_compile = self.board
        check_copy(board, self.board, is_compiled=self.compiled)
        check_declared_images(self.board)
        self.table_missing = missing_for_table(self.game)
        self.seed = random.SystemRandom().getrandbits(32) if request.seed is None else int(request.seed)
        outcome = self.board.outcome()
        self.outcome = None if outcome is None else checked_score(self.game, "outcome", outcome)
        self.has_chance = has_chance(self.game)
        if self.has_chance and request.weak:
            raise InputError("a game with chance has an expected score, and seldom a sure winner; drop weak")
        self.is_chance_next = self.has_chance and self.outcome is None and is_chance_next(self.board)
        self.is_selective = bool(request.selective) and not self.has_chance
        self.moves = self._ordered_moves() if self.outcome is None else []
        """Where chance moves next, one of its events stands for the position."""
        texts = list(map(self.board.format_move, self.moves)) if request.played is not None else []
        self.played = texts.index(request.played) if request.played in texts else None
        self.known_lines: tuple[Line, ...] | None = None
        """A book's or a tablebase's answer, which spares the search."""
        self.known_error = 0.0
        """How far their scores may be from the true ones."""
        self.is_from_tablebase = False
        self.why_no_tablebase = ""
        self.tablebase: StoredTable | None = None
        """For the workers to read."""
        self.spelling: Spelling | None = None
        """That of a tablebase which they are to build."""
        self._widths: Widths | None = None
        self._prepared: prepare.Prepared | None = None

    def _ordered_moves(self) -> list[Any]:
        """Best guess first; the seed decides between equals. Ties in the search go to the earlier move."""
        moves = options_of(self.board)
        if self.is_chance_next:
            return moves[:1]
        if not moves:
            raise no_moves(self.game, "legal_moves")
        random.Random(self.seed).shuffle(moves)
        if defines(self.game, "move_value") and self.request.method.ordering != SHUFFLED:
            moves.sort(key=lambda move: -checked_score(self.game, "move_value", self.board.move_value(move)))
        return moves

    def query(self) -> Query:
        request = self.request
        query = Query(
            solve=request.solve,
            weak=request.weak,
            depth=request.depth and int(request.depth),
            nodes=request.nodes and int(request.nodes),
            any_depth=not (request.solve or request.is_repeatable or request.depth),
            selective=self.is_selective,
            lines=len(self.moves) if request.all_moves else int(request.multipv),
            is_each_alone=request.all_moves and not request.solve,
            played=self.played,
            seed=self.seed,
            is_seeded=request.seed is not None,
            settings=f"{request.generation} {self._settings()}",
            mover=int(self.board.turn),
            is_chance_next=self.is_chance_next,
            has_limit=not request.is_repeatable,
            method=request.method,
            network=request.network,
            tablebase=self.tablebase.handle if self.tablebase else None,
            algorithm=request.algorithm,
            task=request.task,
        )
        return query._replace(known_bounds=self._known_bounds()) if request.solve else query

    def _known_bounds(self) -> tuple[float, float]:
        if self.has_chance:
            return -math.inf, math.inf
        lowest, highest = (checked_score(self.game, "score_bounds", x) for x in self.board.score_bounds(0))
        return lowest, highest

    def _settings(self) -> str:
        """A key that is made of the attributes leaves out only the settings, which are then known."""
        if self._prepared is None or not self.compiled:
            return "" if self.table_missing else plain_settings(self.board)
        known = self._prepared.position.settings
        has_own_key = self._prepared.program.traits.hash_is_injective or self._to_compile is not self.board
        own = settings_of(self.board, known=final_fields(self.game)) if has_own_key else ""
        return hashlib.sha256(known).hexdigest()[:32] + own

    def for_workers(self) -> tuple[str, Any, Any]:
        """A key for the game, its `Program` or class, and the position with its moves."""
        prepared = None
        if self._may_try_twins:
            prepared = self._prepare_twin()
            self.compiled = self._may_try_twins = prepared is not None
        elif self.compiled:
            prepared = self._prepare(self.board)
        if prepared is None:
            return key_of_game(self.game), self.game, (snapshot(self.board), self.moves)
        return prepared.program.key, prepared.program, (prepared.position, prepared.moves)

    def _prepare_twin(self) -> prepare.Prepared | None:
        if self.tablebase or self.request.network or self.request.algorithm:
            twins.warn_once(self.board, "is not compiled for work on a tablebase or a learned evaluation")
            return None
        return twins.with_twin(self.board, self._prepare)

    def _prepare(self, board: Board) -> prepare.Prepared:
        refuse_shared_state(board)
        inputs = self.request.network.inputs if self.request.network else ""
        spelling, contents = self.spelling, self.tablebase.contents if self.tablebase else None
        if contents is not None:
            spelling = contents.spelling
            if not all(Scale(scored=True).holds(size) for size, _ in contents.margins):
                self._widths = Widths(scores=True).joined(self._widths or Widths())
        prepared = prepare.prepare(board, self.moves, self._widths, inputs, self.request.algorithm, spelling)
        self._to_compile, self._prepared = board, prepared
        if contents is not None and not self.changing_fields().isdisjoint(contents.settings):
            self.tablebase = None  # from this root, play may change what its keys leave out
        return prepared

    @property
    def schema(self) -> Schema | None:
        return self._prepared and self._prepared.program.code.schema

    def changing_fields(self) -> set[str]:
        """As the compiler has found them."""
        return {field.path.partition(".")[0] for field in self.schema.state} if self.schema else set()

    def words_of(self, line: Sequence[Any]) -> list[int]:
        assert self.schema is not None
        return list(map(Encoder(self.schema, self._to_compile).move, line))

    def widen(self, fault: Fault) -> bool:
        """Whether a wider program cures `fault`, or else the plain search. Then `for_workers` gives that."""
        assert self._prepared is not None
        self._widths = prepare.widen(self._to_compile, self._prepared.program, fault)
        if self._widths is not None or self._to_compile is self.board:
            return self._widths is not None
        try:
            self.raise_fault(fault)
        except Exception as failure:
            twins.give_up(self.board, failure)
        self.compiled = self._may_try_twins = False
        return True

    def raise_fault(self, fault: Fault) -> NoReturn:
        assert self._prepared is not None
        faults.raise_as_plain(self._to_compile, self._prepared.program, fault)

    def lines(self, report: Report | None) -> tuple[Line, ...]:
        """The report's lines as the caller sees them. Without one there is still a legal move."""
        if self.outcome is not None:
            sign = (self.outcome > 0) - (self.outcome < 0)
            score = self.outcome if counts_margins(self.game) and not self.request.weak else sign
            outcome: Any = ("draw", "win", "loss")[sign]
            return (Line(move=None, pv=(), outcome=outcome, score=score, plies=0 if sign else None),)
        if self.known_lines is not None:
            return self.known_lines
        if report is None or not report.lines:  # no evaluate() here: it may be the very thing that hangs
            return (self._line(Found(0, (), 0, None, None)),)
        return tuple(map(self._line, report.lines))

    def _line(self, found: Found) -> Line:
        move, plies = self.moves[found.move], found.plies
        if self.is_chance_next:
            return Line(move=None, pv=(), outcome=found.outcome, score=found.score, plies=None)
        if (
            self.game.scored
            and found.outcome in ("win", "loss")
            and not (self.request.weak or self.has_chance)
        ):
            plies = self.board.plies_to_end(found.score)
        if self._prepared is None or isinstance(found.replies, PortableLine):
            pv = from_portable(self.board, move, found.replies)
        else:
            pv = line_of(self._prepared.program, self._to_compile, move, found.replies)
        return Line(move=move, pv=pv, outcome=found.outcome, score=found.score, plies=plies)

    def depth(self, report: Report | None, best: Line) -> int:
        if report is None:
            return len(best.pv) if self.known_lines else 0
        is_solved = self.request.solve and report.is_answer and self.game.repetition is None
        return len(best.pv) if is_solved else report.depth

    def bounds(self, report: Report | None) -> tuple[float | None, float | None] | None:
        if self.request.solve and self.known_lines and self.known_error and self.outcome is None:
            return self.known_lines[0].score - self.known_error, self.known_lines[0].score + self.known_error
        is_answered = (
            self.outcome is not None or self.known_lines or (report is not None and report.is_answer)
        )
        if not self.request.solve or is_answered:
            return None
        lowest, highest = report.bounds if report and report.bounds else self._known_bounds()
        if not counts_margins(self.game):
            lowest, highest = (lowest > 0) - (lowest < 0), (highest > 0) - (highest < 0)
        return None if math.isinf(lowest) else lowest, None if math.isinf(highest) else highest


def check_board(board: object) -> None:
    if isinstance(board, type):
        raise InputError(f"pass a board, not its class: {board.__name__}()")
    if not isinstance(board, Board):
        raise InputError(f"{type(board).__name__} is not a board; derive its class from parsearch.Board")
    check_turn(board)
    game = type(board)
    techniques_left_out(game)
    if has_chance(game):
        declared_range(game)
    if board.repetition is not None and not (defines(game, "__eq__") and defines(game, "__hash__")):
        raise GameError(
            f"{game.__name__} has a repetition rule, so it needs __eq__ and __hash__, or @parsearch.compiled"
        )


def check_turn(board: Board) -> None:
    if (turn := getattr(board, "turn", None)) not in (0, 1):
        raise GameError(
            f"{type(board).__name__}.turn is {turn!r}; set it to 0 or 1 in __init__ and in play()"
            + (f". {MORE_PLAYERS}" if isinstance(turn, int) else "")
        )


def snapshot(board: Board) -> Board:
    try:
        twin = with_history(board)
    except TypeError as error:
        if defines(type(board), "clone"):
            raise
        raise GameError(
            f"{type(board).__name__} cannot be copied ({error}); give it a clone() method"
        ) from None
    if not isinstance(twin, Board) or twin is board:
        what = "the board itself" if twin is board else f"{twin!r:.40}"
        raise GameError(f"{type(board).__name__}.clone() returned {what}; it must return a new board")
    return twin
