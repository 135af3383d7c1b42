"""One build at a time in a folder. Readers never need the lock."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..store.atomic_file import clear_partial_files
from ..system.locks import try_lock

_NAME = ".tb-build.lock"


def has_leftovers(folder: Path) -> bool:
    return os.path.lexists(folder / _NAME)


@contextmanager
def try_to_claim(folder: Path) -> Iterator[bool]:
    """Yield whether this build may go ahead. It clears what earlier ones left, and its own."""
    with try_lock(folder / _NAME) as ours:
        if not ours:
            # Without locks two builds only repeat work, as long as neither clears up.
            yield ours is None
            return
        try:
            clear_partial_files(folder)
            yield True
        finally:
            clear_partial_files(folder)
