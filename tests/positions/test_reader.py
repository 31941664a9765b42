import contextlib
import gzip
import io
import os
import random
import threading
import time
import tracemalloc
from unittest import mock

import pytest

from parsearch import InputError
from parsearch.positions import text_lines
from parsearch.positions.entries import Diagnostic, Entry
from parsearch.positions.loading import load_game
from parsearch.positions.reader import read_entries
from tests.parallel.processes import posix_only
from tests.positions import games

CLEAN = "44536 2\n1234567 -11\n771 0\n"
FEN = "4k3/8/8/8/8/8/8/4K2R w K -"
TWO_MATES = "7k/8/6K1/8/8/8/8/RR6 b - -"
OBF = "-" * 27 + "OX" + "-" * 6 + "XO" + "-" * 27 + " X"


class Pipe(io.RawIOBase):
    """Hands out whatever pieces it was given, without delay."""

    def __init__(self, pieces):
        self.pieces = iter(pieces)

    def read(self, size):
        return next(self.pieces, b"")

    def readline(self, size):
        line = b""
        while b"\n" not in line and (piece := self.read(size)):
            line += piece
        return line

    def seekable(self):
        return True  # so that nobody waits for it


@contextlib.contextmanager
def real_pipe():
    source, sink = os.pipe()
    with open(source, "rb", buffering=0) as source, open(sink, "wb", buffering=0) as sink:
        yield source, sink


def read_slowly(lines, game="connect4"):
    """From a pipe whose writer pauses after each line."""

    def write():
        with sink:
            for line in lines:
                sink.write(line.encode())
                time.sleep(0.02)

    with real_pipe() as (source, sink):
        threading.Thread(target=write).start()
        return read(source, game)


def read_in_turns(first, second, game="connect4"):
    """From a pipe whose writer waits for the first line's answer."""
    with real_pipe() as (source, sink), mock.patch.object(text_lines, "_PATIENCE_SECONDS", 0):
        items = read_entries(source, "the pipe", load_game(game))
        sink.write(first)
        answered = next(item for item in items if isinstance(item, Entry))
        sink.write(second)
        sink.close()
        return [answered, *items]


def read(content, game="connect4", settings=(), **options):
    if isinstance(content, str):
        content = content.encode()
    stream = io.BytesIO(content) if isinstance(content, bytes) else content
    return list(read_entries(stream, "the file", load_game(game, settings), **options))


def meaning(items):
    assert not [item for item in items if isinstance(item, Diagnostic) and item.is_error]
    return [(str(item.board), item.expected.as_json()) for item in items if isinstance(item, Entry)]


def at(position, game="connect4"):
    return str(load_game(game).board(position))


def rows(pattern):
    return "".join(pattern.format(*line.split()) + "\n" for line in CLEAN.splitlines())


UNTIDY = {
    **{
        name: CLEAN.encode(name)
        for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    },
    "windows-1252": ("# café\n" + CLEAN.replace("-", "\N{EN DASH}")).encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "blank rows": rows("\n \t\n,,\n{} {}"),
    "comments": "// a\n% b\n; c\n" + rows("# d\n{} {}  # 3 is e"),
    "title": "Connect Four, 7x6\n=====\n" + CLEAN,
    "header": "Moves\tScore\n" + rows("{}\t{}"),
    "other columns": "id;score;position;remark\n" + rows('1;{1},0;{0};"a;b"'),
    "line breaks in cells": 'moves,score,"a\nnote"\n' + rows('{},{},"see ""b"",\n\n6146\n# 44"'),
    "line breaks in tab-separated cells": "note\tmoves\tscore\n" + rows('"a\n44"\t{}\t{}'),
    "line breaks without a header": rows('"\n{}\n";{}'),
    "stray quotes in comments": '44536 2 # a "b\n1234567 -11 # c"\n771 0',
    "an index without a name": "\tmoves\tscore\n" + rows("1\t{}\t{}"),
    "cells left off": "id,moves,score,note\n" + rows("1,{},{}"),
    "a column of PGN": "name,pgn,score\n" + rows("a,1. {},{}"),
    "whole games in cells": "pgn,score\n" + rows('"[Event ""?""]\n\n1. {} *",{}'),
    "windows-1252 far down": ("# a\n" * 20_000 + CLEAN.replace("-", "\N{EN DASH}")).encode("cp1252"),
    "a character across two reads": "#" * 65_534 + "\n\N{NO-BREAK SPACE}" + CLEAN.replace("-", "\u2212"),
    "commas": rows("{}, {},"),
    "semicolons": rows("{};{}"),
    "quoted cells": rows('"{}","{}"'),
    "single quotes": rows("'{}' {}"),
    "quoted lines": rows('"{} {}"'),
    "stray spaces": rows("  {} \N{NO-BREAK SPACE} {} "),
    "floats": rows("{}.0,{}.0"),
    "fence": f"```text\n{CLEAN}```",
    "spaced moves": "4 4 5 3 6 2\n1 2 3 4 5 6 7 -11\n7 7 1 0",
    "moves with commas": "4,4,5,3,6 2\n1,2,3,4,5,6,7 -11\n7,7,1 0",
    "spaced moves and a comma": "4 4 5 3 6,2\n1 2 3 4 5 6 7,-11\n7 7 1,0",
}


@pytest.mark.parametrize("content", UNTIDY.values(), ids=UNTIDY)
def test_an_untidy_file_reads_as_the_clean_one(content):
    scores = {"44536": 2, "1234567": -11, "771": 0}
    assert meaning(read(content)) == [(at(moves), {"score": score}) for moves, score in scores.items()]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_pipe_may_split_the_text_anywhere(encoding):
    content = CLEAN.replace("\n", "\r\n").encode(encoding)
    items = read(Pipe(bytes([byte]) for byte in content))
    assert meaning(items) == meaning(read(CLEAN))
    assert [item.line for item in items] == [1, 2, 3]


@pytest.mark.parametrize(
    ("content", "moves", "score"),
    [
        ("4453 2", "4453", 2),
        ("4 4 5 3\t2", "4453", 2),
        ("4 4 5 3 +2", "4453", 2),
        ("4 4 5 3 11", "4453", 11),
        ('"4 4 5 3" 2', "4453", 2),
        ("moves score\n4 4 5 3 2", "4453", 2),
        ("4453 1\n4 2", "4", 2),
        ("moves\n4 4 5 3 2", "44532", None),
        ("start 1", "", 1),
    ],
)
def test_a_last_number_is_settled_without_doubt(content, moves, score):
    items = read(content)
    assert all(isinstance(item, Entry) for item in items)
    assert (str(items[-1].board), items[-1].expected.score) == (at(moves), score)


def test_a_last_number_that_could_be_either_is_a_move_and_noted_once():
    note, *entries = read("4 4 5 3\n1 2\n")
    assert not note.is_error and "read as a move" in note.message
    assert meaning(entries) == [(at("4453"), {}), (at("12"), {})]


@posix_only
def test_a_slow_pipe_has_the_positions_of_a_file():
    lines = ["4 4 5 3\n", "4 4 -2"]
    expected = [(at("445"), {"score": 3}), (at("44"), {"score": -2})]
    assert meaning(read("".join(lines))) == meaning(read_slowly(lines)) == expected


def test_the_first_lines_may_be_long():
    assert read("4 4 5 3\n" + f"# {'a' * 1000}\n" * 150 + "4 4 -2")[0].expected.score == 3


@pytest.mark.parametrize("line", ["4453", "4453 2", "4 4 5 3\t2", "4 4 5 3 11", "moves\n4 4 5 3"])
def test_a_line_without_doubt_waits_for_no_other(line):
    def pieces():
        yield f"{line}\n".encode()
        pytest.fail("it waited for more")

    assert isinstance(next(read_entries(Pipe(pieces()), "", load_game("connect4"))), Entry)


def test_a_line_that_was_answered_before_the_scores_showed_is_named():
    _, error, last = read_in_turns(b"4 4 5 3\n", b"4 4 -2\n")
    assert (error.line, error.is_error, last.position) == (1, True, "4 4")
    assert "line 2 ends in a" in error.message


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_the_shortest_file_shows_its_encoding(encoding):
    assert meaning(read("4\n".encode(encoding))) == [(at("4"), {})]


def test_an_open_quote_spoils_only_its_line():
    bad, *others = read('"44,1\n55,1\n"66",1\n')
    assert bad.is_error and [entry.position for entry in others] == ["55", "66"]


def test_a_table_whose_columns_are_unknown_gets_a_hint():
    assert "name a column 'moves'" in read("code,title,line\nX,One,44")[0].message


def test_a_last_zero_that_could_be_either_is_refused():
    (remark,) = read("3 3 0")
    assert remark.is_error and "no column 0" in remark.message and "If 0 is the score" in remark.message


def test_numbers_of_a_games_own_notation_are_no_scores():
    plain, scored = read("12 5\n12 5,-1", f"{games.__name__}:Heap")
    assert (plain.board.most, plain.expected.score) == (5, None)
    assert (scored.board.most, scored.expected.score) == (5, -1)


@pytest.mark.parametrize(
    ("game", "line", "position", "expected"),
    [
        ("chess", f"{FEN} 0 1", FEN, {}),
        ("chess", f"{FEN} 0 0", FEN, {}),
        ("chess", f'{FEN} bm O-O Rh8+; id "a; bm # b";', FEN, {"best": ("e1g1", "h1h8")}),
        ("chess", f'"{FEN} BM Rh8; id ""x"";"', FEN, {"best": ("h1h8",)}),
        ("chess", f"{FEN} 0 1\tam Rh8, xx 3", None, None),
        ("chess", f"{FEN} am Rh8; xx 3; # why", FEN, {"avoid": ("h1h8",)}),
        ("chess", f"{FEN} bm #-3;", FEN, {"mate": -3}),
        *(
            ("chess", f"{FEN} {operation} bm Rh8; {operation}", FEN, {"best": ("h1h8",)})
            for operation in (
                'note2 "am Rh8";',
                "pv2 h1h2 e8e7;",
                "d1 20;",
                'h2 "a";',
                "ce2 -0.5;",
                "x_1;",
                "Tb5a 1;",
            )
        ),
        ("chess", f"{FEN} depth10 3; pv2 Rh2;", FEN, {}),
        ("chess", f"{FEN} Rh2 3", f"{FEN} h1h2", {"score": 3}),
        *(("chess", f"{FEN} {typo}", None, None) for typo in ("Rh9", "Sf3 e5", "e5 3", 'Rh2 "a"')),
        ("chess", "code\tpgn\nX02\t1. d4 d5", "d4 d5", {}),
        ("chess", f"pgn,fen\n1. d4,{FEN}", FEN, {}),
        ("chess", f"{FEN} dm 2;", FEN, {"mate": 2}),
        ("chess", f"fen,bm\n{FEN},Rh8", FEN, {"best": ("h1h8",)}),
        ("chess", f"{FEN} 0 1 ;D1 15 ;D2 66", FEN, {"counts": {1: 15, 2: 66}}),
        ("chess", f'{FEN} note "am Rh8"; bm Rh8; c0 "a" "am Rh8"; xy 1 "dm 1";', FEN, {"best": ("h1h8",)}),
        (
            "chess",
            f"{FEN} ; bm Rh8 + ! ; am Rh2 # ; dm 0;",
            FEN,
            {"best": ("h1h8",), "avoid": ("h1h2",), "mate": 0},
        ),
        ("chess", f"{FEN} ;D1 15; D2 66\0\0\0\r\n", FEN, {"counts": {1: 15, 2: 66}}),
        ("chess", f"PuzzleId,FEN,Moves,Rating\nx,{FEN},h1h2 e8e7 h2h3,9", f"{FEN} h1h2", {"best": ("e8e7",)}),
        (
            "chess",
            f"x,{TWO_MATES},h8g8 a1a8,9,8,-7,6,mate,a#1,",
            f"{TWO_MATES} h8g8",
            {"best": ("a1a8", "b1b8")},
        ),
        ("chess", 'startpos moves "e2e4 e7e5"', "e4 e5", {}),
        ("chess", "(e2e4, e7e5)", "e4 e5", {}),
        ("chess", "1r2k2r/8/8/8/8/8/8/R3K2R w KQkq -", "1r2k2r/8/8/8/8/8/8/R3K2R w KQk -", {}),
        ("connect4", ".......," * 5 + ".x.....", "2", {}),
        ("chess", "1r4kr/8/8/8/8/8/8/1R4KR w KQkq -", None, None),
        ("connect4", "b," * 18 + "x," + "b," * 23 + "win", "4", {"outcome": "loss"}),
        ("connect4", f"{[0] * 38 + [1, 2, 0, 0]},-1", "45", {"score": -1}),
        ("connect4", ",".join("0" * 41 + "1"), "7", {}),
        *(
            ("connect4", line, None, None)
            for line in (",-1", '"",1', "moves\tscore\n\t4", "id,moves,score\n1,,4")
        ),
        ("chess", f"{FEN} bm Qg6;", None, None),
        ("chess", f"{FEN} bm ;", None, None),
        ("chess", "rnbqkbnr/pppppppp/8/8/8/8/8/8 w - -", None, None),
        ("othello", f"{OBF}; F5:+2; d3:-4; easy", "", {"score": 2, "move_scores": {"f5": 2, "d3": -4}}),
        ("othello", f"{OBF.lower()},f5:0", "", {"score": 0, "move_scores": {"f5": 0}}),
        ("othello", f"{OBF}; F5:+x; D3:-4;", None, None),
        ("draughts", "B:W21,22:B1,2", "B:W21,22:B1,2", {}),
        ("draughts", "B:W21:B1,2 Draw", "B:W21:B1,2", {"outcome": "draw"}),
        ("kalah", "1 2 3\t5", "123", {"score": 5}),
        ("tictactoe", "B2 a1 0", "b2 a1", {"score": 0}),
    ],
)
def test_a_line_is_read_by_its_shape(game, line, position, expected):
    (item,) = read(line, game)
    if position is None:
        assert item.is_error
    else:
        assert meaning([item]) == [(at(position, game), expected)]


def test_a_cell_named_like_a_count_is_a_move_except_to_perft():
    assert read("b2;d1 1", "mnk", ["m=4"])[0].expected.score == 1
    assert read("b2;d1 1", "mnk", ["m=4"], perft=True)[0].expected.counts == {1: 1}


def test_bad_lines_are_numbered_and_the_rest_is_read():
    content = f"4453 oops\n\n4408 1\n44\nwords\n{'4' * 200_000}\n2.25258E+36,1\n#VALUE!,1\n55"
    items = read(content)
    assert [item.line for item in items if isinstance(item, Entry)] == [4, 9]
    errors = {item.line: item.message for item in items if isinstance(item, Diagnostic) and item.is_error}
    assert list(errors) == [1, 3, 5, 6, 7, 8]
    assert "column 0" in errors[3] and "longer than" in errors[6] and "spreadsheet" in errors[7]


@pytest.mark.parametrize(
    "content",
    [
        *(gzip.compress(text.encode(), mtime=0) for text in ("4\n", CLEAN, str(list(range(200))))),
        bytes(5000),
        random.Random(1).randbytes(5000),
    ],
    ids=range(5),
)
def test_a_binary_file_is_refused(content):
    with pytest.raises(InputError, match="not a text file"):
        read(content)


def test_a_line_without_end_is_refused():
    with pytest.raises(InputError, match=r"line 1 .* no end"):
        read(Pipe(iter(lambda: b"4" * 65536, None)))


@pytest.mark.slow
def test_ten_times_the_lines_take_no_more_memory():
    def peak(lines):
        game = load_game(f"{games.__name__}:Heap")
        tracemalloc.start()
        count = sum(1 for _ in read_entries(Pipe(b"12\t1\n" for _ in range(lines)), "", game))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert count == lines
        return most

    # Other threads' allocations are traced too; keeping the lines would take over a megabyte.
    assert peak(10_000) < peak(1000) + 200_000


SAMPLES = {
    "connect4": ["4453 2", "4 4,5;3\t-1", "moves,score", '"44","1"'],
    "chess": [f'{FEN} bm Rh8; id "x";', f"{FEN} 0 1 ;D1 15 ;D2 66", f"{FEN} bm #2; hmvc 3;", "fen;bm"],
    "othello": [f"{OBF}; F5:+2; D3:-4;", "f5d6 0"],
}
PIECES = [*" \t,;:|\"'#%/-+.=\r\n\0\x1b019²٣é\ufeff", "bm ", "dm ", " D1 ", "9" * 5000, "win", "1e9", "id "]


@pytest.mark.parametrize("game", SAMPLES)
@pytest.mark.slow
def test_any_damage_gives_a_position_or_a_clear_error(game):
    chance, kinds = random.Random(game), set()
    for round_ in range(400):
        text = list("\n".join(chance.choices(SAMPLES[game], k=3)))
        for _ in range(chance.randrange(5)):
            place = chance.randrange(len(text) + 1)
            text[place : place + chance.randrange(3)] = chance.choices(PIECES, k=chance.randrange(3))
        content = "".join(text).encode(chance.choice(["utf-8", "utf-8", "utf-16", "latin-1"]), "replace")
        try:
            items = read(content[: chance.choice([None, -1])], game, perft=round_ % 3 == 0)
        except InputError as error:
            assert "not a text file" in str(error)
            continue
        for item in items:
            kinds.add(type(item))
            if isinstance(item, Diagnostic):
                assert 0 < len(item.message) < 500 and "\n" not in item.message
            else:
                assert item.board == load_game(game).board(item.position.removesuffix(".0"))
    assert kinds == {Entry, Diagnostic}
