"""The arithmetic of distances: positive wins, negative loses, and 0 draws."""

LONGEST = 254  # The most plies that a table can hold.
ANY_M = 10**18  # This stands for no limit on the plies. A larger m is read as this one.
UNSETTLED = -32768  #: stands in an array for a distance that a search has not found
WINS = range(1, LONGEST + 1, 2)
LOSSES = range(-2, -LONGEST - 1, -2)
DISTANCES = (*reversed(LOSSES), 0, *WINS)


def distance_in(plies: int) -> int:
    """Return the distance if a queen is captured on that ply: a win if odd, and a loss if even."""
    return plies if plies % 2 else -plies


def distance_before(distance: int) -> int:
    """Turn the opponent's distance after a move into the mover's distance before it."""
    return 0 if distance == 0 else 1 - distance if distance < 0 else -1 - distance


def distance_after(distance: int) -> int:
    """Return the opponent's distance after the best move in a position that is won or lost."""
    return 1 - distance if distance > 0 else -1 - distance
