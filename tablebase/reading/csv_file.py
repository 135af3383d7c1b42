"""Find the FENs of a list, a table or PGN, each with its line. docs/input.md gives the rules.

Every part of the text is a FEN, or is something that those rules ignore, or raises `InputError`.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress

from ..errors import InputError
from ..util.wording import normalised, quoted
from .fen import COMMENT, MOVE, STANDARD_FEN, count_fens, split_fen
from .sides import SIDES_BY_NAME

Fens = Iterator[tuple[int, str]]

_FENCE = r"(?m)^[ \t]*+(?:```|~~~)[`~\w \t]*+$"
# A column's name is compared in lower case, and without spaces, hyphens and underscores.
_SIDE_COLUMN = "(turn|side|stm|(side|colou?r|player|white)?tomove|(active)?colou?r|wtm)$"
_NUMBER_COLUMN = r"|#|id|index|n|no\.?|number|game|dtq|m|unnamed:0"
_SIDES = SIDES_BY_NAME | {"true": True, "false": False, "1": True, "0": False}
_TAG = r'\[ *+(?P<name>\w++)[ \t]*+"(?P<value>(?:[^"\\\n]|\\.)*+)" *+\]'
_PGN_TOKEN = (
    rf"(?m){_TAG}|(?P<result>1-0|0-1|1/2-1/2|\*)|(?P<move>(?:{MOVE}|O-O(?:-O)?)(?![\w/])[+#]*+)"
    rf"|\{{[^}}]*+(?:\}}|(?P<open>))|;.*|^%.*|{COMMENT}|\$?[0-9]++(?![\w/])|[.!?()]|(?P<other>\S.*)"
)


def fens_in(text: str, *, is_list: bool = True) -> Fens:
    """Text that is neither a table nor PGN has a FEN a line if it `is_list`, or else just one."""
    lines = _without_fences(text.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n"))
    for number, line in enumerate(lines):  # A title may stand above the header.
        if count_fens(line):
            break
        if delimiter := _delimiter_of_header(line):
            # A table is read as it was saved, since a curly quote in a cell quotes nothing.
            return _fens_of_table(lines, number, delimiter)
        if _name(line) == "fen":  # A single column is a list, whose lines may hold commas.
            below = (each * (_name(each) != "fen") for each in lines[number:])
            lines = [*number * [""], *below]
            break
    text = normalised("\n".join(lines))
    if "[" in text and re.search(rf"(?m)^(?:\{{[^{{}}\n]*+\}})?[ \t]*+{_TAG}", text):
        return _fens_of_pgn(text)
    numbered = enumerate(text.split("\n"), 1)
    listed = ((n, line) for n, line in numbered if line.strip()[:1] not in "#" or count_fens(line))
    return listed if is_list else iter([(1, text)])


def _without_fences(text: str) -> list[str]:
    """Split text into lines, and blank Markdown's fences and the prose outside them."""
    lines, is_outside = text.split("\n"), True
    if ("```" in text or "~~~" in text) and (fences := len(re.findall(_FENCE, text))):
        for number, line in enumerate(lines):
            is_fence = bool(re.match(_FENCE, line))
            is_outside ^= is_fence
            is_data = count_fens(line) or _delimiter_of_header(line) or line.startswith("[")
            if is_fence or (is_outside and fences % 2 == 0 and not is_data):
                lines[number] = ""
    return lines


def _name(cell: str) -> str:
    return re.sub(r'[-\s_"]', "", normalised(cell).lower()) if len(cell) < 100 else cell


def _delimiter_of_header(line: str) -> str | None:
    for delimiter in ",;\t" if "fen" in line.lower() and not line.startswith("# ") else "":
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if cells[1:] and "fen" in map(_name, cells):
                return delimiter
    return None


def _fens_of_table(lines: list[str], header: int, delimiter: str) -> Fens:
    ended = (line + "\n" for line in lines[header:])
    rows, number = csv.reader(ended, delimiter=delimiter, skipinitialspace=True), header + 1
    names: list[str] = []
    column, side_columns, is_standard = 0, [0], re.compile(STANDARD_FEN).fullmatch
    try:
        for row in rows:
            fen = row[column].strip() if column < len(row) else ""
            if header + rows.line_num > number:
                _refuse_quoted_rows(row, column)
            if is_standard(fen) and len(row) <= len(names) and not side_columns:
                yield number, fen
            elif "/" not in fen and "fen" in map(_name, row) and not count_fens(" ".join(row)):
                names = list(map(_name, row))  # Joined files have a header each.
                if names.count("fen") > 1:
                    raise InputError("several columns are named `fen`")
                column = names.index("fen")
                side_columns = [n for n, name in enumerate(names) if re.match(_SIDE_COLUMN, name)]
            elif count_fens(fen) or not _is_blank_or_comment(row, len(names)):
                yield number, _with_side(fen, row, names, side_columns)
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


def _with_side(fen: str, row: list[str], names: list[str], side_columns: list[int]) -> str:
    """Give the FEN the side to move that its row names. All that name one must agree."""
    if not fen:
        raise InputError("the column `fen` is empty")
    if extra := "".join(row[len(names) :]).strip():
        raise InputError(f"{quoted(extra)} stands beyond the last column of the header")
    try:
        _, ranks, own, rest = split_fen(fen)
    except InputError as error:
        raise InputError(f"FEN {quoted(fen)}: {error}") from None
    words = [_name(cell).removesuffix(".0").removesuffix("tomove") for cell in row]
    given = [place for place in side_columns if "".join(words[place : place + 1])]
    for place in given:
        if words[place] not in _SIDES:
            raise InputError(f"the side to move is w or b, not {quoted(row[place])}")
    sides = {own, *(_SIDES[words[place]] for place in given)} - {None}
    if len(sides) > 1:
        raise InputError("the row names both White and Black as the side to move")
    if sides:
        return fen if own is not None else f"{ranks} {'w' if True in sides else 'b'}{rest}"
    if side_columns:
        raise InputError("neither the FEN nor its column gives the side to move")
    for name, word, cell in zip(names, words, row, strict=False):
        if word in _SIDES and not (word.isdigit() and re.fullmatch(_NUMBER_COLUMN, name)):
            raise InputError(
                f"the FEN has no side to move, and {quoted(cell)} may be one. Put the side in the "
                "FEN, or in a column named `turn`"
            )
    return fen


def _fens_of_pgn(text: str) -> Fens:
    """Yield each game's FEN tag, and any FEN that stands on a line between the games."""
    tags: dict[str, int] = {}  # the current game's, with their lines
    number, offset, has_moves, is_title = 1, 0, False, True
    for token in re.finditer(_PGN_TOKEN, text):
        number, offset = number + text.count("\n", offset, token.start()), token.start()
        name = (token["name"] or "").upper()
        if token["result"] or (name and (has_moves or name in tags)):
            _require_fen(tags)
            tags, has_moves = {}, False
        if name:
            tags[name], is_title = number, False
        elif token["move"]:
            _require_fen(tags or {"": number})
            has_moves = True
        if name == "FEN" or count_fens(token["other"] or ""):
            yield number, token["value"] if name else token["other"]
        elif token["open"] is not None:
            raise InputError(f"line {number}: this comment is not closed")
        elif token["other"] and not is_title:
            raise InputError(f"line {number}: {quoted(token[0])} is no move, tag or comment of PGN")
    _require_fen(tags)


def _require_fen(tags: dict[str, int]) -> None:
    if tags and "FEN" not in tags:
        raise InputError(f'line {min(tags.values())}: this PGN game has no [FEN "..."] tag')
