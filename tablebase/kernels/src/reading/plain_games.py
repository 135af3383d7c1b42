"""Read games that are plainly written and valid, and stop at the first that is not.

`tablebase/reading/game_file.py` defines the format, words every error, and reads whatever is left
here. This is compiled because it reads most of a large file.
"""

import cython
from cython import address, cast, cfunc, declare, exceptval, inline, pointer, sizeof
from cython.cimports.libc.stdint import int8_t, int64_t, uint8_t
from cython.cimports.libc.string import memset

if not cython.compiled:
    from ..search.materials import is_reachable

MOST_DIGITS = declare(cython.int, 18)
NOT_PLAIN = declare(cython.int, -1)


@cfunc
@inline
def _peek(text: str, offset: pointer[cython.Py_ssize_t]) -> cython.uint:
    """Return the code point at the offset. The end of the text reads as the end of a line."""
    return ord(text[offset[0]]) if offset[0] < len(text) else ord("\n")


@cfunc
@inline
@exceptval(check=False)
def _is_blank(character: cython.uint) -> cython.bint:
    return character in (ord(" "), ord("\n"), ord("\t"))


@cfunc
@inline
def _next_visible(text: str, offset: pointer[cython.Py_ssize_t]) -> cython.uint:
    """Take the next character that is not blank, or a blank if the text ends first."""
    while True:
        character = _peek(text, offset)
        offset[0] += 1
        if not _is_blank(character) or offset[0] > len(text):
            return character


@cfunc
@exceptval(-2)
def _read_number(text: str, offset: pointer[cython.Py_ssize_t]) -> int64_t:
    number: int64_t = 0
    character = _next_visible(text, offset)
    for _ in range(MOST_DIGITS):
        if not ord("0") <= character <= ord("9"):
            break
        number = 10 * number + (character - ord("0"))
        character = _peek(text, offset)
        if _is_blank(character):
            return number
        offset[0] += 1
    return NOT_PLAIN


@cfunc
@inline
@exceptval(check=False)
def _code_of_letter(letter: cython.uint) -> cython.int:
    """Return the code of a piece's letter, in either case, or 0."""
    letters: cython.p_char = b" pnbrq"
    for code in range(1, 6):
        if letter | 32 == letters[code]:
            return code
    return 0


@cfunc
@exceptval(-2)
def _read_piece(
    text: str, offset: pointer[cython.Py_ssize_t], side: cython.int, board: pointer[int8_t]
) -> cython.int:
    """Put a piece such as `Q B 1` on the board, and return its code without a sign."""
    code = _code_of_letter(_next_visible(text, offset))
    # These have no sign, so a character before the first file or rank gives a large number.
    file: cython.uint = (_next_visible(text, offset) | 32) - ord("a")
    rank: cython.uint = _next_visible(text, offset) - ord("1")
    if not code or file > 3 or rank > 3 or not _is_blank(_peek(text, offset)):
        return NOT_PLAIN
    square: cython.int = 4 * rank + file
    if board[square]:
        return NOT_PLAIN
    board[square] = -code if side else code
    return code


@cfunc
@exceptval(-2)
def _read_game(text: str, offset: pointer[cython.Py_ssize_t], board: pointer[int8_t]) -> int64_t:
    """Fill in the board, and return the game's m."""
    white = _read_number(text, offset)
    black = _read_number(text, offset)
    limit = _read_number(text, offset)
    memset(board, 0, 16)
    if min(white, black, limit) < 1:
        return NOT_PLAIN
    for number in range(white + black):
        if _read_piece(text, offset, number >= white, board) == NOT_PLAIN:
            return NOT_PLAIN
    return limit if is_reachable(cast(pointer[uint8_t], board), 2) else NOT_PLAIN


def read_plain_games(
    text: str, start: cython.Py_ssize_t, most: cython.Py_ssize_t
) -> tuple[int, bytes, bytes]:
    """Read some games from `start`, but not more than `most`.

    Return where the last one ends, their boards, and their m as 64-bit numbers.
    """
    if text is None or start < 0:
        raise ValueError("expected text, and an offset in it")
    boards = declare(int8_t[16384])
    m_values = declare(int64_t[1024])
    count: cython.Py_ssize_t = 0
    offset: cython.Py_ssize_t = start
    end: cython.Py_ssize_t = start
    capacity: cython.Py_ssize_t = sizeof(m_values) // sizeof(int64_t)  # `len` would make a list.
    while count < min(most, capacity):
        m_values[count] = _read_game(text, address(offset), address(boards[16 * count]))
        if m_values[count] == NOT_PLAIN:
            break
        count, end = count + 1, offset
    return (
        end,
        cast(cython.p_char, boards)[: 16 * count],
        cast(cython.p_char, m_values)[: 8 * count],
    )
