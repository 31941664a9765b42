"""Reading positions and moves, tidy or not."""

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsearch import InputError, perft
from parsearch.games.chess import Chess
from tests.games.test_chess import CASTLING, CROWDED, PROMOTIONS, names, random_games

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)
PIECES = "r3k2r/8/8/3pP3/8/8/8/R3K2R"
SPANISH = "r1bqkbnr/1ppp1ppp/p1B5/4p3/4P3/5N2/PPPP1PPP/RNBQK2R b KQkq - 0 4"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("w KQkq d6", "w KQkq d6 0 1"),
        ("w KQkq d6 0 0", "w KQkq d6 0 1"),
        ("  W \t qkQK   D6  0   7 \r\n", "w KQkq d6 0 7"),
        (",b,Kq,-,3,7", "b Kq - 3 7"),
        ("w -", "w - - 0 1"),
        ("w - - 12", "w - - 12 1"),
        ('w KQ - bm O-O; id "hmvc 3";', "w KQ - 0 1"),
        ("w KQ - hmvc 12; fmvn 40;", "w KQ - 12 40"),
        ('w KQ - c0 "a remark";', "w KQ - 0 1"),
        ("w KQ - 4 9 ;D1 20 ;D2 400", "w KQ - 4 9"),
        ("w KQ -;D1 20", "w KQ - 0 1"),
        ("w KQ - bm #-3;", "w KQ - 0 1"),
        ("w KQkq e6", "w KQkq - 0 1"),
        ("b KQkq d6", "b KQkq - 0 1"),
    ],
)
def test_untidy_fens(fields, expected):
    assert Chess(f" {PIECES} {fields}").fen() == f"{PIECES} {expected}"


def test_castling_rights_need_the_king_and_rook_at_home():
    assert Chess("r2k3r/8/8/8/8/8/8/1R2K2R w KQkq -").fen().split()[2] == "K"


@pytest.mark.parametrize(
    "text",
    [
        "e2e4 e7e5 g1f3 b8c6 f1b5 a7a6 b5c6",
        "startpos moves E2E4 E7E5 G1F3 B8C6 F1B5 A7A6 B5C6",
        "e2e4e7e5g1f3b8c6f1b5a7a6b5c6",
        "e4e5Nf3Nc6Bb5a6Bxc6",
        "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Bxc6 1/2-1/2",
        "1.e4 {best/by test} 1...e5 2.Nf3! Nc6 $1 3.Bb5!? a6 4.Bxc6 *",
        "e2-e4, e7-e5; Ng1-f3, Nb8-c6; Bf1-b5, a7-a6; Bb5xc6",
        "e4 e5 nf3 NC6 bb5 A6 bxc6",
        f"{chess.STARTING_FEN} moves e4 e5 Nf3 Nc6 Bb5 a6 Bxc6",
        f"fen {chess.STARTING_FEN} 1. e4 e5 Nf3 Nc6 Bb5 a6 Bxc6",
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 1. e4 e5 Nf3 Nc6 Bb5 a6 Bxc6",
    ],
)
def test_a_game_in_many_spellings(text):
    assert Chess(text).fen() == SPANISH


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("8/8/8/8/8/8/8/4K3 w - -", "Black has no king"),
        ("4k3/8/8/8/8/8/8/3KK3 w - -", "White has 2 kings"),
        ("P3k3/8/8/8/8/8/8/4K3 w - -", "pawn on a8"),
        ("4k3/8/8/8/8/P7/PPPPPPPP/4K3 w - -", "9 pawns"),
        ("4k3/8/8/8/8/NNNNNNNN/NNNNNNNN/4K3 w - -", "17 pieces"),
        ("4k3/8/8/8/8/8/8/K3R3 w - -", "Black is in check with White to move"),
        ("8/8/8/8/8/8/8/Kk6 b - -", "White is in check with Black to move"),
        ("4k3/8/3N1N2/8/8/8/8/K3R3 b - -", "more than two"),
        ("4k3/8/8/8/8/8/4K3 w - -", "this has 7"),
        ("4k4/8/8/8/8/8/8/4K3 w - -", "rank 8 .* 9 squares"),
        ("4k3/8/8/8/8/8/8/4K2X w - -", "rank 1 .* 'X'"),
        (PIECES, "side to move"),
        (f"{PIECES} w", "who may castle"),
        (f"{PIECES} w HAha -", "castling rights"),
        (f"{PIECES} w - d9", "en passant"),
        (f"{PIECES} w - - -1 1", "counters"),
        (f"{PIECES} w - - 0 {'9' * 5000}", "counters"),
        (f"{PIECES} w - - 0 1 e2e4", "move 1: 'e2e4' is not a legal move"),
        ("e4 e5 e3e6", "move 3: 'e3e6' is not"),
        ("e3e6", "move 1"),
        ("f3 e5 g4 Qh4# a3", "after the end"),
        ("Nf3 a6 d4 a5 Nd2", "could be b1d2 or f3d2"),
        ("7k/P7/8/8/8/8/8/K7 w - - a7a8", "add the new piece"),
    ],
    ids=lambda text: text[:40],
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Chess(text)


def test_a_refused_fen_leaves_the_board_as_it_was():
    board = Chess()
    with pytest.raises(InputError):
        board.read_position("4k3/8/8/8/8/8/8/K3R3 w - -")
    assert board.fen() == chess.STARTING_FEN


def test_case_tells_a_bishop_from_the_b_pawn():
    board = Chess("7k/8/8/8/8/2n5/1P1B4/7K w - -")
    assert [board.format_move(board.parse_move(text)) for text in ("bxc3", "Bxc3")] == ["b2c3", "d2c3"]
    with pytest.raises(InputError, match="could be"):
        board.parse_move("BXC3")


def test_castling_with_letters_or_zeros():
    assert (
        Chess(f"{CASTLING} 1. 0-0 o-o-o") == Chess(f"{CASTLING} e1g1 e8c8") == Chess(f"{CASTLING} O-O 0-0-0")
    )
    assert Chess("r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0-0") == Chess(f"{CASTLING} e1g1")


def test_every_move_is_read_as_python_chess_writes_it():
    for board, peer in random_games([CROWDED, PROMOTIONS], games=2, plies=25):
        for move in peer.legal_moves:
            for text in (peer.san(move), peer.lan(move)):
                assert board.format_move(board.parse_move(text)) == move.uci()


def test_the_drawing_has_white_below():
    lines = str(Chess("e4")).splitlines()
    assert (lines[0], lines[4], lines[8]) == ("8 r n b q k b n r", "4 . . . . P . . .", "  a b c d e f g h")


@st.composite
def damaged_texts(draw):
    text = draw(st.sampled_from([CROWDED, f"{PIECES} w KQkq d6 bm exd6;", "1. e4 e5 2. Nf3 {x} Nc6 1-0", ""]))
    for _ in range(draw(st.integers(1, 4))):
        place = draw(st.integers(0, len(text)))
        patch = draw(st.text("pnbrqkPKQ12890/ -;.ehO=", max_size=3) | st.text(max_size=3))
        text = text[:place] + patch + text[place + draw(st.integers(0, 3)) :]
    return text


@SEEDED
@given(damaged_texts())
@pytest.mark.slow
def test_any_text_gives_a_position_or_one_clear_line(text):
    try:
        board = Chess(text)
    except InputError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert Chess(board.fen()) == board


@SEEDED
@given(st.text("abeg12458NBQKOx0-=+ ", max_size=6) | st.text(max_size=6))
def test_any_text_gives_a_legal_move_or_one_clear_line(text):
    board = Chess(CROWDED)
    try:
        assert board.parse_move(text) in board.legal_moves()
    except InputError as error:
        assert len(str(error).splitlines()) == 1


@SEEDED
@given(st.randoms(use_true_random=True))
@pytest.mark.slow
def test_scattered_pieces_are_refused_or_play_by_the_rules(chance):
    peer = chess.Board.empty()
    letters = ["K", "k", *chance.choices("PPPppppNnBbRrQq", k=chance.randrange(24))]
    for letter, square in zip(letters, chance.sample(range(8, 56), len(letters)), strict=True):
        peer.set_piece_at(square, chess.Piece.from_symbol(letter))
    peer.turn = chance.random() < 0.5
    passed = chance.choice("abcdefgh") + ("6" if peer.turn else "3")
    try:
        board = Chess(f"{peer.board_fen()} {'w' if peer.turn else 'b'} KQkq {passed}")
    except InputError:
        assert not peer.is_valid()
        return
    peer.set_fen(board.fen())
    assert names(board, board.legal_moves()) == sorted(move.uci() for move in peer.legal_moves)
    replies = 0
    for move in peer.legal_moves:
        peer.push(move)
        replies += peer.legal_moves.count()
        peer.pop()
    assert perft(board, 2) == replies
