"""The cache on disk is only ever an aid."""

import pytest

from parsearch import search
from parsearch.backends.native import build, cache, prepare
from tests.parallel.walks import CompiledWalk, assert_right


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """A search as in a new process, which returns how often it has compiled by now."""
    program = prepare.prepare(CompiledWalk(), ()).program
    calls = []
    monkeypatch.setattr(build, "build", lambda *arguments: calls.append(arguments) or program)
    monkeypatch.setenv("PARSEARCH_CACHE_DIR", str(tmp_path))

    def builds():
        monkeypatch.setattr(prepare, "_programs", type(prepare._programs)())
        assert_right(search(CompiledWalk(), depth=3, workers=1), CompiledWalk(), 3)
        return len(calls)

    return builds


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:-1000] + bytes([content[-1000] ^ 1]) + content[-999:],
    ],
    ids=["emptied", "cut off", "one bit"],
)
def test_a_damaged_entry_is_replaced(builds, tmp_path, damage):
    assert (builds(), builds()) == (1, 1)
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert (builds(), builds()) == (2, 2)


def test_a_folder_that_cannot_be_written(builds, tmp_path, monkeypatch):
    (tmp_path / "file").touch()  # even the superuser can make no folder in a file
    monkeypatch.setenv("PARSEARCH_CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert (builds(), builds()) == (1, 2)


def test_a_read_only_folder_is_still_read(builds, tmp_path):
    builds()
    tmp_path.chmod(0o500)
    try:
        assert builds() == 1
    finally:
        tmp_path.chmod(0o700)


def test_the_oldest_entries_go_and_other_files_stay(builds, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_KEPT_FILES", 1)
    old, foreign = tmp_path / f"{'0' * 40}.bin", tmp_path / "notes.bin"
    old.touch(), foreign.touch()
    assert (builds(), builds(), old.exists(), foreign.exists()) == (1, 1, False, True)


def test_another_numpy_gets_other_programs(monkeypatch):
    usual = cache.engine_digest.__wrapped__()
    monkeypatch.setattr("importlib.metadata.version", lambda package: "0.1")
    assert cache.engine_digest.__wrapped__() != usual
