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
    now = [int(time.time()) - 60]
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


def test_log_gets_lines_ever_more_rarely_down_to_one_in_ten_minutes(capsys, clock):
    seconds = []
    with progress_bar("Solving", 3000, True) as advance:
        for second in range(1, 3001):
            clock[0] += 1
            advance(1)
            if capsys.readouterr().err:
                seconds.append(second)
    assert seconds == [30, 60, 120, 240, 480, 960, 1560, 2160, 2760]


def test_line_of_a_log_gives_the_share_done_and_the_time_left(capsys, clock):
    with progress_bar("Solving", 100, True, lambda: "all is well") as advance:
        for amount in (0, 25):
            clock[0] += 30
            advance(amount)
    assert capsys.readouterr() == (
        "",
        "Solving: 0.0% done in 30.0 s, an unknown time left; all is well\n"
        "Solving: 25.0% done in 60.0 s, about 3.0 min left; all is well\n",
    )


def test_progress_that_is_not_wanted_is_not_logged(capsys, clock):
    with progress_bar("Solving", 2, False) as advance:
        clock[0] += 1000
        advance(1)
    assert capsys.readouterr() == ("", "")
