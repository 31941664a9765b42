import random

import pytest

from parsearch import Engine, InputError, perft
from parsearch.games.draughts import Draughts
from parsearch.games.draughts.notation import bit_of
from tests.games.playing import accepted, damaged, names, random_game, read, share_of_evaluations
from tests.oracle.board_minimax import after, minimax, worth_of

DARK = [(x, y) for y in range(8) for x in range(8) if (x + y) % 2]
NUMBERS = {cell: str(number) for number, cell in enumerate(DARK, 1)}
RING = "B:W6,7,14,15:BK2"
TWO_KINGS = "B:WK32:BK1"


@pytest.fixture(scope="module")
def engine():
    with Engine(1, 8) as engine:
        yield engine


def pieces_of(board):
    """Each occupied cell's (side, whether it is a king)."""
    bits = {cell: 1 << bit_of(number) for number, cell in enumerate(DARK, 1)}
    return {
        cell: (board.turn ^ bool(bit & board.other), bool(bit & board.kings))
        for cell, bit in bits.items()
        if bit & (board.own | board.other)
    }


def directions(side, is_king):
    return [(x, y) for x in (-1, 1) for y in (-1, 1) if is_king or y == 1 - 2 * side]


def jumps(others, piece, route):
    """Each longest continuation of `route`, with the pieces that it leaves."""
    (x, y), found = route[-1], []
    for right, down in directions(*piece):
        over, landing = (x + right, y + down), (x + 2 * right, y + 2 * down)
        if over in others and others[over][0] != piece[0] and landing in DARK and landing not in others:
            found += jumps({cell: others[cell] for cell in others.keys() - {over}}, piece, [*route, landing])
    return found or ([(route, others)] if len(route) > 1 else [])


def simple_moves(pieces, side):
    """The position after each move, by the move's name."""
    moves = {"x": {}, "-": {}}
    for (x, y), piece in pieces.items():
        if piece[0] != side:
            continue
        others = {cell: pieces[cell] for cell in pieces.keys() - {(x, y)}}
        ends = {(x + right, y + down) for right, down in directions(*piece)} & NUMBERS.keys() - others.keys()
        steps = [([(x, y), end], others) for end in ends]
        for sign, found in (("x", jumps(others, piece, [(x, y)])), ("-", steps)):
            for route, left in found:
                arrived = side, piece[1] or route[-1][1] == 7 - 7 * side
                moves[sign][sign.join(map(NUMBERS.get, route))] = {**left, route[-1]: arrived}
    return moves["x"] or moves["-"]


def assert_follows_the_rules(board):
    expected = simple_moves(pieces_of(board), board.turn)
    assert names(board) == sorted(expected)
    assert (board.outcome() == -1) == (not expected)
    assert list(board.noisy_moves()) == [m for m in board.legal_moves() if "x" in board.format_move(m)]
    for move in board.legal_moves():
        assert pieces_of(after(board, move)) == expected[board.format_move(move)]
        assert board.outcome() == 0 or board.parse_move(board.format_move(move)) == move


def scattered(chance):
    """A position with many kings, so that jumps are long and branch."""
    squares = chance.sample(range(1, 33), 16)
    marks = [f"{'K' * (not 4 < square < 29 or chance.random() < 0.5)}{square}" for square in squares]
    split = chance.randint(4, 12)
    return read(Draughts(), f"{chance.choice('BW')}:W{','.join(marks[:split])}:B{','.join(marks[split:])}")


@pytest.mark.parametrize(("depth", "leaves"), [(5, 7361), (9, 3_963_680)])
def test_perft_matches_published_counts(depth, leaves):
    assert perft(Draughts(), depth) == leaves


def test_random_games_agree_with_a_walk_over_cells():
    for seed in range(6):
        for board, _ in random_game(Draughts(), seed):
            assert_follows_the_rules(board)


def test_scattered_kings_agree_with_a_walk_over_cells():
    chance = random.Random(0)
    for _ in range(500):
        assert_follows_the_rules(scattered(chance))


def test_the_longest_jump_takes_nine():
    board = read(Draughts(), "B:W6,7,8,14,15,16,22,23,24:BK1")
    assert max(name.count("x") for name in names(board)) == 9
    assert_follows_the_rules(board)
    assert perft(board, 3) == perft(board, 3, compile=False)


def test_a_king_may_jump_round_to_its_own_square():
    board = read(Draughts(), RING)
    assert names(board) == ["2x11x18x9x2", "2x9x18x11x2"]
    assert pieces_of(read(board, "2x9x18x11x2")) == {(3, 0): (0, True)}


def test_crowning_ends_a_jump():
    assert names(read(Draughts(), "B:W26,27:B22")) == ["22x31"]


def test_the_third_occurrence_draws():
    there_and_back = "1-5 32-28 5-1 28-32 "
    assert read(Draughts(), f"{TWO_KINGS}. {there_and_back}").outcome() is None
    assert read(Draughts(), f"{TWO_KINGS}. {there_and_back * 2}").outcome() == 0


def test_the_weaker_side_takes_a_repetition(engine):
    board = read(Draughts(), "B:WK32:BK1,K2. 1-5 32-28 5-1 28-32 1-5 32-28 5-1")
    result = engine.search(board, depth=5)
    assert (board.format_move(result.move), result.score) == ("28-32", 0)


def test_searching_agrees_with_unpruned_minimax(engine):
    boards = [board for board, _ in random_game(Draughts(), seed=1)][:-1:6]
    for board in [*boards, read(Draughts(), "B:WK32:BK1. 1-5 32-28 5-1 28-32 1-5")]:
        assert worth_of(engine.search(board, depth=3), board) == minimax(board, 3)


def test_solving_agrees_with_unpruned_minimax(engine):
    board = read(Draughts(), "B:W22,31:B10,14,15")
    for seed in range(3):
        late = [position for position, _ in random_game(board, seed)][-4:-1]
        for position in late:
            worth = minimax(position, 4)
            assert worth[0] == 0 or worth_of(engine.solve(position), position) == worth
    assert worth[0] == 1


def test_two_kings_hunt_down_one(engine):
    board = read(Draughts(), "B:WK32:BK1,K2")
    while board.outcome() is None:
        board.play(engine.search(board, depth=12, seed=0).move)
    assert (board.turn, board.outcome()) == (1, -1)


def test_the_evaluation_treats_both_sides_alike():
    black = read(Draughts(), "B:W21,K28,30:B1,6,K14,19,24")
    assert black.evaluate() == read(Draughts(), "W:B12,K5,3:W32,27,K19,14,9").evaluate() > 200


def test_the_table_and_ordering_save_most_evaluations():
    assert share_of_evaluations([board for board, _ in random_game(Draughts(), seed=2)][:12:4], 10) < 0.3


@pytest.mark.parametrize(
    "text",
    [
        "11-15 22-18 15x22",
        "11-1522-1815X22",
        " 11 - 15,22-18;\t15-22 ",
        "1115 2218 1522",
        "1. 11-15 {a remark} 22-18?! 2.15x22 1/2-1/2",
        "W:W21,23-32:B1-10,12,22",
        ' [FEN "w : b 1-10, 12 22 : w 21, 23 - 32 :H0:F2."] ',
        '[FEN "B:W21-32:B1-12"] 1. 11-15 22-18 2. 15x22 *',
    ],
)
def test_a_position_in_many_spellings(text):
    board = read(Draughts(), text)
    assert board == read(Draughts(), "W:W21,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,12,22")


def test_a_jump_may_be_written_by_its_ends():
    board = read(Draughts(), "B:W14,23:B9")
    assert board.format_move(board.parse_move("9x27")) == "9x18x27"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("11-15 22-18 9-13", "move 3: '9-13' is not a legal move; choose from: 15x22"),
        (f"{RING}. 2x2", "could be 2x9x18x11x2 or"),
        ("B:W21", "one list for each side"),
        ("R:W21:B1", "the mover"),
        ("B:W21:B21", "listed twice"),
        ("B:W33:B1", "'33' in the FEN"),
        ("B:W21:B0", "'0' in the FEN"),
        ("B:W21:B" + "1" * 5000, "not a square"),
        ("B:W4:B9", "write K4"),
        ("B:W21:B29", "write K29"),
        ("B:W21:B1-13", "more than 12"),
        ("B:W:B1", "no piece"),
    ],
    ids=lambda text: text[:20],
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(Draughts(), text)


def test_damaged_text_gives_a_position_or_one_clear_line():
    seeds = [RING, '[FEN "W:W21,K3,23-27:B1-2,K12"] 21-17', "1. 11-15 22-18 2. 15x22 25x18"]
    for board in accepted(Draughts, list(damaged(seeds, "BWK:.-x}0123456789", 1500))):
        assert board.own & board.other == 0
        assert_follows_the_rules(board)


def test_the_drawing():
    lines = str(read(Draughts(), "W:WK1,6:BK8,4")).splitlines()
    assert lines[:2] == ["  W   .   .   b       1   2   3   4", ".   w   .   B       5   6   7   8"]
