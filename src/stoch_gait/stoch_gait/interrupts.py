"""Ctrl-C, SIGTERM and a closed terminal as requests to stop at the next safe point."""

import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any


@contextmanager
def interrupts() -> Iterator[list[int]]:
    """Yield a list that receives the number of each such signal."""
    received: list[int] = []
    with _handled(lambda number, frame: received.append(number)):
        yield received


def as_keyboard_interrupts() -> AbstractContextManager[None]:
    """Make each such signal raise KeyboardInterrupt, so that `finally` blocks run."""
    return _handled(signal.default_int_handler)


@contextmanager
def _handled(handler: Callable[[int, Any], Any]) -> Iterator[None]:
    # Under `nohup` a hang-up is ignored, and must stay so.
    hang_up = [] if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN else [signal.SIGHUP]
    before = {
        number: signal.signal(number, handler)
        for number in (signal.SIGINT, signal.SIGTERM, *hang_up)
    }
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
