import io

import pytest


@pytest.fixture
def play(cli, monkeypatch):
    def play(typed, *words):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return cli("play", "tictactoe", *words, "--plain", "--workers", 1, "--depth", 4, "--seed", 0)

    return play


def test_an_illegal_move_gets_a_new_prompt_and_a_hint_wins(play):
    ran = play("z9\n[/bold]\nhint\nc1\n", "a1 a2 b1 b2")
    assert ran.out.count("Your move:") == 4
    assert "[/bold]" in ran.out
    assert "Hint: c1 (win in 1 ply)" in ran.out
    assert (ran.status, ran.out.splitlines()[-1]) == (0, "You win.")


def test_the_engine_can_move_first(play):
    ran = play("", "a1 a2 b1 b2", "--side", "second")
    assert "The engine plays c1" in ran.out
    assert ran.out.endswith("The engine wins.\n")


def test_undo_takes_back_a_move_and_its_reply(play):
    ran = play("undo\nmoves\nb2\nundo\nmoves\nquit\nb2\n")
    lines = ran.out.splitlines()
    before, after = (lines[index + 1] for index, line in enumerate(lines) if line.endswith(": moves"))
    assert before == after
    assert len(after.split()) == 9
    assert ran.out.count("The engine plays") == ran.out.count("no move to take back") == 1


def test_the_moves_are_printed_at_the_end_without_those_taken_back(play):
    ran = play("c2\nundo\nc1\n", "a1 a2 b1 b2", "--skill", 0)
    assert ran.out.splitlines()[-2:] == ["Moves: c1", "You win."]
    assert play("b2\nquit\n").out.splitlines()[-1].startswith("Moves: b2 ")


def test_the_end_of_the_input_ends_the_game_quietly(play):
    ran = play("b2\n")
    assert (ran.status, ran.err) == (0, "")


def test_a_finished_position_is_bad_input(play):
    ran = play("", "a1 a2 b1 b2 c1")
    assert ran.status == 2
    assert "game is over" in ran.err
