"""A stand-in for the state estimator: the true state, with errors."""

from typing import Annotated

import numpy as np
from pydantic import Field

from stoch_description.arrays import Floats, Indices
from stoch_description.quantities import NonNegative, Offset, Slight, ZeroIfNull
from stoch_description.settings import NullableSettings
from stoch_gait.rotations import cross, matrix, to_body
from stoch_gait.signals import Joints
from stoch_rl.planners.planner import Senses
from stoch_sim.world import Trunk, World

AngularError = Annotated[Slight, ZeroIfNull]
VelocityError = Annotated[NonNegative, ZeroIfNull]


class SensorErrors(NullableSettings):
    """Deviations of noise, and bounds of bias."""

    attitude_noise: AngularError = 0.0
    attitude_bias: AngularError = 0.0
    gyro_noise: AngularError = 0.0
    gyro_bias: AngularError = 0.0
    velocity_noise: VelocityError = 0.0
    velocity_bias: VelocityError = 0.0
    height_noise: Annotated[Offset, Field(ge=0), ZeroIfNull] = 0.0


BIPED_ERRORS = SensorErrors(
    attitude_noise=0.003,
    attitude_bias=0.015,
    gyro_noise=0.02,
    gyro_bias=0.02,
    velocity_noise=0.03,
    velocity_bias=0.03,
    height_noise=0.005,
)
"""The biped has no estimator here, so it is scored with these assumed errors."""


class EstimatorModel:
    """Senses the robots of a simulation."""

    def __init__(self, simulation: World, errors: SensorErrors) -> None:
        self._simulation, self._errors = simulation, errors
        self._biases = np.zeros((3, simulation.n, 3))
        self.joint_offset = np.zeros_like(simulation.joints.position)

    def set_biases(self, robots: Indices, draws: Floats) -> None:
        """Give these robots new biases, from draws between -1 and 1, (3, robots, 3)."""
        bounds = (self._errors.attitude_bias, self._errors.gyro_bias, self._errors.velocity_bias)
        self._biases[:, robots] = np.reshape(bounds, (3, 1, 1)) * draws

    def sense(self, trunk: Trunk, noise: Floats, command: Floats, gait: Indices) -> Senses:
        """Return what the estimator might say, given standard normal draws, (4, n, 3)."""
        errors, simulation = self._errors, self._simulation
        attitude_bias, gyro_bias, velocity_bias = self._biases
        position = trunk.position.copy()
        position[:, 2] = simulation.height(trunk) + errors.height_noise * noise[1, :, 0]
        velocity = to_body(trunk.rotation, trunk.velocity)
        angles, rates = simulation.joints
        return Senses(
            position,
            levelled(trunk, simulation.up + attitude_bias + errors.attitude_noise * noise[0]),
            velocity + velocity_bias + errors.velocity_noise * noise[2],
            trunk.spin + gyro_bias + errors.gyro_noise * noise[3],
            Joints(angles + self.joint_offset, rates),
            command,
            gait,
        )


def levelled(trunk: Trunk, up: Floats) -> Floats:
    """Return the trunks' rotations after the shortest turn that takes `up` to the z axis."""
    up = up / np.linalg.norm(up, axis=1, keepdims=True)
    turn = np.column_stack([1 + up[:, 2], cross(up, np.array([0.0, 0.0, 1.0]))])
    return matrix(turn / np.linalg.norm(turn, axis=1, keepdims=True)) @ trunk.rotation
