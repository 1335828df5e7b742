"""Variances of the estimator's outputs, from its errors against the simulator's ground truth.

Each constant is an RMS error of Stoch 2 while it walks (see docs/results.md), made dimensionless
with the leg length L and gravity g, so that it scales to other robots.
"""

import math

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.robot import Robot
from stoch_gait.tally import G

HEIGHT_ERROR = 0.016
"""In L."""
TILT_ERROR = 0.01
"""In radians, for roll and pitch."""
LINEAR_VELOCITY_ERROR = np.array([0.015, 0.009, 0.018])
"""In √(g L), along the body's axes."""
ANGULAR_VELOCITY_ERROR = np.array([0.052, 0.025, 0.014])
"""In √(g / L), about the body's axes. Most of it is the age of the latest IMU sample."""
INITIAL_POSITION_ERROR = 0.1
"""In L. The feet slip while the robot stands up and sets off."""
POSITION_DRIFT = 0.016
"""In metres for each metre travelled."""
YAW_DRIFT = 0.0005
"""In rad/s: the gyro bias that remains after calibration at rest."""


def compute_imu_variances(robot: Robot, bias_removed: bool) -> tuple[float, float]:
    """Return the variance of a gyro sample, in (rad/s)², and of an accelerometer's, in (m/s²)²."""
    imu = robot.imu
    uniform_bias_variance = 0.0 if bias_removed else imu.gyro_bias**2 / 3
    return imu.gyro_noise**2 + YAW_DRIFT**2 + uniform_bias_variance, imu.accelerometer_noise**2


class OdometryUncertainty:
    """Variances in the order x, y, z, roll, pitch, yaw. Those of x, y and yaw grow."""

    def __init__(self, robot: Robot) -> None:
        leg_length = robot.leg.workspace.max_length
        linear_error = LINEAR_VELOCITY_ERROR * math.sqrt(G * leg_length)
        angular_error = ANGULAR_VELOCITY_ERROR * math.sqrt(G / leg_length)
        self.twist_variances: Floats = np.square([*linear_error, *angular_error])
        self._height_error = HEIGHT_ERROR * leg_length
        self._position_error = INITIAL_POSITION_ERROR * leg_length
        self._yaw_error = YAW_DRIFT

    @property
    def pose_variances(self) -> list[float]:
        """In m² and rad²."""
        position = self._position_error**2
        tilt = TILT_ERROR**2
        return [position, position, self._height_error**2, tilt, tilt, self._yaw_error**2]

    def advance(self, speed: float, duration: float) -> None:
        """Add the drift of `duration` seconds at a horizontal `speed`, in m/s."""
        self._yaw_error = min(self._yaw_error + YAW_DRIFT * duration, math.pi)
        self._position_error += math.hypot(POSITION_DRIFT, self._yaw_error) * speed * duration
