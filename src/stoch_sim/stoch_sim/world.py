"""Many robots in MuJoCo, each in conditions of its own: what the quadruped and the biped share.

The world's z axis is the ground's normal, and a slope tilts gravity instead of the ground. So one
model serves every slope.
"""

import ctypes
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from mujoco.batch import Batch, SimulationError

from stoch_description.arrays import Flags, Floats, Indices
from stoch_description.biped import AnyRobot
from stoch_description.errors import Diverged, StochError
from stoch_description.links import BASE
from stoch_gait.rotations import matrix
from stoch_gait.signals import Joints
from stoch_gait.tally import FALLEN_TILT, G
from stoch_sim.conditions import Conditions, Trial, Variation
from stoch_sim.scene import scene
from stoch_sim.terrain import Terrain

_FATAL = [
    int(getattr(mujoco.mjtWarning, f"mjWARN_BAD{x}")) for x in ("QPOS", "QVEL", "QACC", "CTRL")
]

# MuJoCo would print each warning and write a log file into the user's folder. We read its counters.
mujoco.set_mju_user_warning(lambda text: None)
# Its bindings also time each stage of every step, at 6% of the cost, and offer no way to stop.
ctypes.c_void_p.in_dll(ctypes.CDLL(mujoco._functions.__file__), "mjcb_time").value = None


class Trunk(NamedTuple):
    """The true motion of each trunk. The velocity is in the world's axes, the spin in its own."""

    position: Floats
    rotation: Floats
    velocity: Floats
    spin: Floats


class Effort(NamedTuple):
    """The motors' torques and rates at even intervals, (n, samples, legs, motors)."""

    torque: Floats
    rate: Floats


class World(ABC):
    """`n` robots that step together, on every core or on OMP_NUM_THREADS of them."""

    robot: AnyRobot
    _trunk_size: Floats
    """The box that has the trunk's inertia, along its principal axes."""
    _trunk_mass: float
    _legs_mass: float

    def __init__(
        self, n: int, terrain: Terrain, roughnesses: Sequence[float], rolling: bool
    ) -> None:
        """`roughnesses` and `rolling` say which conditions the model must be ready for."""
        self.n, self.terrain = n, terrain
        self.roughnesses = sorted(set(roughnesses) - {0.0})
        self.model = scene(self.spec(), terrain, self.roughnesses, rolling)
        threads = os.environ.get("OMP_NUM_THREADS", "")
        self.batch = Batch(self.model, n, 1 if n < 16 else int(threads) if threads.isdigit() else 0)
        self.up = np.tile([0.0, 0.0, 1.0], (n, 1))
        """The direction opposite to gravity."""
        self.mass = np.full(n, self.robot.mass)
        self._tile_indices = np.broadcast_to(terrain.tile_indices, n)
        self._base = self.model.body(BASE).id
        self._qpos, self._qvel = self.batch.qpos, self.batch.qvel
        self._sensors = self.batch.sensordata
        counting = self.model.sensor_type == mujoco.mjtSensor.mjSENS_CONTACT
        self._contacts = self._sensors[:, -counting.sum() :]
        self._roughness, self._shift = np.zeros(n), np.zeros((n, 2))

    @abstractmethod
    def spec(self) -> mujoco.MjSpec:
        """Return the robot alone. Its last sensors count the trunk's and the feet's contacts."""

    @property
    @abstractmethod
    def joints(self) -> Joints:
        """The joints' true angles and rates, leg by leg."""

    @abstractmethod
    def foot_heights(self) -> Floats:
        """Return the gap under each foot, (n, legs)."""

    @abstractmethod
    def foot_speeds(self) -> Floats:
        """Return the speed along the ground of each foot's lowest point, (n, legs)."""

    @abstractmethod
    def saturated(self, effort: Effort) -> Flags:
        """Return where a motor is within 2% of its limit."""

    @abstractmethod
    def _set_motors(self, i: int, variation: Variation) -> None: ...

    @property
    def trunk(self) -> Trunk:
        """The trunks' true motion."""
        pose, velocity = self._qpos[:, :7].copy(), self._qvel[:, :6].copy()
        return Trunk(pose[:, :3], matrix(pose[:, 3:]), velocity[:, :3], velocity[:, 3:])

    @property
    def feet_touch(self) -> Flags:
        """Which feet are on the ground, (n, legs)."""
        return self._contacts[:, 1:] > 0

    @property
    def diverged(self) -> Flags:
        """Which robots' physics blew up. MuJoCo resets them, so their state means nothing."""
        return self.batch.warning[:, _FATAL, 1].any(axis=1)

    def check(self, trials: Sequence[Trial]) -> None:
        """Refuse to go on with trials of which one has diverged."""
        if self.diverged.any():
            seed = trials[int(np.argmax(self.diverged))].seed
            raise Diverged(
                f"the simulation diverged with seed {seed}, so there is no score; check the"
                " robot's masses and gains, and the size of the disturbances"
            )

    def height(self, trunk: Trunk) -> Floats:
        """Return the trunks' heights above the ground."""
        return trunk.position[:, 2] - self.ground_height(trunk.position[:, None])[:, 0]

    def fallen(self, trunk: Trunk) -> Flags:
        """Return which robots have overturned, or touch the ground with their trunk."""
        return (self._contacts[:, 0] > 0) | self.is_overturned(trunk)

    def is_overturned(self, trunk: Trunk) -> Flags:
        """Return which trunks are tilted by more than `FALLEN_TILT`."""
        return (trunk.rotation[:, :, 2] * self.up).sum(axis=1) < np.cos(FALLEN_TILT)

    def ground_orientation(self, robot: int = 0) -> Floats:
        """Return the ground's slope as a quaternion, in a world whose z axis is truly up."""
        slope = np.empty(4)
        mujoco.mju_quatZ2Vec(slope, self.up[robot] * (-1, -1, 1))
        return slope

    def pose(self, robot: int = 0) -> tuple[Floats, Floats]:
        """Return a trunk's position and orientation in that world."""
        position, orientation, trunk = np.empty(3), np.empty(4), self._qpos[robot]
        slope = self.ground_orientation(robot)
        mujoco.mju_mulPose(position, orientation, np.zeros(3), slope, trunk[:3], trunk[3:7])
        return position, orientation

    def ground_height(self, points: Floats) -> Floats:
        """Return the height of the ground under each robot's points, (n, k, 3)."""
        ground = np.zeros(points.shape[:2])
        if len(rough := np.flatnonzero(self._roughness)):
            shifts = self._shift[rough, None]
            heights = self.terrain.height(
                points[rough, :, :2], shifts, self._tile_indices[rough, None]
            )
            ground[rough] = self._roughness[rough, None] * heights
        return ground

    def _restart(
        self,
        robots: Indices,
        conditions: Sequence[Conditions],
        variations: Sequence[Variation],
        shifts: Floats,
    ) -> None:
        self.batch.reset(robots, stage=mujoco.mjtStage.mjSTAGE_NONE)
        self.batch.warning[robots] = 0
        for i, given, variation in zip(robots, conditions, variations, strict=True):
            self._set_ground(i, given, variation)
            self._set_body(i, given.payload, variation)
            self._set_motors(i, variation)
        self._shift[robots] = shifts * self.terrain.period
        self.batch.set_const(robots)

    def _roll_out(self, control: Floats, push: Floats | float, *record: str) -> dict[str, Floats]:
        """Run a physics step for each of `control`, (n, steps, motors), and push the trunk."""
        self.batch.xfrc_applied[:, self._base, :3] = push
        self._move_tiles()
        try:
            return self.batch.rollout(control.shape[1], control, record=record)
        except SimulationError as error:
            raise StochError(f"the simulation failed: {error}") from error

    def _move_tiles(self) -> None:
        if self.roughnesses:
            tile = self.batch.mocap_pos[:, 0]
            tile[:, :2] = self.terrain.tile_centre(self._qpos[:, :2], self._shift)
            tile[:, 2] = np.where(self._roughness > 0, 0.0, -100.0)

    def _set_ground(self, i: int, conditions: Conditions, variation: Variation) -> None:
        slope, direction = np.radians(conditions.slope), variation.slope_direction
        uphill = np.sin(slope) * np.array([np.cos(direction), np.sin(direction)])
        self.up[i] = (*uphill, np.cos(slope))
        self.batch.expand("opt.gravity")[i] = -G * self.up[i]
        sliding = conditions.friction or self.robot.foot_friction
        self.batch.expand("geom_friction")[i] = (sliding, 0.0, conditions.rolling_friction)
        self._roughness[i] = conditions.roughness
        if conditions.roughness:
            tile = self.model.geom("tile").id
            first_field = self._tile_indices[i] * len(self.roughnesses)
            field = first_field + self.roughnesses.index(conditions.roughness)
            self.batch.expand("geom_dataid")[i, tile] = field

    def _set_body(self, i: int, payload: float, variation: Variation) -> None:
        # The payload is a box of the trunk's height and width and half its length, on top of it.
        size, bare = self._trunk_size, self._trunk_mass
        trunk, axes = bare * variation.trunk_mass, matrix(self.model.body_iquat[self._base])
        apart = np.array([0.0, 0.0, np.abs(axes[2]) @ size])
        halved = 1 - np.square(axes[0]) / 2
        squares = (trunk * size**2 + payload * (size * halved) ** 2) / 12
        squares += trunk * payload / (trunk + payload) * (apart @ axes) ** 2
        centre = variation.centre_of_mass + apart * payload / (trunk + payload)
        self.batch.expand("body_mass")[i, self._base] = trunk + payload
        self.batch.expand("body_inertia")[i, self._base] = squares.sum() - squares
        self.batch.expand("body_ipos")[i, self._base] = self.model.body_ipos[self._base] + centre
        self.mass[i] = self._legs_mass + trunk + payload
