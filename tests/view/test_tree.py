"""The recorded tree is the textbook's where it should be, and the engine's where it should be."""

import math
import random

import pytest

import parsearch
from parsearch import InputError, search_tree
from parsearch.games.chess import Chess
from parsearch.games.connect4 import Connect4
from parsearch.games.kalah import Kalah
from parsearch.games.mnk import TicTacToe
from parsearch.games.ur import Ur
from tests.view.games import MARKUP, Textbook, Undrawn, Unruly

SWITCHES = ("ordering", "deepening", "table", "symmetry")


def test_the_textbooks_tree():
    tree = search_tree(Textbook(), 2)
    assert (tree.evaluations, tree.move, tree.score) == (7, "A", 3)
    assert [(node.value, node.window, node.cut_off) for node in tree.root.children] == [
        ("3", ("-∞", "∞"), []),
        ("≤ 2", ("3", "∞"), ["4", "6"]),
        ("≤ 2", ("3", "∞"), []),
    ]
    leaves = [node.value for node in tree.root.walk() if node.kind == "game over"]
    assert leaves == ["3", "12", "8", "2", "14", "5", "2"]
    assert "cut off: 4 6" in str(tree) and "<s>4 6</s>" in tree._repr_html_()


class Random(parsearch.Board):
    """Its moves, its extra turns and its scores follow from the path. It is undone, and not copied."""

    def __init__(self, seed):
        self.path, self.turns, self.turn = [seed], [], 0

    def legal_moves(self):
        return range(random.Random(str(self.path)).randint(1, 4))

    def play(self, move):
        self.path.append(move)
        self.turns.append(self.turn)
        self.turn ^= random.Random(f"turn {self.path}").random() < 0.8

    def undo(self, move):
        self.path.pop()
        self.turn = self.turns.pop()

    def outcome(self):
        return None

    def evaluate(self):
        return random.Random(f"score {self.path}").randint(-9, 9)

    def format_move(self, move):
        return "".join(map(str, [*self.path[1:], move]))


def textbook(board, depth, alpha, beta, visits):
    """Alpha-beta for player 0, with a maximiser and a minimiser."""
    visits.append(("".join(map(str, board.path[1:])), alpha, beta))
    if depth == 0:
        return board.evaluate() * (1 - 2 * board.turn)
    best = math.inf if board.turn else -math.inf
    for move in board.legal_moves():
        child = board.clone()
        child.play(move)
        best = (min if board.turn else max)(best, textbook(child, depth - 1, alpha, beta, visits))
        alpha, beta = (alpha, min(beta, best)) if board.turn else (max(alpha, best), beta)
        if alpha >= beta:
            break
    return best


def test_without_switches_it_visits_the_textbooks_nodes_with_the_textbooks_windows():
    for seed in range(30):
        visits, tree = [], search_tree(Random(seed), 4)
        assert tree.score == textbook(Random(seed), 4, -math.inf, math.inf, visits)
        seen = [(n.move, *(float(edge.replace("∞", "inf")) for edge in n.window)) for n in tree.root.walk()]
        assert seen[1:] == visits[1:]


@pytest.mark.parametrize(
    ("board", "depth"),
    [(TicTacToe(), 4), (Connect4(), 4), (Kalah(), 4), (Ur(), 2), (Chess("e4 d5 Nc3 Nf6"), 2)],
    ids=lambda each: type(each).__name__,
)
def test_every_rung_has_the_engines_score_and_accounts_for_every_node(board, depth):
    score = parsearch.search(board, depth=depth, workers=1, compile=False).score
    for rung in range(5):
        tree = search_tree(board, depth, **dict.fromkeys(SWITCHES[:rung], True))
        nodes = [node for root in tree.passes for node in root.walk()]
        assert (tree.score, tree.nodes) == (score, len(nodes))
        assert tree.evaluations == sum(root.evaluations for root in tree.passes)
        assert rung >= 3 or "table hit" not in {node.kind for node in nodes}


def test_with_every_switch_it_is_the_engines_own_search():
    class Ranked(Connect4):
        def move_value(self, move):
            return move  # no two are equal, so the seed has no say

    tree = search_tree(Ranked(), 5, **dict.fromkeys(SWITCHES, True))
    result = parsearch.search(Ranked(), depth=5, workers=1, compile=False)
    assert (tree.nodes, tree.evaluations, tree.move) == (result.nodes, result.evaluations, result.move)
    assert "table hit" in {node.kind for node in tree.root.walk()}


def test_the_table_and_symmetry_save_evaluations_or_say_what_they_need():
    counts = [search_tree(TicTacToe(), 4, **dict.fromkeys(SWITCHES[2:end], True)) for end in (2, 3, 4)]
    assert counts[0].evaluations > counts[1].evaluations > counts[2].evaluations
    missing = search_tree(Undrawn(), 2, table=True, symmetry=True).missing
    assert missing == ("__hash__", "__eq__", "clone", "symmetries")


@pytest.mark.parametrize(
    ("depth", "options", "cure"),
    [
        (0, {}, "depth must be"),
        (33, {}, "depth must be"),
        (9, {"nodes": 50}, "over 50 nodes; choose a smaller depth"),
        (2, {"symmetry": True}, "turn the table on"),
    ],
)
def test_refusals(depth, options, cure):
    with pytest.raises(InputError, match=cure):
        search_tree(Undrawn(), depth, **options)


def test_a_notebook_gets_a_games_text_as_text():
    class OneMove(Unruly):
        def legal_moves(self):
            return [MARKUP]

    for markup in (search_tree(OneMove(), 2)._repr_html_(), Unruly()._repr_html_()):
        assert "&lt;img" in markup and "<img" not in markup
