"""FEN for the 4×4 board."""

import re
from functools import cache

from ..errors import InputError
from ..util.wording import CURLY_QUOTES, counted, line_number, normalised, quoted
from .board import PIECE_BY_SYMBOL, symbol_of
from .material import NO_KINGS
from .sides import SIDES_BY_NAME

MAX_FEN_LENGTH = 10_000  # leaves room for a list of about 2,000 moves
NO_FULL_BOARD = "this is an 8×8 board, but the game is played on 4×4"

# These patterns are compiled on first use, since most runs of `tb query` need none of them.
STANDARD_FEN = "((?:[1-4QRBNPqrbnp]{1,4}/){3}[1-4QRBNPqrbnp]{1,4}) ([wb])(?: - - [0-9]+ [0-9]+)?"
MOVE = "(?i:[QRBNPK]?[a-h]?[1-8]?[-x:]?[a-h][1-8](?:=?[QRBN])?)"
COMMENT = "#(?![0-9]++(?![A-Za-z/])).*"  # The `#` of `Case #1` starts none.
# Four ranks or more, even if mistyped, or three that hold a queen. Dates and links do not match.
_RANKS = (
    r"(?<![A-Za-z0-9./])(?=[A-Za-z0-9/]*[1-8Qq])(?:(?:[A-Za-z0-9]{1,8}/){3,}[A-Za-z0-9]+"
    r"|(?=[A-Za-z0-9/]*[Qq])(?:[1-8QRBNPqrbnp]{1,8}/){2}[1-8QRBNPqrbnp]+)"
)
# Straight quotes may hold any others. A word processor may have curled the outer ones.
STRING = r'(?:"(?:[^"\\\n]|\\.)*+"|["“”„][^"“”„\n]*+["“”]|«[^"«»\n]*+»)'
_SEPARATOR = rf"""[{CURLY_QUOTES}\s_,;"'`\]\ufffd]"""
_GAP = f"(?:{_SEPARATOR}|#.*)"
_ENDS = rf"(?={_GAP}|\Z)"
_SIDE = f"(?i:white|black|w|b){_ENDS}"
_START = rf"((?:{COMMENT}|(?!{_RANKS})(?s:.))*+)({_RANKS})/?(?:({_GAP}++)({_SIDE}))?"
_DASH, _CLOCKS = rf"(?:{_GAP}++[-\u2010-\u2015]{_ENDS})", f"(?:{_GAP}++[0-9]++{_ENDS}){{0,2}}+"
_MOVES = f"(?:{_GAP}++(?i:moves):?{_ENDS}(?P<moves>(?s:.*)))?"
# An EPD operation ends in a semicolon, unless it is a common one. Only a comment's code, such as
# c3, or a depth's, such as D2, may look like a move.
_OPERANDS = rf'(?:[ \t]++(?!{_RANKS}|(?i:moves)\b)(?:{STRING}|(?!#)[^\s;"“”„«»]++))*+'
_OPERATION = (
    rf"(?:(?:[abdps]m|ac[dns]|ce|id|pv|hmvc|fmvn|c[0-9](?= +{STRING})|D[0-9](?= +[0-9]))\b"
    rf"{_OPERANDS}|(?!(?:{MOVE}|(?i:moves))\b)[A-Za-z]\w*+{_OPERANDS}[ \t]*+;)"
)
_AFTER_THE_SIDE = (
    rf"{_DASH}{{2}}{_CLOCKS}(?:{_GAP}*+{_OPERATION})++|{_DASH}{{0,2}}{_CLOCKS}{_MOVES}"
)
# All that a text may hold if a FEN with no side is to mean White. U+FFFD may be a word.
_BLANK = rf"(?:(?!\ufffd){_SEPARATOR})"
_ONLY_FENS = (
    rf"(?:{_BLANK}|~|(?:# *+)?(?i:fen)\b:?|(?:[1-8QRBNPqrbnp]++\s*+/\s*+){{3}}[1-8QRBNPqrbnp]++/?"
    rf"(?:[ _]++{_SIDE}(?:[-0-9 _]+{_ENDS})?)?"
    rf"(?:{_BLANK}++(?i:moves):?(?:{_BLANK}++{MOVE}[+#!?]*+(?![^\W_]|/))*+)?)*+"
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
    return len(re.findall(_RANKS, re.sub(COMMENT, "", text))) if "/" in text else 0


def other_text(text: str) -> str:
    """Return the first words that are neither a FEN, its moves nor a header `fen`, or ""."""
    return re.sub(rf"\A{_ONLY_FENS}", "", normalised(text)).partition("\n")[0]


def refuse_columns(text: str) -> None:
    """Below what may be a header, the cell after the ranks may hold the winner, not the side."""
    start = re.match(_START, text)
    if start and start[4] and set(",;\t") & set(start[1].rpartition("\n")[0]) & set(start[3]):
        cause = f"{quoted(start[4])} is in a column of its own, which may not be the side to move"
        raise InputError(f"line {line_number(text, start.end())}: {cause}. Write it after a space")


def split_fen(fen: str) -> tuple[str, bool | None, str]:
    """Skip the label. Return the ranks, the side to move if it is given, and the rest."""
    if len(fen) > MAX_FEN_LENGTH:
        raise InputError(f"it is over the limit of {MAX_FEN_LENGTH:,} characters")
    text = re.sub(rf"(?<!\s)\s*+/(?:\s++(?!{_SIDE}|(?i:moves)))?", "/", normalised(fen))
    if start := re.match(_START, text):
        return start[2], SIDES_BY_NAME.get((start[4] or "").lower()), text[start.end() :]
    if not (words := re.sub(_GAP, " ", text).split()):
        raise InputError("it is empty; a position reads like q3/1P2/4/1Q2 w")
    _parse_board(max(words, key=lambda word: word.count("/")))
    raise InputError("its ranks are not set apart from the text around them")


def parse_fen(fen: str, context: str = "") -> tuple[bytes, bool, list[str]]:
    """Return the board, the side to move, and the moves listed after the word `moves`.

    A label, comments, the clocks and EPD operations are ignored. Any other word is an error.
    `context` is the `other_text` of the file that the FEN comes from.
    """
    if standard := re.fullmatch(STANDARD_FEN, fen):
        return _parse_board(standard[1]), standard[2] == "w", []
    ranks, side, rest = split_fen(fen)
    board = _parse_board(ranks)
    if "\n" in fen:
        refuse_columns(fen)
    ending = re.match(
        rf"(?:{_MOVES if side is None else _AFTER_THE_SIDE}){_GAP}*+(?P<left>(?s:.*))", rest
    )
    if ending and not ending["left"]:
        if side is None and (other := context or other_text(fen)):
            raise InputError(
                f"it needs a side to move, since the text also holds {quoted(other)}. Write w or b "
                "after the ranks, as in q3/1P2/4/1Q2 b, or in a CSV column named `turn`"
            )
        moves = re.sub(rf"{_SEPARATOR}#.*|{_SEPARATOR}", " ", ending["moves"] or "")
        return board, side is not False, moves.split()
    left = ending["left"] if ending else rest
    if others := count_fens(left) or count_fens(rest):
        raise InputError(f"it holds {others + 1} positions; give one at a time")
    if side is None:
        raise InputError(f"the side to move is w or b, not {quoted(left.split()[0])}")
    if re.match(rf"(?:[0-9]*\.+ *)?{MOVE}\b", left):
        raise InputError(f"write the word `moves` before {quoted(left)}, to have it played")
    raise InputError(f"{quoted(left)} should be - - 0 1, an EPD operation, `moves` or nothing")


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
