import io
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tablebase.system.progress import progress_bar


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def clock(monkeypatch):
    now = [time.time() - 60]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return now


def test_quick_job_shows_nothing_and_needs_no_tqdm(monkeypatch, clock):
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setitem(sys.modules, "tqdm", None)
    with progress_bar("Solving", 2, True) as advance:
        advance(1)
    assert sys.stderr.getvalue() == ""


def test_late_bar_counts_what_all_threads_did_before(monkeypatch, clock):
    monkeypatch.setattr(sys, "stderr", Terminal())
    with progress_bar("Solving", 1000, True) as advance, ThreadPoolExecutor(4) as pool:
        list(pool.map(advance, [1] * 400))
        clock[0] += 1
        advance(0)
    assert "Solving  40%" in sys.stderr.getvalue()
