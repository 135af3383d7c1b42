"""How a material's placements are ordered, which ones are stored, and in which slices.

A placement says where every piece but the queens stands. Its anchor is its pawns or, without
pawns, its rarest kind of piece. Only placements whose anchor is the least of its images are stored.
"""

from functools import cache
from itertools import combinations, groupby
from math import comb, prod
from typing import TypeVar

from ..game.material import Material
from .encoding import KINDS

_BATCH_PLACEMENTS = 2**15  # enough to hide the cost of a call, few enough to share out
_PACKED_PIECES = 9
WHITE_PAWN, BLACK_PAWN = 3, 7

Run = TypeVar("Run", range, list[memoryview])
Anchor = tuple[int, int]  # sets of squares: both sides' pawns, or one group twice


def _square_image(symmetry: int, square: int) -> int:
    rank, file = divmod(square, 4)
    if symmetry & 4:
        rank, file = file, rank
    return 4 * (3 - rank if symmetry & 2 else rank) + (3 - file if symmetry & 1 else file)


SYMMETRIES = tuple(
    tuple(_square_image(symmetry, square) for square in range(16)) for symmetry in range(8)
)


def _images_of_sets(square_images: tuple[int, ...]) -> list[int]:
    images = [0]
    for image in square_images:
        images += [squares | 1 << image for squares in images]
    return images


_HALF_IMAGES = [(_images_of_sets(to[:8]), _images_of_sets(to[8:])) for to in SYMMETRIES]


def _image(symmetry: int, squares: int) -> int:
    lower, upper = _HALF_IMAGES[symmetry]
    return lower[squares & 255] | upper[squares >> 8]


def _sets_of(size: int, squares: range) -> list[int]:
    return [sum(1 << square for square in chosen) for chosen in combinations(squares, size)]


def _steps_left(pawns: Anchor) -> int:
    """Count the steps that would bring every pawn to the rank before its promotion."""
    white, black = pawns
    return (
        2 * ((white & 0x000F).bit_count() + (black & 0xF000).bit_count())
        + (white & 0x00F0).bit_count()
        + (black & 0x0F00).bit_count()
    )


@cache
def _pawn_waves(white_pawns: int, black_pawns: int) -> tuple[tuple[Anchor, ...], ...]:
    black_sets = _sets_of(black_pawns, range(4, 16))
    stored = sorted(
        (_steps_left((white, black)), (white, black))
        for white in _sets_of(white_pawns, range(12))
        for black in black_sets
        if not white & black and (white, black) <= (_image(1, white), _image(1, black))
    )
    waves = groupby(stored, key=lambda entry: entry[0])
    return tuple(tuple(anchor for _, anchor in wave) for _, wave in waves)


@cache
def _piece_waves(size: int) -> tuple[tuple[Anchor, ...], ...]:
    least = {
        min(_image(symmetry, squares) for symmetry in range(8))
        for squares in _sets_of(size, range(16))
    }
    return (tuple((squares, squares) for squares in sorted(least)),)


class Layout:
    """The shape of one table, from how many of each piece its material has."""

    def __init__(self, counts: tuple[int, ...]) -> None:
        fits = len(counts) == 8 and 0 <= min(counts) <= max(counts) <= 4 and sum(counts) <= 12
        if not fits or max(counts[WHITE_PAWN], counts[BLACK_PAWN]) > 2:
            raise ValueError(f"no material has the piece counts {counts}")
        self.counts = counts
        self.has_pawns = bool(counts[WHITE_PAWN] or counts[BLACK_PAWN])
        present = [piece for piece, count in enumerate(counts) if count]
        if self.has_pawns:
            self.anchor_pieces = WHITE_PAWN, BLACK_PAWN
            self._waves = _pawn_waves(counts[WHITE_PAWN], counts[BLACK_PAWN])
        else:
            rarest = min(present, key=counts.__getitem__, default=0)
            self.anchor_pieces = rarest, rarest
            self._waves = _piece_waves(counts[rarest])

        free = 16 - sum(counts[piece] for piece in set(self.anchor_pieces))
        self.groups: list[tuple[int, int]] = []  # each further piece, and its ways to stand
        for piece in present:
            if piece not in self.anchor_pieces:
                self.groups.append((piece, comb(free, counts[piece])))
                free -= counts[piece]
        self.per_anchor = prod(ways for _, ways in self.groups)
        self.placements = self.per_anchor * sum(map(len, self._waves))
        self.per_slice = self.per_anchor if self.has_pawns else self.placements

    @property
    def anchors(self) -> tuple[Anchor, ...]:
        return sum(self._waves, ())

    def waves(self) -> list[range]:
        """Split the placements into runs of slices, each of which needs only earlier runs."""
        runs, first = [], 0
        for wave in self._waves:
            runs.append(range(first, first + len(wave) * self.per_anchor))
            first = runs[-1].stop
        return runs

    def images(self, anchor: Anchor) -> list[int]:
        """List one symmetry for each real anchor that a stored one stands for."""
        symmetries = reversed(range(2 if self.has_pawns else 8))
        by_image = {(_image(s, anchor[0]), _image(s, anchor[1])): s for s in symmetries}
        return sorted(by_image.values())


@cache
def layout_of(material: Material) -> Layout:
    return Layout(tuple(side.count(kind) for side in material for kind in KINDS))


def batch_size(table: Material) -> int:
    """Count the placements that are solved in one go: one slice, or several small ones."""
    layout = layout_of(table)
    slices = max(1, _BATCH_PLACEMENTS // layout.per_slice)
    return min(layout.placements, slices * layout.per_slice)


def is_shared(table: Material) -> bool:
    """Is a slice so large that it is a batch of its own, which several threads solve?"""
    return layout_of(table).per_slice > _BATCH_PLACEMENTS


def is_packed(table: Material) -> bool:
    """Is a slice so crowded that the solver packs its sets? From nine pieces on they always fit."""
    return table.pieces >= _PACKED_PIECES


def split(items: Run, size: int) -> list[Run]:
    """Cut a range or a list into runs of `size`, the last one maybe shorter."""
    return [items[start : start + size] for start in range(0, len(items), size)]
