"""A fingerprint changes with all that a game can read, and with nothing else."""

import importlib
import json
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from parsearch.reflection import walk
from parsearch.reflection.fingerprint import ContentNames, fingerprint, fingerprint_of
from parsearch.reflection.form import Form
from tests.shipping.routes import ROUTES, THROUGH_MODULES, define, game, write_modules

PRINT_DIGESTS = """
import json
from parsearch.reflection.fingerprint import fingerprint, fingerprint_of
from tests.shipping.routes import ROUTES, define
games = {name: define(source)["Game"] for name, source in ROUTES.items()}
print(json.dumps({name: [fingerprint(game).digest, fingerprint_of([game])] for name, game in games.items()}))
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Defines a game against newly written modules."""

    def forget():
        for name in list(sys.modules):
            if name.partition(".")[0] in ("weights", "relay", "lazy", "outer"):
                del sys.modules[name]

    def load(source, number=10, unused=0):
        forget()
        write_modules(tmp_path, number, unused)
        importlib.invalidate_caches()
        return define(source)

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield load
    forget()


@pytest.mark.parametrize("route", ROUTES)
def test_an_edit_changes_the_digest_and_running_the_game_does_not(load, route):
    digests = []
    for number in (10, 20, 10):
        kind = load(ROUTES[route], number)["Game"]
        before = fingerprint(kind)
        assert kind().read() == number
        assert fingerprint(kind) is before
        digests.append((before.digest, fingerprint_of([kind()])))
    assert digests[0] == digests[2]
    assert set(digests[0]).isdisjoint(digests[1])


@pytest.mark.parametrize("route", THROUGH_MODULES)
def test_an_assignment_to_a_module_is_noticed(load, route):
    kind = load(ROUTES[route])["Game"]
    before = fingerprint(kind).digest
    for name in sys.modules.keys() & {"weights", "lazy", "outer.inner.leaf"}:
        sys.modules[name].BONUS = 20
    assert kind().read() == 20
    assert fingerprint(kind).digest != before


@pytest.mark.parametrize(
    ("source", "change"),
    [
        (ROUTES["slot"], "P.worth = 20"),
        (ROUTES["hidden from pickle"], "P.worth = 20"),
        (ROUTES["beside a lock"], "P.n = 20"),
        (ROUTES["enum attribute"], "A.worth = 20"),
        (ROUTES["set of strings"], "T.add('e' * 20)"),
        (ROUTES["set of objects"], "p.n = 20"),
        (ROUTES["big table"], "T[99]['n'][0] = 20"),
        (ROUTES["big table"], "T[99]['n'] = [20]"),
        (ROUTES["big table"], "T[99]['n'].insert(0, 20)"),
        (ROUTES["singledispatch"], "f.register(int, lambda x: 20)"),
        (ROUTES["defaultdict"], "T.default_factory = lambda: 20"),
        (ROUTES["base"], "Game.worth = 20"),
        (ROUTES["class of an instance"], "P[0].__class__ = type('Piece', (), {'worth': lambda self: 20})"),
        (ROUTES["closure"], "get.__closure__[0].cell_contents = types.SimpleNamespace(BONUS=20)"),
        (game("n", arguments=", *, n=10"), "Game.read.__kwdefaults__['n'] = 20"),
        (game("getattr(f, 'n', 10)", "def f(): pass"), "f.n = 20"),
        (game("getattr(weights, 'LATE', 10)"), "weights.LATE = 20"),
        (game("T[0]()", "T = [lambda: 10]"), "T[0] = lambda: 20"),
        (game("f()", "f = functools.partial(lambda n: n, n=10)"), "f.keywords['n'] = 20"),
        (game("T[0]", "import array; T = array.array('i', [10])"), "T[0] = 20"),
        (game("T[0]", "T = bytearray([10])"), "T[0] = 20"),
        (game("T[0]", "import numpy; T = numpy.array([10])"), "T[0] = 20"),
        (
            game("T[0]", "import numpy; A = numpy.array([10]); T = A[:]; T.flags.writeable = False"),
            "A[0] = 20",
        ),
        (game("T[0][0]", "import numpy; T = numpy.array([[10], None], object)"), "T[0][0] = 20"),
        (game("f(0)", "import numpy; N = 10; f = numpy.vectorize(lambda x: N)"), "N = 20"),
    ],
    ids=lambda text: "" if "\n" in text else text,
)
def test_a_change_in_place_is_noticed(load, source, change):
    namespace = load(source)
    kind = namespace["Game"]
    before = fingerprint(kind), fingerprint_of([kind])
    assert kind().read() == 10
    assert fingerprint(kind) is before[0]
    exec(change, namespace)
    assert kind().read() == 20
    assert fingerprint(kind).digest != before[0].digest
    assert fingerprint_of([kind]) != before[1]


@pytest.mark.parametrize("route", ["import", "module of a module"])
def test_the_rest_of_a_module_that_is_only_read_by_name_may_change(load, route):
    assert len({fingerprint(load(ROUTES[route], unused=unused)["Game"]).digest for unused in (1, 2)}) == 1


def test_digests_are_the_same_in_other_processes(tmp_path):
    write_modules(tmp_path, 10)
    path = os.pathsep.join([str(tmp_path), str(Path(__file__).parents[2])])
    first, second = (
        json.loads(
            subprocess.check_output(
                [sys.executable, "-c", PRINT_DIGESTS],
                env=os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": path},
            )
        )
        for seed in "12"
    )
    assert first == second


def test_things_count_in_their_order_unless_they_are_a_set():
    first, second = (lambda: 1), (lambda: 2)
    assert fingerprint_of([first, second]) == fingerprint_of(iter((first, second)))
    assert fingerprint_of([first, second]) != fingerprint_of([second, first])
    assert fingerprint_of({first, second}) == fingerprint_of({second, first})


def test_constants_that_python_calls_equal_differ():
    constants = [0, 0.0, -0.0, False, "0", b"0", (0,), [0], {0}, frozenset({0}), ((0,),), 10**5000]
    assert len({fingerprint_of([each]) for each in constants}) == len(constants)


def content_of(value):
    return Form(name_of=ContentNames(())).of(value)


def test_a_module_among_things_or_on_a_board_counts_whole(load):
    module = load("")["weights"]
    before = fingerprint_of([module]), content_of([module])
    module.BONUS = 20
    assert fingerprint_of([module]) != before[0]
    assert content_of([module]) != before[1]


def test_a_library_counts_where_it_may_be_compiled(load, monkeypatch):
    chess = pytest.importorskip("chess")
    kind = load(game("P[0].symbol()", "import chess; P = [chess.Piece(1, True)]"))["Game"]
    before = fingerprint(kind), fingerprint_of([kind])
    monkeypatch.setattr(chess, "PIECE_SYMBOLS", [None, "x"])
    assert fingerprint(kind) is before[0]
    assert fingerprint_of([kind]) != before[1]


def test_objects_that_cannot_be_read_differ_within_a_process_only():
    connections = [sqlite3.connect(":memory:") for _ in range(2)]
    first, second = (lambda held=each: held for each in connections)
    assert fingerprint_of([first]) == fingerprint_of([second])
    assert content_of(first) != content_of(second)
    for each in connections:
        each.close()


def test_asking_again_walks_nothing(load, monkeypatch):
    kinds = [load(source)["Game"] for source in THROUGH_MODULES.values()]
    digest = fingerprint_of(kinds)
    monkeypatch.delattr(walk.Fingerprint, "_visit")
    assert fingerprint_of(kinds) == digest
