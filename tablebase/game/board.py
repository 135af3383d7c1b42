"""Squares, pieces and the 16-byte board that every layer shares.

Square `4 * rank + file` counts from A1 = 0 to D4 = 15. A board holds one byte for each square.

A piece has two encodings. Its *code*, which arrays and the kernels use, is its kind, positive for
White and negative for Black. A *piece* is the same byte read without a sign, as indexing `bytes`
gives it. Both are 0 for an empty square.
"""

from functools import cache
from typing import Final

WHITE: Final = True
BLACK: Final = False
COLOUR_NAMES: Final = {WHITE: "White", BLACK: "Black"}

PAWN, KNIGHT, BISHOP, ROOK, QUEEN = range(1, 6)
PROMOTIONS: Final = (ROOK, BISHOP, KNIGHT)
KIND_LETTERS: Final = " PNBRQ"
KIND_NAMES: Final = ("", "pawn", "knight", "bishop", "rook", "queen")

SQUARE_NAMES: Final = tuple(file + rank for rank in "1234" for file in "abcd")
PROMOTION_RANK: Final = {WHITE: 3, BLACK: 0}


def piece_of_code(code: int) -> int:
    """Convert a signed code, -5 to 5, to the unsigned byte that a board holds."""
    return code % 256


def code_of_piece(piece: int) -> int:
    """Convert a board's unsigned byte to the signed code, -5 to 5."""
    return piece if piece < 128 else piece - 256


def make_piece(kind: int, colour: bool) -> int:
    return piece_of_code(kind if colour else -kind)


def colour_of(piece: int) -> bool:
    return piece < 128


def kind_of(piece: int) -> int:
    return piece if piece < 128 else 256 - piece


@cache
def symbol_of(piece: int) -> str:
    """Return the piece's letter as FEN writes it: White in capitals."""
    letter = KIND_LETTERS[kind_of(piece)]
    return letter if colour_of(piece) else letter.lower()


def name_of(piece: int) -> str:
    return f"{COLOUR_NAMES[colour_of(piece)].lower()} {KIND_NAMES[kind_of(piece)]}"


PIECE_BY_SYMBOL: Final = {
    symbol_of(piece): piece
    for colour in (WHITE, BLACK)
    for piece in (make_piece(kind, colour) for kind in range(PAWN, QUEEN + 1))
}


def misplaced_pawn(piece: int, square: int) -> str | None:
    """Say what is wrong if the piece is a pawn on its promotion rank."""
    if kind_of(piece) != PAWN or square // 4 != PROMOTION_RANK[colour_of(piece)]:
        return None
    return (
        f"a {name_of(piece)} on rank {square // 4 + 1} ({SQUARE_NAMES[square].upper()}) "
        "must already have promoted"
    )
