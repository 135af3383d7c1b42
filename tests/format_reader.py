"""Read a table by docs/format.md, with only h5py and NumPy. Positions are those of plain.py."""

import struct
import zlib
from functools import cache
from itertools import combinations, product
from pathlib import Path

import h5py
import numpy as np
import plain

GROUPS = "RBNPrbnp"


def image(symmetry, square):
    rank, file = divmod(square, 4)
    if symmetry & 4:
        rank, file = file, rank
    return 4 * (3 - rank if symmetry & 2 else rank) + (3 - file if symmetry & 1 else file)


def bits(squares, symmetry=0):
    return sum(1 << image(symmetry, square) for square in squares)


def anchors(letters):
    """The anchor's letters, its symmetries, and the stored anchors in order."""
    if "P" in letters or "p" in letters:
        kinds, symmetries, ranges = "Pp", range(2), [range(12), range(4, 16)]
    else:
        present = [letter for letter in GROUPS if letter in letters]
        kinds, symmetries, ranges = (
            min(present, key=letters.count, default="R"),
            range(8),
            [range(16)],
        )
    stored = []
    for anchor in product(*map(combinations, ranges, map(letters.count, kinds))):
        images = [[bits(group, symmetry) for group in anchor] for symmetry in symmetries]
        if len(set(sum(anchor, ()))) == len(sum(anchor, ())) and images[0] == min(images):
            white, black = anchor if kinds == "Pp" else ((), ())
            steps = sum(2 - square // 4 for square in white) + sum(
                square // 4 - 1 for square in black
            )
            stored.append((steps, images[0], anchor))
    return kinds, symmetries, [anchor for *_, anchor in sorted(stored)]


def with_groups(placed, groups):
    """Add each group of like pieces in turn, in the order of the index."""
    if not groups:
        yield placed
        return
    free = [square for square in range(16) if square not in placed]
    for squares in sorted(combinations(free, len(groups[0])), key=bits):
        yield from with_groups(placed | dict.fromkeys(squares, groups[0][0]), groups[1:])


@cache
def placements(material):
    letters = plain.letters_of(material)
    kinds, _, stored = anchors(letters)
    groups = [
        kind * letters.count(kind) for kind in GROUPS if kind in letters and kind not in kinds
    ]
    starts = [
        {s: kind for kind, group in zip(kinds, a, strict=True) for s in group} for a in stored
    ]
    return [
        "".join(placed.get(square, ".") for square in range(16))
        for start in starts
        for placed in with_groups(start, groups)
    ]


def quiet_boards(placement, white):
    for white_queen, black_queen in product(range(16), repeat=2):
        if white_queen != black_queen and placement[white_queen] == placement[black_queen] == ".":
            cells = list(placement)
            cells[white_queen], cells[black_queen] = "Q", "q"
            if not any(map(plain.is_over, plain.moves((cells, white)).values())):
                yield "".join(cells)


def material_of_board(cells):
    return "v".join(
        "".join(letter.upper() * cells.count(letter) for letter in side)
        for side in ("QRBNP", "qrbnp")
    )


def probe(folder, position):
    cells, white = position
    sides = material_of_board(cells).split("v")
    if sides != sorted(sides, key=lambda side: (-len(side), list(map("QRBNP".index, side)))):
        cells, white = "".join(cells[square ^ 12] for square in range(16)).swapcase(), not white
    material = material_of_board(cells)
    kinds, symmetries, _ = anchors(cells)
    anchor = [[square for square in range(16) if cells[square] == kind] for kind in kinds]
    symmetry = min(symmetries, key=lambda symmetry: [bits(group, symmetry) for group in anchor])
    cells = "".join(cells[s] for s in sorted(range(16), key=lambda s: image(symmetry, s)))

    number = placements(material).index(cells.replace("Q", ".").replace("q", "."))
    block = placements(material)[number - number % 64 : number + 1]
    boards = [board for placement in block for board in quiet_boards(placement, white)]
    if cells not in boards:
        return 1
    with h5py.File(Path(folder) / f"{material}.h5", "r") as file:
        start = file["block_sizes"][0 if white else 1, : number // 64].sum(dtype=np.int64)
        plies = int(file["white" if white else "black"][start + boards.index(cells)])
    return plies if plies % 2 else -plies


# The directory, which needs only the standard library.

FOOTER_BYTES = 68


def record(data, offset, size):
    content, (crc,) = data[offset : offset + size], struct.unpack_from("<I", data, offset + size)
    assert zlib.crc32(content, offset % 2**32) == crc
    return content


def footer(path):
    data = path.read_bytes()
    names = "magic", "version", "material", "length", "start", "white", "black", "checksum"
    fields = struct.unpack("<8sI16sQQQQI", record(data, len(data) - FOOTER_BYTES, 64))
    return dict(zip(names, fields, strict=True))


def through_directory(path, material):
    """Return each side's block sizes and values."""
    data, facts = path.read_bytes(), footer(path)
    assert (facts["magic"], facts["version"], facts["length"]) == (b"QUEEN-TB", 1, len(data))
    assert facts["material"].rstrip(b"\0").decode() == material
    blocks, offset, sides = -(-len(placements(material)) // 64), facts["start"], []
    for count in (facts["white"], facts["black"]):
        sizes, values = [], b""
        while left := min(256, blocks - len(sizes)):
            start, *page = struct.unpack(f"<Q{left}H", record(data, offset, 8 + 2 * left))
            assert start == sum(sizes)
            sizes, offset = sizes + page, offset + 12 + 2 * left
        while len(values) < count:
            where, size, crc = struct.unpack("<QHI", record(data, offset, 14))
            chunk = zlib.decompress(data[where : where + size])
            assert zlib.crc32(chunk) == crc
            values, offset = values + chunk, offset + 18
        sides.append((sizes, values[:count]))
    assert offset == len(data) - FOOTER_BYTES
    return sides


def index_checksums(file):
    names = "block_sizes", "chunk_checksums"
    return np.array([zlib.crc32(file[name][:].tobytes()) for name in names], "<u4")
