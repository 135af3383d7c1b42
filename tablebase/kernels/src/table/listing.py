"""Count and list the real positions of a table that have some distances: its matches.

`wanted` has a byte for each number of plies, which is 1 for a match. A block's matches are numbered
by placement, then by mirror image, then by the queens' squares.
"""

import cython
from cython import address, cast, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.bits import (
    QUEEN,
    Placement,
    Squares,
    bit_count,
    ceil_div,
    lowest_bit,
    unsqueeze,
)
from cython.cimports.libc.stdint import int8_t, int16_t, int64_t, uint8_t, uint64_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.planes import size_of, word_of
from cython.cimports.structs import (
    BLOCK,
    CHUNK,
    MIRROR_RANKS,
    PAGE,
    Cursor,
    MatchWalk,
    Page,
    Reader,
    StoredPlane,
)

if not cython.compiled:
    from ..board.codes import code_of
    from ..board.quiet import possible_positions
    from ..board.symmetry import SQUARE_IMAGE, image_of
    from .index import Index, advance, seek
    from .lookup import BOARD_QUEEN, signed_distance
    from .values import TableHalf, find_page, point_at, read_plane


@cfunc
@nogil
@exceptval(check=False)
def write_board(
    board: pointer[int8_t], placement: pointer[Placement], queens: cython.int
) -> cython.void:
    memset(board, 0, 16)
    for piece in range(8):
        squares: Squares = placement.squares[piece]
        while squares:
            board[lowest_bit(squares)] = code_of(piece >> 2, piece & 3)
            squares &= squares - 1
    board[queens >> 4] = BOARD_QUEEN
    board[queens & 15] = -BOARD_QUEEN


@cfunc
def board_at(index: Index, number: uint64_t, queens: cython.int) -> bytes:
    cursor = declare(Cursor)
    board = declare(int8_t[16])
    seek(address(index.numbering), address(cursor), number)
    write_board(board, address(cursor.placement), queens)
    return cast(cython.p_char, board)[:16]


@cfunc
@nogil
@exceptval(-1)
def _stores_a_match(
    reader: pointer[Reader], block: uint64_t, wanted: pointer[cython.const[uint8_t]]
) -> cython.int:
    """Look at a block's bytes alone, which is far quicker than working out its planes."""
    page: pointer[Page] = cython.NULL
    find_page(reader, block // PAGE, address(page))
    starts = page.starts + block % PAGE
    offset: uint64_t = starts[0]
    plane = declare(StoredPlane)
    if not offset < starts[1] <= reader.size:
        return True  # Reading its planes shows whether it is damaged.
    found: uint8_t = 0
    while offset < starts[1]:
        size: uint64_t = min(starts[1] - offset, CHUNK - offset % CHUNK)
        point_at(reader, offset, address(plane))
        for place in range(size):
            found |= wanted[plane.values[place]]
        offset += size
    return found


@cfunc
@nogil
@exceptval(-1)
def _matches_in_plane(
    reader: pointer[Reader],
    number: uint64_t,
    cursor: pointer[Cursor],
    wanted: pointer[cython.const[uint8_t]],
    plane: pointer[StoredPlane],
) -> cython.int:
    """Read a plane, and count the matches in all the mirror images that it stands for."""
    read_plane(reader, number, cursor.empty, plane)
    quiet, squares = size_of(plane.quiet), bit_count(cursor.empty)
    count: cython.int = wanted[1] * (squares * (squares - 1) - quiet)
    for place in range(quiet):
        count += wanted[plane.values[place]]
    return count * reader.numbering.images[cursor.anchor]


@cfunc
def _check_wanted(wanted: cython.const[uint8_t][::1]) -> cython.void:
    if len(wanted) != 256 or bytes(wanted).strip(b"\0\1"):
        raise ValueError("expected 0 or 1 for each of 256 numbers of plies")


def count_matches(
    values: TableHalf, wanted: cython.const[uint8_t][::1], first: uint64_t, counts: int64_t[::1]
) -> None:
    """Add up the matches of each block, from the block `first` on."""
    reader = address(values.reader)
    _check_wanted(wanted)
    blocks = ceil_div(reader.placements, BLOCK)
    if first > blocks or len(counts) > blocks - first:
        raise IndexError("no such placements")
    cursor = declare(Cursor)
    plane = declare(StoredPlane)
    is_wanted = address(wanted[0])
    block: uint64_t
    with cython.nogil:
        for block in range(first, first + len(counts)):
            counts[block - first] = 0
            if wanted[1] or _stores_a_match(reader, block, is_wanted):
                seek(reader.numbering, address(cursor), block * BLOCK)
                for number in range(block * BLOCK, min((block + 1) * BLOCK, reader.placements)):
                    counts[block - first] += _matches_in_plane(
                        reader, number, address(cursor), is_wanted, address(plane)
                    )
                    advance(reader.numbering, address(cursor))


@cfunc
@nogil
@exceptval(check=False)
def _list_queens(
    plane: pointer[StoredPlane], wanted: pointer[cython.const[uint8_t]], walk: pointer[MatchWalk]
) -> cython.void:
    listed = possible_positions(walk.cursor.empty) if wanted[1] else plane.quiet
    values = plane.values
    count: cython.int = 0
    for rank in range(4):
        left, quiet = word_of(listed, rank), word_of(plane.quiet, rank)
        while left:
            is_quiet: cython.int = quiet >> lowest_bit(left) & 1
            walk.queens[count] = 64 * rank + lowest_bit(left)
            walk.plies[count] = values[0] if is_quiet else 1
            values += is_quiet
            count += wanted[walk.plies[count]]
            left &= left - 1
    walk.count = count


@cfunc
@nogil
@exceptval(check=False)
def _write_image(
    board: pointer[int8_t], placement: pointer[Placement], symmetry: cython.int, swapped: cython.int
) -> cython.void:
    """Write a placement's image, without the queens, in the colours that were asked for."""
    memset(board, 0, 16)
    for piece in range(8):
        squares = image_of(symmetry, placement.squares[piece])
        while squares:
            board[lowest_bit(squares)] = code_of(piece >> 2 ^ swapped, piece & 3)
            squares &= squares - 1


@cfunc
@nogil
@exceptval(-1)
def _walk_to(
    walk: pointer[MatchWalk],
    reader: pointer[Reader],
    wanted: pointer[cython.const[uint8_t]],
    number: int64_t,
) -> cython.int:
    """Go on to the placement that holds the block's match with this number, and list its queens."""
    plane = declare(StoredPlane)
    cursor = address(walk.cursor)
    while number >= walk.end:
        if walk.next >= reader.placements:
            raise IndexError("no such match")
        if walk.next % BLOCK:
            advance(reader.numbering, cursor)
        else:
            seek(reader.numbering, cursor, walk.next)
        walk.first = walk.end
        walk.end += _matches_in_plane(reader, walk.next, cursor, wanted, address(plane))
        walk.next += 1
    _list_queens(address(plane), wanted, walk)
    walk.symmetry = -1
    return 0


@cfunc
@nogil
@exceptval(check=False)
def _write_match(
    walk: pointer[MatchWalk],
    symmetries: cython.int,
    place: cython.uint,
    swapped: cython.int,
    board: pointer[int8_t],
) -> cython.int:
    """Write one of the current placement's matches, and return its plies."""
    symmetry = lowest_bit(unsqueeze(1 << place // walk.count, symmetries)) ^ MIRROR_RANKS * swapped
    if symmetry != walk.symmetry:
        walk.symmetry = symmetry
        _write_image(walk.image, address(walk.cursor.placement), symmetry, swapped)
    queens = walk.queens[place % walk.count]
    memcpy(board, walk.image, 16)
    board[SQUARE_IMAGE[symmetry][queens >> 4]] = code_of(swapped, QUEEN)
    board[SQUARE_IMAGE[symmetry][queens & 15]] = code_of(1 - swapped, QUEEN)
    return walk.plies[place % walk.count]


def pick_matches(
    values: TableHalf,
    swapped: cython.bint,
    wanted: cython.const[uint8_t][::1],
    blocks: cython.const[int64_t][::1],
    numbers: cython.const[int64_t][::1],
    boards: int8_t[:, ::1],
    distances: int16_t[::1],
) -> None:
    """Write each row's match, which is given by its block and its number there. Both must rise."""
    reader = address(values.reader)
    _check_wanted(wanted)
    if {len(numbers), len(boards), len(distances)} != {len(blocks)} or boards.shape[1] != 16:
        raise ValueError("expected a board and a distance for each match")
    walk = declare(MatchWalk)
    with cython.nogil:
        for row in range(len(blocks)):
            if not row or blocks[row] != blocks[row - 1]:
                walk.next, walk.first, walk.end = cast(uint64_t, blocks[row]) * BLOCK, 0, 0
            if numbers[row] < walk.first:
                raise IndexError("no such match")
            if numbers[row] >= walk.end:
                _walk_to(address(walk), reader, address(wanted[0]), numbers[row])
            symmetries = reader.numbering.symmetries[walk.cursor.anchor]
            plies = _write_match(
                address(walk),
                symmetries,
                numbers[row] - walk.first,
                swapped,
                address(boards[row, 0]),
            )
            distances[row] = signed_distance(plies)
