"""OpenSpiel's games as boards, and a player as one of its bots."""

from __future__ import annotations

import contextlib
import difflib
import importlib
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Self

from parsearch.adapters.board_class import board_class
from parsearch.adapters.object_state import key_of
from parsearch.adapters.openspiel_set_up import full_record, rebuilt, recipe_for
from parsearch.board.protocol import Board
from parsearch.errors import InputError
from parsearch.extras import import_extra
from parsearch.players.player import Player
from parsearch.players.searching import ParallelPlayer

pyspiel: Any = import_extra("pyspiel", library="open_spiel", extra="openspiel")

__all__ = ["Bot", "as_board", "load"]

Key = Callable[[Any], Any]
Evaluation = Callable[[Any], float]

_FEW_MOVES = 12  # up to which it pays to try every reply to every move

DRAWN_IN_FULL = frozenset(
    {"breakthrough", "clobber", "connect_four", "dots_and_boxes", "hex", "mancala", "mnk", "nim", "othello"}
    | {"pentago", "tic_tac_toe"}
)
"""The games in which `str(state)` and the mover identify a state. A test checks each."""


def as_board(state: Any, *, evaluate: Evaluation | None = None, key: Key | None = None) -> Board:
    """A board that holds a copy of `state`, as its attribute `state`. A game stands for its initial state.

    `evaluate(state)` scores a running game for its `current_player()`, or for player 0 where that is chance.
    `key(state)` must tell apart any two states with the same mover that can go on differently; it turns the
    table on where no key is known.
    """
    if not isinstance(state, pyspiel.State | pyspiel.Game):
        raise InputError(f"{state!r:.40} is no OpenSpiel game or state; pass pyspiel.load_game(name)")
    game = state.get_game() if isinstance(state, pyspiel.State) else state
    _check_kind(game)
    name = game.get_type().short_name
    key = key or (str if name in DRAWN_IN_FULL else None)
    has_chance = game.get_type().chance_mode != pyspiel.GameType.ChanceMode.DETERMINISTIC
    bases = [ChanceOpenSpielBoard] * has_chance + [KeyedOpenSpielBoard if key else OpenSpielBoard]
    adapted: type[OpenSpielBoard] = board_class(
        name,
        *bases,
        game_string=str(game),
        best_return=game.max_utility(),
        scored=game.max_utility() != 1,
        score_range=None if evaluate else (game.min_utility(), game.max_utility()),
        key=key,
        evaluation=evaluate,
    )
    return adapted(game.new_initial_state() if state is game else state.clone())


class OpenSpielBoard(Board):
    """It descends by copying, because `undo_action` is broken in several games."""

    rules_id = "openspiel-1"
    colours: ClassVar = {"x": "red", "X": "red", "o": "gold", "O": "gold"}
    table_cure = "pass as_board() a key function"

    game_string: ClassVar[str]
    key: ClassVar[staticmethod[[Any], Any] | None]
    best_return: ClassVar[float]
    evaluation: ClassVar[staticmethod[[Any], float] | None]

    def __init__(self, state: Any) -> None:
        self.state = state
        if not state.is_terminal():
            self.turn = max(0, int(state.current_player()))
        elif history := state.full_history():
            self.turn = 1 - max(0, history[-1].player)
        else:  # it was set up as finished, and the winner has usually made the last move
            self.turn = int(state.returns()[0] > 0)

    def legal_moves(self) -> Any:
        return self.state.legal_actions()

    def play(self, move: int) -> None:
        self.state.apply_action(move)
        mover = int(self.state.current_player())  # a game written in Python may give an enum
        self.turn = mover if mover >= 0 else 1 - self.turn  # a finished state has no mover

    def outcome(self) -> Any:
        return self.state.returns()[self.turn] if self.state.is_terminal() else None

    def evaluate(self) -> float:
        return 0 if self.evaluation is None else self.evaluation(self.state)

    def network_inputs(self) -> Any:
        if self.state.get_game().get_type().provides_observation_tensor:
            return self.state.observation_tensor(0)
        return list(str(self.state))

    def clone(self) -> Self:
        twin = object.__new__(type(self))
        twin.state, twin.turn = self.state.clone(), self.turn
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "state": recipe_for(self.state)}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, state=rebuilt(*attributes["state"]))

    def key_for_book(self) -> object:
        """A `key` need not tell a position where chance moves from one of player 0."""
        key = self._key_in_format_1()
        return (key, "chance") if self.key and self.state.is_chance_node() else key

    def keys_in_format_1(self) -> Callable[[Self], object]:
        return OpenSpielBoard._key_in_format_1

    def _key_in_format_1(self) -> object:
        """Naming the game makes it part of the rules."""
        return self.game_string, self.key(self.state) if self.key else full_record(self.state)

    def solving_moves(self) -> Any:
        """Just a move that wins outright, or else those that let the opponent have none.

        OpenSpiel tries a move many times faster than the search could.
        """
        state, moves, best = self.state, self.state.legal_actions(), self.best_return
        if len(moves) == 1:
            return moves
        safe, is_any_better = [], False
        for move in moves:
            child = state.child(move)
            if child.is_terminal():
                result = child.returns()[self.turn]
                if result == best:
                    return [move]
                is_any_better |= result > -best
            elif len(moves) <= _FEW_MOVES and _can_win_at_once(child, 1 - self.turn, best):
                continue
            else:
                is_any_better = True
            safe.append(move)
        return safe if is_any_better else moves

    def format_move(self, move: int) -> str:
        return str(self.state.action_to_string(self.turn, move))

    def parse_move(self, text: str) -> int:
        """By name, or by number where no name is one."""
        moves = self.legal_moves()
        if text.strip() in map(str, moves) and not any(self.format_move(move).isdigit() for move in moves):
            return int(text)
        return int(super().parse_move(text))

    def __str__(self) -> str:
        return str(self.state).rstrip("\n")


def _can_win_at_once(state: Any, player: int, best_return: float) -> bool:
    if int(state.current_player()) != player:
        return False
    for child in map(state.child, state.legal_actions()):
        if child.is_terminal() and child.returns()[player] == best_return:
            return True
    return False


class KeyedOpenSpielBoard(OpenSpielBoard):
    hash_is_injective = True

    key: ClassVar[staticmethod[[Any], Any]]

    def __hash__(self) -> int:
        key, mover = self.key(self.state), 2 if self.state.is_chance_node() else self.turn
        if type(key) is str:
            return int.from_bytes(b"\1" + key.encode()) * 8 + mover
        return key_of(key) * 8 + 4 + mover

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.__hash__() == other.__hash__()


class ChanceOpenSpielBoard(OpenSpielBoard):
    """Where chance moves next, `turn` is 0."""

    solving_moves = Board.solving_moves

    def chances(self) -> Any:
        return self.state.chance_outcomes() if self.state.is_chance_node() else ()

    def play(self, move: int) -> None:
        OpenSpielBoard.play(self, move)
        if self.state.is_chance_node():
            self.turn = 0

    def format_move(self, move: int) -> str:
        return str(self.state.action_to_string(self.state.current_player(), move))


class Bot(pyspiel.Bot):  # type: ignore[misc]
    """Plays either seat with `player`, by default a `ParallelPlayer`. The options are `as_board`'s."""

    def __init__(
        self, player: Player | None = None, *, evaluate: Evaluation | None = None, key: Key | None = None
    ) -> None:
        pyspiel.Bot.__init__(self)
        if player is not None and not isinstance(player, Player):
            raise InputError(f"Bot takes a player such as ParallelPlayer(time=1), not {player!r:.40}")
        self.player = player or ParallelPlayer()
        self._evaluate, self._key = evaluate, key

    def step(self, state: Any) -> int:
        return int(self.player.choose_move(as_board(state, evaluate=self._evaluate, key=self._key)))

    def provides_policy(self) -> bool:
        return True

    def step_with_policy(self, state: Any) -> tuple[list[tuple[int, float]], int]:
        action = self.step(state)
        return [(action, 1.0)], action

    def get_policy(self, state: Any) -> list[tuple[int, float]]:
        return self.step_with_policy(state)[0]

    def restart(self) -> None:
        self.player.new_game()

    def restart_at(self, state: Any) -> None:
        self.player.new_game()


def load(name: str, options: Mapping[str, Any]) -> Callable[[], Board]:
    """A maker of boards for a registered game. `options` are its parameters."""
    short_name = name.partition("(")[0]
    if short_name not in pyspiel.registered_names():
        with contextlib.suppress(ImportError):
            importlib.import_module("open_spiel.python.games")  # registers those written in Python
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if short_name not in kinds:
        near = difflib.get_close_matches(short_name, kinds, n=5) or sorted(DRAWN_IN_FULL)
        raise InputError(f"OpenSpiel has no game {short_name!r}; try: {', '.join(near)}")
    defaults = kinds[short_name].parameter_specification
    try:
        with _silenced_stderr():
            given = {**pyspiel.game_parameters_from_string(name), **options}
            del given["name"]
            parameters = {key: _parameter(short_name, defaults, key, value) for key, value in given.items()}
            game = pyspiel.load_game(short_name, parameters)
            _check_kind(game)
            game.new_initial_state()
    except (pyspiel.SpielError, TypeError, IndexError) as error:
        raise InputError(f"OpenSpiel refuses {name}: {' '.join(str(error).split()):.200}") from None
    return lambda: as_board(game)


def _parameter(game: str, defaults: Mapping[str, Any], key: str, value: Any) -> Any:
    """`value` in the type of the parameter's default."""
    if key not in defaults:
        cure = f"choose from: {', '.join(defaults)}" if defaults else "it has none"
        raise InputError(f"{game} has no parameter {key!r}; {cure}")
    kind = type(defaults[key])
    if kind is str or (kind is float and type(value) is int):
        return kind(value)
    if kind in (bool, int, float) and type(value) is not kind:
        raise InputError(f"{game}'s {key} must be a value like {defaults[key]!r}, not {value!r}")
    return value


@contextlib.contextmanager
def _silenced_stderr() -> Iterator[None]:
    """OpenSpiel's C++ prints each error as well as raising it."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _check_kind(game: Any) -> None:
    kind, types = game.get_type(), pyspiel.GameType
    faults = {
        f"is for {game.num_players()} player(s)": game.num_players() != 2,
        "is not sequential": kind.dynamics != types.Dynamics.SEQUENTIAL,
        "does not list its chances": kind.chance_mode == types.ChanceMode.SAMPLED_STOCHASTIC,
        "has hidden information": kind.information != types.Information.PERFECT_INFORMATION,
        "is not zero-sum": kind.utility != types.Utility.ZERO_SUM,
    }
    if any(faults.values()):
        raise InputError(
            f"{kind.short_name} {' and '.join(fault for fault in faults if faults[fault])}; choose a "
            "sequential, two-player, zero-sum game of perfect information"
        )
