"""The arithmetic of distances: positive wins, negative loses, and 0 draws."""


def distance_in(plies: int) -> int:
    """The distance of a capture on that ply: odd ones are the mover's, even ones the opponent's."""
    return plies if plies % 2 else -plies


def distance_before(distance: int) -> int:
    """Turn the distance after a move into the mover's own, which counts that move."""
    return 0 if distance == 0 else 1 - distance if distance < 0 else -1 - distance


def distance_after(distance: int) -> int:
    """The opponent's distance after the best move from a position that is won or lost."""
    return 1 - distance if distance > 0 else -1 - distance
