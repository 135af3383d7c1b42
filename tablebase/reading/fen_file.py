"""Files of positions: one FEN a line, CSV with a column `fen`, or PGN games with FEN tags."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress

from ..errors import InputError
from ..game.fen import count_fens
from ..game.position import Position
from ..game.sides import SIDES_BY_NAME
from ..util.wording import normalised, quoted

_TAG = r'\[ *+(\w++)[ \t]*+"((?:[^"\\\n]|\\.)*+)" *+\]'
_LINE_OF_TAGS = rf"(?m)^[ \t]*+{_TAG}"
_TAG_OR_COMMENT = rf"{_TAG}|\{{[^{{}}]*+\}}|;.*"
_DELIMITERS = ",;\t"


def parse_positions(text: str, source: str) -> list[Position]:
    """Read every position, or raise an `InputError` that names `source` and the line."""
    tidy = normalised(text)
    if "[" in tidy and re.search(_LINE_OF_TAGS, tidy):
        fens = _fens_of_pgn(tidy, source)
    else:  # CSV is read as it was saved, since a curly quote in a cell quotes nothing.
        fens = _fens_under_header(text, source) or _fens_of_lines(tidy)
    positions = []
    for number, fen in fens:
        try:
            positions.append(Position.from_fen(fen))
        except InputError as error:
            advice = "is not a FEN. Columns need a header line that names one of them `fen`"
            cause = f"{quoted(fen)} {advice}" if _has_columns(fen) else error
            raise InputError(f"{source}, line {number}: {cause}") from None
    if not positions:
        raise InputError(f"{source} holds no FEN")
    return positions


def _has_columns(line: str) -> bool:
    """Does a refused line look like a header, or like a sound FEN among other cells?"""
    cells = re.split(f"[{_DELIMITERS}]", line, maxsplit=100)
    if "/" not in line:
        return len(cells) > 1
    if "moves" not in line.lower():  # A list of moves may hold commas too.
        for cell in cells:
            with suppress(InputError):
                Position.from_fen(cell)
                return True
    return False


def _fens_of_lines(text: str, first: int = 1) -> Iterator[tuple[int, str]]:
    """Yield every line that is more than a comment, with its number."""
    for number, line in enumerate(text.splitlines(), first):
        if line.partition("#")[0].strip():
            yield number, line


def _fens_under_header(text: str, source: str) -> Iterator[tuple[int, str]] | None:
    """Read the column `fen`, if a header names it above the first FEN. A title may come first."""
    lines = io.StringIO(text.rstrip("\x1a"), newline=None)
    for number, line in enumerate(lines, 1):
        header = normalised(line).strip(" \n").lower()
        if header.startswith("#"):
            continue
        if "/" in header and count_fens(line):
            break
        if header.strip('"') == "fen":
            return _fens_of_lines(normalised(lines.read()), number + 1)
        for delimiter in _DELIMITERS if "fen" in header else "":
            with suppress(csv.Error):
                cells = next(csv.reader([header], delimiter=delimiter, skipinitialspace=True))
                names = [cell.strip() for cell in cells]
                if names.count("fen") > 1:
                    raise InputError(f"{source}, line {number}: several columns are named `fen`")
                if "fen" in names and len(names) > 1:
                    return _fens_of_column(lines, number, delimiter, names.index("fen"), source)
    return None


def _fens_of_column(
    lines: Iterator[str], header_line: int, delimiter: str, column: int, source: str
) -> Iterator[tuple[int, str]]:
    """Yield each row's FEN with the number of the line on which the row starts."""
    # Unless it is strict, the reader takes all that follows an unclosed quote as one cell.
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = header_line + 1
    try:
        for row in rows:
            fen = row[column].strip() if column < len(row) else ""
            if " " in fen and "/" in fen and not row[0].startswith("#"):  # the usual row
                yield number, fen
            elif _holds_data(row, column) and fen.lower() != "fen":  # Joined files repeat headers.
                yield number, _with_side(fen, row, column)
            number = header_line + rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, line {number}: cannot read it as CSV ({error})") from None
    except InputError as error:
        raise InputError(f"{source}, line {number}: {error}") from None


def _holds_data(row: list[str], column: int) -> bool:
    """A row may be blank or a comment. A label such as `#1` starts no comment."""
    text = "".join(row).strip()
    return bool(text) and not re.match("#(?![0-9])" if column else "#", text)


def _with_side(fen: str, row: list[str], column: int) -> str:
    """If a cell holds only the ranks, the side to move may be in the next one."""
    if not fen:
        raise InputError("the column `fen` is empty")
    if re.fullmatch("[A-Za-z0-9/]+", fen):
        words = [cell.strip().lower() for cell in [*row, ""]]
        if words[column + 1] in SIDES_BY_NAME:
            return f"{fen} {words[column + 1]}"
        if {"b", "black"} & {*words}:
            raise InputError("the side to move goes in the column `fen`, or in the next one")
    return fen


def _fens_of_pgn(text: str, source: str) -> Iterator[tuple[int, str]]:
    """Yield each game's FEN tag, and any FEN on a line of its own, with the line's number."""
    first_line = 0  # of the current game
    tag_names: set[str] = set()
    for number, line in enumerate(re.sub(_TAG_OR_COMMENT, _without_comment, text).split("\n"), 1):
        if re.match(_LINE_OF_TAGS, line):
            for name, value in re.findall(_TAG, line):
                if name.upper() in tag_names:  # a game has each tag once, so a new one starts
                    _end_game(tag_names, source, first_line)
                first_line = first_line if tag_names else number
                tag_names.add(name.upper())
                if name.upper() == "FEN":
                    yield number, value
        elif not line.strip() or line.lstrip().startswith(("#", "%")):
            continue
        elif "/" in line and count_fens(line):
            yield number, line
        elif not line.lstrip().startswith("["):  # the moves, which come after a game's tags
            _end_game(tag_names, source, first_line)
    _end_game(tag_names, source, first_line)


def _without_comment(match: re.Match[str]) -> str:
    """Keep a tag, whose value may hold braces or semicolons. Of a comment, keep the line ends."""
    return match[0] if match[1] else "\n" * match[0].count("\n")


def _end_game(tag_names: set[str], source: str, line: int) -> None:
    if tag_names and "FEN" not in tag_names:
        raise InputError(f'{source}, line {line}: this PGN game has no [FEN "..."] tag')
    tag_names.clear()
