"""List the anchors that a table stores. docs/format.md defines them and their order."""

import cython
from cython import cast, cclass, cfunc, declare, exceptval, final, nogil, pointer, sizeof
from cython.cimports.bits import Squares, bit_count
from cython.cimports.grids import SquaresByIndex
from cython.cimports.libc.stdint import uint8_t, uint16_t, uint32_t, uint64_t
from cython.cimports.libc.stdlib import calloc, free

if not cython.compiled:
    from ..board.symmetry import image_of, inverse_of

MOST_ALIKE = declare(cython.int, 4)
COLEX_INDEX = declare(uint16_t[1 << 16])  # a set's place among the sets of the same size
COLEX_SET = declare(SquaresByIndex)
SET_COUNT = declare(cython.int[5])  # by the size of the sets


@cfunc
def allocate(count: cython.size_t, size: cython.size_t) -> cython.p_void:
    memory = calloc(max(count, 1), size)
    if not memory:
        raise MemoryError
    return memory


@cfunc
@nogil
@exceptval(check=False)
def anchor_key(first: Squares, second: Squares) -> uint32_t:
    """Number an anchor of two groups of pawns, or of one group that is given twice."""
    return COLEX_INDEX[first] + (0 if first == second else 120 * COLEX_INDEX[second])


@cfunc
def _anchor_image(symmetry: cython.int, anchor: uint32_t) -> uint32_t:
    """An anchor is packed as its first set of squares in the high half, its second in the low."""
    return image_of(symmetry, anchor >> 16) << 16 | image_of(symmetry, anchor & 0xFFFF)


@cfunc
def _pawn_steps_left(white: Squares, black: Squares) -> uint64_t:
    """Count the steps that would bring every pawn to the rank before its promotion."""
    far = bit_count(white & 0x000F) + bit_count(black & 0xF000)
    return 2 * far + bit_count(white & 0x00F0) + bit_count(black & 0x0F00)


@cfunc
def _pawn_anchors(white_pawns: cython.int, black_pawns: cython.int) -> list[int]:
    """List the stored anchors in order, each with its pawn steps in the bits above it."""
    found = []
    for white in COLEX_SET[white_pawns][: SET_COUNT[white_pawns]]:
        for black in COLEX_SET[black_pawns][: SET_COUNT[black_pawns]]:
            anchor: uint32_t = cast(uint32_t, white) << 16 | black
            is_legal: cython.bint = not (white & 0xF000 or black & 0x000F or white & black)
            if is_legal and anchor <= _anchor_image(1, anchor):
                found.append(_pawn_steps_left(white, black) << 32 | anchor)
    found.sort()
    return found


@cfunc
def _piece_anchors(pieces: cython.int) -> list[int]:
    found = []
    for squares in COLEX_SET[pieces][: SET_COUNT[pieces]]:
        is_least: cython.bint = True
        for symmetry in range(8):
            is_least &= squares <= image_of(symmetry, squares)
        if is_least:
            # Untyped, this would be a C long, which overflows on Windows.
            anchor: uint32_t = cast(uint32_t, squares) << 16 | squares
            found.append(anchor)
    return found


@final
@cclass
class Anchors:
    """The anchors of some pawns or, without pawns, of some like pieces. Tables share them."""

    entries: list[int]
    symmetries: cython.int
    # The fields of `Numbering` explain these four.
    squares: pointer[uint16_t]
    lookup: pointer[uint32_t]
    images: pointer[uint8_t]
    distinct: pointer[uint8_t]

    def __cinit__(self, white_pawns: int, black_pawns: int, like_pieces: int) -> None:
        has_pawns = bool(white_pawns or black_pawns)
        self.symmetries = 2 if has_pawns else 8
        self.entries = (
            _pawn_anchors(white_pawns, black_pawns) if has_pawns else _piece_anchors(like_pieces)
        )
        count = len(self.entries)
        self.squares = cast(pointer[uint16_t], allocate(2 * count, sizeof(uint16_t)))
        self.lookup = cast(pointer[uint32_t], allocate(120 * 120, sizeof(uint32_t)))
        self.images = cast(pointer[uint8_t], allocate(count, 1))
        self.distinct = cast(pointer[uint8_t], allocate(count, 1))
        for number in range(count):
            self._add(number, self.entries[number])

    @cfunc
    def _add(self, number: uint32_t, entry: uint64_t) -> cython.void:
        anchor = cast(uint32_t, entry)
        self.squares[2 * number], self.squares[2 * number + 1] = anchor >> 16, anchor & 0xFFFF
        for symmetry in range(self.symmetries):
            image = _anchor_image(inverse_of(symmetry), anchor)
            key = anchor_key(image >> 16, image & 0xFFFF)
            self.images[number] += self.lookup[key] == 0
            self.distinct[number] |= (self.lookup[key] == 0) << inverse_of(symmetry)
            self.lookup[key] |= number << 8 | 1 << symmetry

    def __dealloc__(self) -> None:
        free(self.squares)
        free(self.lookup)
        free(self.images)
        free(self.distinct)


@cfunc
def _derive_colex() -> cython.void:
    for squares in range(1 << 16):
        size = bit_count(squares)
        if size <= MOST_ALIKE:
            COLEX_INDEX[squares] = SET_COUNT[size]
            COLEX_SET[size][SET_COUNT[size]] = squares
            SET_COUNT[size] += 1


_derive_colex()
