"""What the tests of Othello, Kalah and draughts share."""

import random

from parsearch import InputError
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.search.constants import SHUFFLED
from parsearch.search.query import Method
from tests.oracle.board_minimax import after


def read(board, text):
    board.read_position(text)
    return board


def names(board):
    return sorted(map(board.format_move, board.legal_moves()))


def random_game(board, seed):
    """Each position of one game, with the moves that led to it as text."""
    chance, played = random.Random(seed), ()
    yield board, played
    while board.outcome() is None:
        move = chance.choice(list(board.legal_moves()))
        board, played = after(board, move), (*played, board.format_move(move))
        yield board, played


def damaged(texts, alphabet, count):
    """Seeded variants of `texts`, with a few characters put in, replaced or cut out."""
    chance = random.Random(0)
    for _ in range(count):
        text = chance.choice(texts)
        for _ in range(chance.randint(1, 3)):
            at = chance.randint(0, len(text))
            extra = "".join(chance.choices(alphabet + " ,;\t\n\0\"'[{²٣ßİ", k=chance.randint(0, 2)))
            text = text[:at] + extra + text[at + chance.choice((0, 1, 1, 2, 1000)) :]
        yield text


def accepted(game, texts):
    """The boards that `texts` give. Each of the others must be refused in one short line."""
    boards, refusals = [], []
    for text in texts:
        try:
            boards.append(read(game(), text))
        except InputError as error:
            refusals.append(str(error))
        try:
            assert game().parse_move(text[:5]) in list(game().legal_moves())
        except InputError as error:
            refusals.append(str(error))
    assert all(0 < len(refusal) < 300 and "\n" not in refusal for refusal in refusals)
    assert 20 < len(boards) < len(texts) - 20
    return boards


def share_of_evaluations(boards, depth):
    """What the whole search evaluates, as a share of what bare alpha-beta does for the same scores."""
    bare = Method(ordering=SHUFFLED, deepening=False, symmetry=False)
    scores, evaluations = [], []
    for table_mb, method in ((8, Method()), (0, bare)):
        dispatcher, request = Dispatcher(1, table_mb), Request(depth=depth, seed=0, method=method)
        results = [dispatcher.start(board, request).result() for board in boards]
        dispatcher.close()
        scores.append([result.score for result in results])
        evaluations.append(sum(result.evaluations for result in results))
    assert scores[0] == scores[1]
    return evaluations[0] / evaluations[1]
