"""Keeping timers running when the wall clock steps backwards.

In the rclpy wheels, even a steady timer sleeps until a time on the wall clock, so such a step would
suspend it for the length of the step. Resetting it makes it sleep anew.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rclpy.node import Node

POLL_PERIOD = 0.02
MIN_STEP_NANOSECONDS = 20_000_000
"""A smaller step delays a tick by less than the plant's watchdog allows."""


@contextmanager
def recover_timers(nodes: Sequence[Node]) -> Iterator[None]:
    """Reset the running timers of `nodes` after each backward step, from a thread."""
    running = True

    def monitor_clock(offset: int) -> None:
        while running:
            time.sleep(POLL_PERIOD)  # Unlike a lock's timeout, it always uses the monotonic clock.
            previous_offset = offset
            offset = _measure_offset()
            if offset < previous_offset - MIN_STEP_NANOSECONDS:
                _reset_timers(nodes)

    thread = threading.Thread(target=monitor_clock, args=[_measure_offset()], daemon=True)
    thread.start()
    try:
        yield
    finally:
        running = False
        thread.join(1.0)


def _measure_offset() -> int:
    return time.time_ns() - time.monotonic_ns()


def _reset_timers(nodes: Sequence[Node]) -> None:
    for timer in [timer for node in nodes for timer in node.timers]:
        if not timer.is_canceled():
            timer.reset()
