"""The stride that a biped imitates, generated from its figures."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from stoch_description.arrays import Floats
from stoch_description.biped import Biped
from stoch_description.biped_leg import BipedLeg
from stoch_description.quantities import Length, Offset
from stoch_description.settings import Settings
from stoch_gait.posture import minimum_jerk
from stoch_gait.tally import G

SIDE = np.array([1.0, -1.0])
"""The sign of y for the left and the right leg."""


class ReferenceGait(Settings):
    """A level trunk at a steady speed, over level feet."""

    speed: Annotated[float, Field(gt=0, le=5)] = 0.6
    period: Annotated[float, Field(ge=0.2, le=3)] = 0.72
    """Seconds for a stride of two steps."""
    duty: Annotated[float, Field(gt=0.5, lt=0.9)] = 0.58
    lift: Length = 0.11
    crouch: Offset = 0.03
    """How much lower than standing the trunk is carried."""
    ahead: Offset = 0.025
    """How far ahead of its hip a foot is in mid-stance: under the centre of mass."""
    half_width: Length = 0.11
    sway: Offset = 0.02


class Stride(NamedTuple):
    """A row for each tick. The left foot lands on the first."""

    phases: Floats
    """Each leg's, from 0 to 1, (ticks, 2)."""
    angles: Floats
    """The motors', (ticks, 2, 5)."""
    rates: Floats
    torques: Floats
    """What would carry the weight."""
    trunk_velocity: Floats
    height: float


def stride(biped: Biped, gait: ReferenceGait) -> Stride:
    """Return one stride, with its period rounded to an even number of ticks."""
    ticks, leg = 2 * max(2, round(gait.period / biped.tick / 2)), BipedLeg(biped)
    period, height = ticks * biped.tick, biped.stand_height - gait.crouch
    phases = (np.arange(ticks)[:, None] / ticks + (0, 0.5)) % 1
    swing = np.maximum(phases - gait.duty, 0) / (1 - gait.duty)
    # Over the ground, a swing foot makes a minimum-jerk move of a stride's length.
    progress, _ = minimum_jerk(swing)
    x = gait.ahead + gait.speed * period * (gait.duty / 2 - phases + progress)
    towards_left = 2 * np.pi * (phases[:, :1] - gait.duty / 2)
    y = SIDE * gait.half_width - gait.sway * np.cos(towards_left)
    feet = np.stack([x + leg.hip[0], y, gait.lift * np.sin(np.pi * swing) ** 2 - height], axis=-1)

    angles = _angles(leg, feet)
    rates = (np.roll(angles, -1, axis=0) - np.roll(angles, 1, axis=0)) / (2 * biped.tick)
    overlap = gait.duty - 0.5
    share = np.clip(np.minimum(phases, gait.duty - phases) / overlap, 0, 1)
    # The ground pushes towards the trunk, as on an inverted pendulum.
    above_feet = (leg.hip[0] + gait.ahead, 0, 0) - feet
    force = (share * G * biped.mass / height)[..., None] * above_feet
    moved = [0, 2, 3]  # Roll, pitch and knee place a foot.
    by_foot = np.stack([_angles(leg, feet + step) - angles for step in 1e-4 * np.eye(3)], axis=-2)
    torques = np.zeros_like(angles)
    torques[..., moved] = -1e-4 * np.linalg.solve(by_foot[..., moved], force[..., None])[..., 0]
    sideways = -2 * np.pi / period * gait.sway * np.sin(towards_left)
    velocity = (gait.speed, 0, 0) + sideways * (0, 1, 0)
    return Stride(phases, angles, rates, torques, velocity, height)


def _angles(leg: BipedLeg, feet: Floats) -> Floats:
    """Return the motors' angles for points under the soles, (..., 2, 3), in the trunk's frame."""
    aside, depth = feet[..., 1] - SIDE * leg.hip[1], -feet[..., 2]
    in_plane = feet[..., 0] - leg.hip[0] - 1j * (np.hypot(aside, depth) + leg.hip[2])
    roll = np.arctan2(aside, depth)
    return np.stack([roll, np.zeros_like(roll), *leg.inverse(in_plane + leg.ankle)], axis=-1)
