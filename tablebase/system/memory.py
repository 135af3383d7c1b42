"""Return freed memory to the system, and fail cleanly when `ulimit -v` leaves no address space."""

import mmap
import os
import sys

if sys.platform != "win32":
    import resource

_HEADROOM = 16 * 2**20
_LARGE_BUFFER = 2**17
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from glibc's malloc.h
# These libraries end the process, with a message of their own or none, if they cannot get memory
# when they start. NumPy's share includes h5py, which imports it. Matplotlib's includes the buffer
# that OpenBLAS takes for its first matrix product.
_ROOM_TO_IMPORT = {"numpy": 110 * 2**20, "h5py": 24 * 2**20, "matplotlib": 110 * 2**20}


def _call_glibc(name: str, *arguments: int) -> None:
    """By default, glibc keeps freed memory in a pool for each thread. Other libraries are left."""
    import ctypes

    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


def use_one_heap() -> None:
    """Let any thread reuse what another has freed. Only the command and a worker may call this."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def keep_no_large_buffers() -> None:
    """Return every large buffer as soon as it is freed.

    This costs page faults for as long as the process lives, so only a worker may call it.
    """
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, _LARGE_BUFFER)


def return_freed_memory() -> None:
    _call_glibc("malloc_trim", 0)


def soft_limit(name: str) -> int | None:
    """Return a limit that `ulimit` sets, such as "RLIMIT_AS", or None if there is none."""
    if sys.platform != "win32":
        limit = resource.getrlimit(getattr(resource, name))[0]
        if limit != resource.RLIM_INFINITY:
            return limit
    return None


def address_limit() -> int | None:
    return soft_limit("RLIMIT_AS")


def reserve(size: int) -> mmap.mmap:
    """Reserve address space until the result is closed. This uses no physical memory."""
    try:
        return mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    except OSError:
        raise MemoryError from None


def require_headroom(size: int = _HEADROOM) -> None:
    """Raise MemoryError unless `size` bytes are left.

    HDF5 would crash if it ran out itself. If a new thread gets its stack but cannot allocate
    anything, Python waits for it for ever.
    """
    if address_limit():
        reserve(size).close()


class _ImportGuard:
    """An import hook that finds no module itself, and only checks that there is room for it."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in _ROOM_TO_IMPORT:
            require_headroom(_ROOM_TO_IMPORT[name])


def prepare_for_address_limit() -> None:
    """Under `ulimit -v`, save address space, and make an import that has no room raise MemoryError.

    This changes the whole process, so only the command and its workers may call it.
    """
    if address_limit():
        use_one_heap()  # Otherwise glibc reserves 64 MB for each thread.
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each further thread would need room of its own
        sys.meta_path.insert(0, _ImportGuard())
