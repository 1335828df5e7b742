"""Many quadrupeds in MuJoCo."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import mujoco
import numpy as np

from stoch_description.arrays import Flags, Floats, Indices
from stoch_description.kinematics import Kinematics
from stoch_description.links import PASSIVE_JOINTS, passive_angles
from stoch_description.mjcf import MOTOR_GROUP, mjcf, substeps
from stoch_description.rest_pose import compute_rest_pose, compute_trunk_heights
from stoch_description.robot import LEGS, Actuator, Robot
from stoch_gait.rotations import cross
from stoch_gait.signals import Joints
from stoch_sim.conditions import Conditions, Variation
from stoch_sim.scene import sense_contact
from stoch_sim.terrain import Terrain
from stoch_sim.world import Effort, World

FEET = tuple(f"{leg}_foot" for leg in LEGS)
_STIFFNESS, _DAMPING, _SUPPLY = 4, 6, 7  # Columns of a dcmotor's actuator_gainprm.
HOLDING_TIME = 0.1
"""Seconds of constant set-points after which a robot holds a pose; longer than a late command."""
HOLDING_IMPRATIO = 1000.0
"""MuJoCo's ratio of frictional to normal impedance, for a robot that holds a pose."""


class Detail(NamedTuple):
    """What a model keeps. The default is the full model; training trades some of it for speed."""

    ticks_a_step: int = 1
    """Each `run` is a multiple of it."""
    rods: bool = True
    links_collide: bool = True
    imu: bool = True


FULL = Detail()


class Simulation(World):
    """`n` five-bar quadrupeds."""

    robot: Robot

    def __init__(
        self,
        robot: Robot,
        actuator: Actuator,
        n: int,
        roughnesses: Sequence[float] = (),
        rolling: bool = False,
        detail: Detail = FULL,
        seeds: Sequence[int] = (),
    ) -> None:
        self.robot, self.actuator, self._detail = robot, actuator, detail
        super().__init__(n, Terrain(robot.leg.workspace.max_length, seeds), roughnesses, rolling)
        model = self.model
        self._trunk_size, self._trunk_mass = np.array(robot.trunk.size), robot.trunk_mass
        self._legs_mass = robot.mass - robot.trunk_mass
        self._kinematics = Kinematics(robot)
        self._substeps = substeps(robot)
        self._slots = robot.joint_slots
        self._angles = [model.joint(name).qposadr[0] for name in robot.joint_names]
        self._rates = [model.joint(name).dofadr[0] for name in robot.joint_names]
        hinges = {model.joint(i).name: model.jnt_qposadr[i] for i in range(model.njnt)}
        self._passive = {i: hinges[name] for i, name in enumerate(PASSIVE_JOINTS) if name in hinges}
        self._feet = [model.geom(name).id for name in FEET]
        self._geoms = self.batch.geom_xpos
        self._stiffness: Floats = np.ones((n, 1, 1, 1))
        self._supply = np.ones((n, 1, 1, 1))
        # Set-points that the servos have not yet acted on, oldest first.
        self._lag = robot.motor.delay * robot.rate * (actuator is Actuator.SERVO)
        self._on_the_way: Floats = np.zeros((n, ceil(self._lag), 4, 3))
        self._mean_imu: Floats | None = None
        self._limp = False
        self._last_set_points = np.full((n, 4, 3), np.nan)
        self._held_ticks = np.zeros(n)

    def spec(self) -> mujoco.MjSpec:
        """Return the robot alone."""
        detail, sensed = self._detail, ("trunk", *FEET)
        spec = mujoco.MjSpec.from_string(mjcf(self.robot, self.actuator, detail.rods))
        spec.option.timestep *= detail.ticks_a_step
        # A longer step makes the feet grip harder, which would slow a fast gait.
        spec.option.impratio /= detail.ticks_a_step
        for part in spec.geoms:
            part.contype *= detail.links_collide or part.name in sensed
        if not detail.imu:
            for sensor in spec.sensors:
                spec.delete(sensor)
        sense_contact(spec, mujoco.mjtObj.mjOBJ_GEOM, sensed)
        return spec

    def place(
        self,
        robots: Indices,
        foot: tuple[float, float],
        conditions: Sequence[Conditions],
        variations: Sequence[Variation],
        shifts: Floats,
    ) -> None:
        """Put robots at rest at the origin, feet at `foot`. `shifts`, in [0, 1], pick the bumps."""
        self._restart(robots, conditions, variations, shifts)
        pose = self._kinematics.pose(foot)
        feet = self._kinematics.feet(pose)
        ground = self.ground_height(np.broadcast_to(feet, (self.n, 4, 3)))[robots].max(axis=1)
        self._qpos[robots, 2] = ground + self.robot.leg.foot_radius - feet[0, 2]
        self.pose_legs(robots, pose[None])
        self._move_tiles()
        self.batch.forward(robots)

    def lay_down(self) -> None:
        """Fold every robot's legs into the rest pose, and lower it to just above the ground."""
        robots = np.arange(self.n)
        pose = compute_rest_pose(self.robot)
        self.pose_legs(robots, pose[None])
        ground = self.ground_height(np.broadcast_to(self._kinematics.feet(pose), (self.n, 4, 3)))
        height = compute_trunk_heights(self.robot, pose[:, 1], pose[:, 2]).max()
        self._qpos[:, 2] = ground.max(axis=1) + height
        self.batch.forward(robots)

    def pose_legs(self, robots: Indices, angles: Floats) -> None:
        """Put legs at these angles, (robots, 4, 3), with their loops closed."""
        passive = passive_angles(self.robot.leg, angles).reshape(len(angles), -1)
        self._qpos[np.ix_(robots, self._angles)] = angles.reshape(-1, 12)[:, self._slots]
        self._qpos[np.ix_(robots, [*self._passive.values()])] = passive[:, [*self._passive]]
        self._on_the_way[robots] = angles[:, None]

    def soften_servos(self, factors: Floats) -> None:
        """Scale the stiffness of each motor, in every robot. A factor of 0 makes one limp."""
        gains, nominal = self.batch.expand("actuator_gainprm"), self.model.actuator_gainprm
        gains[..., _STIFFNESS] = nominal[:, _STIFFNESS] * factors
        gains[..., _DAMPING] = nominal[:, _DAMPING] * (factors > 0)
        self._stiffness = self._by_leg(np.tile(factors, (self.n, 1, 1)))

    def suppress_creep(self, set_points: Floats | None) -> None:
        """Stiffen friction for each robot whose set-points, (n, 4, 3), have stopped changing.

        MuJoCo's soft contacts creep under any steady tangential load, here by 20 mm/s on 24°. The
        friction coefficient stays the same, and so do the contacts of a robot that moves its legs.
        Call it once a tick; None means limp.
        """
        current = np.nan if set_points is None else set_points
        unchanged = (np.abs(current - self._last_set_points) < 1e-9).all(axis=(1, 2))
        self._held_ticks = (self._held_ticks + 1) * unchanged
        self._last_set_points[:] = current
        holding = self._held_ticks >= HOLDING_TIME * self.robot.rate
        impratio = np.where(holding, HOLDING_IMPRATIO, self.model.opt.impratio)
        self.batch.expand("opt.impratio").flat = impratio

    def run(self, control: Floats | None, push: Floats | float = 0.0) -> Effort:
        """Run some ticks, with a force on each trunk.

        `control`, (n, ticks, 4, 3), holds set-points for servos and torques for ideal motors.
        None runs one tick limp.
        """
        if (control is None) != self._limp:
            self._limp = control is None
            self.batch.expand("opt.disableactuator")[:] = self._limp << MOTOR_GROUP
        if control is None:
            control = np.zeros((self.n, 1, 4, 3))
            self._on_the_way[:] = self.joints.position[:, None] if self._lag else 0.0
        elif self._lag:
            control = self._delayed(control)
        # The integrator is implicit, so a long step takes the set-point of its last tick.
        each, stride = self._substeps, self._detail.ticks_a_step
        control = control[:, stride - 1 :: stride]
        steps = control.reshape(self.n, -1, 12)[..., self._slots].repeat(each, axis=1)
        averaged = each > 1 and self._detail.imu  # One step's reading would alias the impacts.
        log = self._roll_out(steps, push, "qpos", "qvel", *["sensordata"] * averaged)
        if averaged:
            self._mean_imu = log["sensordata"][:, -each:, :6].mean(axis=1)
        ends, motor = np.s_[:, each - 1 :: each], self.robot.motor
        rate = self._by_leg(log["qvel"][ends][..., self._rates])
        if self._limp or self.actuator is Actuator.IDEAL:
            torque = np.clip(control, -motor.stall_torque, motor.stall_torque)
            return Effort(self._supply * torque, rate)
        # The integrator applies the servo's torque at a step's end. MuJoCo's `actuator_force` is
        # the one at its start, which overstates work and saturation by up to a half.
        behind = control - self._by_leg(log["qpos"][ends][..., self._angles])
        return Effort(motor.servo_torque(behind * self._stiffness, rate, self._supply), rate)

    @property
    def joints(self) -> Joints:
        """The motors' true angles and rates."""
        angles, rates = self._qpos[:, self._angles], self._qvel[:, self._rates]
        return Joints(self._by_leg(angles), self._by_leg(rates))

    @property
    def imu(self) -> Floats:
        """The true gyro and accelerometer readings over the last tick, (n, 6)."""
        assert self._detail.imu
        return self._sensors[:, :6] if self._mean_imu is None else self._mean_imu

    @property
    def feet(self) -> Floats:
        """The feet's centres before the last physics step, (n, 4, 3)."""
        return self._geoms[:, self._feet]

    def foot_heights(self) -> Floats:
        """Return the gap under each foot, (n, 4)."""
        centres = self.feet
        return centres[..., 2] - self.ground_height(centres) - self.robot.leg.foot_radius

    def foot_speeds(self) -> Floats:
        """Return the speed along the ground of each foot's lowest point, (n, 4)."""
        trunk = self.trunk
        feet, spin = self._kinematics.foot_motion(*self.joints), trunk.spin[:, None]
        rolling = self.robot.leg.foot_radius * cross(spin + feet.spin, trunk.rotation[:, None, 2])
        relative = feet.velocity + cross(spin, feet.position) - rolling
        contact = trunk.velocity[:, None] + relative @ trunk.rotation.swapaxes(1, 2)
        return np.linalg.norm(contact[..., :2], axis=2)

    def saturated(self, effort: Effort) -> Flags:
        """Return where a motor is within 2% of its torque-speed line, or of stalling."""
        if self.actuator is Actuator.IDEAL:
            return self.robot.motor.saturated(effort.torque / self._supply, effort.rate)
        return self.robot.motor.saturated(*effort, self._supply)

    def _delayed(self, control: Floats) -> Floats:
        ticks, newer = control.shape[1], ceil(self._lag) - self._lag
        line = np.concatenate([self._on_the_way, control], axis=1)
        self._on_the_way = line[:, ticks:]
        return (1 - newer) * line[:, :ticks] + newer * line[:, 1 : ticks + 1]

    def _by_leg(self, values: Floats) -> Floats:
        joints = np.zeros((*values.shape[:-1], 12))
        joints[..., self._slots] = values
        return joints.reshape(*values.shape[:-1], 4, 3)

    def _set_motors(self, i: int, variation: Variation) -> None:
        self._stiffness[i], self._supply[i] = variation.stiffness, variation.strength
        if self.actuator is Actuator.SERVO:
            gains, nominal = self.batch.expand("actuator_gainprm")[i], self.model.actuator_gainprm
            gains[:, _STIFFNESS] = nominal[:, _STIFFNESS] * variation.stiffness
            gains[:, _SUPPLY] = nominal[:, _SUPPLY] * variation.strength
        else:
            self.batch.expand("actuator_gainprm")[i, :, 0] = variation.strength
