"""Many bipeds in MuJoCo."""

from collections.abc import Sequence

import mujoco
import numpy as np

from stoch_description.arrays import Flags, Floats, Indices
from stoch_description.biped import Biped
from stoch_description.errors import StochError
from stoch_gait.reference_gait import Stride
from stoch_gait.signals import Joints
from stoch_sim.biped_model import FEET, SHINS, biped_spec, closed_poses
from stoch_sim.conditions import Conditions, Variation
from stoch_sim.terrain import Terrain
from stoch_sim.world import Effort, Trunk, World

FALLEN_HEIGHT = 0.4
"""The part of its standing height below which a biped has fallen."""


class BipedSimulation(World):
    """`n` bipeds. Each motor's PD loop runs with every physics step, as Cassie's runs at 2 kHz."""

    robot: Biped

    def __init__(
        self,
        robot: Biped,
        stride: Stride,
        n: int,
        roughnesses: Sequence[float] = (),
        rolling: bool = False,
        seeds: Sequence[int] = (),
    ) -> None:
        self.robot = robot
        super().__init__(n, Terrain(robot.stand_height, seeds), roughnesses, rolling)
        model, trunk = self.model, self.model.body(self._base)
        self._trunk_mass = trunk.mass[0]
        self._trunk_size = np.sqrt(6 * (trunk.inertia.sum() - 2 * trunk.inertia) / trunk.mass)
        self._legs_mass = trunk.subtreemass[0] - self._trunk_mass
        names = np.column_stack([np.reshape(robot.joint_names, (2, -1)), SHINS])
        self._angles = np.array([[model.joint(name).qposadr[0] for name in leg] for leg in names])
        self._rates = np.array([[model.joint(name).dofadr[0] for name in leg] for leg in names])
        self._soles = np.array([self._sole(model.body(name).id) for name in FEET])
        self._geoms, self._geom_axes = self.batch.geom_xpos, self.batch.geom_xmat
        self._step_ends = model.opt.timestep * np.arange(
            1, round(robot.tick / model.opt.timestep) + 1
        )
        self._set_points: Floats = np.zeros((n, 2, 5))
        self._limits, self._kp = np.zeros((2, n, 2, 5))
        self._before = self._sole_ends()
        self._poses = closed_poses(model, robot, stride.angles)
        self._motions = np.zeros((len(self._poses), model.nv))
        for row, motion in enumerate(self._motions):
            before, after = self._poses.take([row - 1, row + 1], axis=0, mode="wrap")
            mujoco.mj_differentiatePos(model, motion, 2 * robot.tick, before, after)
        self._motions[:, :3] = stride.trunk_velocity

    def spec(self) -> mujoco.MjSpec:
        """Return the robot alone."""
        return biped_spec(self.robot)

    def place(
        self,
        robots: Indices,
        rows: Indices,
        conditions: Sequence[Conditions],
        variations: Sequence[Variation],
        shifts: Floats,
    ) -> None:
        """Put robots at the origin, upright, in the pose and motion of `rows` of the stride."""
        self._restart(robots, conditions, variations, shifts)
        self._qpos[robots], self._qvel[robots] = self._poses[rows], self._motions[rows]
        self._qpos[robots, :2] = 0.0
        for i in robots:
            mujoco.mju_quatZ2Vec(self._qpos[i, 3:7], self.up[i])
        self._move_tiles()
        self.batch.forward(robots, stage=mujoco.mjtStage.mjSTAGE_POS)
        self._qpos[robots, 2] -= self.foot_heights()[robots].min(axis=1)
        self.batch.forward(robots)
        self._set_points[robots] = self.joints.position[robots, :, :5]

    def run(self, set_points: Floats, delay: Floats, push: Floats | float = 0.0) -> Effort:
        """Run a tick. The set-points, (n, 2, 5), reach each robot's motors after its `delay`."""
        delay = np.minimum(delay, self.robot.tick)
        # A step in which they arrive takes its share of them.
        new = np.clip((self._step_ends - delay[:, None]) / self.model.opt.timestep, 0, 1)
        old = self._set_points[:, None]
        control = old + new[..., None, None] * (set_points[:, None] - old)
        self._set_points, self._before = set_points.copy(), self._sole_ends()
        log = self._roll_out(control.reshape(self.n, -1, 10), push, "qpos", "qvel")
        error = control - log["qpos"][..., self._angles[:, :5]]
        rate, limits = log["qvel"][..., self._rates[:, :5]], self._limits[:, None]
        torque = self._kp[:, None] * error - self.robot.gains[1] * rate
        return Effort(np.clip(torque, -limits, limits), rate)

    @property
    def joints(self) -> Joints:
        """Each leg's five motors and then its shin spring, (n, 2, 6)."""
        return Joints(self._qpos[:, self._angles], self._qvel[:, self._rates])

    def fallen(self, trunk: Trunk) -> Flags:
        """Return which robots have fallen."""
        low = self.height(trunk) < FALLEN_HEIGHT * self.robot.stand_height
        return super().fallen(trunk) | low

    def foot_heights(self) -> Floats:
        """Return the gap under each foot's lower end, (n, 2)."""
        ends = self._sole_ends().reshape(self.n, 4, 3)
        heights = (ends[..., 2] - self.ground_height(ends)).reshape(self.n, 2, 2)
        return heights.min(axis=2) - self.model.geom_size[self._soles, 0]

    def foot_speeds(self) -> Floats:
        """Return the mean speed, over the last tick, of each foot's slower end."""
        moved = (self._sole_ends() - self._before)[..., :2]
        return np.linalg.norm(moved, axis=3).min(axis=2) / self.robot.tick

    def saturated(self, effort: Effort) -> Flags:
        """Return where a motor is within 2% of its torque limit."""
        return np.abs(effort.torque) > 0.98 * self._limits[:, None]

    def _sole(self, foot: int) -> int:
        model = self.model
        solid = (model.geom_bodyid == foot) & (model.geom_contype > 0)
        capsules = np.flatnonzero(solid & (model.geom_type == mujoco.mjtGeom.mjGEOM_CAPSULE))
        if not len(capsules):
            raise StochError(f"{self.robot.model} lacks a capsule on '{model.body(foot).name}'")
        return int(capsules[0])

    def _sole_ends(self) -> Floats:
        half = self._geom_axes[:, self._soles, 2::3] * self.model.geom_size[self._soles, 1:2]
        return self._geoms[:, self._soles, None] + half[:, :, None] * ((1,), (-1,))

    def _set_body(self, i: int, payload: float, variation: Variation) -> None:
        super()._set_body(i, payload + self.robot.payload, variation)

    def _set_motors(self, i: int, variation: Variation) -> None:
        kp = self.model.actuator_gainprm[:, 0] * variation.stiffness
        limits = self.model.actuator_forcerange * variation.strength
        self.batch.expand("actuator_gainprm")[i, :, 0] = kp
        self.batch.expand("actuator_biasprm")[i, :, 1] = -kp
        self.batch.expand("actuator_forcerange")[i] = limits
        self._kp[i], self._limits[i] = kp.reshape(2, 5), limits[:, 1].reshape(2, 5)
