"""Gaits as data, and the foot paths that they give for a velocity command."""

from typing import Annotated

import numpy as np
from pydantic import Field

from stoch_description.arrays import Floats, Indices, triples
from stoch_description.quantities import Positive
from stoch_description.settings import Settings
from stoch_gait.curves import bezier

Fraction = Annotated[float, Field(ge=0, le=1)]
BLEND_RATE = 0.4
"""Strides a second by which a leg's offset, and the duty factor, move towards a new gait's."""


class Gait(Settings):
    """When each leg steps."""

    offsets: tuple[Fraction, Fraction, Fraction, Fraction]
    """How far through its stride each leg (fl, fr, bl, br) is when the gait's phase is 0."""
    duty: Annotated[float, Field(ge=0.3, le=0.9)]
    """The part of a stride that a foot spends on the ground."""
    frequency: Annotated[float, Field(gt=0, le=10)]
    """Strides a second."""
    reach: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The part of the policy's command range that the servos can follow in this gait."""
    share: Positive = 1.0
    """How often training picks this gait, relative to the others."""


GAITS = {
    "trot": Gait(offsets=(0, 0.5, 0.5, 0), duty=0.5, frequency=2.05, share=7),
    "walk": Gait(offsets=(0, 0.5, 0.25, 0.75), duty=0.72, frequency=1.4, reach=0.35, share=1.6),
    "pace": Gait(offsets=(0, 0.5, 0, 0.5), duty=0.55, frequency=2.5, reach=0.5, share=0.7),
    "bound": Gait(offsets=(0, 0, 0.5, 0.5), duty=0.55, frequency=2.5, reach=0.5, share=0.7),
}


class GaitClock:
    """Each robot's place in its stride. A change of gait shifts the legs gradually."""

    def __init__(self, gaits: list[Gait], n: int) -> None:
        self._table = np.array([[*gait.offsets, gait.duty, gait.frequency] for gait in gaits])
        self._now = np.tile(self._table[0], (n, 1))
        self._phase = np.zeros(n)

    def restart(self, robots: np.ndarray | slice, gait: Indices) -> None:
        """Put these robots at the start of a stride, in their `gait`, (n,)."""
        self._now[robots], self._phase[robots] = self._table[gait[robots]], 0.0

    def advance(self, dt: float, gait: Indices, haste: Floats) -> None:
        """Move on by `dt`, at `haste` times the gait's frequency."""
        change = self._table[gait] - self._now
        change[:, :4] = (change[:, :4] + 0.5) % 1 - 0.5
        # All figures arrive together, so every gait on the way lies between the two.
        furthest = np.maximum(np.abs(change[:, :5]).max(axis=1), 0.2 * np.abs(change[:, 5]))
        self._now += change * (BLEND_RATE * dt / np.maximum(furthest, BLEND_RATE * dt))[:, None]
        self._phase = (self._phase + dt * haste * self.frequency) % 1

    @property
    def leg_phases(self) -> Floats:
        """How far each leg is through its stride, (n, 4). It touches down at 0."""
        return (self._phase[:, None] + self._now[:, :4]) % 1

    @property
    def duty(self) -> Floats:
        """The duty factor, (n,)."""
        return self._now[:, 4]

    @property
    def frequency(self) -> Floats:
        """Strides a second, without haste, (n,)."""
        return self._now[:, 5]

    @property
    def swing(self) -> Floats:
        """How far each leg is through its swing, (n, 4); 0 in stance."""
        duty = self.duty[:, None]
        return np.maximum(self.leg_phases - duty, 0) / (1 - duty)

    def foot_offsets(self, home: Floats, command: Floats, haste: Floats, lift: float) -> Floats:
        """Return where each foot belongs relative to its `home` in `base_link`, (n, 4, 3).

        A stance foot moves back in a line, as the ground does under the command (vx, vy, wz). A
        swing foot returns along a Bézier arch that is `lift` high.
        """
        vx, vy, wz = command.T[..., None]
        stance_time = (self.duty / (haste * self.frequency))[:, None]
        stance = np.minimum(self.leg_phases / self.duty[:, None], 1)
        swing = self.swing
        ahead = stance_time * (0.5 - stance + bezier((0.0, 0.0, 3.0, 1.0), swing)[0])
        height = lift * bezier((0.0, 4.0, 4.0, 0.0), swing)[0]
        return triples(ahead * (vx - wz * home[..., 1]), ahead * (vy + wz * home[..., 0]), height)
