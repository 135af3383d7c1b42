"""Tables and folders that are links, as when they are spread over disks, and their permissions."""

import stat

import pytest
from support import damage_values, same_tables

from tablebase import build

pytestmark = pytest.mark.posix_only

GAME = "1 2 1 9 Q A 1 R B 1 Q C 2"


def move_to(disk, path):
    disk.mkdir(exist_ok=True)
    target = path.rename(disk / path.name)
    path.symlink_to(target)
    return target


@pytest.mark.parametrize("name", ["QRvQ.h5", ""], ids=["table", "folder"])
def test_broken_link_is_named_and_left_alone(tb, six, copy_of, tmp_path, name):
    folder = copy_of("QRvQ")
    link = folder / name
    target = move_to(tmp_path / "disk", link)
    target.parent.rename(tmp_path / "unmounted")
    named = f"{link} is a link to {target}, which is not there"
    assert named in tb("list", "--tables", folder).output
    for words in ("verify", "build QRvQN", "build --repair", "build --dry-run", "stats QRvQ"):
        result = tb(*words.split(), "--tables", folder)
        assert (result.exit_code, named in result.output) == (1, True), words
    (tmp_path / "game").write_text(GAME)
    searched = tb("query", tmp_path / "game", "--tables", folder)
    assert (searched.exit_code, searched.stdout) == (0, six("query", tmp_path / "game").stdout)
    assert link.is_symlink()
    assert not target.parent.exists()


@pytest.mark.parametrize("is_link", [False, True])
def test_repair_keeps_the_link_and_the_mode(copy_of, six_pieces, tmp_path, is_link):
    path = copy_of("QRvQN") / "QRvQ.h5"
    target = move_to(tmp_path / "disk", path) if is_link else path
    damage_values(target)
    target.chmod(0o640)
    assert build(folder=path.parent, repair=True).repaired == ["QRvQ"]
    assert (path.is_symlink(), stat.S_IMODE(target.stat().st_mode)) == (is_link, 0o640)
    assert same_tables(path.parent, six_pieces)
    assert same_tables(target.parent, six_pieces)


def test_repair_spares_another_table_that_a_link_leads_to(copy_of, six_pieces):
    folder = copy_of("QRvQN")
    (folder / "QRvQ.h5").unlink()
    (folder / "QRvQ.h5").symlink_to("QNvQ.h5")
    assert build(folder=folder, repair=True).repaired == ["QRvQ"]
    assert same_tables(folder, six_pieces)


def test_report_keeps_a_relative_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = build("QvQ", folder="small")
    monkeypatch.chdir(tmp_path.parent)
    assert report.folder.samefile(tmp_path / "small")
