import pytest

from parsearch import Engine
from parsearch.check import shipped_game


class LastingEngine(Engine):
    def __exit__(self, *failure):
        pass


@pytest.fixture(scope="module", autouse=True)
def engine():
    """A module's checks share these workers, since starting them takes longer than most checks do."""
    engine = LastingEngine(2, table_mb=1, compile=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shipped_game, "Engine", lambda *_, **options: engine)
        yield engine
    engine.close()
