import pytest

from tests.cli.conftest import folder, twinsift  # noqa: F401
from tests.lookups.stand_in import Services
from tests.store.bench import Bench
from webapp.lookups import client
from webapp.lookups import services as real


@pytest.fixture
def services(monkeypatch):
    monkeypatch.setattr(real, "SLOWNESS", 0)
    monkeypatch.setattr(client, "FIRST_PAUSE", 0)
    with Services() as stand_in:
        for name, address in stand_in.environment.items():
            monkeypatch.setenv(name, address)
        yield stand_in


@pytest.fixture
def bench(store):
    return Bench(store)
