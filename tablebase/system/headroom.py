"""Live within `ulimit -v`, which counts reserved addresses as well as memory in use."""

import mmap
import threading
from typing import TYPE_CHECKING

from .heap import c_function
from .limits import address_limit

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

_HEADROOM = 16 * 2**20
_M_ARENA_MAX = -8  # from glibc's malloc.h


def reserve(size: int) -> mmap.mmap:
    """Set addresses aside until the result is closed. That takes no real memory."""
    try:
        return mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    except OSError:
        raise MemoryError from None


def require_headroom(size: int = _HEADROOM) -> None:
    """Raise MemoryError ahead of HDF5, which crashes when an allocation of its own fails."""
    if address_limit():
        reserve(size).close()


def start_threads_if_limited(pool: "ThreadPoolExecutor", threads: int) -> None:
    """Start a new pool's threads now, while it is known that they have room.

    Python waits for ever for a thread that gets its stack but no memory to run in.
    """
    if not address_limit():
        return
    c_function("mallopt")(_M_ARENA_MAX, 1)  # or glibc would reserve 64 MB for each
    all_started = threading.Event()
    try:
        for _ in range(threads):
            require_headroom()
            pool.submit(all_started.wait)
    finally:
        all_started.set()
