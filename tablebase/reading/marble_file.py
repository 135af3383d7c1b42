"""Read marble boards as people paste them: plain rows, or Java, JSON or Python lists."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..errors import InputError
from ..marbles import SIZE, BoardError, MarbleMove, list_red_moves, red_moves
from ..wording import plain
from .marble_rows import Row, rows_by_line


def moves_by_board(text: str, source: str) -> Iterator[list[MarbleMove]]:
    """Yield Red's moves on each board, or raise an `InputError` that names the line and the row."""
    text, number = plain(text, numbered=True), 0
    if re.search(r"\b[Qq][\s,;]*+[A-Da-d][\s,;]*+[1-4]\b", text[:4000]):
        raise InputError(f"{source}: this is a game file: use `tb query`")
    in_order = _in_reading_order(rows_by_line(text, source), source)
    for number, rows in enumerate(_boards(in_order), 1):
        try:
            yield list_red_moves([row.cells for row in rows])
        except BoardError as error:
            line = rows[(error.row or 1) - 1].line
            raise InputError(f"{source}, line {line}, board {number}: {error}") from None
    if not number:
        raise InputError(f"{source} holds no board: expected 8 rows such as ooRRBooo")


def _boards(rows: Iterator[Row]) -> Iterator[list[Row]]:
    """Take rows eight at a time. Paragraphs may add up to a board, but not straddle two."""
    board: list[Row] = []
    for paragraph in _paragraphs(rows):
        if board and len(board) + len(paragraph) > SIZE:
            break
        board += paragraph
        if len(board) % SIZE == 0:
            yield from (board[start : start + SIZE] for start in range(0, len(board), SIZE))
            board = []
    if board:
        yield board


def _paragraphs(rows: Iterator[Row]) -> Iterator[list[Row]]:
    paragraph: list[Row] = []
    for row in rows:
        paragraph.append(row)
        if row.ends_list or row.ends_paragraph:
            yield paragraph
            paragraph = []
    if paragraph:
        yield paragraph


def _in_reading_order(lines: list[list[Row]], source: str) -> Iterator[Row]:
    """Read along the lines, but down the columns where boards stand side by side."""
    start = count = 0
    while start < len(lines):
        block = lines[start : start + SIZE]
        by_column = count % SIZE == 0 and _stand_side_by_side(block)
        if by_column is None:
            raise InputError(
                f"{source}, line {block[0][0].line}: these rows may be boards side by side or one "
                "after another; put each board in brackets, or a blank line below it"
            )
        if by_column:
            for column in zip(*block, strict=True):
                yield from (Row(row.cells, row.line) for row in column)
        else:
            yield from block[0]
            count += len(block[0])
        start += SIZE if by_column else 1


def _stand_side_by_side(block: list[list[Row]]) -> bool | None:
    """Do these lines, the first of which starts a board, hold one in each column? None: unclear."""
    width, rows = len(block[0]), [row for line in block for row in line]
    if len(rows) <= SIZE or rows[SIZE - 1].ends_list:
        return False
    if all(len(line) == 1 for line in block[: SIZE // 2]):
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
            red_moves([row.cells for row in rows])
    except BoardError:
        return False
    return True
