import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import twinsift
from benchmarks import pictures
from tests import chromium
from webapp import kinds
from webapp.batch.outputs import exports
from webapp.cli.main import COMMANDS, build_parser
from webapp.common import limits

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text(name), re.DOTALL)


def flags(command):
    return {flag for action in build_parser(command)._actions for flag in action.option_strings} - {"-h"}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_covers_every_flag(command):
    assert flags(command) - set(re.findall(r"`(--?[a-z][\w-]*)", text("docs/commands.md"))) == set()


def test_the_reference_names_no_flag_that_does_not_exist():
    assert set(re.findall(r"--[a-z][\w-]*", text("docs/commands.md"))) <= set().union(*map(flags, COMMANDS))


def test_every_public_name_is_documented():
    assert [name for name in twinsift.__all__ if f"`{name}" not in text("docs/python.md")] == []


def test_the_page_of_outputs_lists_each_output_once():
    listing = text("docs/outputs.md").partition("## What a command writes")[0]
    first_cells = re.findall(r"^\| (`.*?) \|", listing, re.MULTILINE)
    listed = re.findall(r"`(.*?)`", " ".join(first_cells))
    assert sorted(listed) == sorted({name for kind in kinds.every() for name in exports(kind)})


def test_every_limit_is_stated():
    for name, value in vars(limits).items():
        if name.isupper():
            spellings = f"{value:,} ", f"{value:,},", f"{value / (1 << 30):g} GiB", f"{value / (1 << 20):g} MiB"
            assert any(spelling in text("docs/data.md") for spelling in spellings), name


def anchors(page):
    """The names that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not leads_somewhere(page, link)] == []
    assert page.name == "README.md" or f"({page.relative_to(ROOT).as_posix()})" in text("README.md")


def test_the_pictures_that_are_shown_are_those_that_the_script_takes():
    shown = {name for page in PAGES for name in re.findall(r"([\w-]+\.png)\)", page.read_text(encoding="utf-8"))}
    assert shown == {picture.file for picture in pictures.PICTURES} == {path.name for path in pictures.FOLDER.iterdir()}


@pytest.mark.browser
def test_the_script_takes_a_different_picture_of_each_page(tmp_path):
    if not chromium.find():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium: run `playwright install chromium`")
    subprocess.run([sys.executable, "-m", "benchmarks.pictures", tmp_path], cwd=ROOT, check=True)
    assert len({(tmp_path / picture.file).read_bytes() for picture in pictures.PICTURES}) == len(pictures.PICTURES)


def test_the_readmes_commands_run(tmp_path):
    example = Path("webapp/kinds/papers/example")
    shutil.copytree(ROOT / example, tmp_path / example)
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines() if line.startswith("twinsift")]
    assert lines
    for line in lines:
        program, *words = shlex.split(line, comments=True)
        command = [Path(sysconfig.get_path("scripts"), program), *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert "Verified" in done.stderr


def test_the_python_example_runs(tmp_path):
    (example,) = blocks("docs/python.md", "python")
    subprocess.run([sys.executable, "-c", example], cwd=tmp_path, check=True)
    assert (tmp_path / "merged_results.ris").read_text(encoding="utf-8").count("TY  - ") == 1
