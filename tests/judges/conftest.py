from contextlib import ExitStack

import pytest

from tests.judges.making import KEYS
from tests.judges.stand_in import StandIn


@pytest.fixture(autouse=True)
def servers(monkeypatch, tmp_path):
    """Every provider's address is a stand-in of this test's own, so that no test can reach a real one."""
    monkeypatch.setenv("TWINSIFT_CACHE_DIR", str(tmp_path / "cache"))
    with ExitStack() as stack:
        started = {name: stack.enter_context(StandIn()) for name in KEYS}
        for name, server in started.items():
            monkeypatch.setenv(f"{name.upper()}_BASE_URL", server.url)
        yield started


@pytest.fixture
def keys(monkeypatch):
    for name, key in KEYS.items():
        monkeypatch.setenv(f"{name.upper()}_API_KEY", key)
