"""Velocity commands (vx, vy, wz) and their limits."""

from typing import Annotated

import numpy as np
from pydantic import Field

from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_description.quantities import Positive
from stoch_description.settings import Settings

Speed = Annotated[float, Field(ge=0, le=10)]
"""m/s, or rad/s."""
LegAngles = tuple[float, float, float]
"""Abduction, hip and knee, in radians."""
MAX_OVERSPEED = 1.2
"""A policy with a fixed speed walks only if that is at most this factor above the command."""
MAX_DROPPED_FRACTION = 0.1
"""The largest part of a command that may lie on axes that the policy cannot follow."""
MANUAL_MARGIN = 0.999
"""Keeps a manual command strictly inside the range, so that it is not reported as scaled."""
AXES = ("forward", "backward", "sideways", "turning")


class CommandRange(Settings):
    """The commands that a policy follows: an ellipsoid, since the axes share the servos' speed."""

    forward: Annotated[Speed, Field(gt=0)] = 0.6
    backward: Speed = 0.35
    sideways: Speed = 0.25
    turning: Speed = 1.6
    acceleration: Positive = 1.0
    """m/s², at which a new command is ramped in."""
    turning_acceleration: Positive = 4.0

    def extent(self, direction: Floats) -> Floats:
        """Return the limit of each axis on the side that `direction`, (..., 3), points to."""
        ahead = (self.forward, self.sideways, self.turning)
        return np.where(direction >= 0, ahead, (self.backward, self.sideways, self.turning))

    def fit(self, command: Floats, reach: Floats | float = 1.0) -> Floats:
        """Return `command` scaled into `reach` times the range, so that its path keeps its shape.

        An axis that the policy cannot follow at all is dropped.
        """
        extent = self.extent(command) * reach
        command = _limit_magnitude(np.where(extent > 0, command, 0.0))
        size = np.linalg.norm(command / np.where(extent > 0, extent, 1), axis=-1, keepdims=True)
        return command / np.maximum(size, 1)

    def scale(self, factor: float) -> "CommandRange":
        """Return this range with the limit of every axis multiplied by `factor`."""
        return self.model_copy(update={axis: factor * getattr(self, axis) for axis in AXES})

    def ramp(self, command: Floats, wanted: Floats, dt: float) -> Floats:
        """Return `command` moved towards `wanted` for `dt` seconds."""
        most = dt * np.array([self.acceleration, self.acceleration, self.turning_acceleration])
        return np.minimum(np.maximum(wanted, command - most), command + most)


ONE_SPEED = CommandRange(forward=10, backward=0, sideways=0, turning=0, acceleration=1000)
"""For a planner that cannot be steered. `forward` is replaced by its speed, if it has one."""


class Abilities(Settings):
    """What the supervisor must know of the policy."""

    commands: CommandRange
    gaits: dict[str, Positive]
    """Each gait with its part of `commands`. The first is the default."""
    stop_ticks: int
    """How long the policy takes to bring the legs back to standing."""
    deadband: tuple[Positive, Positive, Positive] = (1e-3, 1e-3, 1e-3)
    """vx, vy and wz. A command that is smaller on every axis means standing."""
    fixed_speed: bool = False
    """Whether the policy walks only at `commands.forward`."""
    ranges: dict[str, CommandRange] = Field(default_factory=dict)
    """The measured range of each gait. It takes the place of the gait's part of `commands`."""
    standing_pose: tuple[LegAngles, LegAngles, LegAngles, LegAngles] | None = None
    """The joint angles at which a walk starts and ends. None means the robot file's `stand`."""

    def get_range(self, gait: str | None) -> CommandRange:
        """Return the commands that the policy follows in a gait."""
        gait = self.gait(gait)
        return self.ranges.get(gait) or self.commands.scale(self.gaits[gait])

    def fit(self, command: Floats, gait: str | None) -> Floats:
        """Return the velocity that the policy will make for `command`, (..., 3), in a gait.

        It is zero where the policy would go much faster than `command`, or in another direction.
        """
        limits = self.get_range(gait)
        supported = limits.extent(command) >= self.deadband
        size = np.abs(_limit_magnitude(command)) / self.deadband
        kept = (size * supported).max(axis=-1, keepdims=True)
        dropped = (size * ~supported).max(axis=-1, keepdims=True)
        accepted = (kept >= 1) & (dropped < np.maximum(MAX_DROPPED_FRACTION * kept, 1))
        if self.fixed_speed:
            accepted &= command[..., :1] >= limits.forward / MAX_OVERSPEED
            return np.where(accepted, (limits.forward, 0.0, 0.0), 0.0)
        return np.where(accepted, limits.fit(command * supported), 0.0)

    def convert_manual_input(self, axes: Floats, gait: str | None, throttle: float = 1.0) -> Floats:
        """Return an accepted command for the axes of keys or buttons, (3,), each in [-1, 1].

        `throttle` is the largest fraction of the gait's range to use.
        """
        limits = self.get_range(gait)
        if self.fixed_speed:
            return np.array([limits.forward * (axes[0] > 0), 0.0, 0.0])
        command = limits.fit(axes * limits.extent(axes), MANUAL_MARGIN * throttle)
        size = MANUAL_MARGIN * (np.abs(command) / self.deadband).max()
        return command / size if 0 < size < 1 else command

    def describe_fit(self, command: Floats, gait: str | None) -> str:
        """Return why `fit` changes a command, (3,); an empty string if it does not."""
        fitted = self.fit(command, gait)
        if np.allclose(fitted, command, rtol=0.01, atol=0):
            return ""
        if fitted.any():
            return f"The command is scaled into the policy's range: {fitted.round(3)}"
        limits = self.get_range(gait)
        if self.fixed_speed:
            return (
                f"The robot stands: the policy walks only straight on, at {limits.forward:.2f} m/s,"
                f" and needs a forward command of at least {limits.forward / MAX_OVERSPEED:.3f} m/s"
            )
        if (np.abs(command) < self.deadband).all():
            deadband = np.round(self.deadband, 3)
            return f"The robot stands: the command is inside the policy's deadband, {deadband}"
        minima = zip(AXES, (self.deadband[0], *self.deadband), strict=True)
        missing = ", ".join(axis for axis, minimum in minima if getattr(limits, axis) < minimum)
        return f"The robot stands: gait '{self.gait(gait)}' of the policy cannot follow {missing}"

    def gait(self, name: str | None) -> str:
        """Return the gait with this name, in any letter case; or the default."""
        for gait in self.gaits:
            if not name or gait.lower() == name.strip().lower():
                return gait
        raise StochError(f"the policy has no gait '{name}'; it has {', '.join(self.gaits)}")


def _limit_magnitude(command: Floats) -> Floats:
    """Scale an absurdly large command down along its direction, so that no quotient overflows."""
    return command / np.maximum(np.abs(command).max(axis=-1, keepdims=True) / 1e6, 1)
