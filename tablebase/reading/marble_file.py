"""Read marble boards as people paste them: plain rows, or Java, JSON or Python lists."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ..errors import InputError
from ..marbles import SIZE, BoardError, MarbleMove, list_red_moves
from ..wording import plain

_CELLS = str.maketrans("rbO0.", "RBooo")
_CODE = re.compile(r"^[^=\"'{]{0,80}=|\b(?:new\s)?String\s?\[\s?\]|^\s*[0-9]+\)")
_QUOTED_CELL = re.compile(r"""(["'])([^\s,;])\1""")
_WORD = re.compile(r"[^\s,;]+")


class _Row(NamedTuple):
    cells: str
    line: int
    paragraph: int  # blank lines, titles and the ends of lists set paragraphs apart


def moves_by_board(text: str, source: str) -> Iterator[list[MarbleMove]]:
    """Yield Red's moves on each board, or raise an `InputError` that names the line and the row."""
    text, number = plain(text), 0
    if re.search(r"\b[Qq][\s,;]*+[A-Da-d][\s,;]*+[1-4]\b", text[:4000]):
        raise InputError(f"{source}: this is a game file: use `tb query`")
    for number, rows in enumerate(_boards(text), 1):
        try:
            yield list_red_moves([row.cells for row in rows])
        except BoardError as error:
            line = rows[(error.row or 1) - 1].line
            raise InputError(f"{source}, line {line}, board {number}: {error}") from None
    if not number:
        raise InputError(f"{source} holds no board: expected 8 rows such as ooRRBooo")


def _boards(text: str) -> Iterator[list[_Row]]:
    """Take rows eight at a time. Paragraphs may add up to a board, but not straddle two."""
    board: list[_Row] = []
    for _, grouped in groupby(_rows(text), key=lambda row: row.paragraph):
        paragraph = list(grouped)
        if board and len(board) + len(paragraph) > SIZE:
            break
        board += paragraph
        if len(board) % SIZE == 0:
            yield from (board[start : start + SIZE] for start in range(0, len(board), SIZE))
            board = []
    if board:
        yield board


def _rows(text: str) -> Iterator[_Row]:
    paragraph = 0
    for number, match in enumerate(re.finditer("^.*$", text, re.MULTILINE), 1):
        line = _QUOTED_CELL.sub(r"\2", _CODE.sub("", match[0]))
        if _is_title(line) or not _WORD.search(line):
            paragraph += 1
            continue
        for part in re.finditer(r"""[]})]|[^][{}()"']+""", line):
            if part[0] in "]})":
                paragraph += 1
            else:
                yield from (_Row(cells, number, paragraph) for cells in _rows_in(part[0]))


def _is_title(line: str) -> bool:
    """Tell words from a row with a slip in it."""
    letters = re.findall(r"[^\W\d]", line[:200].translate(_CELLS))
    strangers = [letter for letter in letters if letter not in "RBo"]
    return len(set(strangers)) >= 2 and 3 * len(strangers) >= len(letters)


def _rows_in(part: str) -> Iterator[str]:
    words = _WORD.findall(part.translate(_CELLS))
    if words and all(len(word) == 1 for word in words):
        words = ["".join(words)]
    for word in words:
        step = SIZE if len(word) % SIZE**2 == 0 else len(word)  # whole boards in one run of cells
        yield from (word[start : start + step] for start in range(0, len(word), step))
