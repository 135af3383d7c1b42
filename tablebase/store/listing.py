"""The tables as NumPy arrays of boards and distances: list their positions, and probe many."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ..game.material import Material
from ..kernels.dispatch import kernels
from ..kernels.encoding import index_of
from ..kernels.packed import PackedBoards
from ..util.ranges import split
from .tables import Tables

Batch = tuple[NDArray[np.int8], NDArray[np.int16]]
Run = tuple[int, range]  # An anchor's number, and some of its placements.
ANY_DISTANCE = range(-255, 256)
_RUN_PLACEMENTS = 512

# Each square's image under each symmetry, as docs/format.md numbers them.
SYMMETRIES = [
    [square ^ mirror for square in squares]
    for squares in (range(16), [4 * (square % 4) + square // 4 for square in range(16)])
    for mirror in (0, 3, 12, 15)
]
_SOURCE_SQUARES = np.argsort(SYMMETRIES)


def runs_of(material: Material) -> list[Run]:
    """Split a table into short runs of placements that share an anchor."""
    index = index_of(material.table())
    by_anchor = split(range(index.placements), index.per_anchor)
    return [
        (anchor, run)
        for anchor, placements in enumerate(by_anchor)
        for run in split(placements, _RUN_PLACEMENTS)
    ]


def positions_in(
    tables: Tables, material: Material, turn: bool, run: Run, distances: range
) -> Batch:
    """List each real position of a run once, if its distance is among `distances`."""
    anchor, placements = run
    stored, swapped = tables.values(material, turn)
    boards, values = kernels.stored_positions(
        stored, placements.start, len(placements), distances.start, distances.stop - 1
    )
    sources = _SOURCE_SQUARES[list(index_of(material.table()).symmetries(anchor))]
    if swapped:
        boards, sources = -boards, sources[:, SYMMETRIES[2]]  # That symmetry flips the ranks.
    images = [boards.take(squares, axis=1) for squares in sources]
    return np.concatenate(images), np.tile(values, len(images))


def in_batches(parts: Iterable[Batch], size: int) -> Iterator[Batch]:
    """Regroup batches so that each but the last has `size` positions."""
    held: list[Batch] = []
    count = 0
    for part in parts:
        held.append(part)
        count += len(part[1])
        if count >= size:
            boards, values = join_batches(held)
            count %= size
            whole = len(values) - count
            for start in range(0, whole, size):
                yield boards[start : start + size], values[start : start + size]
            held = [(boards[whole:], values[whole:])]
    if count:
        yield join_batches(held)


def join_batches(batches: list[Batch]) -> Batch:
    boards, values = zip(*batches, strict=True)
    return np.concatenate(boards), np.concatenate(values)


def probe_array(
    tables: Tables, boards: NDArray[np.int8], turns: bool | NDArray[np.bool_]
) -> NDArray[np.int16]:
    """Probe N × 16 boards, with one side to move for all of them or one for each."""
    packed = PackedBoards(boards.data, np.full(len(boards), turns, np.bool_).data)
    return np.frombuffer(tables.probe_boards(packed), np.int16)
