"""Cut things into equal parts."""

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Run = TypeVar("Run", range, list[memoryview], memoryview, "NDArray[np.intp]")


def ceil_div(total: int, size: int) -> int:
    return -(-total // size)


def split(items: Run, size: int) -> list[Run]:
    """Cut a range, a list or an array into runs of `size`, the last one maybe shorter."""
    return [items[start : start + size] for start in range(0, len(items), size)]
