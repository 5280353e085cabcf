import pytest

from tests.store.bench import Bench
from webapp.store.folder import Store


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    opened = Store.open(tmp_path_factory.mktemp("data"))
    yield opened
    opened.database.close()


@pytest.fixture
def bench(store):
    return Bench(store)
