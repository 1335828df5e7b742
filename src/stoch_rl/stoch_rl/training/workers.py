"""Training runs side by side, each in a process with its share of the cores."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import AbstractContextManager
from typing import Any

NICENESS = 10


def cores() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0))


def collect_seldom() -> None:
    """Call before importing torch. Searching its modules for garbage costs a second."""
    gc.set_threshold(200_000)


class Workers(AbstractContextManager["Workers"]):
    """`jobs` processes, but no more than one a core, which is also the default.

    They yield to other work, and never outlive this one. One that dies fails only its own call.
    """

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = min(jobs or cores(), cores())
        self._calls: dict[ProcessPoolExecutor, Future] = {}
        self._others = set(multiprocessing.active_children())

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        """Start a call. No more than `jobs` may be unfinished."""
        pool = next((pool for pool, call in self._calls.items() if call.done()), None)
        if pool and self._calls.pop(pool).exception():
            pool.shutdown()
            pool = None
        context, threads = multiprocessing.get_context("spawn"), cores() // self.jobs
        pool = pool or ProcessPoolExecutor(1, context, _prepare, (threads,))
        self._calls[pool] = pool.submit(function, *arguments)
        return self._calls[pool]

    def __exit__(self, *error: object) -> None:
        for process in set(multiprocessing.active_children()) - self._others:
            process.terminate()
        for pool in self._calls:
            pool.shutdown()


def _prepare(threads: int) -> None:
    os.environ["OMP_NUM_THREADS"] = str(threads)  # Torch, NumPy and our physics all follow it.
    os.nice(NICENESS)
    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that it tidies up.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
