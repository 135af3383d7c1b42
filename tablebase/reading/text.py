"""Read and decode a file, or standard input."""

import json
import re
import sys
from pathlib import Path

from ..errors import InputError

MAX_FILE_BYTES = 256 * 2**20
STDIN = "-"

_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19]")


def source_name(path: str) -> str:
    return "standard input" if path == STDIN else path


def read_text(path: str) -> str:
    """Read a file, or standard input for `-`, in any encoding that editors and shells write."""
    name = source_name(path)
    try:
        data = _read_bytes(path)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    if data is None:
        raise InputError(f"{name} is over the limit of {MAX_FILE_BYTES // 2**20} MiB; split it")
    text = data.decode(json.detect_encoding(data), errors="replace")
    if _BINARY.search(text[:4096].encode(errors="replace")):
        raise InputError(f"{name} is a binary file, not text; save it as plain text or CSV")
    return text


def _read_bytes(path: str) -> bytearray | None:
    """Return the bytes, or None as soon as they turn out to exceed the limit."""
    if path == STDIN:
        if sys.stdin is None:
            raise InputError("standard input is closed; name a file")
    elif Path(path).is_dir():  # Windows would say that permission is denied
        raise InputError(f"{path} is a folder, not a file")
    elif Path(path).is_file() and Path(path).stat().st_size > MAX_FILE_BYTES:
        return None
    data = bytearray()
    with sys.stdin.buffer if path == STDIN else Path(path).open("rb") as file:
        while chunk := file.read(2**20):
            data += chunk
            if len(data) > MAX_FILE_BYTES:
                return None
    return data
