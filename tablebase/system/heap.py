"""Make freed memory leave the process. glibc keeps it, and for each thread apart."""

import sys
from collections.abc import Callable
from functools import cache

_M_MMAP_THRESHOLD = -3  # from glibc's malloc.h
_LARGE_BUFFER = 2**17


@cache
def c_function(name: str) -> Callable[..., object]:
    """Return a function of the C library, or one that does nothing where it has no such one."""
    import ctypes

    library = ctypes.CDLL(None) if sys.platform == "linux" else None
    return getattr(library, name, lambda *_: None)


def keep_no_large_buffers() -> None:
    """From now on, each goes back to the system when it is freed. That costs page faults."""
    c_function("mallopt")(_M_MMAP_THRESHOLD, _LARGE_BUFFER)


def return_freed_memory() -> None:
    c_function("malloc_trim")(0)
