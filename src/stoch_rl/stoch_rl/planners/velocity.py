"""The steerable policy: fifty corrections a second to a Bézier gait."""

from typing import Annotated

import numpy as np
from pydantic import Field

from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_description.kinematics import Kinematics
from stoch_description.quantities import Length, NonNegative, Offset, Positive
from stoch_description.robot import Robot
from stoch_description.settings import Settings
from stoch_gait.commands import CommandRange
from stoch_gait.curves import Chain, Segment, to_polar
from stoch_gait.gaits import GAITS, Gait, GaitClock
from stoch_gait.rotations import heading, wrap
from stoch_rl.planners.planner import Senses
from stoch_rl.planners.symmetry import AXIAL, POLAR, Mirror, joined, kept, per_leg

FADE_TIME = 0.4
"""Seconds in which the steps grow from standing, and shrink back to it."""
AVERAGING_TIME = 0.3
MAX_HEADING_ERROR = 0.4
"""Radians. A robot that is turned further than this gives up the rest of its old heading."""
HEADING_GAIN = 1.5
"""1/s. The gait turns this much faster for each radian that the heading lags."""

Shift = tuple[Offset, Offset, Offset]
_SIDES = ((1, 1, 1), POLAR)
_YAW = (-1,)
MIRRORS = {
    "up": kept(POLAR),
    "angular_velocity": kept(AXIAL),
    "linear_velocity": kept(POLAR),
    "velocity_error": kept(POLAR[:2]),
    "heading_error": kept(_YAW),
    "command": kept((*POLAR[:2], *_YAW)),
    "joint_angles": per_leg((-1, 1, 1)),
    "joint_errors": per_leg((-1, 1, 1)),
    "leg_phases": per_leg((1, 1, 1)),
    "duty_and_fade": kept((1, 1)),
    "correction": joined([per_leg(POLAR), kept((1,))]),
}
"""The parts of an observation, and what becomes of each when left and right are swapped."""
ACTION_MIRROR: Mirror = MIRRORS["correction"]


class Steering(Settings):
    """The gait that the network corrects, and how far it may."""

    rate: Annotated[int, Field(ge=10, le=1000)] = 50
    commands: CommandRange = CommandRange()
    gaits: Annotated[dict[Annotated[str, Field(pattern=r"^\w+$")], Gait], Field(min_length=1)] = (
        GAITS
    )
    """The first is the default."""
    lift: Length = 0.025
    brace: tuple[Shift, Shift] = ((0.055, 0.04, 0.015), (-0.025, 0.04, 0.015))
    """How far standing and a slow walk move the front and back left feet, to resist tipping.

    It fades towards top speed, which needs long legs.
    """
    lean: Annotated[float, Field(ge=0, le=1)] = 0.5
    """The part of the way that the feet move towards being plumb under the hips."""
    correction: tuple[Length, Length, Length] = (0.07, 0.07, 0.06)
    """The most that the network may move a foot in x, y and z."""
    haste: Annotated[NonNegative, Field(lt=1)] = 0.3
    """The most that it may change the stepping frequency, as a part of the gait's."""
    smoothing: Positive = 0.035
    """The time constant of the filter on its action."""

    def slowness(self, command: Floats) -> Floats:
        """Return how much of the brace each command, (n, 3), keeps."""
        return 1 - np.square(command[:, 0] / self.commands.forward)


def skid_yield(feet: Floats) -> Floats:
    """Return the part of a turn that feet, (..., 4, 3), make if they cannot step sideways."""
    x, y, _ = np.moveaxis(feet.var(axis=-2), -1, 0)
    return y / (x + y)


class VelocityPlanner:
    """Follows (vx, vy, wz). An action moves each foot in x, y and z, and hurries the gait.

    A walk starts and ends in `standing_pose`: the robot file's `stand`, as in a training episode,
    or with `stands_braced`, that pose with the feet shifted by `steering.brace`.
    """

    def __init__(
        self, robot: Robot, steering: Steering, n: int, stands_braced: bool = False
    ) -> None:
        for name in ("lift", "brace", "correction"):
            if np.abs(getattr(steering, name)).max() > robot.leg.workspace.max_length:
                raise StochError(f"planner.{name} is longer than a leg; lengths are in metres")
        self.layout = {name: len(mirror.sign) for name, mirror in MIRRORS.items()}
        self.action_size = len(ACTION_MIRROR.sign)
        self.ticks = max(1, round(robot.rate / steering.rate))
        self._dt = self.ticks * robot.tick
        self._fade_plans = round(FADE_TIME / self._dt)
        self.stop_ticks = (self._fade_plans + 2) * self.ticks
        self._steering = steering
        self._kinematics = Kinematics(robot)
        self._stand_angles = self._kinematics.pose(robot.leg.stand)
        self._stand = self._kinematics.feet(self._stand_angles)
        self._free = np.array([1.0, robot.leg.abduction_range is not None, 1.0])
        self._brace = np.array(
            [np.multiply(end, side) for end in steering.brace for side in _SIDES]
        )
        self._standing_shift = stands_braced * self._free * self._brace
        standing = self._kinematics.foot_targets(self._stand + self._standing_shift)
        self.standing_pose = self._stand_angles
        """Joint angles, (4, 3)."""
        if stands_braced:
            standing = self._kinematics.clamp(standing)
            self.standing_pose = self._kinematics.joint_angles(standing)
        self._chain = Chain(to_polar(standing), n, self._dt)
        self._angles = np.tile(self.standing_pose, (n, 1, 1))
        self._velocity_error = np.zeros((n, 2))
        self._heading: Floats = np.zeros(n)
        self.clock = GaitClock(list(steering.gaits.values()), n)
        self.correction = np.zeros((n, self.action_size))
        """The filtered action."""
        self.fade = np.zeros(n)
        self.overreach: Floats = np.zeros(n)
        """How far the last plan's feet had to be pulled back into the workspace."""

    def restart(self, robots: np.ndarray | slice, senses: Senses) -> None:
        """Begin a new walk for these robots, from standing."""
        self._chain.restart(robots)
        self.clock.restart(robots, senses.gait)
        self._angles[robots] = self.standing_pose
        self._heading[robots] = heading(senses.rotation[robots])
        self.correction[robots] = self.fade[robots] = self._velocity_error[robots] = 0.0

    def heading_error(self, senses: Senses) -> Floats:
        """Return how far the robot has turned less than all its commands add up to."""
        error = wrap(self._heading - heading(senses.rotation))
        return np.minimum(np.maximum(error, -MAX_HEADING_ERROR), MAX_HEADING_ERROR)

    def observe(self, senses: Senses) -> Floats:
        """Return the parts of `MIRRORS`, each scaled to about ±1."""
        speed, angles = self._steering.commands.forward, senses.joints.position
        phases = 2 * np.pi * self.clock.leg_phases
        lifted = np.sin(np.pi * self.clock.swing)
        parts = [
            4 * (senses.rotation[:, 2] - (0, 0, 1)),
            0.7 * senses.angular_velocity,
            2 / speed * senses.linear_velocity,
            4 / speed * self._velocity_error,
            4 * self.heading_error(senses),
            senses.command * (2 / speed, 4 / speed, 1),
            3 * (angles - self._stand_angles),
            5 * (self._angles - angles),
            np.stack([np.sin(phases), np.cos(phases), lifted], axis=-1),
            np.stack([5 * (self.clock.duty - 0.5), 1 - self.fade], axis=-1),
            2 * self.correction,
        ]
        return np.concatenate([part.reshape(len(angles), -1) for part in parts], axis=1)

    def plan(self, action: Floats, senses: Senses, stopping: bool = False) -> Segment:
        """Return the feet's curves until the next action."""
        steering, dt = self._steering, self._dt
        lag = self.heading_error(senses)
        self._heading = heading(senses.rotation) + lag + senses.command[:, 2] * dt
        error = (senses.command - senses.linear_velocity)[:, :2]
        self._velocity_error += (error - self._velocity_error) * (dt / AVERAGING_TIME)
        self.correction += (action - self.correction) * (1 - np.exp(-dt / steering.smoothing))
        self.fade = np.clip(self.fade + (-1 if stopping else 1) / self._fade_plans, 0.0, 1.0)

        haste = 1 + steering.haste * self.correction[:, -1]
        self.clock.advance(dt, senses.gait, haste)
        brace = steering.slowness(senses.command)[:, None, None] * self._brace
        brace += steering.lean * self._stand[0, 2] * senses.rotation[:, None, 2] * (1, 1, 0)
        drive = senses.command + lag[:, None] * (0, 0, HEADING_GAIN)
        home = self._stand + brace * self._free
        if not self._free[1]:
            drive[:, 2] /= skid_yield(home)
        gait = self.clock.foot_offsets(home, drive, haste, steering.lift)
        corrections = self.correction[:, :-1].reshape(-1, 4, 3) * steering.correction
        fade = self.fade[:, None, None]
        shift = fade * self._free * (brace + gait + corrections) + (1 - fade) * self._standing_shift
        wanted = self._kinematics.foot_targets(self._stand + shift)
        target = self._kinematics.clamp(wanted)
        self.overreach = np.abs(wanted - target)[..., 1:].sum(axis=(1, 2))
        self._angles = self._kinematics.joint_angles(target)
        end = to_polar(target)
        return self._chain.extend(end, (end - self._chain.end) / dt)
