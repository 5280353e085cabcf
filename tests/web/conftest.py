import pytest

from tests.browser.library import SEARCHES
from tests.web.visitor import Visitor
from webapp.store.folder import Store
from webapp.web.app import create_app


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    store = Store.open(tmp_path_factory.mktemp("data"))
    yield create_app(store)
    store.database.close()


@pytest.fixture
def user(app):
    return Visitor(app)


@pytest.fixture
def papers(user):
    """A finished project of the two overlapping searches."""
    user.start_with(SEARCHES)
