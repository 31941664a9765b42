import random

import pytest

from parsearch import InputError, search
from parsearch.board.chance import random_option
from parsearch.games.einstein import EinStein
from parsearch.games.ur import PASS, Ur


def read(board, text):
    board.read_position(text)
    return board


def names(board):
    return sorted(map(board.format_move, board.legal_moves()))


def test_a_cube_that_is_gone_passes_its_roll_to_its_neighbours():
    board = read(EinStein(), "1 a5b4 3 c1b2 5")  # the 1 has taken its own 5
    assert {cube for cube, _ in board.legal_moves()} == {4, 6}
    assert str(board).splitlines()[-1] == "x moves cube 4 or 6"


def test_a_layout_needs_every_cube():
    with pytest.raises(InputError, match="the digits 1 to 6"):
        EinStein(first=112345)


def test_urs_rosettes_give_another_turn_and_the_middle_one_is_safe():
    board = read(Ur(), "4 0-4 4 4-8 0 pass 4 0-4 4")
    assert (board.turn, names(board)) == (1, [PASS])  # 4-8 is taken, and so is 0-4


def test_a_piece_in_urs_middle_row_is_sent_back():
    board = read(Ur(), "4 0-4 2 4-6 4 0-4 2 4-6")
    assert (board.tracks[0][0], board.tracks[0][6], board.tracks[1][6]) == (7, 0, 1)


def test_a_piece_needs_the_exact_roll_to_get_home():
    board = read(Ur(pieces=1), "4 0-4 4 4-8 4 8-12 0 pass")
    assert names(read(board.clone(), "4")) == [PASS]
    assert read(board, "3 12-15").outcome() == -1


@pytest.mark.parametrize("game", [EinStein, Ur])
def test_a_game_reads_its_own_record_and_is_searched_alike_compiled_and_plain(game):
    chance, board, record = random.Random(0), game(), []
    while board.outcome() is None:
        if len(record) % 40 in (18, 19):
            plain, fast = (search(board, depth=2, workers=1, seed=0, compile=each) for each in (False, True))
            assert (plain.move, plain.score, fast.compiled) == (fast.move, fast.score, True)
        move = random_option(board, chance)
        record.append(board.format_move(move))
        board.play(move)
    assert read(game(), " ".join(record)) == board
