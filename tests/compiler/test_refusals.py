"""What does not compile is refused all at once, each with its line and what to change."""

import pytest

from parsearch import GameError
from tests.compiler.harness import CompiledMethods
from tests.compiler.snippets import board_with

MISTAKES = {
    "self.SHARED[0] = n": "keep what changes in an attribute",
    "STEPS[0] = n": "keep what changes in an attribute",
    "global total; total = n": "keep it in an attribute",
    "n = random.randrange(3)": "cannot be random",
    "print(n)": "--plain",
    "n = len(str(n / 2))": "keep the value itself",
    "n = str(n) is self.cells[2]": "use ==",
    "n = '%5.2f' % n": "write an f-string",
    "n = hash((n, n))": "only within `__hash__`",
    "n = (n, 1) is (1, n)": "use ==",
    "n = open('notes')": "open() cannot be compiled",
    "import os": "move it to the top",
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
