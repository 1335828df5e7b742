"""How well a robot steps, from ground truth: what tells a gait from a shuffle."""

from typing import NamedTuple

import numpy as np

from stoch_description.arrays import Floats
from stoch_sim.world import Effort, World

MIN_SWING_TIME = 0.05
"""Seconds. A foot that is off the ground for less has bounced, not stepped."""


class GaitQuality(NamedTuple):
    """One robot's figures."""

    foot_clearance: float
    """Metres: the mean top of a swing, for the foot that lifts least."""
    foot_slip: float
    """m/s: the mean speed of the feet's contact points while they touch."""
    rms_torque: float
    saturation: float
    """The part of the time that a motor spends at its limit, for the motor that spends most."""


class GaitMeter:
    """Follows each robot of a simulation."""

    def __init__(self, simulation: World) -> None:
        self._simulation, self._robot = simulation, simulation.robot
        feet = simulation.feet_touch.shape
        self._top, self._air_time, self._tops, self._swings = np.zeros((4, *feet))
        self._slip, self._touches, self._torque, self._ticks = np.zeros((4, simulation.n))
        self._saturated: Floats = np.zeros((*feet, 1))

    def update(self, effort: Effort) -> None:
        """Count the tick that has just run."""
        simulation, touch = self._simulation, self._simulation.feet_touch
        stepped = touch & (self._air_time >= MIN_SWING_TIME)
        self._tops += self._top * stepped
        self._swings += stepped
        self._top = np.maximum(self._top, simulation.foot_heights()) * ~touch
        self._air_time = (self._air_time + self._robot.tick) * ~touch

        self._slip += (simulation.foot_speeds() * touch).sum(axis=1)
        self._touches += touch.sum(axis=1)
        squares = np.square(effort.torque).sum(axis=(2, 3)).mean(axis=1)
        self._torque += squares / len(self._robot.joint_names)
        self._saturated = self._saturated + simulation.saturated(effort).mean(axis=1)
        self._ticks += 1

    def quality(self, robot: int = 0) -> GaitQuality:
        """Return one robot's figures so far."""
        ticks = max(self._ticks[robot], 1)
        return GaitQuality(
            foot_clearance=float((self._tops[robot] / np.maximum(self._swings[robot], 1)).min()),
            foot_slip=float(self._slip[robot] / max(self._touches[robot], 1)),
            rms_torque=float(np.sqrt(self._torque[robot] / ticks)),
            saturation=float(self._saturated[robot].max() / ticks),
        )
