"""FEN for the 4×4 board."""

import re

from ..errors import InputError
from ..wording import counted, plain, quoted
from .board import BLACK, PIECE_BY_SYMBOL, WHITE, symbol_of
from .material import NO_KINGS

MAX_FEN_LENGTH = 1000
NO_FULL_BOARD = "this is an 8×8 board, but the game is played on 4×4"
_TURNS = {"w": WHITE, "white": WHITE, "b": BLACK, "black": BLACK}


def format_fen(board: bytes, turn: bool) -> str:
    cells = "".join(symbol_of(piece) if piece else "." for piece in board)
    ranks = "/".join(cells[start : start + 4] for start in (12, 8, 4, 0))
    return re.sub(r"\.+", lambda gap: str(len(gap[0])), ranks) + (" w" if turn else " b")


def parse_fen(fen: str) -> tuple[bytes, bool]:
    """Return the board and the side to move. Castling, en passant and the clocks are ignored."""
    if len(fen) > MAX_FEN_LENGTH:
        raise InputError(f"it is over the limit of {MAX_FEN_LENGTH:,} characters")
    fields = re.sub(" ?/ ?", "/", re.sub(r"[\s_,;\"']+", " ", plain(fen))).split()
    if not fields:
        raise InputError("it is empty; a position reads like q3/1P2/4/1Q2 w")
    ranks = fields[0].split("/")
    if len(ranks) == 8:
        raise InputError(NO_FULL_BOARD)
    if len(ranks) != 4:
        raise InputError(f"it has {counted(len(ranks), 'rank')}, not 4 as in q3/1P2/4/1Q2 w")
    board = b"".join(_parse_rank(text, number) for number, text in enumerate(ranks[::-1], 1))
    turn = fields[1].lower() if len(fields) > 1 else "w"
    if turn not in _TURNS:
        raise InputError(f"the side to move is w or b, not {quoted(fields[1])}")
    if not re.fullmatch(r"( [-\u2010-\u2015]){0,2}( [0-9]+){0,2}", " ".join(["", *fields[2:]])):
        rest = quoted(" ".join(fields[2:]))
        raise InputError(f"{rest} should be - - 0 1 or nothing: there is no castling or en passant")
    return board, _TURNS[turn]


def _parse_rank(text: str, number: int) -> bytes:
    squares = bytearray()
    for symbol in text:
        if symbol in "123456789":
            squares += bytes(int(symbol))
        elif symbol in PIECE_BY_SYMBOL:
            squares.append(PIECE_BY_SYMBOL[symbol])
        elif symbol in "Kk":
            raise InputError(NO_KINGS)
        else:
            raise InputError(f"{quoted(symbol)} on rank {number} is no piece (Q, R, B, N, P)")
    if len(squares) != 4:
        raise InputError(f"rank {number} has {counted(len(squares), 'square')}, not 4")
    return bytes(squares)
