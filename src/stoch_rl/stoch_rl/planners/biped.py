"""The biped's policy: ten offsets to the motor angles of a reference gait."""

from typing import Annotated

import numpy as np
from pydantic import Field

from stoch_description.arrays import Floats
from stoch_description.biped import Biped
from stoch_description.quantities import Angle, Positive
from stoch_description.settings import Settings
from stoch_gait.reference_gait import ReferenceGait, stride
from stoch_gait.rotations import heading, to_world
from stoch_rl.planners.planner import Senses
from stoch_rl.planners.symmetry import AXIAL, POLAR, kept, per_leg

_MOTOR_SIGNS = (-1, -1, 1, 1, 1)
ACTION_MIRROR = per_leg(_MOTOR_SIGNS, legs=2)
MIRRORS = {
    "up": kept(POLAR),
    "angular_velocity": kept(AXIAL),
    "linear_velocity": kept(POLAR),
    "position_error": kept(POLAR),
    "heading": kept((-1,)),
    "motor_errors": ACTION_MIRROR,
    "motor_rates": ACTION_MIRROR,
    "shin_springs": per_leg((1,), legs=2),
    "leg_phases": per_leg((1, 1, 1, 1), legs=2),
    "last_action": ACTION_MIRROR,
}
"""The parts of an observation, and what becomes of each when left and right are swapped."""

Reach = Annotated[Angle, Field(ge=0)]


class Imitation(Settings):
    """The gait that the network corrects, and how far it may."""

    gait: ReferenceGait = ReferenceGait()
    action_scale: tuple[Reach, Reach, Reach, Reach, Reach] = (0.5, 0.3, 0.8, 1.0, 0.8)
    """The largest offset to hip roll, yaw and pitch, knee and foot."""
    feedforward: Annotated[float, Field(ge=0, le=1)] = 1.0
    """How much of the offset that bears the weight and the PD loops' drag is added beforehand."""
    patience: Positive = 2.0
    """Seconds in which the reference's trunk drifts to the robot's, so that it stays in reach."""


class BipedPlanner:
    """Walks along the x axis, at the gait's speed."""

    ticks, stop_ticks = 1, 0

    def __init__(self, robot: Biped, imitation: Imitation, n: int) -> None:
        self.layout = {name: len(mirror.sign) for name, mirror in MIRRORS.items()}
        self.action_size = len(ACTION_MIRROR.sign)
        self.stride = rows = stride(robot, imitation.gait)
        self.row = np.zeros(n, dtype=int)
        """Where in `stride` each robot should be now."""
        self._imitation, self._dt = imitation, robot.tick
        kp, kd = robot.gains
        self._set_points = (
            rows.angles + imitation.feedforward * (rows.torques + kd * rows.rates) / kp
        )
        turns = 2 * np.pi * rows.phases[..., None] * (1, 2)
        self._clock = np.concatenate([np.sin(turns), np.cos(turns)], axis=-1)
        self._lag: Floats = np.zeros((n, 2))
        self._last_action = np.zeros((n, self.action_size))

    def restart(self, robots: np.ndarray | slice, senses: Senses) -> None:
        """Begin a new walk for these robots, from their `row`."""
        self._lag[robots] = self._last_action[robots] = 0.0

    def trail(self, lag: Floats, velocity: Floats) -> Floats:
        """Return how far, (n, 2), the reference is ahead of trunks after a tick at `velocity`."""
        gain = self.stride.trunk_velocity[self.row, :2] - velocity[:, :2]
        return lag + self._dt * (gain - lag / self._imitation.patience)

    def observe(self, senses: Senses) -> Floats:
        """Return the parts of `MIRRORS`, each scaled to about ±1."""
        rows, (angles, rates) = self.stride, senses.joints
        parts = [
            5 * (senses.rotation[:, 2] - (0, 0, 1)),
            senses.angular_velocity,
            2.5 * (senses.linear_velocity - (self._imitation.gait.speed, 0, 0)),
            2 * self._lag,
            10 * (senses.position[:, 2] - rows.height),
            3 * heading(senses.rotation),
            5 * (angles[..., :5] - rows.angles[self.row]),
            0.4 * (rates[..., :5] - rows.rates[self.row]),
            15 * angles[..., 5],
            self._clock[self.row],
            2 * self._last_action,
        ]
        return np.concatenate([part.reshape(len(angles), -1) for part in parts], axis=1)

    def plan(self, action: Floats, senses: Senses, stopping: bool = False) -> Floats:
        """Return the motors' set-points for the next tick, (n, 2, 5)."""
        self._lag = self.trail(self._lag, to_world(senses.rotation, senses.linear_velocity))
        self.row = (self.row + 1) % len(self._set_points)
        self._last_action = action.astype(float)
        return self._set_points[self.row] + action.reshape(-1, 2, 5) * self._imitation.action_scale
