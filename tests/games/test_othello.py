import itertools
import math
import random

import pytest

from parsearch import Engine, InputError, perft
from parsearch.games.othello import PASS, Othello, bitboards
from tests.games.playing import accepted, damaged, names, random_game, read, share_of_evaluations
from tests.oracle.board_minimax import after, end_of, exact, minimax, worth_of

MUST_PASS = "e6 f6 c4 c5 c6 d6 g7 f4 g4 g6 e7 h8 h6 g5 g8 f8"
WIPE_OUT = "d3c3b3d2e1d6d7e3f4"
FFORUM_1 = "--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO-- X"
START = "-" * 27 + "OX------XO" + "-" * 27


@pytest.fixture(scope="module")
def engine():
    with Engine(1, 8) as engine:
        yield engine


def cells(bits):
    return {(square % 8, square // 8) for square in range(64) if bits >> square & 1}


def outflanked(own, other, x, y):
    discs = set()
    for right, down in itertools.product((-1, 0, 1), repeat=2):
        line = [(x + right * steps, y + down * steps) for steps in range(1, 9)]
        run = list(itertools.takewhile(other.__contains__, line))
        if line[len(run)] in own:
            discs.update(run)
    return discs


def simple_moves(own, other):
    empty = set(itertools.product(range(8), repeat=2)) - own - other
    return {cell: discs for cell in empty if (discs := outflanked(own, other, *cell))}


def with_empties(empties, seed):
    boards = [board for board, _ in random_game(Othello(), seed)]
    return next(
        (board for board in boards if len(cells(board.own | board.other)) == 64 - empties), boards[-2]
    )


@pytest.mark.parametrize(("depth", "leaves"), [(6, 8200), (9, 3_005_288), (10, 24_571_284)])
def test_perft_matches_published_counts(depth, leaves):
    assert perft(Othello(), depth) == leaves


@pytest.mark.parametrize("seed", range(6))
def test_random_games_agree_with_a_walk_over_cells(seed):
    for board, _ in random_game(Othello(), seed):
        own, other = cells(board.own), cells(board.other)
        moves = simple_moves(own, other)
        assert (board.outcome() is None) == bool(moves or simple_moves(other, own))
        assert list(board.legal_moves()) == (sorted(8 * y + x for x, y in moves) or [PASS])
        for (x, y), discs in moves.items():
            child = after(board, 8 * y + x)
            assert (cells(child.own), cells(child.other)) == (other - discs, own | discs | {(x, y)})


def test_a_player_with_no_move_passes(engine):
    board = read(Othello(), MUST_PASS)
    assert (board.outcome(), names(board)) == (None, ["pass"])
    assert engine.search(board, depth=4).move == PASS
    reply = names(after(board, PASS))[0]
    spellings = [f"{MUST_PASS} {word} {reply}" for word in ("", "pass", "PASS", "--", "pa")]
    assert {read(Othello(), text) for text in spellings} == {read(after(board, PASS), reply)}


def test_empty_squares_go_to_the_winner():
    assert read(Othello(), WIPE_OUT).outcome() == -64


def test_stable_discs_never_flip():
    most = 0
    for seed in range(40):
        kept = [0, 0]
        for board, _ in random_game(Othello(), seed):
            empty = bitboards.ALL ^ board.own ^ board.other
            for side, discs in ((board.turn, board.own), (1 - board.turn, board.other)):
                assert kept[side] & ~discs == 0
                kept[side] |= bitboards.stable(discs, empty)
            most = max(most, kept[0].bit_count() * (empty.bit_count() > 8))
    assert most > 12


def test_an_image_plays_and_evaluates_alike():
    board, images = with_empties(30, seed=1), set()
    for symmetry in range(8):
        image = board.clone()
        image.transform(symmetry)
        images.add(image)
        assert image.evaluate() == board.evaluate()
        for move in board.legal_moves():
            child = after(board, move)
            child.transform(symmetry)
            assert child == after(image, board.transform_move(move, symmetry))
    assert len(images) == 8


@pytest.mark.parametrize("empties", range(1, 9))
def test_solving_and_its_bounds_agree_with_unpruned_minimax(engine, empties):
    for seed in range(3 if empties > 6 else 10):
        board = with_empties(empties, seed)
        _, score = exact(board)
        result = engine.solve(board)
        assert result.score == score
        end = end_of(board, result.pv)
        assert end.outcome() == (score if end.turn == board.turn else -score)
        for target in (-65, -30, score - 1, score, 30, 64):
            lowest, highest = board.score_bounds(target)
            assert lowest <= score <= highest


@pytest.mark.parametrize("empties", [60, 40, 12])
def test_searching_agrees_with_unpruned_minimax(engine, empties):
    board = with_empties(empties, seed=2)
    assert worth_of(engine.search(board, depth=3), board) == minimax(board, 3)


def test_a_published_endgame(engine):
    board = read(Othello(), FFORUM_1)
    lines = engine.solve(board, all_moves=True).lines
    assert [(board.format_move(line.move), line.score) for line in lines[:2]] == [("g8", 18), ("h1", 12)]


def test_the_table_and_ordering_save_most_evaluations():
    assert share_of_evaluations([with_empties(empties, seed=3) for empties in (50, 40, 30)], 6) < 0.3


@pytest.mark.parametrize("text", ["f5d6c3", "F5D6C3", " f5, d6;\tC3 ", "f 5 d6c3", "1. f5 d6 2. c3"])
def test_moves_in_many_spellings(text):
    assert read(Othello(), text) == end_of(Othello(), [37, 43, 18])


@pytest.mark.parametrize(
    "text",
    [
        f"{START} X",
        f"{START}X",
        f"{START.lower()}\tblack",
        f'"{START}","X"',
        f"{START};X;",
        f"{START} X; B2:+0; D3:-2;",
        f"{START} X, B2:+0",
        f"{START} X; a remark",
        " ".join(START.replace("-", ".").replace("X", "*")) + " *",
    ],
)
def test_diagrams_in_many_spellings(text):
    assert read(read(Othello(), "f5"), text) == Othello()


def test_a_diagram_names_the_mover_and_moves_may_follow():
    assert names(read(Othello(), f"{START} O")) == ["c5", "d6", "e3", "f4"]
    assert read(Othello(), f"{START} X f5") == read(Othello(), "f5")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("f5 f5", "move 2: 'f5' is not a legal move"),
        ("f5 pass", "move 2: 'pass' is not a legal move"),
        ("f50", "'f50' is not"),
        (WIPE_OUT + "a1", "after the end"),
        (START, "64 marks"),
        (f"{START}X O", "66 marks"),
        (f"{START} -", "ends in '-'"),
        ("-" * 64 + " X", "never empty"),
        (f"X{START[1:]} X", "a1 is cut off"),
    ],
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(Othello(), text)


def test_damaged_text_gives_a_position_or_one_clear_line():
    texts = list(damaged([MUST_PASS + " pass", WIPE_OUT, FFORUM_1 + "; G8:+18;"], "XO-.:abgh01289", 1500))
    for board in accepted(Othello, texts):
        assert board.own & board.other == 0
        assert {(3, 3), (3, 4), (4, 3), (4, 4)} <= cells(board.own | board.other)


def test_the_drawing():
    lines = str(read(Othello(), "f5")).splitlines()
    assert lines[4:6] == ["4 . . . O X . . .", "5 . . . X X X . ."]
    assert lines[-1] == "X 4, O 1"


@pytest.mark.parametrize("target", [-math.inf, -3_000_000, -66, -65, 64, 3_000_000])
def test_the_shortcut_holds_for_a_target_beyond_every_result(target):
    chance = random.Random(0)
    for _ in range(10):
        board = Othello()
        while board.outcome() is None and (board.own | board.other).bit_count() < 59:
            board.play(chance.choice(list(board.legal_moves())))
        if board.outcome() is None:
            lowest, highest = board.score_bounds(target)
            assert lowest <= result_of(board) <= highest


def result_of(board):
    if (outcome := board.outcome()) is not None:
        return outcome
    children = [(board.clone(), move) for move in board.legal_moves()]
    for child, move in children:
        child.play(move)
    return max(-result_of(child) for child, _ in children)


@pytest.mark.parametrize(("move", "error"), [(65, IndexError), (83, IndexError), (-1, ValueError)])
def test_a_move_off_the_board_raises_and_changes_nothing(move, error):
    board = Othello()
    with pytest.raises(error):
        board.play(move)
    assert board == Othello()
