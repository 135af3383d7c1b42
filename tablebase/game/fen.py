"""FEN for the 4×4 board."""

import re
from functools import cache

from ..errors import InputError
from ..util.wording import counted, plain, quoted
from .board import PIECE_BY_SYMBOL, symbol_of
from .material import NO_KINGS
from .sides import SIDES_BY_NAME

MAX_FEN_LENGTH = 10_000  # leaves room for a list of about 2,000 moves
NO_FULL_BOARD = "this is an 8×8 board, but the game is played on 4×4"

# These patterns are compiled on first use, since most runs of `tb query` need none of them.
_RANK = "[1-4QRBNPqrbnp]{1,4}"
_STANDARD_FEN = f"((?:{_RANK}/){{3}}{_RANK})(?: ([wb])(?: - - [0-9]+ [0-9]+)?)?"
_SEPARATORS = r"""[\s_,;"'`\ufffd]+"""
# Finds the ranks in other text: four or more, even if mistyped, or three that hold a queen. It
# does not match dates and links.
_RANKS = (
    r"(?<![A-Za-z0-9./])(?=[A-Za-z0-9/]*[1-8Qq])(?:(?:[A-Za-z0-9]{1,8}/){3,}[A-Za-z0-9]+"
    r"|(?=[A-Za-z0-9/]*[Qq])(?:[1-8QRBNPqrbnp]{1,8}/){2}[1-8QRBNPqrbnp]+)/?"
)
_DASH = r" [-\u2010-\u2015]"
_CLOCKS = "(?: [0-9]+){0,2}"
_MOVES = " (?i:moves):?(?P<moves> .*)?"
_EPD_OPERATIONS = " [A-Za-z].*"
_EPD_LINE = r'(?m)^[^"\n]*?/\w++/?[ \t]++[wb](?:[ \t]++-){2}[ \t0-9]++(?!(?i:moves)\b)[A-Za-z].*'
_EPD_STRING = r'(?<=\s)"(?:[^"\\]|\\.)*+"?'
_AFTER_THE_SIDE = (
    f"(?:{_DASH}){{0,2}}{_CLOCKS}(?:{_MOVES})?|(?:{_DASH}){{2}}{_CLOCKS}{_EPD_OPERATIONS}"
)


def format_fen(board: bytes, turn: bool) -> str:
    ranks = "/".join([_format_rank(bytes(board[start : start + 4])) for start in (12, 8, 4, 0)])
    return ranks + (" w" if turn else " b")


@cache
def _format_rank(squares: bytes) -> str:
    cells = "".join(symbol_of(piece) if piece else "." for piece in squares)
    return re.sub(r"\.+", lambda gap: str(len(gap[0])), cells)


def count_fens(text: str) -> int:
    """Count what looks like a FEN, outside comments."""
    return len(re.findall(_RANKS, _tidied(text)))


def _tidied(text: str) -> str:
    """Drop comments, and leave single spaces between the fields and none between the ranks."""
    lines = re.sub(r"(?m)^[ \t]*//.*", "", plain(text, numbered=True))
    lines = re.sub(r"(/[^#\n]*).*", r"\1", lines)  # after the ranks, even `#1` is a comment
    if '"' in lines:  # An EPD operation's string may hold a path, or another FEN.
        lines = re.sub(_EPD_LINE, lambda line: re.sub(_EPD_STRING, "", line[0]), lines)
    spaced = re.sub(_SEPARATORS, " ", lines)
    return re.sub("/ (?!(?i:w|b|white|black|moves)(?: |$))", "/", spaced.replace(" /", "/"))


def parse_fen(fen: str) -> tuple[bytes, bool, list[str]]:
    """Return the board, the side to move, and the moves listed after the word `moves`.

    A label, the clocks and EPD operations are ignored.
    """
    if len(fen) > MAX_FEN_LENGTH:
        raise InputError(f"it is over the limit of {MAX_FEN_LENGTH:,} characters")
    if standard := re.fullmatch(_STANDARD_FEN, fen):  # a shortcut for FEN as programs write it
        return _parse_board(standard[1]), standard[2] != "b", []
    label, fields = _label_and_fields(_tidied(fen))
    if not fields:
        raise InputError("it is empty; a position reads like q3/1P2/4/1Q2 w")
    board = _parse_board(fields[0].removesuffix("/"))
    if len(fields) == 1 or fields[1].lower() == "moves":
        if re.search(r"(?i)\b(b|black)\b", label):
            raise InputError("the side to move goes after the ranks, as in q3/1P2/4/1Q2 b")
        fields.insert(1, "w")
    if fields[1].lower() not in SIDES_BY_NAME:
        raise InputError(f"the side to move is w or b, not {quoted(fields[1])}")
    ending = re.fullmatch(_AFTER_THE_SIDE, " ".join(["", *fields[2:]]))
    if not ending:
        rest = quoted(" ".join(fields[2:]))
        raise InputError(f"{rest} should be - - 0 1 or nothing: there is no castling or en passant")
    return board, SIDES_BY_NAME[fields[1].lower()], (ending["moves"] or "").split()


def _label_and_fields(text: str) -> tuple[str, list[str]]:
    """Return the text before the ranks, and the words from the ranks on."""
    found = list(re.finditer(_RANKS, text))
    if len(found) > 1:
        raise InputError(f"it holds {len(found)} positions; give one at a time")
    start = found[0].start() if found else 0
    label, rest = text[:start], text[start:]
    if "[" in label:  # the FEN is in a PGN tag
        rest = rest.partition("]")[0]
    return label, re.split(r"#[0-9]", rest)[0].split()


def _parse_board(text: str) -> bytes:
    ranks = text.split("/")
    if len(ranks) == 8:
        raise InputError(NO_FULL_BOARD)
    if len(ranks) != 4:
        raise InputError(f"it has {counted(len(ranks), 'rank')}, not 4 as in q3/1P2/4/1Q2 w")
    return b"".join(map(_parse_rank, reversed(ranks), (1, 2, 3, 4)))


@cache  # stays small, since only valid ranks are kept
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
            raise InputError(f"{quoted(symbol)} on rank {number} is not a piece (Q, R, B, N, P)")
    if len(squares) != 4:
        raise InputError(f"rank {number} has {counted(len(squares), 'square')}, not 4")
    return bytes(squares)
