"""Whether a position's image plays as it does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from typing import Any, TypeAlias

from parsearch.board.grid import IMAGES, is_declared
from parsearch.board.protocol import Board, defines
from parsearch.check import comparing
from parsearch.check.comparing import answers_of, any_difference, fields_of, first_difference
from parsearch.check.subject import Flaw, Position, by_name, outcome_of, play, refusals_as
from parsearch.identity.declared_images import check_declared_images
from parsearch.identity.random_calls import Call, moves_of

Transform: TypeAlias = Callable[[Any, int], None]

_PLIES_SIDE_BY_SIDE = 6


def check_line(start: Position) -> None:
    with refusals_as("symmetry"):
        check_declared_images(start.board)


def check_symmetry(position: Position) -> None:
    game = type(position.board)
    if not defines(game, "transform_move"):
        for symmetry in position.subject.sample(Call("symmetries")(position.copy())):
            if difference := difference_from_image(position, game.transform, symmetry):
                names = [name for name, number in IMAGES.items() if number == symmetry]
                name = repr(names[0]) if is_declared(game.symmetries) else symmetry
                raise Flaw("symmetry", f"symmetry {name} is wrong: {difference}")
        return
    for move in position.some_moves():
        for symmetry in position.subject.sample(Call("symmetries")(position.copy())):
            _play_beside_image(position, symmetry, move)


def _play_beside_image(position: Position, symmetry: int, move: Any) -> None:
    """Play `move` and its image. Where the game stops offering the symmetry, go on: the two stay merged."""
    here, image = position, _image_of(position.copy(), symmetry)

    def wrong(what: str) -> Flaw:
        later = len(here.line) - len(position.line)
        where = f", taken {later} move{'s' * (later > 1)} before the end of this line," if later else ""
        return Flaw("symmetry", f"symmetry {symmetry}{where} is wrong: {what}", here.line)

    def are_alike(first: Board, second: Board) -> bool:
        are_equal = defines(type(first), "__hash__") and not comparing.identity_difference(first, second)
        return are_equal or not any_difference(first, second, position.subject, is_long=True)

    swaps_sides = image.turn != position.board.turn
    for ply in range(comparing.PLAYOUT_PLIES):
        board = here.copy()
        ours, theirs = answers_of(board), answers_of(image)
        ours["turn"] ^= swaps_sides
        for answers in (ours, theirs):  # the search never asks for the image of an event
            answers["chances()"] = sorted(share for _, share in answers.get("chances()", ()))
        if difference := first_difference(ours, theirs, ignored=("legal_moves()", "noisy_moves()")):
            raise wrong(f"the position and its image differ in {difference}")
        if not here.has_choice:
            return
        is_offered = symmetry in Call("symmetries")(board)
        if ply > 0 and not are_alike(_image_of(here.copy(), symmetry), image.clone()):
            # A transform may also lead to a standard form, as sorting heaps does.
            if is_offered and not are_alike(_image_of(board, symmetry), _image_of(image, symmetry)):
                raise wrong("transform() and transform_move() do not do the same thing")
            return
        for method in ("legal_moves", "noisy_moves"):
            mapped = by_name(board.transform_move(each, symmetry) for each in Call(method)(board))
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


def difference_at_once(board: Board, image: Board, swaps_sides: bool = False) -> str | None:
    """Without knowing which move is which."""
    ours, theirs = answers_of(board), answers_of(image)
    ours["turn"] ^= swaps_sides
    for answers in (ours, theirs):
        answers["chances()"] = sorted(share for _, share in answers.get("chances()", Counter()).elements())
        answers |= {name: len(answers.get(name, ())) for name in ("legal_moves()", "noisy_moves()")}
    difference = first_difference(ours, theirs)
    return difference and f"the position and its image differ in {difference}"


def difference_from_image(
    position: Position, transform: Transform, symmetry: int, compared: Collection[str] = ()
) -> str | None:
    """Moves are paired by what they lead to: in the fields that `transform` moves, and in those `compared`.

    Play goes on while any other field differs.
    """
    board, image = position.copy(), position.copy()
    transform(image, symmetry)
    swaps_sides = image.turn != board.turn
    for _ in range(_PLIES_SIDE_BY_SIDE):
        if (difference := difference_at_once(board, image, swaps_sides)) or not moves_of(board):
            return difference
        ours, turned, theirs = _children(board), _children(board), _children(image)
        for child in turned:
            transform(child, symmetry)
        before, wanted, found = ([_facts_of(child) for child in each] for each in (ours, turned, theirs))
        moved = {name for old, new in zip(before, wanted, strict=True) for name in _differing(old, new)}
        names = sorted({*moved, *compared, "turn", "outcome()"})
        if Counter(_only(names, each) for each in wanted) != Counter(_only(names, each) for each in found):
            return "the image's moves do not lead to the images of the position's"
        index = position.subject.rng.randrange(len(ours))
        alike = [
            place for place, each in enumerate(found) if _only(names, each) == _only(names, wanted[index])
        ]
        nearest = min(alike, key=lambda place: len(_differing(found[place], wanted[index])))
        if found[nearest] == wanted[index] or len(alike) > 1:
            return None
        board, image = ours[index], theirs[nearest]
    return None


def _children(board: Board) -> list[Board]:
    moves = moves_of(board)
    children = [board.clone() for _ in moves]
    for child, move in zip(children, moves, strict=True):
        play(child, move)
    return children


def _facts_of(board: Board) -> dict[str, object]:
    return fields_of(board) | {"turn": board.turn, "outcome()": outcome_of(board.clone())}


def _only(names: list[str], facts: dict[str, object]) -> tuple[object, ...]:
    return tuple(map(facts.get, names))


def _differing(first: dict[str, object], second: dict[str, object]) -> list[str]:
    return [name for name in first | second if first.get(name) != second.get(name)]
