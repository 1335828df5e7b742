"""The biped's robot file: a Cassie-class robot, by its figures."""

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_description.quantities import (
    AngleRange,
    Kilograms,
    Length,
    NonNegative,
    Offset,
    Positive,
    Seconds,
)
from stoch_description.robot import Mass, Name, Robot, digest
from stoch_description.settings import Settings, spelling
from stoch_description.yaml_file import read_yaml

CASSIE_CLASS = Path(__file__).with_name("biped.yaml")
SIDES = ("left", "right")

Point = tuple[Offset, Offset, Offset]


def part_name(side: str, part: str) -> str:
    """Return the name of a link and of its joint, which is that in Cassie's own models."""
    return f"{side}-{part.replace('_', '-')}"


class BipedTrunk(Settings):
    """A solid box."""

    mass: Mass
    length: Length
    depth: Length
    width: Length
    base: tuple[Offset, Offset]


class Link(Settings):
    """One hinged part of the left leg."""

    at: Point
    range: AngleRange
    damping: NonNegative
    mass: Mass
    centre: Point
    inertia: tuple[Positive, Positive, Positive]


class Links(Settings):
    """A leg from the hip down. The heel spring, the crank and the foot all hang on the tarsus."""

    hip_roll: Link
    hip_yaw: Link
    hip_pitch: Link
    knee: Link
    shin: Link
    tarsus: Link
    heel_spring: Link
    foot_crank: Link
    foot: Link


class Rod(Settings):
    """Holds a point of one link at a fixed distance from a point of another."""

    start: Point
    end: Point
    length: Length
    mass: Mass


class Sole(Settings):
    """A capsule on the foot."""

    toe: Point
    heel: Point
    radius: Length


class Springs(Settings):
    """The stiffness of the two leaf springs."""

    shin: Positive
    heel: Positive


class Drive(Settings):
    """A motor with its gears, and its PD loop."""

    torque: Positive
    inertia: NonNegative
    kp: Positive
    kd: NonNegative


class Drives(Settings):
    """A leg's motors, in the order of joint arrays, which have shape (..., 2, 5)."""

    hip_roll: Drive
    hip_yaw: Drive
    hip_pitch: Drive
    knee: Drive
    foot: Drive


MOTORS = tuple(Drives.model_fields)


class Biped(Settings):
    """A biped with sprung, closed-loop legs. `biped.yaml` explains each figure."""

    format: Literal[1]
    kind: Annotated[Literal["biped"], BeforeValidator(spelling)]
    name: Name
    tick: Annotated[float, Field(ge=0.002, le=0.1), Seconds]
    delay: NonNegative
    payload: Annotated[float, Field(ge=0, le=200), Kilograms]
    stand_height: Length
    foot_friction: Annotated[float, Field(gt=0, le=5)]
    model: Path | None = None
    trunk: BipedTrunk
    links: Links
    achilles_rod: Rod
    plantar_rod: Rod
    sole: Sole
    springs: Springs
    motors: Drives

    @property
    def rate(self) -> float:
        """Actions a second."""
        return 1 / self.tick

    @property
    def mass(self) -> float:
        """The whole robot, with its payload."""
        leg = sum(link.mass for _, link in self.links)
        rods = self.achilles_rod.mass + self.plantar_rod.mass
        return self.trunk.mass + self.payload + 2 * (leg + rods)

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The ten motors."""
        return tuple(part_name(side, motor) for side in SIDES for motor in MOTORS)

    @property
    def gains(self) -> Floats:
        """Kp and Kd of a leg's motors, (2, 5)."""
        return np.array([(drive.kp, drive.kd) for _, drive in self.motors]).T

    @property
    def geometry_digest(self) -> str:
        """Differs between two bipeds if the same motor angles would put their feet elsewhere."""
        rod = self.achilles_rod.model_dump(exclude={"mass"})
        return digest([[link.at for _, link in self.links], rod, self.sole.model_dump()])

    @model_validator(mode="after")
    def _check_delay(self) -> Self:
        if self.delay > self.tick:
            raise ValueError(f"delay is over the limit of one tick, {self.tick:g} s")
        return self


AnyRobot = Robot | Biped


def load_biped(path: Path | str | None = None, model: Path | None = None) -> Biped:
    """Read a biped's file; the Cassie-class one by default. `model` is an MJCF file to simulate."""
    path = Path(path or CASSIE_CLASS)
    values = read_yaml(path)
    if "leg" in map(spelling, values):
        raise StochError(f"{path} describes a quadruped; `stoch describe biped-robot` has a biped")
    biped = Biped.parse(values, path)
    model = model or (biped.model and path.parent / biped.model.expanduser())
    return biped.model_copy(update={"model": model and model.expanduser().absolute()})
