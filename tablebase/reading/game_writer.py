"""Write game files."""

from collections.abc import Iterable
from os import PathLike

from ..errors import InputError
from ..game.board import BLACK, KIND_LETTERS, SQUARE_NAMES, WHITE, colour_of, kind_of
from ..game.position import Position, board_of
from ..system.files import write_file
from ..util.arguments import as_path
from .games import Listed, as_games


def write_games(path: str | PathLike[str], games: Iterable[tuple[Position, int]]) -> None:
    """Write a game file of positions, with White to move, each with its m."""
    name = as_path(path, "path")
    text = format_games((board_of(position), m) for position, m in as_games(games))
    try:
        write_file(name, text.encode())
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror}") from None


def format_games(games: Iterable[tuple[bytes, int]]) -> str:
    """Write boards and their m as a game file."""
    return format_listed_games((_strongest_first(board), limit) for board, limit in games)


def format_listed_games(games: Iterable[tuple[Listed, int]]) -> str:
    """Write games as a game file, keeping the order in which their pieces are listed."""
    entries = [_format_game(pieces, limit) for pieces, limit in games]
    return "\n".join([str(len(entries)), *entries]) + "\n"


def _strongest_first(board: bytes) -> Listed:
    pieces = [(piece, square) for square, piece in enumerate(board) if piece]
    return sorted(pieces, key=lambda entry: -kind_of(entry[0]))


def _format_game(pieces: Listed, limit: int) -> str:
    sides: dict[bool, list[str]] = {WHITE: [], BLACK: []}
    for piece, square in pieces:
        letters = KIND_LETTERS[kind_of(piece)] + SQUARE_NAMES[square].upper()
        sides[colour_of(piece)].append(" ".join(letters))
    header = f"{len(sides[WHITE])} {len(sides[BLACK])} {limit}"
    return "\n".join([header, *sides[WHITE], *sides[BLACK]])
