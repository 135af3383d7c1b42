"""What each command says when memory runs out."""

import re
import sys

import pytest
import tablebase_cli
from support import ROOT, run_tb


@pytest.mark.parametrize("name", tablebase_cli.COMMANDS)
def test_message_names_only_options_that_the_command_has(tb, monkeypatch, name):
    def run_out(*_):
        raise MemoryError

    help_page = tb(name, "--help").stdout
    monkeypatch.setattr(tablebase_cli.main.get_command(None, name), "parse_args", run_out)
    result = tb(name)
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: out of memory")
    assert set(re.findall("--[a-z]+", result.stderr)) == set(
        re.findall(r"(?m)^  (?:-j, )?(--jobs|--memory)\b", help_page)
    )
    assert ("tables are kept" in result.stderr) == (name == "build")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
@pytest.mark.parametrize(
    "arguments",
    [
        ["verify", "QvQ"],
        ["find", "QvQ"],
        ["query", "--build", ROOT / "data" / "games.txt"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_no_room_for_numpy_gives_our_message(copy_of, arguments):
    """OpenBLAS would end the process under this limit."""
    result = run_tb(*arguments, shell="ulimit -v 80000", TB_TABLES=str(copy_of("QvQ")))
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("Error: out of memory")
