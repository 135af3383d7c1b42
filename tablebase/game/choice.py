"""Choose materials by their names, by a number of pieces and by a problem."""

from collections.abc import Iterable

from ..errors import InputError
from ..util.arguments import as_text, as_whole, wrong_argument
from .material import MAX_PIECES, Material, listing_order, parse_materials
from .problems import PROBLEM_NAMES, broken_constraint, problem_tables


class Choice:
    """What a user asked for. Each command decides what an empty choice stands for."""

    def __init__(
        self, names: str | Iterable[str] = (), pieces: int | None = None, problem: int | None = None
    ) -> None:
        if isinstance(names, str) or not isinstance(names, Iterable):
            names = [names]
        is_set = isinstance(names, set | frozenset)  # Its order differs from process to process.
        names = [as_text(name, "a material", "QRvQN") for name in names]
        names = sorted(names) if is_set else names
        # A shell splits `QR vs QN` into three words, so the names are read together.
        self.named = list(dict.fromkeys(parse_materials("\n".join(names))))
        if names and not self.named:
            raise wrong_argument("a material", 'a name such as "QRvQN"', names[0])
        self.pieces = None if pieces is None else as_whole(pieces, "pieces")
        self.problem = None if problem is None else as_whole(problem, "problem")
        if self.problem is not None and self.problem not in PROBLEM_NAMES:
            raise wrong_argument("problem", "1 (no pawns) or 2 (the whole game)", problem)
        self.is_empty = not self.named and pieces is None and problem is None

    def tables(self) -> list[Material]:
        """List the tables that `pieces` and `problem` choose, if either is given."""
        if self.pieces is None and self.problem is None:
            return []
        return problem_tables(self.problem or 2, MAX_PIECES if self.pieces is None else self.pieces)

    def materials(self, if_empty: Iterable[Material] = ()) -> list[Material]:
        """List the named materials as they were named, and then the tables' in order of size."""
        others = _in_both_colours(if_empty if self.is_empty else self.tables())
        return list(dict.fromkeys([*self.named, *sorted(others, key=listing_order)]))

    def starting_materials(self) -> list[Material]:
        """List the materials, but let `problem` keep those that may start one of its games."""
        if self.is_empty:
            raise InputError("name a material, such as QRvQN, or give a number of pieces")
        chosen = self.named if self.named and self.pieces is None else self.materials()
        materials = sorted(chosen, key=listing_order)  # A sample must not depend on their order.
        if self.problem is None:
            return materials
        if allowed := [each for each in materials if not broken_constraint(self.problem, each)]:
            return allowed
        reason = broken_constraint(self.problem, materials[0])
        raise InputError(f"{materials[0]} cannot start a game: {reason}")


def _in_both_colours(tables: Iterable[Material]) -> list[Material]:
    return [material for table in tables for material in (table, table.swapped())]
