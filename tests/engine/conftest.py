import pytest

from parsearch import Engine


@pytest.fixture(scope="module", params=[1, 2], ids=["one worker", "two workers"])
def engine(request):
    """Shared by a file's tests, so each of them also meets whatever the earlier ones left in it."""
    with Engine(request.param, table_mb=16) as engine:
        yield engine
