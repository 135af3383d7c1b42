"""Standard streams that are closed, or cannot spell a name."""

import errno
import os
import subprocess
from pathlib import Path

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


@pytest.mark.posix_only
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this needs a device that is full")
@pytest.mark.parametrize("words", ["stats QvQ --plot {}", "check --count 1 --save {} -- true"])
def test_file_on_a_full_disk_is_named(tb, tmp_path, six_pieces, monkeypatch, words):
    monkeypatch.setenv("TB_TABLES", str(six_pieces))
    monkeypatch.chdir(tmp_path)
    Path("full.svg").symlink_to("/dev/full")
    result = tb(*words.format("full.svg").split())
    assert result.exit_code == 1
    assert result.stderr.endswith(f"Error: full.svg: {os.strerror(errno.ENOSPC)}\n")


@pytest.mark.posix_only
@pytest.mark.parametrize(
    ("arguments", "shell", "status", "name"),
    [
        (["check", "--games", GAMES / "sparse.txt", "--", "true"], "ulimit -f 4", 2, "input.txt"),
        (["list"], "ulimit -f 0; exec > list", 1, "Error: standard output"),
    ],
    ids=["input", "output"],
)
def test_file_over_the_size_limit_is_named(tmp_path, arguments, shell, status, name):
    # Python would cache its compiled modules cut short.
    result = run_tb(*arguments, shell=f"cd '{tmp_path}'; {shell}", PYTHONDONTWRITEBYTECODE="1")
    assert result.returncode == status
    assert result.stderr.endswith(f"{name}: {os.strerror(errno.EFBIG)}\n")


def test_name_outside_the_outputs_encoding_is_still_shown(copy_of):
    command = [*TB, "list", "--tables", copy_of("QvQ", "表")]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "表".encode() in shown or rb"\u8868" in shown
