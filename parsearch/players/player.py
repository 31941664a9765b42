"""`Player`, and the two players that search nothing."""

from __future__ import annotations

import functools
import numbers
import random
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

from parsearch.backends.plain.hooks import no_moves
from parsearch.board.chance import is_chance_next, options_of
from parsearch.board.protocol import Board
from parsearch.engine.root import check_board, snapshot
from parsearch.errors import InputError


class Player(ABC):
    """Whatever chooses moves. A board may refer to its players: copying it never copies them."""

    scoring: Callable[[Any], float] | None = None
    """For an easyAI game: the function to use in place of the game's own `scoring()`."""

    @abstractmethod
    def choose_move(self, board: Board) -> Any:
        """A legal move. The board is not changed."""

    async def choose_move_async(self, board: Board) -> Any:
        """`choose_move` for asyncio. By default it runs on a thread, which cancelling does not stop."""
        import asyncio

        check_choice(board)
        return await asyncio.to_thread(self.choose_move, snapshot(board))

    def new_game(self) -> None:  # noqa: B027
        """Get ready for another game."""

    def close(self) -> None:  # noqa: B027
        """Give up any workers and tables."""

    def __call__(self, game: Any) -> Any:
        """Choose a move in an easyAI game, so that `AI_Player` can take a player as its algorithm."""
        return self.choose_move(game) if isinstance(game, Board) else choose_in_foreign_game(game, self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __deepcopy__(self, memo: object) -> Self:
        return self


@functools.singledispatch
def choose_in_foreign_game(game: object, player: Player) -> Any:
    """A move of another library's game. An adapter registers itself here for the classes that it takes."""
    check_board(game)


class _Choices(random.Random):
    """Pickles as its seed, so that a board that holds the player stays the same board as it plays."""

    def __init__(self, seed: int | None) -> None:
        super().__init__(int(seed) if isinstance(seed, numbers.Integral) else seed)
        self._first_seed = seed

    def __reduce__(self) -> tuple[Any, ...]:
        return _Choices, (self._first_seed,)


class RandomPlayer(Player):
    """Plays any legal move with equal chance."""

    def __init__(self, seed: int | None = None) -> None:
        self.seed = seed

    @property
    def seed(self) -> int | None:
        """Setting it starts the choices afresh."""
        return self._seed

    @seed.setter
    def seed(self, seed: int | None) -> None:
        self._seed, self._rng = seed, _Choices(seed)

    def choose_move(self, board: Board) -> Any:
        check_choice(board)
        return self._rng.choice(list(board.legal_moves()))


class HumanPlayer(Player):
    """Shows the board, and asks until it gets a legal move. The end of the input raises `EOFError`."""

    def __init__(self, prompt: str = "Your move: ") -> None:
        self.prompt = prompt

    def choose_move(self, board: Board) -> Any:
        check_choice(board)
        print(board)
        while True:
            text = input(self.prompt)
            try:
                return board.parse_move(text)
            except ValueError as error:
                print(error)


def check_choice(board: Board) -> None:
    check_running(board)
    if is_chance_next(board):
        raise InputError(
            "chance moves next, so there is no move to choose; play one of board.chances() first"
        )


def check_running(board: Board) -> None:
    check_board(board)
    if board.outcome() is not None:
        raise InputError("the game is over, so there is no move to choose; check board.outcome() first")
    if not options_of(board):
        raise no_moves(type(board), "legal_moves")
