import numpy as np
import pytest

from stoch_description.kinematics import Kinematics
from stoch_description.rest_pose import compute_rest_pose
from stoch_gait.guard import Guard
from stoch_gait.pd import PdLaw, PdTracker
from stoch_gait.signals import JointCommand, Joints

ZERO = np.zeros((1, 4, 3))


@pytest.fixture
def standing(robot):
    return Joints(Kinematics(robot).pose(robot.leg.stand)[None], ZERO)


def test_equation_1(robot):
    torque = PdLaw(robot).torque(Joints(ZERO + 0.1, ZERO + 1), Joints(ZERO + 0.15, ZERO + 3))
    np.testing.assert_allclose(torque, 30 * 0.05 + 0.3 * 2)


def test_the_tracker_starts_from_the_measured_pose_and_limits_torque(robot, standing):
    command = PdTracker(robot).command(standing, Joints(ZERO + 9, ZERO + 1000))
    np.testing.assert_allclose(command.position - standing.position, 10 / 200)
    np.testing.assert_allclose(command.effort, 6.57)


def test_no_commands_take_a_set_point_out_of_range_rate_or_reach(robot, standing):
    guard, rng, last = Guard(robot), np.random.default_rng(0), standing.position
    lowest, highest = robot.joint_limits
    for tick in range(2000):
        if tick % 60 == 0:
            wild = JointCommand(rng.uniform(-3, 3, (1, 4, 3)), ZERO)
        guard.hear(wild)
        position = guard.apply(standing).position
        assert ((lowest <= position) & (position <= highest)).all()
        assert np.abs(position - last).max() <= 10 / 200 + 1e-12
        assert not robot.leg.overreach(position[..., 1], position[..., 2]).any()
        last = position


def test_a_torque_beyond_stall_is_limited(robot, standing):
    guard = Guard(robot)
    guard.hear(JointCommand(standing.position, ZERO + np.array([1000, -1000, 1])))
    assert guard.apply(standing).effort[0, 0].tolist() == [6.57, -6.57, 1]


def test_silence_lowers_the_robot_gently_and_later_commands_are_ignored(robot, standing):
    guard = Guard(robot)
    guard.hear(JointCommand(standing.position, ZERO))
    path = []
    while command := guard.apply(standing):
        path.append(command.position)
        assert bool(guard.cause) == (len(path) > 10)
    assert "no joint command for 50 ms" in guard.cause
    assert np.abs(np.diff(path, axis=0)).max() * robot.rate < 1.5
    np.testing.assert_allclose(path[-1][0], compute_rest_pose(robot))

    guard.hear(JointCommand(standing.position, ZERO))
    assert guard.apply(standing) is None
    guard.clear_fault()
    assert guard.apply(standing) is None
    guard.hear(JointCommand(standing.position, ZERO))
    assert guard.apply(standing)
