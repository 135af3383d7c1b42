"""Every example in the README, the docs and the docstrings runs, and prints what it shows."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import PATIENCE, ROOT
from tablebase_cli import COMMANDS, main

import tablebase
from tablebase import Position, find, marbles
from tablebase import tablebase as tablebase_module
from tablebase.game import position

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
# Where each command is described: its pages, and its heading if it shares a page.
SECTIONS = {
    "build": (["building", "cluster"], None),
    "query": (["answers"], "tb query"),
    "probe": (["answers"], "tb probe"),
    "find": (["finding"], None),
    "generate": (["testing"], "Generating a file"),
    "check": (["testing"], None),
    "stats": (["statistics"], None),
    "list": (["commands"], "tb list"),
    "verify": (["verifying"], None),
    "serve": (["explorer"], None),
    "marbles": (["commands"], "tb marbles"),
}


def blocks(language):
    found = {
        page.name: re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
        for page in PAGES
    }
    return [pytest.param("".join(texts), id=name) for name, texts in found.items() if texts]


@pytest.fixture
def as_a_reader(six_pieces, tmp_path, monkeypatch):
    """Stand where a reader does after `make demo`."""
    shutil.copytree(ROOT / "data", tmp_path / "data")
    (tmp_path / "tables").mkdir()
    for table in six_pieces.glob("*.h5"):
        (tmp_path / "tables" / table.name).hardlink_to(table)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TB_TABLES", str(tmp_path / "tables"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.posix_only
@pytest.mark.usefixtures("as_a_reader")
@pytest.mark.parametrize("session", blocks("console"))
def test_shell_examples(session):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.M):
        result = subprocess.run(
            command,
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
        )
        assert doctest.OutputChecker().check_output(shown, result.stdout, FLAGS), result.stdout
        assert bool(result.returncode) == ("Error:" in shown), command


@pytest.mark.usefixtures("as_a_reader")
@pytest.mark.parametrize("session", blocks("pycon"))
def test_python_examples(session):
    examples = doctest.DocTestParser().get_doctest(session, {}, "docs", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=FLAGS).run(examples)
    assert (failed, bool(attempted)) == (0, True)


@pytest.mark.parametrize("module", [find, marbles, position, tablebase_module])
def test_docstring_examples(module, tables):
    failed, attempted = doctest.testmod(module, extraglobs={"tables": tables, "Position": Position})
    assert (failed, bool(attempted)) == (0, True)


def anchors_of(page):
    """Name the headings as GitHub does."""
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower() for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), file


def text_of(*names):
    return "".join((ROOT / "docs" / f"{name}.md").read_text("utf-8") for name in names)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_documented_in_its_commands_section(command):
    pages, heading = SECTIONS[command]
    text = text_of(*pages)
    if heading:
        text = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    options = {
        max(option.opts, key=len)
        for option in main.get_command(None, command).params
        if option.param_type_name == "option"
    }
    named = set(re.findall(r"--[a-z-]+", text))
    assert options - named - {"--tables"} == set()  # commands.md describes that one for all


def test_every_public_name_is_documented_with_the_api():
    code = re.findall(r"```.*?```|`.*?`", text_of("api", "statistics"), re.S)
    assert set(tablebase.__all__) - set(re.findall(r"\w+", " ".join(code))) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_shows_only_dots(page):
    only_dots = r"^(?:\$|>>>) .*\n\.\.\.\n(?=\$ |>>> |```|\n)"
    assert re.findall(only_dots, page.read_text("utf-8"), re.M) == []
