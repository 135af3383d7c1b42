"""The cache keeps its own bound, reads a header once, and notices a table that was replaced."""

import multiprocessing
import shutil
import threading

import pytest
from support import PATIENCE, damage_values

from tablebase import DamagedTableError, Position, Tablebase
from tablebase.game.material import parse_material, tables_up_to
from tablebase.store.reader import TableFile
from tablebase.store.tables import Tables

QR_V_QN = parse_material("QRvQN")
POSITION = Position.from_fen("q3/3n/4/1QR1 w")
MEGABYTE = 10**6
FEW_TABLES = 20_000  # bytes


def replace(path, source, change=lambda _: None):
    """Put a new file under the name, as a build or a download does."""
    new = shutil.copy(source, path.with_suffix(".new"))
    change(new)
    new.replace(path)


def held_by(cache):
    """Add up the open tables, without trusting the cache's own count."""
    return sum(table.bytes_held for table in cache._open.values())


def count_calls(monkeypatch, name):
    calls, method = [], getattr(TableFile, name)
    monkeypatch.setattr(TableFile, name, lambda *given: calls.append(1) or method(*given))
    return calls


def test_bound_holds_while_tables_are_only_opened(six_pieces):
    cache, opened = Tables(six_pieces, FEW_TABLES), 0
    for table in tables_up_to(5):
        opened += sum(side.bytes_held for side in cache.halves(table))
        assert 0 < held_by(cache) == cache.bytes_held <= FEW_TABLES
    assert opened > 3 * FEW_TABLES


def test_bound_holds_when_chunks_load_after_the_last_call(six_pieces):
    cache = Tables(six_pieces, MEGABYTE // 5)
    table = parse_material("QRBvQRN")
    white, _ = cache.halves(table)
    assert cache.halves(table)[0] is white
    white.load_chunks()
    assert white.bytes_held > MEGABYTE // 5 >= held_by(cache)
    assert cache.halves(table)[0] is not white


def test_table_used_longest_ago_is_dropped_first(six_pieces):
    cache = Tables(six_pieces, FEW_TABLES)
    used, forgotten, *others = tables_up_to(5)
    kept, dropped = cache.halves(used), cache.halves(forgotten)
    for table in others:
        cache.halves(table)
        assert cache.halves(used) is kept
    assert cache.halves(forgotten) is not dropped


def test_header_is_read_once_and_again_when_the_file_is_new(copy_of, six_pieces, monkeypatch):
    reads = count_calls(monkeypatch, "summary")
    cache = Tables(copy_of("QRvQN"), MEGABYTE)
    assert cache.summary(QR_V_QN) is cache.summary(QR_V_QN)
    assert len(reads) == 1
    replace(cache.folder / "QRvQN.h5", six_pieces / "QRvQ.h5")
    with pytest.raises(DamagedTableError, match="it holds the table 'QRvQ'"):
        cache.summary(QR_V_QN)


def test_reading_a_new_files_header_forgets_the_old_values(copy_of, six_pieces):
    cache = Tables(copy_of("QRvQN"), MEGABYTE)
    before = cache.probe(POSITION)
    replace(cache.folder / "QRvQN.h5", six_pieces / "QRvQN.h5", damage_values)
    assert cache.probe(POSITION) == before  # a probe of loaded values asks the disk nothing
    cache.summary(QR_V_QN)
    with pytest.raises(DamagedTableError):
        cache.probe(POSITION)


def test_reading_a_chunk_notices_a_new_file(tables, copy_of, six_pieces):
    cache = Tables(copy_of("QRvQN"), MEGABYTE)
    cache.halves(QR_V_QN)
    replace(cache.folder / "QRvQN.h5", six_pieces / "QRvQ.h5")
    with pytest.raises(DamagedTableError, match="it holds the table 'QRvQ'"):
        cache.probe(POSITION)
    replace(cache.folder / "QRvQN.h5", six_pieces / "QRvQN.h5")
    assert cache.probe(POSITION) == tables.probe(POSITION)


@pytest.mark.posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_child_forked_while_threads_probe_can_probe(six_pieces):
    tables, stop = Tablebase(six_pieces, cache_bytes=1), threading.Event()  # each probe opens
    expected = tables.probe(POSITION)

    def probe_until_stopped():
        while not stop.is_set():
            tables.probe(POSITION)

    def probe_once():
        assert tables.probe(POSITION) == expected

    threads = [threading.Thread(target=probe_until_stopped) for _ in range(4)]
    for thread in threads:
        thread.start()
    try:
        for _ in range(10):
            child = multiprocessing.get_context("fork").Process(target=probe_once)
            child.start()
            child.join(PATIENCE)
            child.kill()
            assert child.exitcode == 0
    finally:
        stop.set()
        for thread in threads:
            thread.join()
