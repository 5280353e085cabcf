import gc
import os
import signal
from pathlib import Path

import pytest
from flask import Flask
from flask.testing import FlaskClient
from hypothesis import HealthCheck, settings

from webapp.store.folder import Store

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"
SLOWEST_FIRST = ("web", "faults", "browser", "product", "judges", "store")


class Owner(FlaskClient):
    """Every `app.test_client()` is one of these, and bears the access token. A plain `FlaskClient` is a stranger."""

    def __init__(self, app, *arguments, **options):
        super().__init__(app, *arguments, **options)
        self.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {app.extensions['store'].access_token}"


def pytest_configure():
    Flask.test_client_class = Owner
    # Hundreds of processes are started, and each would compile Twinsift anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # A shell's background job ignores Ctrl-C, and so would every process that a test starts.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a poll, a deadline or the disk."""
    return (yield) + 1


def is_slow_by_nature(item):
    if item.get_closest_marker("browser"):
        return item.path.name != "test_main_job.py"
    is_installing = item.path.name in ("test_install.py", "test_releases.py")
    return is_installing or item.path.parent.name == "faults" or bool(item.get_closest_marker("semantic"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in filter(is_slow_by_nature, items):
        item.add_marker(pytest.mark.slow)
    # The quick files come last, so that the workers finish together.
    rank = {folder: place for place, folder in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: rank.get(item.path.parent.name, len(rank)))


def pytest_collection_finish():
    """The garbage collector need not go over all the tests and their libraries again and again."""
    gc.freeze()


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    opened = Store.open(tmp_path_factory.mktemp("data"))
    yield opened
    opened.database.close()


@pytest.fixture(scope="session")
def shared():
    """The folder of labelled sets and real exports, which may not be committed."""
    if not SHARED.is_dir():
        pytest.skip("needs the third-party data in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def no_user_state(tmp_path_factory):
    """No test sees the user's keys, providers or cached verdicts, or can reach a real service."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.endswith(("_API_KEY", "_BASE_URL", "_WORKSPACE_ID"))]:
            patch.delenv(name)
        patch.setenv("TWINSIFT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        for service in "CROSSREF", "PUBMED", "OPENALEX":
            patch.setenv(f"TWINSIFT_{service}_URL", "nowhere://")
        yield
