import pytest

from tests.store.bench import Bench


@pytest.fixture
def bench(store):
    return Bench(store)
