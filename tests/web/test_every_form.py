"""Every page is opened and every form is sent, unchanged and with each value changed, on full records."""

import json

import pytest

from tests.browser.library import BEES, KELP, as_ris
from tests.judges.stand_in import StandIn as Model
from tests.lookups.conftest import services  # noqa: F401
from tests.rich import FULL_SEARCHES, full_paper
from tests.samples import as_json
from tests.web.walk import Walk
from tests.zotero.stand_in import StandIn as Zotero
from webapp import kinds
from webapp.store.folder import Store
from webapp.web.app import create_app
from webapp.web.pages.projects import _example_file

pytestmark = pytest.mark.slow

WHOLE = as_ris(BEES, KELP)
TROUBLED = {"cut.ris": WHOLE[:-60], "notes.pdf": b"%PDF-1.7\n\x00", "table.csv": b"a,b\nHoverflies in winter,2020\n"}
# Each shows only in a state that needs a test of its own, which it has.
IN_OTHER_STATES = {
    "runs.status",
    "runs.cancel",
    "files.read_outdated_again",
    "review.accept_learned",
    "zotero.send",
    "zotero.answer",
    "zotero.forget",
    "zotero.confirm_forgetting",
    "zotero.look",
    "zotero.read",
    "files.make_own_project",
    "exports.follow_up",
}


@pytest.fixture
def user(tmp_path, services):  # noqa: F811
    store = Store.open(tmp_path)
    with Zotero() as zotero:
        yield Walk(create_app(store), zotero)
    store.database.close()


def walk(user, *more_pages):
    """Brings the project to where most of its forms show, and then goes everywhere."""
    merge = next(one for one in user.log()["decisions"] if one["verdict"] == "merge")
    user.open("/review/bulk?pairs=merges")
    user.press("Accept")
    user.undo()
    user.post("/spot-check", size=2, seed=1)
    emitted = user.get(f"{user.project}/judge/pairs.json").data
    verdicts = [{"i": one["i"], "j": one["j"], "decision": "no"} for one in json.loads(emitted)["pairs"]]
    user.files = {
        "files": {"more.json": as_json([full_paper(3, volume="7")])},
        "file": {"copy.twinsift": user.get(f"{user.project}/project.twinsift").data},
        "replace file": {"whole.ris": WHOLE},
        "pairs": {"pairs.json": emitted},
        "verdicts": {"verdicts.json": as_json(verdicts)},
    }
    with Model() as model:
        pages = (
            f"/judge?judge=openai&base_url={model.url}&model=any",
            f"/clusters/{merge['a']}",
            f"/clusters/{merge['a']}/split?b={merge['b']}",
            "/review/learned",
            "/files/2",
            *more_pages,
        )
        user.everywhere("/", *(user.project + page for page in pages))


def test_every_form_works_on_full_records(user):
    first, second = ({name: content} for name, content in FULL_SEARCHES.items())
    user.start_with(first)
    user.press("Start an update")
    user.upload(second | TROUBLED)
    user.post("/searches", name="Grey literature")
    user.post("/clusters/chosen", paper=[1, 2], do="study")
    walk(user, "/studies/1")
    every = {rule.endpoint for rule in user.client.application.url_map.iter_rules()}
    assert {one for one in every - user.endpoints if not one.startswith(("api.", "static"))} == IN_OTHER_STATES


@pytest.mark.parametrize("kind", ["papers", "checklist"])
def test_every_form_works_on_an_example_project(user, kind):
    examples = map(_example_file, kinds.get(kind).example)
    user.start_with({file.name: file.start(1 << 20) for file in examples}, kind)
    walk(user)


def test_every_form_works_on_a_real_search(user, shared):
    user.start_with({path.name: path.read_bytes() for path in (shared / "data/searches/syndemics").iterdir()})
    # A hundred runs of this size would take minutes, and the other walks perform theirs.
    user.performs_runs = False
    walk(user)
