"""Tablebases of format 1 open whole. Compiled code has built all but the one that is named plain."""

from pathlib import Path

import pytest

import parsearch
from parsearch.games.chess import Chess
from parsearch.games.ur import Ur
from tests.tablebase import games

STORED = Path(__file__).parent / "tablebase-1"
BOARDS = {
    "hunt": games.Hunt,
    "hunt-plain": games.Hunt,
    "menagerie": games.Menagerie,
    "ur": lambda: Ur(1),
    "chess": lambda: Chess("k7/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 0 1"),
}


def all_from(start, most):
    boards = [start]
    for board in boards:
        for move in parsearch.board.chance.options_of(board) if board.outcome() is None else ():
            (child := board.clone()).play(move)
            if len(boards) < most and child not in boards:
                boards.append(child)
    return boards


@pytest.mark.parametrize("name", BOARDS)
def test_its_positions_are_found(name):
    base = parsearch.Tablebase.load(STORED / f"{name}.tb")
    assert all(base.probe(board) for board in all_from(BOARDS[name](), 25))


def test_its_values_are_those_of_today():
    today = parsearch.build_tablebase(games.Hunt(), workers=1, compile=False)
    for name in ("hunt", "hunt-plain"):
        base = parsearch.Tablebase.load(STORED / f"{name}.tb")
        for board in all_from(games.Hunt(), 25):
            assert base.probe(board).lines == today.probe(board).lines
    assert parsearch.Tablebase.load(STORED / "ur.tb").probe(Ur(1)).score == pytest.approx(0.0600996788)
