"""What a policy was measured to do, as its file stores it. `command_sweep` measures it."""

from itertools import pairwise
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from stoch_description.arrays import Floats
from stoch_description.settings import Settings
from stoch_gait.commands import CommandRange


class AxisResponse(Settings):
    """The mean velocity along one axis, against the command that the network was given."""

    command: Annotated[tuple[float, ...], Field(min_length=1)]
    velocity: tuple[float, ...]

    @model_validator(mode="after")
    def _check_invertible(self) -> Self:
        increasing = all(low < high for low, high in pairwise(self.velocity))
        if len(self.velocity) != len(self.command) or not increasing:
            raise ValueError("velocity must increase, with one value for each command")
        return self


class GaitResponse(Settings):
    """The measurements of one gait."""

    commands: CommandRange
    """The velocities that it makes, given `invert`."""
    axes: tuple[AxisResponse, AxisResponse, AxisResponse]
    """vx, vy and wz."""

    def invert(self, velocity: Floats) -> Floats:
        """Return the commands for which the network makes `velocity`, (n, 3)."""
        pairs = zip(velocity.T, self.axes, strict=True)
        return np.column_stack([np.interp(v, axis.velocity, axis.command) for v, axis in pairs])


class Calibration(Settings):
    """Measured on level ground, with the policy's own robot and actuator."""

    speed: Annotated[float, Field(gt=0, le=10)] | None = None
    """m/s, of a policy that cannot be steered."""
    gaits: dict[str, GaitResponse] = Field(default_factory=dict)
    """Of one that can."""
