"""A folder that is mistyped or cluttered."""

import errno
import os

import pytest

from tablebase import Position, Tablebase

FEN = "4/4/2q1/QR2 w"


@pytest.mark.posix_only
def test_looping_link_stops_only_what_needs_it(tb, copy_of):
    folder = copy_of("QRvQ")
    for name in ("loop", "loop.h5"):
        (folder / name).symlink_to(name)
    for command in (["list"], ["probe", FEN], ["build", "QBvQ"], ["verify"]):
        assert tb(*command, "--tables", folder).exit_code == 0
    (folder / "QNvQ.h5").symlink_to("QNvQ.h5")
    result = tb("probe", "4/4/2q1/QN2 w", "--tables", folder)
    assert (result.exit_code, os.strerror(errno.ELOOP) in result.stderr) == (1, True)


@pytest.mark.parametrize("command", [["query"], ["probe", FEN], ["list"], ["stats"], ["verify"]])
def test_folder_without_tables_gets_a_warning(tb, tmp_path, command):
    (tmp_path / "model.h5").touch()
    for folder, fault in [(tmp_path / "typo", "does not exist"), (tmp_path, "holds no tables")]:
        result = tb(*command, "--tables", folder, stdin=FEN)
        assert result.stderr.startswith(f"Warning: the folder {folder} {fault}\n")


def test_warning_names_the_variable_and_spares_the_default_folder(tb, tmp_path, monkeypatch):
    monkeypatch.setenv("TB_TABLES", str(tmp_path / "typo"))
    assert "typo (from TB_TABLES) does not exist" in tb("list").stderr
    monkeypatch.delenv("TB_TABLES")
    assert tb("list").stderr == ""


def test_no_warning_where_tables_are_there_or_about_to_be(tb, tmp_path):
    game = "1\n1 1 1\nQ A 1\nQ B 3\n"
    for command, name in [(["build", "QvQ"], "a"), (["query", "--build"], "b"), (["query"], "a")]:
        result = tb(*command, "--tables", tmp_path / name, stdin=game)
        assert (result.exit_code, "Warning" in result.stderr) == (0, False)


@pytest.mark.posix_only
def test_user_without_a_home_needs_none(tb, tmp_path, monkeypatch):
    def unknown_user(uid):
        raise KeyError(uid)

    for name in ("HOME", "XDG_DATA_HOME", "TB_TABLES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_DATA_DIRS", str(tmp_path))
    monkeypatch.setattr("pwd.getpwuid", unknown_user)
    monkeypatch.chdir(tmp_path)
    assert tb("query", stdin="1\n1 1 1\nQ A 1\nQ B 2\n").stdout == "YES\n"
    assert (
        f"`tb build QRvQ --tables {tmp_path}/given`"
        in tb("stats", "QRvQ", "--tables", "given").stderr
    )
    assert "no home directory" in tb("build", "QvQ", "--tables", "~/tables").stderr
    assert tb("build", "QvQ").exit_code == 0
    assert list(tmp_path.glob("**/*.h5")) == [tmp_path / "queen-tablebase" / "QvQ.h5"]


@pytest.mark.parametrize("address", ["s3://bucket/tables", "file:///tmp/tables"])
def test_address_is_refused(tb, tmp_path, monkeypatch, address):
    monkeypatch.chdir(tmp_path)
    result = tb("build", "QvQ", "--tables", address)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert f"{address} is an address" in result.stderr
    assert "Mount it" in result.stderr


def test_relative_folder_stays_the_one_that_was_opened(copy_of, tables, monkeypatch):
    folder, position = copy_of("QRvQ"), Position.from_fen(FEN)
    monkeypatch.chdir(folder.parent)
    opened = Tablebase(folder.name)
    monkeypatch.chdir(folder)
    assert opened.probe(position) == tables.probe(position)
    assert opened.analyse(position).source == "table"
