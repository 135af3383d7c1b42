"""A game whose pieces keep their order, since a bug in a solution may depend on it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..engine.no_move import rests_on_no_move
from ..engine.results import Result, Unknown
from ..game.board import WHITE, piece_of_code
from ..game.position import Position
from ..kernels._search import short_distances
from ..reading.game_writer import format_listed_games


class Game(NamedTuple):
    pieces: tuple[tuple[int, int], ...]  # pairs of a piece's signed code and its square
    m: int

    @property
    def size(self) -> tuple[int, int]:
        """A sort key that puts simple games first."""
        return len(self.pieces), self.m

    def board(self) -> bytes:
        board = bytearray(16)
        for code, square in self.pieces:
            board[square] = piece_of_code(code)
        return bytes(board)

    def position(self) -> Position:
        return Position(self.board(), WHITE)

    def is_yes(self) -> bool:
        """Search for the answer, with no time limit. This is for an m of up to six."""
        return short_distances(self.board(), bytes([self.m]))[0] % 2 == 1

    def has_one_answer(self) -> bool:
        """Is the answer the same however a side with no move is treated? The m is up to six."""
        answer = Result(self.is_yes(), Unknown(0), None, "search")
        return rests_on_no_move(self.position(), self.m, answer) is False


def file_of(games: Sequence[Game]) -> str:
    return format_listed_games(
        ([(piece_of_code(code), square) for code, square in game.pieces], game.m) for game in games
    )
