"""Materials: which pieces each side has, and which materials a game can reach."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations_with_replacement
from math import comb, factorial, perm, prod
from typing import NamedTuple

from ..errors import InputError
from ..util.arguments import as_text
from ..util.wording import plain, quoted
from .board import BLACK, COLOUR_NAMES, WHITE, symbol_of

ORDER = "QRBNP"
MAX_PIECES = 14
QUICK_PIECES = 6  # tables up to this size take seconds, so they are the default
NO_KINGS = "this game has no kings: it is won by capturing the queen"


def in_order(letters: Iterable[str]) -> str:
    return "".join(sorted(letters, key=ORDER.index))


@cache
def army_order(army: str) -> tuple[int, ...]:
    """Sort armies with more pieces first, and then those with stronger pieces."""
    return -len(army), *map(ORDER.index, army)


def _pawns_needed(army: str) -> int:
    """Count the pawns that a side must have started with: those left and those promoted."""
    extra_rooks = max(0, army.count("R") - 2)
    extra_minors = max(0, army.count("B") + army.count("N") - 2)
    return army.count("P") + extra_rooks + extra_minors


@cache
def _checked_army(letters: str, colour: bool) -> str:
    army = in_order(letters)
    name, queens = COLOUR_NAMES[colour], army.count("Q")
    if queens == 0:
        raise InputError(f"{name} has no queen")
    if queens > 1:
        raise InputError(f"{name} has {queens} queens; a side has exactly one")
    if _pawns_needed(army) > 2:
        raise InputError(
            f"{name}'s material {quoted(army)} is unreachable: a side starts with at most two "
            "pawns, two rooks and two minor pieces, and each piece beyond those costs a pawn"
        )
    return army


class Material(NamedTuple):
    """Each side's army: the letters of its pieces, in the order Q, R, B, N, P."""

    white: str
    black: str

    def __str__(self) -> str:
        return f"{self.white}v{self.black}"

    @classmethod
    def checked(cls, white: Iterable[str], black: Iterable[str]) -> "Material":
        return cls(_checked_army("".join(white), WHITE), _checked_army("".join(black), BLACK))

    @property
    def pieces(self) -> int:
        return len(self.white) + len(self.black)

    @property
    def pawns(self) -> int:
        return self.white.count("P") + self.black.count("P")

    def swapped(self) -> "Material":
        return Material(self.black, self.white)

    def table(self) -> "Material":
        """Return this material or its colour swap, whichever gives their table its name."""
        return _table_of(self)

    def positions(self) -> int:
        """Count the positions with one side to move. Like pieces are not told apart."""
        white_pawns, black_pawns = self.white.count("P"), self.black.count("P")
        # A white pawn on ranks 2 and 3 takes a square from Black's pawns; one on rank 1 does not.
        pawn_arrangements = sum(
            comb(8, shared) * comb(4, white_pawns - shared) * comb(12 - shared, black_pawns)
            for shared in range(white_pawns + 1)
        )
        orders_of_like_pieces = prod(
            factorial(count) for army in self for count in Counter(army.replace("P", "")).values()
        )
        other_arrangements = perm(16 - self.pawns, self.pieces - self.pawns)
        return pawn_arrangements * other_arrangements // orders_of_like_pieces

    def table_positions(self) -> int:
        """Count the White-to-move positions that the table answers, in both colour orders."""
        return self.positions() * len({self, self.swapped()})


@cache
def _table_of(material: Material) -> Material:
    return Material(*sorted(material, key=army_order))


def material_of_board(board: bytes | bytearray) -> Material:
    """Return a board's material, or raise `InputError` if no game can reach it."""
    return _material_of_pieces(bytes(sorted(board)))


@cache
def _material_of_pieces(pieces: bytes) -> Material:
    symbols = "".join(map(symbol_of, pieces.lstrip(b"\0")))  # White's come first.
    white = symbols.rstrip(ORDER.lower())
    return Material.checked(white, symbols[len(white) :].upper())


def reachable_armies() -> Iterator[str]:
    for size in range(MAX_PIECES // 2):
        for others in combinations_with_replacement(ORDER[1:], size):
            army = "Q" + "".join(others)
            if _pawns_needed(army) <= 2:
                yield army


def tables_up_to(pieces: int) -> list[Material]:
    """List every table of up to that many pieces, smallest first."""
    if not 2 <= pieces <= MAX_PIECES:
        raise InputError(f"a game has 2 to {MAX_PIECES} pieces, not {pieces}")
    armies = sorted(reachable_armies(), key=army_order)
    tables = [
        Material(white, black)
        for number, white in enumerate(armies)
        for black in armies[number:]
        if len(white) + len(black) <= pieces
    ]
    return sorted(tables, key=listing_order)


def listing_order(material: Material) -> tuple[object, ...]:
    return material.pieces, army_order(material.white), army_order(material.black)


def parse_materials(text: str) -> list[Material]:
    """Read names such as `QRvQN`, `qrvqn`, `RQ-NQ` or `QR vs QN`, separated by spaces or commas."""
    text = as_text(text, "a material", "QRvQN")
    spaced = " ".join(re.split(r"[\s,;_\"']+", plain(text).upper()))
    joined = re.sub(r" ?(?:VERSUS|VS\.?|V|[-\u2010-\u2015\u2212]) ?", "v", spaced)
    return [_parse_name(name) for name in joined.split()]


def parse_material(text: str) -> Material:
    materials = parse_materials(text)
    if len(materials) != 1:
        raise InputError(f"{quoted(text)} should name one material, such as QRvQN")
    return materials[0]


def _parse_name(name: str) -> Material:
    try:
        if re.fullmatch("[KQRBNPv]*", name) and "K" in name:
            raise InputError(NO_KINGS)
        armies = re.fullmatch("([QRBNP]+)v([QRBNP]+)", name)
        if not armies:
            raise InputError("write White's letters (Q, R, B, N, P), v, then Black's, as in QRvQN")
        return Material.checked(*armies.groups())
    except InputError as error:
        raise InputError(f"material {quoted(name)}: {error}") from None
