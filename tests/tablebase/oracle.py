"""The values of the games in graphs.py, by methods that have nothing in common with a tablebase's."""

import functools
import itertools
import random
from collections import Counter

import numpy as np
import pytest

import parsearch
from parsearch.board.repetition import repeatable_history
from tests.tablebase import graphs
from tests.tablebase.graphs import RUNNING


def best_of(worths):
    """Each is a score and its plies. The winner hurries, and the loser tarries."""
    return max(worths, key=lambda worth: (worth[0], -np.sign(worth[0]) * worth[1]))


def seen_from(graph, node, target, worth):
    score = worth[0] if graph.movers[node] == graph.movers[target] else -worth[0]
    return score, worth[1] + 1 if score else 0


def by_deepening(graph):
    """Minimax to a horizon that no perfect game reaches. Each node's score, and the plies that prove it."""
    nodes = graphs.reachable(graph)
    scores = {node: 0 if graph.results[node] == RUNNING else graph.results[node] for node in nodes}
    plies, running = dict.fromkeys(nodes, 0), [node for node in nodes if graph.results[node] == RUNNING]
    for depth in range(1, len(nodes) + 1):
        before = scores.copy()
        for node in running:
            scores[node] = max(seen_from(graph, node, x, (before[x], 0))[0] for x in graph.targets[node])
            plies[node] = plies[node] if scores[node] == before[node] else depth
    return {node: (scores[node], plies[node]) for node in nodes}


def by_whole_tree(board):
    """Each move's worth, with the game's own rules on repetition and plies. For a few nodes only."""
    rule = board.repetition

    @functools.cache
    def worth(node, clock, history):
        twin = graphs.at(start, node)
        twin.clock = clock
        if (result := twin.outcome()) is not None or history.count(node) + 1 >= rule.draw_at:
            return result or 0, 0
        return best_of(after(node, clock, history))

    def after(node, clock, history):
        for target in board.targets[node]:
            is_quiet = board.stages[target] == board.stages[node]
            state = (
                ((clock + 1) * bool(rule.ply_limit), tuple(sorted((*history, node)))) if is_quiet else (0, ())
            )
            yield seen_from(board, node, target, worth(target, *state))

    start = parsearch.board.repetition.without_history(board)
    return list(after(board.node, board.clock, tuple(each.node for each in repeatable_history(board))))


def by_strategies(graph):
    """The best strategy against the worst, each pair by a linear system. Endless play is worth 0."""
    nodes = graphs.reachable(graph)
    choosing = [
        [x for x in nodes if graph.results[x] == RUNNING and not graph.weights[x] and graph.movers[x] == p]
        for p in (0, 1)
    ]
    signs = np.array([1 - 2 * graph.movers[node] for node in nodes])

    def values(chosen):
        steps = np.zeros((len(nodes), len(nodes)))
        for row, node in enumerate(nodes):
            for move, target in enumerate(graph.targets[node] if graph.results[node] == RUNNING else ()):
                steps[row, nodes.index(target)] += (
                    graph.weights[node] + move if graph.weights[node] else chosen[node] == move
                )
        steps /= np.maximum(1, steps.sum(axis=1, keepdims=True))
        results = signs * [0 if graph.results[node] == RUNNING else graph.results[node] for node in nodes]
        return np.linalg.solve(np.eye(len(nodes)) - (1 - 1e-11) * steps, results)

    def strategies(player):
        for moves in itertools.product(*(range(len(graph.targets[x])) for x in choosing[player])):
            yield dict(zip(choosing[player], moves, strict=True))

    best = np.max(
        [np.min([values(ours | theirs) for theirs in strategies(1)], axis=0) for ours in strategies(0)],
        axis=0,
    )
    return dict(zip(nodes, signs * best, strict=True))


def check_graph(game, seed, size, **options):
    """Every position's value, and the counts."""
    graph = game(seed, size)
    base, truth = parsearch.build_tablebase(graph, **options), by_deepening(graph)
    for node in random.Random(seed).sample(list(truth), min(len(truth), 25)):
        score, plies = truth[node]
        found = base.probe(board := graphs.at(graph, node))
        assert found.score == score, (seed, node)
        assert game.scored or found.plies == (plies if score else None), (seed, node)
        if score:
            for move in found.pv:
                board.play(move)
            assert len(found.pv) == found.plies
            assert board.outcome() * (1 if board.turn == graph.movers[node] else -1) == score
    classes = {node % graph.size: worth for node, worth in truth.items()}
    signs = Counter(np.sign(score) for score, _ in classes.values())
    assert (len(base), base.wins, base.draws, base.losses) == (len(classes), signs[1], signs[0], signs[-1])
    assert game.scored or base.longest == max(
        (plies for score, plies in truth.values() if score > 0), default=0
    )


def check_dice(seed, size, **options):
    graph = graphs.Dice(seed, size, 2)
    base = parsearch.build_tablebase(graph, **options)
    assert base.error <= 3e-9, seed
    for node, value in by_strategies(graph).items():
        assert base.probe(graphs.at(graph, node)).score == pytest.approx(value, abs=1e-4), (seed, node)


def check_answer(result, worths, scored):
    """That of a solve or a probe, against each move's true worth."""
    score, plies = best_of(worths)
    assert (result.score, worths[result.move][0]) == (score, score)
    for line in result.lines:
        assert line.score == worths[line.move][0]
        assert scored or line.plies in (None, worths[line.move][1])
    assert scored or result.plies in (None, plies)


def check_history(game, seed, size, **options):
    """Probes after random moves, whose answers it returns, and searches with a later position's tablebase."""
    graph, rng, answers = game(seed, size), random.Random(seed), []
    base = parsearch.build_tablebase(graph, **options)
    later = parsearch.build_tablebase(graphs.at(graph, rng.choice(graphs.reachable(graph))), **options)
    with parsearch.Engine(tablebase=rng.choice([base, later, later]), **options) as engine:
        for _ in range(8):
            board = graphs.after_some_moves(graph, rng, 9)
            worths = by_whole_tree(board)
            answers.append(found := base.probe(board))
            if found:
                check_answer(found, worths, game.scored)
            check_answer(engine.solve(board, all_moves=rng.random() < 0.5), worths, game.scored)
            guess = engine.search(board, nodes=200, selective=rng.random() < 0.5)
            assert guess.outcome is None or np.sign(guess.score) == np.sign(best_of(worths)[0]), seed
    return answers


def check_solves(game, seed, size, **options):
    """With no tablebase given."""
    graph, rng = game(seed, size), random.Random(seed)
    with parsearch.Engine(**options) as engine:
        for _ in range(4):
            board = graphs.after_some_moves(graph, rng, 9)
            check_answer(engine.solve(board, all_moves=rng.random() < 0.5), by_whole_tree(board), game.scored)


def check_every_solve(game, seed, size, **options):
    """Of an unscored game's positions with no history, on one engine, which keeps its latest tablebase."""
    graph = game(seed, size)
    with parsearch.Engine(**options) as engine:
        for node, (score, plies) in list(by_deepening(graph).items())[:40]:
            if (board := graphs.at(graph, node)).outcome() is None:
                found = engine.solve(board, all_moves=node % 3 == 0)
                assert (found.score, found.plies) == (score, plies if score else None), (seed, node)
                for move in found.pv:
                    board.play(move)
                assert not score or (len(found.pv), bool(board.outcome())) == (plies, True), (seed, node)
