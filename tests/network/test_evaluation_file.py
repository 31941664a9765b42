import hashlib
import json
import os
import pickle
import random

import pytest

from parsearch import Board, Evaluation, InputError, search
from parsearch.games.connect4 import Connect4
from parsearch.games.kalah import Kalah
from parsearch.games.mnk import MNK
from parsearch.games.othello import Othello
from parsearch.network.learned import digest_of
from tests.network.games import SAMPLE, Jumble, Ring, random_evaluation, random_positions


def score(board, evaluation):
    return search(board, depth=1, workers=1, table_mb=0, compile=False, evaluation=evaluation).score


def rewritten(path, change):
    """The sample with another header, and a digest that fits."""
    magic, line, arrays = SAMPLE.read_bytes()[:-32].split(b"\n", 2)
    change(header := json.loads(line))
    data = b"\n".join([magic, json.dumps(header).encode(), arrays])
    path.write_bytes(data + hashlib.sha256(data).digest())
    return path


def test_a_file_of_format_1_gives_the_scores_that_it_gave_when_it_was_written():
    scores = [score(board, SAMPLE) for board in random_positions(Jumble(), 8)]
    assert scores == [120, 110, 136, 177, 26, 128, 31, 96]


def test_an_answer_file_knows_an_evaluation_again():
    assert digest_of(Evaluation.load(SAMPLE)) == "11de6e4e6c311e52"


def test_a_saved_network_has_the_keys_and_the_bytes_of_format_1(tmp_path):
    def network_in(path):
        _, line, arrays = path.read_bytes()[:-32].split(b"\n", 2)
        return list(json.loads(line)["network"].items()), arrays

    Evaluation.load(SAMPLE).save(tmp_path / "copy.eval")
    assert network_in(tmp_path / "copy.eval") == network_in(SAMPLE)


def test_saving_and_pickling_keep_everything(tmp_path):
    pickle.loads(pickle.dumps(Evaluation.load(SAMPLE))).save(tmp_path / "copy.eval")
    Evaluation.load(tmp_path / "copy.eval").save(tmp_path / "again.eval")
    assert (tmp_path / "copy.eval").read_bytes() == (tmp_path / "again.eval").read_bytes()
    assert vars(Evaluation.load(tmp_path / "copy.eval")) == vars(Evaluation.load(SAMPLE))


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "old.eval").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        Evaluation.load(SAMPLE).save(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


def test_any_damage_gets_a_clear_error(tmp_path):
    data, chance, path = SAMPLE.read_bytes(), random.Random(0), tmp_path / "damaged.eval"
    for at in [*range(0, 400, 7), *chance.sample(range(len(data)), 40), len(data) - 1]:
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(InputError, match=r"damaged;|is not an evaluation|upgrade"):
                Evaluation.load(path)


@pytest.mark.parametrize(
    "change",
    [{"rows": 512}, {"output_factor": 1 << 40}, {"inputs": "a.b()"}, {"biases": [0]}, {"prior_scale": "1"}],
)
def test_numbers_that_compiled_code_could_not_trust_are_refused(tmp_path, change):
    with pytest.raises(InputError, match="damaged;"):
        Evaluation.load(rewritten(tmp_path / "x", lambda header: header["network"].update(change)))


def test_a_later_format_a_missing_file_and_another_kind_of_thing_are_named(tmp_path):
    with pytest.raises(InputError, match=r"format 3.*upgrade"):
        Evaluation.load(rewritten(tmp_path / "x", lambda header: header.update(format=3)))
    with pytest.raises(InputError, match="cannot read"):
        score(Ring(), tmp_path / "missing")
    with pytest.raises(InputError, match="what train"):
        score(Ring(), Ring().evaluate)


class Misere(Ring):
    def outcome(self):
        outcome = super().outcome()
        return outcome and -outcome


@pytest.mark.parametrize(
    ("trained", "given", "reason"),
    [
        (Connect4(), Othello(), "has no filled"),
        (Othello(), Kalah(), "other rules"),
        (Connect4(), Connect4(width=6), "width is 7 there, and 6 here"),
        (MNK(4, 4, 3), MNK(4, 4, 4), "k is 3 there, and 4 here"),
        (Jumble(), Jumble(4), "cells is 4 long, not 5"),
        (Kalah(), Othello(), "has no network_inputs"),
        (Ring(), Misere(), "other rules"),
    ],
)
def test_another_games_is_refused(trained, given, reason):
    with pytest.raises(InputError, match=reason):
        score(given, random_evaluation(trained))


def test_it_survives_a_new_name_and_new_methods():
    rules = {name: vars(Ring)[name] for name in ("__init__", "legal_moves", "play", "outcome")}
    edited = type("Necklace", (Board,), {**rules, "move_value": lambda board, move: move})()
    evaluation, board = random_evaluation(Ring()), Ring()
    for each in (edited, board):
        each.play(2)
    assert score(edited, evaluation) == score(board, evaluation) != 0
