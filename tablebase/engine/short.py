"""Search many boards at once, so few plies deep that no time limit or table is needed."""

import numpy as np
from numpy.typing import NDArray

from ..kernels._search import short_distances


def plies_within(boards: NDArray[np.int8], limit: int) -> NDArray[np.uint8]:
    """Return each board's plies to the capture, or 0 if none is forced within the limit."""
    return np.frombuffer(short_distances(boards.tobytes(), bytes([limit]) * len(boards)), np.uint8)
