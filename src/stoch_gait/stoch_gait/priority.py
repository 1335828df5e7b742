"""Real-time priority, where the system allows it: no other program can then delay a tick.

A watchdog thread suspends that priority while real-time processes starve the machine. It never
ends a process, so a plant goes on driving, or lowering, the robot.
"""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stoch_gait.cpu_load import RealTimeLoadMonitor

LOOP = 40
CRITICAL = 44
"""For a tick's critical path."""
WATCHDOG = 45
"""Preempts a busy loop at `CRITICAL`. All three are below the kernel's interrupts, at 50."""
MAX_REAL_TIME_LOAD = 0.85
"""The fraction of this process's cores that all real-time processes together may use."""
SAMPLE_PERIOD = 0.5
LOOP_OVERLOAD_SAMPLES = 2
CRITICAL_OVERLOAD_SAMPLES = 5
"""Consecutive samples above the limit that suspend a priority. The plant's is the last to go."""
SUSPENSION_TIME = 10.0


@contextmanager
def real_time(priority: int) -> Iterator[None]:
    """Run every thread of this process first in, first out. A priority of 0 changes nothing."""
    if not priority or present():  # Whoever started us with a priority knows better.
        yield
        return
    stopped = threading.Event()
    watchdog = threading.Thread(target=_limit_load, args=(priority, stopped), daemon=True)
    watchdog.start()
    try:
        # Without permission for the watchdog's priority, nothing could bound the others.
        if _set_thread_priority(watchdog.native_id or 0, WATCHDOG):
            _set_process_priority(priority, excluded_thread=watchdog.native_id)
        else:
            stopped.set()
        yield
    finally:
        stopped.set()
        watchdog.join(SAMPLE_PERIOD)
        _set_process_priority(0)


def present() -> int:
    """Return this thread's real-time priority, or 0."""
    return os.sched_getparam(0).sched_priority


def _limit_load(priority: int, stopped: threading.Event) -> None:
    monitor = RealTimeLoadMonitor(MAX_REAL_TIME_LOAD)
    sample_limit = CRITICAL_OVERLOAD_SAMPLES if priority >= CRITICAL else LOOP_OVERLOAD_SAMPLES
    overload_count = 0
    while not stopped.wait(SAMPLE_PERIOD):
        overload_count = overload_count + 1 if monitor.sample_overload() else 0
        if overload_count < sample_limit:
            continue
        _set_process_priority(0, excluded_thread=threading.get_native_id())
        logging.getLogger(__name__).warning(
            f"real-time processes use over {MAX_REAL_TIME_LOAD:.0%} of the CPU; process"
            f" {os.getpid()} runs at ordinary priority for {SUSPENSION_TIME:g} s"
        )
        if stopped.wait(SUSPENSION_TIME):
            return
        _set_process_priority(priority, excluded_thread=threading.get_native_id())
        monitor = RealTimeLoadMonitor(MAX_REAL_TIME_LOAD)
        overload_count = 0


def _set_process_priority(priority: int, excluded_thread: int | None = None) -> None:
    for thread in Path("/proc/self/task").iterdir():
        if int(thread.name) != excluded_thread:
            _set_thread_priority(int(thread.name), priority)


def _set_thread_priority(thread_id: int, priority: int) -> bool:
    """Set a real-time priority, or ordinary scheduling for 0. Return whether that was allowed."""
    policy = os.SCHED_FIFO if priority else os.SCHED_OTHER
    with suppress(PermissionError, ProcessLookupError):
        os.sched_setscheduler(thread_id, policy, os.sched_param(priority))
        return True
    return False
