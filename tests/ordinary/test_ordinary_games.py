"""Games written as anyone would write them give the same answers once `@compiled` is added."""

import random
import shutil
from pathlib import Path

import pytest

import parsearch
from parsearch.positions.loading import find_class
from tests.oracle.board_minimax import after, minimax, worth_of, worth_of_move
from tests.sampling import quick_one_in

pytestmark = pytest.mark.usefixtures("unoptimised")

GAMES = sorted(path for path in Path(__file__).parent.glob("*.py") if not path.name.startswith("test_"))
RANDOM_PLIES = 8
MOST_LEAVES = 1000
DEEPEST = 4
USUAL_WIDTHS = {"MiniChess": 9}  # where a position's own moves are far fewer than those after it


def random_position(game):
    board, chance = game(), random.Random(1)
    for _ in range(RANDOM_PLIES):
        child = after(board, chance.choice(sorted(board.legal_moves(), key=board.format_move)))
        if child.outcome() is None:
            board = child
    return board


def affordable_depth(board):
    width = max(USUAL_WIDTHS.get(type(board).__name__, 4), len(list(board.legal_moves())))
    return max(depth for depth in range(1, DEEPEST + 1) if depth == 1 or width**depth <= MOST_LEAVES)


def search(board, depth, *, compile):
    with parsearch.Engine(1, compile=compile) as engine:
        return engine.search(board, depth=depth, seed=1)


def kind_of(move):
    """Equality alone takes a tuple for a named one, and 1 for True."""
    return type(move), [kind_of(part) for part in move] if isinstance(move, tuple) else None


@pytest.mark.parametrize("path", quick_one_in(3, GAMES), ids=lambda path: path.stem)
def test_the_compiled_search_agrees_with_the_plain_one_and_with_unpruned_minimax(path, tmp_path):
    # The decorator changes its class, so it gets that of a copy of the file.
    game = parsearch.compiled(find_class(str(shutil.copy(path, tmp_path))))
    for board in game(), random_position(game):
        depth = affordable_depth(board)
        result, plain = search(board, depth, compile=True), search(board, depth, compile=False)
        assert result.compiled
        assert not plain.compiled
        assert (result.score, result.outcome, result.move) == (plain.score, plain.outcome, plain.move)
        assert worth_of(result, board) == minimax(board, depth) == worth_of_move(board, result.move, depth)

        assert result.pv[0] == result.move
        for move in result.pv:
            assert board.outcome() is None
            assert (move, kind_of(move)) in [(legal, kind_of(legal)) for legal in board.legal_moves()]
            board = after(board, move)
