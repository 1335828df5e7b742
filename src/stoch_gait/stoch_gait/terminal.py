"""Keys from the terminal, judged by when they were typed: an SSH link can hold them for long.

A terminal answers a status query in the same ordered stream as its keys. So a key that follows an
answer was typed after that query was sent.
"""

import os
import re
import select
import sys
import termios
import time
import tty
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

MAX_KEY_AGE = 1.0
"""Seconds after a key was typed, beyond which it is discarded unless it is in `STOP_KEYS`."""
STOP_KEYS = (" ", "x")
LINK_TIMEOUT = "link timeout"
"""Is returned as a key while the terminal is silent: the operator could not stop the robot."""
QUERY_INTERVAL = 0.1
DRAIN_TIMEOUT = 0.3
STATUS_QUERY = b"\x1b[5n"
STATUS_REPLY = b"\x1b[0n"
"""ECMA-48's device status report."""
_KEY_NAMES = {b"\n": "enter", b"\x7f": "backspace"}
_ARROW_NAMES = {b"A": "up", b"B": "down", b"C": "right", b"D": "left"}
_TOKEN = re.compile(
    rb"\x1b[\[O][\d;]*(?P<final>[^\d;])|(?P<partial>\x1b(?:[\[O][\d;]*)?\Z)|.", re.S
)


class KeyReader:
    """A terminal that never answers gets one query, and all of its keys count as recent."""

    def __init__(self, descriptor: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._descriptor = descriptor
        self._clock = clock
        self._partial_sequence = b""
        self._query_times: deque[float] = deque()
        self._last_query_time = clock()
        self._acknowledged_time: float | None = None
        self._send_query()

    def read_keys(self) -> list[str]:
        """Return the keys typed since the last call, without those older than `MAX_KEY_AGE`."""
        keys = self._receive_keys(timeout=0)
        is_query_due = self._clock() - self._last_query_time >= QUERY_INTERVAL
        if self._acknowledged_time is not None and is_query_due:
            self._send_query()
        return [*keys, LINK_TIMEOUT] if self._is_stale() else keys

    def drain_replies(self) -> None:
        """Consume outstanding replies, which the shell would otherwise take as typed."""
        deadline = time.monotonic() + DRAIN_TIMEOUT
        while self._query_times and (timeout := deadline - time.monotonic()) > 0:
            self._receive_keys(timeout)

    def _is_stale(self) -> bool:
        acknowledged = self._acknowledged_time
        return acknowledged is not None and self._clock() - acknowledged > MAX_KEY_AGE

    def _send_query(self) -> None:
        self._last_query_time = self._clock()
        if select.select([], [self._descriptor], [], 0)[1]:
            with suppress(OSError):  # The terminal may be closed, or open for reading only.
                os.write(self._descriptor, STATUS_QUERY)
                self._query_times.append(self._last_query_time)

    def _receive_keys(self, timeout: float) -> list[str]:
        if not select.select([self._descriptor], [], [], timeout)[0]:
            return []
        received = self._partial_sequence + os.read(self._descriptor, 4096)
        self._partial_sequence = b""
        keys = []
        for token in _TOKEN.finditer(received):
            if token["partial"]:
                self._partial_sequence = token[0]
            elif token[0] == STATUS_REPLY and self._query_times:
                self._acknowledged_time = self._query_times.popleft()
            elif (key := _decode_key(token)) and (key in STOP_KEYS or not self._is_stale()):
                keys.append(key)
        return keys


def _decode_key(token: re.Match[bytes]) -> str | None:
    if token["final"]:
        return _ARROW_NAMES.get(token["final"])
    return _KEY_NAMES.get(token[0]) or token[0].decode(errors="ignore").lower()


@contextmanager
def terminal_keys() -> Iterator[Callable[[], list[str]]]:
    """Yield a function that returns the keys typed since it was last called."""
    descriptor = sys.stdin.fileno()
    attributes = termios.tcgetattr(descriptor)
    tty.setcbreak(descriptor)
    reader = KeyReader(descriptor)
    try:
        yield reader.read_keys
    finally:
        with suppress(termios.error, OSError):  # The terminal may have been closed.
            reader.drain_replies()
            termios.tcsetattr(descriptor, termios.TCSAFLUSH, attributes)


def has_terminal() -> bool:
    """Whether this process may read keys: its input is a terminal, and it is in the foreground."""
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False
