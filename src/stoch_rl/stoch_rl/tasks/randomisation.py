"""How training varies the world, the robot and its sensors from one episode to the next."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from stoch_description.errors import StochError
from stoch_description.quantities import (
    Metres,
    NonNegative,
    Ordered,
    Seconds,
    Slight,
    ZeroIfNull,
    declare_unit,
)
from stoch_description.settings import NullableSettings, NullMeans
from stoch_rl.tasks.estimator_model import SensorErrors
from stoch_sim.conditions import Conditions, Variation

Share = Annotated[float, Field(ge=0, le=1)]
FACTOR_UNIT = "a factor on the robot file's value"
Factor = Annotated[float, Field(ge=0.01, le=100), declare_unit(FACTOR_UNIT)]
Factors = Annotated[tuple[Factor, Factor], Ordered, NullMeans((1.0, 1.0))]
Interval = Annotated[float, Field(ge=0.01, le=100), Seconds]
DISTURBANCE_UNITS = {
    "slope": "degrees",
    "push": "newtons",
    "payload": "kilograms",
    "roughness": "metres",
}
ROUGHNESS_STEPS = 6
"""A model holds a height field for each roughness, so only this many occur."""


class Disturbance(NullableSettings):
    """Something that happens in a `share` of episodes, at any size up to `most`."""

    most: Annotated[NonNegative, ZeroIfNull] = 0.0
    share: Annotated[Share, ZeroIfNull] = 0.0

    def draw(self, rng: np.random.Generator) -> float:
        """Return one episode's size, as a part of `most`. The larger, the likelier."""
        return rng.triangular(0, 1, 1) * (rng.random() < self.share)


OptionalDisturbance = Annotated[Disturbance, NullMeans({})]


class Randomisation(NullableSettings):
    """The ranges at full difficulty, and the curriculum that reaches them. The default is none."""

    start_difficulty: Annotated[Share, NullMeans(1.0)] = 1.0
    ramp_steps: Annotated[int, Field(ge=1), NullMeans(1)] = 1
    """The steps over which difficulty rises to 1. It scales everything but delay and sensors."""
    slope: OptionalDisturbance = Disturbance()
    push: OptionalDisturbance = Disturbance()
    push_interval: Annotated[tuple[Interval, Interval], Ordered] = (1.2, 3.0)
    """Seconds between pushes."""
    payload: OptionalDisturbance = Disturbance()
    roughness: OptionalDisturbance = Disturbance()
    friction: Factors = (1.0, 1.0)
    """A factor on the robot file's figure, as are the next three."""
    trunk_mass: Factors = (1.0, 1.0)
    strength: Factors = (1.0, 1.0)
    stiffness: Factors = (1.0, 1.0)
    centre_of_mass: Annotated[float, Field(ge=0, le=0.5), Metres, ZeroIfNull] = 0.0
    joint_offset: Annotated[Slight, ZeroIfNull] = 0.0
    extra_delay: Annotated[float, Field(ge=0, le=0.2), Seconds, ZeroIfNull] = 0.0
    """Seconds, on top of the loop's own delay. A biped's whole delay is at most a tick."""
    sensors: Annotated[SensorErrors, NullMeans({})] = SensorErrors()

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        for name, unit in DISTURBANCE_UNITS.items():
            try:
                Conditions.parse({name: getattr(self, name).most}, "most")
            except StochError as error:
                raise ValueError(f"{error} ({unit})") from error
        return self

    @property
    def roughnesses(self) -> list[float]:
        """Every roughness that `draw` may return."""
        return np.linspace(0, self.roughness.most, ROUGHNESS_STEPS + 1).tolist()

    def difficulty(self, steps: int) -> float:
        """Return the curriculum's level, from 0 to 1, after this many steps of training."""
        return float(np.interp(steps, (0, self.ramp_steps), (self.start_difficulty, 1)))

    def draw(
        self,
        rng: np.random.Generator,
        difficulty: float,
        friction: float,
        fixed: Mapping[str, float] | None = None,
    ) -> tuple[Conditions, Variation, float]:
        """Return one episode, and its severity from 0 to 1. `friction` is the robot file's.

        `fixed` holds fields of `Conditions` that replace the drawn ones. Its slope rises along x.
        """
        fixed = fixed or {}

        def factor(ends: tuple[float, float]) -> float:
            return float(np.exp(difficulty * rng.uniform(*np.log(ends))))

        kinds = (self.slope, self.push, self.payload, self.roughness)
        parts = np.array([kind.draw(rng) for kind in kinds])
        # Those that come together share the difficulty: a fall that nothing avoids teaches nothing.
        parts *= difficulty / max(parts.sum(), 1.0)
        slope, push, payload, roughness = parts * [kind.most for kind in kinds]
        slope = fixed.get("slope", slope)
        # No gait holds a slope that the feet slide down.
        friction = max(friction * factor(self.friction), 1.7 * np.tan(np.radians(abs(slope))))
        drawn: dict[str, Any] = {
            "slope": slope,
            "friction": friction,
            "push": push,
            "payload": payload,
            "roughness": min(self.roughnesses, key=lambda step: abs(step - roughness)),
        }
        conditions = Conditions.model_construct(**{**drawn, **fixed})
        variation = Variation(
            trunk_mass=factor(self.trunk_mass),
            centre_of_mass=difficulty * self.centre_of_mass * rng.uniform(-1, 1, 3),
            strength=factor(self.strength),
            stiffness=factor(self.stiffness),
            slope_direction=0.0 if "slope" in fixed else rng.normal(np.pi * rng.integers(2), 0.7),
        )
        return conditions, variation, float(parts.sum())
