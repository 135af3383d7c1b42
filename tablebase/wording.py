"""Text as people write and read it: plain text, quoting, counts, sizes and durations."""

import re
import unicodedata

from .errors import InputError

_PREFIXES = "KMGTP"
_INVISIBLE = "[\u200b-\u200f\u2060\ufeff]"
_CURLY_QUOTES = "[\u2018-\u201f\u00ab\u00bb]"


def plain(text: str, *, numbered: bool = False) -> str:
    """Give text Unix line ends, ordinary spaces and straight quotes, and drop `#` comments.

    Every line keeps its number. With `numbered`, the `#` of `Case #1` starts no comment.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        text = re.sub(_CURLY_QUOTES, '"', re.sub(_INVISIBLE, "", text))
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    return re.sub("#(?![0-9]).*" if numbered else "#.*", "", text) if "#" in text else text


def line_number(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def quoted(text: str) -> str:
    """Quote a user's text for a message: short, and with control characters spelled out."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def parse_size(text: str) -> int:
    """Read `8G`, `512MiB`, `1.5 GB` or a number of bytes. Only `GB` and its kin are decimal."""
    match = re.fullmatch(r"\s*([0-9]{1,20}(?:\.[0-9]+)?)\s*(?:([KMGTP])(I?B?)|B?)\s*", text.upper())
    if not match:
        raise InputError(f"{quoted(text)} is no size; write it like 8G or 512M")
    number, prefix, ending = match.groups()
    base = 1000 if ending == "B" else 1024
    unit: int = base ** (_PREFIXES.index(prefix) + 1 if prefix else 0)
    return round(float(number) * unit)


def format_size(size: float) -> str:
    if size < 1000:
        return f"{size:.0f} B"
    for prefix in "kMGTP":
        size /= 1000
        if size < 999.5 or prefix == "P":
            break
    return f"{size:.1f} {prefix}B" if size < 99.95 else f"{size:.0f} {prefix}B"


def format_duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.1f} s"
