"""Tracking joint targets with the paper's PD law."""

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.robot import Robot
from stoch_gait.signals import JointCommand, Joints

MAX_STEP_TICKS = 4
"""After skipped ticks, a set-point catches up by at most this many at once."""


class PdLaw:
    """Equation 1, within the motors' limits."""

    def __init__(self, robot: Robot) -> None:
        self._kp, self._kd = robot.pd.kp, robot.pd.kd
        self._lowest, self._highest = robot.joint_limits
        self._max_step = robot.motor.max_rate * robot.tick
        self._max_torque = robot.motor.stall_torque

    def limit(self, desired: Floats, last: Floats, ticks: int = 1) -> Floats:
        """Return the set-point nearest to `desired` that is in range and `ticks` from `last`."""
        max_step = self._max_step * min(ticks, MAX_STEP_TICKS)
        desired = np.minimum(np.maximum(desired, self._lowest), self._highest)
        return np.minimum(np.maximum(desired, last - max_step), last + max_step)

    def torque(self, measured: Joints, desired: Joints) -> Floats:
        """Return u = -Kp (q - q_d) - Kd (q' - q_d')."""
        error = measured.position - desired.position
        error_rate = measured.velocity - desired.velocity
        return self.limit_torque(-self._kp * error - self._kd * error_rate)

    def limit_torque(self, torque: Floats) -> Floats:
        """Return `torque` within the motor's stall torque."""
        return np.minimum(np.maximum(torque, -self._max_torque), self._max_torque)


class PdTracker:
    """Turns each tick's target into a command whose set-point never jumps."""

    def __init__(self, robot: Robot) -> None:
        self._law = PdLaw(robot)
        self._set_point: Floats | None = None

    def command(
        self, measured: Joints, target: Joints | None, ticks: int = 1
    ) -> JointCommand | None:
        """Return the command `ticks` after the last. None, as target or command, means limp."""
        if target is None:
            self._set_point = None
            return None
        last = measured.position if self._set_point is None else self._set_point
        self._set_point = self._law.limit(target.position, last, ticks)
        desired = Joints(self._set_point, target.velocity)
        return JointCommand(self._set_point, self._law.torque(measured, desired))
