"""Keys that a position shares with its images alone, and a hash set of boards that can use them."""

import cython
from cython import address, cast, cclass, cfunc, declare, exceptval, final, nogil, pointer, sizeof
from cython.cimports.bits import prefetch
from cython.cimports.libc.stdint import int8_t, uint8_t, uint64_t
from cython.cimports.libc.stdlib import calloc, free


@cfunc
@nogil
@exceptval(check=False)
def _key_of(board: pointer[cython.const[int8_t]], sign: cython.int) -> uint64_t:
    """Pack a board into four bits a square, never 0. A `sign` of -1 exchanges the colours."""
    key: uint64_t = 0
    for square in range(16):
        key |= cast(uint64_t, sign * board[square] & 15) << 4 * square
    return key


@cfunc
@nogil
@exceptval(check=False)
def _exchanged(key: uint64_t, lower: uint64_t, distance: cython.int) -> uint64_t:
    """Exchange the bits in `lower` with those that lie `distance` above them."""
    changed: uint64_t = (key ^ key >> distance) & lower
    return key ^ changed ^ changed << distance


@cfunc
@nogil
@exceptval(check=False)
def _least_of_files(key: uint64_t) -> uint64_t:
    return min(key, _exchanged(_exchanged(key, 0x0F0F0F0F0F0F0F0F, 4), 0x00FF00FF00FF00FF, 8))


@cfunc
@nogil
@exceptval(check=False)
def _with_ranks_flipped(key: uint64_t) -> uint64_t:
    return _exchanged(_exchanged(key, 0x0000FFFF0000FFFF, 16), 0x00000000FFFFFFFF, 32)


@cfunc
@nogil
@exceptval(check=False)
def _least_of_files_and_ranks(key: uint64_t) -> uint64_t:
    return min(_least_of_files(key), _least_of_files(_with_ranks_flipped(key)))


@cfunc
@nogil
@exceptval(check=False)
def _least_image(board: pointer[cython.const[int8_t]], white_to_move: cython.bint) -> uint64_t:
    """Return the least key among the images that have White to move.

    Pawns allow only the left-right mirror.
    """
    key = _key_of(board, 1) if white_to_move else _with_ranks_flipped(_key_of(board, -1))
    has_pawns: cython.bint = False
    for square in range(16):
        has_pawns |= board[square] * board[square] == 1
    if has_pawns:
        return _least_of_files(key)
    transposed = _exchanged(_exchanged(key, 0x0000F0F00000F0F0, 12), 0x00000000FF00FF00, 24)
    return min(_least_of_files_and_ranks(key), _least_of_files_and_ranks(transposed))


@cfunc
@nogil
@exceptval(check=False)
def _mixed(key: uint64_t) -> uint64_t:
    """Apply the finaliser of SplitMix64, which is one-to-one. Users' splits depend on it."""
    first: uint64_t = 0xBF58476D1CE4E5B9
    second: uint64_t = 0x94D049BB133111EB
    key = (key ^ key >> 30) * first
    key = (key ^ key >> 27) * second
    return key ^ key >> 31


def position_keys(
    squares: cython.const[uint8_t][::1], turns: cython.const[uint8_t][::1]
) -> bytearray:
    """Return eight bytes for each packed board, which it shares with its images alone."""
    if len(squares) != 16 * len(turns):
        raise ValueError("expected 16 squares for each turn")
    result = bytearray(8 * len(turns))
    keys = cast(pointer[uint64_t], cast(cython.p_char, result))
    row: cython.Py_ssize_t
    for row in range(len(turns)):
        board = cast(pointer[int8_t], address(squares[16 * row]))
        keys[row] = _mixed(_least_image(board, turns[row]))
    return result


@final
@cclass
class BoardSet:
    slots: pointer[uint64_t]
    bits: cython.int  # There are 2**bits slots, of which at most half are in use.
    count: uint64_t
    merges_images: cython.bint

    def __cinit__(self, merges_images: cython.bint) -> None:
        self.merges_images = merges_images

    def __dealloc__(self) -> None:
        free(self.slots)

    @cfunc
    @exceptval(check=False)
    def _first_slot(self, key: uint64_t) -> uint64_t:
        golden: uint64_t = 0x9E3779B97F4A7C15
        return (key ^ key >> 29) * golden >> 64 - self.bits

    @cfunc
    @exceptval(check=False)
    def _insert(self, key: uint64_t) -> cython.bint:
        slot = self._first_slot(key)
        while self.slots[slot] not in (0, key):
            slot = (slot + 1) & (cast(uint64_t, 1) << self.bits) - 1
        is_new: cython.bint = self.slots[slot] != key
        self.slots[slot] = key
        return is_new

    @cfunc
    def _make_room(self, count: uint64_t) -> cython.void:
        bits: cython.int = max(self.bits, 4)
        while count >> bits - 1:
            bits += 1
        if bits == self.bits:
            return
        slots = cast(pointer[uint64_t], calloc(cast(uint64_t, 1) << bits, sizeof(uint64_t)))
        if not slots:
            raise MemoryError
        old, old_size = self.slots, cast(uint64_t, self.slots != cython.NULL) << self.bits
        self.slots, self.bits = slots, bits
        for slot in range(old_size):
            if old[slot]:
                self._insert(old[slot])
        free(old)

    def add(self, boards: cython.const[int8_t][:, ::1]) -> bytearray:
        """Add the boards, and return a byte for each that says whether it was new."""
        if boards.shape[1] != 16:
            raise ValueError("a board has 16 squares")
        self._make_room(self.count + len(boards))
        result = bytearray(len(boards))
        is_new: uint8_t[::1] = result
        keys = declare(uint64_t[16])
        row: cython.Py_ssize_t
        # A slot is fetched 16 rows before it is used, since nearly each one misses the cache.
        for row in range(len(boards) + 16):
            if row >= 16:
                is_new[row - 16] = self._insert(keys[row % 16])
                self.count += is_new[row - 16]
            if row < len(boards):
                board = address(boards[row, 0])
                key = _least_image(board, True) if self.merges_images else _key_of(board, 1)
                keys[row % 16] = key
                prefetch(self.slots + self._first_slot(key))
        return result
