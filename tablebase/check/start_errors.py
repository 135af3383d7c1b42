"""Say why a command could not be started, and what to type instead.

The system's own message often misleads: a script whose interpreter is missing is "not found".
"""

import codecs
import errno
import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from ..util.wording import command_line

_INTERPRETERS = {
    ".jar": ["java", "-jar"],
    ".java": ["java"],
    ".js": ["node"],
    ".php": ["php"],
    ".pl": ["perl"],
    ".py": ["python" if sys.platform == "win32" else "python3"],
    ".rb": ["ruby"],
    ".sh": ["bash"],
}
_COMPILED = {".c", ".cc", ".cpp", ".cs", ".cxx", ".go", ".hs", ".kt", ".pas", ".rs", ".scala"}
_SHELL = ["cmd", "/c"] if sys.platform == "win32" else ["sh", "-c"]
_FIRST_LINE_BYTES = 256  # Linux reads no more of a `#!` line


def start_error(command: Sequence[str], error: OSError) -> str:
    """Word the error that starting the command raised."""
    program = command[0]
    if not program:
        return "cannot run the command: its first word is empty"
    if message := script_error(program):
        return message
    exists = _exists(program)
    advice = _advice_for_file(command, error) if exists else _advice_for_quotes(command)
    return f"cannot run {program}: {advice or error.strerror}"


def script_error(program: str) -> str | None:
    """Say what is wrong with the `#!` line of an executable script, if anything is."""
    path = shutil.which(program)
    line = _first_line(path) if path and sys.platform != "win32" else b""
    if line.startswith(codecs.BOM_UTF8 + b"#!"):
        fault = "comes after a byte order mark. Save the file as UTF-8 without one."
    elif not line.startswith(b"#!"):
        return None
    elif line.endswith(b"\r\n"):
        fault = "ends in CRLF, as on Windows. Save the file with LF line ends."
    elif missing := _missing_interpreter(os.fsdecode(line[2:]).split()):
        fault = f"names {missing}, which is missing or cannot be run. Correct that line."
    else:
        return None
    return f"cannot run {program}: its #! line {fault}"


def _missing_interpreter(words: list[str]) -> str | None:
    if not words:
        return None
    # Unlike `env`, the system does not look for an interpreter in PATH.
    if not shutil.which(Path(words[0]).absolute()):
        return words[0]
    uses_env = Path(words[0]).name == "env" and len(words) == 2 and not words[1].startswith("-")
    return words[1] if uses_env and not shutil.which(words[1]) else None


def _advice_for_quotes(command: Sequence[str]) -> str | None:
    """Recognise a whole command line that was given as one word."""
    words = command[0].split()
    if len(words) < 2 or not _exists(words[0]):
        return None
    if re.search("[<>|;&]", command[0]):
        return f"the command runs without a shell. To use one, write {_example(*_SHELL, *command)}"
    unquoted = f"{command[0]} {command_line(list(command[1:]))}".strip()
    return f"no program has that whole name. Leave the quotes out: `tb check -- {unquoted}`"


def _advice_for_file(command: Sequence[str], error: OSError) -> str | None:
    program, *arguments = command
    path = Path(shutil.which(program) or program)
    suffix = path.suffix.lower()
    is_executable = os.access(path, os.X_OK)
    has_interpreter = sys.platform != "win32" and _first_line(path).startswith(b"#!")
    if path.is_dir():
        return "it is a folder, not a program"
    if suffix in _COMPILED:
        return "it is a source file. Compile it, and give the compiled program as the command."
    if suffix == ".class":
        java = _example("java", "-cp", str(path.parent), path.stem, *arguments)
        return f"it is a Java class. Write {java}"
    if suffix in _INTERPRETERS and not (is_executable and has_interpreter):
        return f"it needs its interpreter. Write {_example(*_INTERPRETERS[suffix], *command)}"
    is_bare_name = program == path.name and not shutil.which(program)
    local = f".{os.sep}{program}" if is_bare_name else program
    if not is_executable:
        chmod = command_line(["chmod", "+x", program])
        return f"it is not executable. Run `{chmod}`, and then {_example(local, *arguments)}"
    if is_bare_name:
        return f"a program in this folder needs its path. Write {_example(local, *arguments)}"
    if error.errno in (errno.ENOEXEC, errno.ENOENT):
        return (
            "it is not a program for this system. Compile it here or, if it is a script, put its "
            "interpreter before it in the command."
        )
    return None


def _exists(program: str) -> bool:
    return bool(shutil.which(program)) or os.access(program, os.F_OK)


def _first_line(path: str | Path) -> bytes:
    try:
        if not Path(path).is_file():
            return b""
        with Path(path).open("rb") as file:
            return file.readline(_FIRST_LINE_BYTES)
    except OSError:
        return b""


def _example(*words: str) -> str:
    return f"`{command_line(['tb', 'check', '--', *words])}`"
