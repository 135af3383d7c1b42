"""Find the FENs of a table, each with its line and its side to move."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress

from ..errors import InputError
from ..game.fen import STANDARD_FEN, count_fens, split_fen
from ..game.sides import SIDES_BY_NAME
from ..util.wording import CURLY_QUOTES, normalised, quoted

_IGNORED_IN_NAME = rf'^#+|[-\s_"{CURLY_QUOTES}]'
_SIDE_COLUMN = "(turn|side|stm|(side|colou?r|player|white)?tomove|(active)?colou?r|wtm)$"
_SIDES = SIDES_BY_NAME | {f"{name} to move": side for name, side in SIDES_BY_NAME.items()}
_SIDES |= {"true": True, "1": True, "+1": True, "false": False, "0": False, "-1": False}


def column_name(cell: str) -> str:
    return re.sub(_IGNORED_IN_NAME, "", normalised(cell).lower()) if len(cell) < 100 else cell


def delimiter_of_header(line: str) -> str | None:
    for delimiter in ",;\t" if "fen" in line.lower() else "":
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if cells[1:] and "fen" in map(column_name, cells):
                return delimiter
    return None


def fens_of_table(lines: list[str], header: int, delimiter: str) -> Iterator[tuple[int, str]]:
    """Yield each row's FEN, with the side to move that the row names."""
    ended = (line + "\n" for line in lines[header:])
    rows, number = csv.reader(ended, delimiter=delimiter, skipinitialspace=True), header + 1
    names: list[str] = []
    side_columns: dict[int, set[str]] = {}  # with the spellings that each has held
    column, is_standard = 0, re.compile(STANDARD_FEN).fullmatch
    try:
        for row in rows:
            fen = row[column].strip() if column < len(row) else ""
            if header + rows.line_num > number:
                _refuse_quoted_rows(row, column)
            if is_standard(fen) and len(row) <= len(names) and not side_columns:
                yield number, fen
            elif (
                "/" not in fen and "fen" in map(column_name, row) and not count_fens(" ".join(row))
            ):
                earlier, names = names, list(map(column_name, row))  # Joined files have several.
                if earlier not in ([], names) and row[0].startswith("#"):
                    raise InputError("this may be a comment or a header; delete it or its `#`")
                if names.count("fen") > 1:
                    raise InputError("several columns are named `fen`")
                column = names.index("fen")
                side_columns = {n: set() for n, c in enumerate(names) if re.match(_SIDE_COLUMN, c)}
            elif count_fens(fen) or not _is_blank_or_comment(row, len(names)):
                if extra := "".join(row[len(names) :]).strip():
                    raise InputError(f"{quoted(extra)} stands beyond the last column of the header")
                yield number, _with_side(fen, row, side_columns)
            number = header + rows.line_num + 1
    except (csv.Error, InputError) as error:
        raise InputError(f"line {number}: {error}") from None


def _is_blank_or_comment(row: list[str], width: int) -> bool:
    """A full row that starts with a label such as `#1` or `#N/A` is no comment."""
    start = normalised("".join(row)).strip()
    is_label = len(row) == width and start[:2] != "# " and not count_fens(row[0].lstrip("#"))
    return not start or (start[0] == "#" and not is_label)


def _refuse_quoted_rows(row: list[str], column: int) -> None:
    """A cell may span lines. But if they look like rows, a stray quote has swallowed them."""
    for line in "\n".join(cell for cell in row if "\n" in cell).split("\n"):
        if (re.search("[,;\t]", line) or not column) and count_fens(line.replace("#", " ")):
            raise InputError("a quote opens a cell here that runs on over other rows")


def _with_side(fen: str, row: list[str], side_columns: dict[int, set[str]]) -> str:
    """Give the FEN the side to move that its row names. All that name one must agree."""
    if not fen:
        raise InputError("the column `fen` is empty")
    try:
        ranks, own, rest = split_fen(fen)
    except InputError as error:
        raise InputError(f"FEN {quoted(fen)}: {error}") from None
    sides = {own} - {None}
    for place, seen in side_columns.items():
        if cell := normalised("".join(row[place : place + 1])).strip().strip(CURLY_QUOTES):
            word = re.sub("[-_ ]?to[-_ ]?move$", " to move", cell.lower().replace("−", "-"))
            seen.add(word := re.sub(r"(?<=[01])(\.0++)?(e\+0++)?$", "", word))
            if word not in _SIDES:
                raise InputError(f"the side to move is w or b, not {quoted(cell)}")
            if {"0", "-1"} <= seen:
                raise InputError("0 and -1 in one column cannot both mean Black; write w or b")
            sides.add(_SIDES[word])
    if len(sides) > 1:
        raise InputError("the row names both White and Black as the side to move")
    return f"{ranks} {'w' if True in sides else 'b'}{rest}" if own is None and sides else fen
