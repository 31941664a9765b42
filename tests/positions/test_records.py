"""Games' records: PGN, PDN and GGF, read and written."""

import io
import random
import tracemalloc
from pathlib import Path

import chess
import chess.pgn
import pytest

from parsearch.board.chance import random_option
from parsearch.positions.entries import Entry
from parsearch.positions.loading import load_game
from parsearch.positions.reader import read_entries
from parsearch.positions.saving import SavedGames
from tests.parallel.processes import posix_only
from tests.positions import games
from tests.positions.test_reader import FEN, OBF, Pipe, at, meaning, read, read_in_turns, read_slowly

ITALIAN = "e4 e5 Nf3 Nc6 Bc4"
PASSING = "d3 c3 b3 b2 f5 a3 a1 c1"  # and Black must pass
HEAD = '[Event "A ] in \\"quotes\\""]\n[White "A"] [Black "B"]\n\n'
GGF = f"(;GM[Othello]PB[A]PW[B]TY[8]BO[8 {OBF.replace('X', '*')}]"

RECORDS = [
    ("chess", HEAD + "1. e4 e5 2.\nNf3 Nc6\n\n3.Bc4 1/2 - 1/2", ITALIAN),
    (
        "chess",
        HEAD + "{ first\n[%clk 0:01] 1-0 (\n} 1.e4! $1 {;} 1...e5?! ; 2. d4 {\n2. Nf3 +- 2. ... Nc6 3 Bc4",
        ITALIAN,
    ),
    (
        "chess",
        HEAD + "1. e4 (1. d4 d5 (1... f5 {)} 0-1) 2. c4) 1... e5 2. Nf3(2. f4)Nc6\n% d4\n3. Bc4+/= *",
        ITALIAN,
    ),
    (
        "chess",
        HEAD + "1. e4 a6 2. e5 d5 3. exd6 e.p. a5 4. dxc7 a4 5. cxb8(Q)",
        "e4 a6 e5 d5 exd6 a5 dxc7 a4 c7b8q",
    ),
    ("chess", f'[SetUp "1"]\n[FEN "{FEN} 0 9"]\n[Variant "From Position"]\n9. 0-0', f"{FEN} e1g1"),
    ("chess", f'[FEN "{FEN}"]', FEN),
    ("chess", "1. e4 e5 2. Nf3\nNc6 3. Bc4", ITALIAN),
    ("chess", "1. e4 (d5) e5 (1... c5 (1... e6)) 2. Nf3 ! Nc6 Bc4", ITALIAN),
    (
        "draughts",
        '[GameType "21,B,8,8,N1,0"]\n1.11-15! 23 - 19 2. 8-11* (2. 9-14) 22-\n17 1-1',
        "11-15 23-19 8-11 22-17",
    ),
    ("draughts", '[Event ""]\n[FEN "W:W18,K32:B6,14."]\n1... 18x2 0-2', "W:W18,K32:B6,14. 18x9x2"),
    ("draughts", '[Event ""]\n[FEN "B:WK29:BK4"]' + " 4-8 29-25 8-4 25-29" * 3 + " 4-8", "W:WK29:BK8"),
    (
        "othello",
        '[Black "A"]\n[Result "33-31"]\n1. D3 C3\n3. B3 B2\n5. F5 A3\n7. A1 C1\n9. E3\n33-31',
        f"{PASSING} e3",
    ),
    ("othello", '[Event "?"]\n[FEN "8/8/8/3pP3/3Pp3/8/8/8 b - - 0 1"]\n1. f5d6', "f5 d6"),
    (
        "othello",
        GGF + "B[d3//1.5]W[C3/-2.00/0:01]\nB[b3]W[b2]B[f5]\nW[a3]B[a1]W[c1]B[PA]W[e3];)",
        f"{PASSING} e3",
    ),
    (
        "othello",
        "1 (;GM[Othello]BO[8\n" + "--------\n" * 3 + "---O*---\n---*O---\n" + "--------\n" * 3 + "*]B[F5];)",
        "f5",
    ),
    ("chess", f'[FEN "{FEN}"]\n[Date "?"]\n[Date "1"]\n1. Rh2 1-0 (time)', f"{FEN} h1h2"),
    ("draughts", '[Result "0-0"]\n1. 09-13 21-17\n# a remark\n0-0', "9-13 21-17"),
    ("connect4", '[Event "?"]\n1. 4 4 2. 5 "3" 1-0', "4453"),
    ("chess", HEAD + "1. e4 {a comment}\n1. e5 2. Nf3 Nc6 3. Bc4 *", ITALIAN),
    ("chess", "1. e4 (1. d4)\n1. e5 2. Nf3 Nc6 3. Bc4", ITALIAN),
    ("connect4", '[Event "?"]\n1. 4\n1. 4 2. 5 *', "445"),
    ("kalah", '[Event "?"]\n1. 3 1\n1. 2 *', "3 1 2"),
    (
        "chess",
        f'[Event "a [b]\nc\nd"]\n[Site\n"e"] [FEN "{FEN[:20]}\n{FEN[20:]}"\n]\n1. Rh2 *',
        f"{FEN} h1h2",
    ),
    ("chess", '[Event "no bracket"\n[Site "?"]\n1. e4 *', "e4"),
    ("draughts", '[Event "?"]\n/FEN "W:W18,K32:B6,14"/\n1... 18x2 *', "W:W18,K32:B6,14. 18x9x2"),
    ("draughts", '/FEN "B:W21:B1"/ 1. 1-5 *', "W:W21:B5"),
    ("draughts", '[Event "?"]\n1. 11-15 /FEN "B:W21:B1"/ 2. 1-5 (2. 1-6 /FEN "B:W22:B2"/) *', "W:W21:B5"),
    ("draughts", '[Event "?"]\n[FEN "B:W32:B1,15"]\n1. 15\n- 19 *', "W:W32:B1,19"),
]


@pytest.mark.parametrize(("game", "text", "position"), RECORDS, ids=range(len(RECORDS)))
def test_each_record_is_read_to_its_last_position(game, text, position):
    assert (
        meaning(read(f"{text}\n{text}\n\n{text}".replace("\n", "\r\n"), game))
        == [(at(position, game), {})] * 3
    )


@pytest.mark.parametrize(
    ("game", "text", "cause"),
    [
        ("chess", HEAD + "1. e4 e4 *", "game 1 (A - B): move 2: 'e4' is not a legal move"),
        ("chess", HEAD + "1. e4 f5 2. Qh5+ -- *", "move 4: '--' is a null move"),
        ("connect4", '[Event "?"]\n1. 4 "-" 2. 4 *', "move 2: '-' is not a legal move"),
        ("connect4", '[Event "?"]\n1. 4 Z0 2. 4 *', "move 2: 'Z0' is a null move"),
        ("chess", HEAD + "1. e4 e5 2. 0-0", "move 3: '0-0' is not a legal move"),
        ("chess", HEAD + "1. e4 { e5 *", "the comment that opens in line 4 has no end"),
        ("chess", HEAD + "1. e4 (1. d4 e5 *", "a variation has no end"),
        ("chess", HEAD + "1. e4 ) e5 *", "line 4 has a ) without its partner"),
        ("chess", HEAD + "e4 " * 30_000, "line 4 is longer than"),
        ("chess", '[Event "?"]\n[Variant "Atomic"]\n1. e4 *', "its variant is 'Atomic'"),
        ("chess", '[Event "?"]\n[ParsearchFormat "3"]\n*', "upgrade parsearch"),
        ("draughts", '[Event "?"]\n[GameType "20"]\n1. 32-28 *', "its GameType is '20'"),
        ("draughts", '[Event "?"]\n1. 11-15 9-14', "move 2"),
        ("othello", "(;GM[Othello]TY[8a]B[f5];)", "its type is '8a'"),
        ("othello", "(;GM[Othello]BO[10 ---];)", "only the usual game"),
        ("othello", "(;GM[Othello]B[f5]junk!;)", "is not a tag"),
        ("connect4", '[Event "?"]\n[Set_width "5"]\n1. 1 *', "use --set width=5"),
        ("kalah", '[Event "?"]\n[ParsearchGame "connect4"]\n1. 1 *', "a game of connect4"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_bad_game_is_named_and_the_next_is_read(game, text, cause):
    bad, good = read(f'{text}\n\n[Event "next"]\n*', game)
    assert (bad.line, bad.is_error, good.game, str(good.board)) == (1, True, 2, at("", game))
    assert cause in bad.message


def test_any_number_of_games_may_share_a_line():
    games = '[Event "a "quoted" word"] [First "A"] [Second "B"] 1. 4 * ' * 100
    assert [(entry.name, entry.position) for entry in read(games)] == [("A - B", "4")] * 100


def test_two_games_may_share_a_line_and_a_list_of_fen_tags_stays_a_list():
    assert meaning(read(f"2 {GGF}B[f5];){GGF}B[d3];)", "othello")) == [
        (at(x, "othello"), {}) for x in ("f5", "d3")
    ]
    items = read('[FEN "B:W21:B1"]\n[FEN "W:W21:B1"] -1\n11-15', "draughts")
    assert [(item.line, item.expected.score) for item in items] == [(1, None), (2, -1), (3, None)]


@pytest.mark.parametrize(
    ("game", "text", "positions"),
    [
        ("othello", "1. f5d6c3\n2. f5f6e6", ["f5d6c3", "f5f6e6"]),
        ("chess", "1. e4 e5\n2. Nf3 Nc6\n", ["e4 e5 Nf3 Nc6"]),
        ("chess", '1. e4\ne5 *\n[Event "?"]\n1. d4 *', ["e4 e5", "d4"]),
        ("chess", "1. e4 {one}\n1. d4 {another}", ["e4", "d4"]),
        ("chess", '[Event "?"]\n1. e4 e5\n1. d4 d5', ["e4 e5", "d4 d5"]),
    ],
)
@posix_only
def test_lines_belong_together_in_a_slow_pipe_as_in_a_file(game, text, positions):
    expected = [(at(position, game), {}) for position in positions]
    assert meaning(read(text, game)) == meaning(read_slowly(text.splitlines(True), game)) == expected


def test_a_line_that_goes_on_from_one_that_was_answered_is_bad():
    first, second = read_in_turns(b"1. e4 e5\n", b"2. Nf3 Nc6\n", "chess")
    assert (
        first.position == "1. e4 e5" and second.is_error and "goes on from the line before" in second.message
    )


@pytest.mark.parametrize("null", ["--", "Z0", "0000", "@@@@"])
@pytest.mark.parametrize(
    ("start", "moves"),
    [(chess.STARTING_FEN, "e4 {} d4 Nf6"), ("4k3/7p/8/8/8/8/P7/4K3 w - - 0 1", "a4 {} a5 h6")],
)
def test_a_null_move_gives_the_turn_away(null, start, moves):
    theirs, moves = chess.Board(start), moves.format(null)
    for word in moves.split():
        theirs.push_san(word)
    for text in (f'[Event "?"]\n[FEN "{start}"]\n{moves} *', f"{start} {moves}"):
        entries = read(text, "chess", every_move=True)
        assert [entry.played is None for entry in entries] == [False, True, False, False, True]
        assert entries[-1].board.fen().split()[:4] == theirs.fen().split()[:4]
        assert all(entry.board == load_game("chess").board(entry.position) for entry in entries)


def test_every_move_keeps_a_fens_counters():
    first, _ = read(f"{FEN} 98 70 h1h2", "chess", every_move=True)
    assert first.board.fen() == f"{FEN} 98 70"


def test_a_game_from_a_pipe_is_given_as_soon_as_its_result_comes():
    def pieces():
        yield (HEAD + "1. e4 1-0\n").encode()
        pytest.fail("it waited for more")

    assert next(read_entries(Pipe(pieces()), "", load_game("chess"))).name == "A - B"


@pytest.mark.parametrize(
    "piece", [b'[Event "?"]\n1. 1 {a\nb} (2) 3 *\n', b"(;B[1]\nW[3];)\n", b"{ a comment\n"], ids=range(3)
)
def test_ten_times_the_records_take_no_more_memory(piece):
    def peak(count):
        pieces = Pipe([b'[Event "?"]\n', *[piece] * count])
        tracemalloc.start()
        assert sum(1 for _ in read_entries(pieces, "", load_game(f"{games.__name__}:Nim")))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(10)
    assert peak(1000) < peak(100) + 20_000


def random_game(board, rng, plies):
    for _ in range(plies):
        if board.outcome() is None:
            move = random_option(board, rng)
            yield board.format_move(move)
            board.play(move)


@pytest.mark.parametrize(
    ("name", "settings", "start"),
    [
        ("chess", [], "r3k2r/1P6/8/1N1N4/3p4/1N6/2P3p1/R3K2R b KQkq -"),
        ("draughts", [], "11-15"),
        ("othello", [], ""),
        ("othello", [], "f5"),
        ("connect4", ["width=5"], "33"),
        ("kalah", [], ""),
        ("einstein", [], ""),
        (f"{games.__name__}:Heap", [], "20 2"),
        (f"{games.__name__}:Awkward", [], ""),
    ],
)
def test_saved_games_are_read_again(tmp_path, name, settings, start):
    game, rng, ends = load_game(name, settings), random.Random(0), []
    for _ in range(4):
        moves = list(random_game(board := game.board(start), rng, 70))
        SavedGames(tmp_path / "games", game, settings, start).add(moves, ('A "1"', "B\\"), 1, {})
        ends.append((str(board), 'A "1" - B\\'))
    assert [
        (str(item.board), item.name) for item in read((tmp_path / "games").read_bytes(), name, settings)
    ] == ends


def test_whatever_is_saved_reads_back_the_same(tmp_path):
    for seed in range(150):
        rng, path = random.Random(seed), tmp_path / f"{seed}.pgn"
        label, *names = ("a" + "".join(rng.choices(games.Babble.PIECES, k=3)) + "z" for _ in range(3))
        game = load_game(f"{games.__name__}:Babble", settings := [f"seed={seed}", f"label={label}"])
        saved = [list(random_game(game.board(), rng, rng.choice((0, 1, 2, 40)))) for _ in range(4)]
        for moves in saved:
            SavedGames(path, game, settings, "").add(moves, tuple(names), rng.choice((0, 0.5, 1, None)), {})
        entries = read(path.read_bytes(), f"{games.__name__}:Babble", settings)
        assert [(list(entry.board.played), entry.name) for entry in entries] == [
            (moves, " - ".join(names)) for moves in saved
        ], seed


def test_a_forced_pass_is_saved_where_nothing_follows_it(tmp_path):
    for moves in (f"{PASSING} pass", f"{PASSING} pass e3"):
        SavedGames(tmp_path / "games", load_game("othello"), [], "").add(moves.split(), ("A", "B"), None, {})
    assert [item.position for item in read((tmp_path / "games").read_bytes(), "othello")] == [
        f"{PASSING} pass",
        f"{PASSING} pass e3",
    ]
    assert (tmp_path / "games").read_text().count("pass") == 1


@pytest.mark.parametrize(
    ("name", "start", "moves", "movetext"),
    [
        ("chess", f"{FEN} 0 30", "h1h2 e8e7 h2h3", "30. Rh2 Ke7 31. Rh3 *"),
        ("chess", f"{FEN} 0 30 h1h2", "e8e7 h2h3", "30... Ke7 31. Rh3 *"),
        ("chess", "e4 e5", "g1f3", "2. Nf3 *"),
        ("draughts", "W:W21:B1:H0:F30", "21-17 1-5", "30... 21-17 31. 1-5 *"),
    ],
)
def test_saved_moves_are_numbered_from_the_start_position(tmp_path, name, start, moves, movetext):
    SavedGames(tmp_path / "games", load_game(name), [], start).add(moves.split(), ("A", "B"), None, {})
    assert (tmp_path / "games").read_text().splitlines()[-1] == movetext


def test_the_first_saved_format_is_still_read():
    sample = Path(__file__).parents[1] / "release" / "1.0.0" / "connect4.pgn"
    first, second = read(sample.read_bytes(), settings=["width=5"])
    assert (first.position, first.name, second.board.outcome()) == ("33 2 3", "Human - parsearch", -8)


@pytest.mark.parametrize("sample", ["format-1-steer.pgn", "format-2-steer.pgn"])
def test_each_saved_format_keeps_moves_apart_from_results(sample):
    entries = read(Path(__file__).with_name(sample).read_bytes(), f"{games.__name__}:Steer")
    assert [entry.board.played for entry in entries] == [
        (0, -1, 1, -1, 0, -1),
        (1, "-", 0, "-", 1, "x", 2),
        ("1/2", "--", "a\N{EN DASH}b", 0, -1),
    ]


def test_moves_that_look_like_marks_need_no_quotes():
    (entry,) = read('[Event "?"]\n1. 0 -1 ! 2. - -- +/- 3. 1 x 4. 2 *', f"{games.__name__}:Steer")
    assert entry.board.played == (0, -1, "-", "--", 1, "x", 2)


def test_python_chess_reads_our_games_and_we_read_its_variations(tmp_path):
    game, rng, start = load_game("chess"), random.Random(1), "r3k2r/PP6/8/8/3p4/Q1Q5/2P3pp/Q3K2R b kq -"
    for position in ["", start] * 4:
        moves = list(random_game(game.board(position), rng, 60))
        SavedGames(path := tmp_path / f"{rng.random()}", game, [], position).add(moves, ("A", "B"), None, {})
        theirs = chess.pgn.read_game(io.StringIO(path.read_text()))
        assert [move.uci() for move in theirs.mainline_moves()] == moves
        assert [node.san() for node in theirs.mainline()] == [
            word for word in path.read_text().split("\n\n")[1].split()[:-1] if word[-1] != "."
        ]
        for node in list(theirs.mainline())[::5]:
            other = rng.choice(list(node.parent.board().legal_moves))
            node.parent.add_variation(other, comment="or 1-0 (so)", nags=[1])
        (ours,) = read(theirs.accept(chess.pgn.StringExporter(columns=30)), "chess")
        assert ours.board.fen() == theirs.end().board().fen()


@pytest.mark.parametrize(
    ("game", "text", "played"),
    [
        ("connect4", "4453 -2", "4 4 5 3"),
        ("connect4", "44.0", "4 4"),
        ("tictactoe", "a1,b2", "a1 b2"),
        ("chess", f"{FEN} 0 1 moves O-O Kd7", "e1g1 e8d7"),
        ("chess", f"{FEN} bm O-O;", ""),
        ("othello", PASSING.replace(" ", "") + "e3", f"{PASSING} pass e3"),
        ("draughts", "B:W21:B1. 1. 1-5 21-17", "1-5 21-17"),
        ("einstein", "3 c5d4 6", "- c5d4 -"),
        (f"{games.__name__}:Heap", "2", ""),
        (f"{games.__name__}:Dozen", "moves\n1 2", "1 2"),
        ("connect4", 'id,pgn\na,"[Event ""?""]\n1. 4 5 *"', "4 5"),
        ("chess", HEAD + "1. e4 e5 *", "e2e4 e7e5"),
    ],
)
def test_every_move_gives_each_position_with_its_move(game, text, played):
    entries = [item for item in read(text, game, every_move=True) if isinstance(item, Entry)]
    assert [entry.played or "-" for entry in entries] == [*played.split(), "-"]
    assert all(str(entry.board) == at(entry.position, game) for entry in entries[:-1])
    assert meaning(entries[-1:]) == meaning(read(text, game))
