"""The loop's tick count, which stays continuous when the wall clock steps."""

MIN_CLOCK_STEP = 0.1
"""Seconds. A smaller step of the wall clock could not be told apart from a late message."""
TRANSITION_TIME = 1.0
"""Seconds after a step during which messages with stamps from before it may still arrive."""


class TickClock:
    """Converts between ticks and stamps. Both count control periods; they differ by the steps."""

    def __init__(self, control_rate: int) -> None:
        self.step_tick = 0
        """The first tick after the latest step."""
        self._transition_ticks = round(TRANSITION_TIME * control_rate)
        self._step_stamps = (0, 0)
        self._old_offset = 0
        self._new_offset = 0
        self._latest_tick = 0

    def schedule_step(self, old_stamp: int, new_stamp: int) -> None:
        """From the tick that would have had `old_stamp` on, count stamps from `new_stamp`."""
        if self._step_stamps == (old_stamp, new_stamp):
            return  # A plant also receives its own announcement.
        self._step_stamps = (old_stamp, new_stamp)
        self._old_offset = self._new_offset
        self.step_tick = old_stamp - self._old_offset
        self._new_offset = new_stamp - self.step_tick

    def to_stamp(self, tick: int) -> int:
        """Return the stamp of `tick`."""
        return tick + (self._new_offset if tick >= self.step_tick else self._old_offset)

    def to_tick(self, stamp: int) -> int:
        """Return the tick of a message with `stamp`."""
        tick = stamp - self._new_offset
        if self._old_offset != self._new_offset:
            tick = self._choose_tick(stamp - self._old_offset, tick)
            if self._transition_ticks < tick - self.step_tick < 2 * self._transition_ticks:
                self._old_offset = self._new_offset
        self._latest_tick = tick
        return tick

    def _choose_tick(self, before_step: int, after_step: int) -> int:
        if before_step >= self.step_tick:
            return after_step
        if after_step < self.step_tick:
            return before_step
        # A backward step repeats stamps.
        return min(before_step, after_step, key=lambda tick: abs(tick - self._latest_tick))
