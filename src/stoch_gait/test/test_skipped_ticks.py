"""With every second tick skipped, each timer and integrator keeps to real time."""

import numpy as np
import pytest

from stoch_description.kinematics import Kinematics
from stoch_gait.commands import Abilities, CommandRange
from stoch_gait.driver import Driver
from stoch_gait.estimator import StateEstimator
from stoch_gait.guard import Guard
from stoch_gait.signals import ImuSample, JointCommand, Joints
from stoch_gait.stall import StallWatch
from stoch_gait.supervisor import Supervisor

ZERO = np.zeros((1, 4, 3))
pytestmark = pytest.mark.parametrize("stride", [1, 2])


def measure_time(stride, is_done):
    return next(tick for tick in range(stride, 2000, stride) if is_done()) / 200


def test_the_command_timeout(stride):
    driver = Driver(np.array([[1.0, 0, 0, 0]]), rate=200)
    driver.hear(np.ones(3))
    timeout = measure_time(stride, lambda: not driver.tick(True, stride).any())
    assert timeout == pytest.approx(0.5, abs=0.011)


def test_the_command_ramp(robot, stride):
    abilities = Abilities(commands=CommandRange(), gaits={"trot": 1}, stop_ticks=50)
    supervisor = Supervisor(robot, abilities)
    supervisor.stand()
    for tick in range(0, 560, stride):
        supervisor.tick(tick, ZERO, np.array([0.5 * (tick >= 500), 0, 0]), "trot", stride)
    assert supervisor.command[0, 0] == pytest.approx(0.3, abs=0.011)


def test_the_lowering(robot, stride):
    standing = Joints(Kinematics(robot).pose(robot.leg.stand)[None], ZERO)
    guard = Guard(robot)
    guard.hear(JointCommand(standing.position, ZERO))
    guard.apply(standing)
    guard.fault("test")
    duration = measure_time(stride, lambda: guard.apply(standing, stride) is None)
    assert duration == pytest.approx(1.25, abs=0.011)


def test_the_stall_check(robot, stride):
    watch = StallWatch(robot)
    delay = measure_time(stride, lambda: watch.find_stalled(ZERO + 1, ZERO, stride).any())
    assert delay == pytest.approx(0.07, abs=0.011)


def test_the_odometry(robot, stride):
    kinematics = Kinematics(robot)
    estimator = StateEstimator(robot)
    at_rest = ImuSample(np.zeros((1, 3)), np.array([[0, 0, 9.81]]), period=0.01)
    velocity = np.tile([0, -0.1, 0], (1, 4, 1))
    for tick in range(0, 200, stride):
        feet = np.array([0, 0.05, -0.21]) + velocity * tick / 200
        angles, rates, _ = kinematics.joint_targets(feet, velocity)
        odometry = estimator.update(Joints(angles, rates), [at_rest] * (tick % 2 == 0), stride)
    assert odometry.position[0, 0] == pytest.approx(0.09, abs=0.01)
