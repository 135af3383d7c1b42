"""Many positions in the form that the kernels take, which is compact enough for millions."""

from typing import NamedTuple

from ..errors import InputError
from ..game.material import Material, material_of_board
from ..game.position import Position, board_of, check_board
from ._search import rows_by_material


class Group(NamedTuple):
    material: Material
    turn: bool
    rows: memoryview  #: in rising order


class PackedBoards:
    """Each row is a position: 16 bytes of `squares`, and one of `turns` that is 1 for White."""

    def __init__(self, squares: bytes | memoryview = b"", turns: bytes | memoryview = b"") -> None:
        self.squares, self.turns = bytearray(squares), bytearray(turns)
        self._groups: list[Group] | None = None

    def __len__(self) -> int:
        return len(self.turns)

    def add(self, position: Position) -> None:
        self.squares += board_of(position)
        self.turns.append(bool(position.turn))

    def board(self, row: int) -> bytes:
        return bytes(self.squares[16 * row : 16 * row + 16])

    def position(self, row: int) -> Position:
        return Position(self.board(row), bool(self.turns[row]))

    def material(self, row: int) -> Material:
        return material_of_board(self.board(row))

    @property
    def groups(self) -> list[Group]:
        """The rows by material and side to move. No row may be added after this is read."""
        if self._groups is None:
            rows = rows_by_material(self.squares, self.turns)
            self._groups = list(map(self._checked_group, rows))
        return self._groups

    def _checked_group(self, rows: memoryview) -> Group:
        """If a group's first board is a position, then so are all the others."""
        try:
            check_board(self.board(rows[0]))
        except InputError as error:
            raise InputError(f"board {rows[0]}: {error}") from None
        return Group(self.material(rows[0]), bool(self.turns[rows[0]]), rows)
