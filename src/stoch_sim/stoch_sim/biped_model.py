"""The biped's MuJoCo model, our own or a user's, with PD loops in place of its torque motors."""

from pathlib import Path

import mujoco
import numpy as np
from scipy.optimize import least_squares

from stoch_description.arrays import Floats
from stoch_description.biped import SIDES, Biped, part_name
from stoch_description.biped_leg import BipedLeg
from stoch_description.biped_mjcf import biped_mjcf
from stoch_description.errors import StochError
from stoch_description.files import read_file
from stoch_description.links import BASE
from stoch_sim.scene import sense_contact

MAX_MODEL_BYTES = 4 * 1024 * 1024
MAX_STEPS_A_TICK = 1000
SHINS = tuple(part_name(side, "shin") for side in SIDES)
FEET = tuple(part_name(side, "foot") for side in SIDES)


def biped_spec(biped: Biped) -> mujoco.MjSpec:
    """Return the robot alone. Its integrator and solver stay its own, and so does its step."""
    spec = _read(biped.model) if biped.model else mujoco.MjSpec.from_string(biped_mjcf(biped))
    source = biped.model or f"the robot '{biped.name}'"
    try:
        model = spec.compile()
    except ValueError as error:
        raise StochError(f"{source}: {_one_line(error)}") from error
    for name in (*biped.joint_names, *SHINS):
        if spec.joint(name) is None:
            raise StochError(f"{source} lacks the joint '{name}'")
    steps = np.ceil(biped.tick / spec.option.timestep - 1e-9)
    if not 1 <= steps <= MAX_STEPS_A_TICK:
        raise StochError(f"{source} has over the limit of {MAX_STEPS_A_TICK} steps in a tick")
    spec.option.timestep = biped.tick / steps

    limits = [_torque_limit(model, name, source) for name in biped.joint_names]
    trunk = spec.joint(SHINS[0]).parent
    while trunk.parent is not spec.worldbody:
        trunk = trunk.parent
    _isolate(spec, trunk)
    for name, limit, (kp, kd) in zip(
        biped.joint_names, limits, np.tile(biped.gains, 2).T, strict=True
    ):
        loop = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        loop.set_to_position(kp, kv=kd)
        loop.gear[0], loop.ctrllimited = 1.0, mujoco.mjtLimited.mjLIMITED_FALSE
        loop.forcerange, loop.forcelimited = (-limit, limit), mujoco.mjtLimited.mjLIMITED_TRUE
    for name in FEET:
        spec.joint(name).parent.name = name
    sense_contact(spec, mujoco.mjtObj.mjOBJ_BODY, (BASE, *FEET))
    return spec


def closed_poses(model: mujoco.MjModel, biped: Biped, angles: Floats) -> Floats:
    """Return a `qpos` for each set of motor angles, (k, 2, 5), with its loops closed."""
    data, leg = mujoco.MjData(model), BipedLeg(biped)
    free = model.jnt_stiffness[model.dof_jntid] == 0
    free[[*range(6), *(model.joint(name).dofadr[0] for name in biped.joint_names)]] = False
    hinges = {model.joint(i).name: model.jnt_qposadr[i] for i in range(model.njnt)}
    pose, poses = model.qpos0.copy(), []

    def gaps(moves: Floats) -> Floats:
        step = np.zeros(model.nv)
        step[free], data.qpos = moves, pose
        mujoco.mj_integratePos(model, data.qpos, step, 1.0)
        mujoco.mj_fwdPosition(model, data)
        return np.concatenate([data.efc_pos[: data.ne], 1e-4 * moves])  # A rod may spin freely.

    for motors in angles:
        pose[[hinges[name] for name in biped.joint_names]] = motors.ravel()
        for side, (*_, knee, foot) in zip(SIDES, motors, strict=True):
            crank = leg.crank(foot)
            guesses = {"tarsus": leg.tarsus(knee), "foot_crank": crank, "plantar_rod": -crank}
            for part, guess in guesses.items():
                if part_name(side, part) in hinges:
                    pose[hinges[part_name(side, part)]] = guess
        if free.any():
            gaps(least_squares(gaps, np.zeros(free.sum()), method="lm", xtol=1e-4).x)
            pose = data.qpos.copy()
        poses.append(pose.copy())
    return np.array(poses)


def _read(path: Path) -> mujoco.MjSpec:
    read_file(path, MAX_MODEL_BYTES)
    try:
        return mujoco.MjSpec.from_file(str(path))
    except ValueError as error:
        raise StochError(f"{path} is not an MJCF model: {_one_line(error)}") from error


def _torque_limit(model: mujoco.MjModel, joint: str, source: object) -> float:
    on_joints = model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT
    for i in np.flatnonzero(on_joints & (model.actuator_trnid[:, 0] == model.joint(joint).id)):
        motor = model.actuator(i)
        if motor.forcelimited:
            return abs(motor.gear[0]) * motor.forcerange[1]
        if motor.ctrllimited and not motor.biastype:
            return abs(motor.gear[0]) * motor.gainprm[0] * motor.ctrlrange[1]
    raise StochError(f"{source} lacks a motor with a torque limit on the joint '{joint}'")


def _isolate(spec: mujoco.MjSpec, trunk: mujoco.MjsBody) -> None:
    """Remove all but the robot's mechanism, and let its trunk float by one free joint."""
    world = spec.worldbody
    others = [body for body in world.bodies if body is not trunk]
    extras = (*spec.keys, *spec.sensors, *spec.actuators, *spec.pairs, *spec.lights, *spec.cameras)
    for part in (*extras, *world.geoms, *others, *trunk.joints):
        spec.delete(part)
    trunk.name, trunk.quat = BASE, (1, 0, 0, 0)
    trunk.add_freejoint()
    for geom in spec.geoms:
        geom.priority = 1  # So that a contact is as firm as the robot's model says.


def _one_line(error: Exception) -> str:
    return " ".join(str(error).removeprefix("Error: ").split())
