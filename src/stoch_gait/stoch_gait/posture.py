"""Moves of all joints from one pose to another."""

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.rest_pose import compute_rest_pose
from stoch_description.robot import Robot
from stoch_gait.signals import Joints
from stoch_gait.unfolding import UNFOLDING_TIME, compute_unfolding_pose

MOVE_TIME = 1.25
LEVELLING_TIME = 0.15
OPPOSITE_LEGS = [1, 0, 3, 2]
"""For each leg, the index of the one on the other side."""
MIRROR_SIGNS = (-1, 1, 1)
"""What swapping left and right does to abduction, hip and knee."""


def minimum_jerk[Phase: (float, Floats)](s: Phase) -> tuple[Phase, Phase]:
    """Return the progress from 0 to 1, and its slope, at a phase from 0 to 1."""
    return s**3 * (10 - 15 * s + 6 * s * s), 30 * (s * (1 - s)) ** 2


class PostureMove:
    """A minimum-jerk move: it starts and ends with no speed and no acceleration."""

    def __init__(self, robot: Robot, start: Floats, goal: Floats, hold: float = 0.0) -> None:
        self._start, self._travel = start.copy(), goal - start
        self._moving_ticks = MOVE_TIME * robot.rate
        self.ticks = round((MOVE_TIME + hold) * robot.rate)
        """The move, and the `hold` seconds of stillness after it."""

    def at(self, ticks: float) -> Joints:
        """Return the targets this many ticks after the start."""
        s = min(max(ticks / self._moving_ticks, 0.0), 1.0)
        progress, rate = minimum_jerk(s)
        return Joints(self._start + progress * self._travel, rate / MOVE_TIME * self._travel)


class RisingMove:
    """From the measured pose, (n, 4, 3), to `goal`. Legs that may be folded are unfolded first.

    Unfolding takes its time out of `hold`, so that all robots of a batch finish together.
    """

    def __init__(self, robot: Robot, start: Floats, goal: Floats, hold: float) -> None:
        unfolded = compute_unfolding_pose(robot, start)
        self._start = start.copy()
        self._unfolding_travel = unfolded - start
        self._rising_travel = goal - unfolded
        self._delay = UNFOLDING_TIME * self._unfolding_travel.any(axis=(-2, -1), keepdims=True)
        self._tick = robot.tick
        self.ticks = round((MOVE_TIME + max(hold, UNFOLDING_TIME)) * robot.rate)

    def at(self, ticks: float) -> Joints:
        """Return the targets this many ticks after the start."""
        time = ticks * self._tick
        unfolded, unfolding_rate = minimum_jerk(min(max(time / UNFOLDING_TIME, 0.0), 1.0))
        risen, rising_rate = minimum_jerk(np.clip((time - self._delay) / MOVE_TIME, 0.0, 1.0))
        return Joints(
            self._start + unfolded * self._unfolding_travel + risen * self._rising_travel,
            unfolding_rate / UNFOLDING_TIME * self._unfolding_travel
            + rising_rate / MOVE_TIME * self._rising_travel,
        )


class EmergencyLowering:
    """From any point of a stride to the rest pose, in `MOVE_TIME`, with no feedback.

    A robot that stops at speed with two feet in the air pitches over them. So the difference
    between left and right legs is removed in the first `LEVELLING_TIME`, which puts four feet down.
    A standing pose has no such difference, so a robot that stands makes no quick move.
    """

    def __init__(self, robot: Robot, start: Floats) -> None:
        self._start = start.copy()
        self._rest = compute_rest_pose(robot)
        self._level = (start + start[..., OPPOSITE_LEGS, :] * MIRROR_SIGNS) / 2
        self._tick = robot.tick
        self.ticks = round(MOVE_TIME * robot.rate)

    def at(self, ticks: float) -> Joints:
        """Return the targets this many ticks after the start."""
        time = ticks * self._tick
        levelling = _interpolate_cubic(self._start, self._level, time, LEVELLING_TIME)
        descent = _interpolate_cubic(self._level, self._rest, time, MOVE_TIME)
        position = levelling.position + descent.position - self._level
        return Joints(position, levelling.velocity + descent.velocity)


def _interpolate_cubic(start: Floats, goal: Floats, time: float, duration: float) -> Joints:
    s = min(time / duration, 1.0)
    travel = goal - start
    return Joints(start + s * s * (3 - 2 * s) * travel, 6 * s * (1 - s) / duration * travel)
