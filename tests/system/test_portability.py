"""Beyond system/, only a few modules may know which operating system this is."""

import ast
from pathlib import Path

import tablebase_cli

import tablebase

MODULES = {"fcntl", "grp", "msvcrt", "posix", "pty", "pwd", "resource", "termios", "tty", "winreg"}
NAMES = {
    "os": "fork getuid geteuid killpg pread pwrite register_at_fork sched_getaffinity setsid "
    "statvfs sysconf uname",
    "signal": "SIGALRM SIGHUP SIGKILL SIGPIPE alarm pause pthread_kill pthread_sigmask setitimer",
    "mmap": "MAP_ANONYMOUS MAP_PRIVATE PROT_READ MADV_HUGEPAGE",
    "sys": "platform",
}
UNPORTABLE = MODULES | {f"{module}.{name}" for module in NAMES for name in NAMES[module].split()}


def names_used(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            yield f"{node.value.id}.{node.attr}"


def test_only_a_few_modules_use_what_one_system_lacks():
    modules = {
        f"{path.parent.name.removeprefix('tablebase_')}/{path.stem}"
        for package in (tablebase, tablebase_cli)
        for path in Path(package.__file__).parent.rglob("*.py")
        if path.parent.name != "system" and UNPORTABLE.intersection(names_used(path.read_bytes()))
    }
    assert modules == {
        "check/children",
        "check/orphans",
        "check/start_errors",
        "check/windows",
        "cli/streams",
    }
