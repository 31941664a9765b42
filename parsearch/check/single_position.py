"""Checks of one position at a time: the rules, copies, hooks and notation."""

from __future__ import annotations

from typing import Any

from parsearch.backends.plain.hooks import checked_score, no_moves, try_null_move
from parsearch.board.chance import chances_of, has_chance
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import untracked
from parsearch.check import comparing
from parsearch.check.comparing import answers_of, any_difference, changed_fields, fields_of, first_difference
from parsearch.check.subject import (
    Flaw,
    Position,
    by_name,
    crashes_at,
    name_of,
    outcome_of,
    play,
    refusals_as,
)
from parsearch.engine.root import check_turn, snapshot
from parsearch.identity.random_calls import Call, calls_at, moves_of
from parsearch.network.inputs import HOOK, Inputs, Pairs

_READING_HOOKS = (
    *("outcome", "chances", "legal_moves", "noisy_moves", "solving_moves", "symmetries", "network_inputs"),
    *("evaluate", "move_value", "is_forcing", "score_bounds", "worth_storing"),
    *("format_move", "__hash__", "__str__"),
)
_UNDO_PLIES = 3


def check_rules(position: Position) -> None:
    board = position.copy()
    game = type(board)
    with refusals_as("turn"):
        check_turn(board)
    outcome = outcome_of(board)
    if isinstance(outcome, bool):
        raise Flaw("score", f"outcome() returned {outcome}; return None while the game runs, else 1, 0 or -1")
    if outcome is not None:
        _check_score(game, "outcome", outcome)
        return
    with refusals_as("chances"):
        chances_of(board)
    if not position.moves:
        raise Flaw("no moves", str(no_moves(game, "legal_moves")))
    _check_score(game, "evaluate", board.evaluate())
    if defines(game, "network_inputs"):
        Pairs(board, Inputs.named(HOOK))
    if not position.has_choice:
        return
    legal = by_name(position.moves)
    if len(legal) < len(position.moves):
        raise Flaw("repeated move", "legal_moves() gives a move twice; give each once")
    for move in position.some_moves():
        _check_score(game, "move_value", board.move_value(move))
    for method in ("noisy_moves", "solving_moves"):
        moves = by_name(Call(method)(board)) if defines(game, method) else legal
        if illegal := [move for name, move in moves.items() if name not in legal]:
            raise Flaw(method, f"{method}() gives {illegal[0]!r:.40}, which is not a legal move")
        if not moves and method == "solving_moves":
            raise Flaw(method, "solving_moves() gives no move; keep one even where all of them lose")
    lowest, highest = (_check_score(game, "score_bounds", bound) for bound in board.score_bounds(0))
    if lowest > highest:
        raise Flaw("bounds", f"score_bounds() gives ({lowest}, {highest}); the lowest comes first")


def _check_score(game: type[Board], method: str, score: Any) -> float:
    is_number = isinstance(score, int | float) and score == score
    with refusals_as("range" if is_number and has_chance(game) else "score"):
        return checked_score(game, method, score)


def check_clone(position: Position) -> None:
    """On boards that are built move by move."""
    subject, line = position.subject, position.line
    with refusals_as("clone"):
        twin = snapshot(original := subject.replay(line))
    if type(twin) is not type(original):
        message = f"clone() returns a {type(twin).__name__}; it must return a new {type(original).__name__}"
        raise Flaw("clone", message)
    if difference := any_difference(original, twin, subject):
        raise Flaw("clone", f"a clone is not like its original: {difference}; copy every field in clone()")
    for move in position.some_moves():
        before = fields_of(original := subject.replay(line))
        play(original.clone(), move)
        if fields_of(original) != before and (
            shown := any_difference(original, subject.replay(line), subject)
        ):
            raise Flaw(
                "clone",
                f"a clone shares state: the last move, played on it, changed its original too: {shown}; "
                "copy every list, and every list inside one, in clone()",
                (*line, move),
            )


def check_undo(position: Position) -> None:
    """A few moves down and back up, as in a search: remembering only the last move is not enough."""
    subject, undo = position.subject, untracked(type(position.board), "undo")
    for first in position.some_moves():
        for plies in range(1, _UNDO_PLIES + 1):
            board, line = position.after(first).board, [first]
            while (moves := moves_of(board)) and len(line) < plies:
                line.append(subject.rng.choice(moves))
                play(board, line[-1])
            with crashes_at((*position.line, *line)):
                for move in reversed(line):
                    undo(board, move)
            if difference := any_difference(board, position.copy(), subject):
                moves_undone = "the last move" if len(line) == 1 else f"the last {len(line)} moves"
                message = f"undo() of {moves_undone} does not restore the board: {difference}"
                raise Flaw("undo", message, (*position.line, *line))


def check_hooks_only_read(position: Position) -> None:
    calls = list(calls_at(position.copy(), _READING_HOOKS, position.some_moves()))
    before = fields_of(board := position.copy())
    for call in calls:
        call(board)
    if fields_of(board) != before:
        for call in calls:
            _check_only_caches(position, call)


def _check_only_caches(position: Position, call: Call) -> None:
    """Also a move later, because comparing calls the hooks, and so may change both boards alike."""
    subject, asked, untouched = position.subject, position.copy(), position.copy()
    call(asked)
    if not (changed := changed_fields(asked, untouched)):
        return
    change = f"{call.hook}() changes the board{comparing.listing(changed)}"
    if not subject.compared_cache and comparing.identity_difference(asked, untouched):
        subject.compared_cache = change
    for moves in ([], *([move] for move in position.some_moves())):
        asked, untouched = position.copy(), position.copy()
        call(asked)
        for move in moves:
            play(asked, move)
            play(untouched, move)
        if any_difference(asked, untouched, subject):
            cure = "only play(), undo(), transform(), reset_lead() and play_null_move() may"
            if asked.repetition and subject.compared_cache == change:
                cure += "; a repetition rule goes by == and the hash, so keep a cache out of those"
            raise Flaw("side effect", f"{change}; {cure}")


def check_repeatable(position: Position) -> None:
    """For what no random call explains, such as a clock or a counter outside the board."""
    if difference := first_difference(answers_of(position.copy()), answers_of(position.copy())):
        message = f"one position gives two answers to {difference}; keep chance and outside state out of it"
        raise Flaw("unrepeatable", message)
    first, second = position.copy(), position.copy()
    if not position.moves or changed_fields(first, second):  # the latter is another check's to explain
        return
    play(first, move := position.moves[len(position.line) % len(position.moves)])
    play(second, move)
    if difference := comparing.behaviour_difference(first, second, position.subject):
        message = (
            f"the last move gives two results, which differ in {difference}; keep outside state out of it"
        )
        raise Flaw("unrepeatable", message, (*position.line, move))


def check_null_move(position: Position) -> None:
    if not position.has_choice:
        return
    board = position.copy()
    with refusals_as("null move"):
        has_passed = try_null_move(board)
    if not has_passed and (difference := any_difference(board, position.copy(), position.subject)):
        raise Flaw("null move", f"play_null_move() does not return True, but changes the board: {difference}")
    if has_passed and outcome_of(board) is None and not moves_of(board):
        raise Flaw("null move", "play_null_move() leaves the opponent no move; return False there")


def check_notation(position: Position) -> None:
    board = position.copy()
    for move in position.some_moves():
        text = board.format_move(move)
        if not isinstance(text, str) or not text.strip() or " object at 0x" in text:
            raise Flaw("notation", f"format_move() gives {text!r:.60}; make it give text that names the move")
        try:
            parsed = board.parse_move(text)
        except ValueError as error:
            raise Flaw(
                "notation", f"parse_move() refuses {text!r}, which format_move() wrote: {error}"
            ) from None
        if name_of(parsed) != name_of(move):
            message = f"the move {move!r:.40} is written {text!r}, which parse_move() reads as {parsed!r:.40}"
            raise Flaw("notation", message)
