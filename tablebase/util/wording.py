"""Normalise the text that users write, and format counts, sizes and durations for them."""

import os
import re
import unicodedata

from ..errors import InputError

_PREFIXES = "KMGTP"
_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
CURLY_QUOTES = "\u2018\u2019\u201a\u201b\u201c\u201d\u201e\u201f\u00ab\u00bb\uff02"
_KEPT = "\uff02\uff3c\ufe68"  # As a plain quote or backslash, these would break a quoted string.


def normalised(text: str) -> str:
    """Give text Unix line ends, and ordinary spaces and letters. Lines keep their numbers."""
    if not text.isascii():
        # NFKC of a whole text takes quadratic time on a run of accents, so go by character.
        forms = {each: unicodedata.normalize("NFKC", each) for each in set(text) - set(_KEPT)}
        text = text.translate(str.maketrans(forms | dict.fromkeys(_INVISIBLE, "")))
    text = text.rstrip("\x1a")  # the end-of-file mark of DOS
    return text.replace("\r\n", "\n").replace("\r", "\n")


def plain(text: str, *, numbered: bool = False) -> str:
    """Also straighten quotes, and drop `#` comments. With `numbered`, `Case #1` holds none."""
    text = normalised(text)
    text = text if text.isascii() else re.sub(f"[{CURLY_QUOTES}]", '"', text)
    return re.sub("#(?![0-9]).*" if numbered else "#.*", "", text) if "#" in text else text


def line_number(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def quoted(text: str) -> str:
    """Quote a user's text for a message: short, and with control characters spelled out."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def command_line(words: list[str]) -> str:
    """Quote the words for the user's shell."""
    import shlex
    from subprocess import list2cmdline

    return list2cmdline(words) if os.name == "nt" else shlex.join(words)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def parse_size(text: str) -> int:
    """Read `8G`, `512MiB`, `1.5 GB` or a number of bytes. `G` is binary, and `GB` decimal."""
    size = text.strip().upper()
    match = re.fullmatch(r"([0-9]{1,20}(?:\.[0-9]+)?)\s*(?:([KMGTP])(I?B?)|B?)", size)
    if not match:
        raise InputError(f"{quoted(text)} is not a size; write it like 8G or 512M")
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
