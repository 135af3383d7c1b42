"""Time whole processes, in turns, so that a busy spell of the machine falls on all of them."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

TB = str(Path(sys.executable).with_name("tb"))
ROOT = Path(__file__).parent.parent
GAMES = ROOT / "tests" / "reference" / "games"


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int


def run(*command: object, **environment: str) -> Usage:
    began = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, env=os.environ | environment
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return Usage(time.perf_counter() - began, usage.ru_maxrss * unit)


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
        print(
            f"{name:40} {seconds:9.3f} s {peak:7,.0f} MB {statistics.median(ratios):7.2f}×", spread
        )
    print(flush=True)
