"""Cut things into equal parts."""

from typing import TypeVar

Run = TypeVar("Run", range, list[memoryview], memoryview)


def ceil_div(total: int, size: int) -> int:
    return -(-total // size)


def split(items: Run, size: int) -> list[Run]:
    """Cut a range or a list into runs of `size`, the last one maybe shorter."""
    return [items[start : start + size] for start in range(0, len(items), size)]
