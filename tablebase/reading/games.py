"""Games in packed form, and the check of those that a caller gives."""

from array import array
from collections.abc import Iterable, Iterator, Sequence

from ..errors import InputError
from ..game.board import WHITE
from ..game.distance import ANY_M
from ..game.position import Position, as_position, board_of, material_of_position
from ..kernels.packed import PackedBoards
from ..util.arguments import as_whole, wrong_argument

Listed = Iterable[tuple[int, int]]  # (piece, square) pairs


class Games(PackedBoards):
    """Positions with White to move, each with its m."""

    squares: bytearray
    turns: bytearray

    def __init__(self) -> None:
        super().__init__(bytearray(), bytearray())
        self.m_values = array("B")  # This is widened only if an m needs it.

    def __iter__(self) -> Iterator[tuple[Position, int]]:
        return zip(map(self.position, range(len(self))), self.m_values, strict=True)

    def extend(self, boards: bytes | bytearray, m_values: Sequence[int]) -> None:
        self.squares += boards
        self.turns += b"\1" * (len(boards) // 16)
        if self.m_values.itemsize == 1 and max(m_values, default=0) > 255:
            self.m_values = array("q", self.m_values)
        self.m_values.extend(m_values)

    def between(self, start: int, end: int) -> "Games":
        """Return the games from index `start` up to, but not including, `end`."""
        part = Games()
        part.extend(self.squares[16 * start : 16 * end], self.m_values[start:end].tolist())
        return part


def as_games(games: object, any_m: bool = False) -> Games:
    """Check a caller's games. With `any_m`, an m of None stands for no limit."""
    if isinstance(games, str) or not isinstance(games, Iterable):
        raise wrong_argument("games", "pairs of a Position and its m", games)
    packed = Games()
    for number, game in enumerate(games, 1):
        try:
            if not isinstance(game, tuple | list) or len(game) != 2:
                raise wrong_argument("a game", "a pair of a Position and its m", game)
            position = as_position(game[0])
            material_of_position(position)  # This refuses a finished game.
            if position.turn != WHITE:
                raise InputError("White moves first; `position.mirror()` exchanges the colours")
            m = ANY_M if any_m and game[1] is None else as_whole(game[1], "m", 1)
        except InputError as error:
            raise InputError(f"game {number}: {error}") from None
        packed.extend(board_of(position), [min(m, ANY_M)])
    return packed
