"""The file: its format, its limit, and what is left of it after damage, a full disk or a kill."""

import contextlib
import random
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

from parsearch import Engine, InputError, search
from parsearch.book.open_book import Book
from parsearch.book.proof import ANSWER_WORK, Proof
from parsearch.games.connect4 import Connect4
from parsearch.positions.loading import installed_games, load_board
from tests.book.races import RACE, WITH_TABLE, class_from, solved
from tests.parallel.processes import output_of, posix_only, start

SAMPLES = Path(__file__).parents[1] / "release" / "1.0.0" / "books"

# The game with its options, a position, and its score.
IN_SAMPLES = {
    "chess": ([], "r5rk/5p1p/5R2/4B3/8/8/7P/7K w - - 0 1", 1),
    "connect4": ([], "32164625", 11),
    "draughts": ([], "B:W18:B14", 1),
    "einstein": (
        [],
        "2b5b41e1e23c5c41e2d36a3b32d1c22b4b33c1c23c4c36e3d44a4a33c2b35a3b21d3d41a5b45d2c23c3c26b3a35b2c23",
        0.7548868312757202,
    ),
    "kalah": (["holes=3", "seeds=3"], "", 2),
    "mnk": (["m=4", "n=4", "k=3"], "", 1),
    "othello": ([], "-OOOOO----OOOX--XOOOXXX-XOOXOXX-XOXOOXX-XXOXXOX--XXXOO---XXXOO-- X", -20),
    "tictactoe": ([], "", 0),
    "ur": (["pieces=1"], "4 0-4 4 4-8 4 8-12 0 pass 3", 1),
}


@pytest.mark.parametrize("name", installed_games())
def test_a_book_of_format_1_answers_at_once(name, tmp_path):
    settings, position, score = IN_SAMPLES[name]
    board, book = load_board(name, settings, position), shutil.copy(SAMPLES / f"{name}.book", tmp_path)
    # With chance, a solve takes a few nodes to tell whether the result is certain.
    result = search(board, time=10, workers=1, book=book) if board.score_range else solved(board, book)
    assert (result.nodes, result.score) == (0, score)


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the digest of rules is of their bytecode")
def test_a_book_of_format_1_still_knows_an_authors_rules(tmp_path):
    assert solved(class_from(RACE + WITH_TABLE)(), shutil.copy(SAMPLES / "race.book", tmp_path)).nodes == 0


def run_sql(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


@pytest.fixture
def book(tmp_path):
    return Path(shutil.copy(SAMPLES / "connect4.book", tmp_path))


def sample_position():
    return load_board("connect4", [], IN_SAMPLES["connect4"][1])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda path: path.write_text("notes " * 100), "not a book"),
        (lambda path: path.write_text("x"), "not a book"),
        (lambda path: run_sql(path, "PRAGMA application_id=7"), "a database, but not a book"),
        (lambda path: run_sql(path, "PRAGMA user_version=3"), "format 3.*upgrade"),
        (lambda path: run_sql(path, "UPDATE about SET game = replace(game, '7', '8')"), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
    ],
)
def test_what_is_not_a_book_is_left_as_it_was(book, spoil, words):
    spoil(book)
    before = book.read_bytes()
    with pytest.raises(InputError, match=words):
        solved(sample_position(), book)
    assert book.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "words"),
    [("", "is a folder"), ("none/book", "does not exist"), ("x" * 300, "cannot be (reached|used)")],
)
def test_a_path_that_cannot_be_a_book(tmp_path, name, words):
    with pytest.raises(InputError, match=words):
        solved(Connect4(), tmp_path / name)


def test_a_search_makes_no_book_and_says_so(tmp_path, caplog):
    search(Connect4(), nodes=100, workers=1, book=tmp_path / "typo")
    assert "there is no book" in caplog.text
    assert not (tmp_path / "typo").exists()


def test_an_altered_value_is_passed_over_and_proved_again(book, caplog):
    run_sql(book, "UPDATE proofs SET lowest = '3', highest = '3'")
    assert solved(sample_position(), book).score == 11
    assert "damaged entries" in caplog.text
    assert solved(sample_position(), book).nodes == 0


def test_damage_anywhere_gives_the_right_answer_or_a_clear_error(book):
    sound, chance, answers = book.read_bytes(), random.Random(0), []
    in_use = [place for place, byte in enumerate(sound) if byte]
    for _ in range(60):
        data = bytearray(sound)
        for place in chance.sample(in_use, 3):
            data[place] = chance.randrange(256)
        book.write_bytes(data)
        with contextlib.suppress(InputError):
            answers.append(solved(sample_position(), book).score)
    assert set(answers) == {11}
    assert len(answers) > 20


def test_proofs_that_contradict_each_other_end_the_books_use(book, caplog):
    with contextlib.closing(Book(book)) as opened:
        opened.add(b"position", Proof(lowest=2))
        opened.add(b"position", Proof(highest=1))
        assert opened.find(b"position") is None
    assert "contradict" in caplog.text


def test_a_full_book_drops_the_cheapest_proofs_and_keeps_answers(book):
    with contextlib.closing(Book(book)) as opened:
        with opened.file() as file:
            file.set_limit(0.1)
        opened.add(b"answer", Proof(1, 1, work=ANSWER_WORK))
        for number in range(6000):
            opened.add(b"%30d" % number, Proof(lowest=0, work=1 + number % 20))
            if number % 100 == 0:
                opened.check_writing()
        opened.check_writing()
        assert opened.find(b"answer") is not None
        assert opened.find(b"%30d" % 19) is not None
        assert opened.find(b"%30d" % 0) is None
    assert book.stat().st_size <= 0.1 * 2**20
    assert solved(sample_position(), book).nodes == 0


@posix_only
def test_a_disk_that_takes_no_more_costs_only_a_warning(book):
    program = start(f"""
        import resource, signal
        from parsearch import solve
        from parsearch.games.connect4 import Connect4
        board = Connect4()
        board.read_position("2416615552")
        solve(Connect4(4, 4), workers=1, compile=False)
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        solve(board, workers=1)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        print(solve(board, workers=1, book={str(book)!r}).score == solve(board, workers=1).score)
    """)
    output, errors = program.communicate()
    assert output.split() == ["True"]
    assert errors.count("\n") == 1
    assert "takes no new proofs" in errors
    assert solved(sample_position(), book).nodes == 0


def test_a_search_goes_on_while_another_program_holds_the_lock(book):
    with Engine(1, 8, book=book) as engine, contextlib.closing(sqlite3.connect(book)) as other:
        other.execute("BEGIN EXCLUSIVE")
        result = engine.solve(sample_position())
    assert (result.score, result.nodes > 0) == (11, True)


def test_two_programs_share_a_file(tmp_path):
    code = f"""
        from parsearch import Engine
        from parsearch.games.connect4 import Connect4
        with Engine(1, 8, book={str(tmp_path / "book")!r}) as engine:
            for column in {{}}:
                board = Connect4()
                board.read_position("32164625" + column)
                print(engine.solve(board, seed=0).nodes > 0)
    """
    for program in [start(code.format(repr(columns))) for columns in ("123", "4567")]:
        assert "True" in output_of(program)
    assert output_of(start(code.format("'1234567'"))) == ["False"] * 7
