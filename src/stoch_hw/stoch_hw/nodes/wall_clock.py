"""Keeping a real plant's stamps on the wall clock when that steps, as when NTP first sets it."""

import time

from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import NANO
from stoch_gait.nodes.plant_link import PlantLink
from stoch_gait.nodes.topics import CLOCK_STEP
from stoch_gait.tick_clock import MIN_CLOCK_STEP, TRANSITION_TIME

CHECK_PERIOD = 0.1
NOTICE_TIME = 0.5
"""Seconds from announcing a step on `clock_step` to the first stamp after it."""
MAX_READ_NANOSECONDS = 1_000_000
"""A measurement that took longer was preempted between its two clocks."""


class WallClockMonitor:
    """Announces each step, so that every node changes its stamps on the same tick."""

    def __init__(self, node: LoopNode, link: PlantLink) -> None:
        self._node = node
        self._link = link
        self._publisher = node.publisher(CLOCK_STEP)
        self._offset = 0
        self._next_check_tick = 0

    def start(self) -> None:
        """Call when the plant takes its first stamp from the wall clock."""
        self._offset = time.time_ns() - time.monotonic_ns()
        self._node.every(CHECK_PERIOD, self._check_offset)

    def _check_offset(self) -> None:
        before = time.monotonic_ns()
        step = time.time_ns() - before - self._offset
        preempted = time.monotonic_ns() - before > MAX_READ_NANOSECONDS
        if abs(step) < MIN_CLOCK_STEP * NANO or preempted:
            return
        if self._link.tick >= self._next_check_tick:
            self._announce_step(step)

    def _announce_step(self, nanoseconds: int) -> None:
        node = self._node
        rate = node.robot.rate
        tick = self._link.tick + round(NOTICE_TIME * rate)
        step_ticks = round(nanoseconds * rate / NANO)
        message = node.codec.encode_clock_step(tick, step_ticks)
        node.codec.schedule_clock_step(message)
        self._publisher.publish(message)
        self._offset += step_ticks * NANO // rate
        self._next_check_tick = tick + round(2 * TRANSITION_TIME * rate)
        node.warn("clock_steps", f"the wall clock stepped by {nanoseconds / NANO:+.3f} s")
