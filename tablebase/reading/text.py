"""Turn what people save or paste into plain text, and quote it back in messages."""

import json
import re
import sys
import unicodedata
from pathlib import Path

from .errors import InputError

MAX_FILE_BYTES = 256 * 2**20
STDIN = "-"

_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19]")
_INVISIBLE = "[\u200b-\u200f\u2060\ufeff]"
_CURLY_QUOTES = "[\u2018-\u201f\u00ab\u00bb]"


def source_name(path: str) -> str:
    return "standard input" if path == STDIN else path


def read_text(path: str) -> str:
    """Read a file, or standard input for `-`, in any encoding that editors and shells write."""
    name = source_name(path)
    try:
        data = _read_bytes(path)
    except IsADirectoryError:
        raise InputError(f"{name} is a folder, not a file") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    if data is None:
        raise InputError(f"{name} is over the limit of {MAX_FILE_BYTES // 2**20} MiB; split it")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")  # what Windows calls ANSI
    if _BINARY.search(text[:4096].encode(errors="replace")):
        raise InputError(f"{name} is a binary file, not text; save it as plain text or CSV")
    return text


def _read_bytes(path: str) -> bytes | None:
    """Return None for input past the limit, without reading more of it than that."""
    if path != STDIN and Path(path).stat().st_size > MAX_FILE_BYTES:
        return None
    pieces, size = [], 0
    with sys.stdin.buffer if path == STDIN else Path(path).open("rb") as file:
        while piece := file.read(2**20):
            pieces.append(piece)
            size += len(piece)
            if size > MAX_FILE_BYTES:
                return None
    return b"".join(pieces)


def plain(text: str) -> str:
    """Give text Unix line ends, ordinary spaces and straight quotes, and drop `#` comments.

    Every line keeps its number.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        text = re.sub(_CURLY_QUOTES, '"', re.sub(_INVISIBLE, "", text))
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    return re.sub(r"#.*", "", text) if "#" in text else text


def line_number(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def quoted(text: str) -> str:
    """Quote a user's text for a message: short, and with control characters spelled out."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
