"""The game in plain Python, sharing no code with the package: what the fast code is tested against.

A position is `(cells, white_to_move)`. `cells` is 16 FEN letters or dots, from A1 to D4.
Run as a script, it solves every material of up to the given number of pieces.
"""

import sys
from functools import cache
from itertools import combinations_with_replacement, permutations

STRAIGHT = [(1, 0), (-1, 0), (0, 1), (0, -1)]
DIAGONAL = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
JUMPS = [(x, y) for x in (-2, -1, 1, 2) for y in (-2, -1, 1, 2) if abs(x) != abs(y)]
DIRECTIONS = {"Q": STRAIGHT + DIAGONAL, "R": STRAIGHT, "B": DIAGONAL, "N": JUMPS}
CODES = {".": 0} | {
    letter: sign * code
    for sign, letters in ((1, "PNBRQ"), (-1, "pnbrq"))
    for code, letter in enumerate(letters, 1)
}


def targets(cells, origin):
    piece, x, y = cells[origin], origin % 4, origin // 4

    def is_enemy(square):
        return cells[square] != "." and cells[square].isupper() != piece.isupper()

    if piece in "Pp":
        ahead = origin + (4 if piece == "P" else -4)
        beside = [ahead + dx for dx in (-1, 1) if 0 <= x + dx < 4]
        yield from filter(is_enemy, beside)
        if cells[ahead] == ".":
            yield ahead
        return
    for dx, dy in DIRECTIONS[piece.upper()]:
        for steps in [1] if piece in "Nn" else [1, 2, 3]:
            if not (0 <= x + steps * dx < 4 and 0 <= y + steps * dy < 4):
                break
            square = origin + steps * (dx + 4 * dy)
            if cells[square] == "." or is_enemy(square):
                yield square
            if cells[square] != ".":
                break


def moves(position):
    """Map each move, spelled like `a3a4n`, to the position after it."""
    cells, white = position
    found = {}
    for origin, piece in enumerate(cells):
        if piece == "." or piece.isupper() != white:
            continue
        for target in targets(cells, origin):
            name = "".join("abcd"[square % 4] + "1234"[square // 4] for square in (origin, target))
            for promotion in "rbn" if piece in "Pp" and target // 4 in (0, 3) else [""]:
                after = list(cells)
                after[origin] = "."
                after[target] = (promotion.upper() if white else promotion) or piece
                found[name + promotion] = "".join(after), not white
    return found


def is_over(position):
    return "Q" not in position[0] or "q" not in position[0]


def outcome(child, distance_of):
    """The distance of the side that moved to `child`."""
    if is_over(child):
        return 1
    distance = distance_of(child)
    return 0 if distance == 0 else 1 - distance if distance < 0 else -distance - 1


def best(outcomes):
    """The quickest win, else a draw, else the slowest loss. Having no move loses on ply 2."""
    if wins := [distance for distance in outcomes if distance > 0]:
        return min(wins)
    return 0 if 0 in outcomes else min(outcomes, default=-2)


def from_children(position, distance_of):
    return best([outcome(child, distance_of) for child in moves(position).values()])


@cache
def minimax(position, plies):
    """The distance if it is within `plies`, else 0."""
    children = moves(position).values()
    if any(map(is_over, children)):
        return 1
    if plies == 1:
        return 0
    return best([outcome(child, lambda child: minimax(child, plies - 1)) for child in children])


def is_legal(cells):
    return "P" not in cells[12:] and "p" not in cells[:4]


def letters_of(material):
    white, black = material.split("v")
    return white + black.lower()


def all_boards(material):
    letters = letters_of(material)
    placed = (
        dict(zip(squares, letters, strict=True))
        for squares in permutations(range(16), len(letters))
    )
    boards = {"".join(pieces.get(square, ".") for square in range(16)) for pieces in placed}
    return sorted(filter(is_legal, boards))


def solve(materials):
    """Backward induction over materials that include all that they lead to."""
    children = {
        (cells, white): list(moves((cells, white)).values())
        for material in materials
        for cells in all_boards(material)
        for white in (True, False)
    }
    distances = dict.fromkeys(children, 0)
    for ply in range(1, 256):
        closed = {
            position: distance
            for position, after in children.items()
            if abs(distance := best([outcome(child, distances.get) for child in after])) == ply
        }
        if not closed and ply > 2:
            break
        distances |= closed
        children = {p: after for p, after in children.items() if p not in closed}
    return distances


def materials_up_to(pieces):
    sides = [
        "Q" + "".join(others)
        for size in range(7)
        for others in combinations_with_replacement("RBNP", size)
        if others.count("P")
        + max(0, others.count("R") - 2)
        + max(0, others.count("B") + others.count("N") - 2)
        <= 2
    ]
    return [
        f"{white}v{black}" for white in sides for black in sides if len(white + black) <= pieces
    ]


def random_position(material, rng):
    cells = list(letters_of(material).ljust(16, "."))
    while True:
        rng.shuffle(cells)
        if is_legal(cells):
            return "".join(cells), rng.random() < 0.5


def quiet_position(material, rng):
    """Most random positions are won at once, which tests little."""
    while True:
        position = random_position(material, rng)
        if not any(map(is_over, moves(position).values())):
            return position


def codes(position):
    return [CODES[cell] for cell in position[0]]


if __name__ == "__main__":
    print(len(solve(materials_up_to(int(sys.argv[1])))), "positions")
