"""FEN for the 4×4 board."""

import re
from functools import cache

from ..errors import InputError
from ..wording import counted, plain, quoted
from .arguments import SIDES_BY_NAME
from .board import PIECE_BY_SYMBOL, symbol_of
from .material import NO_KINGS

MAX_FEN_LENGTH = 1000
NO_FULL_BOARD = "this is an 8×8 board, but the game is played on 4×4"
_GAPS = re.compile(r"""[\s_,;"'`\ufffd]+""")
# Four ranks or more, even with a slip in them, or three that hold a queen. Dates and links are not.
_RANKS = re.compile(
    r"(?<![A-Za-z0-9./])(?=[A-Za-z0-9/]*[1-8Qq])(?:(?:[A-Za-z0-9]{1,8}/){3,}[A-Za-z0-9]+"
    r"|(?=[A-Za-z0-9/]*[Qq])(?:[1-8QRBNPqrbnp]{1,8}/){2}[1-8QRBNPqrbnp]+)/?"
)
_DASH = r" [-\u2010-\u2015]"
_CLOCKS = "(?: [0-9]+){0,2}"
_OPERATIONS = " (?!moves )[A-Za-z].*"  # EPD's. An engine's `moves` would change the position.
_IGNORED_FIELDS = re.compile(f"(?:{_DASH}){{0,2}}{_CLOCKS}|(?:{_DASH}){{2}}{_CLOCKS}{_OPERATIONS}")


def format_fen(board: bytes, turn: bool) -> str:
    ranks = "/".join([_format_rank(bytes(board[start : start + 4])) for start in (12, 8, 4, 0)])
    return ranks + (" w" if turn else " b")


@cache
def _format_rank(squares: bytes) -> str:
    cells = "".join(symbol_of(piece) if piece else "." for piece in squares)
    return re.sub(r"\.+", lambda gap: str(len(gap[0])), cells)


def count_fens(text: str) -> int:
    """Count what looks like a FEN, outside comments."""
    return len(_RANKS.findall(_tidied(text)))


def _tidied(text: str) -> str:
    lines = re.sub(r"(?m)^[ \t]*//.*", "", plain(text, numbered=True))
    lines = re.sub(r"(/.*?)#.*", r"\1", lines) if "#" in lines else lines
    spaced = _GAPS.sub(" ", lines)
    return re.sub("/ (?!(?i:w|b|white|black)(?: |$))", "/", spaced.replace(" /", "/"))


def parse_fen(fen: str) -> tuple[bytes, bool]:
    """Return the board and the side to move. A label, the clocks and EPD operations are ignored."""
    if len(fen) > MAX_FEN_LENGTH:
        raise InputError(f"it is over the limit of {MAX_FEN_LENGTH:,} characters")
    label, fields = _label_and_fields(_tidied(fen))
    if not fields:
        raise InputError("it is empty; a position reads like q3/1P2/4/1Q2 w")
    ranks = fields[0].removesuffix("/").split("/")
    if len(ranks) == 8:
        raise InputError(NO_FULL_BOARD)
    if len(ranks) != 4:
        raise InputError(f"it has {counted(len(ranks), 'rank')}, not 4 as in q3/1P2/4/1Q2 w")
    board = b"".join(_parse_rank(text, number) for number, text in enumerate(ranks[::-1], 1))
    if len(fields) == 1 and re.search(r"(?i)\b(b|black)\b", label):
        raise InputError("the side to move goes after the ranks, as in q3/1P2/4/1Q2 b")
    turn = fields[1].lower() if len(fields) > 1 else "w"
    if turn not in SIDES_BY_NAME:
        raise InputError(f"the side to move is w or b, not {quoted(fields[1])}")
    if not _IGNORED_FIELDS.fullmatch(" ".join(["", *fields[2:]])):
        rest = quoted(" ".join(fields[2:]))
        raise InputError(f"{rest} should be - - 0 1 or nothing: there is no castling or en passant")
    return board, SIDES_BY_NAME[turn]


def _label_and_fields(text: str) -> tuple[str, list[str]]:
    found = list(_RANKS.finditer(text))
    if len(found) > 1:
        raise InputError(f"it holds {len(found)} positions; give one at a time")
    start = found[0].start() if found else 0
    label, rest = text[:start], text[start:]
    if "[" in label:  # a PGN tag
        rest = rest.partition("]")[0]
    return label, re.split(r"#[0-9]", rest)[0].split()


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
