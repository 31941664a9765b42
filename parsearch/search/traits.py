"""What the search must know of a game's class. Compiled code leaves out whatever a game does not use."""

from __future__ import annotations

from dataclasses import dataclass

from parsearch.board.chance import WIDEST_RANGE, declared_range, has_chance
from parsearch.board.grid import is_declared
from parsearch.board.protocol import Board, counts_margins, defines, techniques_left_out
from parsearch.search.constants import MAX_PLY

_GRID_PLIES = 10  # further on, images seldom turn up. A `symmetries()` of the author's own says where they do


@dataclass(frozen=True)
class Traits:
    scored: bool
    has_bounds: bool
    has_lead: bool
    has_move_values: bool
    has_quiescence: bool
    has_solving_moves: bool
    has_symmetries: bool
    hash_is_injective: bool
    symmetry_plies: int  # from the root, within which they are tried
    has_move_images: bool
    is_tuned_to_solve: bool  # by hand, so that a learned order would only slow it
    solves_with_evaluation: bool  # the game's own; a learned one is always used

    reduces: bool  # the four techniques of a selective search
    prunes_futile_nodes: bool
    skips_late_moves: bool
    has_null_moves: bool

    repeats: bool
    draw_at: int  # the three numbers of the game's `Repetition`; 0 without one
    shortest_cycle: int
    ply_limit: int

    has_chance: bool
    has_range: bool  # whether the game has declared the next two
    lowest_score: float
    highest_score: float

    may_look_ahead: bool = True  # a program that never will is compiled without
    input_words: int = 0  # from which a solve learns its move order; 0 if it does not

    @property
    def may_learn_order(self) -> bool:
        return not (self.has_chance or self.repeats or self.is_tuned_to_solve)

    @classmethod
    def of(cls, game: type[Board]) -> Traits:
        rule, without, trusts = game.repetition, techniques_left_out(game), game.solves_with_evaluation
        is_random = has_chance(game)
        has_solving_hooks = defines(game, "score_bounds") or defines(game, "solving_moves")
        declared = declared_range(game) if is_random else None
        lowest, highest = declared or WIDEST_RANGE
        return cls(
            scored=counts_margins(game),
            has_bounds=defines(game, "score_bounds") and not is_random,
            has_lead=bool(game.scored) and defines(game, "reset_lead") and not is_random,
            has_move_values=defines(game, "move_value"),
            has_quiescence=defines(game, "noisy_moves") or defines(game, "is_forcing"),
            has_solving_moves=defines(game, "solving_moves") and not is_random,
            has_symmetries=defines(game, "symmetries"),
            symmetry_plies=_GRID_PLIES if is_declared(game.symmetries) else MAX_PLY,
            has_move_images=defines(game, "transform_move"),
            is_tuned_to_solve=bool(trusts) or (defines(game, "move_value") and has_solving_hooks),
            hash_is_injective=bool(game.hash_is_injective),
            solves_with_evaluation=defines(game, "evaluate")
            and not is_random
            and bool(not defines(game, "move_value") if trusts is None else trusts),
            reduces="reductions" not in without,
            prunes_futile_nodes="margins" not in without,
            skips_late_moves="late_moves" not in without,
            has_null_moves="null_moves" not in without and defines(game, "play_null_move"),
            repeats=rule is not None,
            draw_at=int(rule.draw_at) if rule else 0,
            shortest_cycle=int(rule.shortest_cycle) if rule else 0,
            ply_limit=int(rule.ply_limit or 0) if rule else 0,
            has_chance=is_random,
            has_range=declared is not None,
            lowest_score=lowest,
            highest_score=highest,
        )
