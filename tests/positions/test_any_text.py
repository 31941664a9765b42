"""Every parser gives a result or one clear line, for damaged text and for text made to be slow."""

import contextlib
import io
import random

import pytest

from parsearch import InputError
from parsearch.games.chess import Chess
from parsearch.matches.sides import side_from
from parsearch.positions.entries import Entry
from parsearch.positions.loading import installed_games, load_game
from parsearch.uci.game import Game
from parsearch.uci.go import read_go
from parsearch.uci.session import Session
from tests.positions import games
from tests.positions.test_reader import FEN, OBF, UNTIDY, read
from tests.positions.test_records import RECORDS, random_game

PIECES = [
    *" \t\n,;|\"'()[]{}<>#%/\\.:-+=*!?$0129xXoObBwWKe\0\x1b²٣½…İ",
    *("1.", "1-0", "bm ", "dm ", "(;", ";)", '[FEN "', '"]', "9" * 5000, "nan", "1e999", "\ud800"),
]
LINES = {
    "chess": [f'{FEN} bm O-O; id "a"; note "b"; dm 2;', f"{FEN} ;D1 15", f"a1,{FEN},h1h2 e8e7,1,1,1,1,x"],
    "othello": [f"{OBF}; F5:+2; d3:-4;"],
    "draughts": ["B:W21-24,K30:B1,2:H0:F1. 1-5"],
    "connect4": [
        *(text for text in UNTIDY.values() if isinstance(text, str)),
        "b," * 42 + "win",
        str([0] * 42),
    ],
}


def damaged(samples, count):
    rng = random.Random(0)
    for _ in range(count):
        text = rng.choice(samples)
        for _ in range(rng.randint(1, 3)):
            place = rng.randint(0, len(text))
            text = (
                text[:place]
                + rng.choice(PIECES) * rng.choice((0, 1, 1, 2))
                + text[place + rng.randint(0, 3) :]
            )
        yield text


def assert_clear(message):
    assert 0 < len(message) < 500 and "\n" not in message and "Exceeds the limit" not in message


@contextlib.contextmanager
def result_or_one_line():
    try:
        yield
    except InputError as error:
        assert_clear(str(error))


def assert_read(text, game, **options):
    with result_or_one_line():
        for item in read(text.encode(errors="surrogatepass"), game, **options):
            isinstance(item, Entry) or assert_clear(item.message)


@pytest.mark.parametrize("game", LINES)
@pytest.mark.slow
def test_files(game):
    samples = [*LINES[game], *(text for name, text, _ in RECORDS if name == game)]
    for number, text in enumerate(damaged(samples, 400)):
        assert_read(text, game, perft=number % 5 == 0, every_move=number % 3 == 0)


@pytest.mark.parametrize("name", installed_games())
def test_positions_and_moves(name):
    game = load_game(name)
    moves = list(random_game(board := game.board(), random.Random(0), 5))
    for text in damaged([" ".join(moves), *moves, str(board), *LINES.get(name, [])[-3:]], 200):
        with result_or_one_line():
            str(game.board(text))
        with result_or_one_line():
            game.board().parse_move(text)


@pytest.mark.parametrize("game", LINES)
@pytest.mark.slow
def test_long_text_ends_within_the_tests_time_limit(game):
    for piece in ["(", "{", '[a "', "1-", "1.", "(;B[", "x,", "; ", 'ab "" ', "\\", "p/", "0"]:
        for head in ("", '[Event "?"]\n1. '):
            assert_read(head + piece * (60_000 // len(piece)), game)
    for piece in ['"', "1 "]:
        assert_read(piece * (60_000 // len(piece)), game)


def test_so_does_a_record_with_many_words_or_tags_or_deep_variations():
    game = "othello"  # it sees one word at a time, so any game with letters in its moves would do
    for piece in ['"', "1 ", '[a "x]']:
        assert_read('[Event "?"]\n' + piece * (60_000 // len(piece)), game)
    (deep,) = read('[Event "?"]\n' + ("(" * 10_000 + "\n") * 5 + (")" * 10_000 + "\n") * 5 + "*", game)
    assert isinstance(deep, Entry)


def test_options_and_sides():
    for text in damaged(["size=3", "rate=0.5", "heaps=1,2", "limit=none", "side=left", "free=1e3"], 300):
        with result_or_one_line():
            load_game(f"{games.__name__}:Options", [text])
    for text in damaged(
        ["depth=2,time=0.5", "player=random", "clock=1,increment=0.1,most=2", "skill=3"], 300
    ):
        with result_or_one_line():
            side_from([text], f"{games.__name__}:Nim", [], "", {})


def test_uci_commands():
    for text in damaged([f"fen {FEN} 0 1 moves e1g1", "startpos moves e2e4"], 200):
        with result_or_one_line():
            Game(Chess).set(text.split())
    for text in damaged(["wtime 1000 btime 10 winc 1 movestogo 3 depth 2 searchmoves e2e4"], 200):
        seconds = read_go(text.split(), assert_clear).seconds(0)
        assert seconds is None or abs(seconds) < 1e10
    sink, lines = io.BytesIO(), damaged(["setoption name Move Overhead value 10", "debug on"], 200)
    Session(Chess, io.BytesIO("\n".join(lines).encode(errors="replace")), sink, threads=1, hash_mb=1).run()
    for line in sink.getvalue().decode("ascii").splitlines():
        assert line.startswith("info string ") and len(line) < 500
