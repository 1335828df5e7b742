import mujoco
import numpy as np
import pytest

from stoch_description.kinematics import Kinematics
from stoch_description.links import PASSIVE_JOINTS, passive_angles
from stoch_description.mjcf import mjcf
from stoch_description.robot import JOINTS, LEGS, Actuator
from stoch_description.urdf import urdf


def posed(model, robot, angles):
    data = mujoco.MjData(model)
    values = [*angles.ravel(), *passive_angles(robot.leg, angles).ravel()]
    for name, value in zip(JOINTS + PASSIVE_JOINTS, values, strict=True):
        data.joint(name).qpos = value
    mujoco.mj_forward(model, data)
    return data


@pytest.fixture
def angles(robot):
    targets = np.random.default_rng(0).uniform((-0.5, -0.1, -0.25), (0.5, 0.1, -0.14), (20, 4, 3))
    return Kinematics(robot).joint_angles(targets)


@pytest.mark.parametrize("actuator", Actuator)
def test_the_model_has_the_robots_mass_motors_and_loops(robot, actuator):
    model = mujoco.MjModel.from_xml_string(mjcf(robot, actuator))
    assert model.body_mass.sum() == pytest.approx(robot.mass)
    assert (model.nu, model.neq) == (12, 4)


def test_mujoco_puts_the_feet_where_kinematics_does_with_the_loops_closed(robot, angles):
    model = mujoco.MjModel.from_xml_string(mjcf(robot))
    for pose in angles:
        data = posed(model, robot, pose)
        feet = [data.geom(f"{leg}_foot").xpos - data.body("base_link").xpos for leg in LEGS]
        np.testing.assert_allclose(feet, Kinematics(robot).feet(pose), atol=1e-8)
        for leg in LEGS:
            gap = data.site(f"{leg}_loop_0").xpos - data.site(f"{leg}_loop_1").xpos
            assert np.linalg.norm(gap) < 1e-8


def test_the_urdf_has_the_same_feet(robot, angles):
    spec = mujoco.MjSpec.from_string(urdf(robot))
    spec.compiler.fusestatic = False
    model = spec.compile()
    for pose in angles:
        feet = [posed(model, robot, pose).body(f"{leg}_foot").xpos.copy() for leg in LEGS]
        np.testing.assert_allclose(feet, Kinematics(robot).feet(pose), atol=1e-8)


@pytest.mark.parametrize("speed", [0, 2, 4.76])
def test_a_servo_gives_the_torque_of_its_data_sheet(robot, speed):
    model = mujoco.MjModel.from_xml_string(mjcf(robot))
    data = mujoco.MjData(model)
    data.actuator("fl_hip").ctrl, data.joint("fl_hip").qvel = 10, speed
    mujoco.mj_forward(model, data)
    net = data.actuator("fl_hip").force[0] - robot.motor.gear_damping * speed
    assert net == pytest.approx(6.57 * (1 - speed / 4.76), abs=1e-6)


def test_a_robot_without_abduction_has_eight_motors(robot):
    planar = robot.updated({"leg": {"abduction_range": None}}, "test")
    assert mujoco.MjModel.from_xml_string(mjcf(planar)).nu == len(planar.joint_names) == 8
