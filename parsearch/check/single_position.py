"""Checks of one position at a time: the rules, copies, hooks, symmetry and notation."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from parsearch.backends.plain.hooks import checked_score, no_moves, try_null_move
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import untracked
from parsearch.check.subject import (
    PLAYOUT_PLIES,
    Flaw,
    Position,
    answers_of,
    any_difference,
    behaviour_difference,
    by_name,
    changed_fields,
    fields_of,
    first_difference,
    listed,
    listing,
    moves_of,
    name_of,
    outcome_of,
    play,
    refusals_as,
)
from parsearch.engine.root import check_turn, snapshot
from parsearch.network.inputs import HOOK, Inputs, Pairs

_UNDO_PLIES = 3


def check_rules(position: Position) -> None:
    board = position.copy()
    game = type(board)
    with refusals_as("turn"):
        check_turn(board)
    outcome = outcome_of(board)
    if outcome is not None:
        if isinstance(outcome, bool):
            raise Flaw(
                "score", f"outcome() returned {outcome}; return None while the game runs, else 1, 0 or -1"
            )
        _check_score(game, "outcome", outcome)
        return
    if not position.moves:
        raise Flaw("no moves", str(no_moves(game, "legal_moves")))
    _check_score(game, "evaluate", board.evaluate())
    if not position.has_choice:
        return
    legal = by_name(position.moves)
    if len(legal) < len(position.moves):
        raise Flaw("repeated move", "legal_moves() gives a move twice; give each once")
    for move in position.subject.sample(position.moves):
        _check_score(game, "move_value", board.move_value(move))
    for method in ("noisy_moves", "solving_moves"):
        if defines(game, method):
            moves = listed(getattr(board, method)())
            for move in moves:
                if name_of(move) not in legal:
                    raise Flaw(method, f"{method}() gives {move!r:.40}, which is not a legal move")
            if not moves and method == "solving_moves":
                raise Flaw(method, "solving_moves() gives no move; keep one even where all of them lose")
    lowest, highest = (_check_score(game, "score_bounds", bound) for bound in board.score_bounds(0))
    if lowest > highest:
        raise Flaw("bounds", f"score_bounds() gives ({lowest}, {highest}); the lowest comes first")


def _check_score(game: type[Board], method: str, score: Any) -> float:
    with refusals_as("score"):
        return checked_score(game, method, score)


def check_clone(position: Position) -> None:
    subject, original = position.subject, position.copy()
    with refusals_as("clone"):
        twin = snapshot(original)
    if type(twin) is not type(original):
        message = f"clone() returns a {type(twin).__name__}; it must return a new {type(original).__name__}"
        raise Flaw("clone", message)
    if difference := any_difference(original, twin, subject):
        raise Flaw("clone", f"a clone is not like its original: {difference}; copy every field in clone()")
    for move in position.subject.sample(position.moves):
        original = position.copy()
        twin, before = original.clone(), fields_of(original)
        play(twin, move)
        if fields_of(original) != before and any_difference(original, position.copy(), subject):
            shared = [name for name, value in fields_of(twin).items() if value != before.get(name)]
            shared = [
                name for name in shared if getattr(twin, name) is getattr(original, name, None)
            ] or shared
            raise Flaw(
                "clone",
                f"a clone shares state: the last move, played on it, changed its original too"
                f"{listing(shared, 'look at')}; copy every list, and every list inside one, in clone()",
                (*position.line, move),
            )


def check_undo(position: Position) -> None:
    """A few moves down and back up, as in a search: remembering only the last move is not enough."""
    subject, undo = position.subject, untracked(type(position.board), "undo")
    for first in subject.sample(position.moves):
        for plies in range(1, _UNDO_PLIES + 1):
            board, line = position.copy(), [first]
            play(board, first)
            while (moves := moves_of(board)) and len(line) < plies:
                line.append(subject.rng.choice(moves))
                play(board, line[-1])
            try:
                for move in reversed(line):
                    undo(board, move)
            except Exception as error:
                error.checked_line = (*position.line, *line)  # type: ignore[attr-defined]
                raise
            if difference := any_difference(board, position.copy(), subject):
                moves_undone = "the last move" if len(line) == 1 else f"the last {len(line)} moves"
                message = f"undo() of {moves_undone} does not restore the board: {difference}"
                raise Flaw("undo", message, (*position.line, *line))


def check_hooks_only_read(position: Position) -> None:
    hooks = _hooks(position)
    board = position.copy()
    before = fields_of(board)
    for call in hooks.values():
        call(board)
    if fields_of(board) != before:
        for name, call in hooks.items():
            board = position.copy()
            call(board)
            changed = changed_fields(board, position.board)
            if changed and _change_matters(position, call):
                allowed = "play(), undo(), transform(), reset_lead() and play_null_move()"
                raise Flaw("side effect", f"{name}() changes the board{listing(changed)}; only {allowed} may")
    if difference := first_difference(answers_of(position.copy()), answers_of(position.copy())):
        message = f"one position gives two answers to {difference}; keep chance and outside state out of it"
        raise Flaw("unrepeatable", message)


def check_play_repeats(position: Position) -> None:
    """For what no random call explains, such as a clock or a counter outside the board."""
    if not position.moves:
        return
    move = position.moves[len(position.line) % len(position.moves)]
    first, second = position.copy(), position.copy()
    if changed_fields(first, second):  # another check's to explain
        return
    play(first, move)
    play(second, move)
    if fields_of(first) == fields_of(second):
        return
    if difference := behaviour_difference(first, second, position.subject):
        message = (
            f"the last move gives two results, which differ in {difference}; keep outside state out of it"
        )
        raise Flaw("unrepeatable", message, (*position.line, move))


def _change_matters(position: Position, call: Callable[[Any], object]) -> bool:
    """Also a move later, because comparing calls the hooks, and so may change both boards alike."""
    for moves in ([], *([move] for move in position.subject.sample(position.moves))):
        changed, untouched = position.copy(), position.copy()
        call(changed)
        for move in moves:
            play(changed, move)
            play(untouched, move)
        if any_difference(changed, untouched, position.subject):
            return True
    return False


def _hooks(position: Position) -> dict[str, Callable[[Any], object]]:
    game, moves = type(position.board), position.subject.sample(position.moves)
    hooks: dict[str, Callable[[Any], object]] = {"outcome": outcome_of}
    if moves:
        hooks |= {
            "chances": lambda board: listed(board.chances()),
            "legal_moves": lambda board: listed(board.legal_moves()),
            "evaluate": lambda board: board.evaluate(),
            "move_value": lambda board: [board.move_value(move) for move in moves],
            "noisy_moves": lambda board: listed(board.noisy_moves()),
            "is_forcing": lambda board: board.is_forcing(),
            "solving_moves": lambda board: listed(board.solving_moves()),
            "score_bounds": lambda board: board.score_bounds(0),
            "worth_storing": lambda board: board.worth_storing(),
            "symmetries": lambda board: listed(board.symmetries()),
            "network_inputs": lambda board: Pairs(board, Inputs.named(HOOK)),
            "format_move": lambda board: board.format_move(moves[0]),
        }
    if moves and not position.has_choice:
        hooks = {name: call for name, call in hooks.items() if "move" not in name and name != "is_forcing"}
    hooks |= {"__hash__": hash, "__str__": str}
    return {name: call for name, call in hooks.items() if defines(game, name)}


def check_null_move(position: Position) -> None:
    if not position.has_choice:
        return
    board = position.copy()
    with refusals_as("null move"):
        has_passed = try_null_move(board)
    if not has_passed and (changed := changed_fields(board, position.copy())):
        message = f"play_null_move() changes the board{listing(changed)} and does not return True"
        raise Flaw("null move", message)
    if has_passed and outcome_of(board) is None and not moves_of(board):
        raise Flaw("null move", "play_null_move() leaves the opponent no move; return False there")


def check_symmetry(position: Position) -> None:
    if not position.moves:
        return
    for symmetry in position.subject.sample(listed(position.copy().symmetries())):
        for move in position.subject.sample(position.moves):
            _play_beside_image(position, symmetry, move)


def _play_beside_image(position: Position, symmetry: int, move: Any) -> None:
    """Play `move` and its image. Where the game stops offering the symmetry, go on: the two stay merged."""
    here, image = position, position.copy()
    image.transform(symmetry)

    def wrong(what: str) -> Flaw:
        later = len(here.line) - len(position.line)
        where = f", taken {later} move{'s' * (later > 1)} before the end of this line," if later else ""
        return Flaw("symmetry", f"symmetry {symmetry}{where} is wrong: {what}", here.line)

    swaps_sides = image.turn != position.board.turn
    for ply in range(PLAYOUT_PLIES):
        board = here.copy()
        ours, theirs = answers_of(board), answers_of(image)
        ours["turn"] ^= swaps_sides
        for answers in (ours, theirs):  # the search never asks for the image of an event
            answers["chances()"] = sorted(share for _, share in answers.get("chances()") or ())
        if difference := first_difference(ours, theirs, ignored=("legal_moves()", "noisy_moves()")):
            raise wrong(f"the position and its image differ in {difference}")
        if not here.has_choice:
            return
        is_offered = symmetry in listed(board.symmetries())
        if ply > 0 and not _are_alike(_image_of(here.copy(), symmetry), image):
            # A transform may also lead to a standard form, as sorting heaps does.
            if is_offered and not _are_alike(_image_of(board, symmetry), _image_of(image, symmetry)):
                raise wrong("transform() and transform_move() do not do the same thing")
            return
        for method in ("legal_moves", "noisy_moves"):
            mapped = by_name(
                board.transform_move(each, symmetry) for each in listed(getattr(board, method)())
            )
            if mapped.keys() != theirs[f"{method}()"]:
                raise wrong(f"transform_move() does not turn {method}() into those of the image")
        if ply > 0:
            if is_offered:
                return
            move = position.subject.rng.choice(here.moves)
        play(image, board.transform_move(move, symmetry))
        here = here.after(move)


def _image_of(board: Board, symmetry: int) -> Board:
    board.transform(symmetry)
    return board


def _are_alike(first: Board, second: Board) -> bool:
    if defines(type(first), "__eq__"):
        return first == second
    if first.hash_is_injective:
        return first.__hash__() == second.__hash__()
    return fields_of(first) == fields_of(second)


def check_notation(position: Position) -> None:
    board = position.copy()
    for move in position.subject.sample(position.moves):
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
