"""Compiled code refuses every offset, length and board that it cannot trust."""

import zlib
from array import array
from math import factorial

import numpy as np
import pytest
from support import quiet_positions_in, stored_size

from tablebase import DamagedTableError, Position
from tablebase.engine.results import Results
from tablebase.game.material import parse_material
from tablebase.game.position import board_of
from tablebase.kernels._search import (
    MoveArrays,
    QuickAnswerer,
    Search,
    short_distances,
    shuffle_boards,
)
from tablebase.kernels.dispatch import kernels
from tablebase.kernels.encoding import index_of
from tablebase.store.cache import TableCache
from tablebase.store.format import CHUNK, deflate
from tablebase.store.reader import TableFile
from tablebase.store.table_links import link_tables

pytestmark = pytest.mark.kernels
TABLE = parse_material("QRPvQN")
PLACEMENTS = index_of(TABLE).placements
BOARD = board_of(Position.from_fen("q3/3n/1P2/1QR1 w"))


@pytest.fixture
def own(six_pieces):
    return TableFile(six_pieces, TABLE).halves(kernels.Meter())


@pytest.fixture
def source(six_pieces):
    """A real table's file, whose methods a test replaces so that they pass on bad data."""
    return TableFile(six_pieces, TABLE)


def read_everything(source, size=None):
    size = stored_size(source, 0) if size is None else size
    values = kernels.TableHalf(index_of(TABLE), 0, PLACEMENTS, size, source, kernels.Meter())
    return quiet_positions_in(values, 0, -(-PLACEMENTS // 64))


def test_wrong_offsets_are_damage(source):
    source.read_chunk = lambda *_: bytes(CHUNK)
    size, (start, sizes) = stored_size(source, 0), source.read_page(0, 0)
    assert len(read_everything(source)[0]) == 2 * size  # Each has a mirror image.
    rng = np.random.default_rng(1)
    pages = [(start, sizes[:0]), (start, sizes[:-2]), (start, sizes + sizes[-2:]), (start, None)]
    pages += [(1 << bit, sizes) for bit in range(64)]
    for place in range(len(sizes)):
        changed = bytearray(sizes)
        changed[place] ^= 1 << rng.integers(8)
        pages.append((start, bytes(changed)))
    for page in pages:
        source.read_page = lambda *_, page=page: page
        with pytest.raises(DamagedTableError):
            read_everything(source)
    source.read_page = lambda *_: (start, sizes)
    for wrong_size in (0, size - 1, 2**63):
        with pytest.raises(DamagedTableError):
            read_everything(source, wrong_size)


@pytest.mark.parametrize("chunk", [b"", bytes(100), None])
def test_short_chunk_is_damage(source, chunk):
    source.read_chunk = lambda *_: chunk
    with pytest.raises(DamagedTableError, match="too short"):
        read_everything(source)


@pytest.mark.parametrize(
    ("first", "count"), [(PLACEMENTS, 1), (0, PLACEMENTS + 1), (1, 2**64 - 1), (2**63, 2**63)]
)
def test_placements_out_of_range_are_refused(six_pieces, own, first, count):
    links = link_tables(TABLE, TableCache(six_pieces, 0), own)
    with pytest.raises(IndexError):
        kernels.count_matches(own[0], bytes(256), first, np.empty(PLACEMENTS, np.int64))
    with pytest.raises(IndexError):
        kernels.Solver([links], first, count, kernels.Monitor())
    with pytest.raises(IndexError):
        kernels.audit_placements(links, 0, first, count)


def test_exits_into_the_wrong_table_are_refused(six_pieces, own):
    with pytest.raises(ValueError, match="wrong side"):
        link_tables(TABLE, TableCache(six_pieces, 0), own[::-1])
    other = TableFile(six_pieces, parse_material("QRvQ")).halves(kernels.Meter())
    with pytest.raises(ValueError, match="wrong material"):
        link_tables(TABLE, TableCache(six_pieces, 0), other)


def test_rows_out_of_range_are_refused():
    batch = QuickAnswerer(BOARD, b"\1", b"\1", Results(1).columns, 0)
    moves = MoveArrays(BOARD, b"\1", np.zeros(2048, np.int16))
    for rows in (array("I", [2**32 - 1]), array("I", [1])):
        with pytest.raises(IndexError):
            batch.mark_as_built(rows)
        with pytest.raises(IndexError):
            batch.answer(rows, Search(4, lambda *_: None, 0))
        with pytest.raises(IndexError):
            moves.expand(rows, np.empty((1, 260), np.int16))
    with pytest.raises(ValueError, match="for each board"):
        QuickAnswerer(BOARD, b"\1", b"\1", Results(2).columns, 0)
    with pytest.raises(ValueError, match="for each board"):
        moves.mark_legal(np.empty((1, 259), np.uint8))
    with pytest.raises(ValueError, match="for each move"):
        MoveArrays(BOARD, b"\1", np.full(2048, 260, np.int16))


@pytest.mark.parametrize(("block", "number"), [(-1, 0), (10**6, 0), (0, -1), (0, 10**9)])
def test_match_out_of_range_is_refused(own, block, number):
    found = np.empty((1, 16), np.int8), np.empty(1, np.int16)
    with pytest.raises(IndexError):
        kernels.pick_matches(
            own[0], False, 256 * b"\1", array("q", [block]), array("q", [number]), *found
        )


def test_board_that_is_no_position_is_refused(own):
    rng = np.random.default_rng(2)
    noise = [rng.bytes(16) for _ in range(200)]
    crowds = [rng.integers(-5, 6, 16, np.int8).tobytes() for _ in range(200)]
    promoted_pawn = BOARD[:5] + b"\0" + BOARD[6:15] + b"\1"
    for board in [b"", BOARD[:15], bytes(16), promoted_pawn, *noise]:
        with pytest.raises(ValueError, match=r"board|queen"):
            Search(4, lambda *_: None, 0).forced(board, True, 3)
        with pytest.raises(ValueError, match=r"board|queen|squares"):
            short_distances(board, b"\3")
    for board in [b"", BOARD[:15], bytes(16), promoted_pawn, *noise, *crowds]:
        with pytest.raises(ValueError, match="board"):
            kernels.probe_board(own[0], False, board)


@pytest.mark.parametrize(
    "counts", [(), (5, 0, 0, 0, 0, 0, 0, 0), (0, 0, 0, 3, 0, 0, 0, 0), 8 * (2,)]
)
def test_index_of_no_material_is_refused(counts):
    with pytest.raises(ValueError, match="no material"):
        kernels.Index(counts)


def test_zlib_reads_what_the_kernel_compresses():
    rng = np.random.default_rng(3)
    fibonacci = [1, 1]
    while sum(fibonacci) < CHUNK:
        fibonacci.append(fibonacci[-1] + fibonacci[-2])
    deepest_tree = np.repeat(np.arange(len(fibonacci)), fibonacci)[:CHUNK]
    skewed = [
        rng.geometric(share, CHUNK) * step for share in (0.01, 0.1, 0.5, 0.99) for step in (1, 13)
    ]
    run = [np.zeros(CHUNK), np.full(CHUNK, 255), np.arange(CHUNK), deepest_tree, *skewed]
    chunks = [values.astype(np.uint8).tobytes() for values in run]
    assert list(map(zlib.decompress, deflate(chunks))) == chunks


def test_shuffle_refuses_a_row_that_is_not_there():
    with pytest.raises(IndexError):
        shuffle_boards(np.zeros((2, 16), np.int8), np.array([2], np.int64), np.zeros(1, np.int64))


def test_shuffle_gives_each_number_an_order_of_its_own():
    """The order can be read back from the board, so the 16! numbers give all the 16! orders."""
    orders = np.random.default_rng(1).integers(factorial(16), size=500, dtype=np.int64)
    boards = np.tile(np.arange(16, dtype=np.int8), (500, 1))
    shuffle_boards(boards, np.arange(500, dtype=np.int64), orders)
    for board, order in zip(boards.tolist(), orders.tolist(), strict=True):
        read = 0
        for square in range(15, 0, -1):
            other = board.index(square)
            board[square], board[other] = board[other], board[square]
            read = read * (square + 1) + other
        assert read == order
