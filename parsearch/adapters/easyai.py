"""easyAI's games, unchanged, as boards."""

from __future__ import annotations

import contextlib
import copy
import enum
import functools
import importlib
import io
import pkgutil
import random
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Self

from parsearch.adapters.board_class import board_class
from parsearch.adapters.easyai_rules import may_write, read, remembering
from parsearch.adapters.easyai_script import FROM_1X, find_in_script
from parsearch.adapters.object_state import key_of
from parsearch.board.protocol import Board
from parsearch.errors import GameError, InputError
from parsearch.extras import import_extra
from parsearch.players.player import Player
from parsearch.positions.game_options import arguments_for, named_parameters
from parsearch.reflection.copying import deep_copy
from parsearch.reflection.fingerprint import content_of, fingerprint

__all__ = ["as_board", "load"]

Scoring = Callable[[Any], float]

_WIN = 100  # by easyAI's custom
_TRIAL_PLIES = 4
_PLAYOUTS, _PLAYOUT_PLIES, _LAZY_PLIES = 2, 14, 10


class _NullMove(enum.Enum):
    END = "end"
    """The only move of a finished game that has passed for a running one. It brings out the result."""


def as_board(game: Any, *, scoring: Scoring | None = None, scored: bool = True) -> Board:
    """A board that holds a copy of the `TwoPlayerGame`, as its attribute `game`.

    `scoring` takes the place of the game's own `scoring()`. At the end of a game it is a margin to maximise;
    with `scored=False` only its sign counts, and results say how far off a win is.
    """
    if isinstance(game, type):
        raise InputError(f"pass a game, not its class: {game.__name__}(players)")
    kind: Any = type(game)
    _check_game_class(kind, kind.__name__)
    if not hasattr(game, "current_player") and hasattr(game, "nplayer"):
        raise GameError(f"{kind.__name__} {FROM_1X}")
    if getattr(game, "current_player", None) not in (1, 2):
        raise GameError(f"{kind.__name__}.current_player must be 1 or 2; set it in __init__")
    twin, scoring = _without_algorithms(game), scoring or _default_scoring(game)
    stands_alone = not may_write(kind.is_over, game)
    twin.__class__ = remembering(kind, fingerprint(kind).local_digest)
    players = enumerate(getattr(game, "players", None) or ())
    return board_class(
        EasyAIBoard,
        kind.__name__,
        game_class=type(twin),
        score=scoring,
        scored=bool(scored),
        wins_score_alike=bool(scored),
        scoring_stands_alone=stands_alone,
        shares_key=stands_alone and not may_write(scoring, game) and not hasattr(game, "ttentry"),
        copies_itself=hasattr(kind, "copy") and kind.copy.__module__ != "easyAI.TwoPlayerGame",
        **{f"player_class_{index}": type(player) for index, player in players},
    )(twin)


class EasyAIBoard(Board):
    """Asks `is_over()` and `scoring()` once for a position, in that order wherever it could matter."""

    rules_id = "easyai-1"
    hash_is_injective = True
    colours: ClassVar = {"X": "red", "O": "gold"}

    game_class: ClassVar[type]
    score: ClassVar[staticmethod[[Any], float]]
    copies_itself: ClassVar[bool]
    scoring_stands_alone: ClassVar[bool]
    """Whether `is_over()` leaves nothing behind for the scoring."""
    shares_key: ClassVar[bool]
    """Whether the table's key is that of the whole state, and stays so while the game is asked about it."""

    def __init__(self, game: Any) -> None:
        self.game = game
        # A derived key holds all that the game holds; the game's own may leave its options out.
        self._options = _options_key(game) if hasattr(game, "ttentry") else None
        self._defers_end = False
        self._enter_position()
        self._set_lazy_plies()

    def copy_for_workers(self) -> Self:
        """A copy that puts off `is_over()` until it is asked for moves, and so never asks it at a leaf.

        Its `outcome()` can come a null move late, so the caller never sees this copy or that move.
        """
        twin = self.clone()
        twin._defers_end = True
        return twin

    def _set_lazy_plies(self) -> None:
        """Set how many plies from here a search may stop without asking `is_over()`, as Negamax does.

        Asking can cost more than all the rest. It is left out only while random play shows no end near.
        """
        self._lazy_plies = 0
        if self.scored and self.scoring_stands_alone:
            has_heuristic = False
            for seed in range(_PLAYOUTS):
                line = [self.score(game) for game in _random_line(self.game, _PLAYOUT_PLIES, seed)]
                has_heuristic |= any(0 < abs(score) < _WIN for score in line)
                if len(line) <= _PLAYOUT_PLIES or not has_heuristic:
                    return
            self._lazy_plies = _LAZY_PLIES

    def _enter_position(self) -> None:
        self.turn = self.game.current_player - 1
        self._is_over: bool | None = None
        self._score: float | None = None
        self._key: int | None = None

    def legal_moves(self) -> Any:
        if self._has_ended() and self._defers_end:
            return [_NullMove.END]
        return self.game.possible_moves()

    def play(self, move: Any) -> None:
        if move is _NullMove.END:
            self._lazy_plies = 0
            return
        self.game.make_move(move)
        self.game.switch_player()
        self._lazy_plies -= self._lazy_plies > 0
        self._enter_position()

    def outcome(self) -> float | None:
        if self._defers_end and self._lazy_plies and abs(self.evaluate()) < _WIN:
            return None
        return self.evaluate() if self._has_ended() else None

    def _has_ended(self) -> bool:
        if self._is_over is None:
            self._is_over = bool(self._ask(_is_over))
        return self._is_over

    def evaluate(self) -> float:
        if not self.scoring_stands_alone:
            self._has_ended()
        if self._score is None:
            self._score = self._ask(self.score)
        return self._score

    def network_inputs(self) -> Any:
        return _attributes(self.game)

    def _ask(self, question: Callable[[Any], float]) -> float:
        if self.shares_key:
            return read(question, self.game, self._position_key())
        return question(self.game)

    def clone(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.game = self.game.copy() if self.copies_itself else deep_copy(self.game)
        return twin

    def __hash__(self) -> int:
        self.outcome()
        return self._position_key() * (_LAZY_PLIES + 1) + self._lazy_plies

    def key_for_book(self) -> object:
        """Naming the game's class makes its code part of the rules."""
        self.outcome()
        return self.game_class.__name__, self._options, self._position_key()

    def _position_key(self) -> int:
        if self._key is None:
            game = self.game
            try:
                self._key = key_of(game if self._options is None else (game.ttentry(), game.current_player))
            except TypeError as error:
                raise GameError(
                    f"{type(game).__name__} holds something whose state cannot be read ({error}); "
                    "give it a ttentry() that returns numbers, strings or tuples"
                ) from None
        return self._key

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return False
        return self._options == other._options and self.__hash__() == other.__hash__()

    def read_position(self, text: str) -> None:
        super().read_position(text)
        self._set_lazy_plies()

    def __str__(self) -> str:
        if not hasattr(self.game, "show"):
            return ", ".join(f"{name}={value!r}" for name, value in _attributes(self.game).items())
        with contextlib.redirect_stdout(io.StringIO()) as drawing:
            self.game.show()
        return drawing.getvalue().strip("\n")


def own_move(game: Any, move: Any) -> Any:
    """The one of `game.possible_moves()` that `move`, a move of a copy of the game, stands for."""
    moves = list(game.possible_moves())
    for describe in (key_of, str):
        with contextlib.suppress(TypeError, ValueError):
            return moves[list(map(describe, moves)).index(describe(move))]
    raise GameError(f"{type(game).__name__}.possible_moves() differs between the game and a copy of it")


def load(name: str, options: Mapping[str, Any]) -> Callable[[], Board]:
    """A maker of boards for one of easyAI's own games, `FILE.py:Class` or `module:Class`.

    `options` go to the game's constructor, except for `scored`, and `scoring`, which names a function.
    """
    easy_ai = import_extra("easyAI", library="easyAI", extra="easyai")
    if name.lower().endswith(".py"):
        raise InputError(f"name the game's class too, as easyai:{name}:MyGame")
    kind = find_in_script(name) if ":" in name else _bundled_game(name)
    _check_game_class(kind, name)
    arguments = dict(options)
    scored, scoring = arguments.pop("scored", True), arguments.pop("scoring", None)
    if scored not in (True, False):
        raise InputError(f"scored must be true or false, not {scored!r}")
    if scoring is not None and not (":" in str(scoring) and callable(scoring := find_in_script(scoring))):
        raise InputError("scoring must name a function, as scoring=my_game.py:my_scoring")

    def constructor() -> Callable[..., Any]:
        players, parameters = [easy_ai.Human_Player(), easy_ai.Human_Player()], named_parameters(kind)
        if "players" in parameters and next(iter(parameters)) != "players":
            return functools.partial(kind, players=players)
        first = next(iter(parameters.values()), None)
        takes_players = first is not None and ("player" in first.name or first.default is first.empty)
        return functools.partial(kind, *[players] * takes_players)

    arguments = arguments_for(constructor(), name, {key: str(value) for key, value in arguments.items()})

    def new_board() -> Board:
        return as_board(constructor()(**arguments), scoring=scoring, scored=scored)

    try:
        new_board()
    except (TypeError, ValueError, IndexError) as error:
        if isinstance(error, InputError) or not arguments:
            raise
        raise InputError(f"{name} refuses these options: {error}") from None
    return new_board


def _bundled_game(name: str) -> Any:
    package = importlib.import_module("easyAI.games")
    names = [module.name for module in pkgutil.iter_modules(package.__path__) if module.name.isidentifier()]
    found = next((known for known in names if known.lower() == name.lower()), None)
    if found is None:
        raise InputError(
            f"easyAI has no game {name!r}; choose from: {', '.join(names)}; or write easyai:my_game.py:MyGame"
        )
    try:
        return getattr(importlib.import_module(f"easyAI.games.{found}"), found)
    except ImportError as error:
        raise InputError(f"easyAI cannot import its own {found} ({error}); choose another game") from None


def _check_game_class(kind: Any, name: str) -> None:
    needed = ("possible_moves", "make_move", "is_over", "switch_player")
    if not isinstance(kind, type) or not all(hasattr(kind, method) for method in needed):
        raise InputError(f"{name} is not an easyAI game; derive its class from easyAI.TwoPlayerGame")


def _default_scoring(game: Any) -> Scoring:
    if hasattr(game, "scoring"):
        return _own_scoring
    if hasattr(game, "lose") or hasattr(game, "win"):
        return _win_or_lose
    raise InputError(f"{type(game).__name__} has no scoring(), lose() or win(); add one, or give scoring=")


def _is_over(game: Any) -> Any:
    return game.is_over()


def _own_scoring(game: Any) -> Any:
    return game.scoring()


def _win_or_lose(game: Any) -> float:
    if hasattr(game, "lose") and game.lose():
        return -_WIN
    return _WIN if hasattr(game, "win") and game.win() else 0


def _without_algorithms(game: Any) -> Any:
    """A copy of `game`. Its players stay, since they can hold its state, but what they think with goes."""
    holders = [game, *(getattr(game, "players", None) or ())]
    algorithms = [
        value
        for holder in holders
        for name, value in getattr(holder, "__dict__", {}).items()
        if name == "AI_algo" or isinstance(value, Player) or type(value).__module__.startswith("easyAI.AI")
    ]
    copies: dict[int, Any] = dict.fromkeys(map(id, algorithms))
    twin = copy.deepcopy(game, copies)
    vars(twin).pop("ai_move", None)  # easyAI's searches leave their answer on the game
    return twin


def _attributes(game: Any) -> dict[str, Any]:
    """Those of the game and of its players."""
    attributes = {name: value for name, value in vars(game).items() if name != "players"}
    for index, player in enumerate(getattr(game, "players", None) or ()):
        state = getattr(player, "__dict__", {}).items()
        attributes |= {f"players[{index}].{name}": value for name, value in state}
    return attributes


def _random_line(game: Any, plies: int, seed: int) -> Iterator[Any]:
    """One copy of `game`, now and after each of up to `plies` random moves, for as long as it is running."""
    game, rng = copy.deepcopy(game), random.Random(seed)
    for _ in range(plies + 1):
        if game.is_over() or not (moves := list(game.possible_moves())):
            return
        yield game
        game.make_move(rng.choice(moves))
        game.switch_player()


def _options_key(game: Any) -> int:
    """A key for the attributes that a few moves leave alone. One too many only costs the table its past."""
    options = _contents(game).intersection(*map(_contents, _random_line(game, _TRIAL_PLIES, seed=0)))
    return key_of({option for option in options if option[0] != "nmove"})


def _contents(game: Any) -> set[tuple[str, int | bytes]]:
    contents: set[tuple[str, int | bytes]] = set()
    for name, value in _attributes(game).items():
        try:
            contents.add((name, key_of(value)))
        except TypeError:
            contents.add((name, content_of(value)))
    return contents
