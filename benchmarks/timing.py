"""Time whole processes, in turns, so that a busy spell of the machine falls on all of them."""

import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

TB = str(Path(sys.executable).with_name("tb"))
ROOT = Path(__file__).parent.parent
GAMES = ROOT / "tests" / "reference" / "games"


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int  # of the process and its workers together
    busiest_share: float  # of the CPU time, in any one process


def run(*command: object, **environment: str) -> Usage:
    sizes, cpu_seconds, has_ended = [0], {}, threading.Event()

    def watch() -> None:
        while not has_ended.wait(0.25):
            with suppress(psutil.Error):
                family = [parent := psutil.Process(process.pid), *parent.children()]
                sizes.append(sum(each.memory_info().rss for each in family))
                cpu_seconds.update({each.pid: sum(each.cpu_times()[:2]) for each in family})

    began = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, env=os.environ | environment
    ) as process:
        threading.Thread(target=watch).start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            has_ended.set()
    if status:
        sys.exit(f"{command} failed")
    seconds, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    peak = max(*sizes, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    return Usage(seconds, cpu, peak, max(cpu_seconds.values()) / cpu if cpu_seconds else 1)


def compare(contenders: dict[str, Callable[[], Usage]], rounds: int) -> None:
    """Print each one's median time and peak memory, and its time as a multiple of the first's."""
    results: dict[str, list[Usage]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            results[name].append(contender())
    baseline = next(iter(results.values()))
    for name, usages in results.items():
        seconds = statistics.median(usage.seconds for usage in usages)
        peak = max(usage.peak_bytes for usage in usages) / 1e6
        ratios = [ours.seconds / base.seconds for ours, base in zip(usages, baseline, strict=True)]
        spread = f"({min(ratios):.2f} to {max(ratios):.2f})" if rounds > 1 else ""
        cpu = statistics.median(usage.cpu_seconds for usage in usages)
        busiest = max(usage.busiest_share for usage in usages)
        print(
            f"{name:40} {seconds:9.3f} s {peak:7,.0f} MB {statistics.median(ratios):7.2f}×",
            spread,
            f"CPU {cpu:.2f} s, up to {busiest:.0%} in one process" if cpu > 1 else "",
        )
    print(flush=True)
