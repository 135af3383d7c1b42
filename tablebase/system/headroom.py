"""Live within `ulimit -v`, which counts reserved addresses as well as memory in use."""

import mmap

from .heap import c_function
from .limits import address_limit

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


def share_one_heap_if_limited() -> None:
    """Call this before starting threads, for each of which glibc would reserve 64 MB."""
    if address_limit():
        c_function("mallopt")(_M_ARENA_MAX, 1)
