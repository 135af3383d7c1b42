"""Every file that the product writes appears whole or not at all."""

import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import GAMES, PATIENCE, run_tb

from tablebase import Position, write_games

pytestmark = pytest.mark.posix_only
GAME, TEXT = (Position.from_fen("q3/4/4/1Q2 w"), 1), "1\n1 1 1\nQ B 1\nQ A 4\n"
COPY = "import sys, tablebase as tb; tb.write_games(sys.argv[2], tb.read_games(sys.argv[1]))"


def copy_games(source, target, shell, **options):
    command = ["bash", "-c", f'{shell}; exec "$@"', "bash", sys.executable, "-BPc", COPY]
    return subprocess.run([*command, source, target], timeout=PATIENCE, **options)


def test_game_file_that_cannot_be_written_whole_stays_as_it_was(tmp_path):
    (path := tmp_path / "games.txt").write_bytes(before := (GAMES / "sparse.txt").read_bytes())
    result = copy_games(path, path, "ulimit -f 4", capture_output=True, text=True)
    assert f"InputError: cannot write {path}" in result.stderr
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_plot_that_cannot_be_written_whole_stays_as_it_was(tmp_path, six_pieces):
    (path := tmp_path / "plot.png").write_text("old")
    words = "stats", "QvQ", "--plot", path, "--tables", six_pieces
    result = run_tb(*words, shell="ulimit -f 4", PYTHONDONTWRITEBYTECODE="1")
    assert (result.returncode, f"Error: {path}: " in result.stderr) == (1, True)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_link_is_followed_and_the_mode_is_kept(tmp_path):
    (target := tmp_path / "target").touch(0o640)
    (link := tmp_path / "link").symlink_to(target)
    write_games(link, [GAME])
    assert (link.is_symlink(), target.read_text()) == (True, TEXT)
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_read_only_file_is_not_replaced(tmp_path, unprivileged):
    (path := tmp_path / "games.txt").touch(0o444)
    result = copy_games(GAMES / "sparse.txt", path, unprivileged, capture_output=True, text=True)
    assert ("Permission denied" in result.stderr, path.read_text()) == (True, "")


def test_pipe_is_written_to_directly(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as reader:
        text = reader.submit(pipe.read_text)
        write_games(pipe, [GAME])
    assert (text.result(), pipe.is_fifo()) == (TEXT, True)


def test_standard_output_that_is_a_file_keeps_what_it_holds(tmp_path):
    (source := tmp_path / "games.txt").write_text(TEXT)
    (log := tmp_path / "log").write_text("before\n")
    with log.open("a") as output:
        copy_games(source, "/dev/stdout", "true", stdout=output, check=True)
    assert log.read_text() == f"before\n{TEXT}"
