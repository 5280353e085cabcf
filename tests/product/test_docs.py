import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import twinsift
from webapp import kinds
from webapp.batch.outputs import exports
from webapp.cli.main import COMMANDS, build_parser
from webapp.common import limits

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


def test_every_export_and_public_name_is_documented():
    names = [*twinsift.__all__, *(name for kind in kinds.every() for name in exports(kind))]
    assert [name for name in names if f"`{name}" not in text("docs/python.md") + text("docs/http.md")] == []


def test_every_limit_is_stated():
    for name, value in vars(limits).items():
        if name.isupper():
            spellings = f"{value:,} ", f"{value:,},", f"{value / (1 << 30):g} GiB", f"{value / (1 << 20):g} MiB"
            assert any(spelling in text("docs/data.md") for spelling in spellings), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.name == "README.md" or f"(docs/{page.name})" in text("README.md")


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
