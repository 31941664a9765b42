"""What does not compile is refused all at once, each with its line and what to change."""

import fractions  # noqa: F401

import pytest

from parsearch import GameError, compiled, perft, search
from tests.check.sound_games import Nim
from tests.compiler.harness import CompiledMethods
from tests.compiler.snippets import board_with

MISTAKES = {
    "self.SHARED[0] = n": "keep what changes in an attribute",
    "from fractions import Fraction; n = Fraction(n)": "fractions.Fraction is a part of Python",
    "global total; total = n": "keep it in an attribute",
    "n = random.randrange(3)": "only where it shuffles the moves",
    "print(n)": "--plain",
    "n = len(str(n / 2))": "keep the value itself",
    "n = str(n) is self.cells[2]": "use ==",
    "n = '%5.2f' % n": "write an f-string",
    "n = hash((n, n))": "only within `__hash__`",
    "n = (n, 1) is (1, n)": "use ==",
    "n = open('notes')": "open() cannot be compiled",
    "import antigravity": "to the top of the file",
    "n = type(self)()": "use self.clone()",
    "Gauge().level = n": "use a property",
    "n = Watched().row": "a class with only `__init__`",
    "del self.row": "set it to None",
}


def refusal_of(*bodies):
    with pytest.raises(GameError) as refusal:
        CompiledMethods(board_with(*bodies), [f"probe_{number}" for number in range(len(bodies))])
    return str(refusal.value).splitlines()


def test_each_mistake_is_named_once_with_its_line_and_cure():
    heading, *lines = refusal_of(*MISTAKES)
    assert heading == f"Game cannot be compiled, for {len(MISTAKES)} reasons:"
    for number, (line, advice) in enumerate(zip(lines, MISTAKES.values(), strict=True)):
        assert line.startswith(f"  game.py, line {4 + 2 * number}: Game.probe_{number}(): ")
        assert advice in line


def test_a_mistake_hides_no_later_one_and_what_follows_from_it_is_not_blamed():
    _, *lines = refusal_of(
        "roll = random.random()\nfor step in range(int(roll) + 1):\n    print(step)\nreturn roll"
    )
    assert [line.partition(":")[0] for line in lines] == ["  game.py, line 4", "  game.py, line 6"]


def test_a_mistake_in_the_library_is_blamed_on_the_line_that_calls_it():
    (line,) = refusal_of("n += 1\nreturn list(map(open, range(n)))")
    assert line.startswith("game.py, line 5: Game.probe_0(): ")


def test_one_cause_is_named_once_with_all_its_lines():
    (line,) = refusal_of("print(n)\nn += 1\nprint(n, end=str(n))", "print()")
    assert line.startswith("game.py, line 4: Game.probe_0(): print()")
    assert line.endswith("(also at line 6; line 8)")


def test_an_unknown_function_is_named_though_its_argument_is_refused_too():
    _, *lines = refusal_of("n = open(n)\nreturn vars(n)")
    assert ["open()" in lines[0], "vars()" in lines[1]] == [True, True]


@compiled
class Talkative(Nim):
    """Only one line of play in 3**9 takes a single stone nine times."""

    def __init__(self):
        super().__init__(100)
        self.singles = 0

    def play(self, move):
        super().play(move)
        self.singles = self.singles + 1 if move == 1 and self.singles >= 0 else -1
        if self.singles == 9:
            print(f"{self.singles / 2} is odd: {self}")


@pytest.mark.usefixtures("unoptimised")
def test_a_line_that_no_trial_game_reaches_stops_only_a_search_that_gets_there():
    assert search(Talkative(), depth=8, workers=1).compiled
    with pytest.raises(GameError, match=r"line \d+: Talkative.play\(\): .* after the moves( 1){9}$"):
        perft(Talkative(), 10)


def test_what_a_trial_game_reaches_is_refused_at_once_without_the_rest():
    @compiled
    class Noisy(Talkative):
        def evaluate(self):
            print(end="")
            return len(vars(self)) if self.stones else open("never")

    with pytest.raises(GameError, match="for 2 reasons") as refusal:
        search(Noisy(), depth=1, workers=1)
    assert ["print()" in refusal.value.reasons[0], "vars()" in refusal.value.reasons[1]] == [True, True]
