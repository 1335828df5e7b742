"""Learning the gyro's bias while the robot rests."""

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.robot import Robot

WINDOW = 0.25
MEMORY = 30.0
"""Seconds: the stretches in which rest is judged, and the most rest that the mean remembers."""
STILL_LEGS = 0.02
"""Radians that a motor may creep in a stretch of rest, as limp legs do."""
TREMOR, TREMOR_WEIGHT = 0.02, 0.05
"""On a steep slope the trunk trembles by so many rad/s. Such a stretch counts, but for little."""


def compute_rest_tolerance(robot: Robot) -> float:
    """Return the radians by which a motor's reading may vary while the legs count as still."""
    return max(STILL_LEGS, 2.5 * robot.motor.resolution)


class GyroBias:
    """The mean reading over the stretches in which both gyro and legs were still.

    The legs matter: the slow, smooth tilt of standing up looks like bias to the gyro alone.
    """

    def __init__(self, robot: Robot, n: int) -> None:
        self._length = round(WINDOW * robot.rate / robot.ticks_per_imu_sample)
        self._still_legs = compute_rest_tolerance(robot)
        self._still_gyro = 2 * robot.imu.gyro_noise + 0.002
        self._plausible = 2 * robot.imu.gyro_bias + 0.01
        self._readings: list[Floats] = []
        self._angles: list[Floats] = []
        self._rests = np.zeros((n, 1))
        self._was_still = np.ones(n, dtype=bool)
        self._bias = np.zeros((n, 3))

    def remove(self, gyro: Floats, angles: Floats) -> Floats:
        """Learn from a reading, (n, 3), and return it without its bias."""
        self._readings.append(gyro)
        self._angles.append(angles)
        if len(self._readings) == self._length:
            mean = np.mean(self._readings, axis=0)
            tremor = np.std(self._readings, axis=0).max(axis=1) - self._still_gyro
            still = (
                (np.ptp(self._angles, axis=0).max(axis=(1, 2)) < self._still_legs)
                & (tremor < TREMOR)
                & (np.abs(mean).max(axis=1) < self._plausible)
            )
            # The trunk still settles in the first stretch after a move.
            resting, self._was_still = still & self._was_still, still
            weight = np.where(tremor[resting, None] > 0, TREMOR_WEIGHT, 1.0)
            self._rests[resting] = np.minimum(self._rests[resting] + weight, MEMORY / WINDOW)
            self._bias[resting] += (mean - self._bias)[resting] * weight / self._rests[resting]
            self._readings, self._angles = [], []
        return gyro - self._bias
