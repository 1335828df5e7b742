"""Attitude, height, velocity and odometry from the IMU and the legs alone."""

from collections.abc import Iterable

import numpy as np
from vqf import VQF

from stoch_description.arrays import Flags, Floats
from stoch_description.kinematics import Kinematics
from stoch_description.robot import Robot
from stoch_gait.gyro_bias import GyroBias, compute_rest_tolerance
from stoch_gait.rotations import cross, matrix, to_body, to_world
from stoch_gait.signals import ImuSample, Joints, Odometry
from stoch_gait.tally import G

GRAVITY = np.array([0.0, 0.0, -G])
TILT_TIME = 1.5
"""Seconds. Over shorter times the gyro gives the tilt; over longer ones, the accelerometer."""
LEG_TRUST_TIME = 0.1
"""Seconds. Over shorter times the accelerometer gives the velocity; over longer ones, the legs."""
GROUND_TIME = 0.5
"""Seconds over which the slope of the ground is averaged."""
CONTACT_DEPTH = 0.012
"""In leg lengths. A foot this far above the lowest counts 1/e as much."""
SLIP_SPEED = 0.0968
"""In √(g × leg length). A foot that disagrees with the IMU by this counts a quarter as much."""
REST_TIME = 0.3
"""Seconds of still legs after which the position is held, so that sensor bias does not move it."""
MIN_TRUST = 0.15
"""How much the legs count when every foot seems to slip, so that a wrong velocity still heals."""


class StateEstimator:
    """Estimates the trunk's motion, for `n` robots.

    The attitude is VQF's (Laidig and Seel, 2023). The velocity blends the accelerometer with the
    feet that seem to be on the ground.
    """

    def __init__(self, robot: Robot, n: int = 1) -> None:
        self._kinematics = Kinematics(robot)
        self._dt = robot.tick
        self._foot_radius = robot.leg.foot_radius
        self._contact_depth = CONTACT_DEPTH * robot.leg.workspace.max_length
        self._slip_speed = SLIP_SPEED * (G * robot.leg.workspace.max_length) ** 0.5
        self._bias = GyroBias(robot, n)
        self._period = period = robot.ticks_per_imu_sample * robot.tick
        # VQF's estimate at rest knows nothing of the legs. Its estimate in motion takes up the bias
        # that `GyroBias` leaves: a tilt of 3° would put the velocity out by 0.4 m/s.
        self._filters = [VQF(period, tauAcc=TILT_TIME, restBiasEstEnabled=False) for _ in range(n)]
        self._orientation: Floats = np.tile([1.0, 0.0, 0.0, 0.0], (n, 1))
        self._rotation = matrix(self._orientation)
        self._acceleration: Floats = np.zeros((n, 3))
        self._velocity: Floats = np.zeros((n, 3))
        self._position: Floats = np.zeros((n, 3))
        self._spin: Floats = np.zeros((n, 3))
        self._ground_normal = np.tile([0.0, 0.0, 1.0], (n, 1))
        self._rest_tolerance = compute_rest_tolerance(robot)
        self._rest_angles: Floats = np.zeros((n, 4, 3))
        self._rest_time = np.zeros(n)

    def update(self, joints: Joints, samples: Iterable[ImuSample], ticks: int = 1) -> Odometry:
        """Advance by `ticks`, given the IMU samples that are new since the last update."""
        dt = ticks * self._dt
        for sample in samples:
            self._update_attitude(sample, joints.position)
        self._velocity = self._velocity + self._acceleration * dt
        leg_velocity, trust, height = self._leg_odometry(joints, dt)
        self._velocity += (leg_velocity - self._velocity) * trust * min(dt / LEG_TRUST_TIME, 1.0)
        moving = self._detect_motion(joints.position, dt)
        self._position = self._position + self._velocity * (dt * moving[:, None])
        self._position[:, 2] = height
        velocity = to_body(self._rotation, self._velocity)
        return Odometry(self._position, self._orientation, velocity, self._spin)

    def _update_attitude(self, imu: ImuSample, angles: Floats) -> None:
        self._spin = self._bias.remove(imu.gyro, angles)
        # VQF takes a fixed period. Scaling the spin makes it integrate over the true one.
        spins = self._spin * (imu.period / self._period)
        for vqf, spin, force in zip(self._filters, spins, imu.accelerometer, strict=True):
            vqf.update(spin, force)
        self._orientation = np.array([vqf.getQuat6D() for vqf in self._filters])
        self._rotation = matrix(self._orientation)
        self._acceleration = to_world(self._rotation, imu.accelerometer) + GRAVITY

    def _detect_motion(self, angles: Floats, dt: float) -> Flags:
        """Return False for each robot whose legs have been still for `REST_TIME`."""
        moved = np.abs(angles - self._rest_angles).max(axis=(1, 2)) > self._rest_tolerance
        self._rest_angles = np.where(moved[:, None, None], angles, self._rest_angles)
        self._rest_time = (self._rest_time + dt) * ~moved
        return self._rest_time < REST_TIME

    def _leg_odometry(self, joints: Joints, dt: float) -> tuple[Floats, Floats, Floats]:
        """Return the trunk's velocity according to the feet, the trust in it, and its height."""
        feet = self._kinematics.foot_motion(*joints)
        fl, fr, bl, br = feet.position.swapaxes(0, 1)
        normal = to_world(self._rotation, cross(fr - bl, fl - br))
        normal /= np.sqrt((normal * normal).sum(axis=1, keepdims=True)) + 1e-12
        self._ground_normal += (normal - self._ground_normal) * min(dt / GROUND_TIME, 1.0)
        up = to_body(self._rotation, self._ground_normal)[:, None]

        # A foot on the ground rolls: its centre moves although its contact point does not.
        spin = self._spin[:, None]
        rolling = self._foot_radius * cross(spin + feet.spin, up)
        by_foot = rolling - feet.velocity - cross(spin, feet.position)
        by_foot = by_foot @ self._rotation.swapaxes(1, 2)

        depth = -(feet.position * up).sum(axis=2)
        deepest = depth.max(axis=1)
        slip = np.square(by_foot - self._velocity[:, None]).sum(axis=2) / self._slip_speed**2
        weight = np.exp((depth - deepest[:, None]) / self._contact_depth) / np.square(1 + slip)
        total = weight.sum(axis=1, keepdims=True) + 1e-300
        trust = np.minimum(np.maximum(total, MIN_TRUST), 1.0)
        return (weight[:, None] @ by_foot)[:, 0] / total, trust, deepest + self._foot_radius
