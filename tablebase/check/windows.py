"""Windows job objects, which neither Python nor psutil offers."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPVOID
from typing import Any

assert sys.platform == "win32"

CREATE_SUSPENDED = 0x4
_MAY_ASSIGN = 0x101  # PROCESS_SET_QUOTA | PROCESS_TERMINATE
_EXTENDED_LIMITS = 9  # JobObjectExtendedLimitInformation
_KILL_ON_CLOSE = 0x2000
_NO_CRASH_DIALOG = 0x400  # JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
_KERNEL32 = ctypes.WinDLL("kernel32", use_last_error=True)


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are used."""

    _fields_ = (("times", ctypes.c_int64 * 2), ("flags", DWORD), ("rest", ctypes.c_byte * 124))


def _call(name: str, returns: Any, *arguments: object) -> Any:
    function = _KERNEL32[name]
    function.restype = returns
    if result := function(*arguments):
        return result
    raise ctypes.WinError(ctypes.get_last_error())


@contextmanager
def _handle(opener: str, *arguments: object) -> Iterator[HANDLE]:
    handle = HANDLE(_call(opener, HANDLE, *arguments))
    try:
        yield handle
    finally:
        _call("CloseHandle", BOOL, handle)


@contextmanager
def job(pid: int) -> Iterator[None]:
    """End a process and its descendants when this block is left, or this process is killed."""
    with _handle("CreateJobObjectW", LPVOID(), LPVOID()) as handle:
        limits = _JobLimits(flags=_KILL_ON_CLOSE | _NO_CRASH_DIALOG)
        settings = _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
        _call("SetInformationJobObject", BOOL, handle, *settings)
        with _handle("OpenProcess", _MAY_ASSIGN, False, pid) as process:
            _call("AssignProcessToJobObject", BOOL, handle, process)
        yield
