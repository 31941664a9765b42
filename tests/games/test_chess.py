"""The rules, against python-chess and published counts."""

import random

import chess
import pytest

from parsearch import perft
from parsearch.games.chess import Chess, bitboards

CROWDED = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
PINS = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"
PROMOTIONS = "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1"
CASTLING = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"


def random_games(starts, games, plies=160):
    """Each position of seeded games, as our board and as python-chess's."""
    chance = random.Random(1)
    for fen in starts * games:
        board, peer = Chess(fen), chess.Board(fen)
        for _ in range(plies):
            yield board, peer
            if board.outcome() is not None:
                break
            move = chance.choice(list(peer.legal_moves))
            board.play(board.parse_move(move.uci()))
            peer.push(move)


def names(board, moves):
    return sorted(map(board.format_move, moves))


def expected_outcome(peer):
    if peer.is_checkmate():
        return -1
    drawn = peer.is_stalemate() or peer.is_insufficient_material()
    return 0 if drawn or peer.halfmove_clock >= 100 or peer.is_repetition(3) else None


@pytest.mark.parametrize(
    ("fen", "depth", "leaves"),
    [
        (chess.STARTING_FEN, 5, 4_865_609),
        (CROWDED, 4, 4_085_603),
        (PINS, 6, 11_030_083),
        (PROMOTIONS, 5, 3_605_103),
        (CASTLING, 5, 7_594_526),
    ],
)
def test_perft_matches_published_counts(fen, depth, leaves):
    assert perft(Chess(fen), depth) == leaves


def test_perft_goes_on_through_drawn_positions():
    assert perft(Chess("4k3/8/8/8/8/8/8/4K3 w - - 100 1"), 2) == 25


def test_random_games_agree_with_python_chess():
    for board, peer in random_games([chess.STARTING_FEN, CROWDED, PINS, PROMOTIONS, CASTLING], games=6):
        assert names(board, board.legal_moves()) == sorted(move.uci() for move in peer.legal_moves)
        assert board.fen() == peer.fen()
        assert board.outcome() == expected_outcome(peer)
        assert board.is_forcing() == peer.is_check()


def test_sliders_stop_at_the_first_piece():
    chance = random.Random(2)
    for square in list(range(64)) * 10:
        peer = chess.BaseBoard.empty()
        peer.occupied = occupied = chance.getrandbits(64) & chance.getrandbits(64)
        peer.rooks = 1 << square
        assert bitboards.rook_attacks(square, occupied) == peer.attacks_mask(square)
        peer.rooks, peer.bishops = 0, 1 << square
        assert bitboards.bishop_attacks(square, occupied) == peer.attacks_mask(square)


@pytest.mark.parametrize(
    ("position", "outcome"),
    [
        ("f3 e5 g4 Qh4#", -1),
        ("7k/5Q2/6K1/8/8/8/8/8 b - -", 0),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80 Ra7", 0),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80 Ra8#", -1),
        ("7k/8/6K1/8/8/8/P7/8 w - - 99 80 a3", None),
        ("7k/8/6K1/8/8/8/8/N7 w - -", 0),
        ("7k/8/6K1/8/8/8/8/NN6 w - -", None),
        ("1b5k/8/6K1/8/8/8/8/2B5 w - -", 0),
        ("b6k/8/6K1/8/8/8/8/2B5 w - -", None),
        ("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1", None),
        ("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8", 0),
        ("e4 Nf6 Nf3 Ng8 Ng1 Nf6 Nf3 Ng8 Ng1", 0),  # no pawn could take on e3
        ("e4 Nf6 e5 d5 Nf3 Nc6 Ng1 Nb8 Nf3 Nc6 Ng1 Nb8", None),  # one could on d6
        (f"{CASTLING} Rb1 Rb8 Ra1 Ra8 Rb1 Rb8 Ra1 Ra8", None),  # the first had more rights
    ],
)
def test_how_games_end(position, outcome):
    assert Chess(position).outcome() == outcome


@pytest.mark.parametrize(
    ("position", "captures"),
    [
        ("4k3/2p5/8/KP5r/8/8/8/8 b - - 0 1 c5", []),  # both pawns would leave the rook's rank
        ("4k3/8/8/KPpP3r/8/8/8/8 w - c6", ["b5c6", "d5c6"]),
        ("4k3/2p5/8/1P6/3K4/8/8/8 b - - 0 1 c5", ["b5c6"]),  # takes the checking pawn
        ("1r2k3/2p5/8/1P1P4/8/8/8/1K6 b - - 0 1 c5", ["d5c6"]),
    ],
)
def test_en_passant_may_not_expose_the_king(position, captures):
    board = Chess(position)
    assert [name for name in names(board, board.legal_moves()) if name in ("b5c6", "d5c6")] == captures
    assert board.fen().split()[3] == ("c6" if captures else "-")


def test_the_evaluation_treats_both_colours_alike():
    for board, peer in random_games([chess.STARTING_FEN, PINS, CROWDED], games=2):
        assert board.evaluate() == Chess(peer.mirror().fen()).evaluate()


def test_the_king_hides_in_the_middlegame_and_comes_out_in_the_endgame():
    def gain_from_centre(black, white):
        centre, corner = (
            f"{black}/8/8/{rank}/8/5PPP/{white}{home} w - -" for rank, home in (("4K3", "4"), ("8", "2K1"))
        )
        return Chess(centre).evaluate() - Chess(corner).evaluate()

    assert gain_from_centre("rnbq1rk1/5ppp", "RNBQ") < 0 < gain_from_centre("6k1/5ppp", "4")


@pytest.mark.parametrize(
    "pieces", ["4k3/8/8/8/8/8/8/NN2K3", "4k3/p7/8/8/8/8/8/1N2K3", "b3k3/8/8/8/8/8/8/2R1K3"]
)
def test_a_lead_that_seldom_mates_is_worth_less_than_a_pawn(pieces):
    assert Chess(f"{pieces} w - -").evaluate() < 100


@pytest.mark.parametrize("piece", "NBRQ")
def test_an_extra_piece_is_worth_more_than_two_pawns_wherever_it_stands_safe(piece):
    for square in range(chess.A3, chess.A5):
        peer = chess.Board("r1bqk1nr/pppppppp/8/8/8/8/PPPPPPPP/R1BQK1NR w - -")
        before = Chess(peer.fen()).evaluate()
        peer.set_piece_at(square, chess.Piece.from_symbol(piece))
        assert Chess(peer.fen()).evaluate() > before + 200


def worth_of_exchange(peer, square):
    """The most that the mover can win by taking on `square` with its cheapest piece, pins ignored."""
    worth = (0, 1, 3, 3, 5, 9, 100)
    takers = peer.attackers(peer.turn, square)
    if not takers:
        return 0
    after = peer.copy(stack=False)
    after.set_piece_at(square, after.remove_piece_at(min(takers, key=peer.piece_type_at)))
    after.turn = not peer.turn
    return max(0, worth[peer.piece_type_at(square)] - worth_of_exchange(after, square))


def test_noisy_moves_are_the_captures_that_lose_nothing():
    worth, seen = (0, 1, 3, 3, 5, 9, 100), set()
    for board, peer in random_games([CROWDED, PROMOTIONS], games=6, plies=50):
        noisy = set(names(board, board.noisy_moves()))
        assert noisy <= {move.uci() for move in peer.legal_moves if peer.is_capture(move) or move.promotion}
        for move in peer.generate_legal_captures():
            if not move.promotion and not peer.is_en_passant(move):
                taken = worth[peer.piece_type_at(move.to_square)]
                peer.push(move)
                is_sound = taken >= worth_of_exchange(peer, move.to_square)
                peer.pop()
                assert (move.uci() in noisy) == is_sound, (peer.fen(), move)
                seen.add(is_sound)
    assert seen == {True, False}


def test_captures_are_ordered_by_the_piece_taken():
    board = Chess("7k/8/2q1r3/1p3b2/3N4/8/8/K7 w - -")
    ordered = sorted(board.legal_moves(), key=board.move_value, reverse=True)
    assert list(map(board.format_move, ordered[:3])) == ["d4c6", "d4e6", "d4f5"]
