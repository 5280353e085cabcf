"""Each page, full of awkward text, in both themes and at both widths."""

import re
from itertools import product

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.library import DUNES, GLACIERS, LICHENS, OTTERS, WRENS, as_csv, as_json, as_ris
from webapp import kinds
from webapp.web.pages.projects import _example_file

MARKUP = "<img data-planted src=x onerror=alert(1)>"
AWKWARD = f"{MARKUP}{'W' * 60}"
SERIOUS_FINDINGS = """async (options) => (await axe.run({resultTypes: ["violations"], ...options})).violations
    .filter((found) => ["serious", "critical"].includes(found.impact))
    .flatMap((found) => found.nodes.map((node) => `${found.id}: ${node.html}`))"""
# The dark theme changes nothing but colours, so only the rules on colour are run again.
THEMES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}

# Each page, and whether its main part shows a name or a record.
PAGES = {
    "/": True,
    "/files": True,
    "/files/3/columns": True,
    "/files/1": True,
    "/report/known": False,
    "/report/changed": False,
    "/look-up": False,
    "/zotero/read": False,
    "/clusters": True,
    "/clusters/1": True,
    "/clusters/3": True,
    "/clusters/3/split?along=yes": True,
    "/set-aside": True,
    "/set-aside/new?year=..2030": True,
    "/studies": True,
    "/studies/1?q=dune": True,
    "/records/1": True,
    "/check": True,
    "/check?show=rest": True,
    "/check/apart": True,
    "/check/model": False,
    "/review": True,
    "/review/list": True,
    "/review/bulk": True,
    "/judge?judge=openai&base_url=http://127.0.0.1:{port}&model=any": False,
    "/compare?a=3&q=wrens": True,
    "/pairs/1/3": True,
    "/report": True,
    "/spot-check": True,
    "/export": False,
    "/history": True,
    "/history/{bulk}": True,
    "/changes": True,
    "/settings": True,
    "/delete": True,
}


@pytest.fixture(scope="module")
def awkward(server):
    """A project whose name, files, sources, records and notes all look like HTML, and are too long for a phone."""
    papers = [p._replace(title=f"{p.title} {AWKWARD}", authors=MARKUP) for p in (WRENS, OTTERS, GLACIERS)]
    project = server.create(AWKWARD)
    server.upload(f"{project}/files", {f"{AWKWARD}.json": as_json(*papers, LICHENS)})
    server.wait(project)
    later = {
        f"{MARKUP}.ris": as_ris(*papers[:2], DUNES),
        f"{MARKUP}.csv": as_csv(*papers, header=[f"{MARKUP} {n}" for n in range(7)]),
        f"{MARKUP}.pdf": b"%PDF-1.7\n\x00",
    }
    server.upload(f"{project}/files", later)
    server.wait(project)
    server.post(f"{project}/pairs/1/7", verdict="different", note=AWKWARD)
    server.post(f"{project}/pairs/3/7", verdict="same")
    shown = re.search(r'name="shown" value="(\w+)"', server.get(f"{project}/review/bulk?pairs=merges").text)[1]
    server.post(f"{project}/review/bulk?pairs=merges", verdict="same", shown=shown)
    server.post(f"{project}/spot-check", size=2, seed=1)
    server.post(f"{project}/studies/1/add", other=2)
    server.post(f"{project}/studies/1/name", name=AWKWARD)
    preview = f"{project}/set-aside/new?year=..1900"
    server.post(preview, reason=AWKWARD, seen=re.search(r'name="seen" value="(\w*)"', server.get(preview).text)[1])
    return project


def faults(page):
    page.evaluate(Axe().axe_script)
    found = ["markup became an element"] * page.locator("[data-planted]").count()
    for width, theme in product((375, 1280), THEMES):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=theme)
        found += [f"{width} {theme}: {finding}" for finding in page.evaluate(SERIOUS_FINDINGS, THEMES[theme])]
        if page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth"):
            found.append(f"{width} {theme}: the page scrolls sideways")
    return found


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.partition("&")[0])
def test_a_projects_page_is_accessible_fits_the_screen_and_keeps_text_as_text(page, server, awkward, path):
    bulk = re.search(r'/history/(\d+)"', server.get(f"{awkward}/history").text)[1]
    assert page.goto(awkward + path.format(port=server.port, bulk=bulk)).ok
    expect(page.get_by_role("main" if PAGES[path] else "banner")).to_contain_text(MARKUP)
    assert faults(page) == []


@pytest.mark.parametrize("kind", ["claims", "checklist", "review"])
def test_so_are_the_pages_of_the_other_kinds(user, page, server, kind):
    project = user.project = server.create(f"Every page of {kind}", kind)
    server.post(f"{project}/settings", local_models="off")
    examples = [_example_file(example) for example in kinds.get(kind).example]
    server.upload(f"{project}/files", {file.name: file.start(1 << 20) for file in examples})
    server.wait(project)
    server.post(f"{project}/pairs/1/4", verdict="same")
    for path in ("/", "/files", "/review", "/review/list", "/check", "/check/apart", "/clusters", "/clusters/1"):
        user.open(path)
        assert faults(page) == [], path
    for path in ("/clusters/1/split?b=4", "/pairs/1/4", "/report", "/export", "/settings"):
        assert page.goto(project + path).ok
        assert faults(page) == [], path


def test_so_is_the_list_of_projects(page, awkward):
    page.goto("/")
    expect(page.get_by_role("main")).to_contain_text(MARKUP)
    assert faults(page) == []


def test_so_is_an_error_page(user, page, awkward):
    user.expect_refusal(400)
    page.goto(f"{awkward}/clusters?sort={MARKUP}")
    expect(page.get_by_role("main")).to_contain_text("<img data-planted")
    assert faults(page) == []


def test_so_is_a_message(user, page, awkward):
    page.goto(f"{awkward}/settings")
    page.get_by_label("Your name").fill(AWKWARD)
    user.press("Save name")
    expect(user.messages).to_contain_text(MARKUP)
    assert faults(page) == []


def test_these_checks_notice_a_faulty_page(page):
    page.set_content('<p data-planted style="width: 2000px; color: #eee">Faint and wide</p>')
    found = " ".join(faults(page))
    assert "markup became" in found and "color-contrast" in found and "scrolls sideways" in found
