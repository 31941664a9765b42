"""`--every-move`, and `--save`."""

import io
import json
from pathlib import Path

from tests.positions import games
from tests.search import test_root_lines

NIM, TREE = f"{games.__file__}:Nim", f"{test_root_lines.__name__}:Tree"
GAMES = '[First "A"]\n1. 1 1 2. 3 1 *\n\n[First "B"]\n1. 7 *\n\n[First "C"]\n1. 2 *\n'


def test_a_solve_names_the_move_that_lost_the_win(cli):
    ran = cli("solve", NIM, "--every-move", "--seed", 0, lines=GAMES)
    assert "game 1, ply 0  move 2, win in 5 plies; played 1, loss in 6 plies, which loses the win" in ran.out
    assert "game 1, ply 1  move 1, win in 5 plies; played 1, the best" in ran.out
    assert ran.status == 2 and "error: line 4: game 2 (B): move 1: '7' is not a legal move" in ran.err


def test_what_a_move_lost_is_minimaxs_difference(cli):
    *records, last = cli("search", TREE, "--depth", 2, "--every-move", "--json", lines="3 0 1\n").records
    board = test_root_lines.Tree()
    for record, move in zip(records, (3, 0, 1), strict=True):
        worths = [test_root_lines.worth(board, each, 2) for each in range(4)]
        assert (record["played"], record["lost"], len(record["lines"])) == (
            str(move),
            max(worths) - worths[move],
            1,
        )
        board.play(move)
    assert any(record["lost"] for record in records) and (last["ply"], last["played"]) == (3, None)


def test_a_resumed_run_reuses_an_answer_only_for_the_same_move(cli):
    words = "solve", NIM, "--every-move", "--output", "out.jsonl", "--resume", "--json"
    cli(*words, lines=GAMES)
    again = cli(*words, lines=GAMES.replace("1. 2 *", "1. 3 *"))
    assert [(record["game"], record["ply"]) for record in again.records] == [(3, 0), (3, 1)]
    kept = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert [(record.get("game"), record["played"]) for record in kept[4:8]] == [
        (1, None),
        (3, "3"),
        (3, None),
        (None, "2"),
    ]


def test_play_and_match_add_their_games_to_one_file(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\nquit\n"))
    cli("play", NIM, "1", "--depth", 9, "--workers", 1, "--save", "games.pgn")
    sides = "-a", "depth=9", "-b", "player=random", "--pairs", 2, "--jobs", 1, "--opening-plies", 1
    (match,) = cli("match", NIM, *sides, "--save", "games.pgn", "--json").records
    first, *others = cli("solve", NIM, "--file", "games.pgn", "--json").records
    assert (first["id"], first["position"].split()[:2]) == ("parsearch - Human", ["1", "1"])
    assert [record["position"].split() for record in others] == [game["moves"] for game in match["played"]]
    results = [
        line[9:12] for line in Path("games.pgn").read_text().splitlines() if line.startswith("[Result")
    ]
    assert results[1:] == ["1-0" if len(game["moves"]) % 2 else "0-1" for game in match["played"]]


def test_saving_leaves_another_kind_of_file_alone(cli):
    Path("notes").write_text("[mine]")
    ran = cli("match", NIM, "--save", "notes")
    assert (ran.status, Path("notes").read_text()) == (2, "[mine]") and "other than games" in ran.err
