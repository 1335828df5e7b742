"""Foot curves: cubic Bézier polynomials in polar coordinates (equations 3 and 9).

A *polar* array is (..., 4, 3): each leg's abduction angle, its angle α forward of straight down,
and its length w from the hip pivot.
"""

from typing import NamedTuple

import numpy as np

from stoch_description.arrays import Floats, triples
from stoch_description.robot import LEGS

ALPHA, LENGTH = 1, 2
POLAR_NAMES = tuple(f"{leg}_{axis}" for leg in LEGS for axis in ("abduction", "alpha", "w"))
FOOT_NAMES = tuple(f"{leg}_{axis}" for leg in LEGS for axis in ("abduction", "x", "y"))


def bezier(a: tuple[Floats | float, ...], tau: Floats) -> tuple[Floats, Floats]:
    """Return equation 3 and its slope at phase `tau`. The basis has no binomial factors."""
    rest = 1 - tau
    a0, a1, a2, a3 = a
    value = a0 * rest**3 + a1 * (tau * rest**2) + a2 * (tau**2 * rest) + a3 * tau**3
    slope = (a1 - 3 * a0) * rest**2 + (a2 - a1) * (2 * tau * rest) + (3 * a3 - a2) * tau**2
    return value, slope


class Segment(NamedTuple):
    """One cubic for each polar coordinate, given by its ends: two points of a JointTrajectory."""

    start: Floats
    start_rate: Floats
    end: Floats
    end_rate: Floats
    duration: float

    def sample(self, tau: Floats) -> tuple[Floats, Floats]:
        """Return the polar coordinates and their rates at a phase from 0 to 1."""
        second = 3 * self.start + self.duration * self.start_rate
        third = 3 * self.end - self.duration * self.end_rate
        value, slope = bezier((self.start, second, third, self.end), tau)
        return value, slope / self.duration

    def each_tick(self, rate: int) -> tuple[Floats, Floats]:
        """Return `sample` at the end of each tick of the segment, (ticks, n, 4, 3)."""
        ticks = max(1, round(self.duration * rate))
        return self.sample(np.arange(1, ticks + 1).reshape(-1, 1, 1, 1) / ticks)


class Chain:
    """Starts each segment where and as fast as the last one ended.

    This is hybrid invariance (equations 4 and 5), made to hold when the action changes too.
    """

    def __init__(self, rest: Floats, n: int, duration: float) -> None:
        self.rest = rest
        self.duration = duration
        self.end = np.tile(rest, (n, 1, 1))
        self.end_rate = np.zeros_like(self.end)

    def restart(self, robots: np.ndarray | slice) -> None:
        """Start these robots' next segment from rest."""
        self.end[robots], self.end_rate[robots] = self.rest, 0.0

    def extend(self, end: Floats, end_rate: Floats) -> Segment:
        """Return the next segment."""
        segment = Segment(self.end, self.end_rate, end, end_rate, self.duration)
        self.end, self.end_rate = end.copy(), end_rate.copy()
        return segment


def to_foot_targets(polar: Floats, rate: Floats) -> tuple[Floats, Floats]:
    """Return (abduction, x, y) and its rate, by equation 9."""
    w, sine, cosine = polar[..., LENGTH], np.sin(polar[..., ALPHA]), np.cos(polar[..., ALPHA])
    x, y = w * sine, -w * cosine
    turning, stretching = rate[..., ALPHA], rate[..., LENGTH]
    velocity = (stretching * sine - turning * y, turning * x - stretching * cosine)
    return triples(polar[..., 0], x, y), triples(rate[..., 0], *velocity)


def to_polar(target: Floats) -> Floats:
    """Return the polar coordinates of foot targets."""
    x, y = target[..., 1], target[..., 2]
    return triples(target[..., 0], np.arctan2(x, -y), np.hypot(x, y))
