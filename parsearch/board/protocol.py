"""`Board`: everything the engine knows about a game."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any, ClassVar, Self, cast

from parsearch.board import drawing, notation
from parsearch.board.chance import has_chance
from parsearch.board.grid import GridSymmetries
from parsearch.board.picture import Picture
from parsearch.board.repetition import Repetition, track_history
from parsearch.errors import GameError
from parsearch.reflection.copying import default_copier

_TECHNIQUES = ("reductions", "margins", "late_moves", "null_moves")


class Board:
    """A position of a two-player game. Define `turn`, `legal_moves`, `play` and `outcome`.

    Every score is for the player in `turn`. The other members are optional, and docs/games.md
    says what each one buys.
    """

    __slots__ = ()

    turn: int
    """0 or 1: who moves now. A score changes sign only when this changes."""

    scored: ClassVar[bool] = False
    """Whether `outcome()` is a margin to maximise. Otherwise only its sign counts."""

    score_range: ClassVar[tuple[float, float] | None] = None
    """In a game with chance, the lowest and highest that `outcome()` and `evaluate()` give."""

    hash_is_injective: ClassVar[bool] = False
    """Whether `__hash__` returns a different int for every position, so that no comparison is needed."""

    repetition: ClassVar[Repetition | None] = None
    """The game's rule for draws by repetition, if it has one."""

    selective_without: ClassVar[Collection[str]] = ()
    """What a selective search is not to use: "reductions", "margins", "late_moves" or "null_moves"."""

    solves_with_evaluation: ClassVar[bool | None] = None
    """Whether a long solve orders moves by shallow searches. By default, unless there is a `move_value`."""

    rules_id: ClassVar[str | None] = None
    """A name for the rules, which keeps a book valid whatever becomes of their code. Change it with them."""

    colours: ClassVar[Mapping[str, str]] = {}
    """Colour names for characters of `str(board)`, used on terminals and in notebooks."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.repetition is not None:
            track_history(cls)
        if isinstance(line := cast(object, cls.symmetries), GridSymmetries):
            line.install(cls)

    # The rules

    def legal_moves(self) -> Iterable[Any]:
        """The moves of a running game; at least one. A pass is a move."""
        raise GameError(f"{type(self).__name__} needs a legal_moves() method")

    def play(self, move: Any) -> None:
        """Make a legal move in place, and set `turn`."""
        raise GameError(f"{type(self).__name__} needs a play(move) method")

    def outcome(self) -> float | None:
        """None while the game runs; else > 0, 0 or < 0 for the player in `turn`."""
        raise GameError(f"{type(self).__name__} needs an outcome() method")

    def chances(self) -> Iterable[tuple[Any, float]] | None:
        """`(event, weight)` pairs if chance moves next in this running game; otherwise none.

        An event goes to `play` like a move. With this method, a score is an expected value, so `outcome()`
        and `evaluate()` share one unit.
        """
        return ()

    # Strength and speed

    def evaluate(self) -> float:
        """The heuristic score of a running game."""
        return 0

    def move_value(self, move: Any) -> float:
        """A quick guess at a move's worth: the highest is searched first. It never changes a score."""
        return 0

    def clone(self) -> Self:
        """An independent copy. The table needs a definition of your own."""
        twin: Self = default_copier(type(self))(self)
        return twin

    def undo(self, move: Any) -> None:
        """Take back `move`, the last one played. If defined, a plain search descends without copying."""
        raise GameError(f"{type(self).__name__} has no undo(move) method; keep a clone() instead")

    def worth_storing(self) -> bool:
        """False where searching again is cheaper than the table, as in a game's last few moves."""
        return True

    # Symmetry

    def symmetries(self) -> Iterable[int]:
        """Numbers for the mirror images and rotations worth trying here, without the identity.

        For a game on a grid, assign a `GridSymmetries` to this name instead.
        """
        return range(0)

    def transform(self, symmetry: int) -> None:
        """Turn this position into its image under `symmetry`, in place."""
        raise GameError(f"{type(self).__name__} defines symmetries(), so it needs transform(symmetry)")

    def transform_move(self, move: Any, symmetry: int) -> Any:
        """The move that corresponds to `move` in this position's image under `symmetry`.

        Without it, a move that was best in one image is not tried first in another.
        """
        raise GameError(f"{type(self).__name__} has no transform_move(move, symmetry) method")

    # Quiescence

    def noisy_moves(self) -> Iterable[Any]:
        """The legal moves, such as captures, to play out past the horizon before `evaluate()` counts."""
        return range(0)

    def is_forcing(self) -> bool:
        """Whether the mover must answer something, as in check, so that `evaluate()` cannot be trusted."""
        return False

    # Selective search

    def play_null_move(self) -> bool:
        """Give the turn away without moving, in place, and return True.

        Return False, and change nothing, where having to move may be a disadvantage.
        """
        return False

    # A learned evaluation

    def network_inputs(self) -> Any:
        """What a network is to read in place of the fields: a list, set or tuple of what fields may hold."""
        return ()

    # Solving

    def score_bounds(self, target: Any) -> tuple[float, float]:
        """Proven (lowest, highest) for the result of this running game under perfect play.

        The unit is `outcome()`'s. The search wants to know whether the result exceeds `target`, which
        may save costly work here; the bounds must hold whatever it is.
        """
        return -math.inf, math.inf

    def solving_moves(self) -> Iterable[Any]:
        """The legal moves without those that are safe to skip: at least one perfect move must remain."""
        return self.legal_moves()

    def reset_lead(self) -> int:
        """In a scored game, make the points won so far level, in place, and return the mover's lead in them.

        The moves must stay the same, and the result of every line must fall by exactly that whole number.
        It may reset `turn` too, if nothing else depends on which player the mover is.
        """
        return 0

    def plies_to_end(self, score: Any) -> int | None:
        """In a scored game whose margin tells it, the moves of both sides until a win or loss by `score`."""
        return None

    # Repetition

    def reversible_plies(self) -> int:
        """The moves played since the last one that can never be taken back, such as a capture."""
        return 1 << 30

    # Counting

    def perft_leaves(self) -> int | None:
        """What `perft` counts for a game that stops here before its depth; None to go on."""
        return None if self.outcome() is None else 0

    # Text

    def format_move(self, move: Any) -> str:
        """A legal move as text."""
        return str(move)

    def parse_move(self, text: str) -> Any:
        """The legal move that `text` names. Raises `InputError` (a `ValueError`) if there is none."""
        return notation.match_move(self, text)

    def read_position(self, text: str) -> None:
        """Turn a new board into the position in `text`; by default, moves from the start."""
        notation.play_moves(self, text)

    def record_start(self, tags: Mapping[str, str]) -> str:
        """The position at which a record with these tags begins, for `read_position`; "" for the start.

        The tags' names are in lower case. Raises `InputError` if they name another game or variant.
        """
        return tags.get("fen") or tags.get("bo", "")

    def record_tags(self, names: tuple[str, str]) -> Mapping[str, str]:
        """For a record that begins here: first the `names` of players 0 and 1, then what sets it up."""
        return {"First": names[0], "Second": names[1]}

    def record_move(self, move: Any) -> str:
        """A legal move as records write it, for `parse_move`; "" for a forced one that they leave out."""
        return self.format_move(move)

    def __str__(self) -> str:
        """A drawing; by default, the fields."""
        return drawing.list_fields(self)

    def as_picture(self) -> Picture | None:
        """A drawing for `parsearch view` and for notebooks, in place of the text."""
        return None

    def _repr_html_(self) -> str:
        picture = own_picture(self)
        return picture.as_svg() if picture else drawing.as_html(str(self), self.colours)


def own_picture(board: Board) -> Picture | None:
    """None also where a subclass has a newer `__str__`, since the picture may not show its rules."""
    newest = next(vars(base) for base in type(board).__mro__ if {"as_picture", "__str__"} & vars(base).keys())
    picture = board.as_picture() if "as_picture" in newest else None
    if not isinstance(picture, Picture | None):
        raise GameError(
            f"{type(board).__name__}.as_picture() returned {picture!r:.40}; return a parsearch.Picture"
        )
    return picture


def defines(game: type[Board], name: str) -> bool:
    """Whether `game` has a method `name` of its own, rather than `Board`'s default."""
    method = getattr(game, name)
    return method is not None and method is not getattr(Board, name)


def counts_margins(game: type[Board]) -> bool:
    """Whether the size of `outcome()` counts, and not only its sign."""
    return bool(game.scored) or has_chance(game)


def techniques_left_out(game: type[Board]) -> Collection[str]:
    given = game.selective_without
    names = [given] if isinstance(given, str) or not isinstance(given, Collection) else given
    for name in names:
        if name not in _TECHNIQUES:
            raise GameError(
                f"{game.__name__}.selective_without has {name!r:.40}; choose from: {', '.join(_TECHNIQUES)}"
            )
    return names


def missing_for_table(game: type[Board]) -> tuple[str, ...]:
    """The methods that `game` would have to add to get the transposition table."""
    needed = ("__hash__",) if game.hash_is_injective else ("__hash__", "__eq__", "clone")
    return tuple(name for name in needed if not defines(game, name))
