"""Each process stays within its share of `table_mb` and 250 MB more."""

import pytest

from tests.parallel.processes import linux_only, run

pytestmark = linux_only

MEASURE = """
    import mmap, pathlib, psutil
    from parsearch import Engine
    from tests.parallel.walks import *

    class Large(WideWalk):
        def play(self, move):
            super().play(move)
            self.cells = {cells}

    def peak_mb(process):
        status = pathlib.Path(f"/proc/{{process.pid}}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) >> 10

    with Engine({workers}, table_mb=16) as engine:
        assert engine.search({game}(), nodes={nodes}).table
        print(max(map(peak_mb, [psutil.Process(), *psutil.Process().children()])))
"""


@pytest.mark.parametrize(
    ("workers", "cells"),
    [
        (1, "bytes([move]) * 200_000"),  # which a board shares with its clone
        (2, "mmap.mmap(-1, 200_000); self.cells.write(bytes(200_000))"),  # whose size Python cannot see
    ],
)
@pytest.mark.slow
def test_large_plain_boards(workers, cells):
    (peak,) = run(MEASURE.format(game="Large", cells=cells, workers=workers, nodes=6000 * workers))
    assert int(peak) < 16 + 150


@pytest.mark.slow
def test_a_compiled_game_and_the_process_that_compiles_it(tmp_path):
    code = MEASURE.format(game="CompiledWalk", cells=0, workers=1, nodes=10_000_000)
    (peak,) = run(code, PARSEARCH_CACHE_DIR=str(tmp_path))
    assert int(peak) < 16 + 250
