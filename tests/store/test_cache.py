"""The cache keeps its own bound, reads a header once, and notices a table that was replaced."""

import multiprocessing
import shutil
import subprocess
import sys
import threading
from collections import Counter

import pytest
from support import PATIENCE, damage_values

from tablebase import DamagedTableError, Position, Tablebase, sample_boards
from tablebase.game.material import parse_material, tables_up_to
from tablebase.store.cache import TableCache
from tablebase.store.reader import TableFile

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
    cache, opened = TableCache(six_pieces, FEW_TABLES), 0
    for table in tables_up_to(5):
        opened += sum(side.bytes_held for side in cache.halves(table))
        assert 0 < held_by(cache) == cache.bytes_held <= FEW_TABLES
    assert opened > 3 * FEW_TABLES


def test_bound_holds_when_chunks_load_after_the_last_call(six_pieces):
    cache = TableCache(six_pieces, MEGABYTE // 5)
    table = parse_material("QRBvQRN")
    white, _ = cache.halves(table)
    assert cache.halves(table)[0] is white
    white.load_chunks()
    assert white.bytes_held > MEGABYTE // 5 >= held_by(cache)
    assert cache.halves(table)[0] is not white


def test_table_used_longest_ago_is_dropped_first(six_pieces):
    cache = TableCache(six_pieces, FEW_TABLES)
    used, forgotten, *others = tables_up_to(5)
    kept, dropped = cache.halves(used), cache.halves(forgotten)
    for table in others:
        cache.halves(table)
        assert cache.halves(used) is kept
    assert cache.halves(forgotten) is not dropped


def test_header_is_read_once_and_again_when_the_file_is_new(copy_of, six_pieces, monkeypatch):
    reads = count_calls(monkeypatch, "summary")
    cache = TableCache(copy_of("QRvQN"), MEGABYTE)
    assert cache.summary(QR_V_QN) is cache.summary(QR_V_QN)
    assert len(reads) == 1
    replace(cache.folder / "QRvQN.h5", six_pieces / "QRvQ.h5")
    with pytest.raises(DamagedTableError, match="it holds the table 'QRvQ'"):
        cache.summary(QR_V_QN)


def test_reading_a_new_files_header_forgets_the_old_values(copy_of, six_pieces):
    cache = TableCache(copy_of("QRvQN"), MEGABYTE)
    before = cache.probe(POSITION)
    replace(cache.folder / "QRvQN.h5", six_pieces / "QRvQN.h5", damage_values)
    assert cache.probe(POSITION) == before  # a probe of loaded values asks the disk nothing
    cache.summary(QR_V_QN)
    with pytest.raises(DamagedTableError):
        cache.probe(POSITION)


def test_reading_a_chunk_notices_a_new_file(tables, copy_of, six_pieces):
    cache = TableCache(copy_of("QRvQN"), MEGABYTE)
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


@pytest.fixture(scope="module")
def hard_boards(tables):
    """Boards of every table, none of which is won on ply 1."""
    return sample_boards(tables, 200_000, pieces=6, dtq=set(range(-254, 254)) - {1}, seed=1)


@pytest.fixture
def chunk_reads(monkeypatch):
    reads, read = Counter(), TableFile.read_chunk

    def counting(file, *place):
        reads[file.table, *place] += 1
        return read(file, *place)

    monkeypatch.setattr(TableFile, "read_chunk", counting)
    return reads


@pytest.mark.parametrize(("is_short", "least", "most"), [(False, 25, 30), (True, 1, 2)])
def test_default_cache_grows_to_its_limit_unless_memory_is_short(
    six_pieces, hard_boards, monkeypatch, is_short, least, most
):
    for name, megabytes in (("ALWAYS_ALLOWED", 2), ("GROWTH", 1), ("DEFAULT", 30)):
        monkeypatch.setattr(f"tablebase.store.cache._{name}_BYTES", megabytes * MEGABYTE)
    monkeypatch.setattr("tablebase.store.cache.is_memory_short", lambda: is_short)
    tables = Tablebase(six_pieces, jobs=1)
    assert (tables.probe_boards(hard_boards[0]) == hard_boards[1]).all()
    assert least * MEGABYTE < held_by(tables._cache) <= most * MEGABYTE


@pytest.mark.skipif(sys.platform != "linux", reason="only glibc is asked to return memory")
def test_close_returns_the_memory(six_pieces):
    """It keeps to one thread, since glibc holds on to a varying amount for each of the others."""
    program = """
import sys, psutil, tablebase
size = lambda: print(psutil.Process().memory_info().rss)
tables = tablebase.Tablebase(sys.argv[1], jobs=1)
boards, _ = tablebase.sample_boards(tables, 10**5, pieces=6, dtq=range(-254, 1), seed=1)
tables.close(); size()
kept = [tables.probe_boards(boards[n::100]) for n in range(100)]; size()
tables.close(); size()
"""
    printed = subprocess.check_output([sys.executable, "-P", "-c", program, six_pieces])
    before, full, after = map(int, printed.split())
    assert full - before > 40 * MEGABYTE > 5 * (after - before)


@pytest.mark.parametrize("call", ["probe_boards", "probe_moves", "sample_boards", "equal shares"])
def test_call_reads_tables_that_do_not_fit_only_a_few_times(
    tables, hard_boards, chunk_reads, monkeypatch, call
):
    def ask(tables):
        if call.startswith("probe"):
            return getattr(tables, call)(hard_boards[0])
        options = {"dtq": range(-254, 1), "uniform": call == "sample_boards", "seed": 1}
        return sample_boards(tables, 200_000, pieces=6, **options)[0]

    monkeypatch.setattr("tablebase.engine.arrays._LEAST_PORTION", 2**10)
    found = ask(Tablebase(tables.folder, cache_bytes=4 * MEGABYTE, jobs=1))
    assert len(chunk_reads) > 3000  # which is twelve times the cache
    assert chunk_reads.total() < 3 * len(chunk_reads)
    assert (found == ask(tables)).all()


@pytest.mark.kernels
@pytest.mark.parametrize("material", ["QRBvQRN", "QPvQRBN"])
def test_table_that_is_larger_than_the_cache_is_read_in_order(tables, chunk_reads, material):
    boards, distances = sample_boards(tables, 100_000, material, seed=1)
    chunk_reads.clear()
    assert (Tablebase(tables.folder, cache_bytes=0).probe_boards(boards) == distances).all()
    assert len(chunk_reads) > 10
    assert chunk_reads.total() < len(chunk_reads) + 2 * 50  # Parts of the call share a chunk or so.


def test_file_named_with_the_colours_swapped_is_no_table(copy_of):
    folder = copy_of("QRvQ")
    (folder / "QRvQ.h5").rename(folder / "QvQR.h5")
    analysis = Tablebase(folder).analyse(Position.from_fen("4/Q3/2R1/1q2 w"))
    assert (analysis.dtq, analysis.source) == (3, "search")
