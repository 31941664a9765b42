"""easyAI's games, unchanged, as boards."""

from __future__ import annotations

import contextlib
import functools
import importlib
import io
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Self, cast

from parsearch.adapters import easyai_format_1
from parsearch.adapters.board_class import board_class
from parsearch.adapters.easyai_rules import EasyAIRules
from parsearch.adapters.easyai_script import FROM_1X, find_in_script
from parsearch.adapters.easyai_twins import twins_of
from parsearch.adapters.object_state import key_of
from parsearch.board.fields import Derived
from parsearch.board.protocol import Board
from parsearch.errors import GameError, InputError
from parsearch.extras import import_extra
from parsearch.players.player import Player
from parsearch.positions.game_options import arguments_for, named_parameters
from parsearch.reflection.copying import deep_copy
from parsearch.reflection.fingerprint import fingerprint

__all__ = ["as_board", "load"]

Scoring = Callable[[Any], float]

_WIN = 100  # by easyAI's custom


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
    if scoring is not None and not callable(scoring):
        raise InputError(f"scoring must be a function of an easyAI game, not {scoring!r}")
    twin, scoring = _without_algorithms(game), scoring or _default_scoring(game)
    if hasattr(game, "ttentry") and not any(
        "nmove" in fingerprint(code).words for code in (kind, cast(type, scoring))
    ):
        vars(twin).pop("nmove", None)  # only easyAI's own loop counts it, so it would look like a new setting
    return _board_class(twin, kind, scoring, bool(scored))(twin)


def _board_class(game: Any, kind: Any, scoring: Scoring, scored: bool) -> type[EasyAIBoard]:
    players = enumerate(getattr(game, "players", None) or ())
    return board_class(
        kind.__name__,
        EasyAIBoard,
        game_class=kind,
        score=scoring,
        scored=scored,
        wins_score_alike=scored,
        copies_itself=hasattr(kind, "copy") and kind.copy.__module__ != "easyAI.TwoPlayerGame",
        **{f"player_class_{index}": type(player) for index, player in players},
    )


class EasyAIBoard(EasyAIRules):
    """It runs plain, and offers twins to compile."""

    rules_id = "easyai-1"
    hash_is_injective = True
    colours: ClassVar = {"X": "red", "O": "gold"}

    members_in_format_1: ClassVar = easyai_format_1.MEMBERS

    _key: Derived[int | None]

    def reread_game(self) -> None:
        """Before each search, since the game, or whatever its rules read outside it, may have changed."""
        self._enter_position()

    def _enter_position(self) -> None:
        super()._enter_position()
        self._key = None

    def compiled_twins(self) -> Iterator[Board]:
        return twins_of(self)

    def network_inputs(self) -> Any:
        return _attributes(self.game)

    def clone(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.game = self.game.copy() if self.copies_itself else deep_copy(self.game)
        twin._key = None
        return twin

    def __hash__(self) -> int:
        self._has_ended()
        if self._key is None:
            try:
                self._key = key_of(self._identity())
            except TypeError as error:
                raise GameError(
                    f"{type(self.game).__name__} holds something whose state cannot be read ({error}); "
                    "give it a ttentry() that returns numbers, strings or tuples"
                ) from None
        return self._key

    def _identity(self) -> object:
        game = self.game
        return (game.ttentry(), game.current_player) if hasattr(game, "ttentry") else game

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.__hash__() == other.__hash__()

    def key_for_book(self) -> object:
        """All of the game, as `ttentry()` may leave options out. Naming its class adds that to the rules."""
        self._has_ended()
        return self.game_class.__name__, sorted(_attributes(self.game).items(), key=lambda item: item[0])

    def in_format_1(self) -> Board:
        kind = easyai_format_1.as_digested(self.game_class)
        return _board_class(self.game, kind, self.score, self.scored)(self.clone().game)

    def keys_in_format_1(self) -> Callable[[Self], object]:
        has_options = hasattr(self.game, "ttentry")
        options = easyai_format_1.key_of_options(self.game, _attributes) if has_options else None

        def key(board: Self) -> object:
            board._has_ended()
            identity = board._identity() if has_options else easyai_format_1.as_keyed(board.game)
            if board.copies_itself and not has_options:  # which may name the class that it makes
                identity = cast(Any, identity).copy()
            return board.game_class.__name__, options, easyai_format_1.key_of(identity)

        return key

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


# Books know their game by the code of these two, so it must stay as it is.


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
    twin = deep_copy(game, dropping=algorithms)
    vars(twin).pop("ai_move", None)  # easyAI's searches leave their answer on the game
    return twin


def _attributes(game: Any) -> dict[str, Any]:
    """Those of the game and of its players."""
    attributes = {name: value for name, value in vars(game).items() if name != "players"}
    for index, player in enumerate(getattr(game, "players", None) or ()):
        state = getattr(player, "__dict__", {}).items()
        attributes |= {f"players[{index}].{name}": value for name, value in state}
    return attributes
