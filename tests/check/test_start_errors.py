"""A command that cannot be started is told why, and what to type instead."""

import pytest
from support import PATIENCE

from tablebase import InputError
from tablebase.check.children import run_child

pytestmark = pytest.mark.posix_only

SCRIPT = b"#!/bin/sh\necho YES\n"
BINARY = b"\x7fELF for another system"
RUNS, PLAIN = 0o755, 0o644


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("command", "name", "content", "mode", "told"),
    [
        (["./right --fast"], "right", SCRIPT, RUNS, "quotes out: `tb check -- ./right --fast`"),
        (["sh right"], "right", SCRIPT, RUNS, "Leave the quotes out: `tb check -- sh right`"),
        (["./right | cat"], "right", SCRIPT, RUNS, "`tb check -- sh -c './right | cat'`"),
        (["./my right"], "right", SCRIPT, RUNS, "./my right: No such file or directory"),
        (["right", "-x"], "right", SCRIPT, RUNS, "Write `tb check -- ./right -x`"),
        (["./right"], "right", b"#!/bin/sh\r\n", RUNS, "its #! line ends in CRLF"),
        (["./right"], "right", b"#!/bin/sh -e\r\n", RUNS, "its #! line ends in CRLF"),
        (["./right"], "right", b"#!/usr/bin/env sh\r\n", RUNS, "its #! line ends in CRLF"),
        (["./right"], "right", b"\xef\xbb\xbf" + SCRIPT, RUNS, "after a byte order mark"),
        (["./right"], "right", b"#!/no/python -u\n", RUNS, "names /no/python, which is missing"),
        (["./right"], "right", b"#!/usr/bin/env nosuch\n", RUNS, "names nosuch, which is missing"),
        (["./right"], "right", b"#!sh\n", RUNS, "names sh, which is missing"),
        (["./right"], "right", SCRIPT, PLAIN, "Run `chmod +x ./right`"),
        (["right"], "right", BINARY, PLAIN, "`chmod +x right`, and then `tb check -- ./right`"),
        (["./right"], "right", BINARY, RUNS, "it is not a program for this system"),
        (["./a.py"], "a.py", b"print()\n", PLAIN, "Write `tb check -- python3 ./a.py`"),
        (["./a.py"], "a.py", b"print()\n", RUNS, "Write `tb check -- python3 ./a.py`"),
        (["my a.py"], "my a.py", b"print()\n", PLAIN, "Write `tb check -- python3 'my a.py'`"),
        (["./a.cpp"], "a.cpp", b"int main() {}\n", PLAIN, "it is a source file. Compile it"),
        (["Main.class"], "Main.class", b"", PLAIN, "Write `tb check -- java -cp . Main`"),
        (["."], "right", SCRIPT, RUNS, "it is a folder"),
        ([""], "right", SCRIPT, RUNS, "its first word is empty"),
    ],
)
def test_the_cause_is_named(tmp_path, command, name, content, mode, told):
    (tmp_path / name).write_bytes(content)
    (tmp_path / name).chmod(mode)
    with pytest.raises(InputError) as caught:
        run_child(command, b"", PATIENCE)
    assert told in str(caught.value)


def test_a_sound_script_that_lacks_a_command_shows_its_own_error(tmp_path):
    (tmp_path / "mine").write_bytes(b"#!/usr/bin/env sh\nnosuch\n")
    (tmp_path / "mine").chmod(RUNS)
    result = run_child(["./mine"], b"", PATIENCE)
    assert (result.status, b"nosuch" in result.stderr) == (127, True)
