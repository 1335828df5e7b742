"""Detecting a motor that applies its full torque and does not move."""

import numpy as np

from stoch_description.arrays import Flags, Floats
from stoch_description.robot import Robot

STALL_TIME = 0.07
MIN_SPEED = 0.05
"""In no-load speeds: slower than this is not moving."""


class StallWatch:
    """Follows each joint of each robot."""

    def __init__(self, robot: Robot) -> None:
        motor = robot.motor
        self._full_error = motor.stall_torque / min(motor.stiffness, robot.pd.kp)
        # A servo that has not yet received its set-point is not stalled.
        self._timeout_ticks = max(3, round((STALL_TIME + motor.delay) * robot.rate))
        self._min_travel = MIN_SPEED * motor.no_load_speed * STALL_TIME
        self._start_angles: Floats | float = 0.0
        self._stuck_ticks: Floats | float = 0.0

    def find_stalled(self, set_points: Floats | None, angles: Floats, ticks: int = 1) -> Flags:
        """Advance by `ticks`; return which joints are stalled. An angle of NaN is unknown."""
        error = 0.0 if set_points is None else set_points - angles
        still = np.abs(angles - self._start_angles) < self._min_travel
        stuck = (np.abs(error) > self._full_error) & still
        self._start_angles = np.where(stuck, self._start_angles, angles)
        # One long pause between two samples is not evidence of a stall.
        self._stuck_ticks = (self._stuck_ticks + min(ticks, self._timeout_ticks // 3)) * stuck
        return np.greater_equal(self._stuck_ticks, self._timeout_ticks)
