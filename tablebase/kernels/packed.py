"""Many positions in the form that the kernels take, which is compact enough for millions."""

from collections.abc import Iterator
from itertools import chain

from ..errors import InputError
from ..game.material import MAX_PIECES, Material, material_of_board
from ..game.position import Position, board_of, check_board
from ._search import first_fault, format_fens, piece_counts, rows_by_material

_FENS_AT_ONCE = 2**12
_MATERIALS: dict[int, Material] = {}


def material_on(board: bytes) -> Material:
    """Do as `material_of_board` does, quicker. A small batch asks this twice for each table."""
    if (counts := piece_counts(board)) not in _MATERIALS:
        _MATERIALS[counts] = material_of_board(board)
    return _MATERIALS[counts]


class PackedBoards:
    """Each row is a position: 16 bytes of `squares`, and one of `turns` that is 1 for White."""

    def __init__(self, squares: bytearray | memoryview, turns: bytearray | memoryview) -> None:
        self.squares, self.turns = squares, turns

    @staticmethod
    def of(position: Position) -> "PackedBoards":
        return PackedBoards(bytearray(board_of(position)), bytearray([position.turn]))

    def __len__(self) -> int:
        return len(self.turns)

    def board(self, row: int) -> bytes:
        return bytes(self.squares[16 * row : 16 * row + 16])

    def position(self, row: int) -> Position:
        return Position(self.board(row), bool(self.turns[row]))

    def material(self, row: int) -> Material:
        return material_on(self.board(row))

    def fens(self) -> Iterator[str]:
        size = _FENS_AT_ONCE
        return chain.from_iterable(
            format_fens(self.squares[16 * row : 16 * (row + size)], self.turns[row : row + size])
            for row in range(0, len(self), size)
        )

    def sorted(self, most_pieces: int = MAX_PIECES) -> tuple[memoryview, list[memoryview]]:
        """Sort the rows by material and side to move, and group those of up to so many pieces."""
        return rows_by_material(self.squares, self.turns, most_pieces)

    def check(self, may_be_over: bool) -> None:
        """Raise `InputError` for the first board that no game can reach."""
        if (row := first_fault(self.squares, may_be_over)) is not None:
            try:
                check_board(self.board(row), may_be_over)
            except InputError as error:
                raise InputError(f"board {row}: {error}") from None
