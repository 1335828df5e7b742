"""What the world does to a robot, and how a robot differs from its file."""

from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from stoch_description.arrays import Floats
from stoch_description.settings import Settings


class Conditions(Settings):
    """The disturbances of one trial. The defaults are level, smooth ground."""

    slope: float = Field(default=0.0, ge=-45, le=45, description="Degrees; positive is uphill")
    friction: Annotated[float, Field(gt=0, le=5)] | None = Field(
        default=None, description="The sliding coefficient; the robot file's by default"
    )
    rolling_friction: float = Field(
        default=0.0, ge=0, le=1, description="The rolling coefficient, in metres"
    )
    payload: float = Field(default=0.0, ge=0, le=500, description="Kilograms on top of the trunk")
    push: float = Field(default=0.0, ge=0, le=5000, description="Newtons, every 3 to 5 s")
    roughness: float = Field(
        default=0.0, ge=0, le=0.5, description="The height of random bumps, in metres"
    )


class Trial(NamedTuple):
    """One robot's run. It is the same alone as in any batch."""

    conditions: Conditions
    seed: int

    def generators(self) -> list[np.random.Generator]:
        """Return the sources of its sensor errors and ground, and of its pushes."""
        return np.random.default_rng(self.seed).spawn(2)


@dataclass(frozen=True)
class Variation:
    """A robot's departure from its file. The defaults are none."""

    trunk_mass: float = 1.0
    """A factor, as are `strength` and `stiffness`."""
    centre_of_mass: Floats = field(default_factory=lambda: np.zeros(3))
    strength: float = 1.0
    """Scales the supply voltage, and with it both stall torque and no-load speed."""
    stiffness: float = 1.0
    slope_direction: float = 0.0
    """The heading that points uphill."""
