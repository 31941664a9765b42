import pytest
from distributed import Client

from tests.cluster.loopback import Loopback, wait_until


class Cluster(Loopback):
    def __init__(self, folder):
        super().__init__(folder)
        self.client = Client(self.address, set_as_default=False)

    def living(self):
        return [worker for worker in self.workers if worker.poll() is None]

    def settle(self):
        wait_until(lambda: len(self.client.nthreads()) == len(self.living()))

    def searchers(self):
        return [child for worker in self.living() for child in worker.children()]

    def close(self):
        self.client.close(timeout=2)
        super().close()


@pytest.fixture(scope="module")
def _shared(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


@pytest.fixture
def cluster(_shared):
    """Two Dask workers, with any that the test before killed replaced."""
    for extra in _shared.living()[2:]:
        extra.kill()
        extra.wait()
    while len(_shared.living()) < 2:
        _shared.add_worker()
    _shared.settle()
    return _shared


@pytest.fixture
def empty_cluster(tmp_path):
    with Cluster(tmp_path / "dask") as cluster:
        yield cluster
