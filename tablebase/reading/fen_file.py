"""Read a file of positions into packed boards."""

import re

from ..errors import InputError
from ..game.fen_lists import fens_in
from ..game.position import Position, board_of
from ..kernels._search import pack_plain_fen
from ..kernels.packed import PackedBoards


def parse_positions(text: str, source: str) -> PackedBoards:
    """Read every position, or raise an `InputError` that names `source` and the line."""
    packed = list(filter(None, map(pack_plain_fen, lines := text.splitlines())))
    try:
        if len(packed) < len(lines):  # Only a list that a program wrote is plain throughout.
            packed = [pack_plain_fen(fen) or _pack(fen, line) for line, fen in fens_in(text)]
    except InputError as error:
        raise InputError(f"{source}, {error}") from None
    if not (rows := bytearray().join(packed)):
        raise InputError(f"{source} holds no FEN")
    turns = rows[16::17]
    del rows[16::17]
    return PackedBoards(rows, turns)


def _pack(fen: str, line: int) -> bytes:
    try:
        position = Position.from_fen(fen)
    except InputError as error:
        has_cells = re.search("[,;\t]", fen) and "moves" not in fen.lower()
        advice = ". Columns need a header line that names one of them `fen`" if has_cells else ""
        raise InputError(f"line {line}: {error}{advice}") from None
    return board_of(position) + bytes([position.turn])
