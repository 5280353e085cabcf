import pytest

from tests.faults.staging import HoldableServer


@pytest.fixture
def server(tmp_path):
    with HoldableServer(tmp_path) as running:
        yield running
