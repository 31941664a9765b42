"""Text that is built as the code runs."""

import pytest

import parsearch
from parsearch import Board, Repetition, compiled
from tests.compiler.harness import assert_same
from tests.compiler.snippets import board_with
from tests.oracle.board_minimax import minimax, worth_of

TEXT = "(' x,o  12,é\\n' * 2 + str(n))[n:]"
EXPRESSIONS = [
    "t.split(), t.split(','), t.split(None, n % 3), t.rsplit('o ', 1), t.splitlines(), t.partition(',')",
    "t.strip(), t.lstrip(' x'), t.replace('', '-', n), t.replace(' ', ''), t.swapcase(), t[::-2]",
    "t.find('2', n), t.rfind(''), t.count(' '), t.count('', n, 5), t.endswith(('1', '2'), 0, -n), 'o' in t",
    "t.center(n + 25, '*'), str(n).zfill(3), t[:2].isspace(), t[:3].islower(), t[-2:].isdigit(), t < ' x,p'",
    "repr(t), str([n, None, (t[:1],), {True: Rank.MAN}])",
    "'%3d|%-3s|%x%%' % (n, t[:1], n), '{1}{0:>3}'.format(n, 'a')",
    "f'{n * 77:+05d}{n:^4b}{n:0{n % 4}X}{t[:2]:.<3}', bin(n), hex(-n * 99), chr(100 + n) + 'a', ord(t[-1:])",
    "int(str(n * 1001)), int(f' {n} '), int(bin(n), 2), t.translate({32: None, 120: 'yy', 111: 65})",
    "{f'n{n}', 'n3', 'n' + str(n)} == {'n3'}, NAMES.get(f'n{n}'), f'{n}' in {'1', '2'}, f'n{n}' in NAMES",
]


def test_built_text_is_pythons():
    bodies = [f"t = {TEXT}\nreturn {expression}" for expression in EXPRESSIONS]
    bodies.append(
        "for cell in self.row[:n]:\n    self.cells[2] += 'xo'[cell % 2]\nself.cells[1] = n and str(n)"
    )
    assert_same(board_with(*bodies), [f"probe_{number}" for number in range(len(bodies))], level=0)


@compiled
class Slide(Board):
    """The board and the moves are strings. The start is a label to the compiler, and comes up again built."""

    repetition = Repetition(draw_at=2)

    def __init__(self):
        self.turn, self.row = 0, "x..x.o..o."

    def legal_moves(self):
        own = [place for place, cell in enumerate(self.row) if cell == "xo"[self.turn]]
        ends = [(start, end) for start in own for end in (start - 1, start + 1) if self.row[end % 10] == "."]
        return [f"{start} to {end % 10}" for start, end in ends] or ["pass"]

    def play(self, move):
        if move != "pass":
            cells = list(self.row)
            start, end = map(int, move.split(" to "))
            cells[start], cells[end] = ".", cells[start]
            self.row = "".join(cells)
        self.turn ^= 1

    def outcome(self):
        return -1 if "xo"[1 - self.turn] * 2 in self.row[6:] else None

    def evaluate(self):
        return self.row.index("x") - self.row.rindex("o")


@pytest.mark.usefixtures("unoptimised")
def test_a_game_in_strings_is_searched_as_python_plays_it():
    with parsearch.Engine(1) as engine:
        for depth in range(1, 7):
            result = engine.search(board := Slide(), depth=depth)
            assert result.compiled
            assert result.move in board.legal_moves()
            assert worth_of(result, board) == minimax(board, depth)


@pytest.mark.slow
@pytest.mark.usefixtures("unoptimised")
def test_built_text_has_the_keys_and_features_of_plain_text():
    board = Slide()
    base = parsearch.build_tablebase(board, workers=1)
    assert len(base) == len(parsearch.build_tablebase(board, workers=1, compile=False))
    assert (
        base.probe(board).outcome == parsearch.solve(board, workers=1, compile=False, tablebase=base).outcome
    )
