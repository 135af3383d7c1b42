"""Every count and offset holds the extremes of the whole game, which no test can solve."""

import re
from math import perm

import h5py
import numpy as np
import pytest
from made_up_table import NO_VALUES, Block, append, check_ends, write_made_up
from support import ROOT

from tablebase.forecast.sizes import arrangements, solved_planes
from tablebase.game.material import parse_material, tables_up_to
from tablebase.kernels.dispatch import kernels
from tablebase.kernels.encoding import index_of
from tablebase.store.format import BLOCK, CHUNK
from tablebase.store.writer import TableWriter
from tablebase.util.ranges import ceil_div

LARGEST = parse_material("QRRBBNPvQRRBBNP")
MOST_QUIET, TILE = 94, 2048


@pytest.fixture(scope="module")
def most():
    """The extremes over all 6,670 materials. That of the values is an upper bound."""
    tables = tables_up_to(14)

    def columns(table):
        return max(arrangements(own, 17 - len(other)) for own, other in (table, table.swapped()))

    def values(table):
        return index_of(table).placements * min(MOST_QUIET, perm(18 - table.pieces, 2))

    return {
        "placements": max(index_of(table).placements for table in tables),
        "slice": max(index_of(table).per_slice for table in tables),
        "anchors": max(index_of(t).placements // index_of(t).per_anchor for t in tables),
        "rows": max(arrangements(army, 16) for table in tables for army in table),
        "columns": max(map(columns, tables)),
        "values": max(map(values, tables)),
        "positions": max(table.positions() for table in tables),
    }


def kernel_field_bits():
    bits = {}
    for path in (ROOT / "tablebase/kernels/src").glob("*/*structs.pxd"):
        for struct, body in re.findall(r"cdef struct (\w+):\n((?: .*\n)+)", path.read_text()):
            for width, field in re.findall(r"uint(\d+)_t \*?(\w+)", body):
                bits[f"{struct}.{field}"] = int(width)
    return bits


def test_extremes_are_those_that_the_format_page_gives(most):
    page = (ROOT / "docs/format.md").read_text(encoding="utf-8")
    assert [name for name, extreme in most.items() if f" {extreme:,} |" not in page] == []
    assert index_of(LARGEST).placements == most["placements"]


def test_kernels_fields_hold_the_extremes(most):
    planes = max(most["slice"], *(max(solved_planes(table)) for table in tables_up_to(14)))
    tile = max(TILE, most["columns"])
    largest = {
        "Numbering.placements Location.number Reader.placements": most["placements"],
        "Slice.first Slice.batch_first": most["placements"],
        "ProgressState.work_done": 100 * most["placements"],
        "Numbering.per_anchor Numbering.per_slice Slice.size": most["slice"],
        "Numbering.anchor_lookup Cursor.anchor": 256 * most["anchors"] + 255,
        "Reader.size Block.start Page.starts": most["values"],
        "BlockEntry.offset": BLOCK * MOST_QUIET,
        "SliceHalf.planes PlaneInfo.opposite": planes,
        "SliceHalf.values_used SliceHalf.tile_starts": MOST_QUIET * planes,
        "Output.size Output.segment_starts": MOST_QUIET * planes,
        "SliceHalf.rows_per_slice SliceHalf.row_by_arrangement": 256 * most["rows"] + 255,
        "SliceHalf.columns SliceHalf.destinations": most["columns"],
        "SliceHalf.column_pieces": 16 * 16 * 3 * most["columns"],
        "SliceHalf.move_lists Tile.planes Scratch.worklist": 32 * tile + 31,
        "PlaneInfo.offset": MOST_QUIET * tile,
        "Scratch.counts": most["positions"],
    }
    bits = kernel_field_bits()
    fields = [(field, number) for names, number in largest.items() for field in names.split()]
    assert [field for field, number in fields if number >= 2 ** bits[field]] == []
    assert tile * most["columns"] < 2**40  # so multiplying by `column_reciprocal` divides exactly


def test_directory_of_any_table_is_checked_in_one_read(most):
    """Every system reads less than 2 GiB at a time."""
    blocks, chunks = ceil_div(most["placements"], BLOCK), ceil_div(most["values"], CHUNK)
    assert 2 * (2 * blocks + 12 * ceil_div(blocks, 256) + 18 * chunks) + 68 < 2**31 - 4096


@pytest.mark.parametrize("side", [0, 1])
def test_kernels_find_the_last_values_of_the_largest_table(most, side):
    offset = most["values"] - BLOCK * MOST_QUIET
    block = Block(LARGEST, side, (most["placements"] - 1) // BLOCK, offset)
    probed = [abs(kernels.probe_board(block.half, False, b.tobytes())) for b in block.boards]
    assert sorted(probed) == block.values_of_boards() != []


def leave_a_hole(half, count):
    """Count the values as written, but store only their first and last chunks."""
    append(half, np.zeros(CHUNK, np.uint8), NO_VALUES)
    skipped, rest = divmod(count - CHUNK, CHUNK)
    half.checksums += skipped * [0]
    early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    file, space = h5py.h5i.get_file_id(half.dataset), h5py.h5s.create_simple((2**32,))
    h5py.h5d.create(file, b"hole", h5py.h5t.STD_U8LE, space, early).close()
    file.close()
    append(half, np.zeros(rest, np.uint8), NO_VALUES)


@pytest.mark.posix_only  # Windows would fill the file's hole with zeros.
def test_writer_and_directory_hold_offsets_beyond_32_bits(tmp_path):
    table = parse_material("QRBNPvQRBN")
    with TableWriter(tmp_path, table) as writer:
        ends = write_made_up(writer, table, 199, leave_a_hole)
    path = tmp_path / f"{table}.h5"
    with h5py.File(path) as file:
        white, last = file["white"], ends[0][1].values
        assert len(white) - len(last) > 2**32
        assert white[-len(last) :].tolist() == last.tolist()
        assert white.id.get_chunk_info_by_coord((len(white) // CHUNK * CHUNK,)).byte_offset > 2**32
    assert check_ends(tmp_path, ends) > 0
    path.unlink()
