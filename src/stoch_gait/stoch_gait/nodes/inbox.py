"""Joining inputs by their tick."""

from stoch_gait.nodes.topics import DEPTH

RESTART_GAP = 1.0
"""Seconds. A plant that starts afresh skips this far in its stamps, and each node starts afresh."""


class Inbox[T](dict[int, T]):
    """The latest few messages of a topic, by tick, in the order that they came."""

    def put(self, tick: int, value: T) -> None:
        """Add a message, and forget the oldest if there are too many."""
        self[tick] = value
        if len(self) > DEPTH:
            del self[next(iter(self))]

    def oldest(self) -> int:
        """Return the tick of the message that came first."""
        return next(iter(self))


class TickWatch:
    """Notices when the plant has started afresh."""

    def __init__(self, rate: int) -> None:
        self._gap = RESTART_GAP * rate
        self._last = 0
        self.elapsed_ticks = 1
        """From the tick before to the latest one: more than 1 if the plant skipped some."""

    def is_restart(self, tick: int) -> bool:
        """Take each tick in turn; return whether it is the first of a run."""
        last, self._last = self._last, tick
        restarted = abs(tick - last) >= self._gap
        self.elapsed_ticks = 1 if restarted else max(tick - last, 1)
        return restarted
