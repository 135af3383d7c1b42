import os
import shutil
import signal
import subprocess

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from tablebase_cli import main

from tablebase import Tablebase, build
from tablebase.game.dependencies import with_dependencies
from tablebase.game.material import parse_materials

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A run in the background ignores Ctrl-C, and so would the commands that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def away_from_the_users_tables(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TB_TABLES", str(home / "no tables"))
        patch.setenv("XDG_DATA_HOME", str(home))
        yield


@pytest.fixture(scope="session")
def six_pieces(tmp_path_factory):
    """A folder with every table of up to six pieces. Tests must not change it."""
    run = tmp_path_factory.getbasetemp()
    shared = run.parent if "PYTEST_XDIST_WORKER" in os.environ else run  # one build for all workers
    return build(folder=os.environ.get("TB_TEST_TABLES") or shared / "six").folder


@pytest.fixture(scope="session")
def tables(six_pieces):
    with Tablebase(six_pieces) as tablebase:
        yield tablebase


@pytest.fixture
def copy_of(six_pieces, tmp_path):
    """Make a folder to tamper with, holding some materials and all that they lead to."""

    def copy(materials, name="tables"):
        folder = tmp_path / name
        folder.mkdir()
        for table in with_dependencies(parse_materials(materials)):
            shutil.copy(six_pieces / f"{table}.h5", folder)
        return folder

    return copy


@pytest.fixture
def tb():
    """Run a command in this process. Any exception that would be a traceback fails the test."""

    def run(*arguments, stdin=None):
        words = list(map(str, arguments))
        return CliRunner().invoke(main, words, input=stdin, catch_exceptions=False, prog_name="tb")

    return run


@pytest.fixture(scope="session")
def unprivileged():
    """A shell command after which file permissions bind, even for root."""
    if os.geteuid():
        return "true"
    if not shutil.which("setpriv"):
        pytest.skip("root ignores file permissions, and there is no setpriv to give that up")
    return 'set -- setpriv --bounding-set=-dac_override,-dac_read_search "$@"'


@pytest.fixture(scope="session")
def own_disk(tmp_path_factory):
    """Give the words that run a command with a small disk, which only it sees, over a folder."""

    def prefix(folder):
        mount = 'mount -t tmpfs -o size=100m tmpfs "$0" && exec "$@"'
        return ["unshare", "--mount", "--map-root-user", "sh", "-c", mount, str(folder)]

    trial = [*prefix(tmp_path_factory.mktemp("trial")), "true"]
    if not shutil.which("unshare") or subprocess.call(trial):
        pytest.skip("this machine does not let a process mount a file system of its own")
    return prefix


@pytest.fixture
def six(tb, six_pieces):
    return lambda *arguments: tb(*arguments, "--tables", six_pieces)
