"""Standard streams that are closed, or cannot spell a name."""

import os
import subprocess

import pytest
from support import GAMES, TB, finish, run_tb, same_tables, start_tb


@pytest.mark.posix_only
def test_closed_input_is_an_empty_one():
    result = run_tb("query", shell="exec <&-")
    assert result.returncode == 2
    assert "Error: standard input" in result.stderr


@pytest.mark.posix_only
@pytest.mark.parametrize("closed", ["2>&-", "<&- >&- 2>&-"])
def test_build_builds_with_closed_streams(tmp_path, six_pieces, closed):
    assert run_tb("build", "QRvQ", "--tables", tmp_path, shell=f"exec {closed}").returncode == 0
    assert same_tables(tmp_path, six_pieces)


def test_reader_that_leaves_early_ends_the_command_quietly(six_pieces):
    process = start_tb("query", GAMES / "crowded.txt", "--tables", six_pieces)
    process.stdout.close()
    process.stdout = None
    result = finish(process)
    assert (result.returncode, result.stderr) == (141, "")


def test_name_outside_the_outputs_encoding_is_still_shown(copy_of):
    command = [*TB, "list", "--tables", copy_of("QvQ", "表")]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "表".encode() in shown or rb"\u8868" in shown
