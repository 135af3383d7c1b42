"""Live within `ulimit -v`, which counts reserved addresses as well as memory in use."""

import mmap
import resource

_HEADROOM = 16 * 2**20
_M_ARENA_MAX = -8  # from glibc's malloc.h


def _is_limited() -> bool:
    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def reserve(size: int) -> mmap.mmap:
    """Set addresses aside until the result is closed. That takes no real memory."""
    try:
        return mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    except OSError:
        raise MemoryError from None


def require_headroom(size: int = _HEADROOM) -> None:
    """Raise MemoryError ahead of HDF5, which crashes when an allocation of its own fails."""
    if _is_limited():
        reserve(size).close()


def share_one_heap_if_limited() -> None:
    """Call this before starting threads, for each of which glibc would reserve 64 MB."""
    if _is_limited():
        import ctypes

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_ARENA_MAX, 1)
