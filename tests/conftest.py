import collections
import gc

import pytest

from parsearch.backends.native import prepare
from parsearch.compiler import compilation
from tests.unoptimised import object_file


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all that the tests import


@pytest.fixture(scope="module")
def unoptimised(tmp_path_factory):
    """Halves each compile, for a module with many games and small searches. No other gets its programs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compilation, "object_file", object_file)
        patch.setattr(prepare, "_programs", collections.OrderedDict())
        patch.setenv("PARSEARCH_CACHE_DIR", str(tmp_path_factory.mktemp("unoptimised")))
        yield
