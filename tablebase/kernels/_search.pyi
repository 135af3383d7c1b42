from collections.abc import Callable
from typing import Any

HAS_AVX2: bool
HAS_SLOW_BMI2: bool
MOST_PLIES: int

class Search:
    deadline: float
    def __init__(
        self, size_bits: int, lookup: Callable[[bytes, bool], int | None], table_pieces: int
    ) -> None: ...
    def forced(self, board: bytes, white_to_move: bool, plies: int) -> bool: ...
    def deciding_move(
        self, board: bytes, white_to_move: bool, plies: int
    ) -> tuple[int, int, int] | None: ...
    def never_forced(self, board: bytes, white_to_move: bool, plies: int) -> bool: ...

def short_distances(boards: bytes | bytearray, limits: bytes | bytearray) -> bytearray: ...
def first_with_answer(
    steps: Any, starts: Any, boards: Any, limit: int, answer: bool, no_move_wins: bool
) -> int | None: ...
