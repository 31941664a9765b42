"""What the search must know of a game's class. Compiled code leaves out whatever a game does not use."""

from __future__ import annotations

from dataclasses import dataclass

from parsearch.board.protocol import Board, defines, techniques_left_out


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
    solves_with_evaluation: bool  # the game's own; a learned one is always used

    reduces: bool  # the four techniques of a selective search
    uses_margins: bool
    skips_late_moves: bool
    has_null_moves: bool

    repeats: bool
    draw_at: int  # the three numbers of the game's `Repetition`; 0 without one
    shortest_cycle: int
    ply_limit: int

    may_look_ahead: bool = True  # a program that never will is compiled without

    @classmethod
    def of(cls, game: type[Board]) -> Traits:
        rule, without, trusts = game.repetition, techniques_left_out(game), game.solves_with_evaluation
        return cls(
            scored=bool(game.scored),
            has_bounds=defines(game, "score_bounds"),
            has_lead=bool(game.scored) and defines(game, "reset_lead"),
            has_move_values=defines(game, "move_value"),
            has_quiescence=defines(game, "noisy_moves") or defines(game, "is_forcing"),
            has_solving_moves=defines(game, "solving_moves"),
            has_symmetries=defines(game, "symmetries"),
            hash_is_injective=bool(game.hash_is_injective),
            solves_with_evaluation=defines(game, "evaluate")
            and bool(not defines(game, "move_value") if trusts is None else trusts),
            reduces="reductions" not in without,
            uses_margins="margins" not in without,
            skips_late_moves="late_moves" not in without,
            has_null_moves="null_moves" not in without and defines(game, "play_null_move"),
            repeats=rule is not None,
            draw_at=int(rule.draw_at) if rule else 0,
            shortest_cycle=int(rule.shortest_cycle) if rule else 0,
            ply_limit=int(rule.ply_limit or 0) if rule else 0,
        )
