"""How much of this process's cores real-time processes use, from /proc (see proc(5))."""

import os
import time
from contextlib import suppress
from pathlib import Path

_CLOCK_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")


class RealTimeLoadMonitor:
    """Compares that fraction with `limit`, over the interval between two samples."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._sample_time = time.monotonic()
        self._idle_ticks = _read_idle_ticks(os.sched_getaffinity(os.getpid()))
        self._process_ticks: dict[int, int] = {}

    def sample_overload(self) -> bool:
        """Return whether the limit was exceeded since the last call.

        Processes are listed only while the cores are busy, so an overload shows one sample late.
        """
        cores = os.sched_getaffinity(os.getpid())
        now = time.monotonic()
        capacity = (now - self._sample_time) * _CLOCK_TICKS_PER_SECOND * len(cores)
        idle_ticks = _read_idle_ticks(cores)
        is_busy = 1 - (idle_ticks - self._idle_ticks) / capacity > self._limit
        process_ticks = _read_real_time_ticks(cores) if is_busy else {}
        used = sum(
            ticks - self._process_ticks.get(pid, ticks) for pid, ticks in process_ticks.items()
        )
        self._sample_time = now
        self._idle_ticks = idle_ticks
        self._process_ticks = process_ticks
        return used / capacity > self._limit


def _read_idle_ticks(cores: set[int]) -> int:
    """Return the sum of `idle` and `iowait` over `cores`."""
    names = {b"cpu%d" % core for core in cores}
    rows = (line.split(maxsplit=6) for line in Path("/proc/stat").read_bytes().splitlines())
    return sum(int(row[4]) + int(row[5]) for row in rows if row[0] in names)


def _read_real_time_ticks(cores: set[int]) -> dict[int, int]:
    """Return `utime` plus `stime` of each real-time process that may run on `cores`, by its id."""
    ticks = {}
    names = os.listdir("/proc")  # noqa: PTH208 - a `Path` for each would delay a tick.
    for pid in map(int, filter(str.isdigit, names)):
        with suppress(OSError):  # The process has exited.
            if os.sched_getparam(pid).sched_priority and os.sched_getaffinity(pid) & cores:
                fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
                ticks[pid] = int(fields[11]) + int(fields[12])
    return ticks
