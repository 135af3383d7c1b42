"""Read marble boards as people paste them: plain rows, or Java, JSON or Python lists."""

import re
import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ..errors import InputError
from ..marbles import SIZE, BoardError, check_board
from ..util.wording import plain
from .marble_rows import Row, rows_by_line


def parse_boards(text: str, source: str) -> list[list[str]]:
    """Read every board, or raise an `InputError` that names `source`, the line and the row."""
    text = plain(text, numbered=True)
    if re.search(r"\b[Qq][\s,;]*+[A-Da-d][\s,;]*+[1-4]\b", text[:4000]):
        raise InputError(f"{source}: this is a game file: use `tb query`")
    boards = []
    for board, lines in _boards(_in_reading_order(rows_by_line(text, source), source)):
        boards.append(board)
        try:
            check_board(board)
        except BoardError as error:
            line = lines[(error.row or 1) - 1]
            raise InputError(f"{source}, line {line}, board {len(boards)}: {error}") from None
    if not boards:
        raise InputError(f"{source} holds no board: expected 8 rows such as ooRRBooo")
    return boards


def _boards(rows: Iterator[Row]) -> Iterator[tuple[list[str], Sequence[int]]]:
    """Group the rows into boards, and give the line number of each row.

    A paragraph holds whole boards, or several paragraphs add up to one board. Rows that do neither
    are yielded last, as a board of the wrong size.
    """
    cells: list[str] = []
    lines = array("i")
    earlier_rows = 0  # how many of the rows come from paragraphs before this one
    for row in rows:
        cells.append(sys.intern(row.cells))  # a large file repeats the same rows many times
        lines.append(row.line)
        if earlier_rows and len(cells) > SIZE:
            yield cells[:earlier_rows], lines
            return
        if row.ends_list or row.ends_paragraph:
            if len(cells) % SIZE == 0:
                yield from _split(cells, lines)
                cells, lines = [], array("i")
            earlier_rows = len(cells)
    yield from [(cells, lines)] if len(cells) % SIZE else _split(cells, lines)


def _split(cells: list[str], lines: Sequence[int]) -> Iterator[tuple[list[str], Sequence[int]]]:
    for start in range(0, len(cells), SIZE):
        yield cells[start : start + SIZE], lines[start : start + SIZE]


def _in_reading_order(lines: Iterator[list[Row]], source: str) -> Iterator[Row]:
    """Read along the lines, but down the columns where boards stand side by side."""
    block = list(islice(lines, SIZE))
    rows_read = 0
    while block:
        by_column = rows_read % SIZE == 0 and _stand_side_by_side(block)
        if by_column is None:
            raise InputError(
                f"{source}, line {block[0][0].line}: these rows may be boards side by side or one "
                "after another; put each board in brackets, or a blank line below it"
            )
        if by_column:
            for column in zip(*block, strict=True):
                yield from (Row(row.cells, row.line) for row in column)
            block.clear()
        else:
            rows_read += len(block[0])
            yield from block.pop(0)
        block += islice(lines, SIZE - len(block))


def _stand_side_by_side(block: list[list[Row]]) -> bool | None:
    """Does each column of these lines hold a board? Return None if that is unclear.

    The first row of the first line is known to start a board.
    """
    width, rows = len(block[0]), [row for line in block for row in line]
    if len(rows) <= SIZE or rows[SIZE - 1].ends_list:
        return False
    if all(len(line) == 1 for line in block[: SIZE // 2]):  # a second board may start lower down
        return False if len(block[-1]) == 1 else None
    if rows[SIZE - 1].ends_paragraph and (width >= SIZE or not block[0][-1].ends_paragraph):
        return False
    if len(block) < SIZE or any(len(line) != width for line in block):
        return False if width >= SIZE // 2 else None
    if width % (SIZE // 2) == 0:  # a board is also commonly written on one line, or on two
        across = [rows[start : start + SIZE] for start in range(0, len(rows), SIZE)]
        if not _are_legal(zip(*block, strict=True)):
            return False
        return None if _are_legal(across) else True
    is_one_list = sum(row.ends_list for row in rows) == 1
    return None if is_one_list else True


def _are_legal(boards: Iterable[Sequence[Row]]) -> bool:
    try:
        for rows in boards:
            check_board([row.cells for row in rows])
    except BoardError:
        return False
    return True
