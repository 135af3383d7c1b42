"""Write a table too large to solve here, whose values are made up, and probe both its ends.

`python tests/made_up_table.py DIR` does so with over 2**32 placements, values and bytes. It needs
5 GB in DIR, and deletes the file afterwards.
"""

import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from support import quiet_positions_in

from tablebase import BLACK, WHITE, DamagedTableError, Tablebase
from tablebase.game.material import parse_material
from tablebase.kernels.dispatch import kernels
from tablebase.kernels.encoding import index_of
from tablebase.store.format import BLOCK, CHUNK, PAGE, Summary
from tablebase.store.reader import TableFile
from tablebase.store.writer import TableWriter, compress
from tablebase.util.ranges import ceil_div, split

NO_VALUES = np.empty(0, np.uint8)


def values_at(offsets):
    """Give values that show an offset which has lost its high bits."""
    return (2 + offsets % 251).astype(np.uint8)


class Block:
    """One block of a table, whose values start at `offset`. It is its own source of pages."""

    damaged = DamagedTableError

    def __init__(self, table, side, number, offset):
        index = index_of(table)
        self.placements = range(index.placements)[BLOCK * number : BLOCK * (number + 1)]
        self._number, self._blocks = number, ceil_div(index.placements, BLOCK)
        self._offset = offset
        # Only the kernel knows the block's size, and it refuses any other.
        for size in range(256 * BLOCK):
            self._size, end = size, offset + size
            half = kernels.TableHalf(index, side, index.placements, end, self, kernels.Meter())
            with suppress(DamagedTableError):
                self.boards, self.distances = quiet_positions_in(half, number, 1)
                if len(self.boards):
                    break
        self.half, self.values = half, values_at(np.arange(offset, end))
        # The writer needs only the sum of a block's plane sizes.
        parts = np.array_split(self.values, len(self.placements))
        self.plane_sizes = np.array(list(map(len, parts)), np.uint8)

    def values_of_boards(self):
        """List each made-up value once for every mirror image that it stands for, in order."""
        return sorted(self.values.tolist() * (len(self.boards) // len(self.values)))

    def read_page(self, side, number):
        assert number == self._number // PAGE
        sizes = np.zeros(min(PAGE, self._blocks - PAGE * number), "<u2")
        sizes[self._number % PAGE] = self._size
        return self._offset, sizes.tobytes()

    def read_chunk(self, side, number):
        return values_at(np.arange(CHUNK * number, CHUNK * (number + 1))).tobytes()


def append(half, values, plane_sizes):
    half.write(compress(half.extend(values, plane_sizes)))


def write_made_up(writer, table, plane_size, fill):
    """Write real planes in the first and the last block, and return those blocks by side.

    Each of White's placements between them gets `plane_size` values, which `fill(half, count)`
    writes. Black's get none.
    """
    last, ends = (index_of(table).placements - 1) // BLOCK, []
    for side, (half, size) in enumerate(zip(writer.halves, (plane_size, 0), strict=True)):
        first = Block(table, side, 0, 0)
        append(half, first.values, first.plane_sizes)
        between = range(BLOCK, BLOCK * last)
        for run in split(between, 2**24):
            append(half, NO_VALUES, np.full(len(run), size, np.uint8))
        if size:
            fill(half, size * len(between))
        ends.append([first, Block(table, side, last, len(first.values) + size * len(between))])
        append(half, ends[-1][1].values, ends[-1][1].plane_sizes)
    writer.publish(Summary(2 * [[0, table.positions()]], ["none", "none"]))
    return ends


def check_ends(folder, ends):
    """Compare probes with the values written, and return how many there were."""
    tables, count = Tablebase(folder), 0
    for turn, blocks in zip((WHITE, BLACK), ends, strict=True):
        for block in blocks:
            assert len(block.values) > 0
            probed = tables.probe_boards(block.boards, turn)
            assert probed.tolist() == block.distances.tolist()
            assert sorted(abs(probed).tolist()) == block.values_of_boards()
            count += len(block.values)
    return count


def fill_with_noise(half, count):
    """Noise does not compress, so the file grows as large as its values."""
    noise = np.random.default_rng(1).integers(0, 256, 2**24, np.uint8)
    for run in split(range(count), len(noise)):
        append(half, noise[: len(run)], NO_VALUES)


if __name__ == "__main__":
    table = parse_material("QRRBBPPvQRRBNPP")
    with TemporaryDirectory(dir=sys.argv[1]) as name:
        with TableWriter(Path(name), table) as writer:
            ends = write_made_up(writer, table, 1, fill_with_noise)
        file = TableFile(Path(name), table)
        values = int(writer.halves[0].block_sizes().sum(dtype=np.uint64))
        sizes = index_of(table).placements, values, file.path.stat().st_size
        assert min(sizes) > 2**32
        print("{:,} placements, {:,} values for White, {:,} bytes".format(*sizes))
        print(f"{check_ends(name, ends):,} probes at both ends are right")
        file.check()
        print("The directory agrees with the HDF5 data, and every checksum is right")
