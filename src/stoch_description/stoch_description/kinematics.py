"""Kinematics of all four legs, abduction included.

Joint arrays are (..., 4, 3): abduction, hip and knee of each leg. A *foot target* has the same
shape: the leg's abduction angle, then the foot's x and y in the tilted plane of the five-bar.
"""

from typing import NamedTuple

import numpy as np

from stoch_description.arrays import Flags, Floats, Points, triples
from stoch_description.robot import LEGS, Robot

GRAZE = 1e-3
"""A target is always clamped, but counts as out of reach only when it is further out than this."""


class JointTargets(NamedTuple):
    """Desired angles and rates, and which legs, (..., 4), were asked to go out of reach."""

    position: Floats
    velocity: Floats
    clamped: Flags


class FootMotion(NamedTuple):
    """The feet's centres relative to `base_link` and in its axes, each (..., 4, 3)."""

    position: Floats
    velocity: Floats
    spin: Floats
    """The angular velocity of the lower link, on which the foot rolls."""


class Kinematics:
    """Closed-form forward and inverse kinematics of one robot."""

    def __init__(self, robot: Robot) -> None:
        self._leg = robot.leg
        self._mounts = robot.leg_mounts
        self._hip_pivot = complex(*robot.leg.hip_pivot)
        self._abduction_range = robot.joint_limits[:, 0]

    def pose(self, foot: tuple[float, float]) -> Floats:
        """Return the joint angles, (4, 3), that put every foot at (x, y) without abduction."""
        target = np.tile([0.0, *foot], (len(LEGS), 1))
        return self.joint_angles(target)

    def clamp(self, target: Floats) -> Floats:
        """Return foot targets with each one that is out of reach moved to the workspace's edge."""
        abduction, foot = self._clamp(target)
        return triples(abduction, foot.real, foot.imag)

    def joint_angles(self, target: Floats) -> Floats:
        """Return the angles for foot targets, which are first clamped to the workspace."""
        abduction, foot = self._clamp(target)
        return triples(abduction, *self._leg.motor_angles(self._leg.inverse(foot)))

    def joint_targets(self, target: Floats, velocity: Floats) -> JointTargets:
        """Return `joint_angles`, with the rates. A clamped leg is asked to hold still."""
        abduction, foot = self._clamp(target)
        linkage = self._leg.inverse(foot)
        clamped = np.abs(foot - _in_plane(target)) + np.abs(abduction - target[..., 0]) > GRAZE
        rates = triples(velocity[..., 0], *self._leg.motor_rates(linkage, _in_plane(velocity)))
        rates[clamped] = 0.0
        return JointTargets(triples(abduction, *self._leg.motor_angles(linkage)), rates, clamped)

    def feet_in_plane(self, angles: Floats) -> Points:
        """Return each foot in its leg's plane, (..., 4)."""
        return self._leg.forward(angles[..., 1], angles[..., 2]).foot

    def feet(self, angles: Floats) -> Floats:
        """Return each foot's centre in `base_link`, (..., 4, 3)."""
        return self.foot_motion(angles, np.zeros_like(angles)).position

    def foot_motion(self, angles: Floats, rates: Floats) -> FootMotion:
        """Return where the feet are and how they move."""
        linkage = self._leg.forward(angles[..., 1], angles[..., 2])
        by_hip, by_knee = self._leg.lower_link_rates(linkage)
        turning = by_hip * rates[..., 1] + by_knee * rates[..., 2]
        moving = 1j * (rates[..., 1] * linkage.elbow + turning * (linkage.foot - linkage.elbow))
        foot = self._hip_pivot + linkage.foot
        # Seen from the front, y + iz. The plane's y axis is `up` there.
        up = 1j * np.exp(1j * angles[..., 0])
        side, sideways = foot.imag * up, (moving.imag + 1j * rates[..., 0] * foot.imag) * up
        spin = turning * 1j * up
        return FootMotion(
            self._mounts + triples(foot.real, side.real, side.imag),
            triples(moving.real, sideways.real, sideways.imag),
            triples(rates[..., 0], spin.real, spin.imag),
        )

    def jacobian(self, angles: Floats) -> Floats:
        """Return each foot's velocity in `base_link` per unit of its motors' rates.

        The shape is (..., 4, 3, 3), with a column for each motor.
        """
        units = (np.broadcast_to(unit, angles.shape) for unit in np.eye(3))
        return np.stack([self.foot_motion(angles, unit).velocity for unit in units], axis=-1)

    def foot_targets(self, position: Floats) -> Floats:
        """Return the foot targets for positions in `base_link`, (..., 4, 3)."""
        relative = position - self._mounts
        x, y, z = relative[..., 0], relative[..., 1], relative[..., 2]
        pivot = self._hip_pivot
        return triples(np.arctan2(y, -z), x - pivot.real, -np.hypot(y, z) - pivot.imag)

    def _clamp(self, target: Floats) -> tuple[Floats, Points]:
        lowest, highest = self._abduction_range
        abduction = np.minimum(np.maximum(target[..., 0], lowest), highest)
        return abduction, self._leg.workspace.clamp(_in_plane(target))


def _in_plane(target: Floats) -> Points:
    return target[..., 1] + 1j * target[..., 2]
