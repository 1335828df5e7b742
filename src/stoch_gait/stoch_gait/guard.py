"""The last check before the motors. Every plant runs it, whatever sends the commands."""

import numpy as np

from stoch_description.arrays import Flags, Floats
from stoch_description.kinematics import Kinematics
from stoch_description.rest_pose import compute_rest_pose
from stoch_description.robot import Robot
from stoch_gait.pd import MAX_STEP_TICKS, PdLaw
from stoch_gait.posture import EmergencyLowering
from stoch_gait.signals import JointCommand, Joints
from stoch_gait.unfolding import find_dead_points, find_legs_near_dead_point

WATCHDOG = 0.05
"""Seconds without a command after which the plant lowers the robot by itself."""


def patience(robot: Robot) -> int:
    """Return the ticks for which anything may be missing before that is a fault."""
    return max(3, round(WATCHDOG * robot.rate))


class Guard:
    """Limits set-points and torques, and lowers the robot without the controller."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._law = PdLaw(robot)
        self._stand = Kinematics(robot).pose(robot.leg.stand)
        compute_rest_pose(robot)  # It is cached, so that a fault costs no time.
        self._dead_points = find_dead_points(robot)
        self._may_unfold: Flags = np.zeros(4, dtype=bool)
        """The legs that have stayed near their dead point since the motors were powered."""
        self._patience = patience(robot)
        self._applied: JointCommand | None = None
        self._asked: JointCommand | None = None
        self._silent_ticks = 0
        self._lowering: EmergencyLowering | None = None
        self.lowered_ticks = 0
        """How long the latest lowering has run."""
        self.cause = ""
        """Why the plant ignores commands, if it does."""

    @property
    def is_limp(self) -> bool:
        """Whether the motors are unpowered."""
        return self._applied is None

    @property
    def set_points(self) -> Floats | None:
        """What the motors were last given; None if they are limp."""
        return None if self._applied is None else self._applied.position

    def hear(self, command: JointCommand | None) -> None:
        """Take the controller's answer to a tick. None means limp."""
        self._asked, self._silent_ticks = command, 0

    def fault(self, cause: str) -> None:
        """Ignore commands from now on, lower the robot and go limp."""
        if not self.cause and self._applied is not None:
            self._lowering = EmergencyLowering(self._robot, self._applied.position)
            self.lowered_ticks = 0
        self.cause = self.cause or cause

    def cut_power(self) -> None:
        """Go limp at once, even while lowering."""
        self._asked = self._applied = self._lowering = None

    def clear_fault(self) -> None:
        """Obey commands again, once the robot is down."""
        if self._lowering is None:
            self.cause, self._asked = "", None

    def apply(self, measured: Joints, ticks: int = 1) -> JointCommand | None:
        """Return what the motors do now, `ticks` after the last call; None means limp."""
        self._silent_ticks += ticks if self._silent_ticks else 1
        if self._applied is not None and self._silent_ticks > self._patience:
            silence = self._patience * self._robot.tick * 1000
            self.fault(f"no joint command for {silence:.0f} ms: a node has stopped, or is too slow")
        command = self._lower(measured, ticks) if self.cause else self._asked
        self._applied = None if command is None else self._limit(command, measured, ticks)
        return self._applied

    def _lower(self, measured: Joints, ticks: int) -> JointCommand | None:
        if self._lowering is None or self.lowered_ticks >= self._lowering.ticks:
            self._lowering = None
            return None
        self.lowered_ticks += min(ticks, MAX_STEP_TICKS)
        target = self._lowering.at(self.lowered_ticks)
        return JointCommand(target.position, self._law.torque(measured, target))

    def _limit(self, command: JointCommand, measured: Joints, ticks: int) -> JointCommand:
        last = measured.position if self._applied is None else self._applied.position
        if self._applied is None:
            self._may_unfold = find_legs_near_dead_point(self._robot, last)
        elif self._may_unfold.any():
            self._may_unfold &= find_legs_near_dead_point(self._robot, last)
        position = self._law.limit(command.position, last, ticks)
        if self._robot.leg.overreach(position[..., 1], position[..., 2]).any():
            position = np.where(self._is_locking(last, position)[..., None], last, position)
        effort = self._law.limit_torque(command.effort)
        # Where the set-point is refused, so is the torque that was meant to reach it.
        refused = np.abs(position - command.position) > 1e-9
        if not refused.any():
            return JointCommand(position, effort)
        holding = self._law.torque(measured, Joints(position, np.zeros_like(position)))
        return JointCommand(position, np.where(refused, holding, effort))

    def _is_locking(self, last: Floats, position: Floats) -> Flags:
        """Return which legs would move further into a dead point's margin.

        A leg that has collapsed into the margin may cross it on the way to standing. One that
        was powered near its dead point may go there, to unfold.
        """
        leg = self._robot.leg
        strain = leg.overreach(position[..., 1], position[..., 2])
        last_strain = leg.overreach(last[..., 1], last[..., 2])
        approach = np.abs(last - self._stand) - np.abs(position - self._stand)
        unfolding = (last_strain > 0) & (approach[..., 1:] >= 0).all(axis=-1)
        distance = np.linalg.norm(position[..., 1:] - self._dead_points, axis=-1)
        last_distance = np.linalg.norm(last[..., 1:] - self._dead_points, axis=-1)
        unfolding |= self._may_unfold & (distance <= last_distance)
        unfolding &= leg.compute_loop_gap(position[..., 1], position[..., 2]) == 0
        return (strain > last_strain) & ~unfolding
