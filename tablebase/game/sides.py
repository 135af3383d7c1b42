"""The ways in which a caller may name the side to move."""

from numbers import Real
from typing import TYPE_CHECKING

from ..util.arguments import unwrapped, wrong_argument
from .board import BLACK, WHITE

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

Side = bool | int | str
SIDES_BY_NAME = {"w": WHITE, "white": WHITE, "b": BLACK, "black": BLACK}


def as_side(turn: object) -> bool:
    turn = unwrapped(turn)
    if isinstance(turn, str) and turn.lower() in SIDES_BY_NAME:
        return SIDES_BY_NAME[turn.lower()]
    if isinstance(turn, Real) and turn in {0, 1}:
        return bool(turn)
    raise wrong_argument("turn", 'WHITE or BLACK, 1 or 0, "w" or "b", "white" or "black"', turn)


def as_sides(turns: "ArrayLike") -> "NDArray[np.bool_]":
    """Read one side, or an array of them, keeping the shape."""
    import numpy as np

    # NumPy would turn a list of both names and numbers into text.
    array = np.asarray(turns, object if isinstance(turns, list | tuple) else None)
    if array.dtype.kind in "biuf" and ((array == 0) | (array == 1)).all():
        return array.astype(bool, copy=False)
    sides = [turn if type(turn) is bool else as_side(turn) for turn in array.ravel().tolist()]
    return np.array(sides, bool).reshape(array.shape)
