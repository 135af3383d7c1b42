"""Read the positions of a list, a table or PGN. docs/input.md gives the rules.

Every part of the text is a FEN, or is something that those rules ignore, or raises `InputError`.
"""

import re
from collections.abc import Iterable
from functools import cache

from ..errors import InputError
from ..game.fen import count_fens, other_text, refuse_columns
from ..game.position import Position, board_of, position_of_fen
from ..kernels._search import pack_plain_fen
from ..kernels.packed import PackedBoards
from ..util.wording import normalised, plain
from .csv_file import column_name, delimiter_of_header, fens_of_table
from .game_file import holds_game, parse_games
from .pgn_file import TAG, fens_of_pgn

_FENCE = r"(?m)^[ \t]*+(?:```|~~~)[`~\w \t]*+$"


def parse_positions(text: str, source: str) -> PackedBoards:
    """Read every position, or raise an `InputError` that names `source` and the line."""
    packed = list(filter(None, map(pack_plain_fen, lines := text.splitlines())))
    try:
        if len(packed) < len(lines):  # Only a list that a program wrote is plain throughout.
            context = cache(lambda: other_text(text))  # Plain FENs never need this.
            packed = [pack_plain_fen(fen) or _pack(fen, n, context()) for n, fen in _fens_in(text)]
    except InputError as error:
        raise InputError(f"{source}, {error}") from None
    if not (rows := bytearray().join(packed)):
        raise InputError(f"{source} holds no FEN")
    turns = rows[16::17]
    del rows[16::17]
    return PackedBoards(rows, turns)


def parse_position(text: str) -> Position:
    """Read typed or pasted text: one FEN, or a table or PGN that holds one."""
    if "\n" not in text and "[" not in text:
        return Position.from_fen(text)
    if len(fens := [fen for _, fen in _fens_in(text, is_list=False)]) != 1:
        raise InputError(f"the text holds {len(fens)} positions; give one at a time")
    return position_of_fen(fens[0], other_text(text))


def read_positions(text: str, source: str) -> list[tuple[Position, int | None]]:
    """Read pasted text: one FEN, which has no m, or the games of a game file."""
    if "/" in plain(text) and not holds_game(text):
        return [(parse_position(text), None)]
    return list(parse_games(text, source))


def _pack(fen: str, line: int, context: str) -> bytes:
    try:
        position = position_of_fen(fen, context)
    except InputError as error:
        has_cells = re.search("[,;\t]", fen) and "moves" not in fen.lower()
        advice = ". Columns need a header line that names one of them `fen`" if has_cells else ""
        raise InputError(f"line {line}: {error}{advice}") from None
    return board_of(position) + bytes([position.turn])


def _fens_in(text: str, *, is_list: bool = True) -> Iterable[tuple[int, str]]:
    """Give each FEN with its line. Unless it `is_list`, text that is no table or PGN is one FEN."""
    lines = _without_fences(text.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n"))
    header = 0  # the line of a header `fen`, from 1
    for number, line in enumerate(lines):  # A title may stand above the header.
        if count_fens(line) or re.match(TAG, line):
            break
        if delimiter := delimiter_of_header(line):
            return fens_of_table(lines, number, delimiter)
        header = header or (number + 1) * (column_name(line) == "fen")
    if header:  # A single column is a list, whose lines may hold commas.
        lines = header * [""] + [line * (column_name(line) != "fen") for line in lines[header:]]
    text = normalised("\n".join(lines))
    if "[" in text and re.search(rf"(?m)^(?:\{{[^{{}}\n]*+\}})?[ \t]*+{TAG}", text):
        return fens_of_pgn(text)
    if not is_list:
        return [(1, text)]
    refuse_columns(text)
    numbered = enumerate(text.split("\n"), 1)
    return ((n, line) for n, line in numbered if line.strip()[:1] not in "#" or count_fens(line))


def _without_fences(text: str) -> list[str]:
    """Split text into lines, and blank Markdown's fences and the prose outside them."""
    lines, is_outside = text.split("\n"), True
    if ("```" in text or "~~~" in text) and (fences := len(re.findall(_FENCE, text))):
        for number, line in enumerate(lines):
            is_fence = bool(re.match(_FENCE, line))
            is_outside ^= is_fence
            is_data = count_fens(line) or delimiter_of_header(line) or line.startswith("[")
            if is_fence or (is_outside and fences % 2 == 0 and not is_data):
                lines[number] = ""
    return lines
