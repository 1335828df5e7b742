"""Standing up after an emergency stop has dropped the robot onto bumps."""

import numpy as np
import pytest

from stoch_description.kinematics import Kinematics
from stoch_description.rest_pose import compute_rest_pose
from stoch_description.robot import load_robot
from stoch_gait.guard import Guard
from stoch_gait.signals import JointCommand, Joints
from stoch_gait.unfolding import compute_unfolding_pose, find_dead_points
from stoch_rl.closed_loop import ClosedLoop
from stoch_rl.policy import Policy
from stoch_sim.conditions import Conditions, Trial


def find_folded_legs(loop):
    trunk = loop.simulation.trunk
    true_feet = (loop.simulation.feet - trunk.position[:, None]) @ trunk.rotation
    expected_feet = Kinematics(loop.robot).feet(loop.plant.joints.position)
    return np.linalg.norm(true_feet - expected_feet, axis=-1) > 0.02


def run_loop(loop, duration):
    for _ in range(round(duration * loop.robot.rate)):
        loop.tick(np.zeros(3))


def test_legs_folded_by_an_emergency_stop_unfold_as_the_robot_rises(robot):
    trials = [Trial(Conditions(roughness=0.02), seed) for seed in range(24)]
    loop = ClosedLoop(robot, Policy("velocity", robot), trials)
    loop.stand_up()
    loop.supervisor.fault("emergency stop")
    run_loop(loop, 1.5)
    assert find_folded_legs(loop).sum() >= 3

    loop.supervisor.clear_fault()
    loop.supervisor.sense_legs(loop.plant.joints.position)
    loop.supervisor.stand()
    run_loop(loop, 2.1)
    assert loop.supervisor.mode == "standing"
    assert not find_folded_legs(loop).any()
    assert not loop.faults.faulted.any()
    assert loop.simulation.trunk.rotation[:, 2, 2].min() > np.cos(0.2)


@pytest.mark.parametrize("pose_name", ["stand", "sit", "rest"])
def test_legs_that_cannot_be_folded_go_straight_to_standing(robot, pose_name):
    if pose_name == "rest":
        pose = compute_rest_pose(robot)
    else:
        pose = Kinematics(robot).pose(getattr(robot.leg, pose_name))
    np.testing.assert_array_equal(compute_unfolding_pose(robot, pose), pose)


def test_a_linkage_that_cannot_reach_its_dead_point_is_never_unfolded(workspace):
    assert np.isnan(find_dead_points(load_robot(workspace / "examples/kite.yaml"))).all()


def test_the_guard_admits_the_dead_point_only_until_the_leg_has_left_it(robot):
    guard = Guard(robot)
    measured = Joints(compute_rest_pose(robot)[None], np.zeros((1, 4, 3)))
    dead_point = np.column_stack([np.zeros(4), find_dead_points(robot)])[None]

    def command_pose(pose):
        for _ in range(100):
            guard.hear(JointCommand(pose, np.zeros_like(pose)))
            position = guard.apply(measured).position
        return position

    np.testing.assert_allclose(command_pose(dead_point), dead_point)
    standing = Kinematics(robot).pose(robot.leg.stand)[None]
    np.testing.assert_allclose(command_pose(standing), standing)
    position = command_pose(dead_point)
    assert not robot.leg.overreach(position[..., 1], position[..., 2]).any()
