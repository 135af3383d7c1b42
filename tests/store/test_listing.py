"""A call sees the tables that were there when it began, and the next call sees any change."""

import os
import shutil
import time

import pytest

from tablebase import MissingTableError, Position, Tablebase, sample_boards
from tablebase.kernels.packed import PackedBoards
from tablebase.store import tables as listing

POSITION = Position.from_fen("q3/3n/4/1QR1 w")


def source_in(tables):
    return tables.analyse(POSITION, seconds=0).source


def set_time(folder, nanoseconds):
    os.utime(folder, ns=(nanoseconds, nanoseconds))


@pytest.fixture
def listings(monkeypatch):
    """Count the listings, none of which expires."""
    calls, table_names = [], listing.table_names
    monkeypatch.setattr(listing, "table_names", lambda path: calls.append(1) or table_names(path))
    monkeypatch.setattr(listing, "_LISTING_SECONDS", 10**6)
    return calls


def test_folder_is_listed_again_only_when_it_has_changed(copy_of, six_pieces, listings):
    tables = Tablebase(folder := copy_of("QRvQN"))
    set_time(folder, time.time_ns() - 10**10)
    for _ in range(3):
        tables.main_line(POSITION), tables.probe_boards([POSITION.array()]), source_in(tables)
    assert len(listings) == 1
    (folder / "QRvQN.h5").unlink()
    assert source_in(tables) == "search"
    with pytest.raises(MissingTableError):
        tables.probe_boards([POSITION.array()])
    shutil.copy(six_pieces / "QRvQN.h5", folder)
    assert source_in(tables) == "table"


@pytest.mark.parametrize(("age", "is_kept"), [(1, False), (3, True)])
def test_listing_is_not_kept_while_a_change_could_get_the_same_time(
    copy_of, listings, monkeypatch, age, is_kept
):
    tables = Tablebase(folder := copy_of("QRvQN"))
    set_time(folder, whole_seconds := 1_700_000_000 * 10**9)
    monkeypatch.setattr(time, "time_ns", lambda: whole_seconds + age * 10**9)
    tables.main_line(POSITION), tables.main_line(POSITION)
    assert len(listings) == (1 if is_kept else 2)


@pytest.mark.posix_only
def test_link_whose_disk_is_mounted_later_is_noticed(copy_of, six_pieces, tmp_path, monkeypatch):
    tables = Tablebase(folder := copy_of("QRvQ QNvQ"))
    (folder / "QRvQN.h5").symlink_to(tmp_path / "QRvQN.h5")
    set_time(folder, time.time_ns() - 10**10)
    assert source_in(tables) == "search"
    shutil.copy(six_pieces / "QRvQN.h5", tmp_path)
    monkeypatch.setattr(time, "monotonic", lambda now=time.monotonic: now() + 1.1)
    assert source_in(tables) == "table"


def test_close_during_a_call_does_not_change_its_result(tables, copy_of, six_pieces, monkeypatch):
    boards, distances = sample_boards(tables, 3000, pieces=5, dtq=range(7, 99), seed=1)
    ours = Tablebase(folder := copy_of("QRvQ"))
    source_in(ours)
    for table in six_pieces.glob("*.h5"):
        if not (folder / table.name).exists():
            (folder / table.name).hardlink_to(table)

    def close_first(packed, row, material=PackedBoards.material):
        ours.close()  # as another thread may, at any moment
        return material(packed, row)

    monkeypatch.setattr(PackedBoards, "material", close_first)
    assert (ours.probe_boards(boards) == distances).all()
