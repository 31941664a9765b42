import json
from pathlib import Path

import pytest

from tests.positions import games

NIM, HEAP = f"{games.__file__}:Nim", f"{games.__file__}:Heap"
HEAPS = "5,win\n8,loss\n5,win\n6,win\n"
OUTPUT = Path("out.jsonl")
# Black must play h8, and then holds every disc.
LAST_MOVE = "X" * 62 + "O- X"


def saved():
    return [json.loads(line) for line in OUTPUT.read_text().splitlines()]


def verdicts(ran):
    return [record["correct"] for record in ran.records]


def test_answers_come_in_order_from_two_workers(cli):
    sizes = [14, 1, 12, 4, 3, 13, 8, 2]
    lines = "".join(f"{size}\t{1 if size % 4 else -1}\n" for size in sizes)
    ran = cli("solve", HEAP, "--json", "--workers", 2, lines=lines)
    assert [int(record["position"]) for record in ran.records] == sizes
    assert ran.status == 0 and "8 of 8 right" in ran.err


def test_a_wrong_answer_is_marked_and_gives_status_1(cli):
    ran = cli("solve", HEAP, lines="5,win\n8,win\n6\n")
    assert ran.status == 1
    assert "WRONG, expected win" in ran.out.splitlines()[1]
    assert ran.out.splitlines()[-1].startswith("3 positions, 1 of 2 right, 1 wrong")
    assert ran.err.count("the table is off") == 1


def test_a_bad_line_gives_status_2_and_the_others_are_answered(cli):
    ran = cli("solve", HEAP, "--json", lines="5,loss\nx\n6\n")
    assert (ran.status, [record["line"] for record in ran.records]) == (2, [1, 3])
    assert "error: line 2: " in ran.err


def test_a_file_without_positions_is_refused(cli):
    ran = cli("solve", HEAP, lines="# nothing\n")
    assert ran.status == 2 and "holds no positions" in ran.err


def test_an_exception_in_a_game_names_the_line_and_keeps_earlier_answers(cli):
    ran = cli("solve", f"{games.__file__}:Faulty", "--output", OUTPUT, lines="3\n7\n")
    assert ran.status == 1 and "ZeroDivisionError" in ran.err and "line 2 of in.txt" in ran.err
    assert [record["position"] for record in saved()] == ["3"]


def test_search_checks_moves_and_mates(cli):
    checks = {"5 bm 1 2;": True, "5 bm 2;": False, "5 am 2;": True, "5 am 1;": False}
    checks |= {"5 bm #2;": True, "5 bm #1;": False, "8 bm #-2;": True, "8 bm #2;": False, "40,-1": None}
    assert verdicts(cli("search", HEAP, "--depth", 5, "--json", lines="\n".join(checks))) == [
        *checks.values()
    ]


@pytest.mark.parametrize(("options", "second"), [((), False), (("--weak",), True)])
def test_solve_checks_a_margin_or_with_weak_its_sign(cli, options, second):
    lines = "".join(f"{LAST_MOVE}; H8:{score};\n" for score in ("+64", "+62", "-2"))
    assert verdicts(cli("solve", "othello", "--plain", "--json", *options, lines=lines)) == [
        True,
        second,
        False,
    ]


def test_all_checks_every_move(cli):
    lines = "5; 1:+1; 2:-1; 3:-1;\n5; 1:+1; 2:-1; 3:+1;\n"
    assert verdicts(cli("solve", HEAP, "--json", lines=lines)) == [True, True]
    assert verdicts(cli("solve", HEAP, "--json", "--all", lines=lines)) == [True, False]


def test_an_unfinished_solve_is_wrong_only_outside_its_bounds(cli):
    endless = f"{games.__file__}:Endless", "--set", "sign=sign"
    ran = cli("solve", *endless, "--time", 0.02, "--json", lines="1\t3\n1\t4\n")
    assert verdicts(ran) == [None, False] and "2 unsolved" in ran.err


@pytest.mark.parametrize(
    ("options", "depths", "correct"),
    [
        ((), [3, 2], [False, True]),
        (("--depth", 2), [2, 2], [True, True]),
        (("--depth", 1), [1, 1], [True, None]),
        (("--max-nodes", 5), [1], [True]),
    ],
)
def test_perft_checks_the_counts_within_its_limits(cli, options, depths, correct):
    ran = cli("perft", HEAP, "--json", *options, lines="20 ;D1 3 ;D2 9 ;D3 28\n4 ;D2 6\n")
    assert ([record["depth"] for record in ran.records], verdicts(ran)) == (depths, correct)
    assert ran.status == (False in correct)


def test_output_holds_what_json_prints(cli):
    ran = cli("solve", HEAP, "--json", "--output", OUTPUT, lines=HEAPS)
    assert [
        {**printed, "format": 1, "question": saved()[0]["question"]} for printed in ran.records
    ] == saved()


@pytest.mark.parametrize(("kept", "redone"), [(0, 3), (1, 3), (40, 3), (-2, 3), (-1, 2), (None, 2)])
def test_resume_answers_only_what_is_missing(cli, kept, redone):
    cli("solve", HEAP, "--output", OUTPUT, lines=HEAPS)
    first, second, *_ = OUTPUT.read_bytes().splitlines(keepends=True)
    OUTPUT.write_bytes(first + second[:kept])
    ran = cli("solve", HEAP, "--output", OUTPUT, "--resume", "--json", lines=HEAPS)
    assert (ran.status, len(ran.records)) == (0, redone) and "4 of 4 right" in ran.err
    assert [record["line"] for record in saved()] == [1, 2, 3, 4]
    assert OUTPUT.read_bytes().startswith(first)


def test_resume_takes_a_repaired_file_and_leaves_it_in_order(cli):
    assert cli("solve", HEAP, "--output", OUTPUT, "--resume", lines="5\nx\n6,loss\n").status == 2
    ran = cli("solve", HEAP, "--output", OUTPUT, "--resume", "--json", lines="5\n8\n6,loss\n")
    assert (ran.status, [record["position"] for record in ran.records]) == (1, ["8"])
    assert [record["position"] for record in saved()] == ["5", "8", "6"]


def test_a_file_in_the_first_format_can_be_resumed(cli):
    OUTPUT.write_text(
        '{"format": 1, "position": "b2", "move": "a1", "outcome": "draw", "score": 0, "plies": null, '
        '"lines": [], "bounds": null, "line": 1, '
        '"question": {"game": "tictactoe", "options": {}, "command": "solve"}}\n'
    )
    ran = cli("solve", "tictactoe", "--output", OUTPUT, "--resume", lines="b2 0")
    assert ran.out == "1 position, 1 of 1 right, 1 from the earlier run\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("solve", HEAP), "add --resume"),
        (("solve", NIM, "--resume"), "with game"),
        (("solve", HEAP, "--resume", "--set", "most=2"), "with options"),
        (("solve", HEAP, "--resume", "--weak"), "with weak"),
        (("search", HEAP, "--resume"), "with command"),
    ],
)
def test_output_from_another_question_is_refused_and_kept(cli, words, cause):
    cli("solve", HEAP, "--output", OUTPUT, lines=HEAPS)
    OUTPUT.write_bytes(before := OUTPUT.read_bytes()[:-9])
    ran = cli(*words, "--output", OUTPUT, lines=HEAPS)
    assert (ran.status, OUTPUT.read_bytes()) == (2, before) and cause in ran.err


@pytest.mark.parametrize("content", ["my notes", "[1]\n", '{"format": 1}\n', '{"format": 2}\n'])
def test_a_foreign_output_is_refused_and_kept(cli, content):
    OUTPUT.write_text(content)
    ran = cli("solve", HEAP, "--output", OUTPUT, "--resume", lines=HEAPS)
    assert (ran.status, ran.err.count("\n"), OUTPUT.read_text()) == (2, 1, content)
