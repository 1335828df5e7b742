"""The robot file: everything that differs from one five-bar quadruped to another."""

import hashlib
import json
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from stoch_description.arrays import Flags, Floats, Indices
from stoch_description.errors import StochError
from stoch_description.five_bar import Leg
from stoch_description.quantities import (
    Angle,
    Hertz,
    Kilograms,
    Length,
    NonNegative,
    Offset,
    PlausibleRange,
    Positive,
    Radians,
    Seconds,
    Slight,
    declare_unit,
)
from stoch_description.settings import Choice, Settings, spelling
from stoch_description.yaml_file import read_yaml

STOCH2 = Path(__file__).with_name("robot.yaml")

LEGS = ("fl", "fr", "bl", "br")
MOTORS = ("abduction", "hip", "knee")
JOINTS = tuple(f"{leg}_{motor}" for leg in LEGS for motor in MOTORS)
"""The order of joint arrays, which have shape (..., 4, 3). Missing motors stay at 0."""


MAX_DELAY = 0.1
Name = Annotated[str, Field(pattern=r"^[\w .-]{1,64}$")]
Mass = Annotated[float, Field(gt=0, le=200), Kilograms]
JointSpeed = Annotated[float, Field(gt=0, le=200), declare_unit("rad/s")]


def digest(figures: object) -> str:
    """Return a short fingerprint of plain values."""
    return hashlib.sha256(json.dumps(figures, sort_keys=True).encode()).hexdigest()[:16]


class Actuator(Choice):
    """How the simulator models a motor."""

    SERVO = "servo"
    """Follows a position set-point within the torque-speed line, as the real one does."""
    IDEAL = "ideal"
    """Applies the PD torque, limited only in size, as the paper's did."""


class Trunk(Settings):
    """The rigid body, and where the legs join it."""

    size: tuple[Length, Length, Length]
    front: Offset
    back: Offset
    side: Length
    axis_height: Offset

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.front <= self.back:
            raise ValueError("front must be ahead of back")
        return self


class Motor(Settings):
    """One servo. All of a robot's servos are alike."""

    stall_torque: Positive
    no_load_speed: JointSpeed
    stiffness: Positive
    damping: NonNegative
    inertia: Positive
    gear_damping: NonNegative
    resolution: Annotated[Angle, Field(gt=0, le=0.02), Radians]
    max_rate: JointSpeed
    delay: Annotated[float, Field(ge=0, le=MAX_DELAY), Seconds] = 0.0

    @property
    def bare_speed(self) -> float:
        """The motor's own no-load speed. The stated one includes the gears' drag."""
        return 1 / (1 / self.no_load_speed - self.gear_damping / self.stall_torque)

    def servo_torque(self, error: Floats, rate: Floats, supply: Floats | float = 1.0) -> Floats:
        """Return the torque of the servo's own loop. `supply` is a part of the stated voltage."""
        wanted = (self.stiffness * error - self.damping * rate) / self.stall_torque
        back_emf = rate / self.bare_speed
        torque = np.minimum(np.maximum(wanted + back_emf, -supply), supply) - back_emf
        return self.stall_torque * np.minimum(np.maximum(torque, -1.0), 1.0)

    def saturated(self, torque: Floats, rate: Floats, supply: Floats | float = 1.0) -> Flags:
        """Return where it is within 2% of its torque-speed line at `supply`, or of stalling."""
        load = torque / self.stall_torque
        return np.maximum(np.abs(load + rate / self.bare_speed) / supply, np.abs(load)) > 0.98

    @model_validator(mode="after")
    def _check_gears(self) -> Self:
        if self.gear_damping * self.no_load_speed >= self.stall_torque:
            raise ValueError("gear_damping is too large for the motor to reach no_load_speed")
        return self


class Gains(Settings):
    """Kp and Kd of the PD law."""

    kp: Positive
    kd: NonNegative


class Imu(Settings):
    """The IMU's rate, and the errors that the simulator gives it."""

    rate: Annotated[int, Field(ge=50, le=2000), Hertz]
    gyro_noise: Slight
    gyro_bias: Slight
    accelerometer_noise: NonNegative


class Robot(Settings):
    """A quadruped with five-bar legs. `robot.yaml` explains each figure."""

    format: Literal[1]
    name: Name
    rate: Annotated[int, Field(ge=50, le=1000), Hertz]
    mass: Mass
    trunk: Trunk
    leg: Leg
    motor: Motor
    pd: Gains
    imu: Imu

    @property
    def tick(self) -> float:
        """The period of the control loop, in seconds."""
        return 1 / self.rate

    @property
    def ticks_per_imu_sample(self) -> int:
        """An IMU that is faster than the loop gives a new sample on every tick."""
        return max(1, round(self.rate / self.imu.rate))

    @property
    def trunk_mass(self) -> float:
        """What the legs leave of the whole mass."""
        return self.mass - len(LEGS) * float(sum(self.leg.masses.model_dump().values()))

    @cached_property
    def joint_names(self) -> tuple[str, ...]:
        """The motors that this robot has: twelve, or eight without abduction."""
        abducts = self.leg.abduction_range is not None
        return tuple(name for name in JOINTS if abducts or not name.endswith("abduction"))

    @property
    def foot_friction(self) -> float:
        """The feet's sliding coefficient."""
        return self.leg.foot_friction

    @property
    def joint_slots(self) -> Indices:
        """Where each of `joint_names` lies in a flattened joint array."""
        return np.array([JOINTS.index(name) for name in self.joint_names])

    @property
    def joint_limits(self) -> Floats:
        """The lower and upper limits of a leg's motors, (2, 3)."""
        leg = self.leg
        return np.array([leg.abduction_range or (0.0, 0.0), leg.hip_range, leg.knee_range]).T

    @property
    def leg_mounts(self) -> Floats:
        """Where each leg meets its abduction axis, in `base_link`, (4, 3)."""
        trunk = self.trunk
        ends, sides = (trunk.front, trunk.back), (trunk.side, -trunk.side)
        return np.array([(x, y, trunk.axis_height) for x in ends for y in sides])

    @property
    def stand_height(self) -> float:
        """The height of `base_link` above level ground when standing."""
        leg = self.leg
        return leg.foot_radius - leg.stand[1] - leg.hip_pivot[1] - self.trunk.axis_height

    @property
    def geometry_digest(self) -> str:
        """Differs between two robots if the same foot targets would move them differently."""
        dynamics = {"masses", "foot_friction", "sit"}
        trunk = self.trunk.model_dump(exclude={"size"})
        return digest([trunk, self.leg.model_dump(exclude=dynamics)])

    @model_validator(mode="after")
    def _check_mass(self) -> Self:
        if self.trunk_mass <= 0:
            legs = self.mass - self.trunk_mass
            raise ValueError(f"mass is {self.mass:g} kg, but the legs alone weigh {legs:g} kg")
        return self


def load_robot(path: Path | str | None = None) -> Robot:
    """Read a robot file; Stoch 2 by default."""
    path = Path(path or STOCH2)
    values = read_yaml(path)
    if "links" in map(spelling, values):
        raise StochError(f"{path} describes a biped, but this needs a quadruped")
    robot = Robot.parse(values, path)
    for key, plausible_range in _compute_plausible_ranges(robot).items():
        plausible_range.check_value(key, attrgetter(key)(robot) or 0, path)
    return robot


def _compute_plausible_ranges(robot: Robot) -> dict[str, PlausibleRange]:
    """Return bounds, scaled by leg length and mass, that catch cm, kgf cm, g cm² and degrees."""
    leg_length = robot.leg.workspace.max_length
    holding_torque = 10 * robot.mass * leg_length  # About the whole weight on one level leg.
    return {
        "trunk.size": PlausibleRange("metres", 10 * leg_length),
        "trunk.axis_height": PlausibleRange("metres", leg_length),
        "leg.hip_pivot": PlausibleRange("metres", leg_length),
        "leg.abduction_range": PlausibleRange("radians", 3.2),
        "motor.stall_torque": PlausibleRange("N m", 6 * holding_torque),
        "motor.no_load_speed": PlausibleRange("rad/s", minimum=0.5),
        "motor.stiffness": PlausibleRange("N m/rad", minimum=robot.motor.stall_torque / 7),
        "motor.inertia": PlausibleRange("kg m²", 4 * robot.mass * leg_length**2),
        "imu.accelerometer_noise": PlausibleRange("m/s²", 4.0),
    }
