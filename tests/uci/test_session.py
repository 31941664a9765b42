"""The protocol line by line, over pipes."""

import io
import os
import random
import threading

import chess
import pytest

from parsearch.games.chess import Chess
from parsearch.uci.go import read_go
from parsearch.uci.session import Session
from tests.network.games import SAMPLE

MATE_IN_1 = "7k/8/6K1/8/8/8/8/R7 w - - 0 1"


class Gui:
    def __init__(self, commands, answers):
        self._commands, self._answers = commands, answers

    def ask(self, commands, until):
        """The lines up to and including the first that starts with `until`."""
        print(commands, file=self._commands, flush=True)
        lines = []
        while not lines or not lines[-1].startswith(until):
            lines.append(next(self._answers).strip())
        return lines


@pytest.fixture
def gui():
    (source, commands), (answers, sink) = os.pipe(), os.pipe()
    with open(source, "rb") as source, open(sink, "wb") as sink, open(answers) as answers:
        thread = threading.Thread(target=Session(Chess, source, sink, threads=1, hash_mb=1).run)
        thread.start()
        with open(commands, "w") as commands:
            yield Gui(commands, answers)
        thread.join()


def converse(script):
    sink = io.BytesIO()
    script = script if isinstance(script, bytes) else script.encode()
    Session(Chess, io.BytesIO(script), sink, threads=1, hash_mb=1).run()
    return sink.getvalue().decode("ascii").splitlines()


def answers_in(lines):
    return [line.split()[1] for line in lines if line.startswith("bestmove")]


@pytest.mark.parametrize(
    ("go", "release"), [("infinite", "stop"), ("ponder", "stop"), ("ponder", "ponderhit")]
)
@pytest.mark.slow
def test_a_finished_search_holds_its_answer_back(gui, go, release):
    lines = gui.ask(f"position fen {MATE_IN_1}\ngo {go} wtime 60000 btime 60000", until="info depth")
    assert "score mate 1 " in lines[-1]
    for _ in range(50):
        assert gui.ask("isready", until="readyok") == ["readyok"]
    assert gui.ask(release, until="bestmove") == ["bestmove a1a8"]


@pytest.mark.parametrize(("go", "release"), [("infinite", "stop"), ("ponder movetime 1", "ponderhit")])
@pytest.mark.slow
def test_a_running_search_answers_isready_and_ends_when_told(gui, go, release):
    lines = gui.ask(f"go {go}", until="info depth 5") + gui.ask("isready", until="readyok")
    assert not answers_in(lines)
    assert chess.Board().parse_uci(answers_in(gui.ask(release, until="bestmove"))[0])


@pytest.mark.parametrize("ending", ["stop", "quit", "", "stop\nstop\nponderhit"])
def test_every_go_gets_one_legal_move(ending):
    answers = answers_in(converse(f"stop\ngo infinite\nposition startpos moves e2e4\ngo ponder\n{ending}"))
    board = chess.Board()
    assert len(answers) == 2
    assert board.parse_uci(answers[0])
    board.push_uci("e2e4")
    assert board.parse_uci(answers[1])


@pytest.mark.parametrize(
    ("position", "answers"),
    [
        (f"fen {MATE_IN_1} moves a1a8", {"0000"}),
        ("fen 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", {"0000"}),
        ("fen 8/8/8/8/8/8/8/8 w - - 0 1", {"0000"}),
        ("startpos moves e2e5", {"0000"}),
        ("fen 7k/8/6K1/8/8/8/8/R7 w - - 120 90", {"a1a8"}),
        (f"fen {MATE_IN_1} moves" + " a1b1 h8g8 b1a1 g8h8" * 3, {"a1a8"}),
        ("fen 7k/8/6K1/8/8/8/8/8 b - - 0 1", {"h8g8"}),
    ],
)
def test_positions_that_are_over_or_impossible(position, answers):
    assert set(answers_in(converse(f"position {position}\ngo depth 2"))) == answers


def test_the_game_counts_for_repetition():
    start = "position fen k7/8/8/8/8/8/r7/7K b - - 0 1 moves a8b8 h1g1 b8a8"
    lines = converse(f"{start} g1f1 a8b8\n{start} g1h1 a8b8 h1g1 b8a8\ngo depth 2")
    assert " score cp 0 " in lines[-2]
    assert answers_in(lines) == ["g1h1"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("castle", "no command 'castle'"),
        ("position", "position startpos"),
        ("position startpos moves e2e4 e2e4", "move 2"),
        ("setoption", "name NAME"),
        ("setoption name Style value bold", "no option 'Style'"),
        ("setoption name threads value 0", "Threads must be"),
        ("setoption name Hash value 1048576", "free memory"),
        ("setoption name Ponder value maybe", "true or false"),
        ("go depth one nodes 1", "skipped 'one depth'"),
        ("isready " * 50_000, "skipped a line"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_line_gets_a_remark(line, cause):
    lines = converse(f"{line}\nunknown words isready")
    assert lines[0].startswith("info string ")
    assert cause in lines[0]
    assert lines.count("readyok") == 1


@pytest.mark.parametrize(
    "line",
    [
        "position startpos moves" + " g1f3 g8f6 f3g1 f6g8" * 6000,
        "POSITION startpos" + " " * 300_000,
        "\ufeffposition startpos" + " " * 100_000,
        *(" " * blanks + "position startpos" for blanks in (99_990, 99_997, 100_001, 199_998, 250_000)),
        "unknown " * 20_000 + "position startpos",
        "x" * 250_000 + " position startpos",
        "position",
        "position moves e2e4",
        "position fen",
        "position startpos e2e4",
        "position startpos moves e2e4 0000",
        "position startpos moves e2e4 moves e7e5",
        f"position fen {MATE_IN_1} moves a1a8 h8h7",
        f"position fen {MATE_IN_1} move a1a7",
        f"position fen {MATE_IN_1}{'9' * 5000}",
        f"position fen {MATE_IN_1[:-1]}\u00b2",
    ],
    ids=lambda line: f"{len(line)} {line.strip()[:30]!a}",
)
def test_a_refused_position_leaves_none(line):
    good = f"position fen {MATE_IN_1}\ngo depth 1"
    lines = converse(f"position fen {MATE_IN_1}\n{line}\ngo depth 1\n{good}")
    assert lines[0].startswith("info string position: ")
    assert answers_in(lines)[0] == "0000" != answers_in(lines)[1]


@pytest.mark.parametrize(
    "line",
    [
        f"position fen {MATE_IN_1}".ljust(100_000),
        f"position fen {MATE_IN_1[:-4]} bm Ra8#; id position;",
        f"position fen {MATE_IN_1[:-4]} 999999 999999 moves a1b1 h8g8 b1a1 g8h8",
        f"position fen {MATE_IN_1}\nsetoption name {'position ' * 20_000}",
    ],
    ids=len,
)
def test_a_position_stands(line):
    assert answers_in(converse(f"{line}\ngo depth 1")) == ["a1a8"]


def test_a_go_that_is_too_long_is_answered_all_the_same():
    lines = converse(f"position fen {MATE_IN_1}\ngo depth 1 searchmoves{' a1a7' * 30_000}\n")
    assert "100,000 bytes" in lines[0] and answers_in(lines) == ["a1a7"]


def test_limits():
    def read(text):
        return read_go(text.split(), pytest.fail)

    assert read("mate 3").depth == 5
    assert read("depth 0").depth == 1
    assert read("depth 4").seconds(0) is None
    assert read("movetime 250 wtime 600000").seconds(0) == 0.25
    clocks = read("wtime 60000 btime 600 winc 0 binc 5000")
    assert 0 < clocks.seconds(1) < 0.6 < clocks.seconds(0) < 60
    assert read("wtime -5").seconds(0) > 0


@pytest.mark.parametrize("seed", range(4))
def test_random_lines_never_end_the_session(seed):
    chance = random.Random(seed)
    starts = ["go", "position", "position startpos moves", "position fen", "setoption name", "ponderhit", "?"]
    words = "depth nodes mate movetime wtime btime winc movestogo ponder infinite searchmoves moves value"
    words = [*words.split(), "MultiPV", "e2e4", "Nf6", "0", "-1", "3", "1.5", "9" * 19, "9" * 5000, MATE_IN_1]
    script, searches = [], 0
    for _ in range(150):
        start = chance.choice(starts)
        line = " ".join([start, *chance.choices(words, k=chance.randrange(6))]).encode()
        script.append(line + b" " + chance.randbytes(chance.choice([0, 0, 5])).replace(b"\n", b""))
        searches += start == "go"
    lines = converse(b"\n".join([*script, f"position fen {MATE_IN_1}\ngo depth 1".encode()]))
    assert not [line for line in lines if "failed" in line or not line.startswith(("info ", "bestmove "))]
    assert len(answers_in(lines)) == searches + 1
    assert lines[-1] == "bestmove a1a8"


def depth_reached(lines):
    return max(int(line.split()[2]) for line in lines if line.startswith("info depth"))


def test_a_search_with_no_depth_is_selective(gui):
    exact = depth_reached(gui.ask("go depth 99 nodes 100000", "bestmove"))
    assert depth_reached(gui.ask("ucinewgame\ngo nodes 100000", "bestmove")) >= exact + 2


def test_a_low_skill_level_varies_its_openings_and_still_mates(gui):
    gui.ask("setoption name Skill Level value 1\nisready", "readyok")
    answers = [gui.ask("go movetime 60000", "bestmove") for _ in range(25)]
    assert {depth_reached(lines) for lines in answers} == {2}
    assert len({lines[-1].split()[1] for lines in answers}) > 1
    assert gui.ask(f"position fen {MATE_IN_1}\ngo", "bestmove")[-1] == "bestmove a1a8"


def test_another_games_evaluation_is_refused(gui):
    lines = gui.ask(f"setoption name EvalFile value {SAMPLE}\ngo depth 1", "bestmove")
    assert "does not fit Chess" in lines[0]
    assert lines[-1] != "bestmove 0000"


def test_the_move_overhead_is_taken_from_the_time_to_think():
    for words, lost in ("movetime 1000", 0.3), ("wtime 10000 movestogo 3", 0.4):
        go = read_go(words.split(), pytest.fail)
        usual, go.overhead = go.seconds(0), 300
        assert usual - go.seconds(0) == pytest.approx(lost)
